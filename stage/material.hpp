#pragma once

// The material of an instance, as plain data: its colour, its finish and, for a volume, its transfer
// function.

#include <optional>

#include "stage/color/color.hpp"
#include "stage/surface_program.hpp"

namespace oscar::inline stage {

/// What a surface does with light.
struct Finish {
    double metal = 0;
    double roughness = 0.42;
    double gloss = 1;  ///< Scales the specular reflection of a non-metal.
    double glass = 0;
    double ior = 1.5;
    double emission = 0;  ///< At 1 it shows its colour in the dark.
    double bump = 0;      ///< The apparent size of a program's height of 1, in the geometry's units.
    std::optional<SurfaceProgram> program;

    void fields(auto& visit) { visit(metal, roughness, gloss, glass, ior, emission, bump, program); }
};

/// Maps the values of a volume to opacity.
struct TransferFunction {
    /// Pairs of a value and the opacity of a layer with that value, in ascending order of value.
    std::vector<Vec2> opacities;
    double thickness = 1;  ///< The thickness of the layer that `opacities` refer to.

    void fields(auto& visit) { visit(opacities, thickness); }
};

struct Material {
    Color color;
    double opacity = 1;
    std::optional<ColorMap> color_map;  ///< Shows the geometry's first field instead of `color`.
    /// If unset, the surface is matte except for a small highlight from each light, so its colour stays true.
    std::optional<Finish> finish;
    std::optional<TransferFunction> transfer_function;

    void fields(auto& visit) { visit(color, opacity, color_map, finish, transfer_function); }
};

}  // namespace oscar::inline stage
