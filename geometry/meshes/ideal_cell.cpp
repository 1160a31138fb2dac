#include "geometry/meshes/ideal_cell.hpp"

namespace oscar::geometry {
namespace {

/// A pixel and a voxel count their corners along the axes, where a quad and a hexahedron go round.
MeshIndex along_axes(MeshIndex corner) {
    return corner % 4 < 2 ? corner : corner / 4 * 4 + 5 - corner % 4;
}

std::vector<Vec3> ideal_nodes(std::uint8_t type) {
    const std::vector<Vec3> simplex{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    std::vector<Vec3> nodes(node_count_of(type));
    for (MeshIndex i = 0; i < std::ssize(nodes); ++i) {
        const MeshIndex bits = type == pixel_cell || type == voxel_cell ? i : along_axes(i);
        nodes[i] = Vec3(bits % 2, bits / 2 % 2, bits / 4);  // NOLINT(bugprone-integer-division)
        if (type == triangle_cell || type == tetra_cell) nodes[i] = simplex[i];
        if (type == wedge_cell) nodes[i] = simplex[i % 3] + Vec3(0, 0, i < 3 ? 0 : 1);
    }
    return nodes;
}

std::vector<std::vector<MeshIndex>> corners_of_faces(std::uint8_t type) {
    switch (type) {
        case line_cell: return {};
        case triangle_cell: return {{0, 1, 2}};
        case pixel_cell:
        case quad_cell: return {{0, 1, 2, 3}};
        case tetra_cell: return {{0, 1, 3}, {1, 2, 3}, {2, 0, 3}, {0, 2, 1}};
        case wedge_cell: return {{0, 1, 2}, {3, 5, 4}, {0, 3, 4, 1}, {1, 4, 5, 2}, {2, 5, 3, 0}};
        case pyramid_cell: return {{0, 3, 2, 1}, {0, 1, 4}, {1, 2, 4}, {2, 3, 4}, {3, 0, 4}};
        default: return {{0, 4, 7, 3}, {1, 2, 6, 5}, {0, 1, 5, 4}, {3, 7, 6, 2}, {0, 3, 2, 1}, {4, 5, 6, 7}};
    }
}

/// A node's function is that of a simplex in the first axes, times that of a line in each of the others.
double linear_weight(std::uint8_t type, const Vec3& node, const Vec3& at) {
    if (type == pyramid_cell && node.z == 1) return at.z;
    const int simplex_axes = type == tetra_cell ? 3 : (type == triangle_cell || type == wedge_cell ? 2 : 1);
    double weight = 1;
    for (int axis = 0; axis < simplex_axes; ++axis) weight -= at[axis];
    for (int axis = 0; axis < simplex_axes; ++axis) weight = node[axis] == 1 ? at[axis] : weight;
    for (int axis = simplex_axes; axis < dimension_of(type); ++axis)
        weight *= node[axis] == 1 ? at[axis] : 1 - at[axis];
    return weight;
}

}  // namespace

IdealCell linear_cell(std::uint8_t type) {
    IdealCell cell{ideal_nodes(type)};
    for (std::vector<MeshIndex>& corners : corners_of_faces(type)) {
        if (type == pixel_cell || type == voxel_cell)
            std::ranges::transform(corners, corners.begin(), along_axes);
        CellPattern::Face& face = cell.faces.emplace_back(CellPattern::Face{corners});
        for (std::size_t i = 2; i < corners.size(); ++i)
            face.triangles.insert(face.triangles.end(), {corners[0], corners[i - 1], corners[i]});
    }
    cell.weights_at = [type, nodes = cell.nodes](const Vec3& at) {
        std::vector<double> weights(nodes.size());
        std::ranges::transform(nodes, weights.begin(),
                               [&](const Vec3& node) { return linear_weight(type, node, at); });
        return weights;
    };
    return cell;
}

}  // namespace oscar::geometry
