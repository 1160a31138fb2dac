#include "geometry/cuts/contour_cases.hpp"
#include "geometry/cuts/cut_builder.hpp"

namespace oscar::geometry {
namespace {

/// Contours one block of cells.
class ContourMaker {
public:
    ContourMaker(const CellMesh& mesh, const Sides& sides, ContourFaces faces)
        : mesh_(mesh),
          sides_(sides),
          faces_(faces),
          chunk_(sides),
          pieces_(*mesh.cells),
          cutter_(mesh, sides) {}

    CutChunk make(Block block) {
        const Connectivity& cells = *mesh_.cells;
        if (cells.dimensions == 1) {
            for_each_cell(cells, block,
                          [&](std::size_t cell, CornerList corners) { add_points_on_level(cell, corners); });
            return chunk_.finish();
        }
        const std::uint8_t grid_type = cells.is_grid() ? cells.grid_type() : 0;
        for_each_crossed_cell(cells, sides_, block, [&](std::size_t cell, CornerList corners) {
            const std::uint8_t type = grid_type != 0 ? grid_type : cells.types[cell];
            if (const ContourCases* table = ContourCases::of(type))
                return add_by_table(cell, corners, *table);
            pieces_.for_each(cell, corners, [&](const PieceFaces& piece) { add_piece(cell, type, piece); });
        });
        return chunk_.finish();
    }

private:
    void add_points_on_level(std::size_t cell, CornerList corners) {
        for (const MeshIndex point : corners) {
            if ((sides_.of_points[point] & Sides::on_level) != 0)
                chunk_.cells.add(cell, vertex_cell, std::array{chunk_.corner_on({point, point})});
        }
    }

    void add_by_table(std::size_t cell, CornerList corners, const ContourCases& table) {
        unsigned bits = 0;
        for (std::size_t i = 0; i < corners.size(); ++i)
            bits |= (sides_.of_points[corners[i]] & Sides::below) << i;
        const ContourCase& found = table.cases[bits];
        std::array<MeshIndex, ContourCases::max_edges> points{};
        for (std::size_t i = 0; i < found.edges.size(); ++i)
            points[i] = chunk_.corner_on({corners[found.edges[i][0]], corners[found.edges[i][1]]});
        // A lattice's cells are all alike.
        if (!is_mirrored_ || !mesh_.cells->is_lattice) is_mirrored_ = table.is_mirrored(mesh_, corners);
        if (faces_ == ContourFaces::triangles) {
            for (const auto& [a, b, c] : found.triangles)
                add_triangle(cell, points[a], points[*is_mirrored_ ? c : b], points[*is_mirrored_ ? b : c]);
            return;
        }
        for (const MeshIndex* next = points.data(); const std::uint8_t size : found.loop_sizes) {
            loop_.clear();
            for (std::size_t i = 0; i < size; ++i) loop_.add(next[*is_mirrored_ ? size - 1 - i : i]);
            add_loop(cell, false);
            next += size;
        }
    }

    void add_piece(std::size_t cell, std::uint8_t type, const PieceFaces& piece) {
        if (!Sides::is_crossed(sides_.of_cell(piece.items())) || dimension_of(type) < 1) return;
        if (dimension_of(type) == 1) {
            const bool rises = sides_.of_points[piece[0][0]] == Sides::below;
            const CutEdge edge{piece[0][rises ? 0 : 1], piece[0][rises ? 1 : 0]};
            return chunk_.cells.add(cell, vertex_cell, std::array{chunk_.corner_on(edge)});
        }
        cutter_.cut(piece);
        if (dimension_of(type) == 2) return add_segments(cell);
        const LoopList<CutEdge>& loops = cutter_.contours();
        for (std::size_t i = 0; i < loops.size(); ++i) {
            loop_.clear();
            for (const CutEdge& edge : loops[i]) loop_.add(chunk_.corner_on(edge));
            add_loop(cell, faces_ == ContourFaces::triangles && type != polyhedron_cell);
        }
    }

    void add_segments(std::size_t cell) {
        for (const auto& [from, to] : cutter_.segments()) {
            const std::array ends{chunk_.corner_on(from), chunk_.corner_on(to)};
            if (ends[0] != ends[1]) chunk_.cells.add(cell, line_cell, ends);
        }
    }

    void add_loop(std::size_t cell, bool as_fan) {
        loop_.close(3);
        if (loop_.size() == 0) return;
        const CornerList corners = loop_[0];
        if (!as_fan) return chunk_.cells.add_polygon(cell, corners);
        for (std::size_t i = 2; i < corners.size(); ++i)
            add_triangle(cell, corners[0], corners[i - 1], corners[i]);
    }

    void add_triangle(std::size_t cell, MeshIndex a, MeshIndex b, MeshIndex c) {
        if (a != b && b != c && c != a) chunk_.cells.add(cell, triangle_cell, std::array{a, b, c});
    }

    const CellMesh& mesh_;
    const Sides& sides_;
    ContourFaces faces_;
    ChunkMaker chunk_;
    CellPieces pieces_;
    PieceCutter cutter_;
    LoopList<MeshIndex> loop_;
    std::optional<bool> is_mirrored_;
};

}  // namespace

Cut contour_of(const CellMesh& mesh, std::size_t level_count,
               const std::function<Sides(std::size_t)>& sides_of, ContourFaces faces) {
    CutBuilder builder(mesh);
    for (std::size_t level = 0; level < level_count; ++level) {
        const Sides sides = sides_of(level);
        const auto make = [&](Block block) { return ContourMaker(mesh, sides, faces).make(block); };
        builder.add(map_blocks(mesh.cells->cell_count(), make), sides.height_at);
    }
    return builder.finish();
}

}  // namespace oscar::geometry
