#include "renderers/tracing/shading_packet.hpp"

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {
namespace {

HWY_INLINE auto interpolate_corners(const auto& items, std::span<const Triangle> corners,
                                    const LaneIndices& triangles, const Hits& hits) {
    const auto [a, b, c] = triangles.corners(corners);
    const auto first = a.gather(items);
    return first + (b.gather(items) - first) * to_lanes(hits.u.data()) +
           (c.gather(items) - first) * to_lanes(hits.v.data());
}

Floats values_at(const BoundMaterial& material, const LaneIndices& primitives, const Hits& hits) {
    const Geometry& geometry = material.geometry();
    const Field& field = geometry.common().fields[0];
    const float* values = field.values.data();
    const auto* mesh = geometry.get_if<TriangleMesh>();
    if (mesh != nullptr && !field.info.on_cells)
        return interpolate_corners(values, mesh->triangles, primitives, hits);
    if (mesh != nullptr || geometry.as<ParticleSet>().stick_count() == 0) return primitives.gather(values);
    return Floats([&](int lane) { return values[material.item_at({primitives[lane], hits.u[lane]})]; });
}

Vectors colors_of(const ColorTable& table, const Floats& values) {
    const ColorMap& map = table.map();
    const double span = map.range.high - map.range.low;
    // The edge of a band must be found in doubles, as the legend finds it.
    if (map.bands > 0 || map.is_logarithmic || !(span > 1e-30 && span < 1e30)) {
        const Packet<float> each = from_lanes(values);
        GatheredVectors colors;
        for (int lane = 0; lane < packet_size; ++lane) colors.set(lane, table.at_value(each[lane]));
        return colors.lanes();
    }
    const auto low = static_cast<float>(map.range.low);
    const Floats fraction =
        (values - low - static_cast<float>(map.range.low - low)) * static_cast<float>(1 / span);
    const auto steps = static_cast<float>(table.steps());
    constexpr auto tolerance = static_cast<float>(ColorTable::tolerance);
    Floats step = choose(fraction >= -tolerance, fraction * (steps - 1) + 0.5F, steps + 2);
    step = choose(fraction < -tolerance, steps, step);
    step = choose(fraction > 1 + tolerance, steps + 1, step);
    return LaneIndices(truncated(step)).gather(table.colors());
}

}  // namespace

ShadingPacket ShadingPacket::of(const Packet<ShadingPoint>& each) {
    const auto numbers = [&](float ShadingPoint::* member) {
        return Floats([&](int lane) { return each[lane].*member; });
    };
    const auto vectors = [&](Vec3f ShadingPoint::* member) {
        GatheredVectors all;
        for (int lane = 0; lane < packet_size; ++lane) all.set(lane, each[lane].*member);
        return all.lanes();
    };
    return {vectors(&ShadingPoint::normal),    vectors(&ShadingPoint::color),
            numbers(&ShadingPoint::opacity),   numbers(&ShadingPoint::metal),
            numbers(&ShadingPoint::roughness), numbers(&ShadingPoint::emission)};
}

ShadingPacket shade_packet(const BoundMaterial& material, const LaneIndices& primitives, const Hits& hits,
                           const Vectors& geometric_normals) {
    const auto* mesh = material.geometry().get_if<TriangleMesh>();
    const ShadingPoint& base = material.base();
    return {mesh != nullptr && !mesh->normals.empty()
                ? interpolate_corners(mesh->normals, mesh->normal_corners, primitives, hits)
                : geometric_normals,
            material.table() != nullptr ? colors_of(*material.table(), values_at(material, primitives, hits))
                                        : base.color,
            base.opacity,
            base.metal,
            base.roughness,
            base.emission};
}

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
