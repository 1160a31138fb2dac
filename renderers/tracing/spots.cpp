#include "renderers/tracing/spots.hpp"

namespace oscar {
namespace {

template <class Item>
auto between_corners(const Item* items, const Triangle* corners, const Picks& triangles, const Hits& hits) {
    const auto first = triangles.corner(corners, 0).from(items);
    return first + (triangles.corner(corners, 1).from(items) - first) * to_lanes(hits.u.data()) +
           (triangles.corner(corners, 2).from(items) - first) * to_lanes(hits.v.data());
}

Floats values_at(const Look& look, const Picks& primitives, const Hits& hits) {
    const Geometry& geometry = look.geometry();
    const Field& field = geometry.common().fields[0];
    const float* values = field.values.data();
    const auto* mesh = geometry.get_if<TriangleMesh>();
    if (mesh != nullptr && !field.info.on_cells)
        return between_corners(values, mesh->triangles.data(), primitives, hits);
    if (mesh != nullptr || geometry.as<ParticleSet>().stick_count() == 0) return primitives.from(values);
    return Floats([&](int lane) { return values[look.item_at({primitives[lane], hits.u[lane]})]; });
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
        (values - low - static_cast<float>(map.range.low - low)) / static_cast<float>(span);
    const auto steps = static_cast<float>(table.steps());
    constexpr auto rounding = static_cast<float>(ColorTable::rounding);
    Floats step = choose(fraction >= -rounding, fraction * (steps - 1) + 0.5F, steps + 2);
    where(fraction < -rounding, step) = steps;
    where(fraction > 1 + rounding, step) = steps + 1;
    return Picks(truncated(step)).from(table.colors());
}

}  // namespace

Spots Spots::of(const Packet<Spot>& each) {
    const auto numbers = [&](float Spot::* member) {
        return Floats([&](int lane) { return each[lane].*member; });
    };
    const auto vectors = [&](Vec3f Spot::* member) {
        GatheredVectors all;
        for (int lane = 0; lane < packet_size; ++lane) all.set(lane, each[lane].*member);
        return all.lanes();
    };
    return {vectors(&Spot::normal), vectors(&Spot::color),     numbers(&Spot::opacity),
            numbers(&Spot::metal),  numbers(&Spot::roughness), numbers(&Spot::emission)};
}

Spots spots_of(const Look& look, const Picks& primitives, const Hits& hits, const Vectors& faces) {
    const auto* mesh = look.geometry().get_if<TriangleMesh>();
    const Spot& even = look.even();
    return {
        mesh != nullptr && !mesh->normals.empty()
            ? between_corners(mesh->normals.data(), mesh->normal_corners.data(), primitives, hits)
            : faces,
        look.table() != nullptr ? colors_of(*look.table(), values_at(look, primitives, hits)) : even.color,
        even.opacity,
        even.metal,
        even.roughness,
        even.emission};
}

}  // namespace oscar
