#pragma once

// The material of an instance, as plain data: its colour, its finish and, for a volume, its transfer
// function.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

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

/// How light falls on a volume: not at all, on the surfaces of equal value, or all through it as in smoke.
enum class VolumeLighting : std::uint8_t { none, surfaces, scattering };
inline std::vector<std::string> names_of(VolumeLighting /*tag*/) {
    return {"none", "surfaces", "scattering"};
}

/// Maps the values of a volume to opacity.
struct TransferFunction {
    /// Pairs of a value and the opacity of a layer with that value, in ascending order of value.
    std::vector<Vec2> opacities;
    double thickness = 1;  ///< The thickness of the layer that `opacities` refer to.
    VolumeLighting lighting = VolumeLighting::none;

    void fields(auto& visit) { visit(opacities, thickness, lighting); }
};

struct Material {
    Color color;
    double opacity = 1;
    std::optional<ColorMap> color_map;  ///< Shows the geometry's first field instead of `color`.
    /// If unset, the surface is matte except for a small highlight from each light, so its colour stays true.
    std::optional<Finish> finish;
    std::optional<TransferFunction> transfer_function;
    /// See-through surfaces that share a number show only their nearest layer. With 0, every layer shows.
    std::uint64_t ghost = 0;
    /// Unless 0, sticks are lines and particles are dots, so many pixels wide in a picture that is 720 high.
    double pixel_width = 0;

    void fields(auto& visit) {
        visit(color, opacity, color_map, finish, transfer_function, ghost, pixel_width);
    }
};

}  // namespace oscar::inline stage
