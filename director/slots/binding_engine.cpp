#include "director/slots/binding_engine.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "base/scoped_value.hpp"
#include "director/slots/input_recorder.hpp"

namespace oscar::inline director {

namespace {

// A binding that reads a stale one evaluates it recursively, so two limits protect the native stack. From
// `eager_refresh_depth` on, all of a binding's previous inputs are refreshed first, needed or not. At
// `max_refresh_depth`, the nested evaluations are abandoned by throwing `Postponed`, and are retried later.
constexpr int eager_refresh_depth = 16;
constexpr int max_refresh_depth = 48;
constexpr int max_correction_rounds = 8;

/// Thrown to unwind to the outermost `Walk`, which refreshes this binding and then resumes its own work.
struct Postponed {
    Binding* binding;
};

bool is_older(const Binding* a, const Binding* b) {
    return a->serial < b->serial;
}

Binding* first_due(const DependencyNode& node) {
    for (const auto& binding : node.bindings) {
        if (binding->needs_refresh()) return binding.get();
    }
    return nullptr;
}

std::vector<Binding*> stale_inputs(const Binding& binding) {
    std::vector<Binding*> found;
    for (const DependencyNode* input : binding.inputs) {
        for (const auto& other : input->bindings) {
            if (other->needs_refresh()) found.push_back(other.get());
        }
    }
    return found;
}

/// Pops one strongly connected component, whose root is `first`, off the stack of Tarjan's algorithm.
std::vector<Binding*> close_group(std::vector<Binding*>& open, const Binding* first) {
    std::vector<Binding*> group;
    while (group.empty() || group.back() != first) {
        group.push_back(open.back());
        open.pop_back();
        group.back()->visit = -1;
    }
    return group;
}

}  // namespace

void Binding::forget_inputs() {
    for (DependencyNode* input : inputs) input->dependants.erase(this);
    inputs.clear();
}

void Binding::set_inputs(std::vector<DependencyNode*> nodes) {
    if (Trial::is_running()) Trial::on_end([this, old = inputs] { set_inputs(old); });
    forget_inputs();
    inputs = std::move(nodes);
    for (DependencyNode* input : inputs) input->dependants.insert(this);
}

bool Binding::has_changed_input() const {
    return std::ranges::any_of(std::vector(inputs), [&](const DependencyNode* input) {
        input->engine.refresh(*input);
        return input->changed_at > computed_at;
    });
}

void DependencyNode::note_read() {
    std::vector<DependencyNode*>* const reads = active_execution->binding_reads;
    if (reads == &active_execution->recorded_reads) return active_execution->recorder->saw_read(*this);
    if (reads != nullptr && (reads->empty() || reads->back() != this)) reads->push_back(this);
}

DependencyNode::~DependencyNode() {
    bindings.clear();
    for (Binding* dependant : dependants) std::erase(dependant->inputs, this);
}

/// No binding is freed during this guard's lifetime.
class BindingEngine::Busy {
public:
    explicit Busy(BindingEngine& engine) : engine_(engine) { ++engine.busy_scopes_; }
    Busy(const Busy&) = delete;
    Busy& operator=(const Busy&) = delete;
    ~Busy() {
        if (--engine_.busy_scopes_ == 0) engine_.ended_.clear();
    }

private:
    BindingEngine& engine_;
};

/// Brings one binding up to date, depth first. It refreshes the inputs in the order in which they were read,
/// and re-evaluates at the first that has changed: the rest may be on a branch that is no longer taken.
class BindingEngine::Walk {
public:
    Walk(BindingEngine& engine, Binding& root) : engine_(engine) { enter(root); }
    Walk(const Walk&) = delete;
    Walk& operator=(const Walk&) = delete;
    ~Walk() {
        for (const Step& step : path_) {
            step.binding->running = false;
            step.binding->failed = true;
        }
    }

    void run() {
        int& depth = engine_.depth_;
        const bool is_outermost = depth == 0;
        const bool refresh_all_inputs = depth >= eager_refresh_depth;
        const ScopedValue deeper(depth, depth + 1);
        while (!path_.empty()) {
            try {
                advance(refresh_all_inputs);
            } catch (const Postponed& postponed) {
                if (!is_outermost) throw;
                enter(*postponed.binding);
            }
        }
    }

private:
    struct Step {
        Binding* binding;
        std::size_t next_input = 0;
        bool has_new_input = false;
    };

    void enter(Binding& binding) {
        binding.keep_for_trial();
        binding.running = true;
        path_.push_back({&binding, 0, binding.computed_at == 0});
    }

    void advance(bool refresh_all_inputs) {
        Step& step = path_.back();
        Binding& binding = *step.binding;
        for (; step.next_input < binding.inputs.size() && (refresh_all_inputs || !step.has_new_input);
             ++step.next_input) {
            const DependencyNode& input = *binding.inputs[step.next_input];
            if (Binding* due = first_due(input)) return enter(*due);
            step.has_new_input = step.has_new_input || input.changed_at > binding.computed_at;
        }
        if (step.has_new_input) engine_.recompute(binding);
        engine_.mark_fresh(binding);
        path_.pop_back();
    }

    BindingEngine& engine_;
    std::vector<Step> path_;
};

void BindingEngine::refresh(const DependencyNode& node) {
    while (Binding* due = first_due(node)) refresh(*due);
}

void BindingEngine::refresh(Binding& binding) {
    if (depth_ >= max_refresh_depth) throw Postponed{&binding};
    const Busy busy(*this);
    Walk(*this, binding).run();
}

void BindingEngine::end(Binding& binding) {
    Trial::forbid("unbind a slot");
    const Busy busy(*this);
    binding.ended = true;
    binding.forget_inputs();
    auto& all = binding.target->bindings;
    const auto own = std::ranges::find(all, &binding, &std::unique_ptr<Binding>::get);
    OSCAR_ASSERT(own != all.end(), "a binding is ended once");
    ended_.push_back(std::move(*own));
    all.erase(own);
}

void BindingEngine::propagate(DependencyNode& origin, int component, bool with_corrections) {
    const Busy busy(*this);
    Marked marked = mark(origin, component);
    std::ranges::sort(marked.in_cycles, is_older);
    std::ranges::sort(marked.eager, is_older);
    try {
        if (with_corrections) correct(origin);
        for (Binding* binding : marked.in_cycles) {
            if (!binding->needs_refresh()) continue;
            for (Group& group : stale_groups(*binding)) settle(group);
        }
        for (Binding* binding : marked.eager) {
            if (binding->needs_refresh()) refresh(*binding);
        }
    } catch (...) {
        for (Binding* binding : marked.eager) binding->failed = binding->stale;
        throw;
    }
    if (!marked.reached_origin) return;
    // A cycle leads back to the slot that was written. The written value must stand, so the slot's own
    // bindings are stamped as up to date without being evaluated. Indexed, since a setter may add a binding.
    for (std::size_t i = 0; i < origin.bindings.size(); ++i) {  // NOLINT(modernize-loop-convert)
        Binding& held = *origin.bindings[i];
        if (!held.rule.covers(component) || held.stale) continue;
        for (const DependencyNode* input : std::vector(held.inputs)) refresh(*input);
        held.keep_for_trial();
        held.computed_at = next_stamp();
    }
}

/// Marks all that depends on `origin` as stale, and collects the bindings that cannot wait for a read.
BindingEngine::Marked BindingEngine::mark(DependencyNode& origin, int component) {
    Marked marked;
    std::vector<std::pair<DependencyNode*, std::unordered_set<Binding*>::iterator>> path;
    const auto enter = [&](DependencyNode& node) {
        node.on_path = true;
        path.emplace_back(&node, node.dependants.begin());
    };
    enter(origin);
    while (!path.empty()) {
        auto& [node, next] = path.back();
        if (next == node->dependants.end()) {
            node->on_path = false;
            path.pop_back();
            continue;
        }
        Binding& binding = **next++;
        if (binding.running) continue;
        if (binding.on_stale) {
            binding.on_stale();
            continue;
        }
        if (binding.target == &origin && binding.rule.covers(component)) {
            marked.reached_origin = true;
            continue;
        }
        const bool is_newly_stale = !binding.stale || binding.failed;
        binding.keep_for_trial();
        binding.stale = true;
        binding.failed = false;
        if (binding.target->on_path) {
            marked.in_cycles.push_back(&binding);
        } else if (is_newly_stale) {
            if (binding.rule.eager || binding.rule.corrects) marked.eager.push_back(&binding);
            enter(*binding.target);
        }
    }
    return marked;
}

/// The stale bindings that `root` needs, inputs first, each cycle as one group (Tarjan's algorithm).
std::vector<BindingEngine::Group> BindingEngine::stale_groups(Binding& root) {
    std::vector<Group> groups;
    Group open;
    std::vector<std::pair<Binding*, Group>> path;  // each with the inputs still to visit
    int visits = 0;
    const auto enter = [&](Binding* binding) {
        binding->visit = binding->low_link = ++visits;
        open.push_back(binding);
        path.emplace_back(binding, stale_inputs(*binding));
    };
    enter(&root);
    while (!path.empty()) {
        auto& [binding, inputs] = path.back();
        if (inputs.empty()) {
            if (binding->low_link == binding->visit) groups.push_back(close_group(open, binding));
            path.pop_back();
        } else if (Binding* input = inputs.back(); input->visit == 0) {
            enter(input);
        } else {
            if (input->visit > 0) binding->low_link = std::min(binding->low_link, input->low_link);
            inputs.pop_back();
        }
    }
    for (const Group& group : groups) {
        for (Binding* binding : group) binding->visit = 0;
    }
    return groups;
}

void BindingEngine::mark_fresh(Binding& binding) {
    binding.running = binding.stale = binding.failed = false;
    binding.computed_at = next_stamp();
}

/// Propagates a change round a cycle. Each binding is evaluated once at most, and of those whose inputs have
/// changed, the oldest goes first.
void BindingEngine::settle(Group& group) {
    std::erase_if(group, [](const Binding* binding) { return !binding->needs_refresh(); });
    for (Binding* binding : group) {
        binding->keep_for_trial();
        binding->running = true;
    }
    try {
        std::unordered_set<Binding*> unreached(group.begin(), group.end());
        std::set<Binding*, decltype(&is_older)> reached(is_older);
        const auto try_to_reach = [&](Binding* binding) {
            if (!unreached.contains(binding) || (binding->computed_at != 0 && !binding->has_changed_input()))
                return;
            unreached.erase(binding);
            reached.insert(binding);
        };
        for (Binding* binding : group) try_to_reach(binding);
        while (!reached.empty()) {
            Binding& next = *reached.extract(reached.begin()).value();
            recompute(next);
            for (Binding* dependant : Group(next.target->dependants.begin(), next.target->dependants.end()))
                try_to_reach(dependant);
        }
    } catch (...) {
        for (Binding* binding : group) {
            binding->running = false;
            binding->failed = true;
        }
        throw;
    }
    for (Binding* binding : group) mark_fresh(*binding);
}

void BindingEngine::recompute(Binding& binding) {
    if (!binding.rule.corrects) evaluate(binding);
    correct(*binding.target);
}

/// Runs the slot's corrections: rules that adjust its value after every write, as constraints do.
void BindingEngine::correct(DependencyNode& node) {
    Group corrections;
    for (const auto& binding : node.bindings) {
        if (binding->rule.corrects) corrections.push_back(binding.get());
    }
    if (corrections.empty() || node.is_being_corrected) return;
    const ScopedValue correcting(node.is_being_corrected, true);
    // One correction may undo another, so several are repeated until the value stops changing.
    for (int round = 0; round < (corrections.size() > 1 ? max_correction_rounds : 1); ++round) {
        const std::uint64_t at_start = node.changed_at;
        for (Binding* correction : corrections) {
            const std::uint64_t before = node.changed_at;
            {
                const ScopedValue running(correction->running, true);
                correction->keep_for_trial();
                evaluate(*correction);
                correction->stale = correction->failed = false;
                correction->computed_at = next_stamp();
            }
            if (node.changed_at != before) propagate(node, whole_slot, false);
        }
        if (node.changed_at == at_start) break;
    }
}

void BindingEngine::evaluate(Binding& binding) {
    if (binding.ended) return;
    std::vector<DependencyNode*> reads;
    {
        const ScopedValue reading(execution_.binding_reads, &reads);
        const ScopedValue<Binding*> computing(storing_, nullptr);
        const Value value = binding.rule.compute();
        storing_ = &binding;
        // A setter has side effects and cannot be retried, so `Postponed` must not unwind through it.
        const ScopedValue depth_reset(depth_, 0);
        const ScopedValue cause(execution_.cause, binding.rule.corrects ? by_correction : by_binding);
        binding.rule.store(value);
    }
    const std::uint64_t stamp = next_stamp();
    // Drop duplicate reads, and a correction's read of its own slot: it runs after every write anyway.
    if (binding.rule.corrects) binding.target->read_at = stamp;
    std::erase_if(reads, [&](DependencyNode* read) { return std::exchange(read->read_at, stamp) == stamp; });
    if (reads != binding.inputs && !binding.ended) binding.set_inputs(std::move(reads));
}

}  // namespace oscar::inline director
