#include "liaisons/physics/kinematic_courses.hpp"

#include <algorithm>

#include "director/director.hpp"
#include "director/slots/trial.hpp"

namespace oscar::liaisons {
namespace {

bool has_bound_pose(const classes::Actor* actor) {
    for (; actor != nullptr; actor = actor->parent().get()) {
        if (actor->position.is_bound() || actor->rotation.is_bound()) return true;
    }
    return false;
}

/// Whether one leg covers most of the way. A body that took it in one step would hurl what it touches.
bool jumps(const KinematicCourse& course) {
    Vec2 longest(0);
    Vec2 sum(0);
    for (std::size_t i = 1; i < course.size(); ++i) {
        const Vec2 leg(glm::distance(course[i - 1].position, course[i].position),
                       glm::length(rotation_vector_between(course[i - 1].rotation, course[i].rotation)));
        longest = glm::max(longest, leg);
        sum += leg;
    }
    constexpr double rounding = 1e-9;
    return glm::any(glm::greaterThan(longest, 0.9 * sum + rounding));
}

}  // namespace

std::map<std::uint64_t, KinematicCourse> kinematic_courses(const std::vector<Body*>& bodies, int legs,
                                                           const std::function<void(double)>& show_clocks) {
    std::vector<const classes::Actor*> actors;
    for (const Body* body : bodies) {
        const classes::Actor* actor = body->actor().get();
        if (body->is_kinematic() && !actor->is_carried() && has_bound_pose(actor)) actors.push_back(actor);
    }
    if (actors.empty()) return {};
    std::map<std::uint64_t, KinematicCourse> courses;
    try {
        for (int i = 0; i <= legs; ++i) {
            const Heap::Pause pause(actors[0]->director().heap);
            const Trial trial;
            show_clocks(static_cast<double>(i) / legs);
            for (const classes::Actor* actor : actors)
                courses[actor->serial()].push_back(pose_and_scale(actor->world_transform()).first);
        }
    } catch (const Error& error) {
        if (error.kind >= Error::Kind::interrupted) throw;
        return {};
    }
    std::erase_if(courses, [](const auto& entry) {
        const KinematicCourse& course = entry.second;
        return std::ranges::count(course, course[0]) == std::ssize(course);
    });
    for (auto& [serial, course] : courses) {
        if (jumps(course)) course = {course.front(), course.back()};
    }
    return courses;
}

std::vector<Pose> poses_from(const Pose& start, const KinematicCourse& course) {
    const Vec3 shift = start.position - course[0].position;
    const Vec3 turn = rotation_vector_between(course[0].rotation, start.rotation);
    std::vector<Pose> poses(course.begin() + 1, course.end());
    for (std::size_t i = 1; i < poses.size(); ++i) {
        const double left = 1 - static_cast<double>(i) / static_cast<double>(poses.size());
        Pose& pose = poses[i - 1];
        pose = {pose.position + left * shift, rotated(pose.rotation, left * turn)};
    }
    return poses;
}

}  // namespace oscar::liaisons
