#pragma once

#include <array>
#include <string>
#include <vector>

#include "base/hash.hpp"
#include "base/math.hpp"

namespace oscar {

/// A picture that FileShapes has opened. Its hash puts its content into keys.
struct PictureName {
    std::string path;
    Digest hash;

    bool operator==(const PictureName&) const = default;
    void fields(auto& visit) { visit(path, hash); }
};

/// A surface that a script has written, as steps with no jumps. Every value is three floats, which are all
/// the same for a number. The inputs are the first values, and each step makes the next.
struct SurfaceProgram {
    using Index = std::uint16_t;
    static constexpr std::size_t most_steps = 4000;

    /// Those from `color` on are its results too. Colours are sRGB, as in scripts.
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
    enum class Op : std::uint8_t {
        number,   ///< numbers[a]
        part,     ///< Component b of a.
        picture,  ///< pictures[c] at a, averaged over b.
        vector,
        select,
        add,
        subtract,
        multiply,
        divide,
        modulo,
        power,
        less,
        less_equal,
        equal,
        abs,
        sign,
        floor,
        ceil,
        fract,
        round,
        sqrt,
        exp,
        log,
        log10,
        sin,
        cos,
        tan,
        asin,
        acos,
        atan,
        atan2,
        tanh,
        min,
        max,
        smoothstep,
        lerp,
        dot,
        cross,
        noise,
        value_noise,
        gradient_value_noise,
        sparse_noise,
        fractal_noise,
        cell_noise,
        checker,
    };
    struct Step {
        Op op = Op::number;
        Index a = 0;
        Index b = 0;
        Index c = 0;

        /// Those of a, b and c that are values.
        std::vector<Index> operands() const;
        bool operator==(const Step&) const = default;
        void fields(auto& visit) { visit(op, a, b, c); }
    };

    std::vector<Step> steps;
    std::vector<Vec3> numbers;
    std::vector<PictureName> pictures;
    std::array<Index, input_count> results{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12};
    std::uint64_t seed = 0;

    bool sets(Input result) const { return results[result] != result; }
    /// For each value, whether any of these results depends on it.
    std::vector<bool> needed_for(std::initializer_list<Input> wanted) const;
    bool reads(Input input) const;
    /// With only what that result needs.
    SurfaceProgram only(Input result) const;

    void fields(auto& visit) { visit(steps, numbers, pictures, results, seed); }
};

}  // namespace oscar
