// The parallel work on meshes of more than one block: choosing cells, averaging, skins and normals.
#include <gtest/gtest.h>

#include "base/archive.hpp"
#include "geometry/cuts/cut_operations.hpp"
#include "geometry/cuts/drawing.hpp"
#include "geometry/cuts/skin.hpp"
#include "geometry/fields/field_operations.hpp"
#include "geometry/meshes/connectivity_builder.hpp"
#include "geometry/meshes/flat_values.hpp"
#include "geometry/meshes/join_meshes.hpp"
#include "geometry/meshes/normals.hpp"
#include "tests/cuts/sample_meshes.hpp"

namespace oscar::test {
namespace {

constexpr int large_count = 36;

double rippled(const Vec3& at) {
    return std::sin(11 * at.x) * std::cos(13 * at.y) + std::sin(17 * at.z + at.x);
}

CellMesh rippled_block(bool is_shuffled) {
    CellMesh mesh = sample_block(hexahedra, large_count, is_shuffled);
    mesh.fields = {sampled("level", mesh, rippled, true),
                   sampled("x", mesh, [](const Vec3& at) { return at.x; }, true)};
    return mesh;
}

TEST(LargeMeshes, ResultsDoNotDependOnTheNumberOfThreads) {
    for (const bool is_shuffled : {false, true}) {
        std::set<Digest> results;
        for (const int threads : {1, 2, 5}) {
            with_threads(threads, [&] {
                const CellMesh mesh = rippled_block(is_shuffled);
                const CellMesh surface = geometry::IsosurfaceOp{{0.2, -0.4}}.apply(mesh);
                const TriangleMesh smooth = geometry::with_normals(geometry::SkinOp().apply(surface), 40);
                const TriangleMesh rest =
                    geometry::SkinOp().apply(geometry::CutawayOp{Vec3(1), {1, 2, 3}}.apply(mesh));
                EXPECT_GT(smooth.triangles.size(), 70000);
                results.insert(hash_of(hash_items(smooth.points), hash_items(smooth.triangles),
                                       hash_items(smooth.normals), hash_items(smooth.normal_corners),
                                       hash_items(surface.fields.at(0).values), hash_items(rest.points),
                                       hash_items(rest.triangles)));
            });
        }
        EXPECT_EQ(results.size(), 1);
    }
}

TEST(LargeMeshes, AThresholdKeepsItsCellsWithTheirPointsAndValues) {
    CellMesh mesh = rippled_block(true);
    mesh.fields.push_back(sampled("y", mesh, [](const Vec3& at) { return at.y; }));
    const CellMesh kept = geometry::ThresholdOp{{-1, 9}}.apply(mesh);
    EXPECT_EQ(kept.cells->cell_count(),
              std::ranges::count_if(mesh.fields[0].values, [](float value) { return value >= -1; }));
    EXPECT_TRUE(same_items(kept.fields[0].values,
                           sampled("", kept, [](const Vec3& at) { return at.x; }, true).values));
    EXPECT_TRUE(
        same_items(kept.fields[1].values, sampled("", kept, [](const Vec3& at) { return at.y; }).values));
    const SurfaceMeasures skin = measures_of_skin(kept);
    EXPECT_TRUE(skin.is_closed);
    const double rest = measures_of_skin(geometry::ThresholdOp{{-1, 9}, false}.apply(mesh)).volume;
    EXPECT_NEAR(skin.volume + rest, glm::determinant(block_axes), 1e-5);
}

TEST(LargeMeshes, StepsShareTheirSolidsAndTheirParts) {
    std::array parts{rippled_block(false), sample_block({quad_cell, quad_cell, 4}, large_count)};
    parts[0].part = "inside";
    parts[1].part = "floor";
    const CellMesh whole = geometry::join_meshes(parts);
    const CellMesh solids = geometry::highest_cells(whole);
    EXPECT_EQ(solids.cells, parts[0].cells);
    EXPECT_EQ(solids.points.data(), whole.points.data());
    EXPECT_TRUE(same_items(solids.find_field("x")->values, parts[0].fields[1].values));
    const geometry::PartsOp floor{{"floor"}};
    const CellMesh first = floor.apply(whole);
    EXPECT_TRUE(same_items(first.points, parts[1].points));
    EXPECT_TRUE(floor.apply(whole).points.is_same_array(first.points));
    // The patch hides the faces under it, in a cutaway too.
    const geometry::CutawayOp cutaway{Vec3(1), {3, 2, 1}};
    EXPECT_NEAR(measures_of_skin(cutaway.apply(whole)).area, measures_of_skin(cutaway.apply(solids)).area,
                1e-5);
}

TEST(LargeMeshes, APointGetsItsCommonestCategoryAndAPeakKeepsItsSurface) {
    CellMesh mesh = sample_grid(large_count, false);
    std::vector<float> values(mesh.cells->cell_count(), 3);
    const std::size_t peak = (30 * (large_count + 1) + 7) * large_count + 5;
    values[peak] = 9;
    mesh.fields = {Field::of("kind", std::move(values), 1, true)};
    EXPECT_EQ(geometry::IsosurfaceOp{{8}}.apply(mesh).points.size(), 24);
    mesh.fields[0].info.kind = FieldKind::category;
    EXPECT_EQ(geometry::on_points(mesh, mesh.fields[0]).info.range, (Range{3, 3}));
}

TEST(LargeMeshes, ABlockHasItsEdgesAndSixNormals) {
    const int count = 80;
    const CellMesh mesh = sample_grid(count, false);
    const int quads = 2 * (count * (count + 1) + (count + 1) * (count + 2) + (count + 2) * count);
    EXPECT_EQ(geometry::skin_edges_of(mesh)->edges.size(), 2 * quads);
    const TriangleMesh smooth = geometry::with_normals(geometry::SkinOp().apply(mesh), 30);
    ASSERT_EQ(smooth.triangles.size(), 2 * quads);
    for (std::size_t t = 0; t < smooth.triangles.size(); ++t) {
        const auto& [a, b, c] = smooth.triangles[t];
        const Vec3f own = glm::normalize(
            glm::cross(smooth.points[b] - smooth.points[a], smooth.points[c] - smooth.points[a]));
        for (const std::uint32_t normal : smooth.normal_corners[t])
            ASSERT_GT(glm::dot(own, smooth.normals[normal]), 0.9999);
    }
}

TEST(LargeMeshes, FlatValuesShareOutTheArea) {
    CellMesh sheet = sample_block({triangle_cell, triangle_cell, 3}, 150);
    TriangleMesh mesh = geometry::with_normals(geometry::SkinOp().apply(sheet), 30);
    std::vector<float> labels(mesh.points.size());
    for (std::size_t i = 0; i < labels.size(); ++i) labels[i] = static_cast<float>(i * i % 7 % 3);
    mesh.fields = {Field::of("label", std::move(labels))};
    const TriangleMesh flat = geometry::with_flat_values(mesh);
    double area = 0;
    for (const auto& [a, b, c] : flat.triangles)
        area += glm::length(glm::cross(flat.points[b] - flat.points[a], flat.points[c] - flat.points[a])) / 2;
    EXPECT_GT(flat.triangles.size(), 2 * mesh.triangles.size());
    EXPECT_NEAR(area, measures_of_skin(sheet).area, 1e-4);
    for (const Vec3f& normal : flat.normals) ASSERT_GT(glm::dot(normal, mesh.normals[0]), 0.9999);
}

}  // namespace
}  // namespace oscar::test
