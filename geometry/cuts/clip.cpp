#include "geometry/cuts/cut_builder.hpp"
#include "geometry/meshes/connectivity_builder.hpp"

namespace oscar::geometry {
namespace {

/// Clips the crossed cells of one block.
class ClipMaker {
public:
    ClipMaker(const CellMesh& mesh, const Sides& sides)
        : mesh_(*mesh.cells), sides_(sides), chunk_(sides), pieces_(mesh_), cutter_(mesh, sides) {}

    CutChunk make(Block block, Marks& kept_points) {
        for_each_crossed_cell(mesh_, sides_, block, [&](std::size_t cell, CornerList corners) {
            const int dimension = dimension_of(mesh_.type_of(cell));
            pieces_.for_each(cell, corners, [&](const PieceFaces& piece) {
                if ((sides_.of_cell(piece.items()) & Sides::below) == 0) return;
                if (dimension < 2) return add_ends(cell, dimension, piece[0]);
                cutter_.cut(piece);
                faces_.clear();
                add_faces(cutter_.parts_below());
                if (dimension == 3) return add_solid(cell);
                for (std::size_t i = 0; i < faces_.size(); ++i) chunk_.cells.add_polygon(cell, faces_[i]);
            });
        });
        chunk_.cells.for_each_corner([&](MeshIndex corner) {
            if (corner < 0) kept_points.set(~corner);
        });
        return chunk_.finish();
    }

private:
    MeshIndex corner_at(const CutEdge& edge) {
        return edge.below == edge.above ? ~edge.below : chunk_.corner_on(edge);
    }

    void add_ends(std::size_t cell, int dimension, CornerList ends) {
        const auto towards = [&](MeshIndex end, MeshIndex other) {
            return corner_at({sides_.of_points[end] == Sides::below ? end : other, end});
        };
        const std::array corners{towards(ends.front(), ends.back()), towards(ends.back(), ends.front())};
        chunk_.cells.add(cell, dimension == 1 ? line_cell : vertex_cell,
                         CornerList(corners).first(dimension + 1));
    }

    void add_faces(const LoopList<CutEdge>& loops) {
        for (std::size_t i = 0; i < loops.size(); ++i) {
            for (const CutEdge& edge : loops[i]) faces_.add(corner_at(edge));
            faces_.close(3);
        }
    }

    void add_solid(std::size_t cell) {
        add_faces(cutter_.lids());
        corners_ = faces_.items();
        std::ranges::sort(corners_);
        corners_.erase(std::unique(corners_.begin(), corners_.end()), corners_.end());
        if (corners_.size() < 4) return;
        stream_.assign(1, static_cast<MeshIndex>(faces_.size()));
        for (std::size_t i = 0; i < faces_.size(); ++i) {
            stream_.push_back(static_cast<MeshIndex>(faces_[i].size()));
            stream_.insert(stream_.end(), faces_[i].begin(), faces_[i].end());
        }
        chunk_.cells.add(cell, polyhedron_cell, corners_, stream_);
    }

    const Connectivity& mesh_;
    const Sides& sides_;
    ChunkMaker chunk_;
    CellPieces pieces_;
    PieceCutter cutter_;
    LoopList<MeshIndex> faces_;
    std::vector<MeshIndex> corners_;
    std::vector<MeshIndex> stream_;
};

Buffer<std::uint32_t> cells_below(const Connectivity& mesh, const Sides& sides) {
    Buffer<std::uint8_t> is_below(mesh.cell_count());
    for_each_cell(mesh, [&](std::size_t cell, CornerList corners) {
        is_below[cell] =
            sides.of_cell(corners) == Sides::below && (mesh.is_grid() || mesh.types[cell] != 0) ? 1 : 0;
    });
    return indices_where(is_below.size(), [&](std::size_t cell) { return is_below[cell] != 0; });
}

/// Lets the skin match a cut's patches with the faces of its solids.
void find_coincident_points_of(Cut& cut) {
    CellMesh checked{{.points = cut.points}};
    set_shared_cells(checked, *cut.cells);
    Connectivity own = *checked.cells;
    own.memo = cut.cells->memo;
    cut.cells = std::make_shared<const Connectivity>(std::move(own));
}

}  // namespace

Cut clip_of(const CellMesh& mesh, const Sides& sides) {
    const Buffer<std::uint32_t> whole = cells_below(*mesh.cells, sides);
    Marks marks(mesh.point_count());
    mark_points_of(*mesh.cells, whole, marks);
    CutBuilder builder(mesh);
    const auto make = [&](Block block) { return ClipMaker(mesh, sides).make(block, marks); };
    builder.add(map_blocks(mesh.cells->cell_count(), make), sides.height_at);
    const Subset kept_points(std::move(marks));
    Cut cut = builder.finish(whole, &kept_points);
    if ((cut.cells->dimensions & 0b1100U) == 0b1100U) find_coincident_points_of(cut);
    return cut;
}

}  // namespace oscar::geometry
