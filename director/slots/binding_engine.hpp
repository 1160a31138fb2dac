#pragma once

#include <unordered_set>

#include "director/slots/slot.hpp"

namespace oscar {

/// A rule at work on a slot.
struct Binding {
    Rule rule;
    Watch* target = nullptr;
    std::uint64_t serial = 0;
    std::vector<Watch*> inputs;     ///< In the order in which they were first read.
    std::uint64_t computed_at = 0;  ///< 0 until it has been worked out.
    bool stale = true;
    bool running = false;
    bool failed = false;  ///< An error left it stale, so what depends on it must be marked again.
    bool ended = false;
    int visit = 0;  ///< Scratch for the search for cycles: 0 unseen, -1 done.
    int lowest_reached = 0;

    ~Binding() { forget_inputs(); }
    void forget_inputs();
    bool is_due() const { return stale && !running && !ended; }
};

/// A slot's place in the graph of bindings.
struct Watch {
    std::vector<std::unique_ptr<Binding>> bindings;  ///< With the corrections.
    std::vector<Rule> displaced;  ///< By rules with an owner, oldest first. They come back when those end.
    std::unordered_set<Binding*> dependants;
    std::uint64_t changed_at = 0;
    std::uint64_t read_at = 0;
    bool on_path = false;
    bool is_being_corrected = false;

    ~Watch();
};

/// A write marks the bindings that depend on it as stale, and a read works out the stale ones that it needs.
/// Three kinds cannot wait for a read: those whose setters have effects, corrections, and cycles, whose
/// outcome would otherwise depend on which end was read first. Every walk uses a stack of its own, since a
/// chain of bindings can be far longer than the machine's stack is deep.
class BindingEngine {
public:
    static inline thread_local std::uint64_t clock = 0;
    static inline thread_local Binding* storing = nullptr;  ///< Null while one computes.

    static void refresh(const Watch& watch);
    static void refresh(Binding& binding);
    /// Marks all that depends on `origin`, and does what cannot wait. Its own bindings for `component` hold
    /// still.
    static void propagate(Watch& origin, int component, bool with_corrections);
    /// Only marks.
    static void mark_dependants(Watch& origin, int component) { mark(origin, component); }
    /// Takes it off its slot. It may be at work, so it is freed later.
    static void end(Binding& binding);

private:
    using Group = std::vector<Binding*>;
    struct Marked {
        Group in_cycles;
        Group eager;
        bool came_back = false;
    };
    class Walk;

    static Marked mark(Watch& origin, int component);
    static std::vector<Group> stale_groups(Binding& root);
    static void settle(Group& group);
    static void work_out(Binding& binding);
    static void correct(Watch& watch);
    static void evaluate(Binding& binding);
};

}  // namespace oscar
