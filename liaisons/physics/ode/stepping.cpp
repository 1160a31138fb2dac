#include <algorithm>
#include <cmath>
#include <utility>

#include "base/interrupt.hpp"
#include "liaisons/physics/ode/ode_world.hpp"
#include "liaisons/physics/ode/sweep.hpp"

namespace oscar::liaisons {
namespace {

// ODE's own defaults.
constexpr double usual_erp = 0.2;
constexpr double usual_cfm = 1e-10;

/// Whether something rolls on a round solid's surface, in a world where little else touches.
bool has_few_on_curves(const std::vector<ContactManifold>& manifolds) {
    constexpr std::size_t few = 8;
    const auto is_exact_curve = [](const CollisionShape& one, const CollisionShape& other) {
        return one.mesh && one.mesh->round && other.kind != CollisionShape::Kind::hull;
    };
    return manifolds.size() <= few && std::ranges::any_of(manifolds, [&](const ContactManifold& one) {
               return (is_exact_curve(one.first->shape, one.second->shape) ||
                       is_exact_curve(one.second->shape, one.first->shape)) &&
                      one.end - one.begin <= 2;
           });
}

}  // namespace

void Simulation::plan_substeps() {
    constexpr double max_substeps = 4096;
    // With longer substeps than these, a pendulum, a rocking egg or a ball in a bowl visibly loses energy.
    constexpr double substeps_per_second_on_curves = 1920;
    double substeps = !joints_.empty() || has_few_on_curves(contacts_->manifolds)
                          ? std::clamp(settings_.step * substeps_per_second_on_curves - 1e-9, 1.0, 8.0)
                          : 1;
    for (const RigidBody* body : body_list_) substeps = std::max(substeps, settings_.step / body->max_step());
    if (mouse_joint) substeps = std::max(substeps, settings_.step / mouse_joint->max_step());
    substeps = std::min(substeps, max_substeps);
    for (const RigidJoint* joint : joint_list_) {
        substeps = std::max(substeps, settings_.step / joint->max_step());
        if (substeps > max_substeps)
            throw SimulationFailure{joint->first.id,
                                    "is on a spring or damper that is too stiff for its mass"};
    }
    constexpr std::size_t max_bodies_for_grazes = 200;
    SweepResult swept = sweep(body_list_, *contacts_, settings_.step,
                              impacts_->is_affordable() && bodies_.size() <= max_bodies_for_grazes);
    passing_pairs_ = std::move(swept.passing_pairs);
    impacts_->spend(static_cast<double>(passing_pairs_.size()));
    impacts_->substep = substep_ =
        settings_.step / std::ceil(std::min(std::max(substeps, swept.substeps), max_substeps));
}

void Simulation::solve(double length, int iterations) {
    guarded([&] {
        dWorldSetQuickStepNumIterations(ode_->world, iterations);
        dRandSetSeed(ode_->seed);
        (iterations == 0 ? dWorldStep : dWorldQuickStep)(ode_->world, length);
        ode_->seed = dRandGetSeed();
    });
}

/// Both are in proportion to the length, so that a substep which is cut short corrects no faster.
void Simulation::set_softness(double erp, double length) {
    const double part = std::min(length / substep_, 1.0);
    dWorldSetERP(ode_->world, erp * part);
    dWorldSetCFM(ode_->world, usual_cfm * part);
    for (const RigidJoint* joint : joint_list_) joint->set_softness(erp * part, usual_cfm * part);
}

Range Simulation::iteration_range() const {
    constexpr double max_iterations = 3000;
    constexpr double max_work = 200'000;  // iterations times points, so that a large heap stays quick
    const auto points = static_cast<double>(contacts_->point_count() + joints_.size() + 1);
    const double fewest = settings_.iterations;
    return {fewest, std::max(fewest, std::min(max_iterations, max_work / points))};
}

/// Closes joints that a teleport has pulled apart. ODE would do so with a velocity that the bodies then keep,
/// so here they close in steps that take no time.
void Simulation::project_joints() {
    constexpr int rounds = 200;
    const std::map<std::uint64_t, Vec3> teleported = std::exchange(teleported_, {});
    constexpr double instant = 1e-7;
    std::vector<std::pair<RigidBody*, Motion>> awake;
    for (RigidBody* body : body_list_) {
        if (body->definition.is_dynamic && !body->is_asleep()) awake.emplace_back(body, body->motion());
    }
    set_softness(usual_erp, substep_);
    for (int round = 0; round < rounds; ++round) {
        for (const auto& [body, motion] : awake) body->set_motion({});
        solve(instant, is_tree_ ? 0 : settings_.iterations);
        // For the first half of the rounds, a teleported body keeps its position, and only rotates.
        for (const auto& [id, centre] : teleported) {
            if (round < rounds / 2) body(id)->shift(centre - body(id)->centre());
        }
    }
    for (const auto& [body, motion] : awake) {
        body->teleport(body->pose());
        body->set_motion(motion);
    }
    for (RigidJoint* joint : joint_list_) {
        joint->measure();
        joint->start_recording();
    }
    take_stock();
}

double Simulation::solve_impact(std::span<const ContactManifold> contacts) {
    check_interrupt();
    std::vector<ContactManifold> holding;
    std::ranges::copy_if(contacts, std::back_inserter(holding),
                         [](const auto& one) { return one.bounce() == 0; });
    Range range = iteration_range();
    // An impulse has one solution in which to get through joints, where a steady force has many.
    if (!joints_.empty() && impacts_->is_affordable()) range.low = std::max(range.low, range.high / 10);
    if (impacts_->is_affordable())
        range.low = std::clamp(Impacts::iterations_to_share(contacts), range.low, range.high);
    const int iterations = ballast_.arrange(holding, {}, settings_.gravity, Impacts::instant, range);
    set_softness(0, Impacts::instant);
    solve(Impacts::instant, iterations);
    ballast_.clear();
    double points = 2 * static_cast<double>(joints_.size());
    for (const ContactManifold& one : contacts) points += static_cast<double>(one.end - one.begin);
    return 5 + static_cast<double>(bodies_.size()) + points * iterations / 10;
}

/// Leaves the contacts that the next substep must keep from closing.
void Simulation::prepare_contacts() {
    std::erase_if(contacts_->manifolds, [&](const ContactManifold& manifold) {
        const double pull =
            glm::distance(manifold.first->body->free_acceleration, manifold.second->body->free_acceleration);
        const auto is_leaving = [&](const ContactPoint& point) {
            return glm::dot(manifold.velocity_at(point.position), point.normal) > pull * substep_;
        };
        return manifold.has_bounced && std::ranges::all_of(contacts_->points_of(manifold), is_leaving);
    });
    for (RigidBody* body : body_list_) body->is_touching = mouse_joint && mouse_joint->body == body;
    for (const ContactManifold& manifold : contacts_->manifolds)
        manifold.first->body->is_touching = manifold.second->body->is_touching = true;
}

void Simulation::move_bodies(double length, double erp) {
    constexpr int iterations_to_polish = 2;
    const std::vector<ContactManifold>& manifolds = contacts_->manifolds;
    int iterations = ballast_.arrange(manifolds, joint_list_, settings_.gravity, substep_, iteration_range());
    for (RigidBody* body : body_list_) body->prepare_step(length);
    for (RigidJoint* joint : joint_list_) joint->prepare_step();
    if (mouse_joint) mouse_joint->pull(now(), length);
    integrator_.add_loads();
    for (RigidBody* body : body_list_) body->note_acceleration(settings_.gravity);
    for (const ContactManifold& manifold : manifolds) {
        for (const ContactPoint& point : contacts_->points_of(manifold))
            contacts_->add_joint(manifold, point, length);
    }
    set_softness(erp, length);
    if (is_tree_ && manifolds.empty()) {
        iterations = 0;
    } else {
        presolver_.exert(length, dWorldGetERP(ode_->world), settings_.gravity);
        if (manifolds.empty() && presolver_.is_complete()) iterations = iterations_to_polish;
    }
    solve(length, iterations);
    ballast_.clear();
    const std::span<const ContactForce> forces = contacts_->take_forces();
    for (const ContactForce& one : forces) {
        if (one.force != Vec3(0))
            one.manifold->first->body->is_pressed = one.manifold->second->body->is_pressed = true;
    }
    touches_.weigh(forces, contacts_->idle_pairs);
    for (RigidBody* body : body_list_) {
        if (!body->is_sane()) throw SimulationFailure{body->id, "has blown the simulation up"};
        body->follow_path(now() + length, substep_);
        body->finish_step(length);
    }
    integrator_.finish();
    for (const RigidBody* body : integrator_.loads.bodies) {
        if (!body->is_sane()) throw SimulationFailure{body->id, "has blown the simulation up"};
    }
}

double Simulation::take_substep(double longest) {
    prepare_contacts();
    double length = integrator_.plan(body_list_, {now(), longest, settings_.step, settings_.gravity});
    move_bodies(length, usual_erp);
    guarded([&] {
        contacts_->detect();
        const double fraction = impacts_->first_in_substep(passing_pairs_);
        if (fraction == 1) return;
        impacts_->spend(
            5 + static_cast<double>(bodies_.size() + 5 * (contacts_->point_count() + joints_.size())));
        for (RigidBody* body : body_list_) body->go_back_to(fraction);
        contacts_->detect();
        length *= fraction;
    });
    touches_.finish_substep(now(), length);
    for (RigidJoint* joint : joint_list_) joint->finish_step(length);
    return length;
}

void Simulation::record(double when) {
    for (RigidBody* body : body_list_) body->record(when);
    for (RigidJoint* joint : joint_list_) joint->record(when);
}

void Simulation::take_step(bool is_recorded) {
    constexpr double max_samples = 32;  // beyond those at impacts
    for (RigidBody* body : body_list_) {
        body->follow_path(now(), std::min(substep_, settings_.step));
        body->start_recording();
    }
    for (RigidJoint* joint : joint_list_) joint->start_recording();
    touches_.start_recording();
    impacts_->renew_allowance();
    if (!std::exchange(has_fresh_contacts_, false)) guarded([&] { contacts_->detect(); });
    plan_substeps();
    double recorded_until = -infinity;
    const auto record_up_to_now = [&] {
        if (!is_recorded || recorded_until == now()) return;
        record(now());
        if (std::exchange(recorded_until, now()) > -infinity) touches_.record(now());
    };
    for (double left = settings_.step - seconds_into_step_; left > 1e-7 * settings_.step;) {
        check_interrupt();
        if (on_substep) on_substep(std::ssize(bodies_));
        touches_.begin_substep(contacts_->manifolds);
        contacts_->undo_penetrations(substep_);
        if (now() - recorded_until > settings_.step / max_samples || (is_recorded && impacts_->is_pending()))
            record_up_to_now();
        if (impacts_->resolve(body_list_, now())) {
            for (RigidJoint* joint : joint_list_) joint->measure();
            if (is_recorded) record(now());
            plan_substeps();
        }
        seconds_into_step_ += take_substep(left / std::max(std::ceil(left / substep_ - 1e-6), 1.0));
        left = settings_.step - seconds_into_step_;
    }
    has_fresh_contacts_ = true;
    seconds_into_step_ = 0;
    ++steps_;
    record_up_to_now();
}

void Simulation::advance_to(double goal) {
    take_stock();
    if (mouse_joint) mouse_joint->weigh(joint_list_);
    if (!teleported_.empty()) project_joints();
    while (time() < goal - time_epsilon) take_step(time() + settings_.step > goal - 2 * time_epsilon);
}

void Simulation::press_down() {
    constexpr double hair = 1e-6;  // metres, and as much again for each metre of height
    const Vec3 down = unit_or_zero(settings_.gravity);
    Range depths;
    for (const RigidBody* body : body_list_) {
        if (body->definition.is_dynamic) depths.add(glm::dot(body->centre(), down));
    }
    for (RigidBody* body : body_list_) {
        if (body->definition.is_dynamic)
            body->shift(down * hair * (1 + depths.high - glm::dot(body->centre(), down)));
    }
}

void Simulation::measure_forces() {
    constexpr int max_settling_steps = 20;
    take_stock();
    std::vector<Motion> motions(body_list_.size());
    std::ranges::transform(body_list_, motions.begin(), &RigidBody::motion);
    const auto step_by = [&](double length) {
        touches_.begin_substep(contacts_->manifolds);
        move_bodies(substep_ = length, 0);
        for (RigidJoint* joint : joint_list_) joint->finish_step(length);
        guarded([&] { contacts_->detect(); });
    };
    // Bodies that are placed on each other may lack a hair of touching, so each layer first sinks by that.
    std::vector<Quat> rotations(body_list_.size());
    std::ranges::transform(body_list_, rotations.begin(),
                           [](const RigidBody* body) { return body->pose().rotation; });
    guarded([&] { contacts_->detect(); });
    settings_.iterations = static_cast<int>(iteration_range().high);
    for (int i = 0; i < max_settling_steps; ++i) {
        const std::size_t before = contacts_->point_count();
        for (RigidBody* body : body_list_) body->set_velocities({});
        step_by(std::min(settings_.step, Settings().step));
        // The least tilt would leave a face standing on an edge.
        for (std::size_t b = 0; b < rotations.size(); ++b) {
            if (body_list_[b]->definition.is_dynamic)
                body_list_[b]->teleport({body_list_[b]->pose().position, rotations[b]});
        }
        press_down();
        guarded([&] { contacts_->detect(); });
        if (contacts_->point_count() <= before) break;
    }
    // The first steps take up what velocity the contacts and joints forbid, and the last is steady.
    for (std::size_t i = 0; i < motions.size(); ++i) body_list_[i]->set_velocities(motions[i]);
    for (int i = 0, steady = 0; i < max_settling_steps && steady < 3; ++i) {
        const std::size_t before = contacts_->point_count();
        step_by(std::min(settings_.step, Settings().step) / 64);
        steady = contacts_->point_count() == before ? steady + 1 : 0;
    }
    touches_.record(time());
}

}  // namespace oscar::liaisons
