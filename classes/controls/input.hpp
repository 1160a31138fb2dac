#pragma once

// INPUT, the base of the classes through which a script learns what the user of a live window does.

#include "director/references.hpp"
#include "director/schedule.hpp"

namespace oscar::classes {

/// What all inputs of a run have in common. It is a `Director::class_state`.
struct UserState {
    Slot<bool> is_away;  ///< The window has been closed, or cannot show this scene.
    Slot<std::vector<std::string>> held_keys;
    Slot<bool> is_button_down;
};

class Input : public Object {
public:
    static constexpr const char* class_name = "INPUT";

    bool is_live() const;
    void turn_on() { active.set(true); }
    void turn_off() { active.set(false); }

    Slot<bool> active{true};

protected:
    Input() = default;

    const UserState& user() const;
    /// A new EVENT that only the user brings about. In a copy, it takes the place of the original's.
    Awaitable* make_event(Awaitable* of_original) const;
};

}  // namespace oscar::classes
