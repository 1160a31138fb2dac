#pragma once

#include "stage/data/geometry.hpp"

namespace oscar {

struct MeshEdge {
    Bond ends;
    std::array<std::uint32_t, 2> faces;  ///< Its first two triangles.
    std::uint32_t face_count;
    float flatness;  ///< The cosine of the angle by which those two are bent.
};

/// Points at one place count as one.
std::vector<MeshEdge> edges_of(const TriangleMesh& mesh);

}  // namespace oscar
