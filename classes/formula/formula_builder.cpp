#include "classes/formula/formula_builder.hpp"

#include <fmt/core.h>

#include <map>

#include "classes/common/conversions.hpp"
#include "stage/surface_program.hpp"

namespace oscar::classes {

void FormulaBuilder::check_length() const {
    constexpr std::size_t most_steps_of_quantity = 60'000;
    if (dialect_ == FormulaDialect::surface &&
        formula.steps.size() >= SurfaceProgram::input_count + SurfaceProgram::max_steps)
        throw Error(
            "this surface is too long: it may take 4000 steps, with its loops and functions written out");
    if (formula.steps.size() >= most_steps_of_quantity) throw Error("this formula is too long");
}

FormulaTerm FormulaBuilder::add(const Formula::Step& step, int width) {
    check_length();
    return {formula.add(step), width};
}

FormulaTerm FormulaBuilder::vector(const Vec3& vector, int width) {
    check_length();
    return {formula.add_number(vector), width};
}

FormulaTerm FormulaBuilder::input(std::size_t index, int width) {
    const auto read = [&](int first, int count) {
        return add({Op::input, static_cast<Formula::Index>(index), static_cast<Formula::Index>(count),
                    static_cast<Formula::Index>(first)},
                   count);
    };
    if (width <= 3) return read(0, width);
    Term tensor{.width = width};
    for (int i = 0; i < width; ++i) tensor.items.push_back(read(i, 1));
    return tensor;
}

FormulaTerm FormulaBuilder::emitted(const Term& term) {
    if (term.width > 0) return term;
    if (!term.items.empty()) return join(term.items);
    if (term.is_point) throw Error("this is the point itself").hint("take a part of it, such as `.position`");
    const Value value = plain_value(term.constant);
    if (value.is_number() || value.is(Type::boolean)) return number(value.number());
    if (value.is(Type::text)) return vector(from_value<Color>(value, "a surface").rgb);
    if (const auto two = Convert<Vec2>::from(value)) return vector({*two, 0}, 2);
    if (const auto three = Convert<Vec3>::from(value)) return vector(*three);
    throw wrong_type("a surface", "a number, a colour, or two or three numbers", value);
}

Error FormulaBuilder::width_mismatch(int left, int right) const {
    if (dialect_ == FormulaDialect::surface) return Error("these vectors differ in length");
    return Error(fmt::format("a field of {} components and one of {} do not go together", left, right));
}

FormulaTerm FormulaBuilder::elementwise(Op op, std::vector<Term> operands) {
    int width = 1;
    for (Term& operand : operands) {
        operand = emitted(operand);
        if (operand.width > 1 && width > 1 && operand.width != width)
            throw width_mismatch(width, operand.width);
        width = std::max(width, operand.width);
    }
    if (width > 3) {
        Term tensor{.width = width};
        for (int i = 0; i < width; ++i) {
            std::vector<Term> components(operands.size());
            std::ranges::transform(operands, components.begin(),
                                   [&](const Term& one) { return one.width > 1 ? one.items[i] : one; });
            tensor.items.push_back(elementwise(op, std::move(components)));
        }
        return tensor;
    }
    const auto index = [&](std::size_t i) { return operands[std::min(i, operands.size() - 1)].index; };
    Term result = add({op, index(0), index(1), index(2)}, width);
    // These operations would turn NaN into an ordinary value, so a quantity adds a step that restores it.
    const bool hides_nan = op == Op::less || op == Op::less_equal || op == Op::equal_each || op == Op::min ||
                           op == Op::max || op == Op::sign || op == Op::select;
    if (dialect_ == FormulaDialect::surface || !hides_nan) return result;
    return add({Op::unless_nan, index(0), index(op == Op::select ? 0 : 1), result.index}, width);
}

FormulaTerm FormulaBuilder::select(const Term& condition, const Term& if_true, const Term& otherwise) {
    const Term truth = emitted(condition);
    if (truth.width > 1) throw Error("a condition must be true or false, not a vector");
    return elementwise(Op::select, {truth, if_true, otherwise});
}

FormulaTerm FormulaBuilder::join(std::span<const Term> numbers) {
    std::vector<Term> parts;
    for (const Term& item : numbers) parts.push_back(emitted(item));
    if (parts.size() < 2 || parts.size() > 3 ||
        std::ranges::any_of(parts, [](const Term& one) { return one.width > 1; }))
        throw Error(dialect_ == FormulaDialect::surface ? "in a surface, a vector is two or three numbers"
                                                        : "a vector in a formula wants three numbers");
    if (parts.size() == 2) parts.push_back(number(0));
    return {elementwise(Op::vector, parts).index, static_cast<int>(numbers.size())};
}

FormulaTerm FormulaBuilder::part(const Term& vector, int index) {
    const Term whole = emitted(vector);
    if (whole.width == 1) throw Error("this is a number, which has no parts");
    if (index < 0 || index >= whole.width)
        throw Error("this vector has only " + std::to_string(whole.width) + " numbers");
    if (whole.width > 3) return whole.items[index];
    return add({Op::part, whole.index, static_cast<Formula::Index>(index)}, 1);
}

std::vector<FormulaTerm> FormulaBuilder::items_of(const Term& term) {
    std::vector<Term> items = term.items;
    if (!items.empty()) return items;
    if (const List* list = plain_value(term.constant).as<List>(); list != nullptr && !list->items.empty()) {
        for (const Value& item : list->items) items.push_back({.constant = item});
        return items;
    }
    const Term whole = emitted(term);
    for (int i = 0; i < whole.width; ++i) items.push_back(part(whole, i));
    return items;
}

FormulaTerm FormulaBuilder::look_up(std::span<const Term> items, const Term& index) {
    Term found = items[0];
    for (std::size_t i = 1; i < items.size(); ++i)
        found = select(binary(">=", index, number(static_cast<double>(i))), items[i], found);
    return found;
}

FormulaTerm FormulaBuilder::picture(const PictureName& name, const Term& uv, const Term& blur) {
    const Term position = emitted(uv);
    if (position.width != 2) throw Error("a place in a picture is two numbers").hint("such as `at.uv`");
    formula.pictures.push_back(name);
    return add({Op::picture, position.index, emitted(blur).index,
                static_cast<Formula::Index>(formula.pictures.size() - 1)},
               3);
}

FormulaTerm FormulaBuilder::padded_to_vec3(const Term& term) {
    Term given = emitted(term);
    if (given.width > 3) throw width_mismatch(given.width, 3);
    if (given.width == 3) return given;
    return given.width == 1 ? join(std::array{given, number(0), number(0)})
                            : join(std::array{part(given, 0), part(given, 1), number(0)});
}

FormulaTerm FormulaBuilder::logical_not(const Term& truth) {
    if (dialect_ == FormulaDialect::quantity) return elementwise(Op::equal_each, {truth, number(0)});
    return select(truth, number(0), number(1));
}

FormulaTerm FormulaBuilder::logic_of_surface(std::string_view symbol, const Term& left, const Term& right) {
    if (symbol == "and") return select(left, right, number(0));
    if (symbol == "or") return select(left, number(1), right);
    return {elementwise(Op::equal, {padded_to_vec3(left), padded_to_vec3(right)}).index, 1};
}

FormulaTerm FormulaBuilder::logic_of_quantity(std::string_view symbol, const Term& left, const Term& right) {
    if (symbol == "==") return elementwise(Op::equal_each, {left, right});
    // De Morgan's laws: negation gives 0 or 1, on which max is `or` and min is `and`.
    return logical_not(
        elementwise(symbol == "and" ? Op::max : Op::min, {logical_not(left), logical_not(right)}));
}

FormulaTerm FormulaBuilder::binary(std::string_view symbol, const Term& left, const Term& right) {
    static const std::map<std::string_view, Op> signs{{"+", Op::add},      {"-", Op::subtract},
                                                      {"*", Op::multiply}, {"/", Op::divide},
                                                      {"%", Op::modulo},   {"^", Op::power}};
    if (const auto found = signs.find(symbol); found != signs.end())
        return elementwise(found->second, {left, right});
    if (symbol == "!=") return logical_not(binary("==", left, right));
    const bool is_surface = dialect_ == FormulaDialect::surface;
    if (symbol == "and" || symbol == "or" || symbol == "==")
        return is_surface ? logic_of_surface(symbol, left, right) : logic_of_quantity(symbol, left, right);
    const std::array sides{emitted(left), emitted(right)};
    if (sides[0].width > 1 && sides[1].width > 1 && sides[0].width != sides[1].width)
        throw width_mismatch(sides[0].width, sides[1].width);
    const std::size_t lesser = symbol[0] == '<' ? 0 : 1;
    Term truth =
        elementwise(symbol.size() == 2 ? Op::less_equal : Op::less, {sides[lesser], sides[1 - lesser]});
    if (is_surface && truth.width > 1)
        throw Error("only numbers can be compared by size").hint("`step` compares vectors");
    return truth;
}

}  // namespace oscar::classes
