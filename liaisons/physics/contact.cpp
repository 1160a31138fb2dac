#include "liaisons/physics/contact.hpp"

#include <fmt/core.h>

#include <numeric>

#include "director/native/class_builder.hpp"

namespace oscar::liaisons {
namespace {

class TouchObject final : public Object {
public:
    static constexpr const char* class_name = "TOUCH";

    std::vector<classes::Actor*> actors() const { return {pair.begin(), pair.end()}; }
    std::vector<Vec3> points() const { return touch.points; }
    Vec3 point() const {
        return std::accumulate(touch.points.begin(), touch.points.end(), Vec3(0)) /
               std::max(static_cast<double>(touch.points.size()), 1.0);
    }
    Vec3 normal() const { return touch.normal; }
    double impulse() const { return touch.impulse; }
    Vec3 normal_force() const { return touch.normal_force; }
    Vec3 friction_force() const { return touch.friction_force; }
    Vec3 force() const { return touch.normal_force + touch.friction_force; }
    double speed() const { return touch.speed; }
    double time() const { return touch.time; }
    bool is_new() const { return touch.is_new; }

    void trace(Tracer& tracer) const override {
        Object::trace(tracer);
        for (const classes::Actor* actor : pair) tracer.mark(actor);
    }

    Touch touch;
    std::array<classes::Actor*, 2> pair{};
};

}  // namespace

Object& ActorTouch::to_object(bool swapped) const {
    auto& made = actors[0]->director().make<TouchObject>();
    made.touch = touch;
    made.pair = actors;
    if (!swapped) return made;
    std::swap(made.pair[0], made.pair[1]);
    made.touch.normal = -touch.normal;
    made.touch.normal_force = -touch.normal_force;
    made.touch.friction_force = -touch.friction_force;
    return made;
}

void Contact::on_made() {
    has_processed_ = false;
    count_.set(0);
}

void Contact::trace(Tracer& tracer) const {
    Awaitable::trace(tracer);
    touch_.trace(tracer);
}

void Contact::set_between(const Value& given) {
    const auto* list = given.as<List>();
    if (list != nullptr && list->items.size() > 2) {
        throw wrong_type("`between=`", "one side or two", given)
            .hint("for several actors on one side, write `(a, (b, c))`");
    }
    from_value<Refs<classes::Actor>>(given, "`between=`");
    between_.set(given);
    has_processed_ = false;
}

std::array<std::optional<std::vector<classes::Actor*>>, 2> Contact::sides() const {
    const auto* list = between_().as<List>();
    std::array<std::optional<std::vector<classes::Actor*>>, 2> found;
    const std::vector<Value> given =
        list != nullptr ? std::vector(list->items.begin(), list->items.end()) : std::vector{between_()};
    for (std::size_t i = 0; i < given.size(); ++i) {
        if (given[i].is_nil()) continue;
        try {
            found.at(i) = Refs<classes::Actor>(given[i]).get();
        } catch (const Error& error) {
            if (error.kind != Error::Kind::unknown_name) throw;
            found.at(i).emplace();  // it may be made later in the scene
        }
        std::sort(found.at(i)->begin(), found.at(i)->end());
    }
    return found;
}

void Contact::process_touches(const std::vector<ActorTouch>& touches) {
    // A new CONTACT also reports bodies that are touching already.
    const bool includes_existing = !std::exchange(has_processed_, true);
    const auto is_reportable = [&](const ActorTouch& one) { return one.touch.is_new || includes_existing; };
    if (std::none_of(touches.begin(), touches.end(), is_reportable)) return;
    const auto both = sides();
    const auto is_on = [&](int side, const classes::Actor* actor) {
        return !both.at(side) || std::binary_search(both.at(side)->begin(), both.at(side)->end(), actor);
    };
    Value first;
    std::optional<Heap::Root> root;
    for (const ActorTouch& one : touches) {
        const auto [a, b] = one.actors;
        const bool in_order = is_on(0, a) && is_on(1, b);
        // An earlier action may have deleted any of the three.
        if (!is_reportable(one) || (!in_order && !(is_on(0, b) && is_on(1, a))) || is_deleted() ||
            a->is_deleted() || b->is_deleted())
            continue;
        touch_.set(&one.to_object(!in_order));
        count_.set(count_() + 1);
        // Scripts see one touch in a tick, and so wake once.
        root ? announce() : signal();
        if (!root) root.emplace(director().heap, first = touch_());
        actions_().run(*this, "the actions");
    }
    if (root) touch_.set(first);  // the one that woke the scripts
}

void Contact::warn_if_it_cannot_happen() const {
    if (count_() > 0) return;
    for (const classes::Actor* actor : Refs<classes::Actor>(between_()).get()) {
        if (actor->is_ground() || actor->body().get() != nullptr) continue;
        director().warn(
            Diagnostic(fmt::format("{} cannot happen: {} has no body", description(), actor->description()))
                .hint("`body= [BODY new! static= true]` makes it solid"),
            made_at());
    }
}

void declare_contact(Director& director) {
    using T = TouchObject;
    ClassBuilder<Contact>(director, "EVENT", "Signalled when two bodies begin to press on each other.")
        .kept()
        .slot("between", &Contact::between_, &Contact::between_, &Contact::set_between,
              "Two sides, each an actor, a list or a collection. A side that is left out is any actor.")
        .slot("actions", &Contact::actions_, "Run once for each contact, before the tick's scripts.")
        .alias("action", "actions")
        .method("touch?", &Contact::last_touch,
                "A TOUCH, with the actors in the order of `between`: in its actions the present one, else "
                "the first of the last tick that had any.")
        .method("count?", &Contact::count, "How many contacts it has had.");
    ClassBuilder<T>(director, "OBJECT",
                    "Two bodies pressing on each other in one tick, as a CONTACT or a WORLD reports it.")
        .method("actors?", &T::actors, "The two.")
        .method("points?", &T::points, "Where they met, in the world.")
        .method("point?", &T::point, "The mean of those.")
        .method("normal?", &T::normal, "The direction in which the first actor was pushed.")
        .method("impulse?", &T::impulse, "Along the normal, in N s, over the tick.")
        .method("normal_force?", &T::normal_force,
                "On the first actor, at the moment of the report. An impact has only an `impulse`.")
        .method("friction_force?", &T::friction_force, "On the first actor, along the surface.")
        .method("force?", &T::force, "The sum of those two.")
        .method("speed?", &T::speed, "At which they were closing.")
        .method("time?", &T::time, "The world's time when they met, or when the tick began.")
        .method("fresh?", &T::is_new, "Whether they were apart before.");
}

}  // namespace oscar::liaisons
