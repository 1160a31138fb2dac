#include "classes/data/variable.hpp"

#include <fmt/core.h>

#include "base/curves.hpp"
#include "base/numbers.hpp"
#include "base/text.hpp"
#include "classes/common/conversions.hpp"
#include "classes/data/means.hpp"
#include "director/native/class_builder.hpp"
#include "director/save_instructions.hpp"

namespace oscar::classes {

namespace {

enum class OutOfRange : std::uint8_t { error, warn, clamp };

std::vector<std::string> names_of(OutOfRange /*tag*/) {
    return {"error", "warn", "clamp"};
}

/// A quaternion that a script may also give as three angles.
struct RotationValue {
    Quat quaternion{1, 0, 0, 0};
    bool operator==(const RotationValue&) const = default;
};

}  // namespace
}  // namespace oscar::classes

template <>
struct oscar::Convert<oscar::classes::RotationValue> {
    using RotationValue = classes::RotationValue;

    static std::string type() { return concatenated(Convert<Quat>::type(), ", or three angles"); }
    static std::optional<RotationValue> from(const Value& value) {
        if (const auto angles = Convert<Vec3>::from(value))
            return RotationValue{rotation_from_angles(*angles)};
        const auto quaternion = Convert<Quat>::from(value);
        return quaternion ? std::optional(RotationValue{*quaternion}) : std::nullopt;
    }
    static Value to(Heap& heap, const RotationValue& turn) { return to_value(heap, turn.quaternion); }
};

namespace oscar::classes {
namespace {

template <class T>
class Typed : public Variable {
public:
    Typed() = default;
    explicit Typed(T initial) : value(std::move(initial)) {}

    Value underlying_value() override { return to_value(director().heap, value()); }
    SlotBase& value_slot() override { return value; }
    Value normalised(const Value& given, std::string_view what) const override {
        return to_value(director().heap, from_value<T>(plain_value(given), what));
    }
    void assign(const Value& given) override { set_value(from_value<T>(given, description())); }

    void set_value(T given) {
        if (this->director().execution.cause != by_binding && value.is_set()) check_writable();
        value.set(validated(std::move(given)));
    }

    Slot<T> value;

protected:
    virtual T validated(T given) { return given; }
};

/// `T` is a number or a list of them.
template <class T>
class Bounded final : public Typed<T> {
public:
    Bounded() : Typed<T>(initial()) {}

    Value mix(std::span<const Weighted> parts) const override {
        const Value mean = mean_of_numbers(this->director().heap, parts);
        return std::same_as<T, int> ? std::round(mean.number()) : mean;
    }

    bool is_in_range(const Value& given) const override {
        const Range allowed = range().value_or(Range{-infinity, infinity});
        return std::ranges::all_of(from_value<Coordinates>(given, ""), [&](double number) {
            return number >= allowed.low && number <= allowed.high;
        });
    }

    void check_assignable(const Value& given) override { validated(from_value<T>(given, "")); }

    Slot<std::optional<Range>> range;
    Slot<OutOfRange> out_of_range;

private:
    static T initial() {
        if constexpr (std::is_arithmetic_v<T>)
            return 0;
        else
            return {0, 0, 0};
    }

    T validated(T given) override {
        if constexpr (std::is_arithmetic_v<T>) {
            return static_cast<T>(kept_in_range(given));
        } else {
            for (double& number : given) number = kept_in_range(number);
            return given;
        }
    }

    double kept_in_range(double number) {
        if (!range()) return number;
        Range allowed = range().value();
        if (std::same_as<T, int>) allowed = {std::ceil(allowed.low), std::floor(allowed.high)};
        if (allowed.empty()) throw Error("the range of " + this->description() + " holds no whole number");
        const double nearest = std::clamp(number, allowed.low, allowed.high);
        if (nearest == number || out_of_range() == OutOfRange::clamp) return nearest;
        const std::string problem =
            fmt::format("{} is outside the range of {}, {} to {}", format_number(number), this->description(),
                        format_number(allowed.low), format_number(allowed.high));
        if (out_of_range() == OutOfRange::error) throw Error(problem);
        if (!std::exchange(has_warned_, true))
            this->director().warn(Diagnostic(problem), this->director().current_span());
        return number;
    }

    bool has_warned_ = false;
};

class Choice final : public Typed<Value> {
public:
    void set_choices(const std::vector<Value>& given) {
        std::vector<Value> own = given;
        for (Value& choice : own) choice = choice.is(Type::list) ? snapshot_of(choice) : choice;
        choices.set(std::move(own));
        if (given.empty()) return;
        // The first choice is only a default, and does not use up a read-only variable's one assignment.
        if (value.is_set()) validated(value());
    }
    Value current() const {
        if (value.is_set() || choices().empty()) return value();
        value.observe();
        return choices()[0];
    }
    Value underlying_value() override { return resolved(current()); }
    Value normalised(const Value& given, std::string_view /*what*/) const override {
        return checked_choice(given);
    }

    Slot<std::vector<Value>> choices;

private:
    Value validated(Value given) override { return checked_choice(given); }

    /// A copy with variables replaced by their values, so that a choice cannot come to contain itself.
    Value snapshot_of(const Value& given) const {
        const auto* list = given.as<List>();
        if (list == nullptr) return given.is(Type::object) ? plain_value(given) : given;
        std::vector<Value> items(list->items.begin(), list->items.end());
        for (Value& item : items) item = snapshot_of(item);
        return director().heap.list(std::move(items));
    }

    Value checked_choice(const Value& given) const {
        const Value wanted = snapshot_of(plain_value(given));
        if (choices().empty()) return wanted;
        std::vector<std::string> names;
        for (const Value& choice : choices()) {
            if (equal(choice, wanted)) return wanted;
            names.push_back(to_text(choice));
        }
        throw Error(fmt::format("{} is not among the choices of {}: {:.200}", describe(wanted), description(),
                                joined(names)))
            .hint(did_you_mean(to_text(wanted), names));
    }
};

class ColorVariable final : public Typed<Color> {
public:
    ColorVariable() : Typed(Color{Vec3(0.5)}) {}
    Value mix(std::span<const Weighted> parts) const override {
        return mean_of_numbers(director().heap, parts);
    }
};

class DirectionVariable final : public Typed<Direction> {
public:
    Value mix(std::span<const Weighted> parts) const override {
        return to_value(director().heap, mean_direction(parts));
    }
};

class RotationVariable final : public Typed<RotationValue> {
public:
    Value mix(std::span<const Weighted> parts) const override {
        return to_value(director().heap, mean_rotation(parts));
    }
    Vec3 orientation() const { return angles_of(value().quaternion); }
};

template <class V>
ClassBuilder<V> declare_typed(Director& director, const char* name, const char* help,
                              Blend blend = Blend::linear) {
    ClassBuilder<V> builder(director, "VARIABLE", help, name);
    builder.slot("value", &V::value, &V::value, &V::set_value, "What it stands for.",
                 {.blend = blend, .is_lazy = true});
    return builder;
}

template <class T>
void declare_bounded(Director& director, const char* name, const char* help) {
    declare_typed<Bounded<T>>(director, name, help)
        .slot("range", &Bounded<T>::range, "The numbers that may be set from now on.")
        .slot("out_of_range", &Bounded<T>::out_of_range, "What a number outside the range causes.");
}

}  // namespace

Value Variable::mix(std::span<const Weighted> parts) const {
    return most_voted(parts);
}

void Variable::check_writable() const {
    if (read_only()) throw Error(description() + " is read-only");
}

void Variable::trace(Tracer& tracer) const {
    Object::trace(tracer);
    tracer.mark(contributions);
}

void Variable::on_save(SaveInstructions& instructions) const {
    instructions.omitted_slots.emplace_back("read_only");
    if (read_only()) instructions.send_last(*this, "read_only=", Value::boolean(true));
}

void declare_variables(Director& director) {
    ClassBuilder<Variable>(
        director, "OBJECT",
        "What stands for its `value`, which can be animated, bound, solved for and given agents.")
        .slot("read_only", &Variable::read_only,
              "Whether, once it has a value, only a binding can change that.");
    declare_bounded<double>(director, "SCALAR", "A variable that holds a number.");
    declare_bounded<int>(director, "INTEGER", "A variable that holds a whole number.");
    declare_bounded<Coordinates>(director, "VECTOR", "A variable that holds a list of numbers.");
    declare_typed<Typed<bool>>(director, "FLAG", "A variable that is true or false.");
    ClassBuilder<Choice>(director, "VARIABLE", "A variable that holds one of a list of values.", "CHOICE")
        .slot("value", &Choice::value, &Choice::current, &Choice::set_value,
              "What it stands for. Unless set, the first choice.", {.is_lazy = true})
        .slot("choices", &Choice::choices, &Choice::choices, &Choice::set_choices,
              "With none, any value will do.");
    declare_typed<ColorVariable>(director, "COLOR", "A variable that holds a colour.", Blend::color);
    declare_typed<DirectionVariable>(director, "DIRECTION", "A variable that holds a vector of length 1.");
    declare_typed<RotationVariable>(director, "ROTATION",
                                    "A variable that holds a rotation, as a quaternion.", Blend::quaternion)
        .method("orientation?", &RotationVariable::orientation, "The same as three angles.");
}

}  // namespace oscar::classes
