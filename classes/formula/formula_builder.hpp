#pragma once

// Appends steps to a formula, and keeps track of how many components each value has. Operators are in
// formula_builder.cpp, and the script's functions in formula_functions.cpp. Its errors have no source
// location, which the compiler adds.

#include <optional>
#include <span>

#include "base/error.hpp"
#include "director/values/value.hpp"
#include "stage/formula.hpp"

namespace oscar::classes {

/// What an expression compiles to.
struct FormulaTerm {
    Formula::Index index = 0;  ///< The value's index in the formula, if `width` is from 1 to 3.
    /// The number of its components. With 0 it is not yet in the formula, and is one of the three below.
    int width = 0;
    Value known;            ///< A script's value, constant over all points.
    bool is_point = false;  ///< The parameter of a surface's block.
    /// The items of a list in brackets, or the components of a value with more than three, such as a tensor.
    std::vector<FormulaTerm> items;
};

/// In a quantity NaN marks a missing value, and so passes through comparisons and choices. Its comparisons
/// and logic work component by component, where those of a surface follow the script's.
enum class FormulaDialect : std::uint8_t { surface, quantity };

class FormulaBuilder {
public:
    using Term = FormulaTerm;
    using Op = Formula::Op;

    FormulaBuilder(FormulaDialect dialect, Formula start) : formula(std::move(start)), dialect_(dialect) {}

    /// The term as a value in the formula. Throws unless it is a number, a vector or a colour.
    Term emitted(const Term& term);
    Term number(double number) { return vector(Vec3(number), 1); }
    Term vector(const Vec3& vector, int width = 3);
    /// All the components of the input with this index.
    Term input(std::size_t index, int width);
    /// Applies `op` to each component. A number is broadcast to a vector of any length.
    Term elementwise(Op op, std::vector<Term> operands);
    Term select(const Term& condition, const Term& if_true, const Term& otherwise);
    /// A vector of two or three numbers.
    Term join(std::span<const Term> numbers);
    Term part(const Term& vector, int index);
    /// The item of a list that a varying index chooses. An index beyond either end gives the item there.
    Term look_up(std::span<const Term> items, const Term& index);
    Term picture(const PictureName& name, const Term& uv, const Term& blur);
    Term binary(std::string_view sign, const Term& left, const Term& right);
    Term negated(const Term& truth);
    Term dot(const Term& left, const Term& right);
    Term length(const Term& vector);
    /// The items of a list, or the components of a vector.
    std::vector<Term> items_of(const Term& term);

    /// Calls one of the script's functions, with a valid number of arguments. Nothing if formulas lack it.
    std::optional<Term> call(const std::string& name, const std::vector<Term>& arguments);

    Formula formula;

private:
    void check_length() const;
    Term add(const Formula::Step& step, int width);
    Error width_mismatch(int left, int right) const;
    Term logic_of_surface(std::string_view sign, const Term& left, const Term& right);
    Term logic_of_quantity(std::string_view sign, const Term& left, const Term& right);
    /// The term padded with zeros to three components.
    Term as_point(const Term& term);
    Term reduce(Op op, std::span<const Term> items);
    Term spline(const Term& first, const Term& second);
    std::optional<Term> call_noise(const std::string& name, const std::vector<Term>& arguments);

    FormulaDialect dialect_;
};

}  // namespace oscar::classes
