// Probes and streamlines, held to VTK's.

#include <gtest/gtest.h>
#include <vtkCellArray.h>
#include <vtkDoubleArray.h>
#include <vtkIdList.h>
#include <vtkPointData.h>
#include <vtkPoints.h>
#include <vtkPolyData.h>
#include <vtkProbeFilter.h>
#include <vtkStreamTracer.h>
#include <vtkUnstructuredGrid.h>

#include <numeric>
#include <random>

#include "base/late_library.hpp"
#include "geometry/tracing/flow.hpp"
#include "geometry/tracing/flow_operations.hpp"
#include "tests/flow/bent_meshes.hpp"

namespace oscar::test {
namespace {

Vec3 swirling_flow(const Vec3& at) {
    return {0.55 - at.y + 0.2 * std::sin(4 * at.z), at.x - 0.45 + 0.1 * std::cos(5 * at.y),
            0.2 * at.x * at.y};
}

CellMesh with_swirl(CellMesh mesh) {
    mesh.fields.assign(2, field_at_points(mesh, "U", swirling_flow));
    return mesh;
}

vtkSmartPointer<vtkPoints> vtk_points_of(const auto& positions) {
    auto points = vtkSmartPointer<vtkPoints>::New();
    points->SetDataTypeToDouble();
    for (const auto& position : positions) points->InsertNextPoint(position.x, position.y, position.z);
    return points;
}

/// VTK 9.1 interpolates far less well in polyhedra than in bricks, so it is given those cells as bricks.
vtkSmartPointer<vtkUnstructuredGrid> vtk_flow_in(const std::string& kind, int side, const Formula3& bend) {
    const CellMesh mesh = with_swirl(cube_of_cells(kind == "polyhedra" ? "bricks" : kind, side, bend));
    auto grid = vtkSmartPointer<vtkUnstructuredGrid>::New();
    grid->SetPoints(vtk_points_of(mesh.points));
    std::array<MeshIndex, 8> scratch{};
    for (std::size_t cell = 0; cell < mesh.cells->cell_count(); ++cell) {
        const vtkNew<vtkIdList> ids;
        for (const MeshIndex point : mesh.cells->corners_of(cell, scratch)) ids->InsertNextId(point);
        grid->InsertNextCell(mesh.cells->type_of(cell), ids);
    }
    const vtkNew<vtkDoubleArray> velocity;
    velocity->SetName("U");
    velocity->SetNumberOfComponents(3);
    for (const float value : mesh.fields[0].values) velocity->InsertNextValue(value);
    grid->GetPointData()->SetVectors(velocity);
    return grid;
}

TEST(ProbesAndVtk, GiveTheSameValues) {
    // In wedges and quadratic cells VTK stops Newton's method early. A fan is a brick only to second order.
    for (const auto& [kind, slack] : {std::pair("bricks", 1e-5),
                                      {"tets", 1e-5},
                                      {"wedges", 1e-4},
                                      {"split", 1e-5},
                                      {"quadratic", 1e-4},
                                      {"polyhedra", 1e-3}}) {
        const CellMesh mesh = with_swirl(cube_of_cells(kind, 10, bent));
        std::mt19937 random(3);
        std::uniform_real_distribution<double> within(0.01, 0.99);
        std::vector<Vec3> positions(1500);
        for (Vec3& position : positions)
            position = bent(Vec3{within(random), within(random), within(random)});
        const vtkNew<vtkPolyData> places;
        places->SetPoints(vtk_points_of(positions));
        const vtkNew<vtkProbeFilter> filter;
        filter->SetInputData(places);
        filter->SetSourceData(vtk_flow_in(kind, 10, bent));
        filter->Update();
        vtkPointData* right = filter->GetOutput()->GetPointData();
        const CellMesh found = geometry::samples_at(geometry::CellLocator(mesh), positions).points;
        ASSERT_EQ(found.points.size(), positions.size()) << kind;
        int compared = 0;
        for (int i = 0; i < 3 * std::ssize(positions); ++i) {
            if (right->GetArray("vtkValidPointMask")->GetComponent(i / 3, 0) == 0) continue;
            ASSERT_NEAR(found.fields.at(0).values[i], right->GetArray("U")->GetComponent(i / 3, i % 3), slack)
                << kind;
            ++compared;
        }
        EXPECT_GT(compared, 4000) << kind;
    }
}

/// A cell whose nodes are bent from their parametric places.
CellMesh lone_cell(std::uint8_t type, const std::vector<Vec3>& nodes) {
    CellMesh mesh;
    std::vector<Vec3> positions(nodes.size());
    std::ranges::transform(nodes, positions.begin(), [](const Vec3& node) { return sheared(bent(node)); });
    mesh.set_points(positions);
    std::vector<MeshIndex> corners(nodes.size());
    std::iota(corners.begin(), corners.end(), 0);
    geometry::ConnectivityBuilder cells;
    cells.add_cell(type, corners);
    geometry::set_cells(mesh, std::move(cells));
    return with_swirl(mesh);
}

TEST(ProbesAndVtk, HaveTheSameShapeFunctionsInEveryTypeOfCell) {
    std::vector<std::pair<std::uint8_t, std::size_t>> kinds{{69, 15}, {70, 25}, {71, 35}, {72, 64}, {73, 40}};
    for (const std::uint8_t type :
         {3, 5, 9, 10, 12, 13, 14, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32, 33, 34})
        kinds.emplace_back(type, node_count_of(type));
    for (const auto& [type, count] : kinds) {
        const geometry::IdealCell ideal = OSCAR_LATE("cells", geometry::vtk_ideal_cell)(type, count);
        const CellMesh mesh = lone_cell(type, ideal.nodes);
        for (const Vec3& place : {Vec3(0.2, 0.3, 0.4), Vec3(0.83, 0.06, 0.02), Vec3(0.01, 0.1, 0.85)}) {
            const std::vector<double> weights = ideal.weights_at(place);
            Vec3 position(0);
            double right = 0;
            for (std::size_t node = 0; node < count; ++node) {
                position += weights[node] * mesh.position(node);
                right += weights[node] * mesh.fields[0].values[3 * node];
            }
            const std::vector<double> found = geometry::probe_first_field(mesh, position);
            EXPECT_NEAR(found.empty() ? NAN : found[0], right, 1e-6) << int{type};
        }
    }
}

TEST(StreamlinesAndVtk, EndAtTheSamePlaces) {
    for (const char* kind : {"bricks", "tets", "quadratic", "polyhedra"}) {
        const CellMesh mesh = with_swirl(cube_of_cells(kind, 12, sheared));
        const geometry::StreamlinesOp operation{
            {{sheared({0.3, 0.3, 0.4}), sheared({0.5, 0.45, 0.5}), sheared({0.6, 0.2, 0.45})}}, 0.4};
        const CellMesh lines = operation.apply(mesh);
        const vtkNew<vtkPolyData> seeds;
        seeds->SetPoints(vtk_points_of(operation.seeds.positions));
        const vtkNew<vtkStreamTracer> tracer;
        tracer->SetInputData(vtk_flow_in(kind, 12, sheared));
        tracer->SetSourceData(seeds);
        tracer->SetInterpolatorTypeToCellLocator();
        tracer->SetIntegratorTypeToRungeKutta4();
        tracer->SetIntegrationStepUnit(vtkStreamTracer::LENGTH_UNIT);
        tracer->SetInitialIntegrationStep(0.004);
        tracer->SetMaximumPropagation(operation.length);
        tracer->SetComputeVorticity(false);
        tracer->Update();
        ASSERT_EQ(tracer->GetOutput()->GetNumberOfCells(), 3) << kind;
        ASSERT_EQ(lines.cells->cell_count(), 3) << kind;
        for (int line = 0; line < 3; ++line) {
            vtkCell* right = tracer->GetOutput()->GetCell(line);
            Vec3 end(0);
            right->GetPoints()->GetPoint(right->GetNumberOfPoints() - 1, &end.x);
            const Vec3 own = lines.position(lines.cells->corners[lines.cells->offsets[line + 1] - 1]);
            EXPECT_LT(glm::distance(own, end), kind == std::string("polyhedra") ? 1e-3 : 1e-4)
                << kind << line;
        }
    }
}

}  // namespace
}  // namespace oscar::test
