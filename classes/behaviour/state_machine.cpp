#include <fmt/core.h>

#include <deque>
#include <set>

#include "base/scoped_value.hpp"
#include "base/text.hpp"
#include "classes/behaviour/event_listener.hpp"
#include "classes/behaviour/state.hpp"
#include "classes/cues/core/cue.hpp"
#include "director/native/class_builder.hpp"
#include "director/save_instructions.hpp"

namespace oscar::classes {

namespace {

using Transition = State::Transition;
using Path = std::vector<State*>;

constexpr int max_steps_per_tick = 10'000;

class StateMachine final : public Cue, public EventListener {
public:
    static constexpr const char* class_name = "STATE_MACHINE";

    void send(const std::string& event) {
        std::vector<std::string> known;
        for_each_state([&](const Path& path) {
            for (const Transition& transition : path.back()->transitions) {
                if (const auto* name = transition.trigger.as<Text>()) known.emplace_back(name->text);
            }
        });
        if (std::ranges::count(known, event) == 0 && unknown_events_.insert(event).second) {
            director().warn(
                Diagnostic(fmt::format("no state of {} has a transition on \"{}\"", description(), event))
                    .hint(did_you_mean(event, known)),
                director().current_span());
        }
        handle_event(event);
    }
    /// Events that a state's cues send while being stopped are dropped, lest they reach the next state.
    void handle_event(const std::string& event) override {
        if (!is_ending_cues_) request(director().heap.text(event));
    }
    void go(State* target) {
        path_to(*target);  // for its error
        request(target);
    }

    Value state() const { return published_states_().empty() ? Value() : published_states_().back(); }
    bool is_in(State* wanted) const { return std::ranges::count(published_states_(), Value(wanted)) > 0; }
    double time_in_state() const { return levels_.empty() ? 0 : now() - levels_.back().entered_at; }

    void prepare() override {
        Cue::prepare();
        announced_before_.clear();
        try {
            for_each_state([&](const Path& path) {
                for (const Transition& transition : path.back()->transitions) target_of(transition);
                for (const Transition& transition : path.back()->transitions) {
                    if (const Awaitable* awaited = awaited_by(transition))
                        announced_before_[awaited->serial()] = awaited->announcements();
                }
                // The cues count as used, even if the state is never entered.
                for (const Object* cue : path.back()->cues().get()) director().release(*cue);
            });
        } catch (const Error& error) {
            if (error.kind != Error::Kind::unknown_name) throw;
        }
    }
    void on_made() override {
        Cue::on_made();
        levels_.clear();
        requests_.clear();
        is_busy_ = has_begun_ = false;
        if (!published_states_().empty()) published_states_.set({});
    }
    void trace(Tracer& tracer) const override {
        Cue::trace(tracer);
        published_states_.trace(tracer);
        for (const ActiveState& level : levels_) tracer.mark(level.state);
        for (const Value& request : requests_) tracer.mark(request);
    }
    void on_save(SaveInstructions& instructions) const override {
        Cue::on_save(instructions);
        if (!published_states_().empty()) instructions.unsaved.emplace_back("the state that it is in");
        if (!requests_.empty()) instructions.unsaved.emplace_back("the events that are waiting for it");
    }

    Slot<Refs<State>> states;
    Slot<Ref<Object>> owner;

private:
    /// One level of the stack of nested states that the machine is in.
    struct ActiveState {
        State* state;
        double entered_at;
        /// For each transition: the count of announcements handled or, for a timed one, 1 once it has fired.
        std::vector<std::uint64_t> handled;
        bool has_launched = false;
        std::optional<double> played_at;
    };
    struct ChosenTransition {
        std::size_t level;
        Transition transition;
        double time;
    };

    double now() const { return is_active() ? elapsed_by_clock() : 0; }
    Object& self_object() { return owner().get() != nullptr ? *owner().get() : *this; }

    static const Awaitable* awaited_by(const Transition& transition) {
        if (transition.kind != Transition::Kind::event || resolved(transition.trigger).is(Type::text))
            return nullptr;
        const auto* awaited = dynamic_cast<const Awaitable*>(resolved(transition.trigger).as<Object>());
        if (awaited == nullptr)
            throw wrong_type("`on:`", "a name, an EVENT, a cue or a script", transition.trigger);
        return awaited;
    }

    void visit_states(const std::vector<State*>& inside, Path& path,
                      const std::function<void(const Path&)>& visit) const {
        for (State* one : inside) {
            if (std::ranges::count(path, one) > 0)
                throw Error(one->description() + " is inside itself").at(one->made_at());
            spend_steps();
            path.push_back(one);
            visit(path);
            visit_states(one->states().get(), path, visit);
            path.pop_back();
        }
    }
    void for_each_state(const std::function<void(const Path&)>& visit) const {
        Path path;
        visit_states(states().get(), path, visit);
    }

    /// The states from the outermost down to `target`. Throws if the machine does not contain it.
    Path path_to(const State& target) const {
        Path found;
        for_each_state([&](const Path& path) {
            if (found.empty() && path.back() == &target) found = path;
        });
        if (!found.empty()) return found;
        throw Error(target.description() + " is not in " + description())
            .hint("list it in the `states=` of the machine, or of one of its states");
    }

    Path target_of(const Transition& transition) const {
        try {
            return transition.target.get() != nullptr ? path_to(*transition.target.get()) : Path();
        } catch (Error& error) {
            error.locate_if_unknown(transition.span.locate());
            throw;
        }
    }

    void run(const Action& action, const char* what, const State& of) {
        try {
            action.run(self_object(), what);
        } catch (Error& error) {
            error.add_context("in " + of.description());
            throw;
        }
    }

    void publish_levels() {
        std::vector<Value> all;
        all.reserve(levels_.size());
        for (const ActiveState& level : levels_) all.emplace_back(level.state);
        published_states_.set(std::move(all));
    }

    void enter(State& entered, double time) {
        levels_.push_back({&entered, time, {}});
        publish_levels();
        for (Object* script : entered.cues().get()) {
            if (dynamic_cast<Cue*>(script) == nullptr) director().send(script, "start!");
        }
        // Announcements made before the state was entered are ignored.
        for (const Transition& transition : entered.transitions) {
            const Awaitable* awaited = awaited_by(transition);
            // But the state in which a scene starts sees every announcement of the first tick.
            const auto before =
                awaited != nullptr ? announced_before_.find(awaited->serial()) : announced_before_.end();
            levels_.back().handled.push_back(before != announced_before_.end()
                                                 ? before->second
                                                 : (awaited != nullptr ? awaited->announcements() : 0));
        }
        run(entered.entry_actions(), "the entry actions", entered);
    }

    void leave_down_to(std::size_t depth) {
        while (levels_.size() > depth) {
            State& left = *levels_.back().state;
            const Heap::Root root(director().heap, &left);
            levels_.pop_back();
            {
                const ScopedValue ending(is_ending_cues_, true);
                for (Object* cue : left.cues().get()) director().send(cue, "exit!");
            }
            if (!has_lost_owner()) run(left.exit_actions(), "the exit actions", left);
        }
    }

    /// A target state that is already active is left and entered again.
    void move_to(const Path& target, const Action& action, double time) {
        const Heap::Root root(director().heap, to_value(director().heap, target));
        std::size_t shared = 0;
        while (shared + 1 < target.size() && shared < levels_.size() &&
               levels_[shared].state == target[shared])
            ++shared;
        // An action may end the machine, and even start it again.
        const int generation = generation_;
        const auto is_still_running = [&] { return generation == generation_ && !is_ended(); };
        leave_down_to(shared);
        if (is_still_running()) run(action, "the action of a transition", *target.back());
        for (; shared < target.size() && is_still_running(); ++shared) enter(*target[shared], time);
        while (is_still_running()) {
            const Path inside = levels_.back().state->states().get();
            if (inside.empty()) break;
            enter(*inside[0], time);
        }
    }

    /// The states' cues run on the machine's clock, so they pause and speed up with it.
    void play_cues() {
        for (std::size_t i = 0; i < levels_.size() && is_active(); ++i) {
            const State* state = levels_[i].state;
            if (std::exchange(levels_[i].played_at, now()) == now()) continue;
            const bool is_first = !std::exchange(levels_[i].has_launched, true);
            const double since = now() - levels_[i].entered_at;
            for (Object* object : state->cues().get()) {
                auto* cue = dynamic_cast<Cue*>(object);
                if (cue == nullptr || cue->is_deleted() || i >= levels_.size() || levels_[i].state != state)
                    continue;
                if (is_first) cue->launch(effective_rate());
                if (!cue->is_over()) cue->run_at(since, is_closing());
            }
        }
    }

    bool has_lost_owner() const { return !owner().value().is_nil() && owner().get() == nullptr; }

    bool is_ended() const { return is_over() || is_deleted() || has_lost_owner(); }

    void fire(const ChosenTransition& choice) {
        const Heap::Root root(director().heap, to_value(director().heap, choice.transition.action));
        const Path target = target_of(choice.transition);
        if (target.empty())
            return run(choice.transition.action, "the action of a transition", *levels_[choice.level].state);
        move_to(target, choice.transition.action, choice.time);
    }

    /// Calls `visit` for the transitions of a kind, the innermost state's first, until it returns true.
    void visit_transitions(Transition::Kind kind,
                           const std::function<bool(std::size_t level, std::size_t index)>& visit) {
        for (std::size_t level = levels_.size(); level-- > 0;) {
            for (std::size_t i = 0; level < levels_.size() && i < levels_[level].handled.size(); ++i) {
                if (transition_at(level, i).kind == kind && visit(level, i)) return;
            }
        }
    }
    const Transition& transition_at(std::size_t level, std::size_t index) const {
        return levels_[level].state->transitions[index];
    }

    void process_request(const Value& request) {
        if (auto* target = dynamic_cast<State*>(request.as<Object>()))
            return move_to(path_to(*target), {}, now());
        std::optional<ChosenTransition> chosen;
        visit_transitions(Transition::Kind::event, [&](std::size_t level, std::size_t index) {
            if (resolved(transition_at(level, index).trigger) == request)
                chosen = {level, transition_at(level, index), now()};
            return chosen.has_value();
        });
        if (chosen) fire(*chosen);
    }

    /// Consumes the earliest unhandled announcement and returns its source, or nil if there is none.
    Value next_announcement() {
        const Awaitable* first = nullptr;
        visit_transitions(Transition::Kind::event, [&](std::size_t level, std::size_t index) {
            const Awaitable* awaited = awaited_by(transition_at(level, index));
            if (awaited != nullptr && awaited->announcements() > levels_[level].handled[index] &&
                (first == nullptr || awaited->announced_at() < first->announced_at()))
                first = awaited;
            return false;
        });
        visit_transitions(Transition::Kind::event, [&](std::size_t level, std::size_t index) {
            std::uint64_t& handled = levels_[level].handled[index];
            if (first != nullptr && awaited_by(transition_at(level, index)) == first)
                handled = std::min(handled + 1, first->announcements());
            return false;
        });
        return const_cast<Awaitable*>(first);
    }

    /// The earliest timed transition that is due. The next state counts from the due time, to avoid drift.
    std::optional<ChosenTransition> next_timed() {
        std::optional<ChosenTransition> first;
        std::uint64_t* fired_flag = nullptr;
        visit_transitions(Transition::Kind::time, [&](std::size_t level, std::size_t index) {
            const Transition& transition = transition_at(level, index);
            const double due = levels_[level].entered_at + from_value<double>(transition.trigger, "`after:`");
            if (levels_[level].handled[index] == 0 && has_reached(now(), due) &&
                (!first || !has_reached(due, first->time))) {
                first = {level, transition, due};
                fired_flag = &levels_[level].handled[index];
            }
            return false;
        });
        if (fired_flag != nullptr) *fired_flag = 1;
        return first;
    }

    std::optional<ChosenTransition> next_conditional() {
        std::optional<ChosenTransition> chosen;
        visit_transitions(Transition::Kind::condition, [&](std::size_t level, std::size_t index) {
            const Transition transition = transition_at(level, index);
            const Value condition = resolved(transition.trigger);
            auto* block = condition.as<Block>();
            if (is_true(block != nullptr ? director().interpreter().call(*block, &self_object(), {})
                                         : condition) &&
                level < levels_.size())
                chosen = {level, transition, now()};
            return chosen.has_value();
        });
        return chosen;
    }

    void request(const Value& event_or_state) {
        SlotBase::forbid_in_binding("send an event");
        if (is_ended()) return;
        requests_.push_back(event_or_state);
        // In a scene, requests that come before the machine starts are queued until it does.
        if (is_active() || !director().schedule().is_running()) run_to_completion(false);
    }

    /// One transition is over before the next begins, even if its actions send events.
    void run_to_completion(bool is_turn) {
        if (is_busy_) return;
        const ScopedValue busy(is_busy_, true);
        if (levels_.empty()) {
            const Path outermost = states().get();
            if (outermost.empty()) throw Error(description() + " has no `states=`");
            move_to(path_to(*outermost[0]), {}, now());
        }
        announced_before_.clear();
        // Conditions are tested once a tick, so that two which are always true do not loop for ever.
        bool may_test_conditions = is_turn;
        for (int steps = 0; !is_ended(); ++steps) {
            if (steps == max_steps_per_tick) {
                requests_.clear();
                throw Error(description() + " goes from state to state without end").at(made_at());
            }
            if (!requests_.empty()) {
                const Heap::Root root(director().heap, requests_.front());
                const Value next = requests_.front();
                requests_.pop_front();
                process_request(next);
            } else if (const Value announced = next_announcement(); !announced.is_nil()) {
                process_request(announced);
            } else if (const auto timed = is_turn ? next_timed() : std::nullopt) {
                fire(*timed);
            } else if (const auto conditional =
                           std::exchange(may_test_conditions, false) ? next_conditional() : std::nullopt) {
                fire(*conditional);
            } else {
                break;
            }
        }
    }

    void on_begin() override {
        if (std::exchange(has_begun_, true)) {
            on_over();
            has_begun_ = true;
        }
        if (director().schedule().tick() > 0) announced_before_.clear();
    }

    void on_progress() override {
        if (has_lost_owner()) return void(director().send(this, "exit!"));
        {
            const ScopedValue busy(is_busy_, true);
            play_cues();
        }
        if (is_closing()) return;
        run_to_completion(true);
        {
            const ScopedValue busy(is_busy_, true);
            play_cues();
            // NOLINTNEXTLINE(modernize-loop-convert): an action may end the machine
            for (std::size_t i = 0; i < levels_.size() && !is_ended(); ++i)
                run(levels_[i].state->tick_actions(), "the tick actions", *levels_[i].state);
        }
        if (!requests_.empty() && !is_ended()) run_to_completion(false);
    }

    void on_over() override {
        ++generation_;
        has_begun_ = false;
        leave_down_to(0);
        requests_.clear();
    }

    std::vector<ActiveState> levels_;  ///< Outermost first.
    Slot<std::vector<Value>> published_states_;
    std::deque<Value> requests_;
    std::set<std::string> unknown_events_;
    std::map<std::uint64_t, std::uint64_t>
        announced_before_;  ///< Counts at the scene's start, by the awaited object's serial.
    int generation_ = 0;
    bool has_begun_ = false;
    bool is_ending_cues_ = false;
    bool is_busy_ = false;
};

}  // namespace

void declare_state_machine(Director& director) {
    ClassBuilder<StateMachine>(director, "CUE",
                               "A cue that is in one STATE at a time, and in those around that one.")
        .slot("states", &StateMachine::states, "The outermost. It starts in the first.")
        .slot("owner", &StateMachine::owner,
              "What `self` is in its states' actions and conditions. Unless set, the machine.")
        .method("send: name", &StateMachine::send,
                "Gives it an event. The innermost state with a transition on it takes it.")
        .method("go: state", &StateMachine::go, "Goes to a state.")
        .method("state?", &StateMachine::state,
                "The innermost that it is in, or was in at its end. At first nil.")
        .method("in: state", &StateMachine::is_in, "Whether it is in a state, or in one inside that.")
        .method("time_in_state?", &StateMachine::time_in_state, "Seconds since it entered the innermost.");
}

}  // namespace oscar::classes
