// The feature edges of a block are its twelve edges, however it is meshed.
#include <gtest/gtest.h>

#include <map>

#include "geometry/cuts/drawing.hpp"
#include "geometry/meshes/cell_shapes.hpp"
#include "geometry/meshes/connectivity_builder.hpp"

namespace oscar::test {
namespace {

/// Builds a mesh, which it turns so that no wall lies along an axis.
class WallMesh {
public:
    /// Points at one place are one point, within a part.
    MeshIndex point(const Vec3& at) {
        const auto [found, is_new] = known_.try_emplace({at.x, at.y, at.z}, points_.size());
        if (is_new) points_.push_back(rotation_from_angles({17, 40, -63}) * at);
        return found->second;
    }
    void start_part() { known_.clear(); }

    void add_face(const std::vector<Vec3>& corners) { cells_.add_cell(polygon_cell, points_at(corners)); }
    void add_brick(const Vec3& low, const Vec3& size) {
        std::vector<Vec3> corners;
        for (int i = 0; i < 8; ++i) corners.push_back(low + size * Vec3((i + 1) / 2 % 2, i / 2 % 2, i / 4));
        cells_.add_cell(hexahedron_cell, points_at(corners));
    }
    /// A polyhedron of height 1. Its faces are wound either way.
    void add_prism(std::vector<Vec3> outline) {
        const std::vector<MeshIndex> bottom = points_at(outline);
        for (Vec3& corner : outline) corner.z += 1;
        const std::vector<MeshIndex> top = points_at(outline);
        const auto count = static_cast<MeshIndex>(outline.size());
        std::vector<MeshIndex> stream{count + 2};
        for (const std::vector<MeshIndex>& face : {bottom, top}) {
            stream.push_back(count);
            stream.insert(stream.end(), face.begin(), face.end());
        }
        for (MeshIndex i = 0; i < count; ++i)
            stream.insert(stream.end(),
                          {4, bottom[i], bottom[(i + 1) % count], top[(i + 1) % count], top[i]});
        cells_.add_polyhedron(stream);
    }

    double length_of_features() const {
        CellMesh mesh;
        mesh.set_points(points_);
        geometry::set_cells(mesh, cells_);
        const ParticleSet lines = geometry::EdgesOp{.radius = 1, .min_degrees = 40}.apply(mesh);
        double length = 0;
        for (const auto& [from, to] : *lines.bonds)
            length += glm::distance(lines.points[from], lines.points[to]);
        return length;
    }

private:
    std::vector<MeshIndex> points_at(const std::vector<Vec3>& corners) {
        std::vector<MeshIndex> indices(corners.size());
        std::ranges::transform(corners, indices.begin(), [&](const Vec3& corner) { return point(corner); });
        return indices;
    }

    std::map<std::array<double, 3>, MeshIndex> known_;
    std::vector<Vec3> points_;
    geometry::ConnectivityBuilder cells_;
};

TEST(FeatureEdges, PolyhedraWithNodesAlongTheirSidesMakeAFlatWall) {
    for (const double off : {0.0, 1e-6, 0.002, -0.002, 0.1}) {
        WallMesh mesh;
        const Vec3 middle(2 + off, 1, 0);
        mesh.add_prism({{2, 0, 0}, middle, {2, 2, 0}, {0, 2, 0}, {0, 0, 0}});
        mesh.add_prism({{2, 0, 0}, {3, 0, 0}, {3, 1, 0}, middle});
        mesh.add_prism({middle, {2, 2, 0}, {3, 2, 0}, {3, 1, 0}});
        EXPECT_NEAR(mesh.length_of_features(), 4 * (3 + 2 + 1), 1e-3) << off;
    }
}

TEST(FeatureEdges, HangingNodesMakeNone) {
    for (const glm::ivec3 cuts : {glm::ivec3(2, 2, 2), glm::ivec3(2, 2, 1), glm::ivec3(4, 3, 5)}) {
        WallMesh mesh;
        for (int i = 0; i < 9; ++i) {
            const Vec3 low = Vec3(i % 3, i / 3, 0) * 60.0;
            const glm::ivec3 own = i % 2 == 0 ? cuts : glm::ivec3(1);
            const Vec3 size = 60.0 / Vec3(own);
            for (int k = 0; k < own.x * own.y * own.z; ++k)
                mesh.add_brick(low + size * Vec3(k % own.x, k / own.x % own.y, k / own.x / own.y), size);
        }
        EXPECT_NEAR(mesh.length_of_features(), 4 * 60 * (3 + 3 + 1), 0.01) << cuts.z;
    }
}

TEST(FeatureEdges, SeamsBetweenPartsMakeNoneButAStepDoes) {
    WallMesh mesh;
    for (int i = 0; i < 8; ++i) {
        mesh.start_part();
        mesh.add_brick(Vec3(i % 2, i / 2 % 2, i / 4), Vec3(1));
    }
    EXPECT_NEAR(mesh.length_of_features(), 24, 1e-3);
    // A block on top, flush with one wall: it has eleven edges, and takes a piece out of one of the cube's.
    mesh.start_part();
    mesh.add_brick({0.3, 0, 2}, Vec3(0.5));
    EXPECT_NEAR(mesh.length_of_features(), 24 + 5.5 - 0.5, 1e-3);
}

TEST(FeatureEdges, AThinPlateAndADoubledOneKeepTheirs) {
    for (const double thickness : {0.5, 0.001}) {
        WallMesh mesh;
        mesh.add_brick(Vec3(0), {3, 2, thickness});
        EXPECT_NEAR(mesh.length_of_features(), 4 * (5 + thickness), 1e-3);
        mesh.start_part();
        mesh.add_brick(Vec3(0), {3, 2, thickness});
        EXPECT_NEAR(mesh.length_of_features(), 4 * (5 + thickness), 1e-3);
    }
}

TEST(FeatureEdges, ASliverNeitherMakesACreaseNorHidesOne) {
    for (const bool is_folded : {false, true}) {
        WallMesh mesh;
        const Vec3 middle(0.7, 1e-7, 2e-7);
        const Vec3 tip = is_folded ? Vec3(1, 0, -1) : Vec3(1, -1, 0);
        mesh.add_face({{0, 0, 0}, {2, 0, 0}, middle});
        mesh.add_face({{0, 0, 0}, middle, {1, 1, 0}});
        mesh.add_face({middle, {1, 1, 0}, {2, 0, 0}});
        mesh.add_face({{0, 0, 0}, tip, {2, 0, 0}});
        EXPECT_NEAR(mesh.length_of_features(), 4 * std::sqrt(2) + (is_folded ? 2 : 0), 1e-3);
    }
}

TEST(FeatureEdges, ATwistedFaceCountsAsAWhole) {
    // Each triangle of these quads slopes by 25 degrees each way, but each quad is level.
    WallMesh mesh;
    const auto node = [](int i, int j) { return Vec3(i, j, (i + j) % 2 * 0.47); };
    for (int i = 0; i < 16; ++i)
        mesh.add_face(
            {node(i % 4, i / 4), node(i % 4 + 1, i / 4), node(i % 4 + 1, i / 4 + 1), node(i % 4, i / 4 + 1)});
    EXPECT_NEAR(mesh.length_of_features(), 16 * std::hypot(1, 0.47), 1e-3);
}

}  // namespace
}  // namespace oscar::test
