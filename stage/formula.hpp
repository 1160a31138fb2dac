#pragma once

// A compiled expression or block, as plain data that can go into shots, recipes and keys. classes/formula/
// writes formulas, and geometry/formula/ runs them. SurfaceProgram and Quantity say what the inputs and
// results of one are.

#include <span>
#include <string>
#include <vector>

#include "base/hash.hpp"
#include "base/math.hpp"

namespace oscar::inline stage {

/// A picture that FileShapes has opened. Its hash puts its content into keys.
struct PictureName {
    std::string path;
    Digest hash;

    bool operator==(const PictureName&) const = default;
    void fields(auto& visit) { visit(path, hash); }
};

/// Steps with no jumps. Each makes one value from the values of earlier steps, which it names by index. Every
/// value has three components, and those of a number are all the same.
struct Formula {
    using Index = std::uint16_t;

    /// Opcodes with no comment work as the script's operators and functions do. An opcode that a surface can
    /// use needs a number in takes: see formats/takes/surface_schema.cpp.
    enum class Op : std::uint8_t {
        number,   ///< numbers[a]
        part,     ///< Component b of a.
        picture,  ///< pictures[c] at a, averaged over b.
        vector,   ///< (a, b, c)
        select,   ///< b where a is not 0, and otherwise c.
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
        round_to,
        hypot,
        radians,
        degrees,
        clamp,
        input,       ///< b components of the input a, from component c on.
        equal_each,  ///< Compares component by component, where `equal` compares whole vectors.
        unless_nan,  ///< NaN where a or b is, and otherwise c.
        averaged,    ///< a, which is averaged at the points if it lies on cells.
        narrowed,    ///< a, which is rounded to a float if it comes from floats alone.
    };
    struct Step {
        Op op = Op::number;
        Index a = 0;
        Index b = 0;
        Index c = 0;

        /// Calls `visit` with each of a, b and c that is a value.
        void for_each_operand(const auto& visit) const {
            if (op == Op::number || op == Op::input) return;
            visit(a);
            if (op != Op::part) visit(b);
            if (op != Op::part && op != Op::picture) visit(c);
        }
        bool operator==(const Step&) const = default;
        void fields(auto& visit) { visit(op, a, b, c); }
    };

    std::vector<Step> steps;
    std::vector<Vec3> numbers;
    std::vector<PictureName> pictures;
    std::uint64_t seed = 0;  ///< Chooses the noise.

    /// Appends a step, and gives the index of its value.
    Index add(const Step& step);
    Index add_number(const Vec3& number);
    /// For each value, whether any of `results` depends on it. The operands of values in `given` are not
    /// followed.
    std::vector<bool> needed_for(std::span<const Index> results, std::span<const Index> given = {}) const;
    /// Whether each step refers only to earlier steps, and to numbers and pictures that exist.
    bool is_well_formed() const;

    bool operator==(const Formula&) const = default;
    void fields(auto& visit) { visit(steps, numbers, pictures, seed); }
};

}  // namespace oscar::inline stage
