#include "director/objects/slot.hpp"

#include <algorithm>
#include <unordered_set>
#include <utility>

#include "base/error.hpp"

// Bindings. A write marks the bindings that depend on it as stale, and a read works out the stale ones
// that it needs. Two kinds cannot wait for a read: those whose setters have effects, and cycles, whose
// outcome would otherwise depend on which end was read first. Both walks use a stack of their own, since
// a chain of bindings can be far longer than the machine's stack is deep.

namespace oscar {

struct Binding {
    Rule rule;
    Watch* target = nullptr;
    std::uint64_t serial = 0;
    std::vector<Watch*> inputs;
    std::uint64_t computed_at = 0;  ///< 0 until it has been worked out.
    bool stale = true;
    bool running = false;
    int visit = 0;  ///< Scratch for the search for cycles: 0 unseen, -1 done.
    int lowest_reached = 0;

    ~Binding();
    bool covers(int component) const {
        return component == whole_slot || rule.component == whole_slot || rule.component == component;
    }
};

/// A slot's place in the graph of bindings.
struct Watch {
    std::vector<std::unique_ptr<Binding>> bindings;
    std::unordered_set<Binding*> dependants;
    std::uint64_t changed_at = 0;
    bool on_path = false;

    ~Watch() {
        bindings.clear();
        for (Binding* dependant : dependants) std::erase(dependant->inputs, this);
    }
};

Binding::~Binding() {
    for (Watch* input : inputs) input->dependants.erase(this);
}

class BindingEngine {
public:
    using Group = std::vector<Binding*>;

    static inline thread_local std::uint64_t clock = 0;
    static inline thread_local Binding* storing = nullptr;  ///< Null while one computes.
    static inline thread_local std::pair<const Tracked*, int> component_write;

    static void refresh(const Watch& watch) {
        for (const auto& binding : watch.bindings) {
            if (is_due(*binding)) refresh(*binding);
        }
    }

    static void refresh(Binding& binding) {
        for (Group& group : stale_groups(binding)) settle(group);
    }

    /// Marks all that depends on `origin`. Its own bindings for `component` hold still.
    static void propagate(Watch& origin, int component) {
        bool came_back = false;
        Group urgent = mark_dependants(origin, component, came_back);
        std::sort(urgent.begin(), urgent.end(), is_older);
        for (Binding* binding : urgent) {
            if (is_due(*binding)) refresh(*binding);
        }
        if (!came_back) return;
        for (const auto& held : origin.bindings) {
            if (!held->covers(component) || held->stale) continue;
            for (const Watch* input : held->inputs) refresh(*input);
            held->computed_at = ++clock;
        }
    }

    static Group mark_dependants(Watch& origin, int component, bool& came_back) {
        Group urgent;
        std::vector<std::pair<Watch*, std::unordered_set<Binding*>::iterator>> path;
        const auto enter = [&](Watch& watch) {
            watch.on_path = true;
            path.emplace_back(&watch, watch.dependants.begin());
        };
        enter(origin);
        while (!path.empty()) {
            auto& [watch, next] = path.back();
            if (next == watch->dependants.end()) {
                watch->on_path = false;
                path.pop_back();
                continue;
            }
            Binding& binding = **next++;
            if (binding.running) continue;
            if (binding.target == &origin && binding.covers(component)) {
                came_back = true;
                continue;
            }
            const bool in_cycle = binding.target->on_path;
            if (in_cycle || (binding.rule.eager && !binding.stale)) urgent.push_back(&binding);
            if (!std::exchange(binding.stale, true) && !in_cycle) enter(*binding.target);
        }
        return urgent;
    }

private:
    static bool is_due(const Binding& binding) { return binding.stale && !binding.running; }
    static bool is_older(const Binding* a, const Binding* b) { return a->serial < b->serial; }

    /// The stale bindings that `root` needs, inputs first, each cycle as one group (Tarjan's algorithm).
    static std::vector<Group> stale_groups(Binding& root) {
        std::vector<Group> groups;
        Group open;
        std::vector<std::pair<Binding*, Group>> path;  // each with the inputs still to visit
        int visits = 0;
        const auto enter = [&](Binding* binding) {
            binding->visit = binding->lowest_reached = ++visits;
            open.push_back(binding);
            path.emplace_back(binding, stale_inputs(*binding));
        };
        enter(&root);
        while (!path.empty()) {
            auto& [binding, inputs] = path.back();
            if (inputs.empty()) {
                if (binding->lowest_reached == binding->visit) groups.push_back(close_group(open, binding));
                path.pop_back();
            } else if (Binding* input = inputs.back(); input->visit == 0) {
                enter(input);
            } else {
                if (input->visit > 0)
                    binding->lowest_reached = std::min(binding->lowest_reached, input->lowest_reached);
                inputs.pop_back();
            }
        }
        for (const Group& group : groups) {
            for (Binding* binding : group) binding->visit = 0;
        }
        return groups;
    }

    static Group stale_inputs(const Binding& binding) {
        Group found;
        for (const Watch* input : binding.inputs) {
            for (const auto& other : input->bindings) {
                if (is_due(*other)) found.push_back(other.get());
            }
        }
        return found;
    }

    static Group close_group(Group& open, const Binding* first) {
        Group group;
        while (group.empty() || group.back() != first) {
            group.push_back(open.back());
            open.pop_back();
            group.back()->visit = -1;
        }
        return group;
    }

    static bool has_new_input(const Binding* binding) {
        return binding->computed_at == 0 ||
               std::any_of(binding->inputs.begin(), binding->inputs.end(), [&](const Watch* input) {
                   refresh(*input);
                   return input->changed_at > binding->computed_at;
               });
    }

    /// Takes the change round a group once, always to the oldest binding that it has reached.
    static void settle(Group& group) {
        std::erase_if(group, [](const Binding* binding) { return !is_due(*binding); });
        std::sort(group.begin(), group.end(), is_older);
        for (Binding* binding : group) binding->running = true;
        try {
            for (Group waiting = group;;) {
                const auto next = std::find_if(waiting.begin(), waiting.end(), has_new_input);
                if (next == waiting.end()) break;
                evaluate(**next);
                waiting.erase(next);
            }
        } catch (...) {
            for (Binding* binding : group) binding->running = false;
            throw;
        }
        for (Binding* binding : group) {
            binding->running = binding->stale = false;
            binding->computed_at = ++clock;
        }
    }

    static void evaluate(Binding& binding) {
        struct Scope {
            std::vector<Watch*>* outer_reads;
            Binding* outer_storing;
            ~Scope() {
                Tracked::reading_into = outer_reads;
                storing = outer_storing;
            }
        };
        std::vector<Watch*> reads;
        {
            const Scope scope{std::exchange(Tracked::reading_into, &reads), std::exchange(storing, nullptr)};
            const Value value = binding.rule.compute();
            storing = &binding;
            binding.rule.store(value);
        }
        std::sort(reads.begin(), reads.end());
        reads.erase(std::unique(reads.begin(), reads.end()), reads.end());
        if (reads == binding.inputs) return;
        for (Watch* input : binding.inputs) input->dependants.erase(&binding);
        binding.inputs = std::move(reads);
        for (Watch* input : binding.inputs) input->dependants.insert(&binding);
    }
};

namespace {

bool is_being_stored(const Watch* watch) {
    return BindingEngine::storing != nullptr && BindingEngine::storing->target == watch;
}

}  // namespace

Tracked::Tracked() = default;
Tracked::~Tracked() = default;

Tracked::Tracked(const Tracked& original) : is_set_(original.is_set_) {
    original.observe();
}

void Tracked::observe_slowly() const {
    if (!watch_) watch_ = std::make_unique<Watch>();
    if (is_being_stored(watch_.get())) return;
    BindingEngine::refresh(*watch_);
    if (reading_into != nullptr) reading_into->push_back(watch_.get());
}

void Tracked::forbid_in_binding(const char* deed) {
    if (!binding_is_running() || BindingEngine::storing != nullptr) return;
    throw Error(std::string("a binding may not ") + deed)
        .hint("the expression after `~` is worked out whenever the slot is read; use an action for effects");
}

void Tracked::before_write() const {
    forbid_in_binding("set a slot");
    // Older changes land first, so that they do not overwrite this one later.
    if (watch_ && !is_being_stored(watch_.get())) BindingEngine::refresh(*watch_);
}

void Tracked::after_change() const {
    watch_->changed_at = ++BindingEngine::clock;
    if (is_being_stored(watch_.get()) || watch_->dependants.empty()) return;
    const auto [slot, component] = BindingEngine::component_write;
    BindingEngine::propagate(*watch_, slot == this ? component : whole_slot);
}

void Tracked::bind(Rule rule) {
    forbid_in_binding("bind a slot");
    note_change();
    const int component = rule.component;
    if (!watch_) watch_ = std::make_unique<Watch>();
    remove_rules(component);
    Binding& binding = *watch_->bindings.emplace_back(std::make_unique<Binding>());
    binding.rule = std::move(rule);
    binding.target = watch_.get();
    binding.serial = ++BindingEngine::clock;
    try {
        BindingEngine::refresh(binding);
    } catch (const Error& error) {
        if (error.kind != Error::Kind::unknown_name) {
            watch_->bindings.pop_back();
            throw;
        }
        bool came_back = false;
        BindingEngine::mark_dependants(*watch_, component, came_back);
        is_set_ = true;
        return;
    }
    BindingEngine::propagate(*watch_, component);
}

void Tracked::unbind(int component) {
    forbid_in_binding("unbind a slot");
    if (!watch_) return;
    BindingEngine::refresh(*watch_);
    remove_rules(component);
}

void Tracked::remove_rules(int component) {
    std::vector<Rule> parts;
    for (const auto& binding : watch_->bindings) {
        if (component != whole_slot && binding->rule.split) parts = binding->rule.split();
    }
    std::erase_if(watch_->bindings, [&](const auto& binding) { return binding->covers(component); });
    for (Rule& part : parts) {
        if (part.component != component) bind(std::move(part));
    }
}

bool Tracked::is_bound(int component) const {
    return watch_ && std::any_of(watch_->bindings.begin(), watch_->bindings.end(),
                                 [&](const auto& binding) { return binding->covers(component); });
}

void Tracked::trace(Tracer& tracer) const {
    if (!watch_) return;
    for (const auto& binding : watch_->bindings) tracer.mark(binding->rule.keep_alive);
}

Tracked::ComponentWrite::ComponentWrite(const Tracked* slot, int component) {
    BindingEngine::component_write = {slot, component};
}

Tracked::ComponentWrite::~ComponentWrite() {
    BindingEngine::component_write = {};
}

}  // namespace oscar
