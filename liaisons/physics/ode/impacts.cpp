#include "liaisons/physics/ode/impacts.hpp"

#include <algorithm>
#include <cmath>

#include "liaisons/physics/ode/overlap.hpp"
#include "liaisons/physics/ode/prisms.hpp"

namespace oscar::liaisons {
namespace {

/// The fraction of the last substep at which two bodies' centres were nearest.
double nearest_approach(const RigidBody& a, const RigidBody& b) {
    const Vec3 from = a.leg().from.centre - b.leg().from.centre;
    const Vec3 travel = a.leg().to.centre - b.leg().to.centre - from;
    const double fraction = -glm::dot(from, travel) / glm::dot(travel, travel);
    const bool may_touch = glm::length(from + fraction * travel) < 1.01 * (a.thickness + b.thickness);
    return fraction > 0 && may_touch ? std::min(fraction, 1.0) : 1;
}

void go_back_to(const ContactManifold& pair, double fraction) {
    pair.first->body->go_back_to(fraction);
    pair.second->body->go_back_to(fraction);
}

/// How deep an impact goes before it counts. A face that lands all but flat must land with all its corners,
/// as a real one does, or it would be kicked sideways.
double depth_of_impact(const ContactManifold& manifold, bool was_apart) {
    if (manifold.first->shape.kind == CollisionShape::Kind::sphere ||
        manifold.second->shape.kind == CollisionShape::Kind::sphere)
        return 0;
    return (was_apart && manifold.bounce() == 0 ? 20 : 1) * manifold.slop();
}

/// The part of its impulses that a round may keep. With friction, Newton's law of impact can give energy.
double part_without_gain(std::span<const ContactForce> forces) {
    double before = 0;
    double after = 0;
    for (const ContactForce& one : forces) {
        before += glm::dot(one.force, one.velocity);
        after += glm::dot(one.force, one.manifold->velocity_at(one.point.position));
    }
    return before < 0 && before + after > 0 ? -2 * before / (after - before) : 1;
}

}  // namespace

void Impacts::renew_allowance() {
    constexpr double allowance_per_step = 200;
    allowance_ = std::min(allowance_ + allowance_per_step, max_allowance);
}

bool Impacts::is_impact(const ContactManifold& manifold, const ContactPoint& point) const {
    const RigidBody& a = *manifold.first->body;
    const RigidBody& b = *manifold.second->body;
    const double speed = -glm::dot(manifold.velocity_at(point.position), point.normal);
    // What gravity alone gives in a few steps is no impact.
    const double pull = std::abs(glm::dot(a.free_acceleration - b.free_acceleration, point.normal));
    if (speed <= 4 * substep * std::max(pull, 0.05 * gravity) + 1e-3 * manifold.slop()) return false;
    if (!log_.was_bearing(manifold, point.normal)) return true;
    // Nor is following a curve, which a step does along a tangent.
    const Vec3 spin = a.motion().angular_velocity - b.motion().angular_velocity;
    return speed > 0.25 * glm::distance(a.motion().velocity, b.motion().velocity) +
                       4 * substep *
                           (gravity + glm::dot(spin, spin) * std::min(a.bounding_radius, b.bounding_radius));
}

bool Impacts::has_impact(const ContactManifold& manifold) const {
    return std::ranges::any_of(contacts_.points_of(manifold),
                               [&](const ContactPoint& point) { return is_impact(manifold, point); });
}

bool Impacts::is_pending() const {
    return std::ranges::any_of(contacts_.manifolds,
                               [&](const ContactManifold& one) { return has_impact(one); });
}

std::optional<double> Impacts::meeting_before(const ContactManifold& manifold, double latest) {
    constexpr double precision = 0x1p-14;
    const bool was_apart = !log_.was_overlapping(manifold.pair());
    const double depth = depth_of_impact(manifold, was_apart);
    const auto has_met = [&](double fraction) {
        spend(2);
        go_back_to(manifold, fraction);
        std::vector<ContactPoint> points;
        find_overlap(*manifold.first, *manifold.second, points);
        return std::ranges::any_of(points, [&](const ContactPoint& point) {
            return point.depth >= depth && (was_apart || is_impact(manifold, point));
        });
    };
    std::optional<double> found;
    if (has_met(latest)) {
        double high = latest;
        for (double low = 0; high - low > precision;) {
            const double middle = (low + high) / 2;
            (has_met(middle) ? high : low) = middle;
        }
        // A little later, all that meets at the same time has met.
        found = std::min(high + precision, latest);
    }
    go_back_to(manifold, 1);
    return found;
}

/// The gap is convex along a straight path, so its least value is where its slope changes sign.
double Impacts::deepest_graze(const ContactManifold& pair) {
    constexpr double precision = 0x1p-8;
    const auto gap_at = [&](double fraction) {
        spend(0.5);
        go_back_to(pair, fraction);
        return gap_between_prisms(*pair.first, *pair.second).value_or(infinity);
    };
    const auto is_parting_at = [&](double fraction) {
        return gap_at(fraction - precision) < gap_at(fraction);
    };
    double high = 1;
    if (is_parting_at(1) && !is_parting_at(precision)) {
        for (double low = 0; high - low > precision;) {
            const double middle = (low + high) / 2;
            (is_parting_at(middle) ? high : low) = middle;
        }
        high = gap_at(high - precision) < 0 ? high - precision : 1;
    }
    go_back_to(pair, 1);
    return high;
}

/// The points on the side of a flat body lie close together, and an impulse that they share unevenly tips it.
double Impacts::iterations_to_share(std::span<const ContactManifold> contacts) {
    double flatness = 0;
    for (const ContactManifold& one : contacts) {
        if (!one.is_new || one.end - one.begin < 2) continue;
        for (const RigidBody* body : {one.first->body, one.second->body}) {
            if (body->definition.is_dynamic && body->thickness > 0)
                flatness = std::max(flatness, body->bounding_radius / body->thickness);
        }
    }
    return flatness * flatness;
}

double Impacts::first_in_substep(std::span<const ContactManifold> passing_pairs) {
    double first = 1;
    if (!is_affordable()) return first;
    for (const ContactManifold& manifold : contacts_.manifolds) {
        const bool is_deep = manifold.deepest.depth > manifold.slop() + 4 * substep * substep * gravity &&
                             !log_.was_overlapping(manifold.pair());
        if (is_deep || has_impact(manifold)) first = meeting_before(manifold, first).value_or(first);
    }
    for (const ContactManifold& pair : passing_pairs) {
        if (log_.was_overlapping(pair.pair())) continue;
        const double nearest = is_prism(pair.first->shape)
                                   ? deepest_graze(pair)
                                   : nearest_approach(*pair.first->body, *pair.second->body);
        if (nearest < 1) first = meeting_before(pair, std::min(nearest, first)).value_or(first);
    }
    return first;
}

/// Spheres that were found late go back to where they met. Gives the seconds that each has lost.
std::vector<std::pair<RigidBody*, double>> Impacts::back_up_spheres() {
    const auto is_loose = [](const RigidBody& body) {
        return body.definition.is_dynamic && body.joints == 0 && !body.was_shifted &&
               body.as_sphere() != nullptr;
    };
    std::vector<std::pair<RigidBody*, double>> delays;
    for (const ContactManifold& manifold : contacts_.manifolds) {
        RigidBody& a = *manifold.first->body;
        RigidBody& b = *manifold.second->body;
        if (!manifold.is_new || manifold.deepest.depth < manifold.slop() || manifold.bounce() == 0 ||
            !is_loose(a) || !is_loose(b))
            continue;
        const Vec3 velocity = a.motion().velocity - b.motion().velocity;
        const Vec3 offset = a.centre() - b.centre();
        const double reach = a.thickness + b.thickness - manifold.slop() / 2;
        const double ahead = glm::dot(offset, velocity);
        const double square = glm::dot(velocity, velocity);
        const double seconds =
            (ahead + std::sqrt(ahead * ahead + square * (reach * reach - glm::dot(offset, offset)))) / square;
        if (!(seconds <= substep)) continue;
        for (RigidBody* body : {&a, &b}) {
            body->shift(-seconds * body->motion().velocity);
            body->was_shifted = true;
            delays.emplace_back(body, seconds);
        }
    }
    if (!delays.empty()) contacts_.refresh_shifted();
    return delays;
}

/// Of the contacts that bounce, a round takes only those that are closing. The rest get their turn in a later
/// one, which is how an impact travels along a row of balls. Those that do not bounce hold in every round.
std::vector<ContactManifold> Impacts::prepare_round(bool is_first) {
    const auto starts_round = [&](const ContactManifold& manifold) {
        return (manifold.bounce() > 0 || (is_first && is_affordable())) && has_impact(manifold);
    };
    if (std::ranges::none_of(contacts_.manifolds, starts_round)) return {};
    std::vector<ContactManifold> taken;
    for (ContactManifold& manifold : contacts_.manifolds) {
        const double bounce = manifold.bounce();
        if (bounce > 0 ? !has_impact(manifold) : !is_affordable()) continue;
        for (const ContactPoint& point : contacts_.points_of(manifold)) {
            if (bounce == 0 || is_impact(manifold, point)) contacts_.add_joint(manifold, point, 0);
        }
        taken.push_back(manifold);
        if (bounce == 0) continue;
        manifold.has_bounced = true;
        manifold.first->body->wake();
        manifold.second->body->wake();
    }
    return taken;
}

bool Impacts::resolve(std::span<RigidBody* const> bodies, double time) {
    constexpr int rounds_without_allowance = 3;
    const std::vector<std::pair<RigidBody*, double>> delays = back_up_spheres();
    int round = 0;
    for (; round < rounds_without_allowance || is_affordable(); ++round) {
        const std::vector<ContactManifold> taken = prepare_round(round == 0);
        if (taken.empty()) break;
        std::vector<Motion> before(bodies.size());
        std::ranges::transform(bodies, before.begin(), &RigidBody::motion);
        // Rounds that are free of charge leave no debt, or a gas would never get an allowance again.
        const double work = solve_(taken);
        if (is_affordable()) spend(work);
        const std::span<const ContactForce> forces = contacts_.take_forces();
        const double kept = part_without_gain(forces);
        for (std::size_t i = 0; kept < 1 && i < bodies.size(); ++i) {
            const Motion after = bodies[i]->motion();
            bodies[i]->set_velocities({glm::mix(before[i].velocity, after.velocity, kept),
                                       glm::mix(before[i].angular_velocity, after.angular_velocity, kept)});
        }
        log_.add_impact(forces, time, kept * instant);
    }
    for (const auto& [body, seconds] : delays) {
        body->shift(seconds * body->motion().velocity);
        body->was_shifted = true;
    }
    contacts_.refresh_shifted();
    return round > 0;
}

}  // namespace oscar::liaisons
