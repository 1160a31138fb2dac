#pragma once

// Lines and dots reach the rasteriser as strokes: short capsules in the picture, each of one colour and
// width.

#include <bit>

#include "renderers/common/bound_material.hpp"
#include "renderers/common/scenery.hpp"

namespace oscar::renderers {

struct Stroke {
    /// How far beyond a stroke's outline a pixel's centre may lie and still get some of its colour.
    static constexpr float fringe = 0.75F;

    Vec3f from;  ///< A position in pixels, and a nearness as in `DepthPlanes`.
    Vec3f to;
    Vec3f color;  ///< Linear.
    float half_width;
    float opacity;
    std::uint32_t group;  ///< Twice its index in `Scenery::lines`, and one more for a dot.

    bool is_dot() const { return group % 2 == 1; }
    Vec2f low() const { return glm::min(Vec2f(from), Vec2f(to)) - (half_width + fringe); }
    Vec2f high() const { return glm::max(Vec2f(from), Vec2f(to)) + (half_width + fringe); }
};

/// A key that sorts by nearness, and then by a number.
inline std::uint64_t nearness_key(float nearness, std::uint32_t number) {
    const auto bits = std::bit_cast<std::uint32_t>(nearness);
    return std::uint64_t{bits >> 31U != 0 ? ~bits : bits | 1U << 31U} << 32U | number;
}

/// Projects the points of one of a scenery's `lines`, and gives strokes their look. Safe for many threads.
class StrokeMaker {
public:
    StrokeMaker(const Scenery& shown, std::size_t index);

    Vec3 in_camera_space(std::size_t point) const {
        const Vec3 local(particles.points[point]);
        return Vec3(transform_[0]) * local.x + Vec3(transform_[1]) * local.y + Vec3(transform_[2]) * local.z +
               Vec3(transform_[3]);
    }
    /// From camera space to pixels and nearness, in doubles since a line may end far outside the picture.
    Vec3 project(const Vec3& point) const {
        const double nearness = scenery.is_orthographic ? point.z : -1 / point.z;
        const double scale = scenery.is_orthographic ? zoom_ : zoom_ * nearness;
        return {scenery.centre.x + point.x * scale, scenery.centre.y - point.y * scale, nearness};
    }
    bool is_in_depth(const Vec3& point) const { return -point.z >= depths.low && -point.z <= depths.high; }
    /// Whether a stroke at this position in pixels may touch the picture.
    bool is_in_reach(const Vec3& position) const {
        return position.x >= low.x && position.x <= high.x && position.y >= low.y && position.y <= high.y;
    }
    /// Whether its points may differ in colour.
    bool has_colors() const { return material_.table() != nullptr || !particles.colors.empty(); }
    /// A stroke with the colour and the width of a point.
    Stroke stroke(const Vec3f& from, const Vec3f& to, std::uint32_t point, bool is_dot) const;

    const Scenery& scenery;
    const ParticleSet& particles;
    float magnification;  ///< The picture's height over 720, but 1 at least.
    float half_width;     ///< In pixels, at the widest point.
    Range depths;
    Vec2 low;  ///< The picture's corners, with a margin for the width.
    Vec2 high;

private:
    Mat4 transform_;
    double zoom_;
    BoundMaterial material_;
    std::uint32_t index_;
};

}  // namespace oscar::renderers
