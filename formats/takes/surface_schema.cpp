// How a take stores a SurfaceProgram. It numbers the operations and the inputs for itself, so that the
// evaluator is free to renumber its own, and to gain more.

#include <algorithm>

#include "base/assert.hpp"
#include "base/error.hpp"
#include "formats/takes/take_schema.hpp"

namespace oscar {

void schema(FieldCodec& codec, SurfaceProgram::Op& op) {
    using enum SurfaceProgram::Op;
    static constexpr std::array all{number,
                                    part,
                                    picture,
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
                                    checker};
    codec.choice(op, all);
}

void schema(FieldCodec& field, SurfaceProgram::Step& step) {
    field(1, step.op);
    field(2, step.a);
    field(3, step.b);
    field(4, step.c);
}

namespace {

using SurfaceValue = SurfaceProgram::Index;

/// The inputs, in the order in which a take numbers them. New ones go at the end.
constexpr std::array stored_surface_inputs{
    SurfaceProgram::position, SurfaceProgram::normal,         SurfaceProgram::uv,
    SurfaceProgram::value,    SurfaceProgram::world_position, SurfaceProgram::world_normal,
    SurfaceProgram::pixel,    SurfaceProgram::color,          SurfaceProgram::opacity,
    SurfaceProgram::metal,    SurfaceProgram::roughness,      SurfaceProgram::emission,
    SurfaceProgram::height};
static_assert(stored_surface_inputs.size() == SurfaceProgram::input_count, "each input needs a number");

/// Replaces each operand that is a value, and leaves those that index the numbers or the pictures.
void renumber_operands(std::vector<SurfaceProgram::Step>& steps, const auto& renumbered) {
    for (SurfaceProgram::Step& step : steps) {
        const std::array operands{&step.a, &step.b, &step.c};
        const std::size_t count = step.operands().size();
        for (std::size_t i = 0; i < count; ++i) *operands.at(i) = renumbered(*operands.at(i));
    }
}

/// Whether each step uses only what there is by then.
bool is_sound(const SurfaceProgram& program) {
    using Op = SurfaceProgram::Op;
    std::size_t values = SurfaceProgram::input_count;
    const auto exists = [&](std::size_t value) { return value < values; };
    for (const SurfaceProgram::Step& step : program.steps) {
        if (!std::ranges::all_of(step.operands(), exists) ||
            (step.op == Op::number && step.a >= program.numbers.size()) ||
            (step.op == Op::part && step.b > 2) ||
            (step.op == Op::picture && step.c >= program.pictures.size()))
            return false;
        ++values;
    }
    return program.steps.size() <= SurfaceProgram::most_steps && std::ranges::all_of(program.results, exists);
}

/// The part of a program that refers to values, in a take's numbering: the inputs, and then one for each
/// step.
struct StoredSurfaceSteps {
    std::vector<SurfaceProgram::Step> steps;
    std::vector<SurfaceValue> results;  ///< One for each input that its writer knew.
};

StoredSurfaceSteps stored_steps_of(const SurfaceProgram& program) {
    OSCAR_ASSERT(is_sound(program), "a step uses only values that come before it");
    const auto renumbered = [](SurfaceValue value) {
        if (value >= SurfaceProgram::input_count) return value;
        return static_cast<SurfaceValue>(std::ranges::find(stored_surface_inputs, value) -
                                         stored_surface_inputs.begin());
    };
    StoredSurfaceSteps stored{program.steps, {}};
    renumber_operands(stored.steps, renumbered);
    for (const auto input : stored_surface_inputs)
        stored.results.push_back(renumbered(program.results[input]));
    return stored;
}

void restore_steps(StoredSurfaceSteps stored, SurfaceProgram& program) {
    const std::size_t inputs = stored.results.size();
    const auto renumbered = [&](SurfaceValue value) -> SurfaceValue {
        if (value >= inputs) return static_cast<SurfaceValue>(value - inputs + SurfaceProgram::input_count);
        if (value >= stored_surface_inputs.size()) throw unknown_to_this_oscar();
        return stored_surface_inputs[value];
    };
    renumber_operands(stored.steps, renumbered);
    program.steps = std::move(stored.steps);
    for (std::size_t i = 0; i < std::min(inputs, stored_surface_inputs.size()); ++i)
        program.results[stored_surface_inputs[i]] = renumbered(stored.results[i]);
    if (!is_sound(program)) throw Error("this take is damaged: a shot names what it does not hold");
}

}  // namespace

void schema(FieldCodec& field, SurfaceProgram& program) {
    StoredSurfaceSteps stored = field.is_reading() ? StoredSurfaceSteps() : stored_steps_of(program);
    field(1, stored.steps);
    field(2, program.numbers);
    field(3, program.pictures);
    field(4, stored.results);
    field(5, program.seed);
    if (field.is_reading()) restore_steps(std::move(stored), program);
}

}  // namespace oscar
