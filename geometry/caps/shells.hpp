#pragma once

// Tells which of a mesh's shells, its connected pieces, enclose a solid. A closed loop in a section does not
// prove that: an open tube has one too.

#include "geometry/caps/section.hpp"

namespace oscar::geometry {

/// Whether the mesh as a whole is closed, but for small holes and gaps.
bool is_closed(const TriangleMesh& mesh);
/// Whether a point, relative to the mesh's origin, is in the solid that the mesh encloses.
bool encloses(const TriangleMesh& mesh, const Vec3& point);

/// The mesh must outlive it. It is divided into shells only if a question needs that.
class Shells {
public:
    explicit Shells(const TriangleMesh& mesh) : mesh_(mesh) {}

    /// Drops the loops of open shells, and takes the direction from those whose faces disagree anywhere.
    void keep_closed(std::vector<SectionLoop>& loops);
    /// For each of these triangles, whether its shell lies wholly in the solid that the others enclose.
    std::vector<bool> are_buried(std::span<const std::uint32_t> triangles);

private:
    /// A shell is known by one of its points.
    std::uint32_t shell_of(std::size_t triangle) const { return shells_[mesh_.triangles[triangle][0]]; }
    void find_shells();
    /// Numbers the shells of these triangles, in an array for all shells. It has -1 for the others.
    std::vector<int> numbered(std::span<const std::uint32_t> triangles, std::size_t& count);

    const TriangleMesh& mesh_;
    Buffer<std::uint32_t> shells_;  ///< For each point.
};

}  // namespace oscar::geometry
