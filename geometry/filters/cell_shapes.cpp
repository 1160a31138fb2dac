#include "geometry/filters/cell_shapes.hpp"

#include <vtkGenericCell.h>
#include <vtkHigherOrderHexahedron.h>
#include <vtkHigherOrderQuadrilateral.h>
#include <vtkHigherOrderWedge.h>
#include <vtkIdList.h>
#include <vtkPoints.h>

#include <numeric>

#include "base/error.hpp"

namespace oscar::geometry {
namespace {

CellPattern::Face pattern_of_face(vtkCell& face) {
    const vtkNew<vtkIdList> ids;
    const vtkNew<vtkPoints> unused;
    std::vector<MeshIndex> corners(face.PointIds->begin(), face.PointIds->begin() + face.GetNumberOfEdges());
    if (face.GetCellType() == VTK_PIXEL) std::swap(corners[2], corners[3]);
    face.Triangulate(0, ids, unused);
    return {std::move(corners), {ids->begin(), ids->end()}};
}

/// Assumes that a higher-order cell has the same order along each axis.
void set_order(vtkCell* cell, vtkIdType count) {
    const auto has_root = [&](int power) {
        return std::lround(std::pow(std::round(std::pow(count, 1.0 / power)), power)) == count;
    };
    bool fits = true;
    if (auto* solid = vtkHigherOrderHexahedron::SafeDownCast(cell); solid != nullptr && has_root(3))
        return solid->SetUniformOrderFromNumPoints(count);
    if (auto* quad = vtkHigherOrderQuadrilateral::SafeDownCast(cell); quad != nullptr && has_root(2))
        return quad->SetUniformOrderFromNumPoints(count);
    std::vector<vtkIdType> known;
    for (vtkIdType n = 2; n <= 11; ++n)
        known.push_back(cell->GetCellType() == VTK_LAGRANGE_TRIANGLE
                            ? n * (n + 1) / 2
                            : (cell->GetCellType() == VTK_LAGRANGE_WEDGE ? n * n * (n + 1) / 2
                                                                         : n * (n + 1) * (n + 2) / 6));
    fits = cell->GetCellType() != VTK_LAGRANGE_HEXAHEDRON &&
           cell->GetCellType() != VTK_LAGRANGE_QUADRILATERAL &&
           std::count(known.begin(), known.end(), count) > 0;
    if (!fits) throw Error("a Lagrange cell of " + std::to_string(count) + " points cannot be drawn");
    if (auto* wedge = vtkHigherOrderWedge::SafeDownCast(cell)) wedge->SetUniformOrderFromNumPoints(count);
}

/// They are taken by differences, since the layout of VTK's own derivatives varies with the type.
std::vector<CellPattern::Slope> slopes_at(vtkCell& cell, MeshIndex node) {
    constexpr double step = 1e-5;
    const double* ideal = cell.GetParametricCoords() + 3 * node;
    std::vector<double> weights(cell.GetNumberOfPoints());
    std::vector<CellPattern::Slope> slopes(weights.size(), {0, Vec3(0)});
    for (int axis = 0; axis < cell.GetCellDimension(); ++axis) {
        for (const double sign : {-1.0, 1.0}) {
            Vec3 beside(ideal[0], ideal[1], ideal[2]);
            beside[axis] += sign * step;
            cell.InterpolateFunctions(&beside.x, weights.data());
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

/// Examines VTK's own cell in its parametric shape.
CellPattern pattern_of(std::uint8_t type, vtkIdType count) {
    const vtkNew<vtkGenericCell> holder;
    holder->SetCellType(type);
    vtkCell* cell = holder->GetRepresentativeCell();
    cell->PointIds->SetNumberOfIds(count);
    cell->Points->SetNumberOfPoints(count);
    std::iota(cell->PointIds->begin(), cell->PointIds->end(), 0);
    if (node_count_of(type) == 0) set_order(cell, count);
    cell->Initialize();
    const double* ideal = cell->GetParametricCoords();
    for (vtkIdType i = 0; i < count; ++i) cell->Points->SetPoint(i, ideal + 3 * i);
    CellPattern pattern;
    for (MeshIndex node = 0; node < count; ++node) pattern.slopes.push_back(slopes_at(*cell, node));
    if (dimension_of(type) == 2) pattern.faces = {pattern_of_face(*cell)};
    for (int face = 0; face < cell->GetNumberOfFaces(); ++face)
        pattern.faces.push_back(pattern_of_face(*cell->GetFace(face)));
    return pattern;
}

}  // namespace

const CellPattern& CellShapes::of(std::uint8_t type, std::size_t node_count) {
    if (const std::pair key(type, node_count); key != last_key_) {
        if (!patterns_.contains(key)) patterns_[key] = pattern_of(type, static_cast<vtkIdType>(node_count));
        last_pattern_ = &patterns_[key];
        last_key_ = key;
    }
    return *last_pattern_;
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
