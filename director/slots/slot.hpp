#pragma once

// Slots hold all state that scripts can see. A slot belongs to one director, and is used only by the thread
// on which that director is active (`Director::Active`), so it needs no lock.

#include <concepts>
#include <functional>
#include <memory>
#include <span>

#include "base/assert.hpp"
#include "director/slots/trial.hpp"
#include "director/values/value.hpp"

namespace oscar::inline director {

struct DependencyNode;

/// Stands for the whole of a slot, where a number would pick one component of a vector.
inline constexpr int whole_slot = -1;

/// What keeps a slot equal to an expression.
struct Rule {
    std::function<Value()> compute;  ///< May read anything and change nothing.
    std::function<void(const Value&)> store;
    Value keep_alive;       ///< The expression, or else the objects that the value comes from.
    std::string_view slot;  ///< The slot's name, since two slots may share their storage.
    int component = whole_slot;
    std::vector<int> inner;  ///< Where the component is a list too: the indices inside it.
    /// For a rule of a list: one rule for each of its elements, to take over when one is bound anew.
    std::function<std::vector<Rule>()> split;
    /// How often it has come from `split`. Its expression gives the list that is so many steps further out.
    int split_steps = 0;
    bool eager = false;  ///< Storing has effects beyond the slot, so it cannot wait until the slot is read.
    /// A correction runs after every write, may read the slot, and displaces no other rule.
    bool corrects = false;
    /// The owner may end the rule by SlotBase::release. The rules that it has displaced then come back.
    Value owner;

    /// Whether the two are the same element, or one holds the other.
    bool covers(int other, std::span<const int> other_inner = {}) const;
    /// Whether the other element lies inside this rule's.
    bool holds(int other, std::span<const int> other_inner) const;
};

/// The one place that every read and write of a slot passes, whether a script or C++ makes it. That is how
/// a binding learns its inputs, even those behind a query such as `world_position?`. A slot that no binding
/// has touched costs one null pointer.
class SlotBase {
public:
    SlotBase();
    /// A copy is not bound.
    SlotBase(const SlotBase& original);
    SlotBase& operator=(const SlotBase&) = delete;
    ~SlotBase();

    /// Brings the slot up to date, and makes it an input of the binding that is being worked out.
    [[gnu::always_inline]] void observe() const {
        if (node_ || are_reads_noted()) observe_slow_path();
    }
    /// Replaces the rules for the same components. A rule that meets an unknown name is retried when read.
    void bind(Rule rule);
    void unbind(int component = whole_slot, std::span<const int> inner = {});
    void release(const Value& owner);
    /// Ends every rule, without evaluating any.
    void drop_rules();

    bool is_bound(int component = whole_slot, std::span<const int> inner = {}) const;
    /// The rules from a script's `~` that have no owner, oldest first, also if they are displaced for now.
    std::vector<Rule> rules_of_scripts() const;
    /// Whether it has been given a value since it was made.
    bool is_set() const { return is_set_; }
    void trace(Tracer& tracer) const {
        if (node_) trace_rules(tracer);
    }

    /// Whether the slot has a node in the dependency graph.
    bool is_watched() const { return node_ != nullptr; }
    const DependencyNode* dependency_node() const { return node_.get(); }

    Cause cause() const { return cause_; }

    /// Counts a change that is no write to a slot. See `ExecutionState::changes`.
    static void note_change() { active_execution->changes += binding_is_running() ? 0 : 1; }

    /// Whether a binding or an `InputRecorder` is learning its inputs, so that no read may be skipped.
    static bool are_reads_noted() { return active_execution->binding_reads != nullptr; }
    static bool binding_is_running() {
        return are_reads_noted() && active_execution->binding_reads != &active_execution->recorded_reads;
    }
    /// Throws "a binding may not `action`" if a binding's expression is being evaluated. A `Trial` forbids
    /// the same.
    static void forbid_in_binding(const char* action);

    /// For this guard's lifetime, a write to `slot` changes only `component`, so other components' rules act.
    class ComponentWrite {
    public:
        ComponentWrite(const SlotBase* slot, int component);
        ComponentWrite(const ComponentWrite&) = delete;
        ComponentWrite& operator=(const ComponentWrite&) = delete;
        ~ComponentWrite();
    };

protected:
    /// `assign` makes the change, and says whether the value is now different.
    void write(const auto& assign) {
        ExecutionState& execution = *active_execution;
        OSCAR_ASSERT(execution.director != nullptr, "a slot is written only while its director is active");
        if (node_ || execution.binding_reads != nullptr) {
            before_write();
        } else {
            ++execution.changes;
        }
        Trial::keep(is_set_, cause_);
        is_set_ = true;
        cause_ = execution.cause;
        if (assign() && node_) after_change();
    }

private:
    /// Also creates the slot's dependency node, if it has none.
    BindingEngine& engine() const;
    void add_binding(Rule rule);
    void displace_rules(int component, std::span<const int> inner, const Value& owner);
    void trace_rules(Tracer& tracer) const;
    void observe_slow_path() const;
    void before_write() const;
    void after_change() const;

    mutable std::unique_ptr<DependencyNode> node_;
    Cause cause_ = unknown_cause;
    bool is_set_ = false;
};

/// A value of an object that scripts can see. Read it with `slot()`.
template <class T>
class Slot : public SlotBase {
public:
    Slot() = default;
    Slot(T initial) : value_(std::move(initial)) {}
    Slot(const Slot& original) : SlotBase(original), value_(original.value_) {}

    const T& operator()() const {
        observe();
        return value_;
    }
    /// Runs no binding and informs none, so it may be out of date. It is for assertions.
    const T& unobserved() const { return value_; }
    void set(T value) {
        write([&] {
            bool differs = true;
            if constexpr (std::equality_comparable<T>) differs = is_watched() && !(value == value_);
            Trial::keep(value_);
            value_ = std::move(value);
            return differs;
        });
    }
    /// Gives a new slot its first value, as its constructor does.
    void initialise(T value) { value_ = std::move(value); }
    /// Changes a large value in place.
    void modify(const auto& change) {
        write([&] {
            Trial::keep(value_);
            change(value_);
            return true;
        });
    }

    void trace(Tracer& tracer) const {
        SlotBase::trace(tracer);
        if constexpr (requires { value_.trace(tracer); }) {
            value_.trace(tracer);
        } else if constexpr (std::same_as<T, Value> || std::same_as<T, std::vector<Value>>) {
            tracer.mark(value_);
        }
    }

private:
    T value_{};
};

}  // namespace oscar::inline director
