#pragma once

// Meshes of every type of cell with no symmetry, and measures of the surfaces that are cut from them.

#include <functional>

#include "stage/data/geometry.hpp"

namespace oscar::test {

struct CellKind {
    std::uint8_t type;
    std::uint8_t linear_type;  ///< That of the cell which has only its corners.
    std::size_t nodes;
};

extern const std::vector<CellKind> solid_kinds;
extern const std::vector<CellKind> surface_kinds;
extern const std::vector<CellKind> line_kinds;
inline constexpr CellKind hexahedra{hexahedron_cell, hexahedron_cell, 8};

/// Takes the unit cube to the block that the samples fill.
inline const Mat3 block_axes{{2.0, 0.3, 0.1}, {-0.2, 1.7, 0.2}, {0.3, -0.1, 1.9}};

/// Fills the block, or its first side or edge, with uneven boxes that are split into cells. Some cells are
/// inside out. There are `count` boxes along x, and one and two more along y and z.
CellMesh sample_block(const CellKind& kind, int count, bool is_shuffled = false);
/// The same block as a structured grid, or as a lattice.
CellMesh sample_grid(int count, bool is_lattice);

using Function = std::function<double(const Vec3&)>;
Field sampled(const std::string& name, const CellMesh& mesh, const Function& function, bool on_cells = false);

struct SurfaceMeasures {
    double area = 0;
    Vec3 vector_area{0};
    double volume = 0;  ///< Positive if it is closed and faces outwards.
    /// Whether each edge is passed as often one way as the other.
    bool is_closed = true;
};
SurfaceMeasures measures_of_skin(const CellMesh& mesh);
double length_of_lines(const CellMesh& mesh);

/// Calls `work` with exactly so many threads, however many cores there are.
void with_threads(int count, const std::function<void()>& work);

}  // namespace oscar::test
