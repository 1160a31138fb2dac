#include "liaisons/physics/ode/contacts.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "liaisons/physics/ode/ode.hpp"

namespace oscar {
namespace {

constexpr double usual_friction = 0.6;
/// Bodies that part for less than this many seconds, as resting ones do, go on with the same touch.
constexpr double shortest_parting = 0.02;

BodyPair pair_of(const RigidBody& a, const RigidBody& b) {
    return std::minmax(a.id, b.id);
}

double combined(const std::optional<double>& a, const std::optional<double>& b, double otherwise) {
    return a && b ? std::sqrt(*a * *b) : a.value_or(b.value_or(otherwise));
}

/// The penetration that is left uncorrected, so that a resting contact is not lost and found at each step.
double slack_between(const RigidBody& a, const RigidBody& b) {
    return 1e-3 *
           std::min({a.thickness > 0 ? a.thickness : a.reach, b.thickness > 0 ? b.thickness : b.reach, 1.0});
}

Vec3 acceleration_of(const RigidBody& body, const Vec3& gravity) {
    return body.build.is_dynamic ? gravity + from_ode(dBodyGetForce(body.ode())) / body.build.mass.mass
                                 : Vec3(0);
}

Vec3 across(const Vec3& vector, const Vec3& normal) {
    return vector - normal * glm::dot(vector, normal);
}

/// ODE's restitution ignores gravity over the step, and over the penetration that was undone. This returns
/// the coefficient that still leaves `bounce` squared of the energy.
double true_bounce(double bounce, double speed, double pull, double undone_depth, double step) {
    const double at_surface = std::max(speed * speed - 2 * pull * undone_depth, 0.0);
    const double leaving = std::sqrt(pull * pull * step * step + bounce * bounce * at_surface) - pull * step;
    return std::clamp(leaving / speed, 0.0, 1.0);
}

}  // namespace

struct Contacts::Feedback {
    std::deque<dJointFeedback> forces;  // a deque, since ODE keeps pointers to them
    std::size_t used = 0;
};

Contacts::Contacts(dxWorld* world, dxSpace* space)
    : world_(world), space_(space), joints_(dJointGroupCreate(0)), feedback_(std::make_unique<Feedback>()) {}

Contacts::~Contacts() {
    dJointGroupDestroy(joints_);
}

void Contacts::consider(const Collider* first, const Collider* second) {
    if (!first->body->build.is_dynamic) std::swap(first, second);
    const RigidBody& a = *first->body;
    const RigidBody& b = *second->body;
    if (!a.build.is_dynamic || a.ignores(b) || b.ignores(a) ||
        (a.joints > 0 && joined.contains(pair_of(a, b))))
        return;
    asleep_.push_back({first, second});
}

void Contacts::find_points(Meeting& meeting) {
    meeting.begin = points_.size();
    find_overlap(*meeting.first, *meeting.second, points_);
    meeting.end = points_.size();
}

/// A body that is hit wakes all that it rests on within the same step, or it would be driven into them.
void Contacts::meet_all() {
    for (bool has_woken = true; has_woken;) {
        has_woken = false;
        std::erase_if(asleep_, [&](Meeting meeting) {
            RigidBody& a = *meeting.first->body;
            RigidBody& b = *meeting.second->body;
            if (!a.is_moving() && !b.is_moving()) return false;
            find_points(meeting);
            if (meeting.begin == meeting.end) return true;
            for (RigidBody* body : {&a, &b}) {
                if (body->is_asleep()) {
                    body->wake();
                    has_woken = true;
                }
            }
            meetings_.push_back(meeting);
            return true;
        });
    }
}

/// An impact is found up to a step late. Pushing the bodies apart would add a bounce that they should not
/// have, so each goes back by its own fraction of the depth.
void Contacts::undo_intrusion(Meeting& meeting, double step) {
    RigidBody& a = *meeting.first->body;
    RigidBody& b = *meeting.second->body;
    const ContactPoint& deepest =
        *std::max_element(&points_[meeting.begin], points_.data() + meeting.end,
                          [](const auto& x, const auto& y) { return x.depth < y.depth; });
    const auto approach_of = [&](const RigidBody& body, double side) {
        const bool can_go_back = body.build.is_dynamic && body.joints == 0;
        return can_go_back ? std::max(-side * glm::dot(body.motion().velocity, deepest.normal), 0.0) : 0.0;
    };
    const double closing = glm::dot(b.motion().velocity - a.motion().velocity, deepest.normal);
    const double depth = std::min(deepest.depth - slack_between(a, b), closing * step);
    const double both = approach_of(a, 1) + approach_of(b, -1);
    if (depth <= slack_between(a, b) || both == 0) return;
    meeting.undone_depth = depth;
    meeting.undone_seconds = depth / closing;
    for (const auto& [body, side] : {std::pair(&a, 1.0), std::pair(&b, -1.0)}) {
        if (approach_of(*body, side) == 0) continue;
        body->shift(deepest.normal * (side * depth * approach_of(*body, side) / both));
        body->was_shifted = true;
    }
}

void Contacts::add_joints(Meeting& meeting, double step, const Vec3& gravity) {
    RigidBody& a = *meeting.first->body;
    RigidBody& b = *meeting.second->body;
    a.has_contact = b.has_contact = true;
    if (meeting.begin == meeting.end) return;
    const Vec3 acceleration = acceleration_of(a, gravity) - acceleration_of(b, gravity);
    const double bounce = combined(a.settings.bounce, b.settings.bounce, 0);
    const double slack = slack_between(a, b);
    dContact contact{};
    dSurfaceParameters& surface = contact.surface;
    surface.mu = combined(a.settings.friction, b.settings.friction, usual_friction);
    const double radius = std::min(meeting.first->form->reach(), meeting.second->form->reach());
    const bool is_cylinder = meeting.first->form->kind == Form::Kind::cylinder;
    surface.rho = combined(a.settings.rolling_friction, b.settings.rolling_friction, 0) *
                  (is_cylinder ? meeting.first->form->size.x : radius);
    if (const double fall = glm::dot(gravity, points_[meeting.begin].normal);
        b.build.is_dynamic && std::abs(fall) > 0.5 * glm::length(gravity)) {
        const double ratio = a.build.mass.mass / b.build.mass.mass;
        heaviest_load_ = std::max(heaviest_load_, fall < 0 ? ratio : 1 / ratio);
    }
    meeting.first_joint = feedback_->used;
    for (std::size_t i = meeting.begin; i < meeting.end; ++i) {
        const ContactPoint& point = points_[i];
        const Vec3 velocity = a.velocity_at(point.position) - b.velocity_at(point.position);
        const double speed = -glm::dot(velocity, point.normal);
        meeting.speed = std::max(meeting.speed, speed);
        surface.mode = dContactApprox1 | (surface.rho > 0 ? dContactRolling : 0);

        // ODE limits friction along two axes, so it would be stronger between them. Align one axis with the
        // direction in which the bodies slip, roll or are pulled.
        Vec3 way = across(velocity + step * acceleration, point.normal);
        const Vec3 rolling = radius * glm::cross(a.motion().spin - b.motion().spin, point.normal);
        if (surface.rho > 0 && glm::length(way) < 0.05 * glm::length(rolling)) way = rolling;
        if (glm::length(way) > 1e-12) {
            surface.mode |= dContactFDir1;
            to_ode(glm::normalize(way), contact.fdir1);
        }

        // What gravity alone gives in a few steps is no impact.
        const double pull = -glm::dot(acceleration, point.normal);
        if (bounce > 0 && speed > 4 * step * std::max(std::abs(pull), 0.05 * glm::length(gravity)) + 1e-9) {
            surface.mode |= dContactBounce;
            surface.bounce =
                true_bounce(bounce, speed, pull, meeting.undone_depth, step + meeting.undone_seconds);
            meeting.bounces = true;
        }
        to_ode(point.position, contact.geom.pos);
        to_ode(point.normal, contact.geom.normal);
        contact.geom.depth = std::max(point.depth - slack, 0.0);
        dJointID joint = dJointCreateContact(world_, joints_, &contact);
        dJointAttach(joint, a.ode(), b.is_moving() ? b.ode() : nullptr);
        if (feedback_->used == feedback_->forces.size()) feedback_->forces.emplace_back();
        dJointSetFeedback(joint, &(feedback_->forces[feedback_->used++] = {}));
    }
}

void Contacts::prepare_step(double time, double step, const Vec3& gravity) {
    meetings_.clear();
    asleep_.clear();
    points_.clear();
    feedback_->used = 0;
    heaviest_load_ = 0;
    // Nothing in here may throw: ODE would keep its space locked.
    dSpaceCollide(space_, this, [](void* self, dGeomID first, dGeomID second) {
        static_cast<Contacts*>(self)->consider(static_cast<const Collider*>(dGeomGetData(first)),
                                               static_cast<const Collider*>(dGeomGetData(second)));
    });
    meet_all();
    for (Meeting& meeting : meetings_) {
        History& history = histories_[pair_of(*meeting.first->body, *meeting.second->body)];
        const bool is_stale = meeting.first->body->was_shifted || meeting.second->body->was_shifted;
        if (history.last_overlap < last_time_ && !is_stale) undo_intrusion(meeting, time - last_time_);
        history.last_overlap = time;
    }
    for (Meeting& meeting : meetings_) {
        if (meeting.first->body->was_shifted || meeting.second->body->was_shifted) find_points(meeting);
        add_joints(meeting, step, gravity);
    }
}

int Contacts::iterations_needed() const {
    constexpr double most_iterations = 5000;
    constexpr double most_work = 200'000;  // iterations times points, so that a large heap stays quick
    return static_cast<int>(
        std::min({3 * heaviest_load_, most_iterations, most_work / static_cast<double>(points_.size() + 1)}));
}

void Contacts::report(History& history, double time, double step) {
    const bool is_new = time - history.last_pressure > shortest_parting + step;
    history.last_pressure = time;
    if (is_new || history.report == 0) {
        Touch& touch = touches_.emplace_back(history.resting);
        touch.is_new = is_new;
        touch.time = time;
        touch.impulse = 0;
        history.report = touches_.size();
    }
    touches_[history.report - 1].impulse += history.resting.impulse * step;
}

void Contacts::finish_step(double time, double step) {
    for (const Meeting& meeting : meetings_) {
        double force = 0;
        for (std::size_t i = meeting.begin; i < meeting.end; ++i)
            force += glm::dot(from_ode(feedback_->forces[meeting.first_joint + i - meeting.begin].f1),
                              points_[i].normal);
        if (!(force > 0)) continue;
        // Advance the bodies by the time that was undone, or each bounce would be late by part of a step.
        for (RigidBody* body : {meeting.first->body, meeting.second->body}) {
            if (!meeting.bounces || !body->build.is_dynamic || body->joints > 0) continue;
            const Vec3 normal = points_[meeting.begin].normal;
            body->shift(normal * (glm::dot(body->motion().velocity, normal) * meeting.undone_seconds));
        }
        const BodyPair pair = pair_of(*meeting.first->body, *meeting.second->body);
        History& history = histories_[pair];
        Touch& touch = history.resting;
        touch.bodies = pair;
        touch.normal = points_[meeting.begin].normal * (pair.first == meeting.first->body->id ? 1.0 : -1.0);
        touch.speed = meeting.speed;
        touch.impulse = force;
        touch.points.clear();
        for (std::size_t i = meeting.begin; i < meeting.end; ++i) touch.points.push_back(points_[i].position);
        report(history, time, step);
    }
    for (const Meeting& meeting : asleep_) {
        const auto found = histories_.find(pair_of(*meeting.first->body, *meeting.second->body));
        if (found == histories_.end() || found->second.last_pressure == time) continue;
        if (time - found->second.last_pressure > shortest_parting + step) continue;
        found->second.last_overlap = time;
        report(found->second, time, step);
    }
    dJointGroupEmpty(joints_);
    last_time_ = time;
}

std::vector<Touch> Contacts::take_touches(double time) {
    std::erase_if(histories_, [&](const auto& entry) {
        return entry.second.last_overlap < std::min(last_time_, time - 2 * shortest_parting);
    });
    for (auto& [pair, history] : histories_) history.report = 0;
    return std::exchange(touches_, {});
}

}  // namespace oscar
