#pragma once

// The sample pattern of a picture. The picture is cut into cells, each with one packet of samples, and the
// cells into tiles, which are drawn independently. Nothing here depends on the number of threads.

#include "renderers/tracing/lanes.hpp"
#include "stage/shot.hpp"

namespace oscar::renderers {

/// Boxes of cells, one in each lane. All four bounds are inclusive.
struct CellBoxes {
    Floats left;
    Floats top;
    Floats right;
    Floats bottom;
    LaneMask are_visible;
};

struct SampleGrid {
    static constexpr int tile_side = 32;

    /// A sample for each pixel in a draft, eight at standard quality and 32 at final.
    SampleGrid(Size of_size, Quality quality);

    int stride() const { return tile_side - 2 * margin; }
    int tile_count() const { return tiles.x * tiles.y; }
    /// A tile's top left cell, counting its margin.
    glm::ivec2 corner_of(int tile) const {
        return glm::ivec2(tile % tiles.x, tile / tiles.x) * stride() - margin;
    }
    /// The cells that have a sample within these bounds, which are measured in cells too.
    CellBoxes cells_within(const Floats& left, const Floats& top, const Floats& right,
                           const Floats& bottom) const;

    Size size;
    Vec2f cell;      ///< A cell's size in pixels.
    Floats xs;       ///< The samples' positions within a cell, from 0 to 1. With eight to a pixel,
    Floats ys;       ///< the first is almost at the centre.
    Vec2f pitch;     ///< The spacing of the samples' columns and rows, in cells.
    int margin = 0;  ///< Extra cells drawn round a tile, so that its edge pixels have neighbours.
    glm::ivec2 cells;
    glm::ivec2 tiles;
    /// Shapes are dilated by this many cells, so that rounding leaves no crack between them.
    float overlap;
};

}  // namespace oscar::renderers
