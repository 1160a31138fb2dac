#pragma once

// Builds cells from VTK's arrays of offsets and connectivity, for its legacy, XML and HDF formats alike.

#include "geometry/meshes/connectivity_builder.hpp"
#include "stage/data/connectivity.hpp"

namespace oscar::formats {

/// Index lists in CSR form (offsets into one array), as VTK stores cells' points and polyhedra's faces.
class IndexLists {
public:
    using Index = MeshIndex;

    IndexLists() = default;
    /// `offsets` says where each list starts, and where the last ends. Throws unless they fit the items.
    IndexLists(std::vector<Index> offsets, std::vector<Index> items);

    std::size_t size() const { return offsets_.size() - 1; }
    std::size_t item_count() const { return items_.size(); }
    /// Throws if there is no such list.
    std::span<const Index> at(std::int64_t list) const;

private:
    std::vector<Index> offsets_{0};
    std::vector<Index> items_;
};

/// Builds each cell's face stream: its face count, and then each face's point count and point indices. That
/// is the layout of `CellLists::faces`.
IndexLists face_streams(const IndexLists& faces_of_cells, const IndexLists& points_of_faces);

/// Adds cells of VTK's types. A polyhedron is made from its face stream, and its `points` are ignored.
void add_listed_cells(geometry::ConnectivityBuilder& mesh, const std::vector<MeshIndex>& types,
                      const IndexLists& points, const IndexLists& streams);

/// For files from before VTK 9, whose Lagrange hexahedra have their last two edges the other way round.
void renumber_old_hexahedra(geometry::ConnectivityBuilder& mesh);

/// PolyData's cell types, in the order in which its cell data is stored.
inline constexpr std::array poly_data_types{vertices_cell, lines_cell, polygon_cell, strip_cell};
void add_poly_data_cells(geometry::ConnectivityBuilder& mesh, CellType type, const IndexLists& points);

}  // namespace oscar::formats
