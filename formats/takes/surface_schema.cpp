// How a take stores a SurfaceProgram. It numbers the operations and the inputs for itself, so that the
// evaluator is free to renumber its own, and to gain more.

#include <algorithm>

#include "base/assert.hpp"
#include "base/error.hpp"
#include "formats/takes/take_schema.hpp"

namespace oscar::formats {

void schema(FieldCodec& codec, Formula::Op& op) {
    using enum Formula::Op;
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
                                    checker,
                                    round_to,
                                    hypot,
                                    radians,
                                    degrees,
                                    clamp};
    codec.choice(op, all);
}

void schema(FieldCodec& field, Formula::Step& step) {
    field(1, step.op);
    field(2, step.a);
    field(3, step.b);
    field(4, step.c);
}

namespace {

using SurfaceValue = Formula::Index;

/// The inputs, in the order in which a take numbers them. New ones go at the end.
constexpr std::array stored_surface_inputs{
    SurfaceProgram::position, SurfaceProgram::normal,         SurfaceProgram::uv,
    SurfaceProgram::value,    SurfaceProgram::world_position, SurfaceProgram::world_normal,
    SurfaceProgram::pixel,    SurfaceProgram::color,          SurfaceProgram::opacity,
    SurfaceProgram::metal,    SurfaceProgram::roughness,      SurfaceProgram::emission,
    SurfaceProgram::height};
static_assert(stored_surface_inputs.size() == SurfaceProgram::input_count, "each input needs a number");

/// Replaces each operand that is a value, and leaves those that index the numbers or the pictures.
void renumber_operands(std::vector<Formula::Step>& steps, const auto& renumbered) {
    for (Formula::Step& step : steps) {
        const std::array operands{&step.a, &step.b, &step.c};
        std::size_t next = 0;
        step.for_each_operand([&](SurfaceValue value) { *operands.at(next++) = renumbered(value); });
    }
}

/// The part of a program that refers to values, in a take's numbering: the inputs, and then one for each
/// step.
struct StoredSurfaceSteps {
    std::vector<Formula::Step> steps;
    std::vector<SurfaceValue> results;  ///< One for each input that its writer knew.
};

StoredSurfaceSteps stored_steps_of(const SurfaceProgram& program) {
    OSCAR_ASSERT(program.is_well_formed(), "a step uses only values that come before it");
    const auto renumbered = [](SurfaceValue value) {
        if (value >= SurfaceProgram::input_count) return value;
        return static_cast<SurfaceValue>(std::ranges::find(stored_surface_inputs, value) -
                                         stored_surface_inputs.begin());
    };
    const std::vector<Formula::Step>& steps = program.formula.steps;
    StoredSurfaceSteps stored{{steps.begin() + SurfaceProgram::input_count, steps.end()}, {}};
    renumber_operands(stored.steps, renumbered);
    for (const auto input : stored_surface_inputs)
        stored.results.push_back(renumbered(program.results[input]));
    return stored;
}

void restore_steps(StoredSurfaceSteps stored, SurfaceProgram& program) {
    const std::size_t inputs = stored.results.size();
    const auto renumbered = [&](SurfaceValue value) -> SurfaceValue {
        if (value >= inputs) return static_cast<SurfaceValue>(value - inputs + SurfaceProgram::input_count);
        if (value >= stored_surface_inputs.size()) throw newer_format_error();
        return stored_surface_inputs[value];
    };
    renumber_operands(stored.steps, renumbered);
    program.formula.steps.resize(SurfaceProgram::input_count);
    for (const Formula::Step& step : stored.steps) program.formula.add(step);
    for (std::size_t i = 0; i < std::min(inputs, stored_surface_inputs.size()); ++i)
        program.results[stored_surface_inputs[i]] = renumbered(stored.results[i]);
    if (!program.is_well_formed()) throw Error("this take is damaged: a shot names what it does not hold");
}

}  // namespace

void schema(FieldCodec& field, SurfaceProgram& program) {
    StoredSurfaceSteps stored = field.is_reading() ? StoredSurfaceSteps() : stored_steps_of(program);
    field(1, stored.steps);
    field(2, program.formula.numbers);
    field(3, program.formula.pictures);
    field(4, stored.results);
    field(5, program.formula.seed);
    if (field.is_reading()) restore_steps(std::move(stored), program);
}

}  // namespace oscar::formats
