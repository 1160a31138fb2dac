#pragma once

#include "director/references.hpp"

namespace oscar {

/// It holds nothing of a run, so that many machines can share it.
class State final : public Object {
public:
    static constexpr const char* class_name = "STATE";

    struct Transition {
        enum class Kind : std::uint8_t { event, condition, time };

        Kind kind;
        Value trigger;
        Ref<State> target;  ///< With none, only the action runs.
        Action action;
        Place place;
    };

    void trace(Tracer& tracer) const override;

    Slot<Refs<State>> states;
    Slot<Refs<Object>> cues;
    Slot<Action> entry_actions;
    Slot<Action> tick_actions;
    Slot<Action> exit_actions;
    std::vector<Transition> transitions;
};

}  // namespace oscar
