// The sample pattern of a picture. The picture is cut into cells, each with one packet of samples, and the
// cells into tiles, which are drawn independently. Nothing here depends on the number of threads.

#if defined(OSCAR_SAMPLE_GRID) == defined(HWY_TARGET_TOGGLE)
#ifdef OSCAR_SAMPLE_GRID
#undef OSCAR_SAMPLE_GRID
#else
#define OSCAR_SAMPLE_GRID
#endif

#include "renderers/tracing/lane_vectors.hpp"
#include "stage/shot.hpp"

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {

/// Boxes of cells, one in each lane. All four bounds are inclusive.
struct CellBoxes {
    Floats left;
    Floats top;
    Floats right;
    Floats bottom;
    LaneMask are_visible;
};

struct SampleGrid {
    static constexpr int max_tile_side = 32;
    /// The samples of a cell in a square grid, row by row.
    static constexpr glm::ivec2 block{4, packet_size / 4};

    /// A square grid of samples, so many pixels apart.
    SampleGrid(Size of_size, float spacing);
    /// A sample for each pixel in a draft, eight at standard quality and 32 at final.
    SampleGrid(Size of_size, Quality quality);

    int stride() const { return tile_side - 2 * margin; }
    int tile_count() const { return tiles.x * tiles.y; }
    /// A tile's top left cell, counting its margin.
    glm::ivec2 corner_of(int tile) const {
        return glm::ivec2(tile % tiles.x, tile / tiles.x) * stride() - margin;
    }
    /// How many of a tile's cells are wanted each way, counting its margin.
    glm::ivec2 cells_of(int tile) const { return glm::min(cells + margin - corner_of(tile), tile_side); }
    /// The positions of a cell's samples, in pixels.
    Floats xs_of(int column) const { return (xs + static_cast<float>(column)) * cell.x; }
    Floats ys_of(int row) const { return (ys + static_cast<float>(row)) * cell.y; }
    /// The cells that have a sample within these bounds, which are measured in cells too.
    HWY_INLINE CellBoxes cells_within(const Floats& left, const Floats& top, const Floats& right,
                                      const Floats& bottom) const {
        CellBoxes boxes;
        boxes.are_visible =
            span(0, left, right, boxes.left, boxes.right) && span(1, top, bottom, boxes.top, boxes.bottom);
        return boxes;
    }

    Size size;
    Vec2f cell;          ///< A cell's size in pixels.
    Floats xs;           ///< The samples' positions within a cell, from 0 to 1. With eight to a pixel,
    Floats ys;           ///< the first is almost at the centre.
    Vec2f lines;         ///< How many columns and rows of samples a cell has.
    int tile_side = 16;  ///< In cells.
    int margin = 0;      ///< Extra cells drawn round a tile, so that its edge pixels have neighbours.
    glm::ivec2 cells;
    glm::ivec2 tiles;
    /// Shapes are dilated by this many cells, so that rounding leaves no crack between them.
    float overlap;

private:
    void count_cells();
    HWY_INLINE LaneMask span(int axis, const Floats& low, const Floats& high, Floats& first_cell,
                             Floats& last_cell) const {
        const float count = lines[axis];
        const Floats first =
            max(ceil(low * count - (0.5F + overlap * count)), static_cast<float>(-margin) * count);
        const Floats last = min(floor(high * count - (0.5F - overlap * count)),
                                static_cast<float>(cells[axis] + margin) * count - 1);
        first_cell = floor(first * (1 / count));
        last_cell = floor(last * (1 / count));
        return low <= high && first <= last;
    }
};

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
