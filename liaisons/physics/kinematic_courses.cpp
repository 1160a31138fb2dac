#include "liaisons/physics/kinematic_courses.hpp"

#include <algorithm>

#include "director/director.hpp"
#include "director/slots/trial.hpp"

namespace oscar::liaisons {
namespace {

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

KinematicCourses courses_of(const std::vector<const classes::Actor*>& actors, int legs,
                            const std::function<void(double)>& show_moment) {
    if (actors.empty()) return {};
    KinematicCourses courses;
    try {
        for (int i = 0; i <= legs; ++i) {
            const Heap::Pause pause(actors[0]->director().heap);
            const Trial trial;
            show_moment(static_cast<double>(i) / legs);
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

std::vector<Pose> poses_between(const Pose& start, const Pose& end, const KinematicCourse& course) {
    const Vec3 first_turn = rotation_vector_between(course.front().rotation, start.rotation);
    const Vec3 last_turn = rotation_vector_between(course.back().rotation, end.rotation);
    std::vector<Pose> poses;
    for (std::size_t i = 1; i + 1 < course.size(); ++i) {
        const double part = static_cast<double>(i) / static_cast<double>(course.size() - 1);
        const Vec3 shift =
            glm::mix(start.position - course.front().position, end.position - course.back().position, part);
        poses.push_back(
            {course[i].position + shift, rotated(course[i].rotation, glm::mix(first_turn, last_turn, part))});
    }
    poses.push_back(end);
    return poses;
}

}  // namespace oscar::liaisons
