#include "renderers/raster/bins.hpp"

#include <oneapi/tbb/parallel_for.h>

#include <atomic>
#include <numeric>
#include <set>
#include <utility>

#include "base/interrupt.hpp"

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {
namespace {

/// In cells. Up to this size, floats place a triangle's edges well enough.
constexpr float max_small_triangle = 96;

struct Box {
    glm::ivec2 first;
    glm::ivec2 last;
};

/// The boxes of a packet, to be read a lane at a time.
struct LaneBoxes {
    explicit LaneBoxes(const CellBoxes& boxes) {
        truncated(boxes.left).store(left.data());
        truncated(boxes.top).store(top.data());
        truncated(boxes.right).store(right.data());
        truncated(boxes.bottom).store(bottom.data());
    }
    Box operator[](int lane) const { return {{left[lane], top[lane]}, {right[lane], bottom[lane]}}; }

    Packet<int> left;
    Packet<int> top;
    Packet<int> right;
    Packet<int> bottom;
};

Box bounding_box(const CellBoxes& boxes, const LaneMask& lanes) {
    return {{hmin(choose(lanes, boxes.left, far_away)), hmin(choose(lanes, boxes.top, far_away))},
            {hmax(choose(lanes, boxes.right, -far_away)), hmax(choose(lanes, boxes.bottom, -far_away))}};
}

double max_in(const Box& box, const LinearFunction& slope) {
    return slope.z + slope.x * (slope.x > 0 ? box.last.x + 1 : box.first.x) +
           slope.y * (slope.y > 0 ? box.last.y + 1 : box.first.y);
}

bool overlaps(const Box& box, const EdgeFunctions& sides) {
    return std::ranges::all_of(sides, [&](const LinearFunction& side) { return max_in(box, side) >= 0; });
}

/// The screen bounds of a packet of spheres.
struct ProjectedSpheres {
    Floats left;
    Floats top;
    Floats right;
    Floats bottom;
    Floats inverse_depth;
    LaneMask are_finite;                  ///< A NaN sphere would seem to surround the camera.
    std::array<LaneMask, 5> are_outside;  ///< For each side of the picture, and for behind the camera.
};

ProjectedSpheres project_spheres(const RasterInstance& instance, const SampleGrid& grid,
                                 const Vectors& centres, const Floats& radii) {
    const Projected middle = instance.project(centres);
    const auto gradient = [&](int row) {
        return Vectors(Vec3f(instance.projection[0][row], instance.projection[1][row],
                             instance.projection[2][row])) *
               radii;
    };
    const auto length = [](const Vectors& vectors) { return sqrt(vectors.dot(vectors)); };
    const Vectors of_w = gradient(3);
    const Floats depth = length(of_w);
    const LaneMask is_in_front = middle.w > depth * 1.001F;
    const Floats square = (middle.w - depth) * (middle.w + depth);
    ProjectedSpheres discs;
    discs.inverse_depth =
        choose(is_in_front, (middle.position.z + length(gradient(2))) / (middle.w - depth), far_away);
    discs.are_finite = abs(middle.w) + radii < far_away && radii > 0;
    discs.are_outside[4] = middle.w < -depth;
    for (int axis = 0; axis < 2; ++axis) {
        // Find the two lines of the picture whose planes are tangent to the sphere.
        const Floats centre = middle.position[axis] / middle.w;
        const Vectors own = gradient(axis);
        const Vectors aside = own - of_w * centre;
        const Floats lean = aside.dot(of_w);
        const Floats half = sqrt(lean * lean + square * aside.dot(aside)) * 1.001F;
        (axis == 0 ? discs.left : discs.top) = choose(is_in_front, centre - (lean + half) / square, -1e9F);
        (axis == 0 ? discs.right : discs.bottom) = choose(is_in_front, centre - (lean - half) / square, 1e9F);
        const auto side = static_cast<float>(grid.cells[axis] + grid.margin);
        const auto margin = static_cast<float>(grid.margin);
        discs.are_outside[2 * axis] =
            middle.position[axis] + margin * middle.w < -length(own + of_w * Floats(margin));
        discs.are_outside[2 * axis + 1] =
            middle.position[axis] - side * middle.w > length(own - of_w * Floats(side));
    }
    return discs;
}

/// The cells that the hull of two spheres may cover.
CellBoxes cells_between(const ProjectedSpheres& a, const ProjectedSpheres& b, const SampleGrid& grid) {
    CellBoxes boxes = grid.cells_within(min(a.left, b.left), min(a.top, b.top), max(a.right, b.right),
                                        max(a.bottom, b.bottom));
    boxes.are_visible = boxes.are_visible && a.are_finite && b.are_finite;
    for (std::size_t i = 0; i < a.are_outside.size(); ++i)
        boxes.are_visible = boxes.are_visible && !(a.are_outside[i] && b.are_outside[i]);
    return boxes;
}

/// Makes the entries of packets of primitives.
class Binner {
public:
    explicit Binner(const Bins& bins) : bins_(bins), grid_(bins.grid) {}

    /// Bins up to a packet of primitives of one kind, from `first` and before `end`. Returns how many.
    std::uint32_t add_packet(std::uint32_t instance, std::uint32_t first, std::uint32_t end) {
        const Geometry& geometry = *bins_.instances[instance].geometry;
        const bool are_spheres = geometry.is<ParticleSet>() && first < geometry.common().points.size();
        if (are_spheres) end = std::min<std::size_t>(end, geometry.common().points.size());
        const std::uint32_t count = std::min<std::uint32_t>(end - first, packet_size);
        const TileEntry packet{.instance = instance, .primitive = first};
        const LaneMask lanes = lane_indices() < static_cast<float>(count);
        if (geometry.is<TriangleMesh>()) {
            add_triangles(packet, lanes);
        } else {
            add_particles(packet, lanes, are_spheres);
        }
        return count;
    }

    std::vector<TileEntry> entries;
    std::vector<std::uint32_t> tiles;  ///< The tile of each entry.

private:
    /// Divides by multiplying, which is exact for any cell of a picture.
    glm::ivec2 tile_of(const glm::ivec2& cell) const {
        return {cell.x * per_stride_ >> 32, cell.y * per_stride_ >> 32};
    }

    /// Gives `work` each tile that a box reaches into, and the part of the box that is in it.
    void for_each_tile(const Box& box, const auto& work) const {
        const glm::ivec2 first = tile_of(glm::max(box.first - grid_.margin, 0));
        const glm::ivec2 last = glm::min(tile_of(box.last + grid_.margin), grid_.tiles - 1);
        for (glm::ivec2 tile = first; tile.y <= last.y; ++tile.y) {
            for (tile.x = first.x; tile.x <= last.x; ++tile.x) {
                const glm::ivec2 corner = tile * grid_.stride() - grid_.margin;
                work(tile,
                     Box{glm::max(box.first, corner), glm::min(box.last, corner + (grid_.tile_side - 1))});
            }
        }
    }

    void add(TileEntry entry, const glm::ivec2& tile, const Box& part) {
        const glm::ivec2 corner = tile * grid_.stride() - grid_.margin;
        entry.first = part.first - corner;
        entry.last = part.last - corner;
        entries.push_back(entry);
        tiles.push_back(tile.y * grid_.tiles.x + tile.x);
    }

    void add_triangles(TileEntry entry, LaneMask lanes) {
        const std::array<Projected, 3> corners =
            bins_.instances[entry.instance].project_triangles(entry.primitive);
        const Vectors a = corners[0].position * (1 / corners[0].w);
        const Vectors b = corners[1].position * (1 / corners[1].w);
        const Vectors c = corners[2].position * (1 / corners[2].w);
        const LaneMask in_front = min(corners[0].w, min(corners[1].w, corners[2].w)) > 1e-12F;
        const auto lowest = [&](int axis) {
            return choose(in_front, min(a[axis], min(b[axis], c[axis])), -1e9F);
        };
        const auto highest = [&](int axis) {
            return choose(in_front, max(a[axis], max(b[axis], c[axis])), 1e9F);
        };
        const CellBoxes boxes = grid_.cells_within(lowest(0), lowest(1), highest(0), highest(1));
        const Floats inverse_depth = highest(2);
        // The sum is NaN if any corner is.
        lanes = lanes && boxes.are_visible && inverse_depth > bins_.farthest &&
                abs(corners[0].w + corners[1].w + corners[2].w) < far_away &&
                max(corners[0].w, max(corners[1].w, corners[2].w)) > 0;
        const LaneMask are_large = max(highest(0) - lowest(0), highest(1) - lowest(1)) > max_small_triangle;
        for (unsigned rest = bits_of(lanes && are_large); rest != 0; rest &= rest - 1) {
            const int lane = std::countr_zero(rest);
            add_large_triangle({inverse_depth[lane], entry.instance, entry.primitive + lane,
                                TileEntry::Kind::large_triangle},
                               LaneBoxes(boxes)[lane],
                               RasterInstance::set_up_triangle(corners, lane, grid_.overlap));
        }
        lanes = lanes && !are_large;
        if (none_of(lanes)) return;

        entry.inverse_depth = hmax(choose(lanes, inverse_depth, -far_away));
        const Box all = bounding_box(boxes, lanes);
        const glm::ivec2 sides = all.last - all.first;
        if (sides.x + sides.y < 4 * grid_.tile_side) return add_small_triangles(entry, boxes, lanes, all);
        // Neighbours in a file need not be neighbours in space.
        for (unsigned rest = bits_of(lanes); rest != 0; rest &= rest - 1) {
            const int lane = std::countr_zero(rest);
            entry.inverse_depth = inverse_depth[lane];
            add_small_triangles(entry, boxes, lane_indices() == static_cast<float>(lane),
                                LaneBoxes(boxes)[lane]);
        }
    }

    void add_small_triangles(TileEntry entry, const CellBoxes& boxes, const LaneMask& lanes, const Box& all) {
        for_each_tile(all, [&](const glm::ivec2& tile, const Box& part) {
            const Vec2f first = part.first;
            const Vec2f last = part.last;
            entry.lanes = bits_of(lanes && boxes.right >= first.x && boxes.left <= last.x &&
                                  boxes.bottom >= first.y && boxes.top <= last.y);
            if (entry.lanes != 0) add(entry, tile, part);
        });
    }

    void add_large_triangle(const TileEntry& whole, const Box& box,
                            const std::optional<TriangleSetup>& setup) {
        if (!setup) return;
        for_each_tile(box, [&](const glm::ivec2& tile, const Box& part) {
            if (!overlaps(part, setup->edges)) return;
            TileEntry entry = whole;
            entry.inverse_depth =
                static_cast<float>(std::min<double>(whole.inverse_depth, max_in(part, setup->inverse_depth)));
            add(entry, tile, part);
        });
    }

    void add_particles(const TileEntry& packet, const LaneMask& lanes, bool are_spheres) {
        const RasterInstance& instance = bins_.instances[packet.instance];
        const auto& geometry = instance.geometry->as<ParticleSet>();
        const std::span<const Vec3f> points = geometry.points;
        const int first = static_cast<int>(packet.primitive - (are_spheres ? 0 : geometry.points.size()));
        const LaneIndices items(first + truncated(choose(lanes, lane_indices(), 0)));
        const auto discs_at = [&](int end) {
            return project_spheres(instance, grid_, items.end(*geometry.bonds, end).gather(points),
                                   geometry.stick_radius);
        };
        const auto spheres = [&] {
            const Vectors centres = items.gather(points);
            const Floats radii =
                !geometry.radii.empty() ? items.gather(geometry.radii.data()) : geometry.radius;
            return project_spheres(instance, grid_, centres, instance.drawn_radii(centres, radii));
        };
        const ProjectedSpheres one = are_spheres ? spheres() : discs_at(0);
        const ProjectedSpheres other = are_spheres ? one : discs_at(1);
        const CellBoxes boxes = cells_between(one, other, grid_);
        const LaneBoxes each_box(boxes);
        const Floats inverse_depth = max(one.inverse_depth, other.inverse_depth);
        const Packet<float> each_depth = from_lanes(inverse_depth);
        for (unsigned rest = bits_of(lanes && boxes.are_visible && inverse_depth > bins_.farthest); rest != 0;
             rest &= rest - 1) {
            const int lane = std::countr_zero(rest);
            const TileEntry entry{each_depth[lane], packet.instance, packet.primitive + lane,
                                  are_spheres ? TileEntry::Kind::sphere : TileEntry::Kind::stick};
            const Box box = each_box[lane];
            const glm::ivec2 sides = box.last - box.first;
            if (are_spheres || sides.x + sides.y < 2 * grid_.tile_side) {
                for_each_tile(box, [&](const glm::ivec2& tile, const Box& part) { add(entry, tile, part); });
                continue;
            }
            const EdgeFunctions strip =
                instance.edges_of_stick(Stick(geometry, entry.primitive), grid_.overlap);
            for_each_tile(box, [&](const glm::ivec2& tile, const Box& part) {
                if (overlaps(part, strip)) add(entry, tile, part);
            });
        }
    }

    const Bins& bins_;
    const SampleGrid& grid_;
    std::int64_t per_stride_ = (std::int64_t{1} << 32) / grid_.stride() + 1;
};

bool may_be_in_view(const RasterInstance& instance, const Bounds& bounds, const SampleGrid& grid) {
    const ProjectedSpheres disc =
        project_spheres(instance, grid, Vec3f(bounds.centre()), static_cast<float>(bounds.radius()) * 1.001F);
    return std::ranges::none_of(disc.are_outside, [](const LaneMask& lanes) { return any_of(lanes); });
}

/// A stable counting sort. Returns the offset at which each key starts, then the total.
std::vector<std::uint32_t> sort_by_keys(std::vector<TileEntry>& entries,
                                        const std::vector<std::uint32_t>& keys, std::size_t key_count) {
    std::vector<std::uint32_t> starts(key_count + 2);
    for (const std::uint32_t key : keys) ++starts[key + 2];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    std::vector<TileEntry> sorted(entries.size());
    for (std::size_t i = 0; i < keys.size(); ++i) sorted[starts[keys[i] + 1]++] = entries[i];
    entries = std::move(sorted);
    starts.pop_back();
    return starts;
}

}  // namespace

Bins::Bins(const View& from, const SampleGrid& samples) : view(from), grid(samples) {
    const auto inverse_depth_at = [&](double depth) {
        return static_cast<float>(view.is_orthographic ? -std::min<double>(depth, far_away)
                                                       : 1 / std::clamp<double>(depth, 1e-20, far_away));
    };
    farthest = inverse_depth_at(view.depths.high);
    nearest = inverse_depth_at(view.depths.low);
}

std::optional<Bins> Bins::of(const Surfaces& surfaces, const View& view, const SampleGrid& grid,
                             std::span<const std::uint32_t> groups) {
    if (surfaces.world.traces_every_ray) return std::nullopt;
    const Scenery& scenery = surfaces.scenery;
    Bins bins(view, grid);
    // A ray costs as much as several primitives, and so does each primitive's part in building a BVH.
    double budget = 6.0 * scenery.shot.settings.size.width * scenery.shot.settings.size.height + 1e5;
    std::set<const Geometry*> geometries;
    std::uint64_t total = 0;
    std::uint64_t particles = 0;
    for (std::uint32_t instance_id = 0; instance_id < scenery.instances.size(); ++instance_id) {
        if (groups[instance_id] == left_out) continue;
        RasterInstance instance(scenery, instance_id, view, grid);
        if (geometries.insert(instance.geometry).second) budget += 3.0 * instance.primitives;
        if (!may_be_in_view(instance, surfaces.bounds(instance_id), grid)) continue;
        instance.group = groups[instance_id];
        bins.has_groups = bins.has_groups || instance.group != 0;
        instance.first_id = first_id + total;
        total += instance.primitives;
        if (instance.geometry->is<ParticleSet>()) particles += instance.primitives;
        bins.instances.push_back(instance);
    }
    // An entry for each of more particles would take more memory than they do.
    constexpr std::uint64_t max_particles = 1 << 24;
    if (static_cast<double>(total) > std::min(budget, 1e9) || particles > max_particles) return std::nullopt;

    // The runs do not depend on the number of threads, since they decide which triangles share a packet.
    constexpr std::uint64_t min_batch_size = 8192;
    constexpr std::uint64_t max_batches = 64;
    bins.batches_.resize(std::min(total / min_batch_size + 1, max_batches));
    std::atomic<std::uint64_t> entry_count = 0;
    const auto is_over_budget = [&] { return static_cast<double>(entry_count) > budget; };
    tbb::parallel_for(std::size_t{0}, bins.batches_.size(), [&](std::size_t run) {
        check_interrupt();
        const auto start_of = [&](std::size_t i) { return first_id + total * i / bins.batches_.size(); };
        Binner binner(bins);
        std::size_t counted = 0;
        for (std::uint32_t primitive_id = start_of(run), end = start_of(run + 1);
             primitive_id < end && !is_over_budget();) {
            const RasterInstance& instance = bins.instance_with(primitive_id);
            primitive_id +=
                binner.add_packet(&instance - bins.instances.data(), primitive_id - instance.first_id,
                                  std::min(end - instance.first_id, instance.primitives));
            if (binner.entries.size() > counted + min_batch_size || primitive_id == end)
                entry_count += binner.entries.size() - std::exchange(counted, binner.entries.size());
        }
        bins.batches_[run].starts = sort_by_keys(binner.entries, binner.tiles, grid.tile_count());
        bins.batches_[run].entries = std::move(binner.entries);
    });
    return is_over_budget() ? std::nullopt : std::optional(std::move(bins));
}

const RasterInstance& Bins::instance_with(std::uint32_t primitive_id) const {
    return *(std::ranges::upper_bound(instances, primitive_id, {}, &RasterInstance::first_id) - 1);
}

std::vector<TileEntry> Bins::entries_of(int tile) const {
    std::vector<TileEntry> entries;
    for (const Batch& batch : batches_)
        entries.insert(entries.end(), batch.entries.begin() + batch.starts[tile],
                       batch.entries.begin() + batch.starts[tile + 1]);
    if (entries.size() < 2) return entries;

    // What reaches the camera comes first, and does not stretch the scale.
    constexpr float at_the_camera = 1e8F;
    float low = at_the_camera;
    float high = -far_away;
    for (const TileEntry& entry : entries) {
        low = std::min(low, entry.inverse_depth);
        high = std::max(high, entry.inverse_depth < at_the_camera ? entry.inverse_depth : high);
    }
    if (!(high > low)) return entries;
    const std::size_t levels = std::min<std::size_t>(2 * entries.size(), 256);
    const float scale = static_cast<float>(levels - 1) / std::max(high - low, 1e-20F);
    std::vector<std::uint32_t> keys(entries.size());
    for (std::size_t i = 0; i < keys.size(); ++i)
        keys[i] = static_cast<int>(std::max(high - entries[i].inverse_depth, 0.0F) * scale);
    sort_by_keys(entries, keys, levels);
    return entries;
}

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
