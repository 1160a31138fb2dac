#include "liaisons/physics/ode/touch_log.hpp"

#include <algorithm>
#include <utility>

namespace oscar::liaisons {
namespace {

/// Bodies that part for less than this many seconds, as resting ones do, go on with the same touch.
constexpr double min_separation_seconds = 0.02;
/// Resting bodies lose their contact for this many substeps at most.
constexpr std::int64_t max_lapse = 3;

double side_of(const ContactManifold& manifold) {
    return manifold.first->body->id < manifold.second->body->id ? 1 : -1;
}

}  // namespace

void TouchLog::begin_substep(std::span<ContactManifold> manifolds) {
    ++substep_;
    for (ContactManifold& manifold : manifolds) {
        std::int64_t& last = histories_[manifold.pair()].last_overlap;
        manifold.is_new = last < 0 || last < substep_ - 1;
        last = substep_;
    }
}

bool TouchLog::was_overlapping(const BodyPair& pair) const {
    const auto found = histories_.find(pair);
    return found != histories_.end() && found->second.last_overlap == substep_;
}

bool TouchLog::was_bearing(const ContactManifold& manifold, const Vec3& normal) const {
    const auto found = histories_.find(manifold.pair());
    return found != histories_.end() && found->second.last_bearing >= substep_ - max_lapse &&
           side_of(manifold) * glm::dot(found->second.latest.normal, normal) > 0.95;
}

/// Gives the pairs that press on each other. The others keep their last touch.
std::vector<TouchLog::History*> TouchLog::sum_by_pairs(std::span<const ContactForce> forces) {
    std::vector<History*> pressing;
    for (auto from = forces.begin(), to = from; from != forces.end(); from = to) {
        const ContactManifold& manifold = *from->manifold;
        to = std::find_if(from, forces.end(),
                          [&](const ContactForce& one) { return one.manifold != &manifold; });
        const auto pressure_of = [](const ContactForce& one) {
            return glm::dot(one.force, one.point.normal);
        };
        if (std::none_of(from, to, [&](const ContactForce& one) { return pressure_of(one) > 0; })) continue;
        History& history = histories_[manifold.pair()];
        Touch& touch = history.latest;
        if (!std::exchange(history.is_being_summed, true)) {
            pressing.push_back(&history);
            touch = {.bodies = manifold.pair(), .points = std::move(touch.points)};
            touch.points.clear();
            touch.normal = side_of(manifold) * from->point.normal;
        }
        for (const ContactForce& one : std::span(from, to)) {
            const Vec3 normal_force = pressure_of(one) * one.point.normal;
            touch.points.push_back(one.point.position);
            touch.speed = std::max(touch.speed, -glm::dot(one.velocity, one.point.normal));
            touch.impulse += pressure_of(one);
            touch.normal_force += side_of(manifold) * normal_force;
            touch.friction_force += side_of(manifold) * (one.force - normal_force);
        }
    }
    for (History* history : pressing) history->is_being_summed = false;
    return pressing;
}

void TouchLog::report(History& history, double time, double seconds) {
    const bool is_new = time - history.last_pressure > min_separation_seconds;
    history.last_pressure = time + seconds;
    if (is_new || history.report == 0) {
        Touch& touch = touches_.emplace_back(history.latest);
        touch.is_new = is_new;
        touch.time = time;
        touch.impulse = 0;
        history.report = touches_.size();
    }
    touches_[history.report - 1].impulse += history.latest.impulse * seconds;
}

void TouchLog::add_impact(std::span<const ContactForce> forces, double time, double seconds) {
    for (History* history : sum_by_pairs(forces)) {
        report(*history, time, seconds);
        history->latest.impulse = 0;
        history->latest.normal_force = history->latest.friction_force = Vec3(0);
    }
}

void TouchLog::weigh(std::span<const ContactForce> forces, std::span<const ContactManifold> idle_pairs) {
    bearing_ = sum_by_pairs(forces);
    for (History* history : bearing_) history->last_bearing = substep_;
    const auto keep = [&](const ContactManifold& manifold) {
        const auto found = histories_.find(manifold.pair());
        if (found == histories_.end()) return;
        History& history = found->second;
        if (history.last_bearing == substep_ || history.last_bearing < substep_ - max_lapse) return;
        history.last_bearing = history.last_overlap = substep_;
        bearing_.push_back(&history);
    };
    std::ranges::for_each(idle_pairs, keep);
    // ODE gives no forces in the step in which it puts bodies to sleep.
    for (const ContactForce& one : forces) {
        if (one.manifold->first->body->is_asleep()) keep(*one.manifold);
    }
}

void TouchLog::finish_substep(double time, double seconds) {
    for (History* history : bearing_) report(*history, time, seconds);
}

void TouchLog::record(double time) {
    std::vector<Touch>& moment = moments_.emplace_back(time, std::vector<Touch>()).second;
    moment.reserve(bearing_.size());
    for (const History* history : bearing_) moment.push_back(history->latest);
}

std::span<const Touch> TouchLog::bearing_at(double time) const {
    if (moments_.empty()) return {};
    return std::partition_point(moments_.begin(), moments_.end() - 1,
                                [&](const auto& moment) { return moment.first < time; })
        ->second;
}

std::vector<Touch> TouchLog::take_touches(double time) {
    std::vector<Touch> taken = std::exchange(touches_, {});
    const auto later = std::ranges::find_if(taken, [&](const Touch& touch) { return touch.time > time; });
    touches_.assign(later, taken.end());
    taken.erase(later, taken.end());
    for (Touch& touch : taken) touch.normal_force = touch.friction_force = Vec3(0);
    std::unordered_map<BodyPair, std::size_t, PairHash> last_of;
    for (std::size_t i = 0; i < taken.size(); ++i) last_of[taken[i].bodies] = i;
    const std::size_t count = taken.size();
    for (const Touch& bearing : bearing_at(time)) {
        const auto [entry, is_new] = last_of.emplace(bearing.bodies, taken.size());
        if (is_new)
            taken.push_back({bearing.bodies, false, time, bearing.points, bearing.normal, bearing.speed});
        taken[entry->second].normal_force = bearing.normal_force;
        taken[entry->second].friction_force = bearing.friction_force;
    }
    std::erase_if(histories_, [&](const auto& entry) {
        return entry.second.last_overlap < substep_ - max_lapse - 1 && entry.second.report <= count &&
               entry.second.last_pressure < time - min_separation_seconds;
    });
    for (auto& [pair, history] : histories_) history.report -= std::min(history.report, count);
    return taken;
}

}  // namespace oscar::liaisons
