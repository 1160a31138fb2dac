#pragma once

// Turns the forces at contact points into touches between bodies, for events and for diagrams of forces.

#include "liaisons/physics/ode/contact_manager.hpp"

namespace oscar::liaisons {

/// Two bodies pressing on each other, over some steps.
struct Touch {
    BodyPair bodies;
    bool is_new = false;  ///< The bodies were apart before.
    double time = 0;      ///< At the first step, as are `points`, `normal` and `speed`.
    std::vector<Vec3> points;
    Vec3 normal{0};  ///< The direction in which the first body is pushed.
    double speed = 0;
    double impulse = 0;  ///< Along the normal.
    /// On the first body, at one moment. An impact takes no time, and has only an impulse.
    Vec3 normal_force{0};
    Vec3 friction_force{0};
};

class TouchLog {
public:
    /// Starts a substep with these contacts, and marks those that are new.
    void begin_substep(std::span<ContactManifold> manifolds);
    /// Whether the pair overlapped when the substep began.
    bool was_overlapping(const BodyPair& pair) const;
    /// Whether the bodies have lately been bearing on each other in this direction.
    bool was_bearing(const ContactManifold& manifold, const Vec3& normal) const;

    void add_impact(std::span<const ContactForce> forces, double time, double seconds);
    /// Sums the substep's forces by pairs. Those of `idle_pairs`, which sleep, stay as they were.
    void weigh(std::span<const ContactForce> forces, std::span<const ContactManifold> idle_pairs);
    /// Reports what was weighed, once the substep's length is known.
    void finish_substep(double time, double seconds);

    void start_recording() { moments_.clear(); }
    /// Keeps the forces of the substep that has ended at `time`.
    void record(double time);
    /// The pairs that bear on each other at a time in the recorded step.
    std::span<const Touch> bearing_at(double time) const;
    /// The touches since the last call that had begun by `time`, in that order, and all else that bears then.
    std::vector<Touch> take_touches(double time);

private:
    struct History {
        std::int64_t last_overlap = -1;  ///< These two count substeps.
        std::int64_t last_bearing = -9;
        double last_pressure = -infinity;
        Touch latest;            ///< With `impulse` holding a force.
        std::size_t report = 0;  ///< 1 + its index in `touches_`, or 0.
        bool is_being_summed = false;
    };
    struct PairHash {
        std::size_t operator()(const BodyPair& pair) const {
            return pair.first * 0x9E3779B97F4A7C15U + pair.second;
        }
    };

    std::vector<History*> sum_by_pairs(std::span<const ContactForce> forces);
    void report(History& history, double time, double seconds);

    std::unordered_map<BodyPair, History, PairHash> histories_;
    std::vector<History*> bearing_;  ///< In the last substep.
    std::vector<Touch> touches_;
    std::vector<std::pair<double, std::vector<Touch>>> moments_;
    std::int64_t substep_ = 0;
};

}  // namespace oscar::liaisons
