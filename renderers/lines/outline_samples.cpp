#include "renderers/lines/outline_samples.hpp"

#include "renderers/common/bound_material.hpp"

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {
namespace {

/// Packs hits as outline samples. It needs no material, but where that has holes.
class OutlineSampler {
public:
    OutlineSampler(const Surfaces& surfaces, const OutlineScale& scale) : surfaces_(surfaces) {
        const Scenery& scenery = surfaces.scenery;
        const double to_steps = OutlineSample::radius_steps / (scenery.pixel_size * scale.width);
        for (const Scenery::SceneInstance& object : scenery.instances) {
            const Mat3 axes(object.transform);
            const double size = std::cbrt(std::abs(glm::determinant(axes)));
            placements_.push_back({glm::transpose(glm::inverse(axes / size)),
                                   static_cast<float>(size * to_steps),
                                   varies_in_opacity(object.instance->material, *object.geometry)});
        }
    }

    /// Lanes that have no hit keep what is in `behind`.
    OutlineBlock samples_of(const Rays& rays, const Hits& hits, const OutlineBlock& behind) const {
        const Floats depth = to_lanes(hits.distance.data());
        const Vectors local = hits.normal * (1 / (hits.normal.l1_norm() + 1e-36F));
        Vectors geometric = Vec3f(0);
        Vectors shading = Vec3f(0);
        Ints surface = 0;
        bool has_holes = false;
        hits.for_each_instance([&](std::uint32_t id, const LaneMask& lanes, const LaneIndices& primitives) {
            if (surfaces_.instance(id).is_ground) return;
            const Geometry& geometry = *surfaces_.scenery.instances[id].geometry;
            const auto* mesh = geometry.get_if<TriangleMesh>();
            const Placement& placement = placements_[id];
            const Vectors flat = placement.normals * local;
            geometric = choose(lanes, flat, geometric);
            shading = choose(lanes,
                             mesh != nullptr && !mesh->normals.empty()
                                 ? placement.normals * smooth_normals(*mesh, primitives, hits)
                                 : flat,
                             shading);
            const Ints size =
                mesh != nullptr ? Ints(127) : sizes_of(geometry.as<ParticleSet>(), id, hits, lanes);
            surface = choose(lanes, size | static_cast<int>((id + 1) << 8U), surface);
            has_holes = has_holes || placement.has_holes;
        });
        LaneMask are_seen = surface > 0;
        if (has_holes) are_seen = are_seen && !are_holes(rays, hits);
        return {choose(are_seen, depth, behind.depth), choose(are_seen, surface, behind.surface),
                choose(are_seen, packed_shapes(geometric, shading, rays), behind.shape)};
    }

private:
    struct Placement {
        glm::mat3 normals;
        float radius_scale;  ///< From its own units to the stored ones, at a depth of 1.
        bool has_holes;
    };

    static HWY_INLINE Vectors smooth_normals(const TriangleMesh& mesh, const LaneIndices& triangles,
                                             const Hits& hits) {
        const auto [a, b, c] = triangles.corners(mesh.normal_corners);
        const Floats u = to_lanes(hits.u.data());
        const Floats v = to_lanes(hits.v.data());
        return a.gather(mesh.normals) * (1 - u - v) + b.gather(mesh.normals) * u + c.gather(mesh.normals) * v;
    }

    static HWY_INLINE Ints packed_shapes(const Vectors& geometric, const Vectors& shading, const Rays& rays) {
        const Floats facing =
            -geometric.dot(rays.direction) * rough_inverse_sqrt(geometric.dot(geometric) + 1e-30F);
        // Both sides of a surface look alike.
        const Vectors normal = shading * (choose(shading.dot(geometric) * facing < 0, -127, 127) *
                                          rough_inverse_sqrt(shading.dot(shading) + 1e-30F));
        Ints shape = truncated(clamped(abs(facing) * 126, 0, 127)) << 24;
        for (int axis = 0; axis < 3; ++axis)
            shape = shape | truncated(clamped(normal[axis] + 128.5F, 1, 255)) << 8 * axis;
        return shape;
    }

    Ints sizes_of(const ParticleSet& particles, std::uint32_t id, const Hits& hits,
                  const LaneMask& lanes) const {
        const Ints primitives = choose(lanes, to_lanes(hits.primitive.data()), 0);
        const LaneMask are_spheres = primitives < static_cast<int>(particles.points.size());
        const Floats of_spheres = particles.radii.empty()
                                      ? Floats(particles.radius)
                                      : gather(particles.radii.data(), choose(are_spheres, primitives, 0));
        const Floats radius = choose(are_spheres, of_spheres, particles.stick_radius) *
                              placements_[id].radius_scale /
                              perspective_scale(surfaces_.scenery, -to_lanes(hits.distance.data()));
        return truncated(clamped(radius, 0, 127)) | (particles.stick_count() == 0 ? 128 : 0);
    }

    HWY_NOINLINE LaneMask are_holes(const Rays& rays, const Hits& hits) const {
        Floats least = 0;
        hits.for_each_instance(
            [&](std::uint32_t id, const LaneMask& lanes, const LaneIndices& /*primitives*/) {
                least = choose(lanes, static_cast<float>(surfaces_.instance(id).material.opacity / 2), least);
            });
        return surfaces_.evaluate_hits(rays, hits).opacity < least;
    }

    const Surfaces& surfaces_;
    std::vector<Placement> placements_;
};

HWY_INLINE OutlineBlock load_outline_block(const std::int32_t* words) {
    return {from_bits(Ints::load(words)), Ints::load(words + packet_size),
            Ints::load(words + 2 * packet_size)};
}

}  // namespace

OutlineScale::OutlineScale(const RenderSettings& settings)
    : width(static_cast<float>(settings.outline * settings.size.height / 720)),
      detail(std::max(static_cast<float>(settings.size.height) / 720, 0.5F)),
      spacing(settings.quality == Quality::draft
                  ? 1
                  : std::clamp(detail * (settings.quality == Quality::final ? 0.4F : 0.75F), 0.4F, 1.0F)) {}

OutlineSamples::OutlineSamples(const Surfaces& surfaces, const OutlineScale& scale) {
    const Size size = surfaces.scenery.shot.settings.size;
    extent = glm::max(glm::round(Vec2f(size.width, size.height) / scale.spacing), 1.0F);
    blocks = (extent + SampleGrid::block - 1) / SampleGrid::block;
    std::fill_n(&background_[packet_size], packet_size, std::bit_cast<std::int32_t>(background_depth));
    for (Layer& layer : std::span(layers_).first(surfaces.has_veils() ? 2 : 1)) {
        layer.is_filled.resize(static_cast<std::size_t>(blocks.x) * blocks.y);
        for (int row = 0; row < blocks.y; ++row)
            layer.rows.emplace_back(blocks.x * block_words + 2 * packet_size);
    }
    const OutlineSampler sampler(surfaces, scale);
    for_each_first_hits(surfaces, scale.spacing, [&](const FirstHits& first) {
        const glm::ivec2 block = first.corner / SampleGrid::block;
        if (block.x >= blocks.x || block.y >= blocks.y) return;
        const OutlineBlock solid = sampler.samples_of(first.rays, first.solid, {background_depth, 0, 0});
        if (any_of(solid.surface > 0)) store(OutlineLayer::solid, block, solid);
        if (first.veil.any())
            store(OutlineLayer::front, block, sampler.samples_of(first.rays, first.veil, solid));
    });
}

void OutlineSamples::store(OutlineLayer layer, glm::ivec2 block, const OutlineBlock& samples) {
    Layer& own = layers_[static_cast<int>(layer)];
    own.is_filled[block.y * blocks.x + block.x] = 1;
    std::int32_t* words = &own.rows[block.y][packet_size + block.x * block_words];
    to_bits(samples.depth).store(words);
    samples.surface.store(words + packet_size);
    samples.shape.store(words + 2 * packet_size);
}

const std::int32_t* OutlineSamples::words_of(OutlineLayer layer, glm::ivec2 block) const {
    if (layer == OutlineLayer::front && !is_filled(layer, block)) layer = OutlineLayer::solid;
    return is_filled(layer, block)
               ? &layers_[static_cast<int>(layer)].rows[block.y][packet_size + block.x * block_words]
               : &background_[packet_size];
}

OutlineSample OutlineSamples::at(OutlineLayer layer, glm::ivec2 sample) const {
    const glm::uvec2 inside(glm::clamp(sample, glm::ivec2(0), extent - 1));
    const glm::uvec2 own = inside % glm::uvec2(SampleGrid::block);
    const std::int32_t* words =
        words_of(layer, inside / glm::uvec2(SampleGrid::block)) + own.y * SampleGrid::block.x + own.x;
    return {std::bit_cast<float>(words[0]), words[packet_size], words[2 * packet_size]};
}

std::array<OutlineBlock, 3> OutlineSamples::block_at(OutlineLayer layer, glm::ivec2 block) const {
    constexpr int across = SampleGrid::block.x;
    const std::int32_t* own = words_of(layer, block);
    const auto shifted = [&](int lanes, const std::int32_t* next, const LaneMask& are_next) {
        const OutlineBlock within = load_outline_block(own + lanes);
        const OutlineBlock beyond = load_outline_block(next);
        return OutlineBlock{choose(are_next, beyond.depth, within.depth),
                            choose(are_next, beyond.surface, within.surface),
                            choose(are_next, beyond.shape, within.shape)};
    };
    return {load_outline_block(own),
            shifted(1, words_of(layer, block + glm::ivec2(1, 0)) - (across - 1),
                    (lane_numbers() & (across - 1)) == across - 1),
            shifted(across, words_of(layer, block + glm::ivec2(0, 1)) - (packet_size - across),
                    lane_numbers() >= packet_size - across)};
}

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
