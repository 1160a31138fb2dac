#pragma once

// Meshes of a bent unit cube, larger than one block, for the tests of gradients and tracing. Their points and
// cells are numbered at random.

#include <oneapi/tbb/global_control.h>

#include <functional>
#include <string>

#include "stage/data/geometry.hpp"

namespace oscar::test {

using Formula3 = std::function<Vec3(const Vec3&)>;

/// `kind` is "bricks", "tets", "wedges", "quadratic", "polyhedra" or "mixed", which has bricks and polyhedra.
/// In "hanging" a corner of the cube is refined, and in "split" every third brick is six pyramids. `bend`
/// takes a place in the cube to its position.
CellMesh cube_of_cells(const std::string& kind, int side, const Formula3& bend);

/// It has no symmetry, and warps the faces of bricks.
Vec3 bent(const Vec3& at);
/// It keeps faces flat.
Vec3 sheared(const Vec3& at);
/// How far a position is from the middle of the sheared cube, whose faces are at 0.5.
double reach_in_sheared_cube(const Vec3& position);

Field field_at_points(const CellMesh& mesh, const std::string& name, const Formula3& formula);

/// What `work` returns on one thread.
auto on_one_thread(const auto& work) {
    const tbb::global_control one(tbb::global_control::max_allowed_parallelism, 1);
    return work();
}

/// The same mesh with nothing kept in its memo.
CellMesh without_memo(CellMesh mesh);

}  // namespace oscar::test
