#include "liaisons/physics/ode/contact_manager.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <utility>

#include "liaisons/physics/ode/ode.hpp"
#include "liaisons/physics/ode/overlap.hpp"

namespace oscar::liaisons {
namespace {

constexpr double default_friction = 0.6;

double combined(const std::optional<double>& a, const std::optional<double>& b, double otherwise) {
    return a && b ? std::sqrt(*a * *b) : a.value_or(b.value_or(otherwise));
}

/// The radius on which the first shape rolls.
double rolling_radius(const ContactManifold& manifold) {
    const CollisionShape& shape = manifold.first->shape;
    if (shape.kind == CollisionShape::Kind::cylinder) return shape.size.x;
    if (shape.mesh && shape.mesh->round) return (shape.mesh->bounds.high.x - shape.mesh->bounds.low.x) / 2;
    return std::min(shape.bounding_radius(), manifold.second->shape.bounding_radius());
}

/// Pushing the bodies apart would add a bounce that they should not have, so each goes back by its own
/// fraction of the depth.
void undo_penetration(const ContactManifold& manifold, double seconds) {
    RigidBody& a = *manifold.first->body;
    RigidBody& b = *manifold.second->body;
    const Vec3& normal = manifold.deepest.normal;
    const auto approach_of = [&](const RigidBody& body, double side) {
        const bool can_go_back = body.definition.is_dynamic && body.joints == 0;
        return can_go_back ? std::max(-side * glm::dot(body.motion().velocity, normal), 0.0) : 0.0;
    };
    const double closing = glm::dot(b.motion().velocity - a.motion().velocity, normal);
    const double depth = std::min(manifold.deepest.depth - manifold.slop(), closing * seconds);
    const double total_approach = approach_of(a, 1) + approach_of(b, -1);
    if (depth <= manifold.slop() || total_approach == 0) return;
    for (const auto& [body, side] : {std::pair(&a, 1.0), std::pair(&b, -1.0)}) {
        if (approach_of(*body, side) == 0) continue;
        body->shift(normal * (side * depth * approach_of(*body, side) / total_approach));
        body->was_shifted = true;
    }
}

/// What a kinematic body has leapt into would have been pushed along by now. Pushing it out would throw it.
void carry_along(const ContactManifold& manifold) {
    RigidBody& load = *manifold.first->body;
    const Vec3& normal = manifold.deepest.normal;
    const double depth = std::min(glm::dot(manifold.second->body->leap, normal), manifold.deepest.depth);
    if (depth <= manifold.slop() || load.joints > 0) return;
    load.shift(normal * depth);
    load.was_shifted = true;
}

bool is_stale(const ContactManifold& manifold) {
    return manifold.first->body->was_shifted || manifold.second->body->was_shifted;
}

}  // namespace

double ContactManifold::bounce() const {
    return combined(first->body->settings.bounce, second->body->settings.bounce, 0);
}

double ContactManifold::slop() const {
    const auto size_of = [](const RigidBody& body) {
        return body.thickness > 0 ? body.thickness : body.bounding_radius;
    };
    return 1e-3 * std::min({size_of(*first->body), size_of(*second->body), 1.0});
}

struct ContactManager::Feedback {
    std::deque<dJointFeedback> forces;  // a deque, since ODE keeps pointers to them
    std::size_t used = 0;
};

ContactManager::ContactManager(dxWorld* world, dxSpace* space)
    : world_(world), space_(space), joints_(dJointGroupCreate(0)), feedback_(std::make_unique<Feedback>()) {}

ContactManager::~ContactManager() {
    dJointGroupDestroy(joints_);
}

bool ContactManager::may_collide(const RigidBody& a, const RigidBody& b) const {
    return (a.definition.is_dynamic || b.definition.is_dynamic) && !a.ignores(b) && !b.ignores(a) &&
           (a.joints == 0 || !jointed_pairs.contains(std::minmax(a.id, b.id)));
}

void ContactManager::find_points(ContactManifold& manifold) {
    manifold.begin = points_.size();
    find_overlap(*manifold.first, *manifold.second, points_);
    manifold.end = points_.size();
    if (manifold.begin < manifold.end)
        manifold.deepest = std::ranges::max(points_of(manifold), {}, &ContactPoint::depth);
}

/// A body that is hit wakes all that it rests on within the same step, or it would be driven into them.
void ContactManager::run_narrow_phase() {
    for (bool has_woken = true; has_woken;) {
        has_woken = false;
        std::erase_if(idle_pairs, [&](ContactManifold manifold) {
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
            manifolds.push_back(manifold);
            return true;
        });
    }
}

void ContactManager::detect() {
    manifolds.clear();
    idle_pairs.clear();
    points_.clear();
    // Nothing in here may throw: ODE would keep its space locked.
    dSpaceCollide(space_, this, [](void* self, dGeomID one, dGeomID other) {
        auto& manager = *static_cast<ContactManager*>(self);
        const auto* first = static_cast<const Collider*>(dGeomGetData(one));
        const auto* second = static_cast<const Collider*>(dGeomGetData(other));
        if (!first->body->definition.is_dynamic) std::swap(first, second);
        if (manager.may_collide(*first->body, *second->body)) manager.idle_pairs.push_back({first, second});
    });
    run_narrow_phase();
}

void ContactManager::refresh_shifted() {
    for (ContactManifold& manifold : manifolds) {
        if (is_stale(manifold)) find_points(manifold);
    }
    for (const ContactManifold& manifold : manifolds)
        manifold.first->body->was_shifted = manifold.second->body->was_shifted = false;
    std::erase_if(manifolds, [](const ContactManifold& manifold) { return manifold.begin == manifold.end; });
}

void ContactManager::undo_penetrations(double seconds) {
    for (const ContactManifold& manifold : manifolds) {
        if (!manifold.second->body->definition.is_dynamic && !is_stale(manifold)) carry_along(manifold);
        if (manifold.is_new && manifold.bounce() == 0 && !is_stale(manifold))
            undo_penetration(manifold, seconds);
    }
}

void ContactManager::add_joint(const ContactManifold& manifold, const ContactPoint& point, double step) {
    const bool is_impact = step == 0;
    const double bounce = is_impact ? manifold.bounce() : 0;
    const RigidBody& a = *manifold.first->body;
    const RigidBody& b = *manifold.second->body;
    const Vec3 velocity = manifold.velocity_at(point.position);
    dContact contact{};
    dSurfaceParameters& surface = contact.surface;
    surface.mode = dContactApprox1 | (bounce > 0 ? dContactBounce : 0);
    surface.bounce = bounce;
    surface.mu = combined(a.settings.friction, b.settings.friction, default_friction);

    // ODE limits friction along two axes, so it would be stronger between them. Align one axis with the
    // direction in which the bodies slip, roll or are pulled.
    const Vec3 pull = velocity + step * (a.free_acceleration - b.free_acceleration);
    Vec3 friction_direction = pull - point.normal * glm::dot(pull, point.normal);
    // What slips has no grip across its path, or it would keep its course as on skates. An impact may stop
    // it.
    constexpr double sideways_acceleration = 40;
    const double slip = glm::length(friction_direction);
    if (!is_impact && slip > sideways_acceleration * step) {
        surface.mode |= dContactAxisDep;
        surface.mu2 = surface.mu * sideways_acceleration * step / slip;
    }
    if (const double resistance = combined(a.settings.rolling_friction, b.settings.rolling_friction, 0);
        resistance > 0) {
        const double radius = rolling_radius(manifold);
        surface.mode |= dContactRolling;
        surface.rho = surface.rho2 = surface.rhoN = resistance * radius;
        const Vec3 rolling =
            radius * glm::cross(a.motion().angular_velocity - b.motion().angular_velocity, point.normal);
        if (glm::length(friction_direction) < 0.05 * glm::length(rolling)) friction_direction = rolling;
    }
    if (glm::length(friction_direction) > 1e-12) {
        surface.mode |= dContactFDir1;
        to_ode(glm::normalize(friction_direction), contact.fdir1);
    }
    to_ode(point.position, contact.geom.pos);
    to_ode(point.normal, contact.geom.normal);
    contact.geom.depth = std::max(point.depth - manifold.slop(), 0.0);
    dJointID joint = dJointCreateContact(world_, joints_, &contact);
    dJointAttach(joint, a.ode(), b.is_moving() ? b.ode() : nullptr);
    if (feedback_->used == 0) forces_.clear();
    if (feedback_->used == feedback_->forces.size()) feedback_->forces.emplace_back();
    dJointSetFeedback(joint, &(feedback_->forces[feedback_->used++] = {}));
    forces_.push_back({&manifold, point, velocity});
}

std::span<const ContactForce> ContactManager::take_forces() {
    const std::span taken(forces_.data(), std::exchange(feedback_->used, 0));
    for (std::size_t i = 0; i < taken.size(); ++i) taken[i].force = from_ode(feedback_->forces[i].f1);
    dJointGroupEmpty(joints_);
    return taken;
}

}  // namespace oscar::liaisons
