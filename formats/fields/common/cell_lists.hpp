#pragma once

// Builds cells from arrays of offsets and connectivity, as VTK's formats and others have them. The cells
// share those arrays where they can.

#include <functional>

#include "geometry/meshes/cell_runs.hpp"

namespace oscar::formats {

/// Index lists in CSR form (offsets into one array), as VTK stores cells' points and polyhedra's faces.
class IndexLists {
public:
    IndexLists() = default;
    /// `offsets` says where each list starts, and where the last ends. Throws unless they fit the items.
    IndexLists(SharedArray<MeshOffset> offsets, SharedArray<MeshIndex> items);

    std::size_t size() const { return offsets_.size() - 1; }
    /// Throws if there is no such list.
    std::span<const MeshIndex> at(std::size_t list) const;
    const SharedArray<MeshOffset>& offsets() const { return offsets_; }
    const SharedArray<MeshIndex>& items() const { return items_; }

private:
    SharedArray<MeshOffset> offsets_ = std::vector<MeshOffset>{0};
    SharedArray<MeshIndex> items_;
};

/// The offsets of lists of these sizes, none of which may be negative.
SharedArray<MeshOffset> offsets_of_sizes(std::span<const MeshIndex> sizes);

/// Builds each cell's face stream: its face count, and then each face's point count and point indices. That
/// is the layout of `CellLists::faces`.
IndexLists face_streams(const IndexLists& faces_of_cells, const IndexLists& points_of_faces);

/// Cells of VTK's types. A polyhedron is made from its face stream, and its `points` are ignored.
geometry::SharedCells listed_cells(std::span<const MeshIndex> types, const IndexLists& points,
                                   const IndexLists& streams);
/// The lists are the cells' points or, for polyhedra, their face streams.
geometry::SharedCells cells_of_type(CellType type, const IndexLists& lists);

struct ElementShape {
    CellType type;
    std::vector<std::uint8_t> order;  ///< The file's index of each VTK node. Empty if they agree.
};

/// Adds elements that have `width` nodes each in the file, of which the shape may use only the first. Later,
/// on any thread, `copy_nodes` is asked for some of those nodes, given the place of the first.
void add_elements(geometry::CellRuns& runs, const ElementShape& shape, std::size_t count, std::size_t width,
                  const std::function<void(std::size_t first, std::span<MeshIndex> nodes)>& copy_nodes);

/// For files from before VTK 9, whose Lagrange hexahedra have their last two edges the other way round.
void renumber_old_hexahedra(geometry::SharedCells& cells);

/// PolyData's cell types, in the order in which its cell data is stored.
inline constexpr std::array poly_data_types{vertices_cell, lines_cell, polygon_cell, strip_cell};
geometry::SharedCells poly_data_cells(CellType type, const IndexLists& points);

}  // namespace oscar::formats
