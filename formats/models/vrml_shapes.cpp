#include "formats/models/vrml_shapes.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "geometry/modelling/sweeps.hpp"
#include "geometry/shapes/shapes.hpp"
#include "geometry/shapes/texturing.hpp"

namespace oscar::formats {
namespace {

std::size_t checked_index(double index, std::size_t count, const char* what) {
    if (!(index >= 0 && index < static_cast<double>(count)))
        throw Error(fmt::format("there is no {} {}: there are {}, counted from 0", what, index, count));
    return static_cast<std::size_t>(index);
}

/// The colours, normals or texture coordinates of a set of faces, however they are bound to it.
template <int Length>
class Binding {
public:
    Binding(const VrmlNode& set, const std::string& name, const char* list)
        : name_(name),
          indices_(set[name + "Index"].numbers),
          is_per_point_(set.number(name + "PerVertex", 1) != 0) {
        if (const VrmlNode* holder = set.node(name)) values_ = holder->vectors<Length>(list);
    }

    /// `corner` counts along `coordIndex`.
    std::optional<glm::vec<Length, double>> at(std::size_t face, std::size_t corner,
                                               std::size_t point) const {
        if (values_.empty()) return std::nullopt;
        const auto binding_index = static_cast<double>(is_per_point_ ? corner : face);
        const double index = !indices_.empty()
                                 ? indices_[checked_index(binding_index, indices_.size(), "index")]
                                 : static_cast<double>(is_per_point_ ? point : face);
        return values_[checked_index(index, values_.size(), name_.c_str())];
    }

private:
    std::string name_;
    const std::vector<double>& indices_;
    bool is_per_point_;
    std::vector<glm::vec<Length, double>> values_;
};

geometry::Facets faces(const VrmlNode& set, std::vector<Vec3> points, const std::vector<double>& indices,
                       std::vector<Vec2> default_uvs = {}) {
    const Binding<3> colors(set, "color", "color");
    const Binding<3> normals(set, "normal", "vector");
    const Binding<2> uvs(set, "texCoord", "point");
    geometry::Facets facets{std::move(points)};
    std::vector<geometry::FaceCorner> corners;
    std::size_t face = 0;
    for (std::size_t at = 0; at <= indices.size(); ++at) {
        if (at == indices.size() || indices[at] < 0) {
            if (set.number("ccw", 1) == 0) std::ranges::reverse(corners);
            geometry::add_face(facets, corners);
            face += corners.empty() ? 0 : 1;
            corners.clear();
            continue;
        }
        const std::size_t point = checked_index(indices[at], facets.points.size(), "point");
        geometry::FaceCorner& corner = corners.emplace_back(geometry::FaceCorner{
            static_cast<std::uint32_t>(point), normals.at(face, at, point), uvs.at(face, at, point)});
        if (!corner.uv && !default_uvs.empty()) corner.uv = default_uvs[point];
        if (const auto color = colors.at(face, at, point)) corner.color = geometry::rgba_of(*color);
    }
    if (facets.triangles.empty()) return {};
    // Flat faces need no normals, but without any a model would be smoothed.
    return facets.normals.empty()
               ? geometry::smoothed(std::move(facets),
                                    std::min(glm::degrees(set.number("creaseAngle", 0)), 180.0) + 0.1)
               : facets;
}

std::vector<Vec3> points_of(const VrmlNode& set) {
    const VrmlNode* holder = set.node("coord");
    return holder != nullptr ? holder->vectors<3>("point") : std::vector<Vec3>();
}

geometry::Facets lines_or_points(const VrmlNode& set, bool is_line_set) {
    const Binding<3> colors(set, "color", "color");
    const std::vector<Vec3> points = points_of(set);
    const std::vector<double>& indices = set["coordIndex"].numbers;
    geometry::Facets facets;
    std::size_t line = 0;
    for (std::size_t at = 0; at < (is_line_set ? indices.size() : points.size()); ++at) {
        if (is_line_set && indices[at] < 0) {
            ++line;
            continue;
        }
        const std::size_t point = is_line_set ? checked_index(indices[at], points.size(), "point") : at;
        const auto index = static_cast<std::uint32_t>(facets.points.size());
        facets.points.push_back(points[point]);
        if (const auto color = colors.at(line, at, point)) facets.colors.push_back(geometry::rgba_of(*color));
        if (is_line_set && at > 0 && indices[at - 1] >= 0) facets.lines.push_back({index - 1, index});
    }
    return facets;
}

/// The quads between rows of points, as `coordIndex` would list them, and texture coordinates for the points.
std::pair<std::vector<double>, std::vector<Vec2>> grid_of(std::size_t width, std::size_t rows,
                                                          bool is_reversed) {
    std::vector<double> indices;
    std::vector<Vec2> uvs;
    for (std::size_t at = 0; at < width * rows; ++at) {
        const std::size_t row = at / width;
        uvs.push_back(Vec2(at % width, row) / glm::max(Vec2(width - 1, rows - 1), 1.0));
        if (at % width + 1 == width || row + 1 == rows) continue;
        const auto first = static_cast<double>(at);
        const Vec2 steps = is_reversed ? Vec2(width, 1) : Vec2(1, width);
        indices.insert(indices.end(),
                       {first, first + steps.x, first + steps.x + steps.y, first + steps.y, -1});
    }
    return {indices, uvs};
}

geometry::Facets elevation_grid(const VrmlNode& grid) {
    const std::vector<double>& heights = grid["height"].numbers;
    const Vec2 size = glm::floor(Vec2(grid.number("xDimension", 0), grid.number("zDimension", 0)));
    if (size.x < 1 || size.y < 1) return {};
    if (size.x * size.y > static_cast<double>(heights.size()))
        throw Error(fmt::format("it has {} heights, not {} by {}", heights.size(), size.x, size.y));
    const auto width = static_cast<std::size_t>(size.x);
    std::vector<Vec3> points(width * static_cast<std::size_t>(size.y));
    for (std::size_t at = 0; at < points.size(); ++at) {
        const std::size_t row = at / width;
        points[at] = Vec3(at % width, heights[at], row) *
                     Vec3(grid.number("xSpacing", 1), 1, grid.number("zSpacing", 1));
    }
    auto [indices, uvs] = grid_of(width, points.size() / width, true);
    return faces(grid, std::move(points), indices, std::move(uvs));
}

/// The axes of the section at each point of a spine, as the standard lays them down.
std::vector<Mat3> spine_axes(const std::vector<Vec3>& spine) {
    const std::size_t last = spine.size() - 1;
    const bool is_closed = spine.front() == spine.back();
    std::vector<Mat3> axes(spine.size());
    Vec3 z(0);
    for (std::size_t i = 0; i <= last; ++i) {
        const Vec3& before = spine[i > 0 ? i - 1 : (is_closed ? last - 1 : 0)];
        const Vec3& after = spine[i < last ? i + 1 : (is_closed ? 1 : last)];
        axes[i][1] = unit_or_zero(after - before);
        axes[i][2] = glm::cross(unit_or_zero(after - spine[i]), unit_or_zero(before - spine[i]));
        if (z == Vec3(0) && glm::length(axes[i][2]) > 1e-6) z = axes[i][2];
    }
    Vec3 y = unit_or_zero(spine.back() - spine.front());
    if (y == Vec3(0)) y = {0, 1, 0};
    if (z == Vec3(0)) z = base::rotation_between({0, 1, 0}, y) * Vec3(0, 0, 1);
    for (Mat3& frame : axes) {
        if (frame[1] != Vec3(0)) y = frame[1];
        if (glm::length(frame[2]) > 1e-6) z = glm::dot(frame[2], z) < 0 ? -frame[2] : frame[2];
        frame = {glm::cross(y, unit_or_zero(z)), y, unit_or_zero(z)};
    }
    return axes;
}

geometry::Facets extrusion(const VrmlNode& node) {
    const std::vector<Vec2> section =
        node.vectors<2>("crossSection", {{1, 1}, {1, -1}, {-1, -1}, {-1, 1}, {1, 1}});
    const std::vector<Vec3> spine = node.vectors<3>("spine", {{0, 0, 0}, {0, 1, 0}});
    std::vector<Vec2> scales = node.vectors<2>("scale");
    std::vector<glm::dvec4> orientations = node.vectors<4>("orientation");
    if (section.size() < 2 || spine.size() < 2) return {};
    if (section.size() * spine.size() > 10'000'000) throw Error("it has more than ten million points");
    scales.resize(spine.size(), scales.empty() ? Vec2(1) : scales.back());
    orientations.resize(spine.size(), orientations.empty() ? glm::dvec4(0) : orientations.back());
    const std::vector<Mat3> axes = spine_axes(spine);
    std::vector<Vec3> points;
    for (std::size_t i = 0; i < spine.size(); ++i) {
        const Mat3 rotation = axes[i] * Mat3(vrml_rotation(orientations[i]));
        for (const Vec2& point : section)
            points.push_back(spine[i] + rotation * Vec3(point.x * scales[i].x, 0, point.y * scales[i].y));
    }
    auto [indices, uvs] = grid_of(section.size(), spine.size(), false);
    const std::size_t corners = section.size() - (section.front() == section.back() ? 1 : 0);
    for (std::size_t i = corners; i > 0 && node.number("beginCap", 1) != 0; --i)
        indices.push_back(static_cast<double>(i - 1));
    indices.push_back(-1);
    for (std::size_t i = 0; i < corners && node.number("endCap", 1) != 0; ++i)
        indices.push_back(static_cast<double>(points.size() - section.size() + i));
    return faces(node, std::move(points), indices, std::move(uvs));
}

/// The standard starts a texture at the back.
geometry::Facets with_seam_at_back(geometry::Facets facets) {
    facets.transform(scaling({-1, 1, -1}));
    return facets;
}

geometry::Facets truncated_cone(const VrmlNode& node, double bottom, double top) {
    const double half = node.number("height", 2) / 2;
    geometry::Facets facets;
    if (node.number("side", 1) != 0)
        facets = geometry::revolved({{{bottom, -half}, {top, half}}}, 360, false);
    if (node.number("bottom", 1) != 0)
        facets.append(geometry::revolved({{{0, -half}, {bottom, -half}}}, 360, false));
    if (node.number("top", 1) != 0) facets.append(geometry::revolved({{{top, half}, {0, half}}}, 360, false));
    return with_seam_at_back(std::move(facets));
}

}  // namespace

Mat4 vrml_rotation(const glm::dvec4& rotation) {
    return std::isnormal(glm::length(Vec3(rotation)))
               ? glm::mat4_cast(rotation_about(rotation, glm::degrees(rotation.w)))
               : Mat4(1);
}

std::optional<geometry::Facets> vrml_shape(const VrmlNode& node) {
    const std::string& type = node.type;
    if (type == "IndexedFaceSet") return faces(node, points_of(node), node["coordIndex"].numbers);
    if (type == "IndexedLineSet" || type == "PointSet") return lines_or_points(node, type != "PointSet");
    if (type == "ElevationGrid") return elevation_grid(node);
    if (type == "Extrusion") return extrusion(node);
    if (type == "Cylinder") return truncated_cone(node, node.number("radius", 1), node.number("radius", 1));
    if (type == "Cone") return truncated_cone(node, node.number("bottomRadius", 1), 0);
    if (type == "Sphere")
        return with_seam_at_back(geometry::revolved(
            {geometry::arc_points(Vec2(0), node.number("radius", 1), -90, 90, geometry::circle_segments / 2)},
            360, false));
    if (type != "Box") return std::nullopt;
    geometry::Facets box = geometry::facets_of(
        geometry::with_texture(geometry::BoxSource().build(), nullptr, Vec2(1)).as<TriangleMesh>());
    box.transform(scaling(node.vector<3>("size", Vec3(2))));
    return box;
}

}  // namespace oscar::formats
