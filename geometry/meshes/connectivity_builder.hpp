#pragma once

// Gives a `CellMesh` its cells. A reader sets the mesh's points, adds cells to a `ConnectivityBuilder`, and
// calls `set_cells`, which checks them once so that filters can trust every index.

#include <span>
#include <vector>

#include "stage/data/geometry.hpp"

namespace oscar::geometry {

using SharedCells = CellLists<SharedArray>;

struct ConnectivityBuilder : CellLists<std::vector> {
    void add_cell(std::uint8_t type, std::span<const MeshIndex> points);
    /// `stream` is laid out as one polyhedron of `faces`.
    void add_polyhedron(std::span<const MeshIndex> stream);
    /// Copies a cell. `new_indices` gives each of the other's points its index here.
    template <template <class...> class List>
    void add_cell_of(const CellLists<List>& other, std::size_t cell,
                     const std::vector<MeshIndex>& new_indices);
    /// Hands over its lists without copying them.
    SharedCells shared() &&;
};

/// Appends the distinct points of a polyhedron in ascending order. `stream` is as for `add_polyhedron`.
void append_corners_of_polyhedron(std::span<const MeshIndex> stream, std::vector<MeshIndex>& corners);

/// One cell for each point, which makes a cloud.
ConnectivityBuilder vertex_cells(std::size_t count);

/// The mesh must have its points already. Throws if a cell is damaged, or if a field has the wrong length.
/// Cells of unknown types are named in `left_out`.
void set_cells(CellMesh& mesh, ConnectivityBuilder cells);
/// Like `set_cells`, for lists that are shared or are views. They are not copied, except for the types if
/// some cannot be drawn.
/// A reader that knows the mesh's `coincident_points` passes them, so that they are not looked for.
void set_shared_cells(CellMesh& mesh, CellLists<SharedArray> cells, std::vector<MeshIndex> coincident = {});
/// Throws if a field has the wrong length, for a mesh that gets its fields after its cells.
void check_field_lengths(const CellMesh& mesh);
/// Throws if so many points or cells are too many for a `MeshIndex`.
void require_indexable(std::size_t count);

/// A hash of the mesh's points, ids and cells. The cells are hashed only once.
Digest hash_of_shape(const CellMesh& mesh);

}  // namespace oscar::geometry
