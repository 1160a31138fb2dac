#include "liaisons/physics/ode/simulation.hpp"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <utility>

#include "base/error.hpp"
#include "liaisons/physics/ode/ode_world.hpp"

namespace oscar::liaisons {
namespace {

/// ODE's own handlers end the process.
void start_ode() {
    static const bool has_started = [] {
        const auto throw_ode_error = [](int, const char* format, va_list values) {
            std::array<char, 200> text{};
            std::vsnprintf(text.data(), text.size(), format, values);
            throw Error(std::string("ODE gave up: ") + text.data());
        };
        dSetDebugHandler(throw_ode_error);
        dSetErrorHandler(throw_ode_error);
        dSetMessageHandler([](int, const char*, va_list) {});
        return dInitODE2(0) != 0;
    }();
    if (!has_started || dAllocateODEDataForThread(dAllocateMaskAll) == 0) throw Error("ODE could not start");
}

std::vector<std::shared_ptr<void>>& never_freed() {
    static auto* const kept = new std::vector<std::shared_ptr<void>>();
    return *kept;
}

}  // namespace

Simulation::Simulation() {
    start_ode();
    ode_ = std::make_unique<Ode>();
    contacts_ = std::make_unique<ContactManager>(ode_->world, ode_->space);
    impacts_.emplace(*contacts_, touches_, [this](auto contacts) { return solve_impact(contacts); });
}

Simulation::~Simulation() {
    if (!ode_->is_broken) return;
    // ODE was left half-way through something, and would abort in freeing any of this.
    std::vector<std::shared_ptr<void>>& leaked = never_freed();
    for (auto& [id, joint] : joints_) leaked.emplace_back(std::move(joint));
    for (auto& [id, body] : bodies_) leaked.emplace_back(std::move(body));
    leaked.emplace_back(std::move(contacts_));
    leaked.emplace_back(std::move(ode_));
}

void Simulation::configure(const Settings& settings) {
    if (settings.step != settings_.step) {
        start_time_ = time();
        steps_ = 0;
    }
    if (settings.gravity != settings_.gravity) wake_all();
    settings_ = settings;
    impacts_->gravity = glm::length(settings.gravity);
    with_xyz(dWorldSetGravity, ode_->world, settings.gravity);

    // Bodies that overlap part no faster than they would hop, so they are never thrown apart.
    constexpr double seconds_of_falling = 0.02;
    dWorldSetContactMaxCorrectingVel(ode_->world,
                                     seconds_of_falling * std::max(glm::length(settings.gravity), 9.81));
}

RigidBody* Simulation::body(std::uint64_t id) const {
    const auto found = bodies_.find(id);
    return found != bodies_.end() ? found->second.get() : nullptr;
}

RigidBody& Simulation::add_body(std::uint64_t id, BodyDefinition definition, const Pose& pose) {
    remove_body(id);
    if (!definition.is_dynamic) wake_all();
    has_new_members_ = true;
    // The flag stays set if ODE throws.
    ode_->is_broken = true;
    RigidBody& added = *(
        bodies_[id] = std::make_unique<RigidBody>(ode_->world, ode_->space, id, std::move(definition), pose));
    ode_->is_broken = false;
    if (added.definition.is_dynamic) added.free_acceleration = settings_.gravity;
    return added;
}

void Simulation::remove_body(std::uint64_t id) {
    const RigidBody* removed = body(id);
    if (removed == nullptr) return;
    std::vector<std::uint64_t> held;
    for (const auto& [joint_id, joint] : joints_) {
        if (&joint->first == removed || joint->second == removed) held.push_back(joint_id);
    }
    for (const std::uint64_t joint_id : held) remove_joint(joint_id);
    bodies_.erase(id);
    has_new_members_ = true;
    wake_all();
}

RigidJoint* Simulation::joint(std::uint64_t id) const {
    const auto found = joints_.find(id);
    return found != joints_.end() ? found->second.get() : nullptr;
}

RigidJoint& Simulation::add_joint(std::uint64_t id, RigidBody& first, RigidBody* second,
                                  const JointDefinition& definition, const Vec3& positions) {
    remove_joint(id);
    has_new_members_ = true;
    ode_->is_broken = true;
    RigidJoint& added =
        *(joints_[id] = std::make_unique<RigidJoint>(ode_->world, first, second, definition, positions));
    ode_->is_broken = false;
    if (second != nullptr && !definition.lets_bodies_collide)
        contacts_->jointed_pairs.insert(std::minmax(first.id, second->id));
    return added;
}

void Simulation::remove_joint(std::uint64_t id) {
    const RigidJoint* removed = joint(id);
    if (removed == nullptr) return;
    if (removed->second != nullptr && !removed->definition.lets_bodies_collide)
        contacts_->jointed_pairs.erase(
            contacts_->jointed_pairs.find(std::minmax(removed->first.id, removed->second->id)));
    joints_.erase(id);
    has_new_members_ = true;
}

/// ODE's exact solver keeps a light link on a long arm from trembling. But it fails where constraints are
/// redundant, as loops and contacts do, and its time grows with the cube of their number.
bool Simulation::joints_make_small_tree() const {
    constexpr std::size_t max_joints = 20;
    if (joints_.empty() || joints_.size() > max_joints) return false;
    std::map<const RigidBody*, const RigidBody*> joined_to;
    const auto root_of = [&](const RigidBody* body) {
        if (body != nullptr && !body->definition.is_dynamic) body = nullptr;  // all that is immovable is one
        while (joined_to.contains(body)) body = joined_to[body];
        return body;
    };
    for (const auto& [id, joint] : joints_) {
        if (joint->definition.kind == JointDefinition::Kind::spring) continue;
        const RigidBody* first = root_of(&joint->first);
        const RigidBody* second = root_of(joint->second);
        if (first == second) return false;
        joined_to[first] = second;
    }
    return true;
}

void Simulation::guarded(const std::function<void()>& work) {
    try {
        work();
    } catch (const Error& error) {
        if (error.kind != Error::Kind::plain) throw;
        ode_->is_broken = true;
        const auto magnitude = [](const auto& entry) {
            const Motion motion = entry.second->motion();
            const double sum = glm::length(motion.velocity) + glm::length(motion.angular_velocity) +
                               glm::length(entry.second->settings.load.force);
            return std::isnan(sum) ? infinity : sum;
        };
        const auto worst =
            std::max_element(bodies_.begin(), bodies_.end(),
                             [&](const auto& a, const auto& b) { return magnitude(a) < magnitude(b); });
        throw SimulationFailure{worst->first, "has blown the simulation up (" + error.message + ")"};
    }
}

void Simulation::take_stock() {
    if (std::exchange(has_new_members_, false)) {
        body_list_.clear();
        joint_list_.clear();
        for (const auto& [id, body] : bodies_) body_list_.push_back(body.get());
        for (const auto& [id, joint] : joints_) joint_list_.push_back(joint.get());
        is_tree_ = joints_make_small_tree();
        presolver_.arrange(joint_list_);
        was_changed_ = true;
        has_fresh_contacts_ = false;
    }
    const bool wakes = std::exchange(must_wake_, false);
    for (RigidBody* body : body_list_) {
        if (!body->is_sane())
            throw SimulationFailure{body->id, "is too fast or too far away to be simulated"};
        if (wakes && body->is_asleep()) body->wake();
        if (!std::exchange(body->was_changed, false) && !wakes) continue;
        was_changed_ = true;
        has_fresh_contacts_ = false;
    }
}

bool Simulation::take_changes() {
    return std::exchange(was_changed_, false);
}

BodyState Simulation::state_of(const RigidBody& body, double when) const {
    if (body.trial) return *body.trial;
    return body.definition.is_dynamic && when > now() - time_epsilon ? body.state() : body.state_at(when);
}

JointState Simulation::state_of(const RigidJoint& joint, double when) const {
    if (when < now() - time_epsilon) return joint.state_at(when);
    return joint.state_after(when > now() + time_epsilon ? when - now() : 0);
}

std::span<const Touch> Simulation::bearing_at(double when) const {
    return touches_.bearing_at(when - time_epsilon);
}

std::vector<Touch> Simulation::take_touches(double when) {
    return touches_.take_touches(when + time_epsilon);
}

}  // namespace oscar::liaisons
