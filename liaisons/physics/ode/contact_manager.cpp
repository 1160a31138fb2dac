#include "liaisons/physics/ode/contact_manager.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "liaisons/physics/ode/ode.hpp"

namespace oscar::liaisons {
namespace {

constexpr double default_friction = 0.6;
/// Bodies that part for less than this many seconds, as resting ones do, go on with the same touch.
constexpr double min_separation_seconds = 0.02;

BodyPair pair_of(const RigidBody& a, const RigidBody& b) {
    return std::minmax(a.id, b.id);
}

double combined(const std::optional<double>& a, const std::optional<double>& b, double otherwise) {
    return a && b ? std::sqrt(*a * *b) : a.value_or(b.value_or(otherwise));
}

/// The penetration that is left uncorrected, so that a resting contact is not lost and found at each step.
double slop_between(const RigidBody& a, const RigidBody& b) {
    return 1e-3 * std::min({a.thickness > 0 ? a.thickness : a.bounding_radius,
                            b.thickness > 0 ? b.thickness : b.bounding_radius, 1.0});
}

Vec3 acceleration_of(const RigidBody& body, const Vec3& gravity) {
    return body.definition.is_dynamic
               ? gravity + from_ode(dBodyGetForce(body.ode())) / body.definition.mass.mass
               : Vec3(0);
}

Vec3 tangential_part(const Vec3& vector, const Vec3& normal) {
    return vector - normal * glm::dot(vector, normal);
}

/// ODE's restitution ignores gravity over the step, and over the penetration that was undone. This returns
/// the coefficient that still leaves `bounce` squared of the energy.
double corrected_restitution(double bounce, double speed, double normal_acceleration, double undone_depth,
                             double step) {
    const double at_surface = std::max(speed * speed - 2 * normal_acceleration * undone_depth, 0.0);
    const double leaving =
        std::sqrt(normal_acceleration * normal_acceleration * step * step + bounce * bounce * at_surface) -
        normal_acceleration * step;
    return std::clamp(leaving / speed, 0.0, 1.0);
}

}  // namespace

struct ContactManager::Feedback {
    std::deque<dJointFeedback> forces;  // a deque, since ODE keeps pointers to them
    std::size_t used = 0;
};

ContactManager::ContactManager(dxWorld* world, dxSpace* space)
    : world_(world), space_(space), joints_(dJointGroupCreate(0)), feedback_(std::make_unique<Feedback>()) {}

ContactManager::~ContactManager() {
    dJointGroupDestroy(joints_);
}

void ContactManager::add_candidate(const Collider* first, const Collider* second) {
    if (!first->body->definition.is_dynamic) std::swap(first, second);
    const RigidBody& a = *first->body;
    const RigidBody& b = *second->body;
    if (!a.definition.is_dynamic || a.ignores(b) || b.ignores(a) ||
        (a.joints > 0 && jointed_pairs.contains(pair_of(a, b))))
        return;
    candidates_.push_back({first, second});
}

void ContactManager::find_points(ContactManifold& manifold) {
    manifold.begin = points_.size();
    find_overlap(*manifold.first, *manifold.second, points_);
    manifold.end = points_.size();
}

/// A body that is hit wakes all that it rests on within the same step, or it would be driven into them.
void ContactManager::run_narrow_phase() {
    for (bool has_woken = true; has_woken;) {
        has_woken = false;
        std::erase_if(candidates_, [&](ContactManifold manifold) {
            RigidBody& a = *manifold.first->body;
            RigidBody& b = *manifold.second->body;
            if (!a.is_moving() && !b.is_moving()) return false;
            find_points(manifold);
            if (manifold.begin == manifold.end) return true;
            for (RigidBody* body : {&a, &b}) {
                if (body->is_asleep()) {
                    body->wake();
                    has_woken = true;
                }
            }
            manifolds_.push_back(manifold);
            return true;
        });
    }
}

/// An impact is found up to a step late. Pushing the bodies apart would add a bounce that they should not
/// have, so each goes back by its own fraction of the depth.
void ContactManager::undo_penetration(ContactManifold& manifold, double step) {
    RigidBody& a = *manifold.first->body;
    RigidBody& b = *manifold.second->body;
    const ContactPoint& deepest =
        *std::max_element(&points_[manifold.begin], points_.data() + manifold.end,
                          [](const auto& x, const auto& y) { return x.depth < y.depth; });
    const auto approach_of = [&](const RigidBody& body, double side) {
        const bool can_go_back = body.definition.is_dynamic && body.joints == 0;
        return can_go_back ? std::max(-side * glm::dot(body.motion().velocity, deepest.normal), 0.0) : 0.0;
    };
    const double closing = glm::dot(b.motion().velocity - a.motion().velocity, deepest.normal);
    const double depth = std::min(deepest.depth - slop_between(a, b), closing * step);
    const double total_approach = approach_of(a, 1) + approach_of(b, -1);
    if (depth <= slop_between(a, b) || total_approach == 0) return;
    manifold.undone_depth = depth;
    manifold.undone_seconds = depth / closing;
    for (const auto& [body, side] : {std::pair(&a, 1.0), std::pair(&b, -1.0)}) {
        if (approach_of(*body, side) == 0) continue;
        body->shift(deepest.normal * (side * depth * approach_of(*body, side) / total_approach));
        body->was_shifted = true;
    }
}

void ContactManager::add_joints(ContactManifold& manifold, double step, const Vec3& gravity) {
    RigidBody& a = *manifold.first->body;
    RigidBody& b = *manifold.second->body;
    a.has_contact = b.has_contact = true;
    if (manifold.begin == manifold.end) return;
    const Vec3 acceleration = acceleration_of(a, gravity) - acceleration_of(b, gravity);
    const double bounce = combined(a.settings.bounce, b.settings.bounce, 0);
    const double slop = slop_between(a, b);
    dContact contact{};
    dSurfaceParameters& surface = contact.surface;
    surface.mu = combined(a.settings.friction, b.settings.friction, default_friction);
    const double radius =
        std::min(manifold.first->shape->bounding_radius(), manifold.second->shape->bounding_radius());
    const bool is_cylinder = manifold.first->shape->kind == CollisionShape::Kind::cylinder;
    surface.rho = combined(a.settings.rolling_friction, b.settings.rolling_friction, 0) *
                  (is_cylinder ? manifold.first->shape->size.x : radius);
    if (const double normal_gravity = glm::dot(gravity, points_[manifold.begin].normal);
        b.definition.is_dynamic && std::abs(normal_gravity) > 0.5 * glm::length(gravity)) {
        const double ratio = a.definition.mass.mass / b.definition.mass.mass;
        max_mass_ratio_ = std::max(max_mass_ratio_, normal_gravity < 0 ? ratio : 1 / ratio);
    }
    manifold.first_joint = feedback_->used;
    for (std::size_t i = manifold.begin; i < manifold.end; ++i) {
        const ContactPoint& point = points_[i];
        const Vec3 velocity = a.velocity_at(point.position) - b.velocity_at(point.position);
        const double speed = -glm::dot(velocity, point.normal);
        manifold.speed = std::max(manifold.speed, speed);
        surface.mode = dContactApprox1 | (surface.rho > 0 ? dContactRolling : 0);

        // ODE limits friction along two axes, so it would be stronger between them. Align one axis with the
        // direction in which the bodies slip, roll or are pulled.
        Vec3 friction_direction = tangential_part(velocity + step * acceleration, point.normal);
        const Vec3 rolling =
            radius * glm::cross(a.motion().angular_velocity - b.motion().angular_velocity, point.normal);
        if (surface.rho > 0 && glm::length(friction_direction) < 0.05 * glm::length(rolling))
            friction_direction = rolling;
        if (glm::length(friction_direction) > 1e-12) {
            surface.mode |= dContactFDir1;
            to_ode(glm::normalize(friction_direction), contact.fdir1);
        }

        // What gravity alone gives in a few steps is no impact.
        const double normal_acceleration = -glm::dot(acceleration, point.normal);
        if (bounce > 0 &&
            speed > 4 * step * std::max(std::abs(normal_acceleration), 0.05 * glm::length(gravity)) + 1e-9) {
            surface.mode |= dContactBounce;
            surface.bounce = corrected_restitution(bounce, speed, normal_acceleration, manifold.undone_depth,
                                                   step + manifold.undone_seconds);
            manifold.bounces = true;
        }
        to_ode(point.position, contact.geom.pos);
        to_ode(point.normal, contact.geom.normal);
        contact.geom.depth = std::max(point.depth - slop, 0.0);
        dJointID joint = dJointCreateContact(world_, joints_, &contact);
        dJointAttach(joint, a.ode(), b.is_moving() ? b.ode() : nullptr);
        if (feedback_->used == feedback_->forces.size()) feedback_->forces.emplace_back();
        dJointSetFeedback(joint, &(feedback_->forces[feedback_->used++] = {}));
    }
}

void ContactManager::prepare_step(double time, double step, const Vec3& gravity) {
    manifolds_.clear();
    candidates_.clear();
    points_.clear();
    feedback_->used = 0;
    max_mass_ratio_ = 0;
    // Nothing in here may throw: ODE would keep its space locked.
    dSpaceCollide(space_, this, [](void* self, dGeomID first, dGeomID second) {
        static_cast<ContactManager*>(self)->add_candidate(static_cast<const Collider*>(dGeomGetData(first)),
                                                          static_cast<const Collider*>(dGeomGetData(second)));
    });
    run_narrow_phase();
    for (ContactManifold& manifold : manifolds_) {
        PairHistory& history = histories_[pair_of(*manifold.first->body, *manifold.second->body)];
        const bool is_stale = manifold.first->body->was_shifted || manifold.second->body->was_shifted;
        if (history.last_overlap < last_time_ && !is_stale) undo_penetration(manifold, time - last_time_);
        history.last_overlap = time;
    }
    for (ContactManifold& manifold : manifolds_) {
        if (manifold.first->body->was_shifted || manifold.second->body->was_shifted) find_points(manifold);
        add_joints(manifold, step, gravity);
    }
}

int ContactManager::iterations_needed() const {
    constexpr double max_iterations = 5000;
    constexpr double max_work = 200'000;  // iterations times points, so that a large heap stays quick
    return static_cast<int>(
        std::min({3 * max_mass_ratio_, max_iterations, max_work / static_cast<double>(points_.size() + 1)}));
}

void ContactManager::report(PairHistory& history, double time, double step) {
    const bool is_new = time - history.last_pressure > min_separation_seconds + step;
    history.last_pressure = time;
    if (is_new || history.report == 0) {
        Touch& touch = touches_.emplace_back(history.resting);
        touch.is_new = is_new;
        touch.time = time;
        touch.impulse = 0;
        history.report = touches_.size();
    }
    touches_[history.report - 1].impulse += history.resting.impulse * step;
}

void ContactManager::finish_step(double time, double step) {
    for (const ContactManifold& manifold : manifolds_) {
        double force = 0;
        for (std::size_t i = manifold.begin; i < manifold.end; ++i)
            force += glm::dot(from_ode(feedback_->forces[manifold.first_joint + i - manifold.begin].f1),
                              points_[i].normal);
        if (!(force > 0)) continue;
        // Advance the bodies by the time that was undone, or each bounce would be late by part of a step.
        for (RigidBody* body : {manifold.first->body, manifold.second->body}) {
            if (!manifold.bounces || !body->definition.is_dynamic || body->joints > 0) continue;
            const Vec3 normal = points_[manifold.begin].normal;
            body->shift(normal * (glm::dot(body->motion().velocity, normal) * manifold.undone_seconds));
        }
        const BodyPair pair = pair_of(*manifold.first->body, *manifold.second->body);
        PairHistory& history = histories_[pair];
        Touch& touch = history.resting;
        touch.bodies = pair;
        touch.normal = points_[manifold.begin].normal * (pair.first == manifold.first->body->id ? 1.0 : -1.0);
        touch.speed = manifold.speed;
        touch.impulse = force;
        touch.points.clear();
        for (std::size_t i = manifold.begin; i < manifold.end; ++i)
            touch.points.push_back(points_[i].position);
        report(history, time, step);
    }
    for (const ContactManifold& manifold : candidates_) {
        const auto found = histories_.find(pair_of(*manifold.first->body, *manifold.second->body));
        if (found == histories_.end() || found->second.last_pressure == time) continue;
        if (time - found->second.last_pressure > min_separation_seconds + step) continue;
        found->second.last_overlap = time;
        report(found->second, time, step);
    }
    dJointGroupEmpty(joints_);
    last_time_ = time;
}

std::vector<Touch> ContactManager::take_touches(double time) {
    std::erase_if(histories_, [&](const auto& entry) {
        return entry.second.last_overlap < std::min(last_time_, time - 2 * min_separation_seconds);
    });
    for (auto& [pair, history] : histories_) history.report = 0;
    return std::exchange(touches_, {});
}

}  // namespace oscar::liaisons
