#include "liaisons/physics/physics_sync.hpp"

#include <fmt/core.h>

#include "classes/controls/held_body.hpp"
#include "classes/scene/moment_sampler.hpp"
#include "classes/scene/scene.hpp"
#include "director/values/budget.hpp"

namespace oscar::liaisons {
namespace {

Pose local_pose(const classes::Actor& actor) {
    return {actor.position(), actor.quaternion()};
}

bool has_bound_pose(const classes::Actor* actor) {
    for (; actor != nullptr; actor = actor->parent().get()) {
        if (actor->position.is_bound() || actor->rotation.is_bound()) return true;
    }
    return false;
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

void PhysicsSync::push_steering(BodyLink& link, bool is_new) const {
    classes::Actor& actor = *link.actor;
    const bool is_kinematic = !actor.is_carried();
    const Pose before = local_pose(actor);
    // Anything else that has just moved the actor takes precedence over its velocity.
    if (is_kinematic && (is_new || before == link.last_synced_pose))
        advance_kinematic(actor, link.body->kinematic_motion, tick_.to - tick_.from);
    if (local_pose(actor) != before) link.last_placement = {actor.position(), actor.rotation()};
    const Mat4 transform = actor.world_transform();
    if (is_kinematic) actor.drawn_transform = transform;
    const Pose goal = pose_and_scale(transform).first;
    RigidBody& rigid = *link.rigid;
    const auto by_clock = clock_courses_.find(actor.serial());
    const auto by_cue = cue_courses_.find(actor.serial());
    if (by_clock != clock_courses_.end()) {
        if (is_new) rigid.teleport(by_clock->second.front());
        rigid.move_through(poses_between(rigid.goal(), by_clock->second.back(), by_clock->second), tick_.from,
                           tick_.to);
    } else if (by_cue != cue_courses_.end() && is_kinematic && !is_new) {
        rigid.move_through(poses_between(rigid.goal(), goal, by_cue->second), tick_.from, tick_.to);
    } else if (tick_.to > tick_.from || goal != rigid.goal()) {
        // While time stands, it keeps the velocity that it had.
        rigid.move_through({&goal, 1}, tick_.from, tick_.to);
    }
}

void PhysicsSync::look_ahead_at_clocks(int legs) {
    std::vector<const classes::Actor*> actors;
    for (const Body* body : bodies_) {
        const classes::Actor* actor = body->actor().get();
        if (legs > 0 && body->is_kinematic() && !actor->is_carried() && has_bound_pose(actor))
            actors.push_back(actor);
    }
    clock_courses_ = courses_of(actors, legs, [&](double fraction) {
        scene_.time.set(tick_.scene_time + fraction * tick_.scene_seconds);
        show_time_(std::lerp(tick_.from, tick_.to, fraction));
    });
}

void PhysicsSync::look_ahead_at_cues(int legs) {
    std::vector<const classes::Actor*> actors;
    for (const BodyLink* link : parents_first_) {
        const bool is_put = link->actor->drawn_transform && !link->last_placement && link->rigid->is_moving();
        if (legs > 0 && is_put && !clock_courses_.contains(link->actor->serial()))
            actors.push_back(link->actor);
    }
    cue_courses_ =
        courses_of(actors, legs, [&](double fraction) { classes::go_to_moment(scene_, fraction); });
}

void PhysicsSync::push_actor(classes::Actor& actor) {
    BodyLink& link = links_[actor.serial()];
    auto* body = static_cast<Body*>(actor.own_body());
    link.actor = &actor;
    link.is_present = true;
    const auto [pose, scale] = pose_and_scale(actor.world_transform());
    BodyDefinition definition = actor.is_ground() ? Body::ground(scene_.up().unit) : body->definition(scale);
    const bool is_new = link.rigid == nullptr || link.body != body || link.rigid->definition != definition;
    link.body = body;
    link.scale = scale;
    if (is_new) {
        link.rigid = nullptr;
        link.shown_pose.reset();
        link.rigid = &simulation_.add_body(actor.serial(), std::move(definition), pose);
    }
    RigidBody& rigid = *link.rigid;

    const bool is_steered = body != nullptr && (body->is_kinematic() || actor.is_carried());
    const bool is_kinematic = is_steered && !actor.is_carried();
    if (body != nullptr && (!is_kinematic || body->last_written_motion != body->motion()))
        body->kinematic_motion = is_kinematic ? body->given_motion() : Motion();
    actor.drawn_transform.reset();
    link.last_placement.reset();
    if (is_steered) {
        push_steering(link, is_new);
    } else if (!is_new && (rigid.definition.is_dynamic ? local_pose(actor) != link.last_synced_pose
                                                       : pose != rigid.goal() || rigid.is_moving())) {
        rigid.teleport(pose);
        link.shown_pose.reset();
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
    if (std::exchange(link.given_load, settings.load) != settings.load) has_new_loads_ = true;
    settings.load = forces_.has_load_of(body) ? link.added : settings.load + link.added;
    if (forces_.disturbs(body)) settings.may_sleep = false;
    if (settings != rigid.settings) {
        rigid.settings = std::move(settings);
        rigid.was_changed = true;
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
        const auto ends = joint->ends_in(simulation_);
        if (!ends) {
            joint->state.set({.positions = joint->state().positions});
            continue;
        }
        const auto [first, second] = *ends;
        const JointDefinition definition = joint->definition(*first, second);
        RigidJoint* rigid = simulation_.joint(joint->serial());
        if (rigid == nullptr || rigid->definition != definition || &rigid->first != first ||
            rigid->second != second) {
            try {
                rigid = &simulation_.add_joint(joint->serial(), *first, second, definition,
                                               joint->state().positions);
            } catch (Error& error) {
                error.message = fmt::format("{} cannot hold {}: {}", joint->description(),
                                            joint->actors()[0]->description(), error.message);
                throw std::move(error).at(joint->made_at());
            }
        }
        rigid->set_drives(joint->drives(definition));
        present[joint->serial()] = joint;
    }
    for (const auto& [id, joint] : std::exchange(joints_, present)) {
        if (!present.contains(id)) simulation_.remove_joint(id);
    }
}

void PhysicsSync::push_actors(const std::vector<classes::Actor*>& actors) {
    for (auto& [id, link] : links_) link.is_present = false;
    for (classes::Actor* actor : actors) {
        try {
            push_actor(*actor);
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
    // A child's slots are relative to where its parent has gone.
    parents_first_.clear();
    for (auto& [id, link] : links_) {
        if (link.body != nullptr) parents_first_.push_back(&link);
    }
    const auto children = std::ranges::stable_partition(
        parents_first_, [](const BodyLink* link) { return link->actor->parent().get() == nullptr; });
    std::ranges::stable_sort(children, {},
                             [](const BodyLink* link) { return link->actor->ancestry().size(); });
}

PhysicsSync::PhysicsSync(classes::Scene& scene, const SlotBase& time, std::function<void(double)> show_time)
    : scene_(scene),
      time_(time),
      show_time_(std::move(show_time)),
      forces_(scene.director(),
              {[this] { return state_slots(); }, [this](double when) { show_state(when); }, &scene.time,
               [this](double when) {
                   const double fraction = (when - tick_.from) / (tick_.to - tick_.from);
                   scene_.time.set(tick_.scene_time + fraction * tick_.scene_seconds);
               }}) {
    simulation_.on_substep = spend_steps;
}

std::vector<const SlotBase*> PhysicsSync::state_slots() const {
    std::vector<const SlotBase*> slots{&time_, &scene_.director().class_state<WorldClock>().time};
    for (const Body* body : bodies_) {
        const classes::Actor& actor = *body->actor().get();
        slots.insert(slots.end(),
                     {&actor.position, &actor.rotation, body->motion_slots()[0], body->motion_slots()[1]});
    }
    for (const Joint* joint : scene_.director().kept<Joint>()) slots.push_back(&joint->state);
    return slots;
}

void PhysicsSync::push(const Simulation::Settings& settings, const Tick& tick) {
    tick_ = tick;
    gravity_ = settings.gravity;
    simulation_.configure(settings);
    const std::vector<classes::Actor*> actors = solid_actors(scene_);
    bodies_.clear();
    for (classes::Actor* actor : actors) {
        if (classes::ActorBody* body = actor->own_body()) bodies_.push_back(static_cast<Body*>(body));
    }
    // It takes four legs to tell a curve from a corner.
    const double steps = std::ceil((tick.to - tick.from) / settings.step - 1e-6);
    const int legs = tick.to > tick.from ? static_cast<int>(std::clamp(steps, 4.0, 256.0)) : 0;
    look_ahead_at_clocks(legs);
    forces_.survey(bodies_);
    push_actors(actors);
    look_ahead_at_cues(legs);
    push_joints();
    const auto& held = scene_.director().class_state<classes::HeldBody>();
    simulation_.mouse_joint.reset();
    if (RigidBody* rigid = simulation_.body(held.actor); rigid != nullptr && rigid->definition.is_dynamic) {
        const Pose first = pose_and_scale(held.first_transform).first;
        simulation_.mouse_joint = {rigid,          first.apply_inverse(held.first_grip),
                                   first.rotation, held.from,
                                   held.to,        {tick.from, tick.to},
                                   held.max_force};
    }
    simulation_.set_varying_loads(forces_.loads_in(simulation_));
    reached_ = simulation_.time();
}

void PhysicsSync::advance_to(double time) {
    const auto restore_scene_time = [&] {
        if (scene_.time() != tick_.scene_time) scene_.time.set(tick_.scene_time);
    };
    try {
        simulation_.advance_to(time);
    } catch (const SimulationFailure& failure) {
        restore_scene_time();
        const classes::Actor& culprit = *links_.at(failure.body).actor;
        throw Error(fmt::format("{} {}, at {:.4g} s of the world's time", culprit.description(), failure.what,
                                simulation_.time()))
            .at(culprit.made_at())
            .hint("look for a huge force, speed or stiffness, or masses that differ a millionfold");
    } catch (const Error&) {
        restore_scene_time();
        throw;
    }
    restore_scene_time();
}

void PhysicsSync::show_body(BodyLink& link, double time) const {
    const RigidBody& rigid = *link.rigid;
    classes::Actor& actor = *link.actor;
    const BodyState state = rigid.is_asleep() ? rigid.state() : simulation_.state_of(rigid, time);
    const Pose pose = rigid.pose_in(state);
    if (rigid.definition.is_dynamic) {
        const bool has_slept =
            rigid.is_asleep() && link.shown_pose == pose && actor.parent().get() == nullptr;
        if (!has_slept) set_world_pose(actor, pose, link.scale);
        link.shown_pose = pose;
    } else if (link.last_placement && time == tick_.to) {
        actor.position.set(link.last_placement->first);
        actor.rotation.set(link.last_placement->second);
    } else if (link.last_placement) {
        set_world_pose(actor, pose, link.scale);
    }
    if (actor.drawn_transform) {
        const Pose& drawn = time == tick_.to ? rigid.goal() : pose;
        actor.drawn_transform =
            translation(drawn.position) * glm::mat4_cast(drawn.rotation) * scaling(link.scale);
    }
    link.body->write_motion(link.body->kinematic_motion != Motion() ? link.body->kinematic_motion
                                                                    : state.motion);
}

void PhysicsSync::show_state(double time) {
    show_time_(time);
    for (BodyLink* link : parents_first_) show_body(*link, time);
    for (const auto& [id, joint] : joints_)
        joint->state.set(simulation_.state_of(*simulation_.joint(id), time));
}

std::vector<ActorTouch> PhysicsSync::with_actors(std::span<const Touch> touches) const {
    std::vector<ActorTouch> found;
    found.reserve(touches.size());
    for (const Touch& touch : touches) {
        const auto first = links_.find(touch.bodies.first);
        const auto second = links_.find(touch.bodies.second);
        if (first != links_.end() && second != links_.end())
            found.push_back({touch, {first->second.actor, second->second.actor}});
    }
    return found;
}

std::vector<ActorTouch> PhysicsSync::stop_at(double time) {
    advance_to(time);
    show_state(time);
    std::vector<ActorTouch> touches = with_actors(simulation_.bearing_at(time));
    for (ActorTouch& one : touches) {
        one.touch.time = time;
        one.touch.impulse = 0;
    }
    return touches;
}

std::vector<ActorTouch> PhysicsSync::pull() {
    advance_to(tick_.to);
    show_state(tick_.to);
    const double missing_seconds = (tick_.to - tick_.from) - (simulation_.time() - reached_);
    for (BodyLink* link : parents_first_) {
        link->impulse_remainder = link->impulse_remainder + link->added * missing_seconds;
        link->last_synced_pose = local_pose(*link->actor);
        link->body->gravity.set(gravity_);
        link->body->is_asleep.set(link->rigid->is_asleep());
    }
    return with_actors(simulation_.take_touches(tick_.to));
}

bool PhysicsSync::take_changes() {
    const bool has_new_loads = std::exchange(has_new_loads_, false);
    return simulation_.take_changes() || has_new_loads;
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
