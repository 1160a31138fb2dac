#include "liaisons/physics/ode/ballast.hpp"

#include <algorithm>
#include <cmath>

namespace oscar::liaisons {
namespace {

/// What rests on a body.
struct Bearing {
    double load = 0;  ///< The greatest mass above it.
    int level = 0;    ///< The number of bodies from that one down to it.
    bool is_supported = false;
};

bool has_unequal_masses(std::span<const ContactManifold> contacts) {
    return std::ranges::any_of(contacts, [](const ContactManifold& contact) {
        const double ratio =
            contact.first->body->definition.mass.mass / contact.second->body->definition.mass.mass;
        return contact.second->body->definition.is_dynamic && std::max(ratio, 1 / ratio) > 10;
    });
}

std::unordered_map<RigidBody*, Bearing> bearings_of(std::span<const ContactManifold> contacts,
                                                    const Vec3& gravity) {
    struct Rest {
        double height;
        RigidBody* upper;
        RigidBody* lower;
    };
    std::vector<Rest> rests;
    for (const ContactManifold& contact : contacts) {
        const double pull = glm::dot(gravity, contact.deepest.normal);
        if (!(std::abs(pull) > 0.5 * glm::length(gravity))) continue;
        rests.push_back(
            {-glm::dot(gravity, contact.deepest.position), contact.first->body, contact.second->body});
        if (pull > 0) std::swap(rests.back().upper, rests.back().lower);
    }
    std::ranges::stable_sort(rests, std::greater(), &Rest::height);
    std::unordered_map<RigidBody*, Bearing> bearings;
    for (const Rest& rest : rests) {
        Bearing& upper = bearings[rest.upper];
        upper.is_supported = true;
        const double mass = rest.upper->definition.mass.mass;
        const Bearing passed = mass >= upper.load ? Bearing{mass, 1} : Bearing{upper.load, upper.level + 1};
        Bearing& lower = bearings[rest.lower];
        if (passed.load * passed.level > lower.load * lower.level)
            lower = {passed.load, passed.level, lower.is_supported};
    }
    return bearings;
}

}  // namespace

/// The solver passes a load through a lighter body in about six times as many iterations as it is heavier.
int Ballast::bear_loads(std::span<const ContactManifold> contacts, const Vec3& gravity, Range iterations) {
    constexpr double max_part_of_load = 0.1;
    double needed = iterations.low;
    if (!has_unequal_masses(contacts)) return static_cast<int>(needed);
    for (const auto& [body, bearing] : bearings_of(contacts, gravity)) {
        if (!body->definition.is_dynamic || !(bearing.is_supported || body->joints > 0)) continue;
        const double ratio = bearing.load / body->definition.mass.mass;
        const double wanted = 6 * ratio * bearing.level;
        needed = std::max(needed, std::min(wanted, iterations.high));
        const double factor = std::min(wanted / iterations.high, max_part_of_load * ratio);
        if (factor > 1 && bearing.is_supported) burdens_[body].mass_factor = factor;
    }
    return static_cast<int>(needed);
}

/// A link under tension springs back into line, faster than a step can follow if it is light. This is its
/// geometric stiffness, which an implicit step would add to its inertia.
void Ballast::steady_links(std::span<RigidJoint* const> joints, double step) {
    std::unordered_map<RigidBody*, double> stiffnesses;
    for (const RigidJoint* joint : joints) {
        for (const int end : {0, 1}) {
            RigidBody* body = end == 0 ? &joint->first : joint->second;
            if (body != nullptr && body->definition.is_dynamic && body->joints > 1)
                stiffnesses[body] += joint->tension() * glm::length(joint->arm(end));
        }
    }
    for (const auto& [body, stiffness] : stiffnesses) {
        const double lacking = 2 * step * step * stiffness - body->inertia.least_moment();
        if (lacking > 0) burdens_[body].added_inertia = lacking;
    }
}

int Ballast::arrange(std::span<const ContactManifold> contacts, std::span<RigidJoint* const> joints,
                     const Vec3& gravity, double step, Range iterations) {
    const int needed = bear_loads(contacts, gravity, iterations);
    steady_links(joints, step);
    for (const auto& [body, burden] : burdens_) body->set_ballast(burden.mass_factor, burden.added_inertia);
    return needed;
}

void Ballast::clear() {
    for (const auto& [body, burden] : burdens_) body->set_ballast(1, 0);
    burdens_.clear();
}

}  // namespace oscar::liaisons
