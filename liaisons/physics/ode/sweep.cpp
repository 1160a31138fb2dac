#include "liaisons/physics/ode/sweep.hpp"

#include <algorithm>
#include <cmath>

namespace oscar::liaisons {
namespace {

constexpr double safe_fraction = 0.8;

struct SweptBody {
    const RigidBody* body;
    Vec3 displacement;
    double angular_sweep;  ///< How far rotation can move its surface.
    Bounds bounds;
};

void add_pair(const SweptBody& a, const SweptBody& b, bool wants_spheres, SweepResult& result) {
    // A mesh has no thickness of its own.
    const double thickness = std::max(a.body->thickness + b.body->thickness,
                                      0.01 * std::min(a.body->bounding_radius, b.body->bounding_radius));
    const double travel = glm::distance(a.displacement, b.displacement) + a.angular_sweep + b.angular_sweep;
    result.substeps = std::max(result.substeps, travel / (safe_fraction * thickness));
    if (wants_spheres && a.body->as_sphere() != nullptr && b.body->as_sphere() != nullptr)
        result.passing_spheres.push_back({a.body->as_sphere(), b.body->as_sphere()});
}

}  // namespace

SweepResult sweep(std::span<RigidBody* const> bodies, const ContactManager& contacts, double step,
                  bool wants_spheres) {
    std::vector<SweptBody> swept;
    double furthest = 0;
    double thinnest = infinity;
    int spheres = 0;
    for (const RigidBody* body : bodies) {
        if (std::isinf(body->bounding_radius) || body->definition.shapes.empty())
            continue;  // a plane is thick
        const Motion motion = body->motion();
        swept.push_back(
            {body, motion.velocity * step,
             glm::length(motion.angular_velocity) * step * (body->bounding_radius - body->thickness)});
        furthest = std::max(furthest, glm::length(swept.back().displacement) + swept.back().angular_sweep);
        thinnest = std::min(thinnest, body->thickness);
        if (wants_spheres && body->as_sphere() != nullptr) ++spheres;
    }
    SweepResult result;
    if (furthest <= (spheres > 1 ? 0.01 : safe_fraction) * thinnest) return result;

    for (SweptBody& one : swept) {
        one.bounds = one.body->bounds().grown(std::min(one.angular_sweep, one.body->bounding_radius));
        one.bounds.add(Bounds{one.bounds.low + one.displacement, one.bounds.high + one.displacement});
    }
    std::ranges::sort(swept, {}, [](const SweptBody& one) { return one.bounds.low.x; });
    for (auto a = swept.begin(); a != swept.end(); ++a) {
        for (auto b = a + 1; b != swept.end() && b->bounds.low.x <= a->bounds.high.x; ++b) {
            if (geometry::boxes_overlap(a->bounds, b->bounds) && contacts.may_collide(*a->body, *b->body))
                add_pair(*a, *b, wants_spheres, result);
        }
    }
    if (furthest <= safe_fraction * thinnest) result.substeps = 1;
    return result;
}

}  // namespace oscar::liaisons
