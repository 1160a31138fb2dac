#include "geometry/chemistry/point_clusters.hpp"

#include <array>
#include <bit>
#include <cmath>

// The points are sorted into the cells of a grid, and a cell that has too many gets a grid of its own.

namespace oscar::geometry {
namespace {

/// A grid of nearly cubic cells, which come from halving the longest side again and again.
class MortonGrid {
public:
    MortonGrid(const Bounds& bounds, unsigned halvings) : low_(bounds.low) {
        Vec3 sides = bounds.high - bounds.low;
        for (unsigned bit = halvings; bit-- > 0;) {
            const int axis = sides.x >= std::max(sides.y, sides.z) ? 0 : (sides.y >= sides.z ? 1 : 2);
            sides[axis] /= 2;
            std::vector<std::uint32_t> halves;
            for (const std::uint32_t code : codes_[axis])
                halves.insert(halves.end(), {code, code | 1U << bit});
            codes_[axis] = std::move(halves);
        }
        cells_per_length_ = 1.0 / glm::max(sides, 1e-300);
    }

    std::uint32_t cell_of(const Vec3f& point) const {
        const Vec3 place = (Vec3(point) - low_) * cells_per_length_;
        return code_of(place.x, codes_[0]) | code_of(place.y, codes_[1]) | code_of(place.z, codes_[2]);
    }

private:
    static std::uint32_t code_of(double place, const std::vector<std::uint32_t>& codes) {
        return codes[static_cast<int>(std::min<double>(std::ssize(codes) - 1, std::max(0.0, place)))];
    }

    Vec3 low_;
    Vec3 cells_per_length_;
    std::array<std::vector<std::uint32_t>, 3> codes_{
        {{0}, {0}, {0}}};  ///< Each axis's bits of a cell's number.
};

class ClusterSorter {
public:
    ClusterSorter(std::span<const Vec3f> points, std::size_t size, std::span<std::uint32_t> order)
        : points_(points), size_(size), order_(order) {}

    /// Sorts a range of the order, and adds to `starts` where its clusters start.
    void split(std::uint32_t begin, std::uint32_t end, Buffer<std::uint32_t>& starts) const {
        const std::span<std::uint32_t> items = order_.subspan(begin, end - begin);
        const Bounds bounds = items.size() > 4 * size_ ? bounds_of(items) : Bounds();
        if (!std::isnormal(bounds.radius())) {
            for (std::size_t at = begin; at < end; at += 4 * size_) starts.push_back(at);
            return;
        }
        const Buffer<std::uint32_t> cells = sort_by_cell(items, bounds);
        const auto split_cells = [&](Block block) {
            Buffer<std::uint32_t> own;
            for (std::size_t cell = block.begin; cell < block.end; ++cell)
                split(begin + cells[cell], begin + cells[cell + 1], own);
            return own;
        };
        for (const Buffer<std::uint32_t>& own : map_blocks(cells.size() - 1, split_cells, 1024))
            starts.insert(starts.end(), own.begin(), own.end());
    }

private:
    Bounds bounds_of(std::span<const std::uint32_t> items) const {
        const auto measure = [&](Block block) {
            Bounds own;
            for (std::size_t i = block.begin; i < block.end; ++i) own.add(points_[items[i]]);
            return own;
        };
        Bounds all;
        for (const Bounds& own : map_blocks(items.size(), measure)) all.add(own);
        return all;
    }

    /// Returns where each cell starts.
    Buffer<std::uint32_t> sort_by_cell(std::span<std::uint32_t> items, const Bounds& bounds) const {
        const unsigned halvings = std::bit_width(items.size() / size_) - 1;
        const MortonGrid grid(bounds, halvings);
        KeyGroups cells = grouped_by_key(items.size(), std::size_t{1} << halvings,
                                         [&](std::size_t i) { return grid.cell_of(points_[items[i]]); });
        // The whole order is still 0, 1, 2 and so on.
        if (items.size() < order_.size())
            for_each_item(items.size(), [&](std::size_t i) { cells.items[i] = items[cells.items[i]]; });
        for_each_item(items.size(), [&](std::size_t i) { items[i] = cells.items[i]; });
        return std::move(cells.starts);
    }

    std::span<const Vec3f> points_;
    std::size_t size_;
    std::span<std::uint32_t> order_;
};

}  // namespace

KeyGroups clusters_of(std::span<const Vec3f> points, std::size_t size) {
    const auto count = static_cast<std::uint32_t>(points.size());
    KeyGroups clusters{Buffer<std::uint32_t>(count)};
    for_each_item(count, [&](std::size_t i) { clusters.items[i] = static_cast<std::uint32_t>(i); });
    ClusterSorter(points, size, clusters.items).split(0, count, clusters.starts);
    clusters.starts.push_back(count);
    return clusters;
}

}  // namespace oscar::geometry
