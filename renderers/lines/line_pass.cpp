#include "renderers/lines/line_pass.hpp"

#include "base/interrupt.hpp"
#include "geometry/meshes/parallel_arrays.hpp"
#include "renderers/common/dot_strokes.hpp"
#include "renderers/common/line_strokes.hpp"
#include "renderers/lines/pixel_lines.hpp"
#include "renderers/lines/stroke_raster.hpp"
#include "renderers/raster/first_hits.hpp"
#include "renderers/tracing/lamp_light.hpp"

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {
namespace {

/// Fills in the surfaces that are wanted.
class PlaneFinder {
public:
    PlaneFinder(const Surfaces& surfaces, SeenSurfaces& seen)
        : surfaces_(surfaces), scenery_(surfaces.scenery), seen_(seen), ambient_(scenery_.ambient()) {
        for (const Scenery::SceneInstance& object : scenery_.instances) {
            const Mat3 normals = glm::transpose(glm::inverse(Mat3(object.transform)));
            normal_transforms_.emplace_back(normals / std::cbrt(std::abs(glm::determinant(normals))));
        }
    }

    void add(const FirstHits& first) const {
        const std::size_t index = seen_.index_of(first.corner);
        if (first.solid.any()) store_planes(first.rays, first.solid, index, seen_.solid);
        if (!first.veil.any()) return;
        store_planes(first.rays, first.veil, index, seen_.veil);
        store_veil_light(surfaces_.evaluate_hits(first.rays, first.veil), index);
    }

private:
    void store_planes(const Rays& rays, const Hits& hits, std::size_t index, DepthPlanes& planes) const {
        constexpr float steepest = 1000;
        const Vectors local = hits.normal * (1 / (hits.normal.l1_norm() + 1e-36F));
        Vectors normal = Vec3f(0, 0, 1);
        LaneMask hides(false);
        hits.for_each_instance([&](std::uint32_t instance_id, const LaneMask& lanes, const LaneIndices&) {
            if (surfaces_.instance(instance_id).shows_only_shadows) return;
            normal = choose(lanes, normal_transforms_[instance_id] * local, normal);
            hides = hides || lanes;
        });
        const Floats distance = choose(hides, to_lanes(hits.distance.data()), 1);
        const Floats nearness = scenery_.is_orthographic ? scenery_.origin_offset() - distance : 1 / distance;
        const Floats facing = normal.dot(rays.direction);
        const Floats scale = nearness_of_pixels(scenery_, nearness) * choose(facing < 0, -1, 1) /
                             max(abs(facing), normal.l1_norm() / steepest + 1e-30F);
        choose(hides, nearness, -far_away).store(&planes.nearness[index]);
        (normal.x * scale).store(&planes.across[index]);
        (-normal.y * scale).store(&planes.down[index]);
        std::fill_n(&planes.is_set[index / DepthPlanes::run], packet_size / DepthPlanes::run, 1);
    }

    /// Matte and with no shadows, which is near enough to tell a veil's own light from what is behind it.
    void store_veil_light(const SurfaceHits& points, std::size_t index) const {
        Vectors light = ambient_;
        for (const Lamp& lamp : scenery_.lamps) {
            const IncidentLight incident = incident_light(lamp, points.position);
            light = light + Vectors(lamp.color) *
                                (incident.strength * max(points.normal.dot(incident.direction), Floats(0)));
        }
        const Floats hidden = points.opacity * (1 - 0.85F * points.glass * (1 - points.metal));
        const GatheredVectors colors = gathered(min(points.color * light, Vec3f(1)) * hidden);
        const Packet<float> alphas = from_lanes(hidden);
        for (int lane = 0; lane < packet_size; ++lane)
            seen_.veil_light[index + lane] = {colors.get(lane), alphas[lane]};
    }

    const Surfaces& surfaces_;
    const Scenery& scenery_;
    SeenSurfaces& seen_;
    Vec3f ambient_;
    std::vector<glm::mat3> normal_transforms_;
};

/// The strokes of each group. Finds the surfaces that they need.
std::vector<Buffer<Stroke>> make_strokes(const Surfaces& surfaces, SeenSurfaces& seen) {
    const Scenery& scenery = surfaces.scenery;
    std::vector<StrokeMaker> makers;
    makers.reserve(scenery.lines.size());
    for (std::size_t i = 0; i < scenery.lines.size(); ++i) makers.emplace_back(scenery, i);
    std::vector<Buffer<Stroke>> groups(2 * makers.size());
    for_each_index(makers.size(), [&](std::size_t i) { groups[2 * i + 1] = dot_strokes(makers[i]); });
    if (!scenery.instances.empty()) {
        for (std::size_t i = 0; i < makers.size(); ++i) {
            want_surfaces_at_lines(makers[i], seen);
            for (const Stroke& dot : groups[2 * i + 1]) seen.want(dot.low(), dot.high());
        }
        const PlaneFinder finder(surfaces, seen);
        for_each_first_hits(
            surfaces, 1, [&](const FirstHits& first) { finder.add(first); },
            [&](glm::ivec2 corner) { return seen.is_wanted(corner); });
    }
    for_each_index(makers.size(), [&](std::size_t i) { groups[2 * i] = line_strokes(makers[i], seen); });
    return groups;
}

/// The tiles of a picture. Each reaches beyond its own pixels by a margin.
struct InkTiles {
    int stride() const { return InkTile::side - 2 * margin; }
    glm::ivec2 counts() const { return (size + stride() - 1) / stride(); }
    int count() const { return counts().x * counts().y; }
    glm::ivec2 corner_of(int tile) const {
        return glm::ivec2(tile % counts().x, tile / counts().x) * stride() - margin;
    }

    /// The strokes that touch each tile, in their order.
    geometry::Buckets<StrokeRef> sort(const std::vector<Buffer<Stroke>>& groups) const {
        std::vector<std::size_t> starts{0};
        for (const Buffer<Stroke>& group : groups) starts.push_back(starts.back() + group.size());
        const auto tile_at = [&, last = Vec2f(counts() - 1),
                              scale = 1.0F / static_cast<float>(stride())](Vec2f position) {
            return glm::ivec2(glm::clamp(position * scale, Vec2f(0), last));
        };
        const auto for_each_in = [&, columns = counts().x](std::size_t list, const auto& put) {
            const std::size_t end = std::min(starts.back(), (list + 1) * default_block_size);
            for (std::size_t i = list * default_block_size, group = 0; i < end; ++i) {
                while (i >= starts[group + 1]) ++group;
                const Stroke& stroke = groups[group][i - starts[group]];
                const glm::ivec2 first = tile_at(stroke.low() - static_cast<float>(margin));
                const glm::ivec2 last = tile_at(stroke.high() + static_cast<float>(margin));
                for (int y = first.y; y <= last.y; ++y) {
                    for (int x = first.x; x <= last.x; ++x) put(y * columns + x, StrokeRef{&stroke});
                }
            }
        };
        return geometry::bucketed<StrokeRef>(block_count(starts.back()), count(), for_each_in);
    }

    glm::ivec2 size;
    int margin;
};

}  // namespace

void draw_lines_over(Image& image, const Surfaces& surfaces) {
    const Scenery& scenery = surfaces.scenery;
    if (scenery.lines.empty()) return;
    SeenSurfaces seen(scenery, surfaces.has_veils());
    const std::vector<Buffer<Stroke>> groups = make_strokes(surfaces, seen);
    const bool has_dots = std::ranges::any_of(
        groups, [](const Buffer<Stroke>& group) { return !group.empty() && group[0].is_dot(); });
    const InkTiles tiles{{image.size.width, image.size.height}, has_dots ? InkTile::dot_margin : 0};
    geometry::Buckets<StrokeRef> strokes = tiles.sort(groups);
    const InkCompositor compositor(scenery, seen);
    for_each_index(tiles.count(), [&](std::size_t tile) {
        if (strokes[tile].empty()) return;
        check_interrupt();
        const glm::ivec2 corner = tiles.corner_of(static_cast<int>(tile));
        InkTile ink;
        draw_strokes(scenery, seen, strokes[tile], corner, ink);
        compositor.composite(ink, corner, tiles.margin, image);
    });
}

void draw_lines_alone(Image& image, const Scenery& scenery) {
    EmbreeWorld world;
    draw_lines_over(image, Surfaces(scenery, world));
}

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace oscar::renderers {

HWY_EXPORT(draw_lines_alone);

void draw_lines(Image& image, const Scenery& scenery) {
    if (!scenery.lines.empty()) HWY_DYNAMIC_DISPATCH(draw_lines_alone)(image, scenery);
}

}  // namespace oscar::renderers
#endif
