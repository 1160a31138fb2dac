#include "formats/models/rib_shapes.hpp"

#include <fmt/core.h>

#include <numbers>
#include <numeric>
#include <utility>

#include "geometry/modelling/sweeps.hpp"

namespace oscar {
namespace {

int whole(double number, double most = 1e7) {
    if (!(number >= 0 && number <= most) || number != std::floor(number))
        throw Error(fmt::format("{} cannot be a count here", number));
    return static_cast<int>(number);
}

/// Takes numbers from the front of a list.
class Supply {
public:
    explicit Supply(std::span<const double> numbers) : rest_(numbers) {}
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

std::vector<Weighted> controls_of(const RibRequest& request) {
    const RibRequest::Argument* plain = request.parameter("P");
    const RibRequest::Argument* given = plain != nullptr ? plain : request.parameter("Pw");
    if (given == nullptr) throw Error("it has no \"P\"");
    const std::size_t width = plain != nullptr ? 3 : 4;
    if (given->numbers.size() % width != 0)
        throw Error(fmt::format("its points have {} numbers, which {} does not divide", given->numbers.size(),
                                width));
    std::vector<Weighted> controls(given->numbers.size() / width, Weighted(1));
    for (std::size_t i = 0; i < given->numbers.size(); ++i)
        controls[i / width][static_cast<int>(i % width)] = given->numbers[i];
    return controls;
}

/// Revolves a profile of (radius, z) about the z axis by `sweep` degrees, starting from the x axis.
Facets quadric(const std::vector<Vec2>& profile, double sweep) {
    Facets facets = revolved({profile}, std::clamp(sweep, -360.0, 360.0), false);
    if (sweep < 0) facets.turn_inside_out();
    facets.transform(Mat3(0, 1, 0, 0, 0, 1, 1, 0, 0));
    return facets;
}

std::vector<double> even_steps(double to, int count) {
    std::vector<double> steps(count + 1);
    for (int i = 0; i <= count; ++i) steps[i] = to * i / count;
    return steps;
}

Facets hyperboloid(const std::vector<double>& n) {
    const Vec3 from(n[0], n[1], n[2]);
    const Vec3 to(n[3], n[4], n[5]);
    const double sweep = std::clamp(n[6], -360.0, 360.0);
    if (sweep == 0) return {};
    const bool is_straight = from.x * to.y == from.y * to.x;
    return sampled_surface(
        [&](const Vec2& at) { return rotation_about({0, 0, 1}, sweep * at.x) * glm::mix(from, to, at.y); },
        even_steps(1, 8 + static_cast<int>(std::abs(sweep) / 3)), even_steps(1, is_straight ? 1 : 32));
}

std::optional<Facets> any_quadric(const RibRequest& request) {
    const std::string_view name = request.name;
    if (name == "Hyperboloid") return hyperboloid(request.numbers(7));
    if (name == "Cone" || name == "Disk") {
        const std::vector<double> n = request.numbers(3);
        return quadric({{n[1], name == "Cone" ? 0 : n[0]}, {0, n[0]}}, n[2]);
    }
    if (name == "Torus") {
        const std::vector<double> n = request.numbers(5);
        return quadric(arc_points({n[0], 0}, n[1], std::clamp(n[2], -720.0, 720.0),
                                  std::clamp(n[3], -720.0, 720.0), circle_segments / 2),
                       n[4]);
    }
    if (name != "Sphere" && name != "Cylinder" && name != "Paraboloid") return std::nullopt;
    const std::vector<double> n = request.numbers(4);
    if (name == "Cylinder") return quadric({{n[0], n[1]}, {n[0], n[2]}}, n[3]);
    if (n[0] == 0 || (name == "Paraboloid" && n[2] == 0)) return Facets();
    const auto latitude = [&](double z) { return glm::degrees(std::asin(std::clamp(z / n[0], -1.0, 1.0))); };
    if (name == "Sphere") return quadric(arc_points(Vec2(0), n[0], latitude(n[1]), latitude(n[2])), n[3]);
    std::vector<Vec2> bowl;
    for (const double step : even_steps(1, 48)) {
        const double share = std::lerp(std::sqrt(std::max(n[1] / n[2], 0.0)), 1.0, step);
        bowl.emplace_back(n[0] * share, n[2] * share * share);
    }
    return quadric(bowl, n[3]);
}

/// `loops` has the number of loops in each polygon, and `sizes` that of corners in each loop.
Facets polygons(const RibRequest& request, const std::vector<double>& loops, const std::vector<double>& sizes,
                const std::vector<double>& indices) {
    Facets facets;
    for (const Weighted& point : controls_of(request)) facets.points.push_back(Vec3(point) / point.w);
    // The number of a parameter's values shows whether it is per point, per corner or per polygon.
    const auto value = [&](const RibRequest::Argument* given, std::size_t width,
                           std::array<std::size_t, 3> places) -> std::optional<Vec3> {
        const std::array counts{facets.points.size(), indices.size(), loops.size()};
        for (std::size_t i = 0; given != nullptr && i < counts.size(); ++i) {
            if (given->numbers.size() != width * counts.at(i)) continue;
            const double* first = &given->numbers[width * places.at(i)];
            return Vec3(first[0], first[1], first[width - 1]);
        }
        return std::nullopt;
    };
    const std::array given{request.parameter("N"), request.parameter("st"), request.parameter("Cs")};
    Supply loop_sizes(sizes);
    Supply points(indices);
    std::size_t corners_taken = 0;
    for (std::size_t polygon = 0; polygon < loops.size(); ++polygon) {
        std::vector<int> own_sizes;
        std::vector<FaceCorner> corners;
        for (const double size : loop_sizes.take(whole(loops[polygon]))) {
            own_sizes.push_back(whole(size));
            for (const double index : points.take(own_sizes.back())) {
                FaceCorner& corner = corners.emplace_back(FaceCorner{checked_point(
                    index, facets.points.size(), [](const std::string& message) { return Error(message); })});
                const std::array<std::size_t, 3> places{corner.point, corners_taken++, polygon};
                corner.normal = value(given[0], 3, places);
                if (const auto st = value(given[1], 2, places)) corner.uv = Vec2(st->x, 1 - st->y);
                if (const auto color = value(given[2], 3, places)) corner.color = rgba_of(*color);
            }
        }
        add_face(facets, corners, own_sizes);
    }
    return facets;
}

std::optional<Facets> any_polygons(const RibRequest& request) {
    const std::string_view name = request.name;
    const auto ones = [&](std::size_t array) { return std::vector<double>(request.array(array).size(), 1); };
    if (name == "PointsPolygons") return polygons(request, ones(0), request.array(0), request.array(1));
    if (name == "PointsGeneralPolygons")
        return polygons(request, request.array(0), request.array(1), request.array(2));
    if (name.ends_with("SubdivisionMesh"))
        return smoothed(polygons(request, ones(1), request.array(1), request.array(2)), 60);
    if (name != "Polygon" && name != "GeneralPolygon") return std::nullopt;
    std::vector<double> in_order(controls_of(request).size());
    std::iota(in_order.begin(), in_order.end(), 0.0);
    const std::vector<double> sizes =
        name == "Polygon" ? std::vector{static_cast<double>(in_order.size())} : request.array(0);
    return polygons(request, {static_cast<double>(sizes.size())}, sizes, in_order);
}

Facets patches(const RibRequest& request, const RibPatchState& state) {
    const bool is_cubic = request.word(0) == "bicubic";
    if (!is_cubic && request.word(0) != "bilinear")
        throw Error("its type must be \"bilinear\" or \"bicubic\"");
    const auto basis = [&](std::size_t way) {
        const bool is_mesh = request.name == "PatchMesh";
        const int points =
            is_mesh ? whole(Supply(request.array(1 + 2 * way)).next(), 1e5) : (is_cubic ? 4 : 2);
        const bool is_periodic = is_mesh && request.word(2 + 2 * way) == "periodic";
        return is_cubic
                   ? Basis::cubic(state.bases.at(way).first, state.bases.at(way).second, points, is_periodic)
                   : Basis::linear(points, is_periodic);
    };
    const Basis u = basis(0);
    const Basis v = basis(1);
    const RibRequest::Argument* heights = request.parameter("Pz");
    if (heights == nullptr) return patch_surface(u, v, controls_of(request));
    std::vector<Weighted> controls;
    for (const double height : heights->numbers) {
        const std::size_t row = controls.size() / u.points;
        controls.emplace_back(
            Vec2(controls.size() % u.points, row) / glm::max(Vec2(u.points - 1, v.points - 1), 1.0), height,
            1);
    }
    return patch_surface(u, v, controls);
}

Facets nurbs(const RibRequest& request, const RibPatchState& state) {
    const std::vector<double> numbers = request.numbers(0);
    Supply supply(numbers);
    const auto basis = [&] {
        const int points = whole(supply.next());
        const int order = whole(supply.next());
        std::vector<double> knots = supply.list(points + order);
        return Basis::spline(order, points, std::move(knots), Range{supply.next(), supply.next()});
    };
    const Basis u = basis();
    const Basis v = basis();
    std::vector<Loop> trims = state.trims;
    if (state.keeps_outside && !trims.empty()) {
        const Vec2 low(u.breaks.front() - 1, v.breaks.front() - 1);
        const Vec2 high(u.breaks.back() + 1, v.breaks.back() + 1);
        trims.push_back({low, {high.x, low.y}, high, {low.x, high.y}});
    }
    return patch_surface(u, v, controls_of(request), trims);
}

}  // namespace

Mat4 rib_matrix(std::span<const double> numbers) {
    if (numbers.size() != 16) throw Error("a matrix has 16 numbers");
    Mat4 matrix;
    for (int i = 0; i < 16; ++i) matrix[i / 4][i % 4] = numbers[i];
    return matrix;
}

void RibPatchState::set_bases(const RibRequest& request) {
    for (std::size_t way = 0; way < 2; ++way) {
        const std::string name = request.word(2 * way);
        const auto known = cubic_named(name);
        if (!known && !name.empty()) throw Error("there is no basis \"" + name + "\"");
        bases.at(way) = {known ? known->first : rib_matrix(request.array(2 * way)),
                         whole(Supply(request.array(2 * way + 1)).next())};
    }
}

void RibPatchState::set_trims(const RibRequest& request) {
    Supply orders(request.array(1));
    Supply knots(request.array(2));
    std::array ends{Supply(request.array(3)), Supply(request.array(4))};
    Supply counts(request.array(5));
    std::array uvw{Supply(request.array(6)), Supply(request.array(7)), Supply(request.array(8))};
    trims.clear();
    for (const double curves : request.array(0)) {
        Loop& loop = trims.emplace_back();
        for (const double order : orders.take(whole(curves))) {
            const int points = whole(counts.next());
            const Basis basis = Basis::spline(whole(order), points, knots.list(points + whole(order)),
                                              Range{ends[0].next(), ends[1].next()});
            std::vector<Weighted> controls(points);
            for (Weighted& control : controls) control = {uvw[0].next(), uvw[1].next(), 0, uvw[2].next()};
            for (const Vec3& point : curve_points(basis, controls)) loop.emplace_back(point);
        }
    }
}

std::optional<Facets> rib_shape(const RibRequest& request, const RibPatchState& state) {
    if (request.name == "Patch" || request.name == "PatchMesh") return patches(request, state);
    if (request.name == "NuPatch") return nurbs(request, state);
    std::optional<Facets> flat = any_polygons(request);
    return flat ? flat : any_quadric(request);
}

}  // namespace oscar
