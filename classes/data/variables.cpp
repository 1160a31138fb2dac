#include <fmt/core.h>

#include "base/curves.hpp"
#include "base/numbers.hpp"
#include "director/objects/class_builder.hpp"

namespace oscar {
namespace {

enum class OutOfRange : std::uint8_t { error, warn, clamp };
std::vector<std::string> names_of(OutOfRange /*tag*/) {
    return {"error", "warn", "clamp"};
}

/// `T` is a number or a list of them.
template <class T>
class Variable final : public Object {
public:
    Variable() : value(initial()) {}

    Value stands_for() override { return to_value(director().heap, value()); }

    void set_value(T given) {
        if constexpr (std::same_as<T, double>) {
            given = kept_in_range(given);
        } else {
            for (double& number : given) number = kept_in_range(number);
        }
        value.set(std::move(given));
    }

    Slot<T> value;
    Slot<std::optional<Range>> range;
    Slot<OutOfRange> out_of_range;

private:
    static T initial() {
        if constexpr (std::same_as<T, double>)
            return 0;
        else
            return {0, 0, 0};
    }

    double kept_in_range(double number) {
        const Range allowed = range().value_or(Range{-infinity, infinity});
        const double nearest = std::clamp(number, allowed.low, allowed.high);
        if (nearest == number || out_of_range() == OutOfRange::clamp) return nearest;
        const std::string problem =
            fmt::format("{} is outside the range of {}, {} to {}", format_number(number), description(),
                        format_number(allowed.low), format_number(allowed.high));
        if (out_of_range() == OutOfRange::error) throw Error(problem);
        if (!std::exchange(has_warned_, true)) director().warn(Error(problem), current_place());
        return number;
    }

    bool has_warned_ = false;
};

template <class T>
void declare_variable(Director& director, const char* name, const char* help) {
    using V = Variable<T>;
    ClassBuilder<V>(director, "OBJECT", help, name)
        .slot("value", &V::value, &V::value, &V::set_value, "What it stands for.")
        .slot("range", &V::range, "The numbers that may be set from now on.")
        .slot("out_of_range", &V::out_of_range, "What a number outside the range causes.");
}

}  // namespace

void declare_variables(Director& director) {
    declare_variable<double>(director, "SCALAR",
                             "A number that can be animated and bound. It stands for its value.");
    declare_variable<Coordinates>(
        director, "VECTOR", "A list of numbers that can be animated and bound. It stands for its value.");
}

}  // namespace oscar
