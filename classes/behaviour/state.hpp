#pragma once

// STATE, one state of a STATE_MACHINE and its transitions. It holds no run-time state, so that many machines
// can share it.

#include "director/references.hpp"

namespace oscar::classes {

class State final : public Object {
public:
    static constexpr const char* class_name = "STATE";

    struct Transition {
        enum class Kind : std::uint8_t { event, condition, time };

        Kind kind;
        Value trigger;
        Ref<State> target;  ///< If null, only the action runs.
        Action action;
        SourceSpan span;
    };

    void trace(Tracer& tracer) const override;

    Slot<Refs<State>> states;
    Slot<Refs<Object>> cues;
    Slot<Action> entry_actions;
    Slot<Action> tick_actions;
    Slot<Action> exit_actions;
    std::vector<Transition> transitions;
};

}  // namespace oscar::classes
