#include "liaisons/physics/body.hpp"

#include <fmt/core.h>

#include "classes/scene/scene.hpp"
#include "classes/shapes/compounds.hpp"
#include "director/causes.hpp"
#include "director/native/class_builder.hpp"
#include "director/save_instructions.hpp"
#include "director/saving/saved_script.hpp"
#include "geometry/store/geometry_store.hpp"
#include "liaisons/physics/physics_use.hpp"

namespace oscar::liaisons {

std::string Body::description() const {
    const classes::Actor* owner = actor().get();
    return name().empty() && owner != nullptr ? "the body of " + owner->description() : Object::description();
}

void Body::on_made() {
    director().service<PhysicsUse>().has_bodies = true;
    actor.set({});
    is_asleep.set(false);
    normal_force.set(Vec3(0));
    friction_force.set(Vec3(0));
}

void Body::on_save(SaveInstructions& instructions) const {
    // These velocities only report how the actor was moved. Setting them would keep the body moving.
    if (is_kinematic() && last_written_motion == motion() && kinematic_motion == Motion())
        instructions.omitted_slots.insert(instructions.omitted_slots.end(), {"velocity", "angular_velocity"});
    const Load impulse = has_impulse_in_slots ? Load() : added_impulse;
    for (const auto& [selector, amount] : {std::pair("add_force:", added_load.force),
                                           {"add_torque:", added_load.torque},
                                           {"add_impulse:", impulse.force},
                                           {"add_angular_impulse:", impulse.torque}}) {
        if (amount != Vec3(0)) instructions.send(*this, selector, to_value(director().heap, amount));
    }
}

void Body::trace(Tracer& tracer) const {
    Object::trace(tracer);
    actor.trace(tracer);
}

Motion Body::given_motion() const {
    // Saved objects of version 1 list the velocity at which a kinematic body was last moved.
    const auto is_saved_measurement = [&](const Slot<Vec3>& slot) {
        const auto& source = director().causes()[slot.cause()].span.source;
        return source && source->text.starts_with(saved_script_heading_1);
    };
    return {is_saved_measurement(velocity) ? Vec3(0) : velocity(),
            is_saved_measurement(angular_velocity) ? Vec3(0) : glm::radians(angular_velocity())};
}

std::vector<classes::Part> Body::parts() const {
    std::vector<classes::Part> found;
    for (Object* shape : shapes_().get()) {
        const auto* piece = dynamic_cast<const classes::Piece*>(shape);
        const auto* modeler = dynamic_cast<const classes::Modeler*>(shape);
        if (modeler == nullptr) throw wrong_type("`shapes=`", "modelers and PIECEs", shape).at(made_at());
        found.push_back(piece != nullptr ? piece->part() : classes::Part{modeler});
    }
    return found;
}

bool Body::is_dynamic() const {
    const classes::Actor* owner = actor().get();
    return !is_static_() && !is_kinematic() &&
           (owner == nullptr || !(owner->is_ground() || owner->is_carried()));
}

BodyDefinition Body::ground(const Vec3& up) {
    return {{CollisionShape{.kind = CollisionShape::Kind::plane,
                            .pose = {.rotation = rotation_between({0, 1, 0}, up)}}}};
}

BodyDefinition Body::definition(const Vec3& scale) const {
    const classes::Actor& owner = *actor().get();
    const auto problem = [&](const std::string& what) {
        return Error(fmt::format("the body of {} cannot be simulated: {}", owner.description(), what))
            .at(made_at());
    };
    if (owner.is_skewed()) throw problem("it, or an actor above it, has a `skew` or a `matrix`");
    std::vector<classes::Part> solid = parts();
    if (solid.empty()) solid = owner.parts();
    BodyDefinition result{.is_dynamic = is_dynamic()};
    for (const classes::Part& part : solid) {
        const Recipe recipe = part.modeler->recipe();
        try {
            result.shapes.push_back(collision_shape_of(
                recipe, scaling(scale) * part.placement,
                stand_in_().value_or(result.is_dynamic ? StandIn::pieces : StandIn::mesh),
                director().service<geometry::GeometryStore>(), director().class_state<CollisionMeshCache>()));
        } catch (const Error& error) {
            if (error.location.known()) throw;
            throw problem(error.message);
        }
        if (result.is_dynamic && result.shapes.back().kind == CollisionShape::Kind::plane)
            throw problem("a PLANE has no end, so it cannot fall").hint("give the body `static= true`");
    }
    if (!result.is_dynamic) return result;

    MassProperties& mass = result.mass = mass_of(result.shapes, director().class_state<OverlapCache>());
    if (mass.mass == 0 && !(mass_() && inertia_())) {
        throw problem(solid.empty() ? "it has no shape" : "its mesh is not closed, so it has no volume")
            .hint("give the actor a `modeler=`, or the body `shapes=`, or both `mass=` and `inertia=`");
    }
    const double volume = std::exchange(mass.mass, mass_().value_or(mass.mass * density_()));
    mass.centre = centre_().value_or(mass.centre);
    mass.inertia = inertia_() ? inertia_()->tensor : mass.inertia * (mass.mass / volume);
    if (mass.mass == 0)
        throw problem("its mass is 0").hint("for a body that nothing can move, write `static= true`");
    if (!(mass.mass > 1e-30 && mass.mass < 1e40 && std::isnormal(glm::determinant(mass.inertia))))
        throw problem(fmt::format("its mass, {:.3g}, or its inertia is out of all proportion", mass.mass));
    return result;
}

BodySettings Body::settings() const {
    return {friction_(), rolling_friction_(), bounce_(), damping_(), angular_damping_(), may_sleep_(),
            group_(),    ignores_(),          load()};
}

void Body::write_motion(const Motion& shown) {
    velocity.set(shown.velocity);
    angular_velocity.set(glm::degrees(shown.angular_velocity));
    last_written_motion = motion();
}

MassProperties Body::local_mass_properties() const {
    const classes::Actor* owner = actor().get();
    return owner != nullptr && is_dynamic() ? definition(pose_and_scale(owner->world_transform()).second).mass
                                            : MassProperties();
}

std::optional<MassProperties> Body::mass_in_world() const {
    const MassProperties own = local_mass_properties();
    if (own.mass == 0) return std::nullopt;
    const Pose pose = pose_and_scale(actor().get()->world_transform()).first;
    const Mat3 rotation_matrix = glm::mat3_cast(pose.rotation);
    return MassProperties{own.mass, pose * own.centre,
                          rotation_matrix * own.inertia * glm::transpose(rotation_matrix)};
}

std::pair<double, Vec3> Body::point_mass() const {
    const auto mass = mass_in_world();
    return mass ? std::pair(mass->mass, mass->centre)
                : std::pair(mass_().value_or(0), Vec3(actor().get()->world_transform()[3]));
}

std::optional<double> Body::effective_mass() const {
    if (mass_()) return mass_();
    const double computed = local_mass_properties().mass;
    return computed > 0 ? std::optional(computed) : std::nullopt;
}

std::optional<Vec3> Body::effective_centre() const {
    if (centre_()) return centre_();
    const MassProperties own = local_mass_properties();
    return own.mass > 0 ? std::optional(own.centre) : std::nullopt;
}

std::optional<GivenInertia> Body::effective_inertia() const {
    if (inertia_()) return inertia_();
    const MassProperties own = local_mass_properties();
    return own.mass > 0 ? std::optional(GivenInertia{own.inertia, false}) : std::nullopt;
}

std::optional<GivenInertia> Body::inertia_tensor() const {
    std::optional<GivenInertia> whole = effective_inertia();
    if (whole) whole->is_whole = true;
    return whole;
}

void Body::set_inertia(std::optional<GivenInertia> given) {
    inertia_.set(given ? std::optional(given->checked()) : std::nullopt);
}

void Body::set_density(double given) {
    density_.set(given);
    mass_.set(std::nullopt);
}

Vec3 Body::momentum() const {
    return local_mass_properties().mass * velocity();
}

Vec3 Body::angular_momentum() const {
    const auto mass = mass_in_world();
    return mass
               ? mass->inertia * motion().angular_velocity + glm::cross(mass->centre, mass->mass * velocity())
               : Vec3(0);
}

double Body::kinetic_energy() const {
    const auto mass = mass_in_world();
    const auto [linear, spin] = motion();
    return mass ? (mass->mass * glm::dot(linear, linear) + glm::dot(spin, mass->inertia * spin)) / 2 : 0;
}

double Body::potential_energy() const {
    const auto mass = mass_in_world();
    return mass ? -mass->mass * glm::dot(gravity(), mass->centre) : 0;
}

Load Body::load_at(const Vec3& force, const Vec3& point) const {
    if (actor().get() == nullptr)
        throw Error("this body has no actor yet, so a point cannot be placed on it")
            .hint("give it to an actor first");
    const auto mass = mass_in_world();
    return mass ? Load{force, glm::cross(point - mass->centre, force)} : Load();
}

void Body::add_load(const Load& load) {
    SlotBase::forbid_in_binding("add a force");
    added_load = added_load + load;
}

void Body::apply_impulse(const Load& impulse) {
    SlotBase::forbid_in_binding("add an impulse");
    const auto mass = mass_in_world();
    const bool is_untouched = last_written_motion == motion();
    // A running simulation may be a little ahead of the slots, so it gets the impulse itself, not the result.
    if (!mass || is_untouched) added_impulse = added_impulse + impulse;
    if (!mass) return;
    const Motion kicked{velocity() + impulse.force / mass->mass,
                        motion().angular_velocity + glm::inverse(mass->inertia) * impulse.torque};
    if (!std::isfinite(glm::length(kicked.velocity) + glm::length(kicked.angular_velocity)))
        throw Error("this impulse is too large");
    write_motion(kicked);
    has_impulse_in_slots = has_impulse_in_slots || is_untouched;
    if (!is_untouched) last_written_motion.reset();
}

std::vector<classes::Actor*> solid_actors(const classes::Scene& scene) {
    std::vector<classes::Actor*> actors = scene.cast_of<classes::Actor>();
    std::erase_if(actors, [](const classes::Actor* actor) {
        return (!actor->is_ground() && actor->body().get() == nullptr) || !actor->is_shown();
    });
    return actors;
}

std::vector<Body*> bodies_in(const Director& director, const classes::Scene* scene) {
    std::vector<Body*> found;
    for (const classes::Actor* actor :
         scene != nullptr ? scene->cast_of<classes::Actor>() : director.kept<classes::Actor>()) {
        classes::ActorBody* body = actor->body().is_unresolved() ? nullptr : actor->body().get();
        if (body != nullptr && body->actor().get() == actor && !actor->parent().is_unresolved() &&
            actor->is_shown())
            found.push_back(static_cast<Body*>(body));
    }
    return found;
}

namespace {

Vec3 weight_of(const Body& body) {
    return body.actor().get() != nullptr ? body.point_mass().first * body.gravity() : Vec3(0);
}
Vec3 normal_force_on(const Body& body) {
    return body.normal_force();
}
Vec3 friction_force_on(const Body& body) {
    return body.friction_force();
}
double energy_of(const Body& body) {
    return body.kinetic_energy() + body.potential_energy();
}
classes::Actor* actor_of(const Body& body) {
    return body.actor().get();
}
bool is_asleep(const Body& body) {
    return body.is_asleep();
}

}  // namespace

void declare_body(Director& director) {
    using B = Body;
    ClassBuilder<B>(director, "OBJECT",
                    "Makes an actor solid, and lets physics move it. Vectors are along the world's axes.")
        .slot("mass", &B::mass_, &B::effective_mass, &B::set_mass,
              "Unless set, its volume times its density.", {"kg", not_negative})
        .slot("density", &B::density_, &B::density_, &B::set_density, "Setting it forgets any `mass`.",
              {"kg/m³", not_negative})
        .slot("center_of_mass", &B::centre_, &B::effective_centre, &B::set_centre,
              "Along its actor's axes. Unless set, that of its shapes.")
        .slot("inertia", &B::inertia_, &B::effective_inertia, &B::set_inertia,
              "Its moments, or its whole tensor, along its actor's axes and about its centre of mass. Unless "
              "set, that of its shapes.",
              {"kg m²"})
        .slot("velocity", &B::velocity, "That of its centre of mass.", {"m/s"})
        .slot("angular_velocity", &B::angular_velocity, "Its spin.", {"degrees a second"})
        .slot("force", &B::force_,
              "Acts on its centre of mass until it is changed. A binding is followed within each step.",
              {"N"})
        .slot("torque", &B::torque_, "Acts until it is changed.", {"N m"})
        .slot("friction", &B::friction_, "With nil, the other body's, or else 0.6.",
              {.limits = Limits{0, 1e6}})
        .slot("rolling_friction", &B::rolling_friction_,
              "The torque against rolling, as a share of the load times the radius. With nil, the other "
              "body's, or else 0.",
              {.limits = zero_to_one})
        .slot("bounce", &B::bounce_,
              "The share of its speed that an impact returns. With nil, the other body's, or else 0.",
              {.limits = zero_to_one})
        .slot("damping", &B::damping_, "The rate at which its velocity dies away.", {"1/s", not_negative})
        .slot("angular_damping", &B::angular_damping_, "The rate at which its spin dies away.",
              {"1/s", not_negative})
        .slot("static", &B::is_static_, "Whether it stays wherever its actor is put.")
        .slot("kinematic", &B::is_kinematic,
              "Whether only cues, liaisons or its own `velocity` move its actor, and it pushes others on the "
              "way.")
        .slot("may_sleep", &B::may_sleep_,
              "Whether it costs no time once it has lain still for half a second.")
        .slot("group", &B::group_, "A name that other bodies can list in `ignores`.")
        .slot("ignores", &B::ignores_, "The groups that it passes through.")
        .slot("shapes", &B::shapes_, "Modelers, or PIECEs that place them. Unless set, its actor's modeler.")
        .slot("stand_in", &B::stand_in_,
              "What collides for a MODEL. With nil, convex pieces if it is dynamic, else the mesh.")
        .method("add_force: force", &B::add_force, "Pushes its centre of mass until the next tick.")
        .method("add_force_at: (force, point)", &B::add_force_at, "The same, at a point in the world.")
        .method("add_torque: torque", &B::add_torque, "Twists it until the next tick.")
        .method("add_impulse: impulse", &B::add_impulse, "Changes its momentum at once.")
        .method("add_impulse_at: (impulse, point)", &B::add_impulse_at, "The same, at a point in the world.")
        .method("add_angular_impulse: impulse", &B::add_angular_impulse,
                "Changes its angular momentum at once.")
        .method("inertia_tensor?", &B::inertia_tensor, "Its `inertia` as three rows, with the products.")
        .method("weight?", &weight_of, "The force of the world's gravity on it.")
        .method("normal_force?", &normal_force_on, "With which all that it touches presses on it now.")
        .method("friction_force?", &friction_force_on, "With which all that it touches drags on it now.")
        .method("momentum?", &B::momentum, "Its mass times its velocity.")
        .method("angular_momentum?", &B::angular_momentum, "About the world's origin.")
        .method("kinetic_energy?", &B::kinetic_energy, "Of its motion and its spin.")
        .method("potential_energy?", &B::potential_energy, "In gravity, counted from the world's origin.")
        .method("energy?", &energy_of, "The sum of those two.")
        .method("asleep?", &is_asleep,
                "Whether it has come to rest and is left out until something disturbs it.")
        .method("actor?", &actor_of, "Whose body it is.");
}

}  // namespace oscar::liaisons
