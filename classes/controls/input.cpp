#include "classes/controls/input.hpp"

#include "classes/controls/live_control.hpp"
#include "director/copier.hpp"
#include "director/native/class_builder.hpp"

namespace oscar::classes {

bool Input::is_live() const {
    return director().service<UserInput>().had_user() && !user().is_away();
}

const UserState& Input::user() const {
    return director().class_state<UserState>();
}

Awaitable* Input::make_event(Awaitable* of_original) const {
    auto& event = director().make<Awaitable>("EVENT");
    event.is_user_event = true;
    if (of_original != nullptr && director().copier != nullptr) director().copier->add(*of_original, event);
    return &event;
}

void declare_input(Director& director) {
    LiveControl::provide_to(director);
    ClassBuilder<Input>(director, "OBJECT",
                        "What KEYBOARD, POINTER and DRAGGER share. They act in a live window, which "
                        "`--window --realtime` opens.")
        .kept()
        .slot("active", &Input::active, "Whether it takes notice of the user.")
        .method("on!", &Input::turn_on, "Makes it take notice.")
        .method("off!", &Input::turn_off, "Makes it ignore the user.")
        .method("live?", &Input::is_live, "Whether there is a live window.");
}

}  // namespace oscar::classes
