#include "renderers/common/line_strokes.hpp"

#include "base/interrupt.hpp"
#include "geometry/meshes/parallel_arrays.hpp"
#include "renderers/common/line_density.hpp"

namespace oscar::renderers {
namespace {

/// A part of a stick in the picture, which looks like one of its ends.
struct StickPiece {
    Vec3f from;
    Vec3f to;
    std::uint32_t point;

    Vec3f middle() const { return (from + to) / 2.0F; }
};

/// Keeps the part of a segment that lies within a range along one axis. False if there is none.
bool clip_segment(Vec3& from, Vec3& to, int axis, Range range) {
    if (!std::isfinite(from[axis] + to[axis]) || std::max(from[axis], to[axis]) < range.low ||
        std::min(from[axis], to[axis]) > range.high)
        return false;
    const auto bring_in = [&](Vec3& end, const Vec3& other) {
        const double limit = std::clamp(end[axis], range.low, range.high);
        if (limit == end[axis]) return;
        end = other + (end - other) * ((limit - other[axis]) / (end[axis] - other[axis]));
        end[axis] = limit;
    };
    bring_in(from, to);
    bring_in(to, from);
    return true;
}

/// `from` and `to` are in camera space.
void cut_segment(const StrokeMaker& maker, Vec3 from, Vec3 to, std::uint32_t point, const auto& visit) {
    if (!(maker.is_in_depth(from) && maker.is_in_depth(to)) &&
        !clip_segment(from, to, 2, {-maker.depths.high, -maker.depths.low}))
        return;
    from = maker.project(from);
    to = maker.project(to);
    if (!(maker.is_in_reach(from) && maker.is_in_reach(to)) &&
        !(clip_segment(from, to, 0, {maker.low.x, maker.high.x}) &&
          clip_segment(from, to, 1, {maker.low.y, maker.high.y})))
        return;
    const double longest = std::max(8 * maker.magnification, 2 * maker.half_width);
    const double extent = std::max(std::abs(to.x - from.x), std::abs(to.y - from.y));
    if (extent <= longest) return visit(StickPiece{from, to, point});
    const int count = static_cast<int>(extent / longest) + 1;
    const Vec3 step = (to - from) / static_cast<double>(count);
    for (int i = 0; i < count; ++i)
        visit(StickPiece{from + step * (i + 0.0), from + step * (i + 1.0), point});
}

void for_each_piece(const StrokeMaker& maker, Block sticks, const auto& visit) {
    check_interrupt();
    const bool has_halves = maker.has_colors() || !maker.particles.radii.empty();
    for (std::size_t i = sticks.begin; i < sticks.end; ++i) {
        const auto [first, second] = (*maker.particles.bonds)[i];
        const Vec3 from = maker.in_camera_space(first);
        const Vec3 to = maker.in_camera_space(second);
        const Vec3 turn = has_halves ? (from + to) / 2.0 : to;
        cut_segment(maker, from, turn, first, visit);
        if (has_halves) cut_segment(maker, turn, to, second, visit);
    }
}

LineDensity density_on_surfaces(const StrokeMaker& maker, const SeenSurfaces& seen) {
    constexpr std::size_t min_crowd = 32;
    constexpr std::size_t max_grids = 16;
    const LineDensity none(2.0F * maker.scenery.centre, maker.magnification);
    LineDensity all = none;
    const std::size_t count = maker.particles.stick_count();
    if (count < min_crowd || maker.scenery.instances.empty()) return all;
    const auto measure = [&](Block block) {
        std::optional<LineDensity> own = none;
        for_each_piece(maker, block, [&](const StickPiece& piece) {
            if (seen.is_on_surface(piece.middle()))
                own->add(piece.middle(), glm::distance(Vec2f(piece.from), Vec2f(piece.to)));
        });
        return own;
    };
    for (const std::optional<LineDensity>& part :
         map_blocks(count, measure, std::max(default_block_size, count / max_grids + 1)))
        all.add(part.value());
    all.finish();
    return all;
}

}  // namespace

void want_surfaces_at_lines(const StrokeMaker& maker, SeenSurfaces& seen) {
    // So many lines leave little of their surfaces untouched.
    constexpr std::size_t max_sticks = 1 << 14;
    const std::size_t count = maker.particles.stick_count();
    if (count > max_sticks) return seen.want(maker.low, maker.high);
    const float reach = maker.half_width + Stroke::fringe;
    for_each_piece(maker, {0, count, 0}, [&](const StickPiece& piece) {
        seen.want(glm::min(piece.from, piece.to) - reach, glm::max(piece.from, piece.to) + reach);
    });
}

Buffer<Stroke> line_strokes(const StrokeMaker& maker, const SeenSurfaces& seen) {
    constexpr float faintest = 1.0F / 512;
    const LineDensity density = density_on_surfaces(maker, seen);
    return geometry::concatenated(map_blocks(maker.particles.stick_count(), [&](Block block) {
        std::vector<Stroke> strokes;
        for_each_piece(maker, block, [&](const StickPiece& piece) {
            const float fade = density.fade_at(piece.middle());
            if (fade > faintest)
                strokes.emplace_back(maker.stroke(piece.from, piece.to, piece.point, false)).opacity *= fade;
        });
        return strokes;
    }));
}

}  // namespace oscar::renderers
