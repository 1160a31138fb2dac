#include "renderers/raytracer/raster/visibility_resolver.hpp"

namespace oscar::renderers {
namespace {

/// Where on its primitive each hit lies, as in Hits.
struct HitAttributes {
    Vectors normal;
    Floats u = 0;
    Floats v = 0;
};

HitAttributes on_triangles(const TriangleMesh& geometry, const LaneIndices& triangles,
                           const Vectors& points) {
    const auto corner = [&](int i) {
        return triangles.corner(geometry.triangles.data(), i).gather(geometry.points.data());
    };
    const Vectors first = corner(0);
    Vectors along = corner(1) - first;
    Vectors across = corner(2) - first;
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

HitAttributes on_particles(const ParticleSet& geometry, const Ints& primitives, const Vectors& points) {
    const Vec3f* centres = geometry.points.data();
    const int spheres = static_cast<int>(geometry.points.size());
    HitAttributes on_spheres{points - LaneIndices(min(primitives, Ints(spheres - 1))).gather(centres)};
    const LaneMask are_sticks = to_floats(primitives - spheres) >= 0;
    if (none_of(are_sticks)) return on_spheres;
    const LaneIndices sticks(max(primitives - spheres, Ints(0)));
    const Vectors from = sticks.corner(geometry.bonds->data(), 0).gather(centres);
    const Vectors half = (sticks.corner(geometry.bonds->data(), 1).gather(centres) - from) * Floats(0.5F);
    const Vectors offset = points - from - half;
    const Floats height = offset.dot(half) / half.dot(half);
    return {choose(are_sticks, offset - half * height, on_spheres.normal),
            choose(are_sticks && height > 0, 1, 0)};
}

LaneMask lanes_of(const RasterInstance& instance, const Floats& primitive_ids) {
    return primitive_ids >= std::bit_cast<float>(instance.first_id) &&
           primitive_ids < std::bit_cast<float>(instance.first_id + instance.primitives);
}

}  // namespace

inline const RasterInstance& VisibilityResolver::instance_with(std::uint32_t primitive_id) {
    if (last_ == nullptr || primitive_id - last_->first_id >= last_->primitives)
        last_ = &bins_.instance_with(primitive_id);
    return *last_;
}

Hits VisibilityResolver::hits_of(const VisibilitySamples& visibility, const Rays& rays) {
    const LaneMask are_found = visibility.primitive_ids > 0;
    const Floats depths =
        choose(are_found,
               bins_.scenery.is_orthographic ? bins_.scenery.origin_offset() - visibility.inverse_depth
                                             : 1 / visibility.inverse_depth,
               0);
    const Vectors seen = rays.origin + rays.direction * depths;
    const auto each = std::bit_cast<Packet<std::uint32_t>>(from_lanes(visibility.primitive_ids));
    const Ints primitive_ids = to_lanes(each.data());
    Ints instance_ids = -1;
    Ints primitives = 0;
    HitAttributes all{Vec3f(0)};
    for (unsigned rest = bits_of(are_found); rest != 0;) {
        const std::uint32_t lead = each[std::countr_zero(rest)];
        const RasterInstance& instance = instance_with(lead);
        Ints own = primitive_ids - static_cast<int>(instance.first_id);
        const auto is_own = own >= 0 && own < static_cast<int>(instance.primitives);
        where(!is_own, own) = static_cast<int>(lead - instance.first_id);
        where(is_own, instance_ids) = static_cast<int>(instance.instance_id);
        where(is_own, primitives) = own;

        const Vectors points = instance.to_local * seen + instance.camera;
        const auto* mesh = instance.geometry->get_if<TriangleMesh>();
        const HitAttributes found = mesh != nullptr
                                        ? on_triangles(*mesh, LaneIndices(own), points)
                                        : on_particles(instance.geometry->as<ParticleSet>(), own, points);
        const LaneMask lanes = lanes_of(instance, visibility.primitive_ids);
        all = {choose(lanes, found.normal, all.normal), choose(lanes, found.u, all.u),
               choose(lanes, found.v, all.v)};
        rest &= ~bits_of(lanes);
    }
    Hits hits;
    hits.instance_id = from_lanes(instance_ids);
    hits.primitive = from_lanes(primitives);
    hits.distance = from_lanes(depths);
    hits.u = from_lanes(all.u);
    hits.v = from_lanes(all.v);
    hits.normal = all.normal;
    return hits;
}

bool VisibilityResolver::is_one_smooth_surface(const VisibilitySamples& visibility) {
    const float first = visibility.primitive_ids[0];
    if (first == 0) return false;
    const RasterInstance& instance = instance_with(std::bit_cast<std::uint32_t>(first));
    if (!instance.geometry->is<TriangleMesh>()) return false;
    const auto& geometry = instance.geometry->as<TriangleMesh>();
    const bool is_smooth = !geometry.normals.empty() && geometry.colors.empty() &&
                           (geometry.fields.empty() || !geometry.fields[0].info.on_cells);
    if (!is_smooth || !all_of(lanes_of(instance, visibility.primitive_ids))) return false;
    // A step in depth is a silhouette of the mesh against itself.
    constexpr float steepest = 2;
    const float inverse_depth = visibility.inverse_depth[0];
    return none_of(abs(visibility.inverse_depth - inverse_depth) >
                   steepest * bins_.scenery.pixel_size * (instance.is_orthographic ? 1 : inverse_depth));
}

}  // namespace oscar::renderers
