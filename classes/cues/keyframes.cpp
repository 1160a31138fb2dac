#include <map>

#include "classes/cues/animation.hpp"
#include "director/native/class_builder.hpp"

namespace oscar::classes {
namespace {

enum class Interpolation : std::uint8_t { linear, step, smooth };
std::vector<std::string> names_of(Interpolation /*tag*/) {
    return {"linear", "step", "smooth"};
}

class Keyframes final : public Animation {
public:
    static constexpr const char* class_name = "KEYFRAMES";

    void add_key(double when, const Value& value) {
        if (when < 0) throw Error("a key's time cannot be negative");
        invalidate_timing();
        keys_[when] = {value, director().current_span()};
    }

    void trace(Tracer& tracer) const override {
        Animation::trace(tracer);
        for (const auto& [when, key] : keys_) tracer.mark(key.value);
    }

    Slot<Interpolation> interpolation;

private:
    struct Key {
        Value value;
        SourceSpan span;
    };
    using Keys = std::map<double, Key>;
    /// The keys on both sides of a time, and their outer neighbours.
    using Window = std::array<Keys::const_iterator, 4>;

    double natural_length() const override { return keys_.empty() ? 0 : keys_.rbegin()->first; }
    bool has_constant_length() const override { return true; }

    std::vector<Value> destinations() const override {
        std::vector<Value> values;
        values.reserve(keys_.size());
        for (const auto& [when, key] : keys_) values.push_back(key.value);
        return values;
    }

    bool enter_trial(bool /*begins*/) override { return true; }

    void on_progress() override {
        if (keys_.empty())
            throw Error(description() + " has no keys").hint("add them with `key: (seconds, value)`");
        const double now = eased_elapsed();
        const auto later = keys_.upper_bound(now + time_tolerance);
        const auto previous_key = [&](auto key) { return key == keys_.begin() ? key : std::prev(key); };
        const auto next_key = [&](auto key) {
            return key == keys_.end() || std::next(key) == keys_.end() ? std::prev(keys_.end())
                                                                       : std::next(key);
        };
        const Window window{previous_key(previous_key(later)), previous_key(later),
                            later == keys_.end() ? previous_key(later) : later, next_key(later)};
        for (const Channel& channel : channels()) channel.write_blended(value_at(channel, window, now));
    }

    Value value_at(const Channel& channel, const Window& window, double now) const {
        std::array<Value, 4> values;
        for (std::size_t i = 0; i < window.size(); ++i) {
            try {
                values[i] = channel.normalised(window[i]->second.value);
            } catch (Error& error) {
                error.locate_if_unknown(window[i]->second.span.locate());
                throw;
            }
        }
        const double from = window[1]->first;
        const double to = window[2]->first;
        if (from == to || now <= from || interpolation() == Interpolation::step) return values[1];
        if (interpolation() == Interpolation::linear)
            return channel.blend(values[1], values[2], (now - from) / (to - from));

        const auto curve = [&](double a, double b, double c, double d) {
            return monotone_cubic({window[0]->first, a}, {from, b}, {to, c}, {window[3]->first, d}, now);
        };
        // A rotation stays on its great circle, and its speed along it is smoothed.
        if (const double turn = channel.angle_between(values[1], values[2]).value_or(0); turn > 0) {
            const double before = channel.angle_between(values[0], values[1]).value_or(0);
            const double after = channel.angle_between(values[2], values[3]).value_or(0);
            return channel.blend(values[1], values[2], curve(-before, 0, turn, turn + after) / turn);
        }
        if (channel.angle_between(values[1], values[2])) return values[1];
        std::array<Coordinates, 4> points;
        for (std::size_t i = 0; i < points.size(); ++i) {
            points[i] = Convert<Coordinates>::from(values[i]).value_or(Coordinates());
            if (points[i].empty() || points[i].size() != points[0].size())
                return channel.blend(values[1], values[2], curve(0, 0, 1, 1));
        }
        Coordinates point(points[0].size());
        for (std::size_t c = 0; c < point.size(); ++c)
            point[c] = curve(points[0][c], points[1][c], points[2][c], points[3][c]);
        return values[1].is_number() ? Value(point[0]) : to_value(director().heap, point);
    }

    Keys keys_;
};

}  // namespace

void declare_keyframes(Director& director) {
    ClassBuilder<Keyframes>(director, "ANIMATION",
                            "Takes a slot through values at given times. It ends at its last key.")
        .slot("interpolation", &Keyframes::interpolation, "Between keys. A smooth curve never overshoots.")
        .method("key: (elapsed, value)", &Keyframes::add_key, "Adds a key, replacing any at that time.")
        .recorded();
}

}  // namespace oscar::classes
