#include "formats/takes/key_shot.hpp"

#include "base/assert.hpp"

namespace oscar::formats {

namespace {

/// A quantised rigid motion: a quaternion about the instance's centre (four values), then a translation.
using QuantizedPose = std::array<std::int64_t, 7>;

constexpr double rotation_steps = 8191;  // two bytes each

class MotionQuantizer {
public:
    MotionQuantizer(const Mat4& start, const Bounds& local_bounds)
        : start_(start), local_bounds_(local_bounds) {
        const Bounds world = local_bounds.transformed(start);
        centre_ = world.centre();
        // A power of two, so that rounding on another machine gives the same.
        step_ = std::isnormal(world.radius()) ? std::ldexp(1, std::ilogb(world.radius() * 1.001) - 12) : 0;
    }

    Mat4 dequantize(const QuantizedPose& steps) const {
        if (steps == QuantizedPose{}) return start_;
        const auto part = [&](std::size_t i) { return static_cast<double>(steps.at(i)); };
        const Quat rotation = glm::normalize(Quat(rotation_steps - part(0), part(1), part(2), part(3)));
        return translation(centre_ + Vec3(part(4), part(5), part(6)) * step_) * glm::mat4_cast(rotation) *
               translation(-centre_) * start_;
    }

    /// Returns nothing unless a rigid motion from the start reaches `target` within the tolerance.
    std::optional<QuantizedPose> quantize(const Mat4& target) const {
        if (target == start_) return QuantizedPose{};
        if (step_ == 0) return std::nullopt;
        Quat rotation = glm::normalize(glm::quat_cast(Mat3(target) * glm::inverse(Mat3(start_))));
        rotation *= rotation.w < 0 ? -rotation_steps : rotation_steps;
        const Vec3 shift = (transform_point(target, local_bounds_.centre()) - centre_) / step_;
        if (!std::isfinite(rotation.w) || !(glm::length(shift) < 1e15)) return std::nullopt;
        const QuantizedPose steps{std::llround(rotation_steps - rotation.w),
                                  std::llround(rotation.x),
                                  std::llround(rotation.y),
                                  std::llround(rotation.z),
                                  std::llround(shift.x),
                                  std::llround(shift.y),
                                  std::llround(shift.z)};
        const Mat4 error = dequantize(steps) - target;
        const Vec3 half = (local_bounds_.high - local_bounds_.low) / 2.0;
        double max_error = glm::length(Vec3(error * glm::dvec4(local_bounds_.centre(), 1)));
        for (int axis = 0; axis < 3; ++axis) max_error += glm::length(Vec3(error[axis])) * half[axis];
        return max_error <= 4 * step_ ? std::optional(steps) : std::nullopt;
    }

private:
    Mat4 start_;
    Bounds local_bounds_;
    Vec3 centre_;
    double step_;
};

/// Zigzag encoding: a varint with the sign in its lowest bit.
void put_zigzag(std::string& bytes, std::int64_t number) {
    put_varint(bytes, static_cast<std::uint64_t>(number < 0 ? -2 * number - 1 : 2 * number));
}

std::int64_t take_zigzag(std::string_view& bytes) {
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
    std::vector<QuantizedPose> poses;
    for (std::size_t i = 0; i < later.bounds.size(); ++i) {
        Instance& instance = later.shot.instances[i];
        const auto known = transforms_.find(instance.identity);
        poses.clear();
        if (known != transforms_.end()) {
            const MotionQuantizer quantizer(known->second, later.bounds[i]);
            for (std::size_t segment = 0; segment <= instance.motion_path.size() && poses.size() == segment;
                 ++segment) {
                if (const auto steps = quantizer.quantize(segment < instance.motion_path.size()
                                                              ? instance.motion_path[segment]
                                                              : instance.transform))
                    poses.push_back(*steps);
            }
        }
        if (poses.size() <= instance.motion_path.size()) poses.clear();
        put_zigzag(motion, std::ssize(poses));
        QuantizedPose last{};
        for (const QuantizedPose& steps : poses) {
            for (std::size_t part = 0; part < steps.size(); ++part)
                put_zigzag(motion, steps[part] - last[part]);
            last = steps;
        }
        if (poses.empty()) continue;
        instance.transform = known->second;
        instance.motion_path.clear();
    }
}

void apply_motion(StoredShot& stored) {
    OSCAR_ASSERT(stored.bounds.size() == stored.shot.instances.size(), "each instance has its bounds");
    std::string_view motion = stored.motion;
    for (std::size_t i = 0; i < stored.bounds.size(); ++i) {
        Instance& instance = stored.shot.instances[i];
        std::int64_t remaining = take_zigzag(motion);
        if (remaining <= 0) continue;
        const MotionQuantizer quantizer(instance.transform, stored.bounds[i]);
        for (QuantizedPose steps{}; remaining > 0; --remaining) {
            for (std::int64_t& part : steps)
                part = static_cast<std::int64_t>(static_cast<std::uint64_t>(part) +
                                                 static_cast<std::uint64_t>(take_zigzag(motion)));
            (remaining > 1 ? instance.motion_path.emplace_back() : instance.transform) =
                quantizer.dequantize(steps);
        }
    }
    stored.motion.clear();
}

}  // namespace oscar::formats
