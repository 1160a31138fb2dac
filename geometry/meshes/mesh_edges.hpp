#pragma once

// Lists the edges of a triangle mesh, with their adjacent faces and the angle between those.

#include "stage/data/geometry.hpp"

namespace oscar::geometry {

struct MeshEdge {
    Bond ends;
    std::array<std::uint32_t, 2> faces;  ///< Its first two triangles.
    std::uint32_t face_count;
    float normal_cosine;  ///< The cosine of the angle between the normals of those two triangles.
};

/// Coincident points count as one point.
std::vector<MeshEdge> edges_of(const TriangleMesh& mesh);

}  // namespace oscar::geometry
