#include "geometry/formula/evaluator.hpp"

#include <algorithm>
#include <utility>

#include "base/assert.hpp"
#include "base/noise.hpp"
#include "stage/color/color.hpp"
#include "stage/data/wide_values.hpp"
#include "stage/pictures/texture.hpp"

namespace oscar::geometry {
namespace {

template <class T>
void round_lanes_to_float(const T* a, const T* /*b*/, const T* /*c*/, T* out, std::size_t count) {
    for (std::size_t i = 0; i < count; ++i) out[i] = static_cast<T>(as_float_if_fits(a[i]));
}

double noise_of_step(Formula::Op op, const Vec3& point, const Vec3& second, std::uint64_t seed) {
    switch (op) {
        case Formula::Op::noise: return perlin_noise(point, seed);
        case Formula::Op::value_noise: return value_noise(point, seed);
        case Formula::Op::gradient_value_noise: return gradient_value_noise(point, seed);
        case Formula::Op::sparse_noise: return sparse_noise(point, seed);
        case Formula::Op::fractal_noise: return fractal_noise(point, second.x, seed);
        case Formula::Op::cell_noise: return cell_noise(point, seed);
        default: return checker(point, second);
    }
}

}  // namespace

template <class T>
FormulaEvaluator<T>::FormulaEvaluator(const Formula& formula, std::span<const FormulaInput> inputs,
                                      std::span<const Formula::Index> outputs,
                                      std::vector<std::shared_ptr<const Texture>> pictures)
    : pictures_(std::move(pictures)), seed_(formula.seed), components_(formula.steps.size()) {
    OSCAR_ASSERT(formula.is_well_formed(), "a formula's steps use only earlier values");
    OSCAR_ASSERT(pictures_.size() == formula.pictures.size(), "a formula's pictures are open before it runs");
    std::vector<Formula::Index> given;
    for (const FormulaInput& input : inputs) {
        components_[input.value] = add_input(input);
        given.push_back(input.value);
    }
    std::vector<bool> is_computed = formula.needed_for(outputs, given);
    for (const Formula::Index value : given) is_computed[value] = false;
    for (std::size_t i = 0; i < formula.steps.size(); ++i) {
        if (is_computed[i]) components_[i] = lower(formula, formula.steps[i]);
    }
    drop_unused(outputs);
}

template <class T>
auto FormulaEvaluator<T>::add_register(Precision precision, T constant) -> Register {
    infos_.push_back({precision, constant});
    return static_cast<Register>(infos_.size() - 1);
}

template <class T>
auto FormulaEvaluator<T>::add_input(const FormulaInput& input) -> Components {
    const Precision precision = input.has_float_precision ? Precision::floats : Precision::wide;
    const Register x = add_register(precision);
    if (input.width == 1) return {x, x, x};
    return {x, add_register(precision), add_register(input.width > 2 ? precision : Precision::constant)};
}

template <class T>
auto FormulaEvaluator<T>::lower(const Formula& formula, const Formula::Step& step) -> Components {
    using enum Formula::Op;
    OSCAR_ASSERT(step.op != input, "a formula is given every input that it reads");
    const auto scalar = [](Register index) { return Components{index, index, index}; };
    if (step.op == number) {
        const Vec3& value = formula.numbers[step.a];
        const auto constant = [&](double x) { return add_register(Precision::constant, static_cast<T>(x)); };
        if (value == Vec3(value.x)) return scalar(constant(value.x));
        return {constant(value.x), constant(value.y), constant(value.z)};
    }
    const Components& a = components_[step.a];
    if (step.op == part) return scalar(a[step.b]);
    const Components& b = components_[step.b];
    if (step.op == picture) {
        const Register red = emit({nullptr, picture, step.c, {a[0], a[1], a[1], b[0], b[0], b[0]}});
        return {red, red + 1, red + 2};
    }
    const Components& c = components_[step.c];
    const auto over_components = [&](Formula::Op each, Formula::Op combine) {
        const Components parts = lower_elementwise(each, a, b, b);
        return scalar(emit(combine, emit(combine, parts[0], parts[1]), parts[2]));
    };
    const auto cross_part = [&](std::size_t i, std::size_t j) {
        const Register plus = emit(multiply, a[i], b[j]);
        return emit(subtract, plus, emit(multiply, a[j], b[i]));
    };
    switch (step.op) {
        case averaged: return a;  // The caller has averaged it, and has made it an input.
        case narrowed: return lower_narrowed(a);
        case vector: return {a[0], b[0], c[0]};
        case dot: return over_components(multiply, add);
        case equal: return over_components(equal_each, multiply);
        case cross: return {cross_part(1, 2), cross_part(2, 0), cross_part(0, 1)};
        default: break;
    }
    if (formula_kernel<T>(step.op) != nullptr) return lower_elementwise(step.op, a, b, c);
    return scalar(emit({nullptr, step.op, 0, {a[0], a[1], a[2], b[0], b[1], b[2]}}));
}

template <class T>
auto FormulaEvaluator<T>::lower_narrowed(const Components& a) -> Components {
    Components out = a;
    for (std::size_t i = 0; i < out.size(); ++i) {
        if (infos_[a[i]].precision != Precision::floats) continue;
        out[i] = i > 0 && a[i] == a[0] ? out[0] : rounded_to_float(a[i]);
    }
    return out;
}

template <class T>
auto FormulaEvaluator<T>::lower_elementwise(Formula::Op op, const Components& a, const Components& b,
                                            const Components& c) -> Components {
    Components out{};
    for (std::size_t i = 0; i < out.size(); ++i) {
        // Most values are numbers, which need one instruction and not three.
        const bool repeats_first = i > 0 && a[i] == a[0] && b[i] == b[0] && c[i] == c[0];
        out[i] = repeats_first ? out[0] : emit(op, a[i], b[i], c[i]);
    }
    return out;
}

template <class T>
auto FormulaEvaluator<T>::emit(Formula::Op op, Register a, Register b, Register c) -> Register {
    using enum Formula::Op;
    std::array operands{a, b, c};
    if (sizeof(T) > sizeof(float) && precision_of(operands) == Precision::floats) {
        // What was worked out from floats is compared as a float, since its further digits are only noise.
        const bool compares = op == less || op == less_equal || op == equal_each;
        for (Register& operand : operands) {
            if (compares || infos_[operand].precision == Precision::constant)
                operand = rounded_to_float(operand);
        }
        if (compares) operands[2] = operands[1];
    }
    return emit({formula_kernel<T>(op), op, 0, {operands[0], operands[1], operands[2], a, a, a}});
}

template <class T>
auto FormulaEvaluator<T>::emit(Instruction instruction) -> Register {
    const Precision precision = precision_of(instruction.operands);
    instruction.out = static_cast<Register>(infos_.size());
    infos_.resize(infos_.size() + instruction.outputs(), {precision});
    if (precision == Precision::constant) {
        fold_constant(instruction);
    } else {
        instructions_.push_back(instruction);
    }
    return instruction.out;
}

template <class T>
auto FormulaEvaluator<T>::precision_of(std::span<const Register> operands) const -> Precision {
    Precision precision = Precision::constant;
    for (const Register operand : operands) precision = std::max(precision, infos_[operand].precision);
    return precision;
}

template <class T>
auto FormulaEvaluator<T>::rounded_to_float(Register index) -> Register {
    Instruction rounding{round_lanes_to_float<T>};
    rounding.operands.fill(index);
    return emit(rounding);
}

template <class T>
void FormulaEvaluator<T>::fold_constant(Instruction instruction) {
    constexpr Register first_output = 6;
    std::array<FormulaLanes<T>, first_output + 3> scratch{};
    for (Register i = 0; i < first_output; ++i)
        scratch[i].values[0] = infos_[std::exchange(instruction.operands[i], i)].constant;
    const Register out = std::exchange(instruction.out, first_output);
    execute(instruction, scratch.data(), 1);
    for (Register i = 0; i < instruction.outputs(); ++i)
        infos_[out + i].constant = scratch[first_output + i].values[0];
}

template <class T>
void FormulaEvaluator<T>::drop_unused(std::span<const Formula::Index> outputs) {
    const auto is_unused = [&](const Instruction& instruction) {
        return std::ranges::none_of(std::span(infos_).subspan(instruction.out, instruction.outputs()),
                                    &RegisterInfo::is_used);
    };
    for (const Formula::Index output : outputs) {
        for (const Register index : components_[output]) infos_[index].is_used = true;
    }
    for (std::size_t i = instructions_.size(); i-- > 0;) {
        if (is_unused(instructions_[i])) continue;
        for (const Register operand : instructions_[i].operands) infos_[operand].is_used = true;
    }
    std::erase_if(instructions_, is_unused);
    for (Register index = 0; index < infos_.size(); ++index) {
        if (is_used(index) && infos_[index].precision == Precision::constant) constants_.push_back(index);
    }
}

template <class T>
void FormulaEvaluator<T>::prepare(Registers& registers) const {
    if (registers.size() < infos_.size()) registers.resize(infos_.size());
    for (const Register index : constants_) {
        const T constant = infos_[index].constant;
        for (T& lane : registers[index].values) lane = constant;
    }
}

template <class T>
void FormulaEvaluator<T>::run(Registers& registers, std::size_t count) const {
    FormulaLanes<T>* const lanes = registers.data();
    for (const Instruction& instruction : instructions_) execute(instruction, lanes, count);
}

template <class T>
inline void FormulaEvaluator<T>::execute(const Instruction& instruction, FormulaLanes<T>* registers,
                                         std::size_t count) const {
    if (instruction.kernel == nullptr) return sample(instruction, registers, count);
    const std::array<Register, 6>& operands = instruction.operands;
    instruction.kernel(registers[operands[0]].values, registers[operands[1]].values,
                       registers[operands[2]].values, registers[instruction.out].values, count);
}

template <class T>
void FormulaEvaluator<T>::sample(const Instruction& instruction, FormulaLanes<T>* registers,
                                 std::size_t count) const {
    for (std::size_t lane = 0; lane < count; ++lane) {
        const auto operand = [&](std::size_t i) { return registers[instruction.operands[i]].values[lane]; };
        const Vec3 a(operand(0), operand(1), operand(2));
        const Vec3 b(operand(3), operand(4), operand(5));
        FormulaLanes<T>* const out = &registers[instruction.out];
        if (instruction.op != Formula::Op::picture) {
            out->values[lane] = static_cast<T>(noise_of_step(instruction.op, a, b, seed_));
            continue;
        }
        const Color color =
            Color::from_linear(pictures_[instruction.picture]->color_at(Vec2f(a), static_cast<float>(b.x)));
        for (int i = 0; i < 3; ++i) out[i].values[lane] = static_cast<T>(color.rgb[i]);
    }
}

template class FormulaEvaluator<float>;
template class FormulaEvaluator<double>;

}  // namespace oscar::geometry
