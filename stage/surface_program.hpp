#pragma once

// A material's pattern, bump map and `surface=` block, compiled into one formula of the shading point. It is
// part of the shot, so any thread can run it, and it is in the frame's key.

#include <array>

#include "stage/formula.hpp"

namespace oscar::inline stage {

struct SurfaceProgram {
    /// The limit on the steps that follow the inputs.
    static constexpr std::size_t max_steps = 4000;

    /// These are the formula's first values. Those from `color` on are its results too. Colours are sRGB, as
    /// in scripts.
    enum Input : std::uint8_t {
        position,
        normal,
        uv,
        value,
        world_position,
        world_normal,
        pixel,
        color,
        opacity,
        metal,
        roughness,
        emission,
        height,
        input_count
    };
    static constexpr std::array<Formula::Index, input_count> input_widths{3, 3, 2, 1, 3, 3, 1,
                                                                          3, 1, 1, 1, 1, 1};
    /// A formula with only the steps that read the inputs.
    static Formula inputs_only();

    Formula formula = inputs_only();
    /// For each input, the value that replaces it.
    std::array<Formula::Index, input_count> results{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12};

    bool sets(Input result) const { return results[result] != result; }
    bool reads(Input input) const;
    /// A copy reduced to the steps that `result` needs, so that nothing else changes its key.
    SurfaceProgram only(Input result) const;
    /// Whether the program is safe to run. A program that was read from a file may not be.
    bool is_well_formed() const;

    bool operator==(const SurfaceProgram&) const = default;
    void fields(auto& visit) { visit(formula, results); }
};

}  // namespace oscar::inline stage
