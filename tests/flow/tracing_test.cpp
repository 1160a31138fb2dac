// Probes, streamlines, tracers and voxels, held to theory.

#include <gmock/gmock.h>

#include <random>

#include "geometry/meshes/connectivity_builder.hpp"
#include "geometry/tracing/flow.hpp"
#include "geometry/tracing/flow_operations.hpp"
#include "tests/flow/bent_meshes.hpp"

namespace oscar::test {
namespace {

using geometry::FloatBox;

const Vec3 helix_axis = glm::normalize(Vec3(0.2, -0.1, 1));
const Vec3 helix_middle(0.5, 0.52, 0.5);

/// It turns once in 2π, while it climbs by 0.1.
Vec3 helix_flow(const Vec3& at) {
    return glm::cross(helix_axis, at - helix_middle) + helix_axis * (0.1 / glm::radians(360.0));
}

double from_helix_axis(const Vec3& at) {
    return glm::length(glm::cross(helix_axis, at - helix_middle));
}

CellMesh helix_in(const std::string& kind, int side) {
    CellMesh mesh = cube_of_cells(kind, side, bent);
    mesh.fields = {field_at_points(mesh, "quantity", helix_flow), field_at_points(mesh, "U", helix_flow)};
    return mesh;
}

Vec3 random_place(std::mt19937& random) {
    std::uniform_real_distribution<double> unit;
    return Vec3{unit(random), unit(random), unit(random)};
}

Vec3 sampled_vector(const Field& field, std::size_t item) {
    return {field.values[3 * item], field.values[3 * item + 1], field.values[3 * item + 2]};
}

TEST(Tracing, AForestFindsEveryOverlap) {
    std::mt19937 random(1);
    std::vector<FloatBox> boxes(100'000);
    for (std::size_t i = 0; i < boxes.size(); ++i) {
        // Most crowd into a corner, some are all alike, and some are empty.
        const Vec3 at = i % 7 == 0 ? Vec3(0.3) : glm::pow(random_place(random), Vec3(5));
        if (i % 11 != 0) boxes[i] = {at, at * (1.0 + 0.2 * random_place(random))};
    }
    const geometry::BoxForest forest(boxes.size(), [&](std::uint32_t i) { return boxes[i]; });
    for (std::size_t i = 1; i < 11; ++i) {
        std::vector<int> visits(boxes.size());
        const FloatBox corner{boxes[i].high, boxes[i].high};
        forest.search(corner, [&](std::uint32_t found) { ++visits[found]; });
        for (std::size_t other = 0; other < boxes.size(); ++other)
            ASSERT_TRUE(visits[other] == 1 || (visits[other] == 0 && !boxes[other].overlaps(corner)));
        EXPECT_LT(std::ranges::count(visits, 1), boxes.size() / 4);
    }
}

TEST(Tracing, AProbeFindsAllOfAMeshAndNoMore) {
    for (const auto& [kind, side] :
         {std::pair("mixed", 33), {"tets", 18}, {"wedges", 9}, {"quadratic", 5}, {"split", 9}}) {
        const geometry::CellLocator locator(helix_in(kind, side));
        std::mt19937 random(2);
        std::vector<Vec3> positions(5000);
        for (Vec3& position : positions) position = bent(0.01 + 0.98 * random_place(random));
        for (const Vec3f& point : std::span(locator.mesh().points).first(200)) positions.emplace_back(point);
        const std::size_t inside = positions.size();
        for (int i = 0; i < 200; ++i)
            positions.push_back(bent(random_place(random) * Vec3(1, 1, 0) + Vec3(0, 0, 1.01)));
        const auto [found, indices] = geometry::samples_at(locator, positions);
        ASSERT_EQ(indices.size(), inside) << kind;
        for (std::size_t i = 0; i < inside; ++i)
            ASSERT_LT(glm::distance(sampled_vector(found.fields.at(0), i), helix_flow(positions[i])), 1e-6)
                << kind;
    }
}

TEST(Tracing, AProbeMissesTheHollowOfAConcavePolygon) {
    CellMesh mesh;
    mesh.set_points({{0, 0, 0}, {5, 0, 0}, {5, 1, 0}, {1, 1, 0}, {1, 5, 0}, {0, 5, 0}});
    geometry::ConnectivityBuilder cells;
    cells.add_cell(polygon_cell, std::array{0, 1, 2, 3, 4, 5});
    geometry::set_cells(mesh, std::move(cells));
    mesh.fields = {field_at_points(mesh, "U", helix_flow)};
    EXPECT_TRUE(geometry::probe_first_field(mesh, {2.1, 1.4, 0}).empty());
    const Vec3 right = helix_flow({4, 0.3, 0});
    EXPECT_THAT(geometry::probe_first_field(mesh, {4, 0.3, 0}),
                testing::Pointwise(testing::DoubleNear(1e-6), {right.x, right.y, right.z}));
}

TEST(Tracing, StreamlinesFollowAHelixOnAnyNumberOfThreads) {
    for (const char* kind : {"mixed", "tets", "quadratic"}) {
        const CellMesh mesh = helix_in(kind, 9);
        geometry::StreamlinesOp operation{.length = 2};
        for (int i = 0; i < 12; ++i)
            operation.seeds.positions.push_back(helix_middle + Vec3(0.15 + 0.02 * i, 0, 0));
        const CellMesh lines = operation.apply(mesh);
        ASSERT_EQ(lines.cells->cell_count(), 12) << kind;
        std::array<MeshIndex, 8> scratch{};
        for (std::size_t line = 0; line < 12; ++line) {
            const Vec3 seed = operation.seeds.positions[line];
            const auto points = lines.cells->corners_of(line, scratch);
            for (const MeshIndex point : points)
                ASSERT_NEAR(from_helix_axis(lines.position(point)), from_helix_axis(seed), 1e-4) << kind;
            EXPECT_NEAR(glm::dot(lines.position(points.back()) - lines.position(points[0]), helix_axis),
                        4 * glm::dot(glm::normalize(helix_flow(seed)), helix_axis), 1e-4)
                << kind;
        }
        const CellMesh alone = on_one_thread([&] { return operation.apply(without_memo(mesh)); });
        EXPECT_TRUE(same_items(alone.points, lines.points));
    }
}

TEST(Tracing, TracersTurnWithTheFlow) {
    const CellMesh mesh = helix_in("mixed", 9);
    geometry::TracersOp operation{.interval = 0.25, .steady_age = 2};
    for (int i = 0; i < 80; ++i)
        operation.seeds.positions.push_back(helix_middle + Vec3(0.004 * i, 0.1, -0.1));
    const auto history = [] { return geometry::History{.key_at = [](double) { return Digest(); }}; };
    const CellMesh cloud = operation.apply(mesh, {.history = history});
    ASSERT_EQ(cloud.points.size(), 9 * 80);
    for (std::size_t i = 0; i < cloud.points.size(); ++i) {
        const std::size_t release = i / 80;
        const double age = 2 - 0.25 * static_cast<double>(release);
        const Vec3 turned = rotation_about(helix_axis, glm::degrees(age)) *
                            (operation.seeds.positions[i % 80] - helix_middle);
        EXPECT_LT(glm::distance(cloud.position(i), helix_middle + turned + helix_flow(helix_middle) * age),
                  1e-4);
    }
}

TEST(Tracing, VoxelsHaveTheValuesInsideAMesh) {
    CellMesh mesh = cube_of_cells("mixed", 9, sheared);
    mesh.fields = {rearranged(field_at_points(mesh, "U", helix_flow), {0})};
    const CellMesh voxels = geometry::VoxelsOp{40}.apply(mesh);
    ASSERT_GT(voxels.point_count(), 1U << 15U);
    for (std::size_t i = 0; i < voxels.point_count(); ++i) {
        const double reach = reach_in_sheared_cube(voxels.point_at(i));
        const double error = std::abs(voxels.fields[0].values[i] - helix_flow(voxels.point_at(i)).x);
        ASSERT_TRUE(std::isnan(error) ? reach > 0.4999 : reach < 0.503 && error < 1e-6)
            << reach << " " << error;
    }
}

}  // namespace
}  // namespace oscar::test
