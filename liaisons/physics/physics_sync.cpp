#include "liaisons/physics/physics_sync.hpp"

#include <fmt/core.h>

#include "classes/scene/scene.hpp"
#include "director/values/budget.hpp"

namespace oscar::liaisons {
namespace {

Pose local_pose(const classes::Actor& actor) {
    return {actor.position(), actor.quaternion()};
}

/// Sets the actor's slots so that it has this pose in the world.
void set_world_pose(classes::Actor& actor, const Pose& pose, const Vec3& scale) {
    const Vec3 own_scale = actor.scale().xyz;
    const classes::Actor* parent = actor.parent().get();
    Pose local = pose;
    if (parent != nullptr || std::min({own_scale.x, own_scale.y, own_scale.z}) < 0) {
        const Mat4 world =
            translation(pose.position) * glm::mat4_cast(pose.rotation) * scaling(scale / own_scale);
        local =
            pose_and_scale(parent != nullptr ? glm::inverse(parent->world_transform()) * world : world).first;
    }
    actor.position.set(local.position - actor.origin() + local.rotation * (own_scale * actor.origin()));
    if (local.rotation != actor.quaternion()) actor.set_quaternion(local.rotation);
}

/// Moves a kinematic body's actor at the velocity that it has been given.
void advance_kinematic(classes::Actor& actor, const Motion& motion, double seconds) {
    if (motion == Motion() || actor.position.is_bound() || actor.rotation.is_bound()) return;
    const auto [pose, scale] = pose_and_scale(actor.world_transform());
    const Vec3 rotation_degrees = glm::degrees(motion.angular_velocity) * seconds;
    const Quat rotation =
        rotation_degrees != Vec3(0)
            ? glm::normalize(rotation_about(glm::normalize(rotation_degrees), glm::length(rotation_degrees)) *
                             pose.rotation)
            : pose.rotation;
    set_world_pose(actor, {pose.position + motion.velocity * seconds, rotation}, scale);
}

}  // namespace

void PhysicsSync::push_actor(classes::Actor& actor, double from, double to) {
    BodyLink& link = links_[actor.serial()];
    auto* body = static_cast<Body*>(actor.own_body());
    link.actor = &actor;
    link.is_present = true;
    const Mat4 transform = actor.world_transform();
    const auto [pose, scale] = pose_and_scale(transform);
    BodyDefinition definition = actor.is_ground() ? Body::ground(scene_.up().unit) : body->definition(scale);
    const bool is_new = link.rigid == nullptr || link.body != body || link.rigid->definition != definition;
    link.body = body;
    link.scale = scale;
    if (is_new) {
        link.rigid = nullptr;
        link.rigid = &simulation_.add_body(actor.serial(), std::move(definition), pose);
    }
    RigidBody& rigid = *link.rigid;

    const bool is_steered = body != nullptr && (body->is_kinematic() || actor.is_carried());
    const bool is_kinematic = is_steered && !actor.is_carried();
    if (body != nullptr && (!is_kinematic || body->last_written_motion != body->motion()))
        body->kinematic_motion = is_kinematic ? body->given_motion() : Motion();
    // Anything else that has just moved the actor takes precedence over its velocity.
    if (is_kinematic && (is_new || local_pose(actor) == link.last_synced_pose))
        advance_kinematic(actor, body->kinematic_motion, to - from);
    const Mat4 goal = is_kinematic ? actor.world_transform() : transform;
    actor.drawn_transform = is_kinematic ? std::optional(goal) : std::nullopt;
    if (is_steered) {
        rigid.move_towards(pose_and_scale(goal).first, from, to);
    } else if (!is_new && (rigid.definition.is_dynamic ? local_pose(actor) != link.last_synced_pose
                                                       : pose != rigid.goal() || rigid.is_moving())) {
        rigid.teleport(pose);
        if (rigid.joints > 0) simulation_.note_teleported(rigid);
        simulation_.wake_all();
    }
    if (body != nullptr) push_motion(link, is_new);
}

void PhysicsSync::push_motion(BodyLink& link, bool is_new) {
    Body& body = *link.body;
    RigidBody& rigid = *link.rigid;
    BodySettings settings = body.settings();
    link.added = std::exchange(body.added_load, {});
    settings.load = settings.load + link.added;
    if (settings != rigid.settings) {
        rigid.settings = std::move(settings);
        if (rigid.definition.is_dynamic)
            rigid.wake();
        else
            simulation_.wake_all();
    }
    Load impulse = std::exchange(body.added_impulse, {});
    if (!rigid.definition.is_dynamic) return;
    if (is_new || body.last_written_motion != body.motion()) {
        rigid.set_motion(body.motion());
        // Impulses from before the body had an actor are not in the slots yet.
        if (std::exchange(body.has_impulse_in_slots, false)) impulse = {};
    }
    body.has_impulse_in_slots = false;
    if (link.added == Load()) impulse = impulse + std::exchange(link.impulse_remainder, {});
    if (impulse != Load()) rigid.add_impulse(impulse);
}

void PhysicsSync::push_joints() {
    std::map<std::uint64_t, Joint*> present;
    for (Joint* joint : scene_.director().kept<Joint>()) {
        const auto [first_actor, second_actor] = joint->actors();
        RigidBody* first = simulation_.body(first_actor->serial());
        RigidBody* second = second_actor != nullptr ? simulation_.body(second_actor->serial()) : nullptr;
        if (first == nullptr || (second_actor != nullptr && second == nullptr)) {
            joint->state.set({.positions = joint->state().positions});
            continue;
        }
        const JointDefinition& definition = joint->definition(*first, second);
        RigidJoint* rigid = simulation_.joint(joint->serial());
        if (rigid == nullptr || rigid->definition != definition || &rigid->first != first ||
            rigid->second != second) {
            try {
                rigid = &simulation_.add_joint(joint->serial(), *first, second, definition,
                                               joint->state().positions);
            } catch (Error& error) {
                error.message = fmt::format("{} cannot hold {}: {}", joint->description(),
                                            first_actor->description(), error.message);
                throw std::move(error).at(joint->made_at());
            }
        }
        rigid->set_drives(joint->drives());
        present[joint->serial()] = joint;
    }
    for (const auto& [id, joint] : std::exchange(joints_, present)) {
        if (!present.contains(id)) simulation_.remove_joint(id);
    }
}

void PhysicsSync::pull_body(BodyLink& link, double fraction, double missing_seconds) {
    const RigidBody& rigid = *link.rigid;
    if (link.body == nullptr) return;
    Body& body = *link.body;
    link.impulse_remainder = link.impulse_remainder + link.added * missing_seconds;
    body.gravity.set(gravity_);
    const bool has_slept = body.is_asleep() && rigid.is_asleep() && link.actor->parent().get() == nullptr;
    body.is_asleep.set(rigid.is_asleep());
    if (rigid.definition.is_dynamic && !has_slept)
        set_world_pose(*link.actor, rigid.pose_at(rigid.is_asleep() ? 1 : fraction), link.scale);
    body.write_motion(
        body.kinematic_motion != Motion()
            ? body.kinematic_motion
            : rigid.motion_at(rigid.definition.is_dynamic && !rigid.is_asleep() ? fraction : 1));
    link.last_synced_pose = local_pose(*link.actor);
}

PhysicsSync::PhysicsSync(classes::Scene& scene) : scene_(scene) {
    simulation_.on_substep = spend_steps;
}

void PhysicsSync::advance(const Simulation::Settings& settings, double from, double to) {
    gravity_ = settings.gravity;
    simulation_.configure(settings);
    for (auto& [id, link] : links_) link.is_present = false;
    for (classes::Actor* actor : scene_.cast_of<classes::Actor>()) {
        if ((!actor->is_ground() && actor->body().get() == nullptr) || !actor->is_shown()) continue;
        try {
            push_actor(*actor, from, to);
        } catch (Error& error) {
            if (error.location.known()) throw;
            error.message = fmt::format("{} cannot be simulated: {}", actor->description(), error.message);
            throw std::move(error).at(actor->made_at());
        }
    }
    std::erase_if(links_, [&](const auto& entry) {
        if (entry.second.is_present) return false;
        entry.second.actor->drawn_transform.reset();
        simulation_.remove_body(entry.first);
        return true;
    });
    push_joints();

    const double reached = simulation_.time();
    try {
        simulation_.advance_to(to);
    } catch (const SimulationFailure& failure) {
        const classes::Actor& culprit = *links_.at(failure.body).actor;
        throw Error(fmt::format("{} {}, at {:.4g} s of the world's time", culprit.description(), failure.what,
                                simulation_.time()))
            .at(culprit.made_at())
            .hint("look for a huge force, speed or stiffness, or masses that differ a millionfold");
    }

    const double fraction = simulation_.fraction_at(to);
    // A child's slots are relative to where its parent has gone.
    std::vector<std::pair<std::size_t, BodyLink*>> by_depth;
    by_depth.reserve(links_.size());
    for (auto& [id, link] : links_)
        by_depth.emplace_back(link.actor->parent().get() != nullptr ? link.actor->ancestry().size() : 0,
                              &link);
    std::stable_sort(by_depth.begin(), by_depth.end(),
                     [](const auto& a, const auto& b) { return a.first < b.first; });
    for (const auto& [depth, link] : by_depth)
        pull_body(*link, fraction, (to - from) - (simulation_.time() - reached));
    for (const auto& [id, joint] : joints_) joint->state.set(simulation_.joint(id)->take_state(fraction));
}

std::vector<ActorTouch> PhysicsSync::take_touches() {
    std::vector<ActorTouch> touches;
    for (Touch& touch : simulation_.take_touches()) {
        const std::array actors{links_.at(touch.bodies.first).actor, links_.at(touch.bodies.second).actor};
        touches.push_back({std::move(touch), actors});
    }
    return touches;
}

void PhysicsSync::finish() {
    for (auto& [id, link] : links_) link.actor->drawn_transform.reset();
}

void PhysicsSync::trace(Tracer& tracer) const {
    tracer.mark(&scene_);
    for (const auto& [id, link] : links_) {
        tracer.mark(link.actor);
        tracer.mark(link.body);
    }
    for (const auto& [id, joint] : joints_) tracer.mark(joint);
}

}  // namespace oscar::liaisons
