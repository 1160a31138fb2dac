#include "renderers/raster/visibility_resolver.hpp"

#include "renderers/raster/eights.hpp"

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {
namespace {

/// Where on its primitive each hit lies, as in Hits.
struct HitAttributes {
    Vectors normal;
    Floats u = 0;
    Floats v = 0;
};

HitAttributes on_triangles(const TriangleMesh& geometry, const LaneIndices& triangles,
                           const Vectors& points) {
    const auto [a, b, c] = triangles.corners(geometry.triangles);
    const Vectors first = a.gather(geometry.points);
    Vectors along = b.gather(geometry.points) - first;
    Vectors across = c.gather(geometry.points) - first;
    const Floats scale = 1 / (along.l1_norm() + across.l1_norm() + 1e-30F);
    along = along * scale;
    across = across * scale;
    const Vectors normal = along.cross(across);
    if (geometry.normals.empty() && geometry.fields.empty() && geometry.colors.empty() &&
        geometry.uvs.empty())
        return {normal};
    const Vectors inwards = ((points - first) * (scale / (normal.dot(normal) + 1e-30F))).cross(normal);
    // Rounding must not take a value beyond those of the corners.
    const Floats u = clamped(-inwards.dot(across), 0, 1);
    return {normal, u, min(clamped(inwards.dot(along), 0, 1), 1 - u)};
}

HitAttributes on_particles(const ParticleSet& geometry, const Ints& primitives, const Vectors& points,
                           bool may_be_enlarged) {
    const std::span<const Vec3f> centres = geometry.points;
    const int spheres = static_cast<int>(geometry.points.size());
    const LaneIndices balls(min(primitives, spheres - 1));
    HitAttributes on_spheres{points - balls.gather(centres)};
    if (may_be_enlarged)
        on_spheres.normal =
            on_spheres.normal *
            ((geometry.radii.empty() ? geometry.radius : balls.gather(geometry.radii.data())) /
             sqrt(on_spheres.normal.dot(on_spheres.normal) + 1e-37F));
    const LaneMask are_sticks = primitives >= spheres;
    if (none_of(are_sticks)) return on_spheres;
    const LaneIndices sticks(max(primitives - spheres, Ints(0)));
    const Vectors from = sticks.end(*geometry.bonds, 0).gather(centres);
    const Vectors half = (sticks.end(*geometry.bonds, 1).gather(centres) - from) * Floats(0.5F);
    const Vectors offset = points - from - half;
    const Floats height = offset.dot(half) / half.dot(half);
    return {choose(are_sticks, offset - half * height, on_spheres.normal),
            choose(are_sticks && height > 0, 1, 0)};
}

/// Whether nothing changes at once from one of its triangles to the next.
bool is_smooth(const Geometry& geometry) {
    const auto* mesh = geometry.get_if<TriangleMesh>();
    return mesh != nullptr && !mesh->normals.empty() && mesh->colors.empty() &&
           (mesh->fields.empty() || !mesh->fields[0].info.on_cells);
}

}  // namespace

void VisibilityResolver::resolve(const VisibilitySamples& visibility, const Rays& rays, Hits& hits) {
    const Floats depths =
        choose(visibility.primitive_ids > 0,
               bins_.view.is_orthographic ? bins_.view.origin_offset - visibility.inverse_depth
                                          : 1 / visibility.inverse_depth,
               0);
    const Vectors seen = rays.origin + rays.direction * depths;
    Ints instance_ids = -1;
    Ints primitives = 0;
    HitAttributes all{Vec3f(0)};
    for_each_instance(visibility.primitive_ids, [&](const RasterInstance& instance, const LaneMask& lanes,
                                                    int lead) {
        const Ints own = choose(lanes, visibility.primitive_ids, lead) - static_cast<int>(instance.first_id);
        instance_ids = choose(lanes, Ints(static_cast<int>(instance.instance_id)), instance_ids);
        primitives = choose(lanes, own, primitives);
        const Vectors points = instance.to_local * seen + instance.camera;
        const auto* mesh = instance.geometry->get_if<TriangleMesh>();
        const HitAttributes found = mesh != nullptr ? on_triangles(*mesh, LaneIndices(own), points)
                                                    : on_particles(instance.geometry->as<ParticleSet>(), own,
                                                                   points, instance.grain_radius > 0);
        all = {choose(lanes, found.normal, all.normal), choose(lanes, found.u, all.u),
               choose(lanes, found.v, all.v)};
    });
    hits.instance_id = from_lanes(instance_ids);
    hits.primitive = from_lanes(primitives);
    hits.distance = from_lanes(depths);
    hits.u = from_lanes(all.u);
    hits.v = from_lanes(all.v);
    hits.normal = all.normal;
}

unsigned VisibilityResolver::mixed_pixels(const SampleLayer& layer, int first,
                                          const VisibilitySamples& centres) {
    // The ids of the smooth surface at each pixel's centre, if there is one.
    Ints lows = 0;
    Ints ends = 0;
    for_each_instance(centres.primitive_ids, [&](const RasterInstance& instance, const LaneMask& lanes, int) {
        if (!is_smooth(*instance.geometry)) return;
        lows = choose(lanes, Ints(static_cast<int>(instance.first_id)), lows);
        ends = choose(lanes, Ints(static_cast<int>(instance.first_id + instance.primitives)), ends);
    });
    const Packet<std::uint32_t> each_id = from_lanes(centres.primitive_ids);
    const Packet<float> each_depth = from_lanes(centres.inverse_depth);
    const Packet<std::uint32_t> each_low = from_lanes(lows);
    const Packet<std::uint32_t> each_end = from_lanes(ends);
    unsigned mixed = 0;
    for (int pixel = 0; pixel < packet_size; pixel += eights_in_packet) {
        const auto [ids, inverse_depths] = layer.at(first + 8 * pixel);
        const LaneMask are_other = ids != eightfold<Ints>(&each_id[pixel]);
        if (none_of(are_other)) continue;
        // A step in depth is a silhouette of the mesh against itself.
        constexpr float steepest = 2;
        const auto middle = eightfold<Floats>(&each_depth[pixel]);
        const unsigned apart =
            bits_of(are_other &&
                    (ids < eightfold<Ints>(&each_low[pixel]) || ids >= eightfold<Ints>(&each_end[pixel]) ||
                     abs(inverse_depths - middle) >
                         steepest * bins_.view.pixel_size * (bins_.view.is_orthographic ? 1 : middle)));
        for (int i = 0; i < eights_in_packet; ++i)
            mixed |= ((apart >> 8 * i & 255U) != 0 ? 1U : 0U) << (pixel + i);
    }
    return mixed;
}

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
