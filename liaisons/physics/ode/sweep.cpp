#include "liaisons/physics/ode/sweep.hpp"

#include <algorithm>
#include <cmath>

#include "liaisons/physics/ode/prisms.hpp"

namespace oscar::liaisons {
namespace {

constexpr double safe_fraction = 0.8;
/// What moves by less than these parts of its thickness in a step can miss only a graze that hardly turns it.
constexpr double sphere_graze_fraction = 0.01;
constexpr double prism_graze_fraction = 0.05;

struct SweptBody {
    const RigidBody* body;
    Vec3 displacement;
    double angular_sweep;  ///< How far rotation can move its surface.
    Bounds bounds;
};

const Collider* as_prism(const RigidBody& body) {
    const Collider* only = body.only_collider();
    return only != nullptr && is_prism(only->shape) ? only : nullptr;
}

/// Whether they are prisms that are apart, and near enough to meet in this much travel.
bool are_passing_prisms(const RigidBody& a, const RigidBody& b, double travel) {
    if (as_prism(a) == nullptr || as_prism(b) == nullptr ||
        travel < prism_graze_fraction * std::min(a.thickness, b.thickness))
        return false;
    const double gap = gap_between_prisms(*as_prism(a), *as_prism(b)).value_or(infinity);
    return gap > 0 && gap < travel;
}

void add_pair(const SweptBody& a, const SweptBody& b, bool wants_grazes, SweepResult& result) {
    // A mesh has no thickness of its own.
    const double thickness = std::max(a.body->thickness + b.body->thickness,
                                      0.01 * std::min(a.body->bounding_radius, b.body->bounding_radius));
    const double travel = glm::distance(a.displacement, b.displacement) + a.angular_sweep + b.angular_sweep;
    result.substeps = std::max(result.substeps, travel / (safe_fraction * thickness));
    if (!wants_grazes) return;
    if ((a.body->as_sphere() != nullptr && b.body->as_sphere() != nullptr) ||
        are_passing_prisms(*a.body, *b.body, travel))
        result.passing_pairs.push_back({a.body->only_collider(), b.body->only_collider()});
}

}  // namespace

SweepResult sweep(std::span<RigidBody* const> bodies, const ContactManager& contacts, double step,
                  bool wants_grazes) {
    std::vector<SweptBody> swept;
    double furthest = 0;
    double thinnest = infinity;
    int spheres = 0;
    int prisms = 0;
    for (const RigidBody* body : bodies) {
        if (std::isinf(body->bounding_radius) || body->definition.shapes.empty())
            continue;  // a plane is thick
        const Motion motion = body->motion();
        swept.push_back(
            {body, motion.velocity * step,
             glm::length(motion.angular_velocity) * step * (body->bounding_radius - body->thickness)});
        furthest = std::max(furthest, glm::length(swept.back().displacement) + swept.back().angular_sweep);
        thinnest = std::min(thinnest, body->thickness);
        if (wants_grazes && body->as_sphere() != nullptr) ++spheres;
        if (wants_grazes && as_prism(*body) != nullptr) ++prisms;
    }
    SweepResult result;
    const double harmless = prisms > 1 ? prism_graze_fraction : safe_fraction;
    if (furthest <= (spheres > 1 ? sphere_graze_fraction : harmless) * thinnest) return result;

    for (SweptBody& one : swept) {
        one.bounds = one.body->bounds().grown(std::min(one.angular_sweep, one.body->bounding_radius));
        one.bounds.add(Bounds{one.bounds.low + one.displacement, one.bounds.high + one.displacement});
    }
    std::ranges::sort(swept, {}, [](const SweptBody& one) { return one.bounds.low.x; });
    for (auto a = swept.begin(); a != swept.end(); ++a) {
        for (auto b = a + 1; b != swept.end() && b->bounds.low.x <= a->bounds.high.x; ++b) {
            if (geometry::boxes_overlap(a->bounds, b->bounds) && contacts.may_collide(*a->body, *b->body))
                add_pair(*a, *b, wants_grazes, result);
        }
    }
    if (furthest <= safe_fraction * thinnest) result.substeps = 1;
    return result;
}

}  // namespace oscar::liaisons
