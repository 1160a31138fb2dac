// Holds slices, isosurfaces, cutaways and mirrors to theory, for every type of cell.
#include <gtest/gtest.h>

#include <numbers>
#include <random>

#include "geometry/cuts/cut_operations.hpp"
#include "geometry/cuts/drawing.hpp"
#include "geometry/meshes/cell_operations.hpp"
#include "geometry/meshes/connectivity_builder.hpp"
#include "geometry/meshes/point_index.hpp"
#include "stage/data/invariants.hpp"
#include "stage/data/wide_values.hpp"
#include "tests/cuts/sample_meshes.hpp"

namespace oscar::test {
namespace {

using geometry::CutawayOp;
using geometry::IsosurfaceOp;
using geometry::SliceOp;

// This plane cuts the four edges of the block that lie along z, on average at 0.46 of their length.
const Vec3 cut_point = block_axes * Vec3(0.5, 0.5, 0.46);
const Vec3 cut_normal = glm::normalize(Vec3(0.3, -0.25, 1));
const double block_volume = glm::determinant(block_axes);
const double section_area = block_volume / glm::dot(block_axes[2], cut_normal);

double sloping(const Vec3& at) {
    return 3 * at.x - 2 * at.y + 0.5 * at.z;
}

double side_area(int axis) {
    return glm::length(glm::cross(block_axes[(axis + 1) % 3], block_axes[(axis + 2) % 3]));
}

/// The last two have more than one block of cells.
std::vector<CellMesh> solid_samples(int count) {
    std::vector<CellMesh> meshes{sample_grid(count, false)};
    for (const CellKind& kind : solid_kinds)
        meshes.push_back(sample_block(kind, kind.nodes > 8 ? count / 2 : count));
    static const std::array large{sample_block(hexahedra, 34, true), sample_grid(34, true)};
    meshes.insert(meshes.end(), large.begin(), large.end());
    for (CellMesh& mesh : meshes) mesh.fields = {sampled("f", mesh, sloping)};
    return meshes;
}

std::string name_of(const CellMesh& mesh) {
    return std::to_string(mesh.cells->cell_count()) + " cells of type " +
           std::to_string(mesh.cells->type_of(0));
}

void expect_exact_values(const CellMesh& cut) {
    ASSERT_EQ(broken_invariant(cut), nullptr);
    ASSERT_FALSE(cut.points.empty());
    geometry::PointIndex distinct;
    for (std::size_t i = 0; i < cut.points.size(); ++i) {
        ASSERT_NEAR(cut.find_field("f")->values[i], sloping(cut.points[i]), 1e-5);
        ASSERT_TRUE(distinct.try_emplace(cut.points[i], 0).second);
    }
}

TEST(Cuts, ASliceHasItsAreaAndFacesAlongItsNormal) {
    for (const CellMesh& mesh : solid_samples(4)) {
        SCOPED_TRACE(name_of(mesh));
        // The later planes pass over the cells that are far from them.
        for (const double sign : {1.0, -1.0, 2.0}) {
            const CellMesh slice =
                SliceOp{cut_point + cut_normal * (sign / 50), sign * cut_normal}.apply(mesh);
            const SurfaceMeasures found = measures_of_skin(slice);
            EXPECT_NEAR(found.area, section_area, 1e-5);
            EXPECT_NEAR(glm::dot(found.vector_area, cut_normal), std::copysign(section_area, sign), 1e-5);
            expect_exact_values(slice);
        }
    }
}

TEST(Cuts, ACutawayShowsOnlyItsOutside) {
    for (const CellMesh& mesh : solid_samples(4)) {
        SCOPED_TRACE(name_of(mesh));
        const double sides = 2 * (side_area(0) + side_area(1));
        EXPECT_NEAR(measures_of_skin(mesh).area, sides + 2 * side_area(2), 1e-4);
        const CellMesh rest = CutawayOp{cut_point, cut_normal}.apply(mesh);
        EXPECT_NEAR(measures_of_skin(rest).area, 0.46 * sides + side_area(2) + section_area, 3e-4);
        expect_exact_values(rest);
        // What is left can be cut again.
        const Vec3 across = glm::normalize(glm::cross(block_axes[1], block_axes[2]));
        EXPECT_NEAR(measures_of_skin(SliceOp{cut_point, across}.apply(rest)).area, 0.46 * side_area(0), 3e-4);
    }
}

TEST(Cuts, ABallHasItsVolumeAndFacesInwards) {
    for (CellMesh& mesh : solid_samples(10)) {
        SCOPED_TRACE(name_of(mesh));
        mesh.fields.insert(mesh.fields.begin(),
                           sampled("r", mesh, [](const Vec3& at) { return glm::distance(at, cut_point); }));
        const CellMesh balls = IsosurfaceOp{{0.7, 0.3}}.apply(mesh);
        const SurfaceMeasures found = measures_of_skin(balls);
        EXPECT_TRUE(found.is_closed);
        // Chords cut off a share that goes with the square of their length.
        const double slack = mesh.point_count() > 30000 ? 0.01 : (mesh.point_count() > 400 ? 0.15 : 0.3);
        EXPECT_NEAR(-found.volume / (4 * std::numbers::pi / 3 * (0.343 + 0.027)), 1, slack);
        expect_exact_values(balls);
    }
}

TEST(Cuts, TheIsosurfaceOfNoiseIsClosed) {
    std::mt19937 random(2);
    for (CellMesh& mesh : solid_samples(8)) {
        // A third of the values lie exactly on the second level.
        mesh.fields = {sampled("noise", mesh, [&, inverse = glm::inverse(block_axes)](const Vec3& at) {
            const bool is_inside = glm::all(glm::lessThan(glm::abs(inverse * at - 0.5), Vec3(0.499)));
            return is_inside ? (random() % 3 == 0 ? 0.75 : static_cast<double>(random() % 1000) / 999) : 0;
        })};
        for (const double level : {0.6, 0.75}) {
            const SurfaceMeasures found = measures_of_skin(IsosurfaceOp{{level}}.apply(mesh));
            EXPECT_TRUE(found.is_closed) << name_of(mesh) << " at " << level;
            EXPECT_GT(found.volume, 0.1) << name_of(mesh);
        }
    }
}

TEST(Cuts, SurfacesAndLinesAreCutToo) {
    const Vec3 point = block_axes * Vec3(0.37, 0, 0);
    const Vec3 normal = glm::cross(block_axes[1], block_axes[2]);
    for (const CellKind& kind : surface_kinds) {
        const CellMesh sheet = sample_block(kind, 3);
        EXPECT_NEAR(length_of_lines(SliceOp{point, normal}.apply(sheet)), glm::length(block_axes[1]), 1e-5)
            << int{kind.type};
        const Vec3 area = measures_of_skin(CutawayOp{point, normal}.apply(sheet)).vector_area;
        EXPECT_LT(glm::distance(area, 0.37 * glm::cross(block_axes[0], block_axes[1])), 1e-4)
            << int{kind.type};
    }
    for (const CellKind& kind : line_kinds) {
        const CellMesh line = sample_block(kind, 3);
        const CellMesh crossing = SliceOp{point, normal}.apply(line);
        ASSERT_EQ(crossing.points.size(), 1);
        EXPECT_LT(glm::distance(crossing.position(0), point), 1e-4);
        EXPECT_NEAR(length_of_lines(CutawayOp{point, normal}.apply(line)), glm::length(point), 1e-4);
    }
}

/// One prism of height 1 over an outline.
CellMesh prism_over(const std::vector<Vec2>& outline, std::uint8_t type) {
    const auto count = static_cast<MeshIndex>(outline.size());
    std::vector<Vec3> points;
    std::vector<MeshIndex> nodes;
    std::vector<MeshIndex> stream{count + 2};
    for (const MeshIndex z : {0, 1}) {
        stream.push_back(count);
        for (MeshIndex i = 0; i < count; ++i) {
            points.emplace_back(outline[i], z);
            nodes.push_back(z * count + i);
            stream.push_back(z == 0 ? count - 1 - i : count + i);
        }
    }
    for (MeshIndex i = 0; i < count; ++i)
        stream.insert(stream.end(), {4, i, (i + 1) % count, count + (i + 1) % count, count + i});
    geometry::ConnectivityBuilder cells;
    if (type == polyhedron_cell) cells.add_polyhedron(stream);
    if (type != polyhedron_cell) cells.add_cell(type, nodes);
    CellMesh mesh;
    mesh.set_points(points);
    geometry::set_cells(mesh, std::move(cells));
    return mesh;
}

TEST(Cuts, APlaneThroughBothArmsOfAConcaveCellLeavesTheGapOpen) {
    const CellMesh cell = prism_over({{0, 0}, {3, 0}, {3, 1}, {1, 1}, {1, 4}, {0, 4}}, polyhedron_cell);
    for (const double sign : {1.0, -1.0}) {
        const Vec3 normal = sign * Vec3(1, 1, 0);
        EXPECT_NEAR(measures_of_skin(SliceOp{{2.5, 0, 0}, normal}.apply(cell)).area, 2 * std::sqrt(2.0),
                    1e-4);
        const SurfaceMeasures rest = measures_of_skin(CutawayOp{{2.5, 0, 0}, normal}.apply(cell));
        EXPECT_TRUE(rest.is_closed);
        EXPECT_NEAR(rest.volume, 3, 1e-3);
    }
}

TEST(Cuts, PrismsOfFiveAndSixSidesHaveTheirSections) {
    const std::vector<Vec2> six{{0, 0}, {2, 0}, {3, 1}, {3, 2}, {1, 3}, {0, 2}};
    for (const auto& [prism, area] :
         {std::pair(prism_over(six, 16), 7.0), {prism_over({six.begin(), six.end() - 1}, 15), 6.0}}) {
        EXPECT_NEAR(measures_of_skin(SliceOp{{0, 0, 0.3}, {0, 0, 1}}.apply(prism)).area, area, 1e-5);
        EXPECT_NEAR(std::abs(measures_of_skin(CutawayOp{{0, 0, 0.3}, {0, 0, 1}}.apply(prism)).volume),
                    0.3 * area, 1e-3);
    }
}

TEST(Cuts, KeepCategoriesAndDigitsAndPassOverUnknownValues) {
    CellMesh mesh = sample_block(hexahedra, 6);
    mesh.fields = {sampled("level", mesh, [](const Vec3& at) { return at.x < 0.6 ? NAN : sloping(at); }),
                   sampled("label", mesh, [](const Vec3& at) { return at.y < 1 ? 2 : 7; }),
                   sampled("p", mesh, [](const Vec3& at) { return 1e8 + sloping(at); })};
    mesh.fields[1].info.kind = FieldKind::category;
    const CellMesh surface = IsosurfaceOp{{1}}.apply(mesh);
    EXPECT_EQ(surface.find_field("label")->info.range, (Range{2, 7}));
    for (std::size_t i = 0; i < surface.points.size(); ++i) {
        EXPECT_GE(surface.points[i].x, 0.6);
        EXPECT_NEAR(FieldValues(*surface.find_field("p"))[i], 1e8 + 1, 1e-5);
        EXPECT_EQ(std::abs(surface.find_field("label")->values[i] - 4.5), 2.5);
    }
}

TEST(Cuts, AnIsosurfaceOfCellValuesShowsTheMeansOfOthers) {
    CellMesh mesh = sample_block(hexahedra, 34);
    mesh.fields = {sampled("level", mesh, sloping, true),
                   sampled("g", mesh, [](const Vec3& at) { return std::sin(9 * at.x * at.z); }, true)};
    const CellMesh sparing = IsosurfaceOp{{1}}.apply(mesh);
    mesh.fields[1] = geometry::on_points(mesh, mesh.fields[1]);
    ASSERT_GT(sparing.points.size(), 1000);
    EXPECT_TRUE(same_items(sparing.fields.at(0).values, IsosurfaceOp{{1}}.apply(mesh).fields.at(0).values));
}

TEST(Cuts, StepsOfOneMeshShareTheirCutsUntilItsPointsMove) {
    CellMesh mesh = sample_block(hexahedra, 5);
    const auto cut_both_ways = [&] {
        return std::array{SliceOp{cut_point, cut_normal}.apply(mesh),
                          CutawayOp{cut_point, cut_normal}.apply(mesh)};
    };
    const auto first = cut_both_ways();
    mesh.points = mesh.points.to_vector();
    mesh.fields = {sampled("f", mesh, sloping)};
    for (std::size_t i = 0; const CellMesh& again : cut_both_ways()) {
        EXPECT_EQ(again.cells, first[i].cells);
        EXPECT_TRUE(again.points.is_same_array(first[i++].points));
        expect_exact_values(again);
    }
    std::vector<Vec3f> moved = mesh.points.to_vector();
    for (Vec3f& point : moved) point.z *= 1.1F;
    mesh.points = std::move(moved);
    mesh.fields = {sampled("f", mesh, sloping)};
    for (const CellMesh& again : cut_both_ways()) expect_exact_values(again);
}

TEST(Cuts, AMirrorKeepsTheHandOfItsCells) {
    for (const auto* kinds : {&solid_kinds, &surface_kinds}) {
        for (const CellKind& kind : *kinds) {
            const CellMesh half = sample_block(kind, 1);
            std::vector<char> is_kept(half.cells->cell_count());
            is_kept[0] = 1;
            const CellMesh cell = geometry::only_cells(half, is_kept);
            const SurfaceMeasures one = measures_of_skin(cell);
            const SurfaceMeasures both = measures_of_skin(geometry::MirrorOp().apply(cell));
            EXPECT_NEAR(both.area, 2 * one.area, 1e-4) << int{kind.type};
            EXPECT_NEAR(both.volume, 2 * one.volume, 1e-4) << int{kind.type};
            EXPECT_NEAR(both.vector_area.z, 2 * one.vector_area.z, 1e-4) << int{kind.type};
        }
    }
}

// No order of the nodes of a brick of 20 keeps the diagonals of all its faces.
TEST(Cuts, TheImageOfATwistedCellHasItsArea) {
    for (const CellKind& kind : {hexahedra, CellKind{23, 9, 8}, CellKind{9, 9, 4}}) {
        CellMesh half = sample_block(kind, 1);
        std::vector<Vec3f> points = half.points.to_vector();
        for (Vec3f& at : points) at += Vec3f(1 + at.y * at.z, std::sin(at.x * at.z), at.x * at.y) / 3.0F;
        half.points = std::move(points);
        const double both = measures_of_skin(geometry::MirrorOp{{.position = -1}}.apply(half)).area;
        EXPECT_NEAR(both, 2 * measures_of_skin(half).area, 1e-4) << int{kind.type};
    }
}

}  // namespace
}  // namespace oscar::test
