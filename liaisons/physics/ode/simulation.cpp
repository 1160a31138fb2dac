#include "liaisons/physics/ode/simulation.hpp"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <utility>

#include "base/error.hpp"
#include "base/interrupt.hpp"
#include "liaisons/physics/ode/ode.hpp"

namespace oscar::liaisons {
namespace {

constexpr double max_substeps = 4096;
constexpr double time_epsilon = 1e-9;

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

/// A simulation has blown up long before these limits, and ODE still copes with them.
bool is_sane(const RigidBody& body) {
    const Motion motion = body.motion();
    return glm::length(motion.velocity) < 1e8 && glm::length(motion.angular_velocity) < 1e7 &&
           glm::length(body.centre()) < 1e12;
}

}  // namespace

struct Simulation::Ode {
    Ode() {
        // With ODE's shared threading object, an error in one world's step would break all other worlds.
        dWorldSetStepThreadingImplementation(world, dThreadingImplementationGetFunctions(threading),
                                             threading);
        // ODE's own 1.3 makes stacks creep.
        dWorldSetQuickStepW(world, 1.1);
    }
    Ode(const Ode&) = delete;
    Ode& operator=(const Ode&) = delete;
    ~Ode() {
        dSpaceDestroy(space);
        dWorldDestroy(world);
        dThreadingFreeImplementation(threading);
    }

    dWorldID world = dWorldCreate();
    dSpaceID space = dSweepAndPruneSpaceCreate(nullptr, dSAP_AXES_XZY);
    dThreadingImplementationID threading = dThreadingAllocateSelfThreadedImplementation();
    unsigned long seed = 0;  ///< ODE's seed is global, so each world saves its own between steps.
    bool is_broken = false;
};

Simulation::Simulation() {
    start_ode();
    ode_ = std::make_unique<Ode>();
    contacts_ = std::make_unique<ContactManager>(ode_->world, ode_->space);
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
    // The flag stays set if ODE throws.
    ode_->is_broken = true;
    RigidBody& added = *(
        bodies_[id] = std::make_unique<RigidBody>(ode_->world, ode_->space, id, std::move(definition), pose));
    ode_->is_broken = false;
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
    wake_all();
}

RigidJoint* Simulation::joint(std::uint64_t id) const {
    const auto found = joints_.find(id);
    return found != joints_.end() ? found->second.get() : nullptr;
}

RigidJoint& Simulation::add_joint(std::uint64_t id, RigidBody& first, RigidBody* second,
                                  const JointDefinition& definition, const Vec3& positions) {
    remove_joint(id);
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
}

/// Two bodies that may meet in this step must close by less than their thicknesses in each substep.
double Simulation::substeps_against_tunnelling() const {
    constexpr double safe_fraction = 0.8;
    struct Sweep {
        const RigidBody* body;
        Vec3 displacement;
        double angular_sweep;  ///< How far rotation can move its surface.
        Bounds bounds;
    };
    std::vector<Sweep> sweeps;
    double furthest = 0;
    double thinnest = infinity;
    for (const auto& [id, body] : bodies_) {
        if (std::isinf(body->bounding_radius) || body->definition.shapes.empty())
            continue;  // a plane is thick
        const Motion motion = body->motion();
        const Sweep& sweep = sweeps.emplace_back(Sweep{body.get(), motion.velocity * settings_.step,
                                                       glm::length(motion.angular_velocity) * settings_.step *
                                                           (body->bounding_radius - body->thickness)});
        furthest = std::max(furthest, glm::length(sweep.displacement) + sweep.angular_sweep);
        thinnest = std::min(thinnest, body->thickness);
    }
    if (furthest <= safe_fraction * thinnest) return 1;

    for (Sweep& sweep : sweeps) {
        sweep.bounds = sweep.body->bounds().grown(std::min(sweep.angular_sweep, sweep.body->bounding_radius));
        sweep.bounds.add(
            Bounds{sweep.bounds.low + sweep.displacement, sweep.bounds.high + sweep.displacement});
    }
    std::sort(sweeps.begin(), sweeps.end(),
              [](const Sweep& a, const Sweep& b) { return a.bounds.low.x < b.bounds.low.x; });
    double substeps = 1;
    for (auto a = sweeps.begin(); a != sweeps.end(); ++a) {
        for (auto b = a + 1; b != sweeps.end() && b->bounds.low.x <= a->bounds.high.x; ++b) {
            if (glm::any(glm::lessThan(glm::min(a->bounds.high, b->bounds.high),
                                       glm::max(a->bounds.low, b->bounds.low))))
                continue;
            if ((!a->body->definition.is_dynamic && !b->body->definition.is_dynamic) ||
                a->body->ignores(*b->body) || b->body->ignores(*a->body) ||
                contacts_->jointed_pairs.contains(std::minmax(a->body->id, b->body->id))) {
                continue;
            }
            // A mesh has no thickness of its own.
            const double min_thickness =
                std::max(a->body->thickness + b->body->thickness,
                         0.01 * std::min(a->body->bounding_radius, b->body->bounding_radius));
            substeps = std::max(substeps, (glm::distance(a->displacement, b->displacement) +
                                           a->angular_sweep + b->angular_sweep) /
                                              (safe_fraction * min_thickness));
        }
    }
    return substeps;
}

int Simulation::substeps_needed() const {
    // With longer substeps than these, a pendulum visibly loses energy.
    constexpr double substeps_per_second_with_joints = 1920;
    double substeps =
        joints_.empty() ? 1 : std::clamp(settings_.step * substeps_per_second_with_joints - 1e-9, 1.0, 8.0);
    for (const auto& [id, body] : bodies_) substeps = std::max(substeps, settings_.step / body->max_step());
    substeps = std::min(substeps, max_substeps);
    for (const auto& [id, joint] : joints_) {
        substeps = std::max(substeps, settings_.step / joint->max_step());
        if (substeps > max_substeps)
            throw SimulationFailure{joint->first.id,
                                    "is on a spring or damper that is too stiff for its mass"};
    }
    return static_cast<int>(
        std::ceil(std::min(std::max(substeps, substeps_against_tunnelling()), max_substeps)));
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

void Simulation::solve(double length, bool uses_direct_solver) {
    dRandSetSeed(ode_->seed);
    (uses_direct_solver ? dWorldStep : dWorldQuickStep)(ode_->world, length);
    ode_->seed = dRandGetSeed();
}

/// Closes joints that a teleport has pulled apart. ODE would do so with a velocity that the bodies then keep,
/// so here they close in steps that take no time.
void Simulation::project_joints() {
    constexpr int rounds = 200;
    const std::map<std::uint64_t, Vec3> teleported = std::exchange(teleported_, {});
    constexpr double instant = 1e-7;
    std::vector<std::pair<RigidBody*, Motion>> awake;
    for (const auto& [id, body] : bodies_) {
        if (body->definition.is_dynamic && !body->is_asleep()) awake.emplace_back(body.get(), body->motion());
    }
    dWorldSetQuickStepNumIterations(ode_->world, settings_.iterations);
    for (int round = 0; round < rounds; ++round) {
        for (const auto& [body, motion] : awake) body->set_motion({});
        guarded([&] { solve(instant, is_tree_); });
        // For the first half of the rounds, a teleported body keeps its position, and only rotates.
        for (const auto& [id, centre] : teleported) {
            if (round < rounds / 2) body(id)->shift(centre - body(id)->centre());
        }
    }
    for (const auto& [body, motion] : awake) {
        body->teleport(body->pose());
        body->set_motion(motion);
    }
    for (const auto& [id, joint] : joints_) joint->measure();
}

void Simulation::take_substep(double time, double length) {
    check_interrupt();
    if (on_substep) on_substep(std::ssize(bodies_));
    for (const auto& [id, body] : bodies_) body->prepare_step(time, length);
    for (const auto& [id, joint] : joints_) joint->prepare_step();
    guarded([&] {
        contacts_->prepare_step(time, length, settings_.gravity);
        dWorldSetQuickStepNumIterations(ode_->world,
                                        std::max(settings_.iterations, contacts_->iterations_needed()));
        solve(length, is_tree_ && contacts_->is_empty());
    });
    contacts_->finish_step(time, length);
    for (const auto& [id, body] : bodies_) {
        if (!is_sane(*body)) throw SimulationFailure{id, "has blown the simulation up"};
        body->finish_step(length, settings_.gravity);
    }
    for (const auto& [id, joint] : joints_) joint->finish_step(length);
}

void Simulation::advance_to(double goal) {
    is_tree_ = joints_make_small_tree();
    const bool wakes = std::exchange(must_wake_, false);
    for (const auto& [id, body] : bodies_) {
        if (!is_sane(*body)) throw SimulationFailure{id, "is too fast or too far away to be simulated"};
        if (wakes && body->is_asleep()) body->wake();
    }
    if (!teleported_.empty()) project_joints();
    for (; time() < goal - time_epsilon; ++steps_) {
        for (const auto& [id, body] : bodies_) body->follow_path(time());
        last_step_size_ = settings_.step;
        if (time() + 2 * settings_.step > goal) {
            for (const auto& [id, body] : bodies_) body->save_previous_state();
            for (const auto& [id, joint] : joints_) joint->save_previous_state();
        }
        const int substeps = substeps_needed();
        for (int substep = 0; substep < substeps; ++substep)
            take_substep(time() + substep * settings_.step / substeps, settings_.step / substeps);
    }
}

double Simulation::fraction_at(double when) const {
    return time() - when < time_epsilon ? 1 : std::max(1 - (time() - when) / last_step_size_, 0.0);
}

}  // namespace oscar::liaisons
