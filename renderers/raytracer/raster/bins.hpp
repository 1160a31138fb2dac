#pragma once

#include <vector>

#include "renderers/raytracer/raster/figure.hpp"

namespace oscar {

/// Something to be drawn in one tile.
struct TileEntry {
    enum class Kind : std::uint8_t { small_triangles, large_triangle, sphere, stick };

    float nearness;  ///< No part of it is nearer.
    std::uint32_t figure;
    std::uint32_t primitive;
    Kind kind;
    std::uint8_t lanes;  ///< Of small triangles: which of the packet that starts at `primitive`.
    glm::u8vec2 first;   ///< The cells of the tile that it may cover.
    glm::u8vec2 last;
};

/// A scenery's primitives, sorted into the tiles that they may cover.
class Bins {
public:
    /// Nothing where rays would find what the camera sees more quickly, as with thousands of copies of a
    /// large model. That depends on the scenery alone.
    static std::optional<Bins> of(const Scenery& scenery, const SampleGrid& grid);

    /// Roughly the nearest first, and always in the same order.
    std::vector<TileEntry> entries_of(int tile) const;
    /// The one with a primitive of this number.
    const Figure& figure_with(std::uint32_t number) const;

    /// Numbers are kept in the bits of floats, and this is the first that is normal.
    static constexpr std::uint32_t first_number = 1 << 23;

    const Scenery& scenery;
    const SampleGrid& grid;
    std::vector<Figure> figures;  ///< Those that may be in view.
    /// The nearnesses that the camera shows.
    float farthest;
    float nearest;

private:
    /// The entries of a run of primitives.
    struct Batch {
        std::vector<TileEntry> entries;
        std::vector<std::uint32_t> starts;  ///< Of each tile's, and then their end.
    };

    Bins(const Scenery& shown, const SampleGrid& samples);

    std::vector<Batch> batches_;
};

}  // namespace oscar
