#include "classes/controls/dragger.hpp"

#include <algorithm>

#include "base/scoped_value.hpp"
#include "classes/controls/held_body.hpp"
#include "classes/controls/keymap.hpp"
#include "director/causes.hpp"
#include "director/native/class_builder.hpp"

namespace oscar::classes {
namespace {

/// What takes the actor's `position` to the world.
Mat4 frame_of_position(const Actor& actor) {
    const Actor* parent = actor.parent().get();
    return (parent != nullptr ? parent->world_transform() : Mat4(1)) * actor.matrix().value_or(Mat4(1));
}

}  // namespace

void Dragger::on_made() {
    grabbed_ = make_event(grabbed_);
    dropped_ = make_event(dropped_);
    if (is_holding_()) is_holding_.set(false);
}

void Dragger::trace(Tracer& tracer) const {
    Input::trace(tracer);
    actor_.trace(tracer);
    tracer.mark(grabbed_);
    tracer.mark(dropped_);
}

void Dragger::set_of(const Value& given) {
    if (!Convert<Refs<Actor>>::from(given) && !Convert<Class*>::from(given))
        throw wrong_type("`of=`", "a class, or actors", given);
    of_.set(given);
}

void Dragger::set_move(const Value& block) {
    move_.set(block_of_one_argument(block, "`move=`"));
}

Object* Dragger::last_actor() const {
    Actor* actor = actor_().get();
    return actor != nullptr ? actor->script_object() : nullptr;
}

bool Dragger::may_move(Actor& actor) const {
    // A binding that gives nil allows nothing, as when it is nobody's turn.
    if (of_().is_nil()) return !of_.is_bound() && !actor.is_ground() && !actor.is_fixture;
    if (const auto type = Convert<Class*>::from(of_()))
        return actor.script_object()->type().derives_from(**type);
    return std::ranges::count(Refs<Actor>(of_()).get(), &actor) > 0;
}

bool Dragger::grab(const Hit& hit, const Camera& view) {
    if (!active()) return false;
    Actor* actor = hit.actor;
    while (actor != nullptr && !may_move(*actor)) actor = actor->parent().get();
    if (actor == nullptr) return false;
    actor_.set(Ref<Actor>(actor));
    is_holding_.set(true);
    from_.set(actor->position());
    to_.set(actor->position());
    grip_ = first_grip_ = hit.point;
    normal_ = plane_().value_or(Direction{view.axes()[2]}).unit;
    grip_to_position_ = transform_point(frame_of_position(*actor), actor->position()) - grip_;
    first_transform_ = actor->world_transform();
    grabbed_->signal();
    return true;
}

void Dragger::pull_body(const Actor& actor, const Vec3& before) const {
    director().class_state<HeldBody>() = {actor.serial(), first_transform_, first_grip_, before,
                                          grip_,          strength_()};
}

void Dragger::follow(const SightLine& line) {
    Actor* actor = held();
    if (actor == nullptr || !actor->is_shown() || !active()) return drop();
    const Vec3 before = std::exchange(grip_, line.meet(grip_, normal_).value_or(grip_));
    const Vec3 wanted = transform_point(glm::inverse(frame_of_position(*actor)), grip_ + grip_to_position_);
    if (!std::isfinite(glm::length(wanted))) return drop();
    to_.set(wanted);

    const Value argument = to_value(director().heap, wanted);
    const Heap::Root root(director().heap, director().heap.list({this, move_(), argument}));
    const ScopedValue cause(director().execution.cause, director().causes().of_turn(*this));
    const ActorBody* body = actor->own_body();
    try {
        if (!move_().is_nil()) {
            director().interpreter().call(*move_().as<Block>(), actor->script_object(), {&argument, 1});
        } else if (body != nullptr && body->is_dynamic()) {
            pull_body(*actor, before);
        } else {
            director().send(actor, "position=", argument);
        }
    } catch (Error& error) {
        error.locate_if_unknown(made_at().locate());
        error.add_context("while " + description() + " was dragging");
        throw;
    }
}

void Dragger::drop() {
    if (!is_holding_()) return;
    is_holding_.set(false);
    dropped_->signal();
}

void declare_dragger(Director& director) {
    using D = Dragger;
    ClassBuilder<D>(director, "INPUT",
                    "Lets the pointer move actors. Bindings and constraints answer, and a dynamic body is "
                    "pulled by a force.")
        .slot("of", &D::of_, &D::of_, &D::set_of,
              "A class or some actors, which can also be held by their children. Unless set, all but the "
              "floor.")
        .slot("plane", &D::plane_,
              "The normal of the plane that they move in. With nil, it faces the camera.")
        .slot("move", &D::move_, &D::move_, &D::set_move,
              "A block that gets `to` at each tick of a drag, in place of the actor, which is its `self`.")
        .slot("strength", &D::strength_,
              "The most force on a body. With nil, enough for it and all that is jointed to it.",
              {"N", positive})
        .method("grabbed?", &D::grabbed, "The EVENT of an actor being picked up.")
        .gives_part()
        .method("dropped?", &D::dropped, "The EVENT of its being let go.")
        .gives_part()
        .method("holding?", &D::is_holding, "Whether it holds an actor.")
        .method("actor?", &D::last_actor, "The one that it holds, or held last. At first nil.")
        .method("from?", &D::from, "The `position` at which that was picked up.")
        .method("to?", &D::to, "The `position` that the pointer asks for, before any constraint.");
}

}  // namespace oscar::classes
