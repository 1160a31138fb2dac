#include "geometry/meshes/cell_shapes.hpp"

#include <mutex>
#include <set>

#include "base/late_library.hpp"
#include "geometry/meshes/ideal_cell.hpp"
#include "geometry/meshes/linear_pieces.hpp"

namespace oscar::geometry {
namespace {

/// They are taken by differences, since the layout of VTK's own derivatives varies with the type.
std::vector<CellPattern::Slope> slopes_at(const IdealCell& cell, int dimension, MeshIndex node) {
    constexpr double step = 1e-5;
    std::vector<CellPattern::Slope> slopes(cell.nodes.size(), {0, Vec3(0)});
    for (int axis = 0; axis < dimension; ++axis) {
        for (const double sign : {-1.0, 1.0}) {
            Vec3 beside = cell.nodes[node];
            beside[axis] += sign * step;
            const std::vector<double> weights = cell.weights_at(beside);
            for (MeshIndex i = 0; i < std::ssize(weights); ++i) {
                slopes[i].node = i;
                slopes[i].by_axes[axis] += sign * weights[i] / (2 * step);
            }
        }
    }
    std::erase_if(slopes,
                  [&](const auto& one) { return one.node == node || glm::length(one.by_axes) < 1e-6; });
    return slopes;
}

/// Where each node lands when the cell is reflected across an axis or, for axis 3, across the diagonal of the
/// first two. It is too short if the cell does not land on itself.
std::vector<MeshIndex> reflected_nodes(const std::vector<Vec3>& nodes, int axis) {
    std::vector<MeshIndex> order;
    for (Vec3 at : nodes) {
        if (axis == 3) std::swap(at.x, at.y);
        if (axis < 3) at[axis] = 1 - at[axis];
        const auto found =
            std::ranges::find_if(nodes, [&](const Vec3& node) { return glm::distance(node, at) < 1e-5; });
        if (found != nodes.end()) order.push_back(static_cast<MeshIndex>(found - nodes.begin()));
    }
    return order;
}

/// Takes the reflection that keeps most triangles of the faces, so that a bent cell's image is drawn like it.
std::vector<MeshIndex> mirrored_nodes(const IdealCell& cell) {
    std::set<std::set<MeshIndex>> triangles;
    for (const CellPattern::Face& face : cell.faces) {
        for (auto first = face.triangles.begin(); first != face.triangles.end(); first += 3)
            triangles.emplace(first, first + 3);
    }
    std::vector<MeshIndex> best;
    std::ptrdiff_t most = -1;
    for (int axis = 0; axis < 4; ++axis) {
        const std::vector<MeshIndex> order = reflected_nodes(cell.nodes, axis);
        if (order.size() < cell.nodes.size()) continue;
        const std::ptrdiff_t kept = std::ranges::count_if(triangles, [&](const std::set<MeshIndex>& corners) {
            std::set<MeshIndex> image;
            for (const MeshIndex corner : corners) image.insert(order[corner]);
            return triangles.contains(image);
        });
        if (kept > most) best = order;
        most = std::max(most, kept);
    }
    return best;
}

CellPattern pattern_of(std::uint8_t type, const IdealCell& cell) {
    CellPattern pattern{.nodes = cell.nodes, .faces = cell.faces, .mirrored = mirrored_nodes(cell)};
    for (MeshIndex node = 0; node < std::ssize(cell.nodes); ++node)
        pattern.slopes.push_back(slopes_at(cell, dimension_of(type), node));
    if (dimension_of(type) >= 2) add_linear_pieces(type, pattern);
    return pattern;
}

const CellPattern& plain_pattern(std::uint8_t type) {
    static const auto patterns = [] {
        std::array<CellPattern, pyramid_cell + 1> all;
        for (std::uint8_t one = 0; one <= pyramid_cell; ++one) {
            if (is_plain_cell(one)) all[one] = pattern_of(one, linear_cell(one));
        }
        return all;
    }();
    return patterns[type];
}

const CellPattern& vtk_pattern(std::uint8_t type, std::size_t node_count) {
    static std::mutex mutex;
    static std::map<std::pair<std::uint8_t, std::size_t>, CellPattern> patterns;
    const std::scoped_lock lock(mutex);
    const std::pair key(type, node_count);
    if (!patterns.contains(key))
        patterns.emplace(key, pattern_of(type, OSCAR_LATE("cells", vtk_ideal_cell)(type, node_count)));
    return patterns[key];
}

}  // namespace

const CellPattern& CellShapes::find(std::uint8_t type, std::size_t node_count) {
    if (is_plain_cell(type)) return plain_pattern(type);
    const CellPattern*& known = patterns_[{type, node_count}];
    if (known == nullptr) known = &vtk_pattern(type, node_count);
    return *known;
}

std::span<const MeshIndex> CellShapes::outline(std::uint8_t type, std::span<const MeshIndex> nodes) {
    if (dimension_of(type) == 0) return nodes.first(1);
    if (type == polygon_cell) return nodes;
    outline_.clear();
    if (dimension_of(type) == 1) {
        outline_ = {nodes[0], type == lines_cell ? nodes.back() : nodes[1]};
    } else if (type == strip_cell) {
        for (std::size_t i = 0; i < nodes.size(); i += 2) outline_.push_back(nodes[i]);
        for (std::size_t i = nodes.size() / 2; i > 0; --i) outline_.push_back(nodes[2 * i - 1]);
    } else {
        for (const MeshIndex corner : of(type, nodes.size()).faces[0].corners)
            outline_.push_back(nodes[corner]);
    }
    return outline_;
}

std::vector<MeshIndex> path_of_line(std::uint8_t type, std::span<const MeshIndex> nodes) {
    std::vector<MeshIndex> path(nodes.begin(), nodes.end());
    // A curved line lists its ends first.
    if (type > lines_cell) std::rotate(path.begin() + 1, path.begin() + 2, path.end());
    return path;
}

}  // namespace oscar::geometry
