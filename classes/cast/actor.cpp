#include "classes/cast/actor.hpp"

#include <map>
#include <unordered_set>

#include "base/archive.hpp"
#include "classes/cast/containers.hpp"
#include "classes/cast/inheritance.hpp"
#include "classes/materials/ghosts.hpp"
#include "director/native/class_builder.hpp"

namespace oscar::classes {

std::vector<const Actor*> Actor::ancestry(const std::function<bool(const Actor*)>& is_last) const {
    std::vector<const Actor*> chain;
    for (const Actor* actor = this; actor != nullptr; actor = actor->parent().get()) {
        // Any cycle is detected by the time the walk has doubled in length.
        if (!chain.empty() && chain[chain.size() / 2] == actor) {
            throw Error(actor->description() + " is its own parent, or its parent's").at(actor->made_at());
        }
        chain.push_back(actor);
        if (is_last && is_last(actor)) break;
    }
    return chain;
}

Mat4 Actor::local_transform(const Vec3& offset, const Quat& quat) const {
    Mat4 transform = translation(offset + origin()) * glm::mat4_cast(quat);
    if (skew() != Vec3(0)) {
        const Vec3 slopes = glm::tan(glm::radians(skew()));
        transform *= Mat4(Mat3(1, 0, 0, slopes.x, 1, 0, slopes.y, slopes.z, 1));
    }
    transform = transform * scaling(scale().xyz) * translation(-origin());
    return matrix() ? matrix().value() * transform : transform;
}

bool Actor::is_skewed() const {
    return std::ranges::any_of(
        ancestry(), [](const Actor* actor) { return actor->skew() != Vec3(0) || actor->matrix(); });
}

void Actor::set_matrix(const std::optional<Mat4>& given) {
    if (given && glm::transpose(*given)[3] != glm::dvec4(0, 0, 0, 1))
        throw Error("the last row of an actor's matrix must be (0, 0, 0, 1)")
            .hint("the shift goes in the last column");
    matrix.set(given);
}

namespace {

bool is_see_through(const SurfaceMaterial* material) {
    return material != nullptr && material->opacity() < 1;
}

/// What does not take a see-through material is not of one ghost with what does.
MaterialOverride without_material(MaterialOverride look) {
    if (is_see_through(std::exchange(look.material, nullptr)) && look.ghost != 0)
        look.ghost = hash_of(look.ghost).low;
    return look;
}

MaterialOverride look_under(const Actor& actor, const MaterialOverride& above) {
    const Color own_color = actor.color();  // first, since a binding sets it
    MaterialOverride own{actor.color.is_set() ? std::optional(own_color) : std::nullopt, actor.opacity(),
                         actor.material().get(), actor.all_layers() ? 0 : actor.serial()};
    if (!actor.inherits() || actor.parent().get() == nullptr) return own;
    const bool has_own_look = own.color || own.material != nullptr;
    // A child that is see-through by itself stays apart, or the start of its parent's fade would be a jump.
    const bool stays_apart = own.opacity < 1 || is_see_through(own.material);
    if (above.ghost == 0 || (own.ghost != 0 && !stays_apart))
        own.ghost = has_own_look ? without_material(above).ghost : above.ghost;
    own.opacity *= above.opacity;
    return has_own_look ? own : MaterialOverride{above.color, own.opacity, above.material, own.ghost};
}

}  // namespace

MaterialOverride Actor::material_override() const {
    const auto for_children = [](const Actor& actor, const MaterialOverride& above) {
        const MaterialOverride own = look_under(actor, above);
        return own.color ? without_material(own) : own;
    };
    const Actor* above = inherits() ? parent().get() : nullptr;
    return look_under(*this, above != nullptr
                                 ? CastSnapshot::inherited(&CastSnapshot::material_overrides, *above,
                                                           MaterialOverride(), for_children)
                                 : MaterialOverride());
}

Material Actor::plain_material() const {
    Material appearance{color()};
    material_override().apply_to(appearance, is_ground());
    return appearance;
}

Mat4 Actor::world_transform() const {
    return CastSnapshot::inherited(
        &CastSnapshot::world_transforms, *this, Mat4(1),
        [](const Actor& actor, const Mat4& above) { return above * actor.local_transform(); });
}

const Actor& Actor::located_by() const {
    const Actor* child = represented_object != nullptr ? center_child().get() : nullptr;
    return child != nullptr ? *child : *this;
}

Vec3 Actor::world_position() const {
    if (const Actor& located = located_by(); &located != this) return located.world_position();
    const Actor* above = parent().get();
    const Vec3 local_position = matrix() ? transform_point(matrix().value(), position()) : position();
    return above != nullptr ? transform_point(above->world_transform(), local_position) : local_position;
}

bool Actor::is_shown() const {
    return CastSnapshot::inherited(&CastSnapshot::shown, *this, true, [](const Actor& actor, bool above) {
        return above && !actor.is_hidden();
    });
}

bool Actor::is_hidden() const {
    if (!visible() || is_stale_part()) return true;
    const Actor* container = is_fixture ? nullptr : parent().get();
    return container != nullptr && container->closed();
}

Mat4 Actor::transform_to_draw() const {
    return CastSnapshot::inherited(
        &CastSnapshot::drawn_transforms, *this, Mat4(1), [](const Actor& actor, const Mat4& above) {
            return actor.drawn_transform ? *actor.drawn_transform : above * actor.local_transform();
        });
}

void Actor::set_body(const Ref<ActorBody>& given) {
    drawn_transform.reset();
    body.set(given);
    if (!given.is_unresolved()) own_body();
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

void Actor::add_instances(const DrawContext& draw_context, std::vector<Instance>& instances) const {
    constexpr Identity identity_stride = Identity{1} << 40U;
    if (is_split()) return;
    const Modeler* draft_shape = draw_context.quality == Quality::draft ? draft_modeler().get() : nullptr;
    const std::size_t first = instances.size();
    const std::vector<Part> shapes = draft_shape != nullptr ? std::vector<Part>{{draft_shape}} : parts();
    if (shapes.empty()) return;
    const MaterialOverride look = material_override();
    for (const Part& part : shapes) {
        MaterialOverride appearance = look;
        if (part.color) appearance.color = part.color;
        appearance.draw(*part.modeler,
                        {.transform = transform_to_draw() * part.placement,
                         .material = {.color = color(), .ghost = look.ghost}},
                        false, instances);
    }
    number_ghosts(std::span(instances).subspan(first), look, serial());
    // A take's instances come and go, so they bring their own identities.
    for (std::size_t i = first; i < instances.size(); ++i) {
        Identity& identity = instances[i].identity;
        identity = identity != 0 ? hash_of(serial(), identity).low : serial() + (i - first) * identity_stride;
    }
}

Vec3 Actor::world_point(const std::optional<Vec3>& point) const {
    if (const Actor& located = located_by(); &located != this) return located.world_point(point);
    const Bounds own = point ? Bounds() : shape_bounds(false);
    return transform_point(transform_to_draw(), point.value_or(own.empty() ? origin() : own.centre()));
}

Bounds Actor::shape_bounds(bool whole_scene) const {
    Bounds bounds;
    for (const Part& part : parts())
        bounds.add((whole_scene ? part.modeler->scene_bounds() : part.modeler->extent())
                       .transformed(part.placement));
    return bounds;
}

Bounds Actor::own_bounds(bool whole_scene) const {
    Bounds bounds = is_split() ? Bounds() : shape_bounds(whole_scene);
    if (whole_scene) bounds.add(children_bounds);
    if (!whole_scene) return bounds.transformed(world_transform());
    if (bounds.empty()) return foreseen_bounds;
    using MovingAncestor = CastSnapshot::MovingAncestor;
    const auto derive = [](const Actor& actor, const MovingAncestor& above) {
        return actor.travel_bounds.empty()
                   ? MovingAncestor{above.actor, above.transform * actor.local_transform()}
                   : MovingAncestor{&actor, actor.local_transform()};
    };
    Mat4 transform(1);
    for (const Actor* from = this; from != nullptr;) {
        const auto [actor, to_ancestor] =
            CastSnapshot::inherited(&CastSnapshot::moving_ancestors, *from, MovingAncestor(), derive);
        transform = to_ancestor * transform;
        if (actor == nullptr) break;
        // The moving ancestor may have any rotation anywhere along its path, so bound it by a sphere.
        double radius = 0;
        for (const Vec3& corner : bounds.corners()) {
            radius = std::max(radius, glm::distance(transform_point(transform, corner),
                                                    actor->position() + actor->origin()));
        }
        bounds = actor->travel_bounds.grown(radius);
        transform = translation(actor->origin());
        from = actor->parent().get();
    }
    bounds = bounds.transformed(transform);
    bounds.add(foreseen_bounds);
    return bounds;
}

std::vector<const Actor*> Actor::with_descendants(Director& director,
                                                  const std::vector<const Actor*>& actors) {
    const std::unordered_set<const Actor*> chosen(actors.begin(), actors.end());
    Inheritance<bool> belongs;
    const auto derive = [&](const Actor& actor, bool above) {
        return chosen.contains(&actor) || (above && !actor.is_hidden());
    };
    std::vector<const Actor*> found;
    for (const Actor* actor : director.kept<Actor>()) {
        // Another actor's parent may not have been made yet.
        if (!chosen.contains(actor) && actor->parent().is_unresolved()) continue;
        if (belongs.of(*actor, false, derive)) found.push_back(actor);
    }
    return found;
}

Bounds Actor::bounds_of(Director& director, const std::vector<Actor*>& actors, bool whole_scene) {
    const CastSnapshot snapshot(director);
    Bounds bounds;
    for (const Actor* actor : with_descendants(director, {actors.begin(), actors.end()}))
        bounds.add(actor->own_bounds(whole_scene));
    return bounds;
}

std::vector<Bounds> Actor::bounds_of_each(Director& director, const std::vector<Actor*>& actors,
                                          bool whole_scene) {
    const CastSnapshot snapshot(director);
    Inheritance<int> depths;
    std::multimap<int, const Actor*, std::greater<>> deepest_first;
    for (const Actor* actor : with_descendants(director, {actors.begin(), actors.end()}))
        deepest_first.emplace(depths.of(*actor, 0, [](const Actor&, int above) { return above + 1; }), actor);
    std::unordered_map<const Actor*, Bounds> subtree_bounds;
    for (const auto& [depth, actor] : deepest_first) {
        Bounds& own = subtree_bounds[actor];
        own.add(actor->own_bounds(whole_scene));
        if (!actor->is_hidden()) subtree_bounds[actor->parent().get()].add(own);
    }
    std::vector<Bounds> found(actors.size());
    std::ranges::transform(actors, found.begin(), [&](const Actor* actor) { return subtree_bounds[actor]; });
    return found;
}

Bounds Actor::tight_bounds() const {
    const CastSnapshot snapshot(director());
    Bounds bounds;
    for (const Actor* actor : with_descendants(director(), {this})) {
        if (actor->is_split()) continue;
        const std::vector<Part> shapes = actor->parts();
        if (shapes.empty()) bounds.add(actor->own_bounds(false));
        for (const Part& part : shapes)
            bounds.add(part.modeler->transformed_bounds(actor->world_transform() * part.placement));
    }
    return bounds;
}

namespace {

template <int Axis>
void rotate(Actor& actor, double degrees) {
    const Quat turn = glm::normalize(actor.quaternion() * rotation_about(Mat3(1)[Axis], degrees));
    actor.rotation.set(
        {turn, angles_of(turn), false, actor.rotation().accumulated_angles + Mat3(1)[Axis] * degrees});
}

void aim(Actor& actor, const Vec3& direction) {
    if (direction != Vec3(0))
        actor.set_quaternion(glm::normalize(rotation_between(actor.quaternion() * Vec3(0, 1, 0), direction) *
                                            actor.quaternion()));
}

Object* script_container(const Actor& actor) {
    Actor* container = container_of(actor);
    return container != nullptr ? container->script_object() : nullptr;
}

void pick_up_all(Actor& carrier, const Refs<Actor>& actors) {
    for (Actor* actor : actors.get()) pick_up(carrier, actor);
}

void drop_each(Actor& carrier, const Refs<Actor>& actors) {
    for (Actor* actor : actors.get()) drop(carrier, actor);
}

void open_actor(Actor& actor) {
    actor.closed.set(false);
}

void close_actor(Actor& actor) {
    actor.closed.set(true);
}

Quat world_quaternion(Actor& actor) {
    Quat turn(1, 0, 0, 0);
    for (const Actor* one : actor.located_by().ancestry()) turn = one->quaternion() * turn;
    return turn;
}

Mat4 world_matrix(const Actor& actor) {
    return actor.located_by().world_transform();
}

}  // namespace

void declare_actor(Director& director) {
    ClassBuilder<Actor>(director, "CAST_MEMBER",
                        "A thing in the scene: a modeler's shape, placed and coloured.")
        .slot("modeler", &Actor::modeler, "What gives it its shape. Actors can share one.")
        .slot("draft_modeler", &Actor::draft_modeler, "A simpler one, drawn in its place at draft quality.")
        .slot("parent", &Actor::parent, "The actor that it moves with.")
        .slot("body", &Actor::body, &Actor::body, &Actor::set_body,
              "What makes it solid, and lets physics move it. One that another actor has is copied.")
        .slot("position", &Actor::position, "Its shift, in its parent's coordinates.")
        .slot("origin", &Actor::origin, "The point of its modeler that it turns and scales about.")
        .slot("orientation", &Actor::rotation, &Actor::orientation, &Actor::set_orientation,
              "Turns about x, y and z, applied in the order y, x, z.",
              {.unit = "degrees", .blend = Blend::angles, .is_lazy = true})
        .slot("quaternion", &Actor::rotation, &Actor::quaternion, &Actor::set_quaternion,
              "The same rotation as `orientation`.", {.blend = Blend::quaternion, .is_lazy = true})
        .slot("scale", &Actor::scale, "Its size, relative to its modeler's.")
        .slot("color", &Actor::color, "Its colour, where data does not colour it.", {.blend = Blend::color})
        .slot("opacity", &Actor::opacity, "How solid it looks.", {.limits = zero_to_one})
        .slot("all_layers", &Actor::all_layers,
              "Whether, when it is see-through, its back and inner parts show too. Children inherit it.")
        .slot("material", &Actor::material, "Its look, in place of its model's own.")
        .slot("inherits", &Actor::inherits,
              "Whether it has its parent's colour and material unless it has its own, and fades with it.")
        .slot("skew", &Actor::skew, "How far x leans along y, x along z, and y along z.",
              {"degrees", Limits{-90, 90, true}})
        .slot("matrix", &Actor::matrix, &Actor::matrix, &Actor::set_matrix,
              "A transform that comes after all its others.", {.is_lazy = true})
        .method("rotate_x: degrees", &rotate<0>, "Turns it about its own x axis.")
        .method("rotate_y: degrees", &rotate<1>, "Turns it about its own y axis.")
        .method("rotate_z: degrees", &rotate<2>, "Turns it about its own z axis.")
        .method(
            "aim: direction", &aim,
            "Turns it the shortest way, so that its y axis points along a direction, as a CONE's tip does.")
        .method("world_position?", &Actor::world_position, "Its `position`, in the world's coordinates.")
        .method("world_quaternion?", &world_quaternion,
                "Its `quaternion`, with those of the actors above it.")
        .method("world_matrix?", &world_matrix, "What takes its modeler's coordinates to the world's.")
        .method("parts?", &Actor::part_names, "The names of its model's parts.")
        .method("part: name", &Actor::part,
                "The child that stands for a part of its model, to move, colour or turn off.")
        .gives_part()
        .method("bounds?", &Actor::tight_bounds,
                "(xmin, xmax, ymin, ymax, zmin, zmax) in the world, with its children.")
        .slot("closed", &Actor::closed,
              "Whether it hides its contents, and keeps what is passed down from them.")
        .method("open!", &open_actor, "Shows its contents.")
        .method("close!", &close_actor, "Hides its contents.")
        .method("contents?", &contents_of, "Its children, but for its own parts and what its mounts hold.")
        .method("container?", &script_container, "The actor that it is in or on, or nil.")
        .method("pass_down: message", &pass_down,
                "Sends \"off!\", or (\"color=\", \"red\"), to all inside it that understand it, as far as "
                "they are open.")
        .method("pick_up: actors", &pick_up_all,
                "Makes them its children, which stay where they are in the world.")
        .method("drop: actors", &drop_each, "Lets them go, where they are, into its own container.")
        .method("add_mount: (name, place)", &add_mount, "Gives it a MOUNT: a named place to hold an actor.")
        .method("mount: name", &mount_of, "One of its mounts.")
        .method("mounts?", &mount_names, "Their names.");
}

}  // namespace oscar::classes
