#include "renderers/raytracer/raster/sight_reader.hpp"

namespace oscar {
namespace {

/// Where on its primitive each hit lies, as in Hits.
struct Whereabouts {
    Vectors normal;
    Floats u = 0;
    Floats v = 0;
};

Whereabouts on_triangles(const TriangleMesh& geometry, const Picks& triangles, const Vectors& points) {
    const auto corner = [&](int i) {
        return triangles.corner(geometry.triangles.data(), i).from(geometry.points.data());
    };
    const Vectors first = corner(0);
    Vectors along = corner(1) - first;
    Vectors across = corner(2) - first;
    const Floats scale = 1 / (along.sum_of_sizes() + across.sum_of_sizes() + 1e-30F);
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

Whereabouts on_round_things(const ParticleSet& geometry, const Ints& primitives, const Vectors& points) {
    const Vec3f* centres = geometry.points.data();
    const int spheres = static_cast<int>(geometry.points.size());
    Whereabouts on_spheres{points - Picks(min(primitives, Ints(spheres - 1))).from(centres)};
    const LaneMask are_sticks = to_floats(primitives - spheres) >= 0;
    if (none_of(are_sticks)) return on_spheres;
    const Picks sticks(max(primitives - spheres, Ints(0)));
    const Vectors from = sticks.corner(geometry.bonds->data(), 0).from(centres);
    const Vectors half = (sticks.corner(geometry.bonds->data(), 1).from(centres) - from) * Floats(0.5F);
    const Vectors offset = points - from - half;
    const Floats height = offset.dot(half) / half.dot(half);
    return {choose(are_sticks, offset - half * height, on_spheres.normal),
            choose(are_sticks && height > 0, 1, 0)};
}

LaneMask lanes_of(const Figure& figure, const Floats& numbers) {
    return numbers >= std::bit_cast<float>(figure.first_number) &&
           numbers < std::bit_cast<float>(figure.first_number + figure.primitives);
}

}  // namespace

inline const Figure& SightReader::figure_with(std::uint32_t number) {
    if (last_ == nullptr || number - last_->first_number >= last_->primitives)
        last_ = &bins_.figure_with(number);
    return *last_;
}

Hits SightReader::hits_of(const Sights& sights, const Rays& rays) {
    const LaneMask are_found = sights.numbers > 0;
    const Floats depths = choose(
        are_found,
        bins_.scenery.is_orthographic ? bins_.scenery.behind() - sights.nearness : 1 / sights.nearness, 0);
    const Vectors seen = rays.origin + rays.direction * depths;
    const auto each = std::bit_cast<Packet<std::uint32_t>>(from_lanes(sights.numbers));
    const Ints numbers = to_lanes(each.data());
    Ints things = -1;
    Ints primitives = 0;
    Whereabouts all{Vec3f(0)};
    for (unsigned rest = bits_of(are_found); rest != 0;) {
        const std::uint32_t lead = each[std::countr_zero(rest)];
        const Figure& figure = figure_with(lead);
        Ints own = numbers - static_cast<int>(figure.first_number);
        const auto is_own = own >= 0 && own < static_cast<int>(figure.primitives);
        where(!is_own, own) = static_cast<int>(lead - figure.first_number);
        where(is_own, things) = static_cast<int>(figure.thing);
        where(is_own, primitives) = own;

        const Vectors points = figure.to_own * seen + figure.camera;
        const auto* mesh = figure.geometry->get_if<TriangleMesh>();
        const Whereabouts found = mesh != nullptr
                                      ? on_triangles(*mesh, Picks(own), points)
                                      : on_round_things(figure.geometry->as<ParticleSet>(), own, points);
        const LaneMask lanes = lanes_of(figure, sights.numbers);
        all = {choose(lanes, found.normal, all.normal), choose(lanes, found.u, all.u),
               choose(lanes, found.v, all.v)};
        rest &= ~bits_of(lanes);
    }
    Hits hits;
    hits.thing = from_lanes(things);
    hits.primitive = from_lanes(primitives);
    hits.distance = from_lanes(depths);
    hits.u = from_lanes(all.u);
    hits.v = from_lanes(all.v);
    hits.normal = all.normal;
    return hits;
}

bool SightReader::is_one_smooth_surface(const Sights& sights) {
    const float first = sights.numbers[0];
    if (first == 0) return false;
    const Figure& figure = figure_with(std::bit_cast<std::uint32_t>(first));
    if (!figure.geometry->is<TriangleMesh>()) return false;
    const auto& geometry = figure.geometry->as<TriangleMesh>();
    const bool is_smooth = !geometry.normals.empty() && geometry.colors.empty() &&
                           (geometry.fields.empty() || !geometry.fields[0].info.on_cells);
    if (!is_smooth || !all_of(lanes_of(figure, sights.numbers))) return false;
    // A step in depth is a silhouette of the mesh against itself.
    constexpr float steepest = 2;
    const float nearness = sights.nearness[0];
    return none_of(abs(sights.nearness - nearness) >
                   steepest * bins_.scenery.pixel_size * (figure.is_orthographic ? 1 : nearness));
}

}  // namespace oscar
