#include <vtkGenericCell.h>
#include <vtkHigherOrderHexahedron.h>
#include <vtkHigherOrderQuadrilateral.h>
#include <vtkHigherOrderWedge.h>
#include <vtkIdList.h>
#include <vtkObjectFactory.h>
#include <vtkPoints.h>
#include <vtkSmartPointer.h>

#include <numeric>

#include "base/error.hpp"
#include "base/late_library.hpp"
#include "geometry/meshes/ideal_cell.hpp"

namespace oscar::geometry {
namespace {

// VTK makes this list with its first object, and two threads might both do so. So it is made on loading.
[[maybe_unused]] const auto* const object_factories = vtkObjectFactory::GetRegisteredFactories();

CellPattern::Face pattern_of_face(vtkCell& face) {
    const vtkNew<vtkIdList> ids;
    const vtkNew<vtkPoints> unused;
    std::vector<MeshIndex> corners(face.PointIds->begin(), face.PointIds->begin() + face.GetNumberOfEdges());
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

}  // namespace

IdealCell vtk_ideal_cell(std::uint8_t type, std::size_t node_count) {
    const auto count = static_cast<vtkIdType>(node_count);
    const auto holder = vtkSmartPointer<vtkGenericCell>::New();
    holder->SetCellType(type);
    vtkCell* cell = holder->GetRepresentativeCell();
    cell->PointIds->SetNumberOfIds(count);
    cell->Points->SetNumberOfPoints(count);
    std::iota(cell->PointIds->begin(), cell->PointIds->end(), 0);
    if (node_count_of(type) == 0) set_order(cell, count);
    cell->Initialize();
    IdealCell ideal;
    const double* place = cell->GetParametricCoords();
    for (vtkIdType i = 0; i < count; ++i, place += 3) {
        cell->Points->SetPoint(i, place);
        ideal.nodes.emplace_back(place[0], place[1], place[2]);
    }
    if (dimension_of(type) == 2) ideal.faces = {pattern_of_face(*cell)};
    for (int face = 0; face < cell->GetNumberOfFaces(); ++face)
        ideal.faces.push_back(pattern_of_face(*cell->GetFace(face)));
    ideal.weights_at = [holder, node_count](const Vec3& at) {
        std::vector<double> weights(node_count);
        holder->GetRepresentativeCell()->InterpolateFunctions(&at.x, weights.data());
        return weights;
    };
    return ideal;
}

OSCAR_LATE_EXPORT(vtk_ideal_cell);

}  // namespace oscar::geometry
