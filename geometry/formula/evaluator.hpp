#pragma once

// The one evaluator of formulas: in floats for surfaces, and in doubles for quantities and selections.
//
// The constructor lowers a formula to scalar instructions, folds constants and removes dead code. After that
// the evaluator never changes, so threads may share it. Each thread has its own registers: it calls `prepare`
// on them, and then for each batch fills the input registers, calls `run`, and reads the output registers.

#include <array>
#include <memory>

#include "geometry/formula/kernels.hpp"

namespace oscar::inline stage {
class Texture;
}

namespace oscar::geometry {

/// A value that the caller supplies. It may replace the result of any step, which is then not run.
struct FormulaInput {
    Formula::Index value = 0;
    std::size_t width = 1;
    /// Whether its numbers have only float precision. Constants that meet it are then rounded like them, so
    /// that `alpha >= 0.1` holds where the file says 0.1.
    bool has_float_precision = false;
};

template <class T>
class FormulaEvaluator {
public:
    using Register = std::uint32_t;
    using Registers = std::vector<FormulaLanes<T>>;
    /// The registers of a value's components. A scalar repeats one register.
    using Components = std::array<Register, 3>;
    static constexpr std::size_t batch_size = FormulaLanes<T>::size;

    /// `pictures` has a texture for each of the formula's pictures.
    FormulaEvaluator(const Formula& formula, std::span<const FormulaInput> inputs,
                     std::span<const Formula::Index> outputs,
                     std::vector<std::shared_ptr<const Texture>> pictures = {});

    /// The registers of a value, which must be an input or an output.
    const Components& registers_of(Formula::Index value) const { return components_[value]; }
    /// Whether any output depends on the register.
    bool is_used(Register index) const { return infos_[index].is_used; }
    /// Whether the register may have more precision than a float, because it depends on an input that does.
    bool is_wide(Register index) const { return infos_[index].precision == Precision::wide; }

    void prepare(Registers& registers) const;
    /// Evaluates the first `count` lanes.
    void run(Registers& registers, std::size_t count) const;

private:
    /// A result has the highest precision of its operands, in this order.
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
        std::array<Register, 6> operands{};  ///< A kernel uses only the first three.
        Register out = 0;                    ///< A picture also fills the next two registers.

        Register outputs() const { return op == Formula::Op::picture ? 3 : 1; }
    };

    Register add_register(Precision precision, T constant = 0);
    Components add_input(const FormulaInput& input);
    Components lower(const Formula& formula, const Formula::Step& step);
    Components lower_narrowed(const Components& a);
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
    std::vector<Register> constants_;  ///< The constant registers that are used.
    std::vector<Instruction> instructions_;
};

extern template class FormulaEvaluator<float>;
extern template class FormulaEvaluator<double>;

}  // namespace oscar::geometry
