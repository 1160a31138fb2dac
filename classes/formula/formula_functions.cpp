// The script's functions as steps of a formula. Those that work component by component are one step each: see
// geometry/formula/kernels.cpp.

#include <map>

#include "classes/formula/formula_builder.hpp"
#include "director/convert.hpp"
#include "geometry/formula/kernels.hpp"

namespace oscar::classes {

FormulaTerm FormulaBuilder::reduce(Op op, std::span<const Term> items) {
    Term total = emitted(items[0]);
    for (const Term& item : items.subspan(1)) total = elementwise(op, {total, item});
    return total;
}

FormulaTerm FormulaBuilder::dot(const Term& left, const Term& right) {
    const Term a = emitted(left);
    const Term b = emitted(right);
    if (a.width != b.width) throw width_mismatch(a.width, b.width);
    if (a.width == 3) return {elementwise(Op::dot, {a, b}).index, 1};
    const Term products = elementwise(Op::multiply, {a, b});
    return a.width == 1 ? products : reduce(Op::add, items_of(products));
}

FormulaTerm FormulaBuilder::length(const Term& vector) {
    const Term whole = emitted(vector);
    return elementwise(Op::sqrt, {dot(whole, whole)});
}

/// The curve of `spline_at`, with each piece as a Bezier curve.
FormulaTerm FormulaBuilder::spline(const Term& first, const Term& second) {
    const bool points_first =
        first.width > 1 || !first.items.empty() || plain_value(first.constant).is(Type::list);
    std::vector<Term> points = items_of(points_first ? first : second);
    for (Term& point : points) point = emitted(point);
    const std::size_t last = points.size() - 1;
    if (last == 0) return points[0];
    std::vector<Term> handles;
    for (std::size_t i = 0; i <= last; ++i) {
        const Term rise =
            elementwise(Op::subtract, {points[std::min(i + 1, last)], points[i > 0 ? i - 1 : 0]});
        handles.push_back(elementwise(Op::divide, {rise, number(i == 0 || i == last ? 3 : 6)}));
    }
    const Term fraction = elementwise(Op::clamp, {points_first ? second : first, number(0), number(1)});
    const Term along = elementwise(Op::multiply, {fraction, number(static_cast<double>(last))});
    const Term piece =
        elementwise(Op::min, {elementwise(Op::floor, {along}), number(static_cast<double>(last - 1))});
    const auto of_piece = [&](std::span<const Term> items, std::size_t end) {
        return look_up(items.subspan(end, last), piece);
    };
    const Term from = of_piece(points, 0);
    const Term to = of_piece(points, 1);
    std::array controls{from, elementwise(Op::add, {from, of_piece(handles, 0)}),
                        elementwise(Op::subtract, {to, of_piece(handles, 1)}), to};
    const Term t = elementwise(Op::subtract, {along, piece});
    for (std::size_t count = 3; count > 0; --count) {
        for (std::size_t i = 0; i < count; ++i)
            controls[i] = elementwise(Op::lerp, {controls[i], controls[i + 1], t});
    }
    return controls[0];
}

std::optional<FormulaTerm> FormulaBuilder::call_noise(const std::string& name,
                                                      const std::vector<Term>& arguments) {
    static const std::map<std::string, Op> noises{{"noise", Op::noise},
                                                  {"value_noise", Op::value_noise},
                                                  {"gradient_value_noise", Op::gradient_value_noise},
                                                  {"sparse_noise", Op::sparse_noise},
                                                  {"fractal_noise", Op::fractal_noise},
                                                  {"cell_noise", Op::cell_noise},
                                                  {"checker", Op::checker}};
    const auto found = noises.find(name);
    if (found == noises.end()) return std::nullopt;
    const Op op = found->second;
    const bool has_setting = op == Op::fractal_noise || op == Op::checker;
    const Term point = padded_to_vec3(arguments.size() > 1 && !has_setting ? join(arguments) : arguments[0]);
    std::vector operands{point};
    if (has_setting) {
        const Term setting = arguments.size() > 1 ? emitted(arguments[1]) : number(op == Op::checker ? 0 : 4);
        operands.push_back(setting.width > 1 && op == Op::checker ? padded_to_vec3(setting) : setting);
    }
    Term noise{elementwise(op, operands).index, 1};
    if (dialect_ == FormulaDialect::surface) return noise;
    const Term size = dot(point, point);
    return elementwise(Op::unless_nan, {size, size, noise});
}

std::optional<FormulaTerm> FormulaBuilder::call(const std::string& name, const std::vector<Term>& arguments) {
    if (arguments.empty()) return std::nullopt;
    const Term& first = arguments[0];
    if (name == "min" || name == "max")
        return reduce(name == "min" ? Op::min : Op::max, arguments.size() > 1 ? arguments : items_of(first));
    if (name == "round" && arguments.size() > 1) return elementwise(Op::round_to, arguments);
    if (const std::optional<Op> op = geometry::elementwise_op_named(name)) return elementwise(*op, arguments);
    if (name == "sum") return reduce(Op::add, items_of(first));
    if (name == "spline") return spline(first, arguments[1]);
    if (name == "dot") return dot(first, arguments[1]);
    if (name == "cross") return elementwise(Op::cross, {padded_to_vec3(first), padded_to_vec3(arguments[1])});
    if (name == "length") return length(first);
    if (name == "distance") return length(elementwise(Op::subtract, arguments));
    if (name == "normalize") return elementwise(Op::divide, {first, length(first)});
    return call_noise(name, arguments);
}

}  // namespace oscar::classes
