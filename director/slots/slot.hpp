#pragma once

#include <concepts>
#include <functional>
#include <memory>

#include "director/values/value.hpp"

namespace oscar {

struct Watch;

/// Stands for the whole of a slot, where a number would pick one component of a vector.
inline constexpr int whole_slot = -1;

/// What last wrote a slot: one of these, or a record in Causes.
using Cause = std::uint32_t;
inline constexpr Cause unknown_cause = 0;
inline constexpr Cause by_binding = 1;
inline constexpr Cause by_correction = 2;

/// What keeps a slot equal to an expression.
struct Rule {
    std::function<Value()> compute;  ///< May read anything and change nothing.
    std::function<void(const Value&)> store;
    Value keep_alive;       ///< The expression, or else the objects that the value comes from.
    std::string_view slot;  ///< Its name, since two slots may share a home.
    int component = whole_slot;
    /// For a rule of a whole vector: one rule for each of its components, to take over when one is bound
    /// anew.
    std::function<std::vector<Rule>()> split;
    bool is_split_off = false;  ///< It is one of those, so its expression gives the whole vector.
    bool eager = false;  ///< Storing has effects beyond the slot, so it cannot wait until the slot is read.
    /// It has the last word: it runs after every write, may read the slot, and displaces no other rule.
    bool corrects = false;
    /// What may end it by Tracked::release. The rules that it has displaced then come back.
    Value owner;

    bool covers(int other) const {
        return other == whole_slot || component == whole_slot || component == other;
    }
};

/// The one place that every read and write of a slot passes, whether a script or C++ makes it. That is how
/// a binding learns its inputs, even those behind a query such as `world_position?`. A slot that no binding
/// has touched costs one null pointer.
class Tracked {
public:
    Tracked();
    /// A copy is not bound.
    Tracked(const Tracked& original);
    Tracked& operator=(const Tracked&) = delete;
    ~Tracked();

    /// Brings the slot up to date, and makes it an input of the binding that is being worked out.
    void observe() const {
        if (watch_ || binding_is_running()) observe_slowly();
    }
    /// Replaces the rules for the same components. If a name in it is still unknown, it waits to be read.
    void bind(Rule rule);
    void unbind(int component = whole_slot);
    void release(const Value& owner);
    /// Ends every rule, and works none out.
    void drop_rules();

    bool is_bound(int component = whole_slot) const;
    /// Whether it has been given a value since it was made.
    bool is_set() const { return is_set_; }
    void trace(Tracer& tracer) const;

    /// Whether a binding may care about it.
    bool is_watched() const { return watch_ != nullptr; }
    const Watch* watch() const { return watch_.get(); }

    Cause cause() const { return cause_; }
    /// What a write would now be put down to.
    static inline thread_local constinit Cause current_cause = unknown_cause;

    /// Goes up whenever a script may have changed something, so the prompt can tell a look from a change.
    static std::uint64_t changes() { return change_count; }
    /// For a change that is no write to a slot.
    static void note_change() { change_count += binding_is_running() ? 0 : 1; }

    static bool binding_is_running() { return reading_into != nullptr; }
    /// An error inside a binding, which "may not `deed`".
    static void forbid_in_binding(const char* deed);

    /// While one lives, a write to `slot` changes only `component`, so the rules of the others still act.
    class ComponentWrite {
    public:
        ComponentWrite(const Tracked* slot, int component);
        ComponentWrite(const ComponentWrite&) = delete;
        ComponentWrite& operator=(const ComponentWrite&) = delete;
        ~ComponentWrite();
    };

protected:
    /// `assign` makes the change, and says whether the value is now different.
    void write(const auto& assign) {
        if (watch_ || binding_is_running()) before_write();
        is_set_ = true;
        cause_ = current_cause;
        note_change();
        if (assign() && watch_) after_change();
    }

private:
    friend class BindingEngine;

    void add_binding(Rule rule);
    void make_room(int component, const Value& owner);
    void observe_slowly() const;
    void before_write() const;
    void after_change() const;

    static inline thread_local constinit std::vector<Watch*>* reading_into = nullptr;

    static inline thread_local constinit std::uint64_t change_count = 0;

    mutable std::unique_ptr<Watch> watch_;
    Cause cause_ = unknown_cause;
    bool is_set_ = false;
};

/// A value of an object that scripts can see. Read it with `slot()`.
template <class T>
class Slot : public Tracked {
public:
    Slot() = default;
    Slot(T initial) : value_(std::move(initial)) {}
    Slot(const Slot& original) : Tracked(original), value_(original.value_) {}

    const T& operator()() const {
        observe();
        return value_;
    }
    void set(T value) {
        write([&] {
            bool differs = true;
            if constexpr (std::equality_comparable<T>) differs = is_watched() && !(value == value_);
            value_ = std::move(value);
            return differs;
        });
    }
    /// Changes a large value in place.
    void modify(const auto& change) {
        write([&] {
            change(value_);
            return true;
        });
    }

    void trace(Tracer& tracer) const {
        Tracked::trace(tracer);
        if constexpr (requires { value_.trace(tracer); }) {
            value_.trace(tracer);
        } else if constexpr (std::same_as<T, Value> || std::same_as<T, std::vector<Value>>) {
            tracer.mark(value_);
        }
    }

private:
    T value_{};
};

}  // namespace oscar
