#include "geometry/modelling/patches.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/interrupt.hpp"

namespace oscar::geometry {
namespace {

constexpr std::size_t max_samples = 1'000'000;

std::vector<double> even_breaks(int pieces) {
    std::vector<double> breaks(pieces + 1);
    for (int i = 0; i <= pieces; ++i) breaks[i] = 1.0 * i / pieces;
    return breaks;
}

Vec3 projected(const HomogeneousPoint& point) {
    const Vec3 position = Vec3(point) / point.w;
    if (!std::isfinite(position.x + position.y + position.z))
        throw Error("its weights add up to 0 somewhere");
    return position;
}

/// Cuts each piece so that no chord of the curves through it strays by more than a small fraction of their
/// length. `curve` takes a parameter, and a fraction of the way across.
std::vector<double> fine_breaks(const std::vector<double>& breaks, int curves, const auto& curve) {
    constexpr int probes = 8;
    std::vector<double> fine{breaks[0]};
    for (std::size_t piece = 1; piece < breaks.size(); ++piece) {
        double longest = 0;
        double bend = 0;
        for (int across = 0; across < curves; ++across) {
            std::array<Vec3, probes + 1> points{};
            double length = 0;
            for (int i = 0; i <= probes; ++i) {
                points.at(i) = curve(std::lerp(breaks[piece - 1], breaks[piece], 1.0 * i / probes),
                                     across / std::max(curves - 1.0, 1.0));
                if (i > 0) length += glm::distance(points.at(i), points.at(i - 1));
                if (i < 2) continue;
                const Vec3 chord = unit_or_zero(points.at(i) - points.at(i - 2));
                bend = std::max(bend, glm::length(glm::cross(points.at(i - 1) - points.at(i - 2), chord)));
            }
            longest = std::max(longest, length);
        }
        const double wanted = longest > 0 ? probes * std::sqrt(bend / (8e-4 * longest)) / 2 : 1;
        const int count = wanted < 64 ? std::max(static_cast<int>(std::ceil(wanted)), 1) : 64;
        for (int i = 1; i <= count; ++i)
            fine.push_back(std::lerp(breaks[piece - 1], breaks[piece], 1.0 * i / count));
    }
    return fine;
}

/// The part of a convex polygon on one side of a line of constant u or v.
Loop clipped(const Loop& polygon, int axis, double limit, double side) {
    Loop kept;
    for (std::size_t i = 0; i < polygon.size(); ++i) {
        const Vec2& a = polygon[i];
        const Vec2& b = polygon[(i + 1) % polygon.size()];
        if ((a[axis] - limit) * side >= 0) kept.push_back(a);
        if (!((a[axis] - limit) * (b[axis] - limit) < 0)) continue;
        // From the lower end, so that the neighbour across this edge finds the very same point.
        const Vec2& low = a[axis] < b[axis] ? a : b;
        const Vec2& high = a[axis] < b[axis] ? b : a;
        kept.push_back(low + (high - low) * ((limit - low[axis]) / (high[axis] - low[axis])));
        kept.back()[axis] = limit;
    }
    return kept;
}

std::vector<Loop> strips_of(const Loop& polygon, int axis, const std::vector<double>& cuts) {
    std::vector<Loop> strips;
    for (std::size_t i = 1; i < cuts.size(); ++i) {
        Loop strip = clipped(clipped(polygon, axis, cuts[i - 1], 1), axis, cuts[i], -1);
        if (strip.size() >= 3) strips.push_back(std::move(strip));
    }
    return strips;
}

/// Triangles in u and v, as points with a z of 0.
Facets domain_of(const std::vector<double>& us, const std::vector<double>& vs,
                 const std::vector<Loop>& trims) {
    PointWelder welder(us.size() * vs.size());
    Facets domain;
    const auto add_fan = [&](const Loop& cell) {
        const auto number = [&](std::size_t i) { return welder.index_of(Vec3(cell[i], 0)); };
        for (std::size_t i = 2; i < cell.size(); ++i)
            domain.triangles.push_back({number(0), number(i - 1), number(i)});
    };
    for (std::size_t j = 1; j < vs.size() && trims.empty(); ++j) {
        for (std::size_t i = 1; i < us.size(); ++i)
            add_fan({{us[i - 1], vs[j - 1]}, {us[i], vs[j - 1]}, {us[i], vs[j]}, {us[i - 1], vs[j]}});
    }
    for (const std::vector<Loop>& polygon : nest_loops(trims)) {
        Loop all;
        for (const Loop& loop : polygon) all.insert(all.end(), loop.begin(), loop.end());
        for (const auto& [a, b, c] : fill_polygon(polygon)) {
            for (const Loop& strip : strips_of({all[a], all[b], all[c]}, 0, us))
                std::ranges::for_each(strips_of(strip, 1, vs), add_fan);
        }
    }
    domain.points = std::move(welder.points);
    return domain;
}

}  // namespace

Basis Basis::linear(int points, bool is_periodic) {
    if (points < 2) throw Error("it needs two control points each way at least");
    Basis basis;
    basis.points = points;
    basis.matrix_ = {HomogeneousPoint(0), HomogeneousPoint(0), HomogeneousPoint(-1, 1, 0, 0),
                     HomogeneousPoint(1, 0, 0, 0)};
    basis.breaks = even_breaks(is_periodic ? points : points - 1);
    return basis;
}

Basis Basis::cubic(const Mat4& matrix, int step, int points, bool is_periodic) {
    if (step < 1) throw Error("the step of a basis is 1 or more");
    if (is_periodic ? points < step || points % step != 0 : points < 4 || (points - 4) % step != 0) {
        const auto first = static_cast<double>(is_periodic ? step : 4);
        throw Error(fmt::format("its basis takes {}, {}, {} or so on control points each way, not {}", first,
                                first + step, first + 2.0 * step, points));
    }
    Basis basis;
    basis.points = points;
    basis.matrix_ = matrix;
    basis.step_ = step;
    basis.breaks = even_breaks(is_periodic ? points / step : (points - 4) / step + 1);
    return basis;
}

Basis Basis::spline(int order, int points, std::vector<double> knots, std::optional<Range> range) {
    if (order < 2 || order > max_order)
        throw Error(fmt::format("its degree must be from 1 to {}", max_order - 1));
    if (points < order)
        throw Error(
            fmt::format("degree {} needs {} control points at least, not {}", order - 1, order, points));
    const std::size_t needed = static_cast<std::size_t>(points) + order;
    if (knots.empty()) {
        for (int i = 0; i < points + order; ++i)
            knots.push_back(std::clamp((i - order + 1.0) / (points - order + 1), 0.0, 1.0));
    }
    if (knots.size() != needed)
        throw Error(fmt::format("{} control points of degree {} need {} knots, not {}", points, order - 1,
                                needed, knots.size()));
    if (!std::ranges::is_sorted(knots)) throw Error("its knots must not go down");
    const double low = std::max(knots[order - 1], range ? range->low : -infinity);
    const double high = std::min(knots[points], range ? range->high : infinity);
    if (!(low < high)) throw Error("its knots leave no range to draw");
    Basis basis;
    basis.points = points;
    basis.order_ = order;
    basis.breaks = {low};
    for (const double knot : knots) {
        if (knot > basis.breaks.back() && knot < high) basis.breaks.push_back(knot);
    }
    basis.breaks.push_back(high);
    basis.knots_ = std::move(knots);
    return basis;
}

Basis::Weights Basis::at(double parameter) const {
    if (knots_.empty()) {
        const auto pieces = static_cast<double>(breaks.size() - 1);
        const double piece = std::clamp(std::floor(parameter * pieces), 0.0, pieces - 1);
        const double t = parameter * pieces - piece;
        const HomogeneousPoint values = matrix_ * HomogeneousPoint(t * t * t, t * t, t, 1);
        return {static_cast<int>(piece) * step_, 4, {values.x, values.y, values.z, values.w}};
    }
    const auto after = parameter < knots_[points]
                           ? std::ranges::upper_bound(knots_, std::max(parameter, knots_[order_ - 1]))
                           : std::ranges::lower_bound(knots_, knots_[points]);
    const int span = static_cast<int>(after - knots_.begin()) - 1;
    // Cox and de Boor's recurrence, a degree at a time.
    Weights weights{span - order_ + 1, 1, {1}};
    for (int degree = 1; degree < order_; ++degree) {
        double carried = 0;
        for (int i = 0; i < degree; ++i) {
            const double left = knots_[span - degree + i + 1];
            const double rising = (parameter - left) / (knots_[span + i + 1] - left) * weights.values[i];
            weights.values[i] += carried - rising;
            carried = rising;
        }
        weights.values[weights.count++] = carried;
    }
    return weights;
}

std::optional<std::pair<Mat4, int>> cubic_named(std::string_view name) {
    if (name == "bezier") return std::pair(Mat4(-1, 3, -3, 1, 3, -6, 3, 0, -3, 3, 0, 0, 1, 0, 0, 0), 3);
    if (name == "b-spline")
        return std::pair(Mat4(-1, 3, -3, 1, 3, -6, 3, 0, -3, 0, 3, 0, 1, 4, 1, 0) / 6.0, 1);
    if (name == "catmull-rom")
        return std::pair(Mat4(-1, 3, -3, 1, 2, -5, 4, -1, -1, 0, 1, 0, 0, 2, 0, 0) / 2.0, 1);
    if (name == "hermite") return std::pair(Mat4(2, 1, -2, 1, -3, -2, 3, -1, 0, 1, 0, 0, 1, 0, 0, 0), 2);
    if (name == "power") return std::pair(Mat4(1), 4);
    return std::nullopt;
}

std::vector<Vec3> curve_points(const Basis& basis, std::span<const HomogeneousPoint> controls) {
    const auto position_at = [&](double parameter, double /*across*/ = 0) {
        const auto [first, count, values] = basis.at(parameter);
        HomogeneousPoint sum(0);
        for (std::size_t i = 0; i < count; ++i) sum += values[i] * controls[(first + i) % controls.size()];
        return projected(sum);
    };
    const std::vector<double> parameters = fine_breaks(basis.breaks, 1, position_at);
    std::vector<Vec3> points(parameters.size());
    std::ranges::transform(parameters, points.begin(), position_at);
    return points;
}

Facets patch_surface(const Basis& u, const Basis& v, std::span<const HomogeneousPoint> controls,
                     const std::vector<Loop>& trims) {
    if (controls.size() != static_cast<std::size_t>(u.points) * v.points)
        throw Error(
            fmt::format("it has {} control points, not {} by {}", controls.size(), u.points, v.points));
    // Tangents have no weight, though they are given with one, so even weights are not divided by.
    const bool is_rational =
        std::ranges::any_of(controls, [](const HomogeneousPoint& point) { return point.w != 1; });
    const auto position_at = [&](const Vec2& at) {
        const Basis::Weights along = u.at(at.x);
        const Basis::Weights across = v.at(at.y);
        HomogeneousPoint sum(0);
        for (std::size_t j = 0; j < across.count; ++j) {
            const std::span row = controls.subspan((across.first + j) % v.points * u.points, u.points);
            for (std::size_t i = 0; i < along.count; ++i) {
                const std::size_t column = along.first + i;
                sum += along.values[i] * across.values[j] *
                       row[column < row.size() ? column : column % row.size()];
            }
        }
        return is_rational ? projected(sum) : Vec3(sum);
    };
    const auto cuts = [&](const Basis& own, const Basis& other, bool is_v) {
        const auto at = [&](double parameter, double fraction) {
            const double across = std::lerp(other.breaks.front(), other.breaks.back(), fraction);
            return position_at(is_v ? Vec2(across, parameter) : Vec2(parameter, across));
        };
        // A slanting line is bent by a twist as well, which lines along u or v may not show.
        const double slant = 1 / static_cast<double>(other.breaks.size() - 1);
        const double width =
            (own.breaks.back() - own.breaks.front()) / static_cast<double>(own.breaks.size() - 1);
        const int lines = std::min(2 * static_cast<int>(other.breaks.size()), 40);
        std::vector<double> straight = fine_breaks(own.breaks, lines, at);
        std::vector<double> slanting = fine_breaks(own.breaks, 1, [&](double parameter, double /*share*/) {
            const double gone = (parameter - own.breaks.front()) / width;
            return at(parameter, slant * std::abs(gone - 2 * std::round(gone / 2)));
        });
        return straight.size() > own.breaks.size() || slanting.size() < straight.size() ? straight : slanting;
    };
    if (u.breaks.size() * v.breaks.size() > max_samples) throw Error("it has more than a million pieces");
    return sampled_surface(position_at, cuts(u, v, false), cuts(v, u, true), trims);
}

Facets sampled_surface(const std::function<Vec3(const Vec2&)>& position_at, const std::vector<double>& us,
                       const std::vector<double>& vs, const std::vector<Loop>& trims) {
    if (us.size() * vs.size() > 4 * max_samples)
        throw Error("it would take more than eight million triangles");
    const Vec2 low(us.front(), vs.front());
    const Vec2 size = Vec2(us.back(), vs.back()) - low;
    Facets facets = domain_of(us, vs, trims);
    const std::vector<Vec3> parameters = facets.points;
    for (Vec3& point : facets.points) point = position_at(point);
    const auto normal_at = [&](const Vec2& at) {
        const Vec3 here = position_at(at);
        const Vec2 step = size * 1e-7;
        return unit_or_zero(
            glm::cross(position_at(at + Vec2(step.x, 0)) - here, position_at(at + Vec2(0, step.y)) - here));
    };
    std::vector<Vec3f> shared(parameters.size(), Vec3f(0));
    for (std::size_t i = 0; i < facets.triangles.size(); ++i) {
        check_interrupt();
        const Triangle& triangle = facets.triangles[i];
        const Vec2 middle =
            (parameters[triangle[0]] + parameters[triangle[1]] + parameters[triangle[2]]) / 3.0;
        const Vec3f own = unit_or_zero(facets.normal_of(i));
        for (const std::uint32_t corner : triangle) {
            // From a little inside the triangle, so that a pole has one. Across a crease it is found anew.
            if (glm::dot(shared[corner], own) < 0.98F)
                shared[corner] = normal_at(glm::mix(Vec2(parameters[corner]), middle, 0.01));
            facets.normals.push_back(shared[corner]);
            facets.uvs.emplace_back((Vec2(parameters[corner]) - low) / size);
        }
    }
    return facets;
}

}  // namespace oscar::geometry
