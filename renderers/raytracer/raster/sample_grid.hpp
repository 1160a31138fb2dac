#pragma once

#include "renderers/tracing/lanes.hpp"
#include "stage/shot.hpp"

namespace oscar {

/// Boxes of cells, one in each lane. All four sides are inside.
struct CellBoxes {
    Floats left;
    Floats top;
    Floats right;
    Floats bottom;
    LaneMask are_seen;
};

/// Where a picture is sampled. It is cut into cells, each with one packet of samples, and the cells into
/// tiles, which are drawn apart. Nothing here depends on the number of threads.
struct SampleGrid {
    static constexpr int tile_side = 32;

    /// A sample for each pixel in a draft, eight at standard quality and 32 at final.
    SampleGrid(Size of_size, Quality quality);

    int stride() const { return tile_side - 2 * margin; }
    int tile_count() const { return tiles.x * tiles.y; }
    /// Its first cell, which is in its margin.
    glm::ivec2 corner_of(int tile) const {
        return glm::ivec2(tile % tiles.x, tile / tiles.x) * stride() - margin;
    }
    /// The cells that have a sample between these places, which are in cells too.
    CellBoxes cells_within(const Floats& left, const Floats& top, const Floats& right,
                           const Floats& bottom) const;

    Size size;
    Vec2f cell;   ///< In pixels.
    Floats xs;    ///< Of the samples in a cell, from 0 to 1. With eight to a pixel, the first is all but in
    Floats ys;    ///< its middle.
    Vec2f pitch;  ///< Between their columns and their rows.
    int margin = 0;  ///< So many cells round a tile are drawn with it, for its pixels to be compared with.
    glm::ivec2 cells;
    glm::ivec2 tiles;
    /// Shapes are drawn so much too large, in cells, so that rounding leaves no crack between them.
    float overlap;
};

}  // namespace oscar
