#include "formats/takes/key_shot.hpp"

#include "base/assert.hpp"

namespace oscar {

namespace {

/// A quantised rigid motion: a quaternion about the instance's centre (four values), then a translation.
using Steps = std::array<std::int64_t, 7>;

constexpr double turn_steps = 8191;  // two bytes each

class Mover {
public:
    Mover(const Mat4& start, const Bounds& own) : start_(start), own_(own) {
        const Bounds world = own.transformed(start);
        middle_ = world.centre();
        // A power of two, so that rounding on another machine gives the same.
        step_ = std::isnormal(world.radius()) ? std::ldexp(1, std::ilogb(world.radius() * 1.001) - 12) : 0;
    }

    Mat4 moved(const Steps& steps) const {
        if (steps == Steps{}) return start_;
        const auto part = [&](std::size_t i) { return static_cast<double>(steps.at(i)); };
        const Quat turn = glm::normalize(Quat(turn_steps - part(0), part(1), part(2), part(3)));
        return translation(middle_ + Vec3(part(4), part(5), part(6)) * step_) * glm::mat4_cast(turn) *
               translation(-middle_) * start_;
    }

    /// Returns nothing unless a rigid motion from the start reaches `target` within the tolerance.
    std::optional<Steps> steps_to(const Mat4& goal) const {
        if (goal == start_) return Steps{};
        if (step_ == 0) return std::nullopt;
        Quat turn = glm::normalize(glm::quat_cast(Mat3(goal) * glm::inverse(Mat3(start_))));
        turn *= turn.w < 0 ? -turn_steps : turn_steps;
        const Vec3 shift = (transform_point(goal, own_.centre()) - middle_) / step_;
        if (!std::isfinite(turn.w) || !(glm::length(shift) < 1e15)) return std::nullopt;
        const Steps steps{std::llround(turn_steps - turn.w),
                          std::llround(turn.x),
                          std::llround(turn.y),
                          std::llround(turn.z),
                          std::llround(shift.x),
                          std::llround(shift.y),
                          std::llround(shift.z)};
        const Mat4 error = moved(steps) - goal;
        const Vec3 half = (own_.high - own_.low) / 2.0;
        double worst = glm::length(Vec3(error * glm::dvec4(own_.centre(), 1)));
        for (int axis = 0; axis < 3; ++axis) worst += glm::length(Vec3(error[axis])) * half[axis];
        return worst <= 4 * step_ ? std::optional(steps) : std::nullopt;
    }

private:
    Mat4 start_;
    Bounds own_;
    Vec3 middle_;
    double step_;
};

/// Zigzag encoding: a varint with the sign in its lowest bit.
void put_number(std::string& bytes, std::int64_t number) {
    put_varint(bytes, static_cast<std::uint64_t>(number < 0 ? -2 * number - 1 : 2 * number));
}

std::int64_t take_number(std::string_view& bytes) {
    const std::uint64_t found = take_varint(bytes);
    const auto half = static_cast<std::int64_t>(found >> 1U);
    return (found & 1U) != 0 ? ~half : half;
}

}  // namespace

KeyShot::KeyShot(const StoredShot& stored) : bytes_(encode_fields(stored)) {
    for (const Instance& instance : stored.shot.instances)
        transforms_[instance.identity] = instance.transform;
}

void KeyShot::extract_motion(StoredShot& later) const {
    // For each instance: a count of poses, then their deltas. With a count of 0 it keeps its matrices.
    std::string& motion = later.motion;
    std::vector<Steps> poses;
    for (std::size_t i = 0; i < later.bounds.size(); ++i) {
        Instance& instance = later.shot.instances[i];
        const auto known = transforms_.find(instance.identity);
        poses.clear();
        if (known != transforms_.end()) {
            const Mover mover(known->second, later.bounds[i]);
            for (std::size_t leg = 0; leg <= instance.way.size() && poses.size() == leg; ++leg) {
                if (const auto steps =
                        mover.steps_to(leg < instance.way.size() ? instance.way[leg] : instance.transform))
                    poses.push_back(*steps);
            }
        }
        if (poses.size() <= instance.way.size()) poses.clear();
        put_number(motion, std::ssize(poses));
        Steps last{};
        for (const Steps& steps : poses) {
            for (std::size_t part = 0; part < steps.size(); ++part)
                put_number(motion, steps[part] - last[part]);
            last = steps;
        }
        if (poses.empty()) continue;
        instance.transform = known->second;
        instance.way.clear();
    }
}

void apply_motion(StoredShot& stored) {
    OSCAR_ASSERT(stored.bounds.size() == stored.shot.instances.size(), "each instance has its bounds");
    std::string_view motion = stored.motion;
    for (std::size_t i = 0; i < stored.bounds.size(); ++i) {
        Instance& instance = stored.shot.instances[i];
        std::int64_t left = take_number(motion);
        if (left <= 0) continue;
        const Mover mover(instance.transform, stored.bounds[i]);
        for (Steps steps{}; left > 0; --left) {
            for (std::int64_t& part : steps)
                part = static_cast<std::int64_t>(static_cast<std::uint64_t>(part) +
                                                 static_cast<std::uint64_t>(take_number(motion)));
            (left > 1 ? instance.way.emplace_back() : instance.transform) = mover.moved(steps);
        }
    }
    stored.motion.clear();
}

}  // namespace oscar
