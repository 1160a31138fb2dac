#include "geometry/meshes/refine.hpp"

#include <algorithm>

#include "geometry/meshes/point_index.hpp"

namespace oscar::geometry {

namespace {

struct Vertex {
    Vec3f point;
    Vec3f normal;
    Vec2f uv{0};
    glm::vec4 color{0};
    float value = 0;

    Vertex halfway_to(const Vertex& other) const {
        return {(point + other.point) * 0.5F, (normal + other.normal) * 0.5F, (uv + other.uv) * 0.5F,
                (color + other.color) * 0.5F, (value + other.value) * 0.5F};
    }
};
using Face = std::array<Vertex, 3>;

const Field* shown_field(const TriangleMesh& geometry) {
    return !geometry.fields.empty() && geometry.fields[0].width() == 1 ? geometry.fields.data() : nullptr;
}

Vec3f area_normal(const TriangleMesh& geometry, const Triangle& corners) {
    const SharedArray<Vec3f>& points = geometry.points;
    return glm::cross(points[corners[1]] - points[corners[0]], points[corners[2]] - points[corners[0]]);
}

Face face_of(const TriangleMesh& geometry, std::size_t triangle) {
    const Triangle& corners = geometry.triangles[triangle];
    const Field* field = shown_field(geometry);
    Face face;
    for (std::size_t i = 0; i < 3; ++i) {
        face[i].point = geometry.points[corners[i]];
        face[i].normal =
            unit_or_zero(!geometry.normals.empty() ? geometry.normals[geometry.normal_corners[triangle][i]]
                                                   : area_normal(geometry, corners));
        if (!geometry.uvs.empty()) face[i].uv = geometry.uvs[3 * triangle + i];
        if (!geometry.colors.empty()) face[i].color = geometry.colors[3 * triangle + i];
        if (field != nullptr) face[i].value = field->values[field->info.on_cells ? triangle : corners[i]];
    }
    return face;
}

/// Halves the longest edge until none is too long. Neighbours do the same to an edge that they share.
void split(const Face& face, float max_length, std::vector<Face>& faces, std::size_t max_faces) {
    const auto length = [&](std::size_t edge) {
        return glm::distance(face[edge].point, face[(edge + 1) % 3].point);
    };
    const std::size_t edge = std::ranges::max({0U, 1U, 2U}, {}, length);
    if (!(length(edge) > max_length) || faces.size() > max_faces) return faces.push_back(face);
    const Vertex middle = face[edge].halfway_to(face[(edge + 1) % 3]);
    split({face[edge], middle, face[(edge + 2) % 3]}, max_length, faces, max_faces);
    split({middle, face[(edge + 1) % 3], face[(edge + 2) % 3]}, max_length, faces, max_faces);
}

}  // namespace

TriangleMesh refined(const TriangleMesh& geometry, std::size_t wanted_triangles) {
    double area = 0;
    for (const Triangle& corners : geometry.triangles)
        area += glm::length(Vec3(area_normal(geometry, corners))) / 2;
    // Slivers split into many more than their area says, so it may take a coarser try.
    const std::size_t max_faces = 2 * std::max(wanted_triangles, geometry.triangles.size());
    std::vector<Face> faces;
    const double even = std::max(std::sqrt(6 * area / static_cast<double>(wanted_triangles)),
                                 1e-4 * geometry.bounds().radius());
    for (auto max_length = static_cast<float>(even);; max_length *= 1.5F) {
        faces.clear();
        for (std::size_t i = 0; i < geometry.triangles.size(); ++i)
            split(face_of(geometry, i), max_length, faces, max_faces);
        if (faces.size() <= max_faces) break;
    }

    const Field* field = shown_field(geometry);
    const bool on_cells = field != nullptr && field->info.on_cells;
    PointIndex known;
    std::vector<Vec3f> points;
    std::vector<Vec3f> normals;
    std::vector<Vec2f> uvs;
    std::vector<Rgba> colors;
    std::vector<float> values;
    std::vector<Triangle> triangles(faces.size());
    std::vector<Triangle> normal_corners(faces.size());
    for (std::uint32_t i = 0; i < 3 * faces.size(); ++i) {
        const Vertex& vertex = faces[i / 3][i % 3];
        const auto [entry, is_new] =
            known.try_emplace(vertex.point, static_cast<std::int32_t>(points.size()));
        if (is_new) points.push_back(vertex.point);
        if (on_cells ? i % 3 == 0 : is_new) values.push_back(vertex.value);
        triangles[i / 3][i % 3] = entry->second;
        normal_corners[i / 3][i % 3] = i;
        normals.emplace_back(unit_or_zero(vertex.normal));
        if (!geometry.uvs.empty()) uvs.push_back(vertex.uv);
        if (!geometry.colors.empty()) colors.emplace_back(vertex.color + 0.5F);
    }
    TriangleMesh fine{{geometry.origin, std::move(points)},
                      std::move(triangles),
                      std::move(normals),
                      std::move(normal_corners),
                      std::move(uvs),
                      std::move(colors),
                      geometry.texture};
    if (field != nullptr) fine.fields = {Field::of(field->info.name, std::move(values), 1, on_cells)};
    return fine;
}

}  // namespace oscar::geometry
