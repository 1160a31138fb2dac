#pragma once

// Emits the instructions ("steps") of a formula, and tracks how many components each value has. Operators are
// in formula_builder.cpp, and the scripting language's built-in functions in formula_functions.cpp. Errors
// are thrown without a source location, which the calling compiler adds.

#include <optional>
#include <span>

#include "base/error.hpp"
#include "director/values/value.hpp"
#include "stage/formula.hpp"

namespace oscar::classes {

/// What an expression compiles to.
struct FormulaTerm {
    Formula::Index index = 0;  ///< The value's index in the formula, if `width` is from 1 to 3.
    /// The number of its components. 0 if it is not emitted yet: `known`, `is_point` or `items` holds it.
    int width = 0;
    Value constant;         ///< A compile-time constant: a script value that is the same at all points.
    bool is_point = false;  ///< It is the point being shaded, which a surface's block takes as its parameter.
    /// The items of a list in brackets, or the components of a value with more than three, such as a tensor.
    std::vector<FormulaTerm> items;
};

/// A surface is a procedural shader, and a quantity is an expression over data fields. In a quantity, NaN
/// marks a missing value and propagates through comparisons and selects, and comparisons and logic work per
/// component. In a surface they work as in the scripting language.
enum class FormulaDialect : std::uint8_t { surface, quantity };

class FormulaBuilder {
public:
    using Term = FormulaTerm;
    using Op = Formula::Op;

    FormulaBuilder(FormulaDialect dialect, Formula start) : formula(std::move(start)), dialect_(dialect) {}

    /// Emits the term, unless it is in the formula already. Throws unless it is a number, vector or colour.
    Term emitted(const Term& term);
    Term number(double number) { return vector(Vec3(number), 1); }
    Term vector(const Vec3& vector, int width = 3);
    /// All the components of the input with this index.
    Term input(std::size_t index, int width);
    /// Applies `op` to each component. A number is broadcast to a vector of any length.
    Term elementwise(Op op, std::vector<Term> operands);
    Term select(const Term& condition, const Term& if_true, const Term& otherwise);
    /// Builds a vector from two or three scalars.
    Term join(std::span<const Term> numbers);
    Term part(const Term& vector, int index);
    /// Indexes a list with an index that varies from point to point. The index is clamped to the list.
    Term look_up(std::span<const Term> items, const Term& index);
    /// Samples a texture at `uv`.
    Term picture(const PictureName& name, const Term& uv, const Term& blur);
    /// Applies a binary operator. `sign` is its spelling, such as "+", "<=" or "and".
    Term binary(std::string_view symbol, const Term& left, const Term& right);
    /// Logical not.
    Term logical_not(const Term& truth);
    Term dot(const Term& left, const Term& right);
    Term length(const Term& vector);
    /// The items of a list, or the components of a vector.
    std::vector<Term> items_of(const Term& term);

    /// Emits a built-in function, whose argument count must be valid. Nothing if formulas do not support it.
    std::optional<Term> call(const std::string& name, const std::vector<Term>& arguments);

    Formula formula;

private:
    void check_length() const;
    Term add(const Formula::Step& step, int width);
    Error width_mismatch(int left, int right) const;
    Term logic_of_surface(std::string_view symbol, const Term& left, const Term& right);
    Term logic_of_quantity(std::string_view symbol, const Term& left, const Term& right);
    /// The term padded with zeros to three components.
    Term padded_to_vec3(const Term& term);
    Term reduce(Op op, std::span<const Term> items);
    Term spline(const Term& first, const Term& second);
    std::optional<Term> call_noise(const std::string& name, const std::vector<Term>& arguments);

    FormulaDialect dialect_;
};

}  // namespace oscar::classes
