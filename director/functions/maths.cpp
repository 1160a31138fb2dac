#include <array>
#include <cmath>

#include "base/curves.hpp"
#include "base/scalar_math.hpp"
#include "director/convert.hpp"
#include "director/director.hpp"
#include "director/dispatch.hpp"
#include "director/functions/functions.hpp"

namespace oscar::inline director {

Value elementwise(Heap& heap, Arguments arguments, double (*function)(const Numbers&)) {
    std::array<Value, 3> values;
    Numbers numbers{};
    const List* first_list = nullptr;
    for (std::size_t i = 0; i < arguments.size(); ++i) {
        values[i] = plain_value(arguments[i]);
        const auto* list = values[i].as<List>();
        if (list == nullptr && !values[i].is_number())
            throw wrong_type("this function", "numbers", values[i]);
        if (list == nullptr) numbers[i] = values[i].number();
        if (list != nullptr && first_list != nullptr && list->items.size() != first_list->items.size()) {
            throw Error("this function needs lists of one length");
        }
        if (first_list == nullptr) first_list = list;
    }
    if (first_list == nullptr) return function(numbers);
    std::vector<Value> results(first_list->items.size());
    for (std::size_t at = 0; at < results.size(); ++at) {
        std::array<Value, 3> row = values;
        for (Value& value : row) value = value.is(Type::list) ? value.as<List>()->items[at] : value;
        results[at] = elementwise(heap, Arguments(row).first(arguments.size()), function);
    }
    return heap.list(std::move(results));
}

namespace {

using Math = ScalarMath<double>;

template <auto Function>
Value each(Director& director, Arguments arguments) {
    return elementwise(director.heap, arguments,
                       [](const Numbers& n) { return call_with_leading<Function>(n[0], n[1], n[2]); });
}

template <bool Largest>
Value extreme(Director& director, Arguments arguments) {
    const std::vector<Value> items = arguments.size() == 1
                                         ? items_of(arguments[0], Largest ? "`max`" : "`min`")
                                         : std::vector(arguments.begin(), arguments.end());
    if (items.empty()) throw Error("an empty list has no largest or smallest value");
    Value best = items[0];
    for (const Value& item : items) {
        best = elementwise(director.heap, std::array{best, item}, [](const Numbers& n) {
            return Largest ? Math::max(n[0], n[1]) : Math::min(n[0], n[1]);
        });
    }
    return best;
}

Value dot(Director& /*director*/, Arguments arguments) {
    const auto first = Convert<Vec3>::from(arguments.front());
    if (const auto second = first ? Convert<Vec3>::from(arguments.back()) : std::nullopt)
        return first->x * second->x + first->y * second->y + first->z * second->z;
    const auto a = from_value<Coordinates>(arguments.front(), "this function");
    const auto b = from_value<Coordinates>(arguments.back(), "this function");
    if (a.size() != b.size()) throw Error("`dot` needs vectors of one length");
    double total = 0;
    for (std::size_t i = 0; i < a.size(); ++i) total += a[i] * b[i];
    return total;
}

Value length(Director& director, Arguments arguments) {
    return std::sqrt(dot(director, arguments).number());
}

Value distance(Director& director, Arguments arguments) {
    return length(director, std::array{arithmetic(director.heap, '-', arguments[0], arguments[1])});
}

Value normalize(Director& director, Arguments arguments) {
    const Value size = length(director, arguments);
    if (size.number() == 0) throw Error("a vector of length 0 has no direction");
    return arithmetic(director.heap, '/', arguments[0], size);
}

Value cross(Director& director, Arguments arguments) {
    return to_value(director.heap, glm::cross(from_value<Vec3>(arguments[0], "`cross`"),
                                              from_value<Vec3>(arguments[1], "`cross`")));
}

Value spline(Director& director, Arguments arguments) {
    // The points may come first or last.
    const bool points_first = plain_value(arguments[0]).is(Type::list);
    std::span<const Value> given = list_of(director.heap, arguments[points_first ? 0 : 1], "`spline`").items;
    if (given.empty()) throw Error("`spline` needs at least one point");
    auto fraction = from_value<double>(arguments[points_first ? 1 : 0], "`spline`");
    // Four points decide each piece, so of very many only those are read.
    if (constexpr std::size_t many = 64; given.size() > many) {
        const double along = std::clamp(fraction, 0.0, 1.0) * static_cast<double>(given.size() - 1);
        const double first = std::clamp(std::floor(along) - 1, 0.0, static_cast<double>(given.size() - 4));
        given = given.subspan(static_cast<std::size_t>(first), 4);
        fraction = (along - first) / 3;
    }
    std::vector<Coordinates> points;
    for (const Value& point : given) {
        points.push_back(from_value<Coordinates>(point, "`spline`"));
        if (points.back().size() != points[0].size()) throw Error("the points of `spline` differ in length");
    }
    const Coordinates point = spline_at(points, fraction, false);
    return point.size() == 1 ? Value(point[0]) : to_value(director.heap, point);
}

const std::array<NativeFunction, 34> maths_table{{
    {"abs(x)", 1, 1, "The size of x. Like the rest, it works on a vector element by element.",
     each<Math::abs>},
    {"sign(x)", 1, 1, "-1, 0 or 1.", each<Math::sign>},
    {"floor(x)", 1, 1, "Rounded down.", each<Math::floor>},
    {"ceil(x)", 1, 1, "Rounded up.", each<Math::ceil>},
    {"fract(x)", 1, 1, "What `floor` takes away: from 0 up to 1.", each<Math::fract>},
    {"round(x, digits)", 1, 2, "Rounded to so many decimals, or to none.", each<Math::round_to>},
    {"sqrt(x)", 1, 1, "The square root.", each<Math::sqrt>},
    {"pow(x, y)", 2, 2, "x to the power y.", each<Math::pow>},
    {"exp(x)", 1, 1, "e to the power x.", each<Math::exp>},
    {"log(x)", 1, 1, "The natural logarithm.", each<Math::log>},
    {"log10(x)", 1, 1, "The logarithm to base 10.", each<Math::log10>},
    {"sin(x)", 1, 1, "The sine of radians.", each<Math::sin>},
    {"cos(x)", 1, 1, "The cosine of radians.", each<Math::cos>},
    {"tan(x)", 1, 1, "The tangent of radians.", each<Math::tan>},
    {"asin(x)", 1, 1, "The arc sine, in radians.", each<Math::asin>},
    {"acos(x)", 1, 1, "The arc cosine, in radians.", each<Math::acos>},
    {"atan(x)", 1, 1, "The arc tangent, in radians.", each<Math::atan>},
    {"atan2(y, x)", 2, 2, "The direction of (x, y), in radians.", each<Math::atan2>},
    {"tanh(x)", 1, 1, "The hyperbolic tangent.", each<Math::tanh>},
    {"radians(degrees)", 1, 1, "Degrees as radians.", each<Math::radians>},
    {"degrees(radians)", 1, 1, "Radians as degrees.", each<Math::degrees>},
    {"min(values...)", 1, unlimited_arguments, "The smallest of the arguments, or of one list.",
     extreme<false>},
    {"max(values...)", 1, unlimited_arguments, "The largest of the arguments, or of one list.",
     extreme<true>},
    {"clamp(x, low, high)", 3, 3, "x, held between low and high.", each<Math::clamp>},
    {"step(edge, x)", 2, 2, "0 below the edge, else 1.", each<Math::step>},
    {"smoothstep(low, high, x)", 3, 3, "A smooth rise from 0 at low to 1 at high.", each<Math::smoothstep>},
    {"lerp(a, b, fraction)", 3, 3, "The straight blend from a to b.", each<Math::lerp>},
    {"hypot(x, y)", 2, 2, "The length of (x, y).", each<Math::hypot>},
    {"spline(points, fraction)", 2, 2, "The smooth curve through the points, from 0 to 1.", spline},
    {"length(v)", 1, 1, "The length of a vector.", length},
    {"dot(a, b)", 2, 2, "The dot product.", dot},
    {"cross(a, b)", 2, 2, "The cross product.", cross},
    {"normalize(v)", 1, 1, "The vector scaled to length 1.", normalize},
    {"distance(a, b)", 2, 2, "The distance between two points.", distance},
}};

}  // namespace

std::span<const NativeFunction> maths_functions() {
    return maths_table;
}

}  // namespace oscar::inline director
