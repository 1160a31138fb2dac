#include "classes/controls/pointer.hpp"

#include "classes/cast/actor.hpp"
#include "director/native/class_builder.hpp"

namespace oscar::classes {

void Pointer::on_made() {
    for (Awaitable** event : {&pressed_, &released_, &clicked_, &moved_}) *event = make_event(*event);
}

void Pointer::trace(Tracer& tracer) const {
    Input::trace(tracer);
    actor_.trace(tracer);
    for (const Awaitable* event : {pressed_, released_, clicked_, moved_}) tracer.mark(event);
}

void Pointer::show(const std::optional<Vec2>& place, const std::optional<Hit>& hit) {
    if (place && place != place_()) moved_->signal();
    place_.set(place);
    point_.set(hit ? std::optional(hit->point) : std::nullopt);
    actor_.set(hit ? Ref<Object>(hit->actor->script_object()) : Ref<Object>());
}

void Pointer::report_release(bool is_click) const {
    released_->signal();
    if (is_click) clicked_->signal();
}

void declare_pointer(Director& director) {
    using P = Pointer;
    ClassBuilder<P>(director, "INPUT",
                    "Tells where the pointer is, what is under it, and what its left button does.")
        .slot("captures", &P::captures, "Whether a drag is the script's alone, and does not turn the camera.")
        .method("pressed?", &P::pressed, "The EVENT of the button going down.")
        .gives_part()
        .method("released?", &P::released, "The EVENT of the button going up.")
        .gives_part()
        .method("clicked?", &P::clicked, "The EVENT of the button going up where it went down.")
        .gives_part()
        .method("moved?", &P::moved, "The EVENT of the pointer coming to another place.")
        .gives_part()
        .method("down?", &P::is_down, "Whether the button is down.")
        .method("place?", &P::place,
                "Where it is, as shares of the picture from the top left. Nil outside the window.")
        .method("actor?", &P::actor,
                "The actor under it, or nil. It looks through one that is being dragged.")
        .method("point?", &P::point, "Where in the world it meets that actor, or nil.");
}

}  // namespace oscar::classes
