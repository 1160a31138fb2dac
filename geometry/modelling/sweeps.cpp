#include "geometry/modelling/sweeps.hpp"

#include <algorithm>
#include <numbers>

namespace oscar::geometry {
namespace {

constexpr double crease_degrees = 30;

/// Exact at right angles, so that a pole lies on its axis and a full turn closes.
Vec2 direction_at(double degrees) {
    const double quarters = std::round(degrees / 90);
    const double rest = glm::radians(degrees - 90 * quarters);
    Vec2 direction(std::cos(rest), std::sin(rest));
    for (int i = static_cast<int>(std::fmod(quarters, 4) + 4); i > 0; --i)
        direction = {-direction.y, direction.x};
    return direction;
}

/// Joins each row of points to the next. Their direction is u, that across them is v, and u x v is outside.
Facets lofted(const std::vector<std::vector<Vec3>>& rows) {
    Facets facets;
    std::vector<double> along{0};
    for (std::size_t row = 0; row < rows.size(); ++row) {
        facets.points.insert(facets.points.end(), rows[row].begin(), rows[row].end());
        if (row > 0) along.push_back(along.back() + glm::distance(rows[row][0], rows[row - 1][0]));
    }
    const std::size_t width = rows[0].size();
    const auto corner = [&](std::size_t row, std::size_t column) {
        return FaceCorner{.point = static_cast<std::uint32_t>(row * width + column),
                          .uv = Vec2f(static_cast<double>(column) / static_cast<double>(width - 1),
                                      along.back() > 0 ? along[row] / along.back() : 0)};
    };
    const auto add = [&](const std::array<FaceCorner, 3>& corners) {
        const auto at = [&](int i) { return facets.points[corners.at(i).point]; };
        if (at(0) != at(1) && at(1) != at(2) && at(2) != at(0)) add_face(facets, corners);
    };
    for (std::size_t row = 0; row + 1 < rows.size(); ++row) {
        for (std::size_t column = 0; column + 1 < width; ++column) {
            add({corner(row, column), corner(row, column + 1), corner(row + 1, column + 1)});
            add({corner(row, column), corner(row + 1, column + 1), corner(row + 1, column)});
        }
    }
    return facets;
}

/// A cap: a polygon that `to_space` maps into space. It faces the side from which its loops look
/// anticlockwise.
Facets cap_of(const std::vector<Loop>& polygon, const auto& to_space, bool is_reversed) {
    Facets facets{.triangles = fill_polygon(polygon)};
    std::vector<Vec2> flat;
    for (const Loop& loop : polygon) flat.insert(flat.end(), loop.begin(), loop.end());
    Bounds box;
    for (const Vec2& point : flat) {
        facets.points.push_back(to_space(point));
        box.add(Vec3(point, 0));
    }
    const Vec2 size = glm::max(Vec2(box.high - box.low), 1e-300);
    for (const Triangle& triangle : facets.triangles) {
        for (const std::uint32_t corner : triangle)
            facets.uvs.emplace_back((flat[corner] - Vec2(box.low)) / size);
    }
    facets.add_flat_normals();
    if (is_reversed) facets.turn_inside_out();
    return facets;
}

std::vector<Vec3> ring_of(const Vec3& centre, const Vec3& first, const Vec3& second, int sides) {
    std::vector<Vec3> ring(sides + 1);
    for (int i = 0; i <= sides; ++i) {
        const Vec2 direction = direction_at(360.0 * i / sides);
        ring[i] = centre + first * direction.x + second * direction.y;
    }
    return ring;
}

}  // namespace

std::vector<Vec2> arc_points(const Vec2& centre, double radius, double from_degrees, double to_degrees,
                             int segments) {
    const int count = static_cast<int>(
        std::clamp(std::ceil(std::abs(to_degrees - from_degrees) / 360 * segments), 8.0, 8.0 * segments));
    std::vector<Vec2> points(count + 1);
    for (int i = 0; i <= count; ++i)
        points[i] = centre + radius * direction_at(std::lerp(from_degrees, to_degrees, 1.0 * i / count));
    return points;
}

Facets revolved(Profile profile, double sweep_degrees, bool is_capped, int segments) {
    std::vector<Vec2>& line = profile.points;
    if (line.size() < 2 || sweep_degrees == 0) return {};
    // A whole turn starts at the back, where a texture's seam is out of sight.
    const double start = std::abs(sweep_degrees) < 360 ? 0 : -180;
    const std::vector<Vec2> directions = arc_points(Vec2(0), 1, start, start + sweep_degrees, segments);
    const auto swept = [&](const std::vector<Vec2>& points) {
        std::vector<std::vector<Vec3>> rows;
        for (const Vec2& point : points) {
            std::vector<Vec3>& row = rows.emplace_back();
            for (const Vec2& direction : directions)
                row.emplace_back(point.x * direction.y, point.y, point.x * direction.x);
        }
        return smoothed(lofted(rows), crease_degrees);
    };
    const auto section = [&] {
        Loop loop = line;
        if (!profile.is_loop) loop.insert(loop.end(), {{0, line.back().y}, {0, line.front().y}});
        return loop;
    };
    if (is_capped && signed_area(section()) < 0) std::reverse(line.begin(), line.end());
    if (profile.is_loop) line.push_back(Vec2(line.front()));
    Facets facets = swept(line);
    // A loop with no area is a sheet, whose two sides would lie in each other.
    if (!is_capped || signed_area(section()) == 0) return facets;
    if (!profile.is_loop) {
        facets.append(swept({{0, line.front().y}, line.front()}));
        facets.append(swept({line.back(), {0, line.back().y}}));
    }
    for (const std::vector<Loop>& wall :
         std::abs(sweep_degrees) < 360 ? nest_loops({section()}) : std::vector<std::vector<Loop>>()) {
        for (const Vec2* direction : {&directions.front(), &directions.back()}) {
            facets.append(cap_of(
                wall,
                [&](const Vec2& point) {
                    return Vec3(point.x * direction->y, point.y, point.x * direction->x);
                },
                direction != directions.data()));
        }
    }
    facets.weld();
    return facets;
}

Facets extruded(const std::vector<Loop>& loops, const Extrusion& how, bool is_capped) {
    const int layers = how.twist_degrees == 0
                           ? 1
                           : static_cast<int>(std::clamp(std::abs(how.twist_degrees) / 1.5, 16.0, 1000.0));
    const auto to_space = [&](const Vec2& point, double fraction) {
        const Vec2 direction =
            direction_at(how.twist_degrees * fraction) * std::lerp(1.0, how.taper, fraction);
        return Vec3(point.x * direction.x - point.y * direction.y,
                    point.x * direction.y + point.y * direction.x, how.depth * (fraction - 0.5));
    };
    Facets all;
    for (std::vector<Loop>& polygon : nest_loops(loops)) {
        for (Loop& loop : polygon) {
            if (how.depth == 0) break;
            // A long edge that twists is curved across, too.
            const int pieces = layers > 1 ? std::max(circle_segments / static_cast<int>(loop.size()), 1) : 1;
            Loop fine;
            for (std::size_t i = 0; i < loop.size() * pieces; ++i) {
                const Vec2& from = loop[i / pieces];
                fine.push_back(from + (loop[(i / pieces + 1) % loop.size()] - from) *
                                          (static_cast<double>(i % pieces) / pieces));
            }
            loop = std::move(fine);
            std::vector<std::vector<Vec3>> rows(layers + 1);
            for (int layer = 0; layer <= layers; ++layer) {
                for (std::size_t i = 0; i <= loop.size(); ++i)
                    rows[layer].push_back(to_space(loop[i % loop.size()], 1.0 * layer / layers));
            }
            all.append(smoothed(lofted(rows), crease_degrees));
        }
        if (is_capped && how.depth > 0)
            all.append(cap_of(polygon, [&](const Vec2& point) { return to_space(point, 0); }, true));
        if (is_capped || how.depth == 0)
            all.append(cap_of(polygon, [&](const Vec2& point) { return to_space(point, 1); }, false));
    }
    all.weld();
    return all;
}

Facets tube_along(const std::vector<Vec3>& path, const std::vector<double>& radii, bool is_loop,
                  bool is_capped, int segments) {
    const int ring_points = std::max(segments * 3 / 8, min_segments);
    std::vector<std::size_t> stops;
    for (std::size_t i = 0; i < path.size(); ++i) {
        if (stops.empty() || path[i] != path[stops.back()]) stops.push_back(i);
    }
    if (is_loop && stops.size() > 1 && path[stops.back()] == path[0]) stops.pop_back();
    const std::size_t count = stops.size();
    if (count < 2) return {};
    const auto segment_direction = [&](std::size_t i) {
        const std::size_t from = is_loop ? i % count : std::min(i, count - 2);
        return glm::normalize(path[stops[(from + 1) % count]] - path[stops[from]]);
    };
    // The section is carried along without twisting. The twist that a loop gains is spread back evenly.
    std::vector<Vec3> sides{perpendicular(segment_direction(0))};
    for (std::size_t i = 1; i <= count; ++i)
        sides.push_back(rotation_between(segment_direction(i - 1), segment_direction(i)) * sides.back());
    const double total_twist =
        is_loop ? std::atan2(glm::dot(glm::cross(sides[0], sides[count]), segment_direction(0)),
                             glm::dot(sides[0], sides[count]))
                : 0;

    std::vector<std::vector<Vec3>> rows;
    for (std::size_t i = 0; i < count; ++i) {
        const Vec3 direction = segment_direction(i);
        const Vec3 side = rotation_about(direction, -glm::degrees(total_twist) * static_cast<double>(i) /
                                                        static_cast<double>(count)) *
                          sides[i];
        const Vec3 mitre = unit_or_zero(
            direction +
            (i > 0 || is_loop ? segment_direction(i + count - (is_loop ? 1 : count + 1)) : direction));
        const auto on_mitre = [&](const Vec3& offset) {
            return (offset -
                    direction * (glm::dot(offset, mitre) / std::max(glm::dot(direction, mitre), 0.25))) *
                   radii[stops[i]];
        };
        rows.push_back(
            ring_of(path[stops[i]], on_mitre(side), on_mitre(glm::cross(direction, side)), ring_points));
    }
    if (is_loop) rows.push_back(std::vector(rows[0]));
    Facets facets = smoothed(lofted(rows), crease_degrees);
    if (is_capped && !is_loop) {
        facets.append(lofted({std::vector(rows[0].size(), path.front()), rows.front()}));
        facets.append(lofted({rows.back(), std::vector(rows[0].size(), path.back())}));
        facets.weld();
    }
    return facets;
}

}  // namespace oscar::geometry
