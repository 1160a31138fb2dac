#pragma once

#include <optional>

#include "stage/color/color.hpp"
#include "stage/surface_program.hpp"

namespace oscar {

/// What a surface does with light.
struct Finish {
    double metal = 0;
    double roughness = 0.42;
    double gloss = 1;  ///< The share of its reflection that what is no metal keeps.
    double glass = 0;
    double ior = 1.5;
    double emission = 0;  ///< At 1 it shows its colour in the dark.
    double bump = 0;      ///< What the program's height of 1 looks like, in the geometry's units.
    std::optional<SurfaceProgram> program;

    void fields(auto& visit) { visit(metal, roughness, gloss, glass, ior, emission, bump, program); }
};

/// How a lattice of values fills space.
struct Haze {
    /// Each a value, and how much a layer with that value hides. They ascend.
    std::vector<Vec2> opacities;
    double thickness = 1;  ///< Of that layer.

    void fields(auto& visit) { visit(opacities, thickness); }
};

struct Material {
    Color color;
    double opacity = 1;
    std::optional<ColorMap> color_map;  ///< Shows the geometry's first field instead of `color`.
    /// With none it is plain: matte, but for a glint of each lamp, so that nothing veils its colour.
    std::optional<Finish> finish;
    std::optional<Haze> haze;

    void fields(auto& visit) { visit(color, opacity, color_map, finish, haze); }
};

}  // namespace oscar
