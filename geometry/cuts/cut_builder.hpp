#pragma once

// Puts a cut together from the chunks that threads have made, and merges the points that they share.

#include "geometry/cuts/cell_chunk.hpp"
#include "geometry/cuts/cut.hpp"

namespace oscar::geometry {

/// A corner of its cells is an index of `edges` or, if negative, the complement of a point that is kept.
struct CutChunk {
    CellChunk cells;
    std::vector<CutEdge> edges;
};

/// Fills a chunk, on one thread.
class ChunkMaker {
public:
    explicit ChunkMaker(const Sides& sides) : sides_(sides) {}

    /// The corner for a cut edge. Edges that end on the level itself share that point.
    MeshIndex corner_on(CutEdge edge) {
        if ((sides_.of_points[edge.above] & Sides::on_level) != 0) edge.below = edge.above;
        return numbering_.number_of(edge);
    }
    CutChunk finish() { return {std::move(cells), numbering_.edges()}; }

    CellChunk cells;

private:
    const Sides& sides_;
    EdgeNumbering numbering_;
};

class CutBuilder {
public:
    /// The mesh must outlive it.
    explicit CutBuilder(const CellMesh& mesh) : mesh_(mesh) {}

    /// Adds the cells of one level, which share no points with those of another.
    void add(std::vector<CutChunk> chunks, const HeightAt& height_at);
    /// `whole_cells` are copied as they are, and `kept_points` has all the old points that are in use. It is
    /// null if there are none.
    Cut finish(std::span<const std::uint32_t> whole_cells = {}, const Subset* kept_points = nullptr);

private:
    struct NumberedChunk {
        CellChunk cells;
        Buffer<MeshIndex> points;  ///< The index among all edge points for each of the chunk's edges.
    };
    /// Some of the edge points, with no repeats.
    struct EdgeGroup {
        std::vector<CutEdge> edges;
        HeightAt height_at;
        std::size_t first = 0;
    };

    void add_points(Cut& cut) const;

    const CellMesh& mesh_;
    std::vector<NumberedChunk> chunks_;
    std::vector<EdgeGroup> groups_;
    std::size_t edge_count_ = 0;
};

}  // namespace oscar::geometry
