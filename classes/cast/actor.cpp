#include "classes/cast/actor.hpp"

#include <unordered_set>

#include "director/objects/class_builder.hpp"

namespace oscar {

std::vector<const Actor*> Actor::lineage() const {
    std::vector<const Actor*> chain;
    for (const Actor* actor = this; actor != nullptr; actor = actor->parent().get()) {
        // A loop is met again by the time the walk has doubled in length.
        if (!chain.empty() && chain[chain.size() / 2] == actor) {
            throw Error(actor->description() + " is its own parent, or its parent's").at(actor->made_at());
        }
        chain.push_back(actor);
    }
    return chain;
}

Mat4 Actor::local_transform() const {
    return translation(position() + origin()) * glm::mat4_cast(quaternion()) * scaling(scale().xyz) *
           translation(-origin());
}

Mat4 Actor::world_transform() const {
    Mat4 transform(1);
    for (const Actor* actor : lineage()) transform = actor->local_transform() * transform;
    return transform;
}

bool Actor::is_shown() const {
    const auto chain = lineage();
    return std::all_of(chain.begin(), chain.end(), [](const Actor* actor) { return actor->visible(); });
}

Mat4 Actor::transform_to_draw() const {
    Mat4 transform(1);
    for (const Actor* actor : lineage()) {
        if (actor->drawn_transform) return *actor->drawn_transform * transform;
        transform = actor->local_transform() * transform;
    }
    return transform;
}

void Actor::set_body(const Ref<ActorBody>& given) {
    drawn_transform.reset();
    body.set(given);
    if (!given.is_unmade()) own_body();
}

ActorBody* Actor::own_body() {
    ActorBody* own = body().get();
    const Actor* holder = own != nullptr ? own->actor().get() : this;
    if (holder == this) return own;
    if (holder != nullptr && holder->body().get() == own) {
        own = &static_cast<ActorBody&>(director().make(*own));
        body.set(Ref<ActorBody>(own));
    }
    own->actor.set(Ref<Actor>(this));
    return own;
}

std::vector<Part> Actor::parts() const {
    if (const Modeler* shape = modeler().get()) return {{shape}};
    const ActorBody* own = body().get();
    return own != nullptr ? own->parts() : std::vector<Part>();
}

void Actor::add_instances(const Vec3& /*up*/, std::vector<Instance>& instances) const {
    constexpr Identity next_part = Identity{1} << 40U;
    constexpr Identity next_trimming = Identity{1} << 36U;
    Identity identity = serial();
    for (const Part& part : parts()) {
        Instance drawn{.identity = std::exchange(identity, identity + next_part),
                       .transform = transform_to_draw() * part.placement,
                       .material = {part.color.value_or(color()), opacity()}};
        if (part.modeler->is_absent()) continue;
        const bool has_color = color.is_set() || part.color;
        part.modeler->dress(drawn, has_color);
        std::vector<Instance> trimmings = part.modeler->trimmings(drawn, has_color);
        instances.push_back(std::move(drawn));
        for (Instance& trimming : trimmings) {
            trimming.identity = instances.back().identity + next_trimming;
            instances.push_back(std::move(trimming));
        }
    }
}

Vec3 Actor::place_of(const std::optional<Vec3>& point) const {
    const Bounds own = point ? Bounds() : shape_bounds(false);
    return transform_point(transform_to_draw(), point.value_or(own.empty() ? origin() : own.centre()));
}

Bounds Actor::shape_bounds(bool whole_scene) const {
    Bounds bounds;
    for (const Part& part : parts())
        bounds.add(
            (whole_scene ? part.modeler->reach() : part.modeler->extent()).transformed(part.placement));
    return bounds;
}

Bounds Actor::own_bounds(bool whole_scene) const {
    Bounds bounds = shape_bounds(whole_scene);
    Mat4 transform(1);
    for (const Actor* actor : lineage()) {
        transform = actor->local_transform() * transform;
        if (!whole_scene || actor->travel.empty() || bounds.empty()) continue;
        // It may be turned any way, anywhere along its path.
        double radius = 0;
        for (const Vec3& corner : bounds.corners()) {
            radius = std::max(radius, glm::distance(transform_point(transform, corner),
                                                    actor->position() + actor->origin()));
        }
        bounds = actor->travel.grown(radius);
        transform = translation(actor->origin());
    }
    return bounds.transformed(transform);
}

Bounds Actor::bounds_of(Director& director, const std::vector<Actor*>& actors, bool whole_scene) {
    const std::unordered_set<const Actor*> chosen(actors.begin(), actors.end());
    Bounds bounds;
    for (const Actor* actor : director.kept<Actor>()) {
        // Another actor's parent may not have been made yet.
        if (!chosen.contains(actor) && actor->parent().is_unmade()) continue;
        for (const Actor* above : actor->lineage()) {
            if (chosen.contains(above)) bounds.add(actor->own_bounds(whole_scene));
            if (chosen.contains(above) || !above->visible()) break;
        }
    }
    return bounds;
}

namespace {

template <int Axis>
void rotate(Actor& actor, double degrees) {
    actor.set_quaternion(glm::normalize(actor.quaternion() * rotation_about(Mat3(1)[Axis], degrees)));
}

Vec3 world_position(Actor& actor) {
    const Actor* above = actor.parent().get();
    return above != nullptr ? transform_point(above->world_transform(), actor.position()) : actor.position();
}

Bounds bounds(Actor& actor) {
    return Actor::bounds_of(actor.director(), {&actor}, false);
}

}  // namespace

void declare_actor(Director& director) {
    ClassBuilder<Actor>(director, "CAST_MEMBER",
                        "A thing in the scene: a modeler's shape, placed and coloured.")
        .slot("modeler", &Actor::modeler, "What gives it its shape. Actors can share one.")
        .slot("parent", &Actor::parent, "The actor that it moves with.")
        .slot("body", &Actor::body, &Actor::body, &Actor::set_body,
              "What makes it solid, and lets physics move it. One that another actor has is copied.")
        .slot("position", &Actor::position, "Its shift, in its parent's coordinates.")
        .slot("origin", &Actor::origin, "The point of its modeler that it turns and scales about.")
        .slot("orientation", &Actor::rotation, &Actor::orientation, &Actor::set_orientation,
              "Turns about x, y and z, applied in the order y, x, z.",
              {.unit = "degrees", .blend = Blend::angles})
        .slot("quaternion", &Actor::rotation, &Actor::quaternion, &Actor::set_quaternion,
              "The same rotation as `orientation`.", {.blend = Blend::quaternion})
        .slot("scale", &Actor::scale, "Its size, relative to its modeler's.")
        .slot("color", &Actor::color, "Its colour, where data does not colour it.", {.blend = Blend::color})
        .slot("opacity", &Actor::opacity, "How solid it looks.", {.limits = zero_to_one})
        .method("rotate_x: degrees", &rotate<0>, "Turns it about its own x axis.")
        .method("rotate_y: degrees", &rotate<1>, "Turns it about its own y axis.")
        .method("rotate_z: degrees", &rotate<2>, "Turns it about its own z axis.")
        .method("world_position?", &world_position, "Its `position`, in the world's coordinates.")
        .method("bounds?", &bounds, "(xmin, xmax, ymin, ymax, zmin, zmax) in the world, with its children.");
}

}  // namespace oscar
