#include "classes/behaviour/state.hpp"

#include "director/native/class_builder.hpp"
#include "director/native/idle_rules.hpp"
#include "director/schedule.hpp"

namespace oscar::classes {

namespace {

using Kind = State::Transition::Kind;

void add_transition(State& state, Kind kind, const Value& given, const char* selector, const char* trigger,
                    bool (*is_valid)(const Value&)) {
    const auto* list = resolved(given).as<List>();
    if (list == nullptr || list->items.size() < 2 || list->items.size() > 3)
        throw wrong_type(selector, std::string("(") + trigger + ", state), and after them perhaps an action",
                         given);
    const std::span<const Value> items = list->items;
    if (!items[0].is(Type::forward) && !is_valid(items[0])) throw wrong_type(selector, trigger, items[0]);
    state.transitions.push_back({kind, items[0], from_value<Ref<State>>(items[1], selector),
                                 from_value<Action>(items.size() > 2 ? items[2] : Value(), selector),
                                 state.director().current_span()});
}

void add_on(State& state, const Value& given) {
    add_transition(state, Kind::event, given, "`on:`", "a name, an EVENT, a cue or a script",
                   [](const Value& event) {
                       return event.is(Type::text) || dynamic_cast<Awaitable*>(event.as<Object>()) != nullptr;
                   });
}

void add_when(State& state, const Value& given) {
    add_transition(state, Kind::condition, given, "`when:`", "a block such as `|| x > 1`, or a FLAG",
                   [](const Value& condition) {
                       return condition.is(Type::block) ||
                              (condition.is(Type::object) && Convert<bool>::from(condition));
                   });
}

void add_after(State& state, const Value& given) {
    add_transition(state, Kind::time, given, "`after:`", "seconds above 0",
                   [](const Value& seconds) { return Convert<double>::from(seconds) > 0; });
}

}  // namespace

void State::trace(Tracer& tracer) const {
    Object::trace(tracer);
    for (const Transition& transition : transitions) {
        tracer.mark(transition.trigger);
        transition.target.trace(tracer);
        transition.action.trace(tracer);
    }
}

void declare_state(Director& director) {
    ClassBuilder<State>(
        director, "OBJECT",
        "A state of a STATE_MACHINE. A transition may have an action as a third item, and with nil "
        "for its state runs only that.")
        .slot("states", &State::states, "Those inside it. Entering it enters the first.")
        .slot("cues", &State::cues,
              "Cues and scripts that start when it is entered, and end when it is left.")
        .slot("entry_actions", &State::entry_actions, "Run when it is entered. Also `start_actions`.")
        .slot("tick_actions", &State::tick_actions,
              "Run at each tick in it, before those of the states inside.")
        .slot("exit_actions", &State::exit_actions, "Run when it is left. Also `end_actions`.")
        .alias("start_actions", "entry_actions")
        .alias("end_actions", "exit_actions")
        .alias("entry_action", "entry_actions")
        .alias("tick_action", "tick_actions")
        .alias("exit_action", "exit_actions")
        .method("on: (event, state)", &add_on,
                "A transition for when the machine is sent a name, an EVENT is signalled, or a cue or script "
                "ends.")
        .recorded()
        .method("when: (condition, state)", &add_when, "A transition for when a block is true.")
        .recorded()
        .method("after: (seconds, state)", &add_after, "A transition for so long after it was entered.")
        .recorded();
    IdleRules<State>(director).used_by_others("no machine has it",
                                              "list it in the `states=` of a STATE_MACHINE");
}

}  // namespace oscar::classes
