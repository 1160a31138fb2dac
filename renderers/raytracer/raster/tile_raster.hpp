#pragma once

#include "renderers/raytracer/raster/bins.hpp"

namespace oscar {

/// For each sample of a packet: the primitive that the camera sees first.
struct Sights {
    Floats numbers;  ///< In the bits of floats, which can be chosen and compared as they are; 0 for none.
    Floats nearness;

    bool any() const { return any_of(numbers > 0); }
};

/// Finds what each sample of one tile sees, with no rays and no trees.
class TileRaster {
public:
    static constexpr int side = SampleGrid::tile_side;

    TileRaster(const Bins& bins, int tile, const std::vector<TileEntry>& entries);

    const Sights& at(int column, int row) const { return cells_[row * side + column]; }

private:
    /// Three sides and a nearness, each as a x + b y + c from the tile's corner.
    using Slopes = std::array<Vec3f, 4>;
    struct Span {
        int first;
        int last;
    };
    static constexpr int block_side = side / packet_size;

    Vec3f from_corner(const Slope& slope) const;
    /// Gives `work` each row of a box, and the cells of it that the sides may leave.
    void for_each_row(const Span& columns, const Span& rows, const Vec3f* sides, const auto& work);
    void draw_triangle(const Slopes& slopes, float nearest, std::uint32_t number, const Span& columns,
                       const Span& rows);
    void draw_small_triangles(const TileEntry& entry, const Figure& figure);
    void draw_large_triangle(const TileEntry& entry, const Figure& figure);
    void draw_round_thing(const TileEntry& entry, const Figure& figure, const Vec3f* sides,
                          const auto& cross);
    void draw(const TileEntry& entry);
    void measure_blocks();
    bool is_hidden(const TileEntry& entry) const;

    const Bins& bins_;
    const SampleGrid& grid_;
    glm::ivec2 corner_;
    int cells_drawn_ = 0;  ///< Since the blocks were measured.
    /// For each block of cells, by row: none of its samples sees anything farther.
    std::array<Floats, packet_size> farthest_in_blocks_;
    std::array<Sights, side * side> cells_;
};

}  // namespace oscar
