#pragma once

// Collision handling for one ODE world: finds contacts, gives ODE a contact joint for each point, and reports
// the resulting touches.

#include <deque>
#include <map>
#include <set>
#include <unordered_map>

#include "liaisons/physics/ode/overlap.hpp"

struct dxJointGroup;

namespace oscar::liaisons {

/// The ids of two bodies, the smaller first.
using BodyPair = std::pair<std::uint64_t, std::uint64_t>;

/// Two bodies pressing on each other, over some steps.
struct Touch {
    BodyPair bodies;
    bool is_new = false;  ///< The bodies were apart before.
    double time = 0;      ///< At the first step, as are `points`, `normal` and `speed`.
    std::vector<Vec3> points;
    Vec3 normal{0};  ///< The direction in which the first body is pushed.
    double speed = 0;
    double impulse = 0;  ///< Along the normal.
};

class ContactManager {
public:
    ContactManager(dxWorld* world, dxSpace* space);
    ContactManager(const ContactManager&) = delete;
    ContactManager& operator=(const ContactManager&) = delete;
    ~ContactManager();

    void prepare_step(double time, double step, const Vec3& gravity);
    void finish_step(double time, double step);
    /// Whether the prepared step has no contacts.
    bool is_empty() const { return manifolds_.empty(); }
    /// The solver iterations needed to pass a heavy body's weight through a light one, which converges
    /// slowly.
    int iterations_needed() const;
    /// The touches since the last call, in the order in which they began.
    std::vector<Touch> take_touches(double time);

    /// Pairs that pass through each other, since a joint holds them.
    std::multiset<BodyPair> jointed_pairs;

private:
    /// Two colliders whose bounding boxes overlap. The first one's body is dynamic.
    struct ContactManifold {
        const Collider* first;
        const Collider* second;
        std::size_t begin = 0;  ///< The range of its contact points in `points_`.
        std::size_t end = 0;
        double speed = 0;
        double undone_depth = 0;
        double undone_seconds = 0;
        bool bounces = false;
        std::size_t first_joint = 0;
    };
    struct PairHistory {
        double last_overlap = -infinity;
        double last_pressure = -infinity;
        /// The last step's touch, with `impulse` holding a force. It is repeated while the bodies sleep.
        Touch resting;
        std::size_t report = 0;  ///< 1 + its index in `touches_`, or 0.
    };
    struct PairHash {
        std::size_t operator()(const BodyPair& pair) const {
            return pair.first * 0x9E3779B97F4A7C15U + pair.second;
        }
    };
    struct Feedback;

    void add_candidate(const Collider* first, const Collider* second);
    void find_points(ContactManifold& manifold);
    void run_narrow_phase();
    void undo_penetration(ContactManifold& manifold, double step);
    void add_joints(ContactManifold& manifold, double step, const Vec3& gravity);
    void report(PairHistory& history, double time, double step);

    dxWorld* world_;
    dxSpace* space_;
    dxJointGroup* joints_;
    std::vector<ContactManifold> manifolds_;
    std::vector<ContactManifold> candidates_;
    std::vector<ContactPoint> points_;
    std::unique_ptr<Feedback> feedback_;
    std::unordered_map<BodyPair, PairHistory, PairHash> histories_;
    std::vector<Touch> touches_;
    double last_time_ = -1;
    /// In this step, the largest ratio of a body's mass to that of one that it rests on.
    double max_mass_ratio_ = 0;
};

}  // namespace oscar::liaisons
