#pragma once

// The rasteriser's second stage: finds the nearest primitive at each sample of one tile.

#include "renderers/raytracer/raster/bins.hpp"

namespace oscar::renderers {

/// For each sample of a packet: the primitive that the camera sees first.
struct VisibilitySamples {
    Floats primitive_ids;  ///< In the bits of floats, to be selected and compared as floats; 0 for none.
    Floats inverse_depth;

    bool any() const { return any_of(primitive_ids > 0); }
};

class TileRaster {
public:
    static constexpr int side = SampleGrid::tile_side;

    TileRaster(const Bins& bins, int tile, const std::vector<TileEntry>& entries);

    const VisibilitySamples& at(int column, int row) const { return cells_[row * side + column]; }

private:
    /// Three edge functions and the inverse depth, each as a x + b y + c from the tile's corner.
    using TriangleFunctions = std::array<Vec3f, 4>;
    struct Span {
        int first;
        int last;
    };
    static constexpr int block_side = side / packet_size;

    Vec3f from_corner(const LinearFunction& function) const;
    /// Calls `work` with each row of a box, and the span of that row's cells that may be inside the edges.
    void for_each_row(const Span& columns, const Span& rows, const Vec3f* edges, const auto& work);
    void draw_triangle(const TriangleFunctions& functions, float nearest, std::uint32_t primitive_id,
                       const Span& columns, const Span& rows);
    void draw_small_triangles(const TileEntry& entry, const RasterInstance& instance);
    void draw_large_triangle(const TileEntry& entry, const RasterInstance& instance);
    void draw_particle(const TileEntry& entry, const RasterInstance& instance, const Vec3f* edges,
                       const auto& intersect_shape);
    void draw(const TileEntry& entry);
    void update_hierarchical_z();
    bool is_hidden(const TileEntry& entry) const;

    const Bins& bins_;
    const SampleGrid& grid_;
    glm::ivec2 corner_;
    int cells_drawn_ = 0;  ///< Since the last `update_hierarchical_z`.
    /// The hierarchical z-buffer: the farthest inverse depth in each block of cells, by row.
    std::array<Floats, packet_size> farthest_in_blocks_;
    std::array<VisibilitySamples, side * side> cells_;
};

}  // namespace oscar::renderers
