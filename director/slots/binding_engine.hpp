#pragma once

// The dependency graph of bindings among a director's slots, and the engine that keeps them up to date. Each
// director owns one engine, and only `SlotBase` drives it.

#include <unordered_set>

#include "director/slots/slot.hpp"

namespace oscar::inline director {

/// A rule that is installed on a slot.
struct Binding {
    Rule rule;
    DependencyNode* target = nullptr;
    std::uint64_t serial = 0;
    std::vector<DependencyNode*> inputs;  ///< In the order in which they were first read.
    std::uint64_t computed_at = 0;        ///< 0 until it has been evaluated.
    bool stale = true;
    bool running = false;
    bool failed = false;  ///< An error left it stale, so what depends on it must be marked again.
    bool ended = false;
    int visit = 0;  ///< Scratch for the search for cycles: 0 unseen, -1 done.
    int low_link = 0;
    /// For one that has no slot and only watches its inputs: called instead of marking it.
    std::function<void()> on_stale;

    ~Binding() { forget_inputs(); }
    void forget_inputs();
    void set_inputs(std::vector<DependencyNode*> nodes);
    /// Call it before a change to whether the binding is up to date.
    void keep_for_trial() { Trial::keep(computed_at, stale, failed); }
    /// Brings its inputs up to date, as far as the first that has changed since it was computed.
    bool has_changed_input() const;
    bool needs_refresh() const { return stale && !running && !ended; }
};

/// A slot's node in the dependency graph of bindings.
struct DependencyNode {
    explicit DependencyNode(BindingEngine& owner) : engine(owner) {}

    BindingEngine& engine;
    std::vector<std::unique_ptr<Binding>> bindings;  ///< Includes the corrections.
    std::vector<Rule> displaced;  ///< Displaced by owned rules, oldest first; restored when those end.
    std::unordered_set<Binding*> dependants;
    std::uint64_t changed_at = 0;
    std::uint64_t read_at = 0;
    bool on_path = false;
    bool is_being_corrected = false;

    ~DependencyNode();
    /// Makes it an input of whatever is noting its reads.
    void note_read();
};

/// A write marks the bindings that depend on it as stale, and a read evaluates the stale ones that it needs.
/// Three kinds cannot wait for a read: those whose setters have effects, corrections, and cycles, whose
/// outcome would otherwise depend on which end was read first. Every walk uses an explicit stack, since a
/// chain of bindings can be far longer than the native stack is deep.
class BindingEngine {
public:
    explicit BindingEngine(ExecutionState& execution) : execution_(execution) {}

    /// A number that is larger than all before, to tell which of two events came later.
    std::uint64_t next_stamp() { return ++clock_; }
    /// Whether the running binding has its value, and is writing that to its slot.
    bool is_storing() const { return storing_ != nullptr; }
    bool is_storing_into(const DependencyNode& node) const {
        return is_storing() && storing_->target == &node;
    }
    bool is_busy() const { return busy_scopes_ > 0; }

    void refresh(const DependencyNode& node);
    void refresh(Binding& binding);
    /// Marks the dependants of `origin` as stale, and evaluates those that cannot wait for a read. The
    /// bindings of `origin` itself for `component` are left alone.
    void propagate(DependencyNode& origin, int component, bool with_corrections);
    /// Like `propagate`, but evaluates nothing.
    static void mark_dependants(DependencyNode& origin, int component) { mark(origin, component); }
    /// Removes the binding from its slot. It may be running, so it is freed later.
    void end(Binding& binding);

    /// The slot and the component of the current `SlotBase::ComponentWrite`.
    std::pair<const SlotBase*, int> component_write;

private:
    using Group = std::vector<Binding*>;
    struct Marked {
        Group in_cycles;
        Group eager;
        bool reached_origin = false;
    };
    class Busy;
    class Walk;

    static Marked mark(DependencyNode& origin, int component);
    static std::vector<Group> stale_groups(Binding& root);
    void mark_fresh(Binding& binding);
    void settle(Group& group);
    void recompute(Binding& binding);
    void correct(DependencyNode& node);
    void evaluate(Binding& binding);

    ExecutionState& execution_;
    std::uint64_t clock_ = 0;
    Binding* storing_ = nullptr;
    int depth_ = 0;  ///< How many walks are nested on the machine's stack.
    int busy_scopes_ = 0;
    std::vector<std::unique_ptr<Binding>> ended_;  ///< They are freed once the engine is no longer busy.
};

}  // namespace oscar::inline director
