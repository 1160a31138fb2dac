#include "geometry/shapes/planned_shapes.hpp"

#include <algorithm>
#include <map>

#include "base/error.hpp"
#include "geometry/modelling/patches.hpp"
#include "geometry/shapes/shape_plan.hpp"
#include "geometry/modelling/solids.hpp"
#include "geometry/modelling/sweeps.hpp"

namespace oscar {
namespace {

constexpr const char* segments_word = " segments";

using Rows = std::vector<std::vector<Vec3>>;

/// `point_at` takes a share of the way, from 0 to 1.
Profile curved(int pieces, const auto& point_at) {
    Profile profile;
    for (int i = 0; i <= pieces; ++i) profile.points.push_back(point_at(1.0 * i / pieces));
    return profile;
}

Profile profile_of(const std::string& kind, const std::vector<double>& sizes, bool is_capped, int segments) {
    if (kind == "line" || kind == "loop") {
        Profile profile{.is_loop = kind == "loop"};
        for (std::size_t i = 0; i + 1 < sizes.size(); i += 2)
            profile.points.emplace_back(sizes[i], sizes[i + 1]);
        return profile;
    }
    const double radius = sizes.at(0);
    if (kind == "sphere") return {arc_points(Vec2(0), radius, sizes.at(1), sizes.at(2), segments)};
    if (kind == "torus") {
        Profile profile{arc_points({radius, 0}, sizes.at(1), sizes.at(2), sizes.at(3),
                                   std::max(segments / 2, fewest_segments))};
        profile.is_loop = is_capped;
        return profile;
    }
    const double half = sizes.at(1) / 2;
    if (kind == "paraboloid")
        return curved(segments / 2, [&](double t) { return Vec2(radius * t, half * (2 * t * t - 1)); });
    if (kind == "hyperboloid") {
        const double waist = sizes.at(2);
        return curved(segments / 2, [&](double t) {
            const double way = 2 * t - 1;
            return Vec2(std::sqrt(std::lerp(waist * waist, radius * radius, way * way)), half * way);
        });
    }
    Profile capsule{arc_points({0, -half}, radius, -90, 0, segments)};
    std::ranges::copy(arc_points({0, half}, radius, 0, 90, segments), std::back_inserter(capsule.points));
    return capsule;
}

Facets revolution(PlanReader& plan, int segments) {
    const auto kind = plan.take<std::string>();
    const auto sizes = plan.take<std::vector<double>>();
    const auto sweep = plan.take<double>();
    const auto is_capped = plan.take<bool>();
    return revolved(profile_of(kind, sizes, is_capped, segments), sweep, is_capped, segments);
}

Facets extrusion(PlanReader& plan) {
    const auto loops = plan.take<std::vector<Loop>>();
    const Extrusion how{plan.take<double>(), plan.take<double>(), plan.take<double>()};
    return extruded(loops, how, plan.take<bool>());
}

Facets tube(PlanReader& plan, int segments) {
    const auto path = plan.take<std::vector<Vec3>>();
    const auto radii = plan.take<std::vector<double>>();
    const auto is_loop = plan.take<bool>();
    return tube_along(path, radii, is_loop, plan.take<bool>(), segments);
}

Facets polygon(PlanReader& plan) {
    const auto loops = plan.take<Rows>();
    Facets facets{.triangles = fill_polygon(loops)};
    for (const std::vector<Vec3>& loop : loops)
        facets.points.insert(facets.points.end(), loop.begin(), loop.end());
    return facets;
}

Facets mesh(PlanReader& plan) {
    Facets facets{plan.take<std::vector<Vec3>>()};
    const auto faces = plan.take<std::vector<std::vector<int>>>();
    const auto colors = plan.take<std::vector<Vec3>>();
    for (std::size_t face = 0; face < faces.size(); ++face) {
        std::vector<FaceCorner> corners;
        for (const int point : faces[face]) {
            corners.push_back({static_cast<std::uint32_t>(point)});
            if (!colors.empty())
                corners.back().color =
                    rgba_of(colors.at(colors.size() == facets.points.size() ? point : face));
        }
        add_face(facets, corners);
    }
    return smoothed(std::move(facets), plan.take<double>());
}

Facets patch(PlanReader& plan) {
    const auto rows = plan.take<Rows>();
    const auto cubic = cubic_named(plan.take<std::string>());
    const auto basis = [&](std::size_t points) {
        const auto is_closed = plan.take<bool>();
        return cubic ? Basis::cubic(cubic->first, cubic->second, static_cast<int>(points), is_closed)
                     : Basis::linear(static_cast<int>(points), is_closed);
    };
    std::vector<Weighted> controls;
    for (const std::vector<Vec3>& row : rows)
        std::ranges::transform(row, std::back_inserter(controls),
                               [](const Vec3& point) { return weighted(point); });
    const Basis u = basis(rows.at(0).size());
    return patch_surface(u, basis(rows.size()), controls);
}

Facets nurbs(PlanReader& plan) {
    const auto rows = plan.take<std::vector<std::vector<Weighted>>>();
    const auto basis = [&](std::size_t points) {
        const auto degree = plan.take<int>();
        return Basis::spline(degree + 1, static_cast<int>(points), plan.take<std::vector<double>>());
    };
    std::vector<Weighted> controls;
    for (const std::vector<Weighted>& row : rows) controls.insert(controls.end(), row.begin(), row.end());
    const Basis u = basis(rows.at(0).size());
    const Basis v = basis(rows.size());
    auto trims = plan.take<std::vector<Loop>>();
    const auto holes = plan.take<std::vector<Loop>>();
    if (trims.empty() && !holes.empty()) {
        // Wider than the surface, so that a hole may reach over its edge.
        const Vec2 low(2 * u.breaks.front() - u.breaks.back(), 2 * v.breaks.front() - v.breaks.back());
        const Vec2 high(2 * u.breaks.back() - u.breaks.front(), 2 * v.breaks.back() - v.breaks.front());
        trims = {{low, {high.x, low.y}, high, {low.x, high.y}}};
    }
    trims.insert(trims.end(), holes.begin(), holes.end());
    return patch_surface(u, v, controls, trims);
}

}  // namespace

std::optional<Facets> planned_shape(const Operation& plan) {
    static const std::map<std::string, Facets (*)(PlanReader&)> makers{{"extrusion", extrusion},

                                                                       {"polygon", polygon},
                                                                       {"mesh", mesh},
                                                                       {"patch", patch},
                                                                       {"nurbs", nurbs}};
    PlanReader reader(plan);
    if (plan.name == "revolution") return revolution(reader, segments_of(plan));
    if (plan.name == "tube") return tube(reader, segments_of(plan));
    const auto maker = makers.find(plan.name);
    if (maker == makers.end()) return std::nullopt;
    return maker->second(reader);
}

std::optional<Roundness> roundness_of(const Operation& shape) {
    Roundness found;
    const auto add_ring = [&](const Vec3& centre, double radius) {
        found.radius = std::max(found.radius, std::abs(radius));
        found.bounds.add(Bounds{centre, centre}.grown(std::abs(radius)));
    };
    PlanReader plan(shape);
    if (shape.name == "cylinder" || shape.name == "capsule") {
        for (const double end : {-0.5, 0.5}) add_ring({0, end * shape.numbers.at(1), 0}, shape.numbers.at(0));
    } else if (shape.name == "revolution") {
        const auto kind = plan.take<std::string>();
        for (const Vec2& point :
             profile_of(kind, plan.take<std::vector<double>>(), false, fewest_segments).points)
            add_ring({0, point.y, 0}, point.x);
    } else if (shape.name == "tube") {
        const auto path = plan.take<std::vector<Vec3>>();
        const auto radii = plan.take<std::vector<double>>();
        for (std::size_t i = 0; i < path.size(); ++i) add_ring(path[i], radii.at(i));
    }
    return found.bounds.empty() ? std::nullopt : std::optional(found);
}

void set_segments(Operation& shape, int segments) {
    shape.words.push_back(std::to_string(segments) + segments_word);
}

int segments_of(const Operation& shape) {
    const bool is_set = !shape.words.empty() && shape.words.back().ends_with(segments_word);
    return is_set ? std::clamp(std::stoi(shape.words.back()), fewest_segments, circle_segments)
                  : circle_segments;
}

Facets surface_of(const Geometry& geometry) {
    if (geometry.triangles || geometry.points->size() != 1) return facets_of(geometry);
    Facets ball = revolved({arc_points(Vec2(0), geometry.radius, -90, 90)}, 360, true);
    ball.transform(translation(geometry.position(0)));
    return ball;
}

Geometry compound_shape(const Recipe& recipe, std::span<const GeometryPtr> operands) {
    const std::string& name = recipe.source.name;
    const SetOperation operation =
        name == "union" ? SetOperation::either
                        : (name == "difference" ? SetOperation::only_first : SetOperation::both);
    Facets whole;
    std::vector<Facets> solids;
    Facets shape;
    for (std::size_t i = 0; i < operands.size(); ++i) {
        if (i == 0 || operands[i] != operands[i - 1]) {
            shape = surface_of(*operands[i]);
            if (name != "join" && !operands[i]->is_cut_from_solids) face_outwards(shape);
        }
        Facets next = shape;
        next.transform(recipe.operands[i].placement);
        if (const auto& color = recipe.operands[i].color) next.paint(*color);
        name == "join" || operands.size() == 1 ? whole.append(std::move(next))
                                               : solids.push_back(std::move(next));
    }
    if (!solids.empty()) whole = combined(operation, solids);
    Geometry geometry = geometry_of(std::move(whole));
    geometry.is_cut_from_solids = name != "join" || (operands.size() == 1 && operands[0]->is_cut_from_solids);
    return geometry;
}

}  // namespace oscar
