#include "renderers/raster/tile_raster.hpp"

#include <algorithm>
#include <utility>

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {
namespace {

/// Surfaces whose inverse depths differ by a smaller fraction coincide, and the lower primitive id wins.
constexpr float depth_tolerance = 1e-6F;
/// In a narrower box it is quicker to try every cell than to find those that a shape covers.
constexpr int narrow_box = 6;

HWY_INLINE void depth_test(SampleLayer& layer, int index, const LaneMask& lanes, const Floats& inverse_depth,
                           const Ints& primitive_id) {
    const VisibilitySamples cell = layer.at(index);
    const Floats slack = choose(primitive_id < cell.primitive_ids, depth_tolerance, -depth_tolerance);
    const LaneMask wins = lanes && inverse_depth + abs(inverse_depth) * slack > cell.inverse_depth;
    layer.set(index, {choose(wins, primitive_id, cell.primitive_ids),
                      choose(wins, inverse_depth, cell.inverse_depth)});
}

HWY_INLINE void for_each_cell(int side, const auto& work) {
    for (int row = 0; row < side; ++row) {
        for (int column = 0; column < side; ++column) work(SampleLayer::index_of(column, row));
    }
}

/// Draws entries into one layer of a tile.
class TileRaster {
public:
    /// The layer starts with no primitives, and with the depths of `behind` unless that is null.
    TileRaster(const Bins& bins, int tile, SampleLayer& layer, const SampleLayer* behind);

    void draw(std::span<const TileEntry> entries);

private:
    /// Three edge functions and the inverse depth, each as a x + b y + c from the tile's corner.
    using TriangleFunctions = std::array<Vec3f, 4>;
    struct Span {
        int first;
        int last;
    };
    static constexpr int blocks_across = 8;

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
    /// Fetches first the triangles of an entry, and later their points.
    void prefetch(const TileEntry& entry, bool are_points_due) const;
    void update_hierarchical_z();
    bool is_hidden(const TileEntry& entry) const;

    const Bins& bins_;
    const SampleGrid& grid_;
    SampleLayer& layer_;
    glm::ivec2 corner_;
    int side_;
    int block_shift_;      ///< A block is 2 to this power cells wide.
    int cells_drawn_ = 0;  ///< Since the last `update_hierarchical_z`.
    /// The hierarchical z-buffer: the farthest inverse depth in each block of cells, by row.
    std::array<Packet<float>, blocks_across> farthest_in_blocks_;
};

Vec3f TileRaster::from_corner(const LinearFunction& function) const {
    return {function.x, function.y, function.z + function.x * corner_.x + function.y * corner_.y};
}

HWY_INLINE void TileRaster::for_each_row(const Span& columns, const Span& rows, const Vec3f* edges,
                                         const auto& work) {
    cells_drawn_ += (columns.last - columns.first + 1) * (rows.last - rows.first + 1);
    if (edges == nullptr || columns.last - columns.first < narrow_box) {
        for (int row = rows.first; row <= rows.last; ++row) work(row, columns);
        return;
    }
    for (int top = rows.first; top <= rows.last; top += packet_size) {
        Floats left = static_cast<float>(columns.first);
        Floats right = static_cast<float>(columns.last);
        for (const Vec3f& edge : std::span(edges, 3)) {
            const Floats highest =
                (lane_indices() + static_cast<float>(top + (edge.y > 0 ? 1 : 0))) * edge.y + edge.z;
            const Floats crossing =
                clamped(highest / -(edge.x != 0 ? edge.x : 1e-20F), -2, SampleGrid::max_tile_side + 1);
            left = edge.x >= 0 ? max(left, crossing) : left;
            right = edge.x >= 0 ? right : min(right, crossing);
        }
        const Packet<std::uint32_t> firsts = from_lanes(truncated(left));
        const Packet<std::uint32_t> lasts = from_lanes(truncated(floor(right)));
        for (int i = 0; i < std::min(packet_size, rows.last - top + 1); ++i)
            work(top + i, Span{static_cast<int>(firsts[i]), static_cast<int>(lasts[i])});
    }
}

HWY_INLINE void TileRaster::draw_triangle(const TriangleFunctions& functions, float nearest,
                                          std::uint32_t primitive_id, const Span& columns, const Span& rows) {
    const Ints own = static_cast<int>(primitive_id);
    const float clipped = bins_.nearest;
    // Copies, since the compiler must suppose that writing samples changes anything else.
    SampleLayer& layer = layer_;
    const Floats cell_xs = grid_.xs;
    const Floats cell_ys = grid_.ys;
    for_each_row(columns, rows, functions.data(), [&](int row, const Span& span) {
        const Floats ys = cell_ys + static_cast<float>(row);
        const auto at_left = [&](int i) { return ys * functions[i].y + functions[i].z; };
        const std::array starts{at_left(0), at_left(1), at_left(2), at_left(3)};
        Floats xs = cell_xs + static_cast<float>(span.first);
        for (int column = span.first; column <= span.last; ++column, xs += 1) {
            const auto at = [&](int i) { return xs * functions[i].x + starts[i]; };
            // The depth gradient of a sliver is unreliable, so clamp to the nearest corner.
            const Floats inverse_depth = min(at(3), Floats(nearest));
            depth_test(layer, SampleLayer::index_of(column, row),
                       min(min(at(0), at(1)), min(at(2), clipped - inverse_depth)) >= 0, inverse_depth, own);
        }
    });
}

void TileRaster::draw_small_triangles(const TileEntry& entry, const RasterInstance& instance) {
    const std::array<Projected, 3> corners = instance.project_triangles(entry.primitive);
    const auto placed = [&](int i) { return corners[i].position * (1 / corners[i].w); };
    const Vectors a = placed(0);
    const Vectors b = placed(1);
    const Vectors c = placed(2);
    const CellBoxes boxes = grid_.cells_within(min(a.x, min(b.x, c.x)), min(a.y, min(b.y, c.y)),
                                               max(a.x, max(b.x, c.x)), max(a.y, max(b.y, c.y)));
    const Vec2f origin = corner_;
    const auto in_tile = [&](const Floats& cells, int axis) {
        return from_lanes(truncated(clamped(cells - origin[axis], 0, static_cast<float>(side_ - 1))));
    };
    const std::array limits{in_tile(boxes.left, 0), in_tile(boxes.right, 0), in_tile(boxes.top, 1),
                            in_tile(boxes.bottom, 1)};

    const Vectors normal = (b - a).cross(c - a);
    const Floats winding = choose(normal.z < 0, -1, 1);
    const auto through = [&](const Vectors& point, const Floats& dx, const Floats& dy, const Floats& value) {
        return gathered({dx, dy, value - dx * (point.x - origin.x) - dy * (point.y - origin.y)});
    };
    const auto edge = [&](const Vectors& from, const Vectors& to) {
        const Floats dx = (from.y - to.y) * winding;
        const Floats dy = (to.x - from.x) * winding;
        return through(from, dx, dy, (abs(dx) + abs(dy)) * grid_.overlap);
    };
    const std::array functions{edge(a, b), edge(b, c), edge(c, a),
                               through(a, -normal.x / normal.z, -normal.y / normal.z, a.z)};
    const Packet<float> nearest = from_lanes(max(a.z, max(b.z, c.z)));
    for (unsigned rest = entry.lanes & bits_of(abs(normal.z) > 1e-12F); rest != 0; rest &= rest - 1) {
        const int lane = std::countr_zero(rest);
        const auto limit = [&](int i) { return static_cast<int>(limits[i][lane]); };
        draw_triangle(
            {functions[0].get(lane), functions[1].get(lane), functions[2].get(lane), functions[3].get(lane)},
            nearest[lane], instance.first_id + entry.primitive + lane, {limit(0), limit(1)},
            {limit(2), limit(3)});
    }
}

void TileRaster::draw_large_triangle(const TileEntry& entry, const RasterInstance& instance) {
    const std::optional<TriangleSetup> setup =
        RasterInstance::set_up_triangle(instance.project_triangles(entry.primitive), 0, grid_.overlap);
    if (!setup) return;
    draw_triangle({from_corner(setup->edges[0]), from_corner(setup->edges[1]), from_corner(setup->edges[2]),
                   from_corner(setup->inverse_depth)},
                  entry.inverse_depth, instance.first_id + entry.primitive, {entry.first.x, entry.last.x},
                  {entry.first.y, entry.last.y});
}

void TileRaster::draw_particle(const TileEntry& entry, const RasterInstance& instance, const Vec3f* edges,
                               const auto& intersect_shape) {
    const Ints own = static_cast<int>(instance.first_id + entry.primitive);
    const float behind = bins_.view.origin_offset;
    SampleLayer& layer = layer_;
    const float nearest = instance.is_orthographic ? behind - bins_.nearest : 1 / bins_.nearest;
    const glm::mat3 across = instance.is_orthographic ? instance.origins : instance.directions;
    const Vectors fixed = instance.is_orthographic ? instance.directions[2] : instance.origins[2];
    const auto draw_rows = [&](auto is_orthographic) {
        for_each_row(
            {entry.first.x, entry.last.x}, {entry.first.y, entry.last.y}, edges,
            [&](int row, const Span& span) {
                const Vectors start =
                    Vectors(across[1]) * (grid_.ys + static_cast<float>(corner_.y + row)) + across[2];
                Floats xs = grid_.xs + static_cast<float>(corner_.x + span.first);
                for (int column = span.first; column <= span.last; ++column, xs += 1) {
                    const Vectors moving = Vectors(across[0]) * xs + start;
                    const Intersections intersections =
                        is_orthographic ? intersect_shape(moving, fixed) : intersect_shape(fixed, moving);
                    const Floats depth =
                        choose(intersections.entry >= nearest, intersections.entry, intersections.exit);
                    depth_test(layer, SampleLayer::index_of(column, row), depth >= nearest,
                               is_orthographic ? behind - depth : 1 / depth, own);
                }
            });
    };
    if (instance.is_orthographic) {
        draw_rows(std::true_type());
    } else {
        draw_rows(std::false_type());
    }
}

void TileRaster::draw(const TileEntry& entry) {
    const RasterInstance& instance = bins_.instances[entry.instance];

    if (entry.kind == TileEntry::Kind::small_triangles) return draw_small_triangles(entry, instance);
    if (entry.kind == TileEntry::Kind::large_triangle) return draw_large_triangle(entry, instance);
    const auto& geometry = instance.geometry->as<ParticleSet>();
    if (entry.kind == TileEntry::Kind::sphere) {
        const Vec3f centre = geometry.points[entry.primitive];
        const float radius = instance.drawn_radii(centre, geometry.radius_at(entry.primitive))[0];
        return draw_particle(entry, instance, nullptr, [&](const Vectors& origin, const Vectors& direction) {
            return sphere_intersections(origin, direction, centre, radius);
        });
    }
    const Stick stick(geometry, entry.primitive);
    const float radius = geometry.stick_radius;
    std::array<Vec3f, 3> strip{};
    if (entry.last.x - entry.first.x >= narrow_box)
        std::ranges::transform(instance.edges_of_stick(stick, grid_.overlap), strip.begin(),
                               [&](const LinearFunction& edge) { return from_corner(edge); });
    draw_particle(entry, instance, strip.data(), [&](const Vectors& origin, const Vectors& direction) {
        return stick_intersections(origin, direction, stick, radius);
    });
}

HWY_INLINE void TileRaster::prefetch(const TileEntry& entry, bool are_points_due) const {
    const RasterInstance& instance = bins_.instances[entry.instance];
    const auto* mesh = instance.geometry->get_if<TriangleMesh>();
    if (mesh == nullptr) return;
    for (int lane = 0; lane < packet_size; lane += 5) {
        const std::uint32_t index = std::min(entry.primitive + lane, instance.primitives - 1);
        if (!are_points_due) {
            __builtin_prefetch(&mesh->triangles[index]);
            if (grid_.margin > 0 && !mesh->normals.empty()) __builtin_prefetch(&mesh->normal_corners[index]);
            continue;
        }
        for (const std::uint32_t point : mesh->triangles[index]) {
            __builtin_prefetch(&mesh->points[point]);
            if (grid_.margin > 0 && !mesh->normals.empty()) __builtin_prefetch(&mesh->normals[point]);
        }
    }
}

void TileRaster::update_hierarchical_z() {
    const int block_side = 1 << block_shift_;
    for (int block = 0; block < blocks_across * blocks_across; ++block) {
        const glm::ivec2 at(block % blocks_across, block / blocks_across);
        Floats farthest = far_away;
        for (int row = 0; row < block_side; ++row) {
            const int first = SampleLayer::index_of(at.x * block_side, at.y * block_side + row);
            for (int column = 0; column < block_side; ++column)
                farthest = min(farthest, to_lanes(&layer_.inverse_depths[first + column * packet_size]));
        }
        farthest_in_blocks_[at.y][at.x] = hmin(farthest);
    }
    cells_drawn_ = 0;
}

inline bool TileRaster::is_hidden(const TileEntry& entry) const {
    const float inverse_depth = entry.inverse_depth + std::abs(entry.inverse_depth) * 4 * depth_tolerance;
    unsigned open = 0;
    for (int row = entry.first.y >> block_shift_; row <= entry.last.y >> block_shift_; ++row)
        open |= bits_of(to_lanes(farthest_in_blocks_[row].data()) <= inverse_depth);
    return (open & ((2U << (entry.last.x >> block_shift_)) - (1U << (entry.first.x >> block_shift_)))) == 0;
}

TileRaster::TileRaster(const Bins& bins, int tile, SampleLayer& layer, const SampleLayer* behind)
    : bins_(bins),
      grid_(bins.grid),
      layer_(layer),
      corner_(grid_.corner_of(tile)),
      side_(grid_.tile_side),
      block_shift_(std::countr_zero(static_cast<unsigned>(side_ / blocks_across))) {
    for_each_cell(side_, [&](int index) {
        layer.set(index, {0, behind != nullptr ? behind->at(index).inverse_depth : bins.farthest});
    });
    for (Packet<float>& row : farthest_in_blocks_) row.fill(bins.farthest);
}

void TileRaster::draw(std::span<const TileEntry> entries) {
    for (std::size_t i = 0; i < entries.size(); ++i) {
        const TileEntry& entry = entries[i];
        // In order of depth, the entries of a large mesh lie all over memory.
        if (i + 6 < entries.size()) prefetch(entries[i + 6], false);
        if (i + 3 < entries.size()) prefetch(entries[i + 3], true);
        // The update takes about a tenth as long as drawing this many cells.
        if (cells_drawn_ >= side_ * side_) update_hierarchical_z();
        if (!is_hidden(entry)) draw(entry);
    }
}

/// Sorts the samples of `drawn` in among those of the layers. Returns whether any are left in it, which then
/// lie behind them all.
bool insert_samples(SampleLayer& drawn, const TileLayers& layers, int side) {
    bool is_any_left = false;
    for_each_cell(side, [&](int index) {
        VisibilitySamples carried = drawn.at(index);
        if (!carried.any()) return;
        for (const std::unique_ptr<SampleLayer>& layer : layers) {
            const VisibilitySamples held = layer->at(index);
            const LaneMask swap = carried.primitive_ids > 0 &&
                                  (held.primitive_ids == 0 || carried.inverse_depth > held.inverse_depth);
            layer->set(index, {choose(swap, carried.primitive_ids, held.primitive_ids),
                               choose(swap, carried.inverse_depth, held.inverse_depth)});
            carried = {choose(swap, held.primitive_ids, carried.primitive_ids),
                       choose(swap, held.inverse_depth, carried.inverse_depth)};
        }
        drawn.set(index, carried);
        is_any_left = is_any_left || carried.any();
    });
    return is_any_left;
}

}  // namespace

TileLayers draw_tile(const Bins& bins, int tile) {
    std::vector<TileEntry> entries = bins.entries_of(tile);
    if (entries.empty()) return {};
    const auto group_of = [&](const TileEntry& entry) { return bins.instances[entry.instance].group; };
    if (bins.has_groups) std::ranges::stable_sort(entries, {}, group_of);
    auto next = entries.begin();
    const auto draw_group = [&](std::uint32_t group, const SampleLayer* behind) {
        auto layer = std::make_unique_for_overwrite<SampleLayer>();
        const auto first =
            std::exchange(next, std::ranges::upper_bound(next, entries.end(), group, {}, group_of));
        TileRaster(bins, tile, *layer, behind).draw({first, next});
        return layer;
    };
    std::unique_ptr<SampleLayer> solid = draw_group(0, nullptr);
    TileLayers layers;
    while (next != entries.end()) {
        std::unique_ptr<SampleLayer> drawn = draw_group(group_of(*next), solid.get());
        if (insert_samples(*drawn, layers, bins.grid.tile_side) && layers.size() < Surfaces::max_layers)
            layers.push_back(std::move(drawn));
    }
    layers.push_back(std::move(solid));
    return layers;
}

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
