#include "geometry/cuts/cell_chunk.hpp"
#include "geometry/cuts/cut_operations.hpp"
#include "geometry/meshes/connectivity_builder.hpp"
#include "geometry/meshes/join_meshes.hpp"
#include "geometry/recipes/registration.hpp"

namespace oscar::geometry {
namespace {

/// Turns a block's cells inside out, so that they are right again once their points are reflected.
CellChunk inverted_chunk(const Connectivity& mesh, Block block) {
    CellChunk chunk;
    CellShapes shapes;
    std::vector<MeshIndex> corners;
    std::vector<MeshIndex> faces;
    for_each_cell(mesh, block, [&](std::size_t cell, CornerList old) {
        const std::uint8_t type = mesh.types[cell];
        const std::span<const MeshIndex> old_faces = face_stream_of(mesh, cell);
        corners.assign(old.begin(), old.end());
        faces.assign(old_faces.begin(), old_faces.end());
        if (type == polyhedron_cell) {
            for (auto face = faces.begin() + 1; face != faces.end(); face += 1 + *face)
                std::reverse(face + 1, face + 1 + *face);
        } else if (type == polygon_cell) {
            std::reverse(corners.begin() + 1, corners.end());
        } else if (type == strip_cell) {
            // A strip's triangles are wound each way in turn, so an even one needs an empty triangle first.
            if (old.size() % 2 == 1) std::ranges::reverse(corners);
            if (old.size() % 2 == 0) corners.insert(corners.begin(), old[0]);
        } else if (dimension_of(type) >= 2) {
            std::ranges::transform(shapes.of(type, old.size()).mirrored, corners.begin(),
                                   [&](MeshIndex node) { return old[node]; });
        }
        chunk.add(cell, type, corners, faces);
    });
    return chunk;
}

CellLists<SharedArray> inverted_cells(const Connectivity& mesh) {
    const std::vector<CellChunk> chunks =
        map_blocks(mesh.cell_count(), [&](Block block) { return inverted_chunk(mesh, block); });
    std::vector<CellCounts> starts(chunks.size());
    std::ranges::transform(chunks, starts.begin(), &CellChunk::counts);
    CellArrays arrays(sizes_to_starts(starts));
    for_each_index(chunks.size(),
                   [&](std::size_t i) { chunks[i].write(arrays, starts[i], std::identity()); });
    return arrays.finish();
}

}  // namespace

CellMesh MirrorOp::apply(const CellMesh& given) const {
    // Joining gives a grid lists of cells.
    CellMesh geometry = given.cells->is_grid() ? join_meshes(std::span(&given, 1)) : given;
    if (geometry.cells->cell_count() == 0) return geometry;
    CellMesh image{{geometry.origin, mirror.reflected_points(geometry), mirror.reflected(geometry.fields)}};
    set_shared_cells(image, inverted_cells(*geometry.cells));
    // The halves are pieces of one name, so that they join where they touch.
    geometry.ids = {};
    image.part = geometry.part;
    return join_meshes(std::array{geometry, image});
}

OSCAR_OPERATION(MirrorOp);

}  // namespace oscar::geometry
