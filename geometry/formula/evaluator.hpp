#pragma once

// The one evaluator of formulas: in floats for surfaces, and in doubles for quantities and selections.
//
// Its constructor lowers a formula to instructions on single components, works out what is constant, and
// drops what the outputs do not need. After that it never changes, so threads may share it. Each has its own
// registers: it calls `prepare` on them, and then for each batch fills those of the inputs, calls `run`, and
// reads those of the outputs.

#include <array>
#include <memory>

#include "geometry/formula/kernels.hpp"

namespace oscar {

class Texture;

/// A value that the caller supplies. It may be that of any step, which is then not run.
struct FormulaInput {
    Formula::Index value = 0;
    std::size_t width = 1;
    /// Whether its numbers have only the digits of floats. Constants that meet it are then rounded like them,
    /// so that `alpha >= 0.1` holds where the file says 0.1.
    bool is_of_floats = false;
};

template <class T>
class FormulaEvaluator {
public:
    using Register = std::uint32_t;
    using Registers = std::vector<FormulaLanes<T>>;
    /// The registers of a value's components. Those of a number are all the same.
    using Components = std::array<Register, 3>;
    static constexpr std::size_t batch_size = FormulaLanes<T>::size;

    /// `pictures` are the formula's, opened.
    FormulaEvaluator(const Formula& formula, std::span<const FormulaInput> inputs,
                     std::span<const Formula::Index> outputs,
                     std::vector<std::shared_ptr<const Texture>> pictures = {});

    /// Only for an input or an output.
    const Components& registers_of(Formula::Index value) const { return components_[value]; }
    /// Whether any output depends on it.
    bool is_used(Register index) const { return infos_[index].is_used; }
    /// Whether it may have more digits than a float, because an input that it comes from does.
    bool is_wide(Register index) const { return infos_[index].precision == Precision::wide; }

    void prepare(Registers& registers) const;
    /// Works out the first `count` lanes.
    void run(Registers& registers, std::size_t count) const;

private:
    /// In the order in which one overrides another.
    enum class Precision : std::uint8_t { constant, floats, wide };
    struct RegisterInfo {
        Precision precision = Precision::constant;
        T constant = 0;
        bool is_used = false;
    };
    struct Instruction {
        FormulaKernel<T> kernel = nullptr;  ///< Null for noises and pictures, which take two vectors.
        Formula::Op op{};
        Formula::Index picture = 0;
        std::array<Register, 6> operands{};  ///< A kernel's are the first three.
        Register out = 0;                    ///< A picture fills the next two as well.

        Register outputs() const { return op == Formula::Op::picture ? 3 : 1; }
    };

    Register add_register(Precision precision, T constant = 0);
    Components add_input(const FormulaInput& input);
    Components lower(const Formula& formula, const Formula::Step& step);
    Components lower_elementwise(Formula::Op op, const Components& a, const Components& b,
                                 const Components& c);
    Register emit(Formula::Op op, Register a, Register b, Register c);
    Register emit(Formula::Op op, Register a, Register b) { return emit(op, a, b, b); }
    Register emit(Instruction instruction);
    Precision precision_of(std::span<const Register> operands) const;
    Register rounded_to_float(Register index);
    void fold_constant(Instruction instruction);
    void drop_unused(std::span<const Formula::Index> outputs);

    void execute(const Instruction& instruction, FormulaLanes<T>* registers, std::size_t count) const;
    void sample(const Instruction& instruction, FormulaLanes<T>* registers, std::size_t count) const;

    std::vector<std::shared_ptr<const Texture>> pictures_;
    std::uint64_t seed_;
    std::vector<Components> components_;
    std::vector<RegisterInfo> infos_;
    std::vector<Register> constants_;  ///< Those that are used.
    std::vector<Instruction> instructions_;
};

extern template class FormulaEvaluator<float>;
extern template class FormulaEvaluator<double>;

}  // namespace oscar
