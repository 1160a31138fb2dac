#include "geometry/meshes/wireframe.hpp"

#include <algorithm>
#include <array>

#include "geometry/meshes/mesh_edges.hpp"

namespace oscar::geometry {

namespace {

/// Adds the ends of the line, if any, along which a texture coordinate has a level within one triangle.
void add_crossing(const TriangleMesh& mesh, std::size_t triangle, int axis, float level,
                  std::vector<Vec3f>& ends) {
    const auto beyond = [&](std::size_t corner) { return mesh.uvs[3 * triangle + corner % 3][axis] - level; };
    const auto point = [&](std::size_t corner) { return mesh.points[mesh.triangles[triangle][corner % 3]]; };
    for (std::size_t i = 0; i < 3; ++i) {
        if ((beyond(i) < 0) != (beyond(i + 1) < 0))
            ends.push_back(glm::mix(point(i), point(i + 1), beyond(i) / (beyond(i) - beyond(i + 1))));
    }
}

}  // namespace

ParticleSet wireframe_of(const TriangleMesh& mesh, float radius) {
    const SharedArray<Vec3f>& points = mesh.points;
    const auto is_longest_of = [&](std::uint32_t triangle, float length) {
        const Triangle& corners = mesh.triangles[triangle];
        return std::ranges::all_of(std::array{0, 1, 2}, [&](int i) {
            return glm::distance(points[corners[i]], points[corners[(i + 1) % 3]]) <= length;
        });
    };
    const bool on_cells = !mesh.fields.empty() && mesh.fields[0].info.on_cells;
    std::vector<Bond> bonds;
    std::vector<std::uint32_t> source_items(points.size());
    double total_length = 0;
    for (const MeshEdge& edge : edges_of(mesh)) {
        const float length = glm::distance(points[edge.ends[0]], points[edge.ends[1]]);
        if (edge.face_count == 2 && edge.normal_cosine > 0.995F && is_longest_of(edge.faces[0], length) &&
            is_longest_of(edge.faces[1], length))
            continue;
        bonds.push_back(edge.ends);
        total_length += length;
        for (const std::uint32_t end : edge.ends) source_items[end] = on_cells ? edge.faces[0] : end;
    }
    if (radius <= 0 && !bonds.empty())
        radius = static_cast<float>(
            std::min(0.01 * mesh.bounds().radius(), 0.07 * total_length / static_cast<double>(bonds.size())));
    ParticleSet wires = ParticleSet::of_sticks({mesh.origin, mesh.points}, std::move(bonds), radius);
    if (!mesh.fields.empty()) wires.fields = {mesh.fields[0].gathered_scalars(source_items, false)};
    return wires;
}

ParticleSet isoline_wireframe_of(const TriangleMesh& mesh, float radius) {
    constexpr glm::ivec2 lines(16, 8);
    constexpr float crease = 0.85F;

    if (mesh.uvs.empty()) return wireframe_of(mesh, radius);
    std::vector<Vec3f> ends;
    for (const MeshEdge& edge : edges_of(mesh)) {
        if (edge.face_count != 2 || edge.normal_cosine < crease)
            ends.insert(ends.end(), {mesh.points[edge.ends[0]], mesh.points[edge.ends[1]]});
    }
    for (std::size_t triangle = 0; triangle < mesh.triangles.size(); ++triangle) {
        for (int axis = 0; axis < 2; ++axis) {
            // Just off each level, where the triangles' own edges often lie.
            for (int line = 0; line < lines[axis]; ++line)
                add_crossing(mesh, triangle, axis,
                             static_cast<float>(line) / static_cast<float>(lines[axis]) + 1e-4F, ends);
        }
    }
    std::vector<Bond> bonds;
    for (std::uint32_t end = 0; end < ends.size(); end += 2) {
        if (ends[end] != ends[end + 1]) bonds.push_back({end, end + 1});
    }
    return ParticleSet::of_sticks({mesh.origin, std::move(ends)}, std::move(bonds),
                                  radius > 0 ? radius : static_cast<float>(0.009 * mesh.bounds().radius()));
}

}  // namespace oscar::geometry
