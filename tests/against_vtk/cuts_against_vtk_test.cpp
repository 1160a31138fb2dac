// Holds OSCAR's own kernels to the filters of VTK.
#include <gtest/gtest.h>
#include <vtkCellData.h>
#include <vtkCellDataToPointData.h>
#include <vtkContourFilter.h>
#include <vtkCutter.h>
#include <vtkFloatArray.h>
#include <vtkIdList.h>
#include <vtkPlane.h>
#include <vtkPointData.h>
#include <vtkPolyData.h>
#include <vtkTableBasedClipDataSet.h>
#include <vtkUnstructuredGrid.h>

#include "base/late_library.hpp"
#include "geometry/cuts/cut_operations.hpp"
#include "geometry/meshes/averaging.hpp"
#include "geometry/meshes/cell_loops.hpp"
#include "geometry/meshes/connectivity_builder.hpp"
#include "geometry/meshes/ideal_cell.hpp"
#include "tests/cuts/sample_meshes.hpp"

namespace oscar::test {
namespace {

const Vec3 peer_point = block_axes * Vec3(0.43, 0.52, 0.47);
const Vec3 peer_normal = glm::normalize(Vec3(0.6, -0.5, 0.7));

double wavy(const Vec3& at) {
    return std::sin(2 * at.x + at.y) + at.z * at.z;
}

/// The first field becomes the scalars.
vtkSmartPointer<vtkUnstructuredGrid> as_vtk_grid(const CellMesh& mesh) {
    auto grid = vtkSmartPointer<vtkUnstructuredGrid>::New();
    const vtkNew<vtkPoints> points;
    for (std::size_t i = 0; i < mesh.point_count(); ++i) {
        const Vec3f point = mesh.point_at(i);
        points->InsertNextPoint(&point.x);
    }
    grid->SetPoints(points);
    grid->Allocate();
    const vtkNew<vtkIdList> ids;
    std::array<MeshIndex, 8> scratch{};
    for (std::size_t cell = 0; cell < mesh.cells->cell_count(); ++cell) {
        ids->Reset();
        const auto faces = geometry::face_stream_of(*mesh.cells, cell);
        for (const MeshIndex id : faces.empty() ? mesh.cells->corners_of(cell, scratch) : faces)
            ids->InsertNextId(id);
        grid->InsertNextCell(mesh.cells->type_of(cell), ids);
    }
    for (const Field& field : mesh.fields) {
        const vtkNew<vtkFloatArray> array;
        array->SetName(field.info.name.c_str());
        array->SetNumberOfComponents(static_cast<int>(field.width()));
        for (const float value : field.values) array->InsertNextValue(value);
        grid->GetAttributes(field.info.on_cells ? vtkDataObject::CELL : vtkDataObject::POINT)
            ->AddArray(array);
    }
    if (!mesh.fields.empty()) grid->GetPointData()->SetActiveScalars(mesh.fields[0].info.name.c_str());
    return grid;
}

/// A filter's result, with its field `f` on points.
CellMesh filtered_by(vtkAlgorithm* filter, const CellMesh& mesh) {
    filter->SetInputDataObject(as_vtk_grid(mesh));
    filter->Update();
    vtkDataSet* data = vtkDataSet::SafeDownCast(filter->GetOutputDataObject(0));
    std::vector<Vec3f> points;
    std::vector<float> values;
    vtkDataArray* const array = data->GetPointData()->GetArray("f");
    for (vtkIdType i = 0; i < data->GetNumberOfPoints(); ++i) {
        points.emplace_back(data->GetPoint(i)[0], data->GetPoint(i)[1], data->GetPoint(i)[2]);
        for (int c = 0; c < array->GetNumberOfComponents(); ++c)
            values.push_back(static_cast<float>(array->GetComponent(i, c)));
    }
    geometry::ConnectivityBuilder cells;
    const vtkNew<vtkIdList> ids;
    for (vtkIdType cell = 0; cell < data->GetNumberOfCells() && mesh.cells->dimensions > 0; ++cell) {
        data->GetCellPoints(cell, ids);
        const int type = data->GetCellType(cell);
        if (type != polyhedron_cell) cells.add_cell(type, std::vector<MeshIndex>(ids->begin(), ids->end()));
    }
    CellMesh made{{.points = std::move(points),
                   .fields = {Field::of("f", std::move(values), array->GetNumberOfComponents())}}};
    geometry::set_cells(made, std::move(cells));
    return made;
}

/// OSCAR moves a slice slightly towards the mesh's middle, and a cutaway's plane back.
vtkSmartPointer<vtkPlane> peer_plane(const CellMesh& mesh, bool is_slice) {
    const double sign = is_slice && glm::dot(mesh.bounds().centre() - peer_point, peer_normal) > 0 ? 1 : -1;
    const Vec3 origin = peer_point + peer_normal * (sign * 1e-5 * mesh.bounds().radius());
    auto plane = vtkSmartPointer<vtkPlane>::New();
    plane->SetOrigin(&origin.x);
    plane->SetNormal(&peer_normal.x);
    return plane;
}

/// Each of our points must be one of VTK's, with the same value. VTK may have more, on diagonals.
void expect_points_among(const CellMesh& ours, const CellMesh& theirs) {
    ASSERT_FALSE(ours.points.empty());
    for (std::size_t i = 0; i < ours.points.size(); ++i) {
        const Vec3f* nearest = std::ranges::min_element(
            theirs.points, {}, [&](const Vec3f& point) { return glm::distance(point, ours.points[i]); });
        ASSERT_LT(glm::distance(*nearest, ours.points[i]), 2e-5);
        ASSERT_NEAR(ours.find_field("f")->values[i], theirs.fields[0].values[nearest - theirs.points.data()],
                    1e-4);
    }
}

std::vector<CellMesh> peer_samples(int count) {
    std::vector<CellMesh> meshes{sample_grid(count, false), sample_grid(count, true)};
    for (const auto* kinds : {&solid_kinds, &surface_kinds, &line_kinds}) {
        for (const CellKind& kind : *kinds)
            meshes.push_back(sample_block(kind, kind.nodes > 8 ? count / 2 : count));
    }
    for (CellMesh& mesh : meshes) mesh.fields = {sampled("f", mesh, wavy)};
    return meshes;
}

bool has_linear_cells(const CellMesh& mesh) {
    return !geometry::is_higher_order(mesh.cells->type_of(0));
}

TEST(CutsAgainstVtk, Slices) {
    for (const CellMesh& mesh : peer_samples(4)) {
        if (mesh.cells->dimensions == 2) continue;
        SCOPED_TRACE(int{mesh.cells->type_of(0)});
        const vtkNew<vtkCutter> cutter;
        cutter->SetCutFunction(peer_plane(mesh, true));
        const CellMesh theirs = filtered_by(cutter, mesh);
        const CellMesh ours = geometry::SliceOp{peer_point, peer_normal}.apply(mesh);
        EXPECT_NEAR(measures_of_skin(ours).area, measures_of_skin(theirs).area, 2e-5);
        EXPECT_NEAR(length_of_lines(ours), length_of_lines(theirs), 2e-5);
        if (has_linear_cells(mesh)) expect_points_among(ours, theirs);
    }
}

TEST(CutsAgainstVtk, Isosurfaces) {
    for (CellMesh& mesh : peer_samples(8)) {
        SCOPED_TRACE(int{mesh.cells->type_of(0)});
        const Vec3 middle(0.5, mesh.cells->dimensions > 2 ? 0.5 : 0, mesh.cells->dimensions > 4 ? 0.5 : 0);
        mesh.fields.insert(mesh.fields.begin(), sampled("r", mesh, [&](const Vec3& at) {
                               return glm::distance(at, block_axes * middle);
                           }));
        const vtkNew<vtkContourFilter> contour;
        contour->SetValue(0, 0.73);
        const CellMesh theirs = filtered_by(contour, mesh);
        const CellMesh ours = geometry::IsosurfaceOp{{0.73}}.apply(mesh);
        // Loops that are not flat are filled in other ways, and higher orders have other pieces.
        const double slack = has_linear_cells(mesh) ? 0.01 : 0.07;
        const SurfaceMeasures expected = measures_of_skin(theirs);
        EXPECT_NEAR(measures_of_skin(ours).area, expected.area, slack * expected.area);
        EXPECT_NEAR(length_of_lines(ours), length_of_lines(theirs), slack * length_of_lines(theirs));
        if (has_linear_cells(mesh)) expect_points_among(ours, theirs);
        if (mesh.cells->type_of(0) != hexahedron_cell) continue;
        EXPECT_EQ(ours.points.size(), theirs.points.size());
        EXPECT_EQ(ours.cells->cell_count(), theirs.cells->cell_count());
        EXPECT_NEAR(measures_of_skin(ours).volume, expected.volume, 2 * slack * std::abs(expected.volume));
    }
}

/// The sum of the sizes of the simplices that VTK makes of the cells.
double size_by_vtk(const CellMesh& mesh) {
    const auto grid = as_vtk_grid(mesh);
    const vtkNew<vtkIdList> ids;
    const vtkNew<vtkPoints> points;
    double size = 0;
    for (vtkIdType cell = 0; cell < grid->GetNumberOfCells(); ++cell) {
        const int dimension = grid->GetCell(cell)->GetCellDimension();
        grid->GetCell(cell)->Triangulate(0, ids, points);
        for (vtkIdType first = 0; first < ids->GetNumberOfIds(); first += dimension + 1) {
            const auto edge = [&](int i) {
                return Vec3(mesh.points[ids->GetId(first + i)] - mesh.points[ids->GetId(first)]);
            };
            if (dimension == 1) size += glm::length(edge(1));
            if (dimension == 2) size += glm::length(glm::cross(edge(1), edge(2))) / 2;
            if (dimension == 3) size += std::abs(glm::dot(glm::cross(edge(1), edge(2)), edge(3))) / 6;
        }
    }
    return size;
}

TEST(CutsAgainstVtk, Cutaways) {
    for (const CellMesh& mesh : peer_samples(4)) {
        // VTK 9.1 leaves slivers out of other cells.
        if (!geometry::is_plain_cell(mesh.cells->type_of(0))) continue;
        SCOPED_TRACE(int{mesh.cells->type_of(0)});
        const vtkNew<vtkTableBasedClipDataSet> clipper;
        clipper->SetClipFunction(peer_plane(mesh, false));
        clipper->InsideOutOn();
        const CellMesh theirs = filtered_by(clipper, mesh);
        const CellMesh ours = geometry::CutawayOp{peer_point, peer_normal}.apply(mesh);
        expect_points_among(ours, theirs);
        EXPECT_NEAR(length_of_lines(ours), length_of_lines(theirs), 1e-5);
        if (mesh.cells->dimensions == 4) {
            EXPECT_NEAR(measures_of_skin(ours).area, size_by_vtk(theirs), 1e-5);
        } else if (mesh.cells->type_of(0) == hexahedron_cell) {
            EXPECT_NEAR(measures_of_skin(ours).volume, size_by_vtk(theirs), 1e-5);
        }
    }
}

TEST(CutsAgainstVtk, MeansAtPoints) {
    std::vector<CellMesh> meshes = peer_samples(4);
    meshes.push_back(sample_block(hexahedra, 34, true));
    for (CellMesh& mesh : meshes) {
        mesh.fields = {sampled("f", mesh, wavy, true)};
        const Field theirs = filtered_by(vtkNew<vtkCellDataToPointData>(), mesh).fields[0];
        const Field ours = geometry::on_points(mesh, mesh.fields[0]);
        ASSERT_EQ(ours.values.size(), theirs.values.size());
        for (std::size_t i = 0; i < ours.values.size(); ++i)
            ASSERT_NEAR(ours.values[i], theirs.values[i], 1e-5);
    }
}

TEST(CutsAgainstVtk, ShapeFunctionsOfLinearCells) {
    for (std::uint8_t type = 0; type < polyhedron_cell; ++type) {
        if (!geometry::is_plain_cell(type)) continue;
        const auto theirs = OSCAR_LATE("cells", geometry::vtk_ideal_cell)(type, node_count_of(type));
        const geometry::IdealCell ours = geometry::linear_cell(type);
        const Vec3 at(0.11, 0.23, 0.37);
        for (std::size_t i = 0; i < ours.nodes.size(); ++i)
            EXPECT_NEAR(ours.weights_at(at)[i], theirs.weights_at(at)[i], 1e-12) << int{type};
        ASSERT_EQ(ours.faces.size(), theirs.faces.size());
        for (std::size_t i = 0; i < ours.faces.size(); ++i)
            EXPECT_TRUE(std::ranges::is_permutation(ours.faces[i].corners, theirs.faces[i].corners))
                << int{type};
    }
}

}  // namespace
}  // namespace oscar::test
