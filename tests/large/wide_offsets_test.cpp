// The faces of 50 million polyhedra have more than 2^32 items. Here a few lie that far into their list,
// behind memory that is never touched.

#include <gtest/gtest.h>
#include <sys/mman.h>

#include "base/archive.hpp"
#include "geometry/cuts/cut_operations.hpp"
#include "geometry/cuts/drawing.hpp"
#include "geometry/fields/field_operations.hpp"
#include "geometry/gradients/derivatives.hpp"
#include "geometry/tracing/probe.hpp"
#include "tests/cuts/sample_meshes.hpp"

namespace oscar::test {
namespace {

CellMesh with_faces_far_in(CellMesh mesh) {
    constexpr std::size_t lead = (std::size_t{1} << 32) + 12345;
    const std::size_t count = lead + mesh.cells->faces.size();
    const std::size_t bytes = count * sizeof(MeshIndex);
    void* memory =
        mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED) throw std::bad_alloc();
    const std::span faces(static_cast<MeshIndex*>(memory), count);
    std::ranges::copy(mesh.cells->faces, &faces[lead]);
    std::vector<MeshOffset> starts = mesh.cells->face_offsets.to_vector();
    for (MeshOffset& start : starts) start += lead;
    auto cells = std::make_shared<Connectivity>(*mesh.cells);
    cells->memo = std::make_shared<Memo>();
    cells->faces = {faces, std::shared_ptr<void>(memory, [bytes](void* all) { munmap(all, bytes); })};
    cells->face_offsets = std::move(starts);
    mesh.cells = cells;
    return mesh;
}

std::vector<Digest> results_of(const CellMesh& mesh) {
    std::vector<Digest> results;
    for (const CellMesh& made :
         {mesh, geometry::SliceOp{Vec3(1), {1, 2, 3}}.apply(mesh),
          geometry::CutawayOp{Vec3(1), {1, 2, 3}}.apply(mesh), geometry::IsosurfaceOp{{1.5}}.apply(mesh),
          geometry::ThresholdOp{{1, 2}}.apply(mesh),
          geometry::GradientOp{.outputs = {"gradient"}}.apply(mesh)}) {
        const TriangleMesh skin = geometry::SkinOp().apply(made);
        EXPECT_GT(skin.triangles.size(), 20U);
        results.push_back(hash_of(hash_items(skin.points), hash_items(skin.triangles),
                                  hash_items(made.fields.back().values)));
    }
    results.push_back(hash_of(geometry::probe_first_field(mesh, block_axes * Vec3(0.4)).at(0)));
    return results;
}

TEST(WideOffsets, PolyhedraFarIntoTheirListGiveTheSameResults) {
    CellMesh mesh = sample_block(*std::ranges::find(solid_kinds, polyhedron_cell, &CellKind::type), 5);
    for (const char* name : {"a", "b"})
        mesh.fields.push_back(sampled(name, mesh, [](const Vec3& at) { return at.x + at.y * at.z; }, true));
    EXPECT_EQ(results_of(with_faces_far_in(mesh)), results_of(mesh));
}

}  // namespace
}  // namespace oscar::test
