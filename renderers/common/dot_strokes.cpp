#include "renderers/common/dot_strokes.hpp"

#include "base/interrupt.hpp"
#include "geometry/meshes/parallel_arrays.hpp"

namespace oscar::renderers {
namespace {

/// The points that are drawn as dots, where they are seen.
class LonePoints {
public:
    explicit LonePoints(const StrokeMaker& maker) : maker_(maker) {
        if (maker.particles.stick_count() == 0) return;
        is_end_.resize(count());
        for (const auto& [from, to] : *maker.particles.bonds) is_end_[from] = is_end_[to] = 1;
    }

    std::size_t count() const { return maker_.particles.points.size(); }
    bool any() const { return is_end_.empty() || std::ranges::count(is_end_, 0) > 0; }
    void for_each_in(Block block, const auto& visit) const {
        check_interrupt();
        for (std::size_t point = block.begin; point < block.end; ++point) {
            if (!is_end_.empty() && is_end_[point] != 0) continue;
            const Vec3 seen = maker_.in_camera_space(point);
            if (!maker_.is_in_depth(seen)) continue;
            const Vec3 position = maker_.project(seen);
            if (maker_.is_in_reach(position)) visit(static_cast<std::uint32_t>(point), position);
        }
    }

private:
    const StrokeMaker& maker_;
    std::vector<std::uint8_t> is_end_;
};

Buffer<Stroke> all_dots(const StrokeMaker& maker, const LonePoints& points) {
    return geometry::concatenated(map_blocks(points.count(), [&](Block block) {
        std::vector<Stroke> dots;
        points.for_each_in(block, [&](std::uint32_t point, const Vec3& position) {
            dots.push_back(maker.stroke(position, position, point, true));
        });
        return dots;
    }));
}

void raise_to(std::uint64_t& shared, std::uint64_t key) {
    const std::atomic_ref<std::uint64_t> largest(shared);
    std::uint64_t known = largest.load(std::memory_order_relaxed);
    while (known < key && !largest.compare_exchange_weak(known, key, std::memory_order_relaxed)) {
    }
}

/// Keeps the nearest point in each cell of a grid. A maximum and a count do not depend on the threads' order.
Buffer<Stroke> nearest_dots(const StrokeMaker& maker, const LonePoints& points, double cell_side,
                            glm::ivec2 cells) {
    const std::size_t cell_count = static_cast<std::size_t>(cells.x) * cells.y;
    const bool is_opaque = maker.stroke({}, {}, 0, true).opacity >= 1;
    Buffer<std::uint64_t> nearest = geometry::array_filled<std::uint64_t>(cell_count, 0);
    std::vector<std::uint32_t> counts(is_opaque ? 0 : cell_count);
    for_each_block(points.count(), [&](Block block) {
        points.for_each_in(block, [&, scale = 1 / cell_side](std::uint32_t point, const Vec3& position) {
            const glm::ivec2 at = glm::min(glm::ivec2((Vec2(position) - maker.low) * scale), cells - 1);
            const std::size_t cell = static_cast<std::size_t>(at.y) * cells.x + at.x;
            raise_to(nearest[cell], nearness_key(static_cast<float>(position.z), point));
            if (!is_opaque) std::atomic_ref(counts[cell]).fetch_add(1, std::memory_order_relaxed);
        });
    });
    const Buffer<std::uint32_t> filled =
        geometry::indices_where(cell_count, [&](std::size_t cell) { return nearest[cell] != 0; });
    return geometry::array_of(filled.size(), [&](std::size_t i) {
        const auto point = static_cast<std::uint32_t>(nearest[filled[i]]);
        const Vec3f position = maker.project(maker.in_camera_space(point));
        Stroke dot = maker.stroke(position, position, point, true);
        // It hides as much as all the dots that it stands for.
        if (!is_opaque) dot.opacity = 1 - std::pow(1 - dot.opacity, static_cast<float>(counts[filled[i]]));
        return dot;
    });
}

}  // namespace

Buffer<Stroke> dot_strokes(const StrokeMaker& maker) {
    const LonePoints points(maker);
    if (!points.any()) return {};
    // A dot that is dropped would have shown no more than a thin crescent.
    const double cell_side = std::max(1.0, maker.half_width / 3.0);
    const glm::ivec2 cells(glm::ceil((maker.high - maker.low) / cell_side));
    const bool is_crowded = 2.0 * static_cast<double>(points.count()) > 1.0 * cells.x * cells.y;
    return is_crowded ? nearest_dots(maker, points, cell_side, cells) : all_dots(maker, points);
}

}  // namespace oscar::renderers
