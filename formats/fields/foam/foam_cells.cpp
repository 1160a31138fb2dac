#include "formats/fields/foam/foam_cells.hpp"

#include <algorithm>

#include "formats/fields/foam/foam_shapes.hpp"

namespace oscar::formats {
namespace {

/// Some cells of one piece.
struct CellBatch {
    std::size_t piece;
    std::size_t begin;
    std::size_t end;
};

/// Few, since each may have to look through all of `neighbour`. The result does not depend on their size.
std::vector<CellBatch> batches_of(const std::vector<FoamPiece>& pieces) {
    constexpr std::size_t min_size = 1 << 13;
    constexpr std::size_t batches_per_thread = 16;
    const std::size_t cells = pieces.back().first_cell + pieces.back().cell_count;
    const std::size_t size = std::max(min_size, block_count(cells, batches_per_thread * thread_count()));
    std::vector<CellBatch> batches;
    for (std::size_t piece = 0; piece < pieces.size(); ++piece) {
        const std::size_t own = pieces[piece].cell_count;
        const std::size_t count = block_count(own, size);
        for (std::size_t i = 0; i < count; ++i)
            batches.push_back({piece, own * i / count, own * (i + 1) / count});
    }
    return batches;
}

/// How many corners a cell has is known only once it is made. So the lists get a capacity that any sound mesh
/// fits into, of which only the used pages take memory, and batches are appended as they are made.
class CellJoiner {
public:
    CellJoiner(const std::vector<FoamPolyMesh>& meshes, std::size_t more_cells, std::size_t more_corners) {
        std::size_t cells = 0;
        std::size_t face_points = 0;
        for (const FoamPolyMesh& mesh : meshes) {
            cells += mesh.cell_count;
            face_points += mesh.face_points.size();
            max_faces_ += mesh.cell_count + 2 * (mesh.face_count() + mesh.face_points.size());
        }
        types_.reserve(cells + more_cells);
        offsets_.reserve(cells + more_cells + 1);
        offsets_.push_back(0);
        // A face is in two cells at most, and a cell's corner is in two of its faces at least.
        corners_.reserve(face_points + more_corners);
    }

    void append(const std::vector<geometry::ConnectivityBuilder>& batches) {
        std::vector<Place> places{{types_.size(), corners_.size(), faces_.size()}};
        for (const geometry::ConnectivityBuilder& batch : batches) {
            const Place last = places.back();
            places.push_back({last.cell + batch.types.size(), last.corner + batch.corners.size(),
                              last.face + batch.faces.size()});
        }
        if (faces_.empty() && places.back().face > 0) start_polyhedra();
        types_.resize(places.back().cell);
        offsets_.resize(places.back().cell + 1);
        corners_.resize(places.back().corner);
        faces_.resize(places.back().face);
        face_offsets_.resize(faces_.empty() ? 0 : types_.size());
        for_each_index(batches.size(), [&](std::size_t i) { copy(batches[i], places[i]); });
    }

    FoamCells finish() && {
        return {ExtensibleArray(std::move(types_)), ExtensibleArray(std::move(offsets_)),
                ExtensibleArray(std::move(corners_)), ExtensibleArray(std::move(face_offsets_)),
                std::move(faces_)};
    }

private:
    struct Place {
        std::size_t cell;
        std::size_t corner;
        std::size_t face;
    };

    void start_polyhedra() {
        faces_.reserve(max_faces_);
        face_offsets_ = buffer_with_room<MeshOffset>(types_.size(), types_.capacity() - types_.size());
        for_each_item(face_offsets_.size(), [&](std::size_t cell) { face_offsets_[cell] = -1; });
    }

    void copy(const geometry::ConnectivityBuilder& batch, Place place) {
        std::ranges::copy(batch.types, types_.data() + place.cell);
        std::ranges::copy(batch.corners, corners_.data() + place.corner);
        std::ranges::copy(batch.faces, faces_.data() + place.face);
        std::transform(batch.offsets.begin() + 1, batch.offsets.end(), offsets_.data() + place.cell + 1,
                       [&](MeshOffset end) { return end + static_cast<MeshOffset>(place.corner); });
        for (std::size_t cell = 0; !face_offsets_.empty() && cell < batch.types.size(); ++cell) {
            const MeshOffset own = batch.face_offsets.empty() ? -1 : batch.face_offsets[cell];
            face_offsets_[place.cell + cell] = own < 0 ? -1 : own + static_cast<MeshOffset>(place.face);
        }
    }

    std::size_t max_faces_ = 0;
    Buffer<std::uint8_t> types_;
    Buffer<MeshOffset> offsets_;
    Buffer<MeshIndex> corners_;
    Buffer<MeshOffset> face_offsets_;
    Buffer<MeshIndex> faces_;
};

}  // namespace

FoamCells join_foam_cells(const std::vector<FoamPolyMesh>& meshes, const std::vector<FoamPiece>& pieces,
                          std::size_t more_cells, std::size_t more_corners) {
    const std::vector<CellBatch> batches = batches_of(pieces);
    CellJoiner joiner(meshes, more_cells, more_corners);
    // Each round of batches takes the memory that the last has freed.
    for (std::span<const CellBatch> rest = batches; !rest.empty();) {
        const std::span<const CellBatch> round = rest.first(std::min(rest.size(), 2 * thread_count()));
        const auto make = [&](Block block) {
            const auto [piece, begin, end] = round[block.number];
            return foam_cells_between(meshes[piece], pieces[piece], begin, end);
        };
        joiner.append(map_blocks(round.size(), make, 1));
        for_each_index(round.size(), [&](std::size_t i) {
            if (i + 1 == round.size() || round[i + 1].piece != round[i].piece)
                meshes[round[i].piece].release_faces_before(round[i].end);
        });
        rest = rest.subspan(round.size());
    }
    return std::move(joiner).finish();
}

}  // namespace oscar::formats
