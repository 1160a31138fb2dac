#include "geometry/shapes/procedural_shapes.hpp"

#include <algorithm>

#include "base/assert.hpp"
#include "geometry/modelling/patches.hpp"
#include "geometry/modelling/solids.hpp"
#include "geometry/modelling/sweeps.hpp"
#include "geometry/recipes/registration.hpp"

namespace oscar::geometry {
namespace {

/// `point_at` takes a fraction of the way, from 0 to 1.
Profile curved(int pieces, const auto& point_at) {
    Profile profile;
    for (int i = 0; i <= pieces; ++i) profile.points.push_back(point_at(1.0 * i / pieces));
    return profile;
}

Profile tessellated_profile(const Profile& listed, int /*segments*/) {
    return listed;
}

Profile tessellated_profile(const SphereProfile& sphere, int segments) {
    return {arc_points(Vec2(0), sphere.radius, sphere.latitudes.low, sphere.latitudes.high, segments)};
}

Profile tessellated_profile(const TorusProfile& torus, int segments) {
    return {arc_points({torus.radius, 0}, torus.tube_radius, torus.arc.low, torus.arc.high,
                       std::max(segments / 2, min_segments))};
}

Profile tessellated_profile(const CapsuleProfile& capsule, int segments) {
    const double half = capsule.height / 2;
    Profile profile{arc_points({0, -half}, capsule.radius, -90, 0, segments)};
    std::ranges::copy(arc_points({0, half}, capsule.radius, 0, 90, segments),
                      std::back_inserter(profile.points));
    return profile;
}

Profile tessellated_profile(const ParaboloidProfile& paraboloid, int segments) {
    return curved(segments / 2, [&](double t) {
        return Vec2(paraboloid.radius * t, paraboloid.height / 2 * (2 * t * t - 1));
    });
}

Profile tessellated_profile(const HyperboloidProfile& hyperboloid, int segments) {
    return curved(segments / 2, [&](double t) {
        const double signed_height = 2 * t - 1;
        const double squared =
            std::lerp(hyperboloid.waist_radius * hyperboloid.waist_radius,
                      hyperboloid.radius * hyperboloid.radius, signed_height * signed_height);
        return Vec2(std::sqrt(squared), hyperboloid.height / 2 * signed_height);
    });
}

/// Faces have two sides, but some renderers shade one black if its normals point behind it.
void put_normals_in_front(Facets& facets) {
    for (std::size_t triangle = 0; triangle < facets.triangles.size(); ++triangle) {
        const std::span own = std::span(facets.normals).subspan(3 * triangle, 3);
        if (glm::dot(Vec3(own[0] + own[1] + own[2]), facets.normal_of(triangle)) >= 0) continue;
        for (Vec3f& normal : own) normal = -normal;
    }
}

Basis spline_basis(const SplineKnots& spline, std::size_t points) {
    return Basis::spline(spline.degree + 1, static_cast<int>(points), spline.knots);
}

SetOperation set_operation_of(CompoundSource::Kind kind) {
    if (kind == CompoundSource::Kind::set_union) return SetOperation::unite;
    return kind == CompoundSource::Kind::set_difference ? SetOperation::subtract : SetOperation::intersect;
}

}  // namespace

Profile RevolutionSource::tessellated(int per_circle) const {
    Profile line =
        std::visit([&](const auto& curve) { return tessellated_profile(curve, per_circle); }, profile);
    // A torus does not reach the axis, so its cap closes the arc itself.
    if (std::holds_alternative<TorusProfile>(profile)) line.is_loop = is_capped;
    return line;
}

Geometry RevolutionSource::build() const {
    return geometry_of(revolved(tessellated(segments), sweep_degrees, is_capped, segments));
}

Roundness RevolutionSource::roundness() const {
    Roundness found;
    for (const Vec2& point : tessellated(min_segments).points) found.add_circle({0, point.y, 0}, point.x);
    return found;
}

Geometry ExtrusionSource::build() const {
    return geometry_of(extruded(loops, extrusion, is_capped));
}

Geometry TubeSource::build() const {
    OSCAR_ASSERT(radii.size() == path.size(), "a tube has a radius for each point");
    return geometry_of(tube_along(path, radii, is_loop, is_capped, segments));
}

Roundness TubeSource::roundness() const {
    Roundness found;
    for (std::size_t i = 0; i < path.size(); ++i) found.add_circle(path[i], radii.at(i));
    return found;
}

Geometry PolygonSource::build() const {
    Facets facets{.triangles = fill_polygon(loops)};
    for (const std::vector<Vec3>& loop : loops)
        facets.points.insert(facets.points.end(), loop.begin(), loop.end());
    return geometry_of(std::move(facets));
}

Geometry IndexedMeshSource::build() const {
    Facets facets{points};
    std::size_t corner = 0;
    for (std::size_t face = 0; face < faces.size(); ++face) {
        std::vector<FaceCorner> corners;
        for (const int point : faces[face]) {
            const auto entry_of = [&](const auto& list) {
                return list.at(list.size() == points.size() ? point
                                                            : (list.size() == faces.size() ? face : corner));
            };
            FaceCorner& made = corners.emplace_back(FaceCorner{static_cast<std::uint32_t>(point)});
            if (!colors.empty()) made.color = rgba_of(entry_of(colors));
            if (!normals.empty()) made.normal = unit_or_zero(entry_of(normals));
            if (!uvs.empty()) made.uv = entry_of(uvs);
            ++corner;
        }
        add_face(facets, corners);
    }
    if (normals.empty()) return geometry_of(smoothed(std::move(facets), crease_degrees));
    facets.weld();
    put_normals_in_front(facets);
    return geometry_of(std::move(facets));
}

Geometry PatchSource::build() const {
    const auto cubic = cubic_named(basis);
    const auto basis_for = [&](std::size_t points, bool is_closed) {
        return cubic ? Basis::cubic(cubic->first, cubic->second, static_cast<int>(points), is_closed)
                     : Basis::linear(static_cast<int>(points), is_closed);
    };
    std::vector<HomogeneousPoint> controls;
    for (const std::vector<Vec3>& row : rows)
        std::ranges::transform(row, std::back_inserter(controls),
                               [](const Vec3& point) { return weighted(point); });
    const Basis u = basis_for(rows.at(0).size(), is_closed_along_u);
    return geometry_of(patch_surface(u, basis_for(rows.size(), is_closed_along_v), controls));
}

Geometry NurbsSource::build() const {
    std::vector<HomogeneousPoint> controls;
    for (const std::vector<HomogeneousPoint>& row : rows)
        controls.insert(controls.end(), row.begin(), row.end());
    const Basis u = spline_basis(along_u, rows.at(0).size());
    const Basis v = spline_basis(along_v, rows.size());
    std::vector<Loop> loops = trims;
    if (trims.empty() && !holes.empty()) {
        // Wider than the surface, so that a hole may reach over its edge.
        const Vec2 low(2 * u.breaks.front() - u.breaks.back(), 2 * v.breaks.front() - v.breaks.back());
        const Vec2 high(2 * u.breaks.back() - u.breaks.front(), 2 * v.breaks.back() - v.breaks.front());
        loops = {{low, {high.x, low.y}, high, {low.x, high.y}}};
    }
    loops.insert(loops.end(), holes.begin(), holes.end());
    return geometry_of(patch_surface(u, v, controls, loops));
}

OSCAR_SHAPE(RevolutionSource);
OSCAR_SHAPE(ExtrusionSource);
OSCAR_SHAPE(TubeSource);
OSCAR_SHAPE(PolygonSource);
OSCAR_SHAPE(IndexedMeshSource);
OSCAR_SHAPE(PatchSource);
OSCAR_SHAPE(NurbsSource);

bool is_cut_from_solids(const Geometry& geometry) {
    return geometry.is<TriangleMesh>() && geometry.as<TriangleMesh>().is_cut_from_solids;
}

Facets surface_of(const Geometry& geometry) {
    if (const auto* mesh = geometry.get_if<TriangleMesh>()) return facets_of(*mesh);
    if (geometry.common().points.size() != 1) return {};
    Facets ball = revolved({arc_points(Vec2(0), geometry.sphere_radius(), -90, 90)}, 360, true);
    ball.transform(translation(geometry.common().position(0)));
    return ball;
}

Geometry as_triangles(const Geometry& geometry) {
    const auto* particles = geometry.get_if<ParticleSet>();
    const bool is_lone_sphere = particles != nullptr && particles->points.size() == 1 &&
                                particles->fields.empty() && particles->colors.empty() &&
                                particles->radii.empty();
    return is_lone_sphere ? geometry_of(surface_of(geometry)) : geometry;
}

Geometry compound_shape(const CompoundSource& compound, std::span<const GeometryPtr> operands) {
    OSCAR_ASSERT(operands.size() == compound.operands.size(), "each operand has its geometry");
    if (operands.empty()) return {};
    const bool is_solid = compound.is_set_operation();
    Facets whole;
    std::vector<Facets> solids;
    Facets shape;
    for (std::size_t i = 0; i < operands.size(); ++i) {
        if (i == 0 || operands[i] != operands[i - 1]) {
            shape = surface_of(*operands[i]);
            if (is_solid && !is_cut_from_solids(*operands[i])) face_outwards(shape);
        }
        Facets next = shape;
        next.transform(compound.operands[i].placement);
        if (const auto& color = compound.operands[i].color) next.paint(*color);
        if (is_solid && operands.size() > 1) {
            solids.push_back(std::move(next));
        } else {
            whole.append(std::move(next));
        }
    }
    if (!solids.empty()) whole = combined(set_operation_of(compound.kind), solids);
    Geometry geometry = geometry_of(std::move(whole));
    if (auto* mesh = geometry.get_if<TriangleMesh>())
        mesh->is_cut_from_solids = is_solid || (operands.size() == 1 && is_cut_from_solids(*operands[0]));
    return geometry;
}

}  // namespace oscar::geometry
