#include "formats/models/rib_shapes.hpp"

#include <fmt/core.h>

#include <numbers>
#include <numeric>
#include <utility>

#include "geometry/modelling/sweeps.hpp"

namespace oscar::formats {
namespace {

int checked_count(double number, double max_count = 1e7) {
    if (!(number >= 0 && number <= max_count) || number != std::floor(number))
        throw Error(fmt::format("{} cannot be a count here", number));
    return static_cast<int>(number);
}

/// Takes numbers from the front of a list.
class NumberCursor {
public:
    explicit NumberCursor(std::span<const double> numbers) : rest_(numbers) {}
    std::span<const double> take(std::size_t count) {
        if (count > rest_.size()) throw Error("one of its arrays is too short");
        return std::exchange(rest_, rest_.subspan(count)).first(count);
    }
    double next() { return take(1)[0]; }
    std::vector<double> list(std::size_t count) {
        const std::span<const double> taken = take(count);
        return {taken.begin(), taken.end()};
    }

private:
    std::span<const double> rest_;
};

std::vector<geometry::HomogeneousPoint> control_points(const RibRequest& request) {
    const RibRequest::Argument* plain = request.parameter("P");
    const RibRequest::Argument* given = plain != nullptr ? plain : request.parameter("Pw");
    if (given == nullptr) throw Error("it has no \"P\"");
    const std::size_t width = plain != nullptr ? 3 : 4;
    if (given->numbers.size() % width != 0)
        throw Error(fmt::format("its points have {} numbers, which {} does not divide", given->numbers.size(),
                                width));
    std::vector<geometry::HomogeneousPoint> controls(given->numbers.size() / width,
                                                     geometry::HomogeneousPoint(1));
    for (std::size_t i = 0; i < given->numbers.size(); ++i)
        controls[i / width][static_cast<int>(i % width)] = given->numbers[i];
    return controls;
}

/// Revolves a profile of (radius, z) about the z axis by `sweep` degrees, starting from the x axis.
geometry::Facets quadric(const std::vector<Vec2>& profile, double sweep) {
    geometry::Facets facets = geometry::revolved({profile}, std::clamp(sweep, -360.0, 360.0), false);
    if (sweep < 0) facets.turn_inside_out();
    facets.transform(Mat3(0, 1, 0, 0, 0, 1, 1, 0, 0));
    return facets;
}

std::vector<double> even_steps(double to, int count) {
    std::vector<double> steps(count + 1);
    for (int i = 0; i <= count; ++i) steps[i] = to * i / count;
    return steps;
}

geometry::Facets hyperboloid(const std::vector<double>& n) {
    const Vec3 from(n[0], n[1], n[2]);
    const Vec3 to(n[3], n[4], n[5]);
    const double sweep = std::clamp(n[6], -360.0, 360.0);
    if (sweep == 0) return {};
    const bool is_straight = from.x * to.y == from.y * to.x;
    return geometry::sampled_surface(
        [&](const Vec2& at) { return rotation_about({0, 0, 1}, sweep * at.x) * glm::mix(from, to, at.y); },
        even_steps(1, 8 + static_cast<int>(std::abs(sweep) / 3)), even_steps(1, is_straight ? 1 : 32));
}

std::optional<geometry::Facets> tessellate_quadric(const RibRequest& request) {
    const std::string_view name = request.name;
    if (name == "Hyperboloid") return hyperboloid(request.numbers(7));
    if (name == "Cone" || name == "Disk") {
        const std::vector<double> n = request.numbers(3);
        return quadric({{n[1], name == "Cone" ? 0 : n[0]}, {0, n[0]}}, n[2]);
    }
    if (name == "Torus") {
        const std::vector<double> n = request.numbers(5);
        return quadric(geometry::arc_points({n[0], 0}, n[1], std::clamp(n[2], -720.0, 720.0),
                                            std::clamp(n[3], -720.0, 720.0), geometry::circle_segments / 2),
                       n[4]);
    }
    if (name != "Sphere" && name != "Cylinder" && name != "Paraboloid") return std::nullopt;
    const std::vector<double> n = request.numbers(4);
    if (name == "Cylinder") return quadric({{n[0], n[1]}, {n[0], n[2]}}, n[3]);
    if (n[0] == 0 || (name == "Paraboloid" && n[2] == 0)) return geometry::Facets();
    const auto latitude = [&](double z) { return glm::degrees(std::asin(std::clamp(z / n[0], -1.0, 1.0))); };
    if (name == "Sphere")
        return quadric(geometry::arc_points(Vec2(0), n[0], latitude(n[1]), latitude(n[2])), n[3]);
    std::vector<Vec2> profile;
    for (const double step : even_steps(1, 48)) {
        const double fraction = std::lerp(std::sqrt(std::max(n[1] / n[2], 0.0)), 1.0, step);
        profile.emplace_back(n[0] * fraction, n[2] * fraction * fraction);
    }
    return quadric(profile, n[3]);
}

/// `loops` has the number of loops in each polygon, and `sizes` that of corners in each loop.
geometry::Facets polygons(const RibRequest& request, const std::vector<double>& loops,
                          const std::vector<double>& sizes, const std::vector<double>& indices) {
    geometry::Facets facets;
    for (const geometry::HomogeneousPoint& point : control_points(request))
        facets.points.push_back(Vec3(point) / point.w);
    // The number of a parameter's values shows whether it is per point, per corner or per polygon.
    const auto value = [&](const RibRequest::Argument* given, std::size_t width,
                           std::array<std::size_t, 3> value_indices) -> std::optional<Vec3> {
        const std::array counts{facets.points.size(), indices.size(), loops.size()};
        for (std::size_t i = 0; given != nullptr && i < counts.size(); ++i) {
            if (given->numbers.size() != width * counts.at(i)) continue;
            const double* first = &given->numbers[width * value_indices.at(i)];
            return Vec3(first[0], first[1], first[width - 1]);
        }
        return std::nullopt;
    };
    const std::array given{request.parameter("N"), request.parameter("st"), request.parameter("Cs")};
    NumberCursor loop_sizes(sizes);
    NumberCursor points(indices);
    std::size_t corners_taken = 0;
    for (std::size_t polygon = 0; polygon < loops.size(); ++polygon) {
        std::vector<int> polygon_sizes;
        std::vector<geometry::FaceCorner> corners;
        for (const double size : loop_sizes.take(checked_count(loops[polygon]))) {
            polygon_sizes.push_back(checked_count(size));
            for (const double index : points.take(polygon_sizes.back())) {
                geometry::FaceCorner& corner = corners.emplace_back(geometry::FaceCorner{checked_point_index(
                    index, facets.points.size(), [](const std::string& message) { return Error(message); })});
                const std::array<std::size_t, 3> value_indices{corner.point, corners_taken++, polygon};
                corner.normal = value(given[0], 3, value_indices);
                if (const auto st = value(given[1], 2, value_indices)) corner.uv = Vec2(st->x, 1 - st->y);
                if (const auto color = value(given[2], 3, value_indices))
                    corner.color = geometry::rgba_of(*color);
            }
        }
        geometry::add_face(facets, corners, polygon_sizes);
    }
    return facets;
}

std::optional<geometry::Facets> tessellate_polygons(const RibRequest& request) {
    const std::string_view name = request.name;
    const auto ones = [&](std::size_t array) { return std::vector<double>(request.array(array).size(), 1); };
    if (name == "PointsPolygons") return polygons(request, ones(0), request.array(0), request.array(1));
    if (name == "PointsGeneralPolygons")
        return polygons(request, request.array(0), request.array(1), request.array(2));
    if (name.ends_with("SubdivisionMesh"))
        return geometry::smoothed(polygons(request, ones(1), request.array(1), request.array(2)), 60);
    if (name != "Polygon" && name != "GeneralPolygon") return std::nullopt;
    std::vector<double> in_order(control_points(request).size());
    std::iota(in_order.begin(), in_order.end(), 0.0);
    const std::vector<double> sizes =
        name == "Polygon" ? std::vector{static_cast<double>(in_order.size())} : request.array(0);
    return polygons(request, {static_cast<double>(sizes.size())}, sizes, in_order);
}

geometry::Facets patches(const RibRequest& request, const RibPatchState& state) {
    const bool is_cubic = request.word(0) == "bicubic";
    if (!is_cubic && request.word(0) != "bilinear")
        throw Error("its type must be \"bilinear\" or \"bicubic\"");
    const auto basis = [&](std::size_t direction) {
        const bool is_mesh = request.name == "PatchMesh";
        const int points = is_mesh ? checked_count(NumberCursor(request.array(1 + 2 * direction)).next(), 1e5)
                                   : (is_cubic ? 4 : 2);
        const bool is_periodic = is_mesh && request.word(2 + 2 * direction) == "periodic";
        return is_cubic ? geometry::Basis::cubic(state.bases.at(direction).first,
                                                 state.bases.at(direction).second, points, is_periodic)
                        : geometry::Basis::linear(points, is_periodic);
    };
    const geometry::Basis u = basis(0);
    const geometry::Basis v = basis(1);
    const RibRequest::Argument* heights = request.parameter("Pz");
    if (heights == nullptr) return geometry::patch_surface(u, v, control_points(request));
    std::vector<geometry::HomogeneousPoint> controls;
    for (const double height : heights->numbers) {
        const std::size_t row = controls.size() / u.points;
        controls.emplace_back(
            Vec2(controls.size() % u.points, row) / glm::max(Vec2(u.points - 1, v.points - 1), 1.0), height,
            1);
    }
    return geometry::patch_surface(u, v, controls);
}

geometry::Facets nurbs(const RibRequest& request, const RibPatchState& state) {
    const std::vector<double> numbers = request.numbers(0);
    NumberCursor cursor(numbers);
    const auto basis = [&] {
        const int points = checked_count(cursor.next());
        const int order = checked_count(cursor.next());
        std::vector<double> knots = cursor.list(points + order);
        return geometry::Basis::spline(order, points, std::move(knots), Range{cursor.next(), cursor.next()});
    };
    const geometry::Basis u = basis();
    const geometry::Basis v = basis();
    std::vector<geometry::Loop> trims = state.trims;
    if (state.keeps_outside && !trims.empty()) {
        const Vec2 low(u.breaks.front() - 1, v.breaks.front() - 1);
        const Vec2 high(u.breaks.back() + 1, v.breaks.back() + 1);
        trims.push_back({low, {high.x, low.y}, high, {low.x, high.y}});
    }
    return geometry::patch_surface(u, v, control_points(request), trims);
}

}  // namespace

Mat4 rib_matrix(std::span<const double> numbers) {
    if (numbers.size() != 16) throw Error("a matrix has 16 numbers");
    Mat4 matrix;
    for (int i = 0; i < 16; ++i) matrix[i / 4][i % 4] = numbers[i];
    return matrix;
}

void RibPatchState::set_bases(const RibRequest& request) {
    for (std::size_t direction = 0; direction < 2; ++direction) {
        const std::string name = request.word(2 * direction);
        const auto known = geometry::cubic_named(name);
        if (!known && !name.empty()) throw Error("there is no basis \"" + name + "\"");
        bases.at(direction) = {known ? known->first : rib_matrix(request.array(2 * direction)),
                               checked_count(NumberCursor(request.array(2 * direction + 1)).next())};
    }
}

void RibPatchState::set_trims(const RibRequest& request) {
    NumberCursor orders(request.array(1));
    NumberCursor knots(request.array(2));
    std::array ends{NumberCursor(request.array(3)), NumberCursor(request.array(4))};
    NumberCursor counts(request.array(5));
    std::array uvw{NumberCursor(request.array(6)), NumberCursor(request.array(7)),
                   NumberCursor(request.array(8))};
    trims.clear();
    for (const double curves : request.array(0)) {
        geometry::Loop& loop = trims.emplace_back();
        for (const double order : orders.take(checked_count(curves))) {
            const int points = checked_count(counts.next());
            const geometry::Basis basis = geometry::Basis::spline(checked_count(order), points,
                                                                  knots.list(points + checked_count(order)),
                                                                  Range{ends[0].next(), ends[1].next()});
            std::vector<geometry::HomogeneousPoint> controls(points);
            for (geometry::HomogeneousPoint& control : controls)
                control = {uvw[0].next(), uvw[1].next(), 0, uvw[2].next()};
            for (const Vec3& point : geometry::curve_points(basis, controls)) loop.emplace_back(point);
        }
    }
}

std::optional<geometry::Facets> rib_shape(const RibRequest& request, const RibPatchState& state) {
    if (request.name == "Patch" || request.name == "PatchMesh") return patches(request, state);
    if (request.name == "NuPatch") return nurbs(request, state);
    std::optional<geometry::Facets> polygon_mesh = tessellate_polygons(request);
    return polygon_mesh ? polygon_mesh : tessellate_quadric(request);
}

}  // namespace oscar::formats
