#include "geometry/blending/rigid_motion.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "geometry/chemistry/superposition.hpp"

namespace oscar::geometry {
namespace {

/// Below this turn, a straight path shrinks a part by under 0.1%.
constexpr double min_degrees = 5;
constexpr double max_degrees = 160;

using Part = std::vector<std::uint32_t>;

/// Whether the line between two points turns and keeps its length.
bool turns_rigidly(const RigidBlend& blend, std::size_t a, std::size_t b) {
    const Vec3 before = blend.from(b) - blend.from(a);
    const Vec3 after = blend.to(b) - blend.to(a);
    const double length = glm::length(before);
    const double later_length = glm::length(after);
    static const double max_cosine = std::cos(glm::radians(0.7 * min_degrees));
    return std::abs(later_length - length) < 0.03 * length &&
           glm::dot(before, after) < max_cosine * length * later_length;
}

/// Looks at a sample, since most meshes have nothing that turns.
bool may_turn(const RigidBlend& blend) {
    if (blend.cells == nullptr) {
        constexpr std::size_t sample_size = 300;
        Part moving;
        for (std::size_t i = 0; i < blend.count; i += blend.count / sample_size + 1) {
            if (blend.from(i) != blend.to(i)) moving.push_back(i);
        }
        std::size_t turning = 0;
        for (std::size_t i = 1; i < moving.size(); ++i)
            turning += turns_rigidly(blend, moving[i / 2], moving[i]) ? 1 : 0;
        return moving.size() >= 4 && 2 * turning >= moving.size() - 1;
    }
    constexpr std::size_t sample_size = 5000;
    const std::size_t count = blend.cells->cell_count();
    std::array<MeshIndex, 8> scratch{};
    for (std::size_t cell = 0; cell < count; cell += count / sample_size + 1) {
        const std::span<const MeshIndex> corners = blend.cells->corners_of(cell, scratch);
        if (corners.size() > 1 && (turns_rigidly(blend, corners[0], corners[1]) ||
                                   turns_rigidly(blend, corners[0], corners.back())))
            return true;
    }
    return false;
}

class RigidParts {
public:
    explicit RigidParts(const RigidBlend& blend) : blend_(blend), from_(blend.count), to_(blend.count) {
        for (std::size_t i = 0; i < blend.count; ++i) {
            from_[i] = blend.from(i);
            to_[i] = blend.to(i);
        }
    }

    RigidCorrection run() {
        Part all;
        for (std::uint32_t i = 0; i < from_.size(); ++i) {
            if (moves(i)) all.push_back(i);
        }
        if (turn(all) || blend_.cells == nullptr) return std::move(result_);
        const std::map<std::uint32_t, Part> parts = connected_parts(all);
        for (const auto& [first, part] : parts) {
            if (parts.size() > 1) turn(part);
        }
        return std::move(result_);
    }

private:
    bool moves(std::size_t point) const { return from_[point] != to_[point]; }

    std::map<std::uint32_t, Part> connected_parts(const Part& moving) const {
        Part parents(from_.size());
        std::iota(parents.begin(), parents.end(), 0);
        const auto root_of = [&](std::uint32_t point) {
            while (parents[point] != point) point = parents[point] = parents[parents[point]];
            return point;
        };
        std::array<MeshIndex, 8> scratch{};
        for (std::size_t cell = 0; cell < blend_.cells->cell_count(); ++cell) {
            std::optional<std::uint32_t> first;
            for (const MeshIndex corner : blend_.cells->corners_of(cell, scratch)) {
                if (!moves(corner)) continue;
                if (!first) first = root_of(corner);
                parents[root_of(corner)] = *first;
            }
        }
        std::map<std::uint32_t, Part> parts;
        for (const std::uint32_t point : moving) parts[root_of(point)].push_back(point);
        return parts;
    }

    static Vec3 middle_of(const Part& part, const auto& point_at) {
        Vec3 sum(0);
        for (const std::uint32_t point : part) sum += point_at(point);
        return sum / static_cast<double>(part.size());
    }

    /// Returns false if the part does not move as one body.
    bool turn(const Part& part) {
        if (part.size() < 2) return false;
        const Vec3 start = middle_of(part, [&](std::size_t i) { return from_[i]; });
        const Vec3 end = middle_of(part, [&](std::size_t i) { return to_[i]; });
        Mat3 covariance(0);
        for (const std::uint32_t i : part) covariance += glm::outerProduct(to_[i] - end, from_[i] - start);
        const Mat3 rotation = kabsch_rotation(covariance);
        double turned = 0;
        double deformed = 0;
        double size = 0;
        for (const std::uint32_t i : part) {
            const Vec3 arm = rotation * (from_[i] - start);
            const auto square = [](const Vec3& vector) { return glm::dot(vector, vector); };
            turned += square(arm - (from_[i] - start));
            deformed += square(arm - (to_[i] - end));
            size = std::max(size, glm::length(arm));
        }
        if (!(deformed < 0.1 * turned)) return false;
        Quat whole = glm::quat_cast(rotation);
        if (whole.w < 0) whole = -whole;
        const double degrees = glm::degrees(glm::angle(whole));
        if (degrees < min_degrees) return true;
        result_.is_ambiguous = result_.is_ambiguous || degrees > max_degrees;

        const double t = blend_.fraction;
        const Mat3 so_far = glm::mat3_cast(slerp(Quat(1, 0, 0, 0), whole, t));
        const Vec3 middle = middle_on_the_way(part, start, end, whole, size);
        result_.shifts.resize(from_.size(), Vec3f(0));
        for (const std::uint32_t i : part) {
            const Vec3 arm = glm::mix(from_[i] - start, (to_[i] - end) * rotation, t);
            result_.shifts[i] = middle + so_far * arm - glm::mix(from_[i], to_[i], t);
        }
        return true;
    }

    /// Any rigid motion is a turn about some axis, but only a blade or a pendulum really goes round that one.
    Vec3 middle_on_the_way(const Part& part, const Vec3& start, const Vec3& end, const Quat& turn,
                           double size) {
        const double t = blend_.fraction;
        const Vec3 axis = glm::axis(turn);
        const auto across = [&](const Vec3& vector) { return vector - glm::dot(vector, axis) * axis; };
        const Vec3 chord = across(end - start);
        if (glm::length(chord) < 1e-4 * size) return glm::mix(start, end, t);
        const Vec3 pivot =
            start + chord / 2.0 + glm::cross(axis, chord) / (2 * std::tan(glm::angle(turn) / 2));
        const double radius = glm::distance(start, pivot);
        bool goes_round = radius < 10 * size;
        if (!third_ && blend_.third_step) third_ = blend_.third_step();
        if (third_ && *third_) {
            const Vec3 third = middle_of(part, *third_);
            const double off_circle = std::abs(glm::length(across(third - pivot)) - radius);
            const double off_line = glm::length(glm::cross(across(third - start), glm::normalize(chord)));
            if (std::abs(off_circle - off_line) > 1e-3 * glm::length(chord))
                goes_round = off_circle < off_line;
        }
        if (!goes_round) return glm::mix(start, end, t);
        return pivot + slerp(Quat(1, 0, 0, 0), turn, t) * (start - pivot) + t * (end - start - chord);
    }

    const RigidBlend& blend_;
    std::vector<Vec3> from_;
    std::vector<Vec3> to_;
    std::optional<PointAt> third_;
    RigidCorrection result_;
};

}  // namespace

RigidCorrection turn_rigid_parts(const RigidBlend& blend) {
    return may_turn(blend) ? RigidParts(blend).run() : RigidCorrection();
}

}  // namespace oscar::geometry
