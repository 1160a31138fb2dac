#include "renderers/volumes/bricks.hpp"

#include <numeric>

#include "base/for_each_index.hpp"
#include "base/interrupt.hpp"

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {

namespace {

constexpr double bricks_along_longest_side = 64;
constexpr double min_bricks_along_a_side = 8;
constexpr float max_brick_optical_depth = 4;
constexpr std::size_t max_voxels_to_cut = 1 << 18;
constexpr int max_clearance = 12;

/// A packet of consecutive values. Those beyond the last repeat it.
HWY_INLINE Floats values_from(const Voxels& voxels, std::size_t first) {
    if (first + packet_size <= voxels.items.size()) return to_lanes(voxels.items.data() + first);
    return Floats([&](int lane) { return voxels.items[std::min(first + lane, voxels.items.size() - 1)]; });
}

/// Adds to `sums` the extinction of each cell of a row: the mean over the values between its corners.
void add_row(const Voxels& voxels, const TransferTable& table, std::size_t first, std::vector<float>& sums) {
    for (std::size_t x = 0; x < sums.size(); x += packet_size) {
        Floats low = values_from(voxels, first + x);
        Floats high = low;
        LaneMask are_known = are_numbers(low);
        for (std::size_t i = 1; i < 8 && !voxels.are_labels; ++i) {
            const Floats corner =
                values_from(voxels, first + x + i % 2 + i / 2 % 2 * voxels.row() + i / 4 * voxels.slice());
            low = min(low, corner);
            high = max(high, corner);
            are_known = are_known && are_numbers(corner);
        }
        low = table.place_of(low);
        high = table.place_of(high);
        if (table.are_clear(low, high)) continue;
        const Floats mean = TransferTable::between(table.sample(low), table.sample(high)).extinction;
        (to_lanes(&sums[x]) + choose(are_known, mean, 0)).store(&sums[x]);
    }
}

Lattice<float> mean_extinctions(const Voxels& voxels, const TransferTable& table, const glm::ivec3& side,
                                float limit) {
    const glm::ivec3 cells = voxels.cells();
    Lattice<float> bricks{(cells + side - 1) / side, {}};
    Buffer<float> means(bricks.slice() * bricks.counts.z);
    for_each_index(bricks.counts.z, [&](std::size_t layer) {
        check_interrupt();
        std::vector<float> sums((voxels.row() + packet_size - 1) / packet_size * packet_size);
        for (glm::ivec3 brick(0, 0, layer); brick.y < bricks.counts.y; ++brick.y) {
            const glm::ivec3 first = glm::ivec3(0, brick.y, brick.z) * side;
            const glm::ivec3 extent = glm::min(side, cells - first);
            std::ranges::fill(sums, 0.0F);
            for (int i = 0; i < extent.y * extent.z; ++i)
                add_row(voxels, table, voxels.index_of(0, first.y + i % extent.y, first.z + i / extent.y),
                        sums);
            for (brick.x = 0; brick.x < bricks.counts.x; ++brick.x) {
                const int left = brick.x * side.x;
                const int width = std::min(side.x, cells.x - left);
                const float sum = std::accumulate(sums.begin() + left, sums.begin() + left + width, 0.0F);
                means[bricks.index_of(brick.x, brick.y, brick.z)] =
                    std::min(sum / static_cast<float>(width * extent.y * extent.z), limit);
            }
        }
    });
    bricks.items = std::move(means);
    return bricks;
}

/// Lowers each of `to` to what it is by way of the clearance in `from`, which is `apart` bricks off.
void reach_from(const std::uint8_t* from, std::span<std::uint8_t> to, std::uint8_t apart) {
    for (std::size_t i = 0; i < to.size(); ++i) {
        const std::uint8_t own = to[i];
        const std::uint8_t other = from[i] > apart ? from[i] : apart;
        to[i] = own < other ? own : other;
    }
}

/// A distance transform, one axis at a time.
std::vector<std::uint8_t> clearances_of(const Lattice<float>& bricks) {
    std::vector<std::uint8_t> found(bricks.items.size());
    std::ranges::transform(bricks.items, found.begin(),
                           [](float mean) { return mean > 0 ? 0 : max_clearance; });
    std::size_t stride = 1;
    for (int axis = 0; axis < 3; stride *= bricks.counts[axis++]) {
        const std::vector<std::uint8_t> before = found;
        const std::size_t length = stride * bricks.counts[axis];
        for (std::size_t first = 0; first < found.size(); first += length) {
            for (int apart = 1; apart < std::min(max_clearance, bricks.counts[axis]); ++apart) {
                const std::size_t shift = apart * stride;
                reach_from(&before[first + shift], {&found[first], length - shift}, apart);
                reach_from(&before[first], {&found[first + shift], length - shift}, apart);
            }
        }
    }
    return found;
}

/// Sweeps light from one face of the bricks to the other, spreading it as it goes, and adds to `sums` what
/// arrives at each.
void sweep_sky(const Bricks& bricks, int axis, bool is_backwards, std::vector<float>& sums) {
    const Lattice<float>& grid = bricks.extinctions;
    const std::array strides{std::size_t{1}, grid.row(), grid.slice()};
    const int across = axis == 0 ? 1 : 0;
    const int down = axis == 2 ? 1 : 2;
    // The sheet has a border of open sky.
    const std::size_t width = grid.counts[across] + 2 + packet_size;
    std::vector<float> light(width * (grid.counts[down] + 2), 1.0F);
    std::vector<float> passed = light;
    for (int step = 0; step < grid.counts[axis]; ++step) {
        const std::size_t layer = (is_backwards ? grid.counts[axis] - 1 - step : step) * strides[axis];
        for (int y = 0; y < grid.counts[down]; ++y) {
            for (int x = 0; x < grid.counts[across]; x += packet_size) {
                const std::size_t at = (y + 1) * width + x + 1;
                const auto three = [&](std::size_t middle) {
                    return to_lanes(&light[middle - 1]) + to_lanes(&light[middle]) +
                           to_lanes(&light[middle + 1]);
                };
                const Floats arriving = (three(at - width) + three(at) + three(at + width)) * (1.0F / 9);
                const Packet<float> each = from_lanes(arriving);
                const int count = std::min(packet_size, grid.counts[across] - x);
                Packet<float> extinctions{};
                for (int lane = 0; lane < count; ++lane) {
                    const std::size_t index = layer + y * strides[down] + (x + lane) * strides[across];
                    sums[index] += each[lane];
                    extinctions[lane] = grid.items[index];
                }
                const Floats left =
                    arriving * transmittance_of(to_lanes(extinctions.data()) * bricks.size[axis]);
                choose(lane_numbers() < count, max(left, 1e-6F), 1).store(&passed[at]);
            }
        }
        light.swap(passed);
    }
}

}  // namespace

Bricks::Bricks(const Voxels& voxels, const Vec3& spacing, const TransferTable& table) {
    const Vec3 sides = spacing * Vec3(voxels.cells());
    const double longest = std::max({sides.x, sides.y, sides.z});
    const Vec3 cells_in_brick =
        glm::min(sides / min_bricks_along_a_side, longest / bricks_along_longest_side) / spacing;
    // A cell that is larger than a brick is cut up, since only a part of it may show. That takes a copy,
    // so a large grid is left as it is.
    const glm::ivec3 cuts =
        glm::clamp(glm::ivec3(1.0 / cells_in_brick), 1, voxels.items.size() > max_voxels_to_cut ? 1 : 64);
    const glm::ivec3 side = glm::max(glm::ivec3(cells_in_brick + 0.75), 1);
    per_cell = Vec3f(cuts) / Vec3f(side);
    size = Vec3f(spacing) / per_cell;
    extinctions = mean_extinctions(voxels.refined(cuts), table, side,
                                   max_brick_optical_depth / std::min({size.x, size.y, size.z}));
    clearances = {extinctions.counts, clearances_of(extinctions)};
    for (int z = 0; z < clearances.counts.z; ++z) {
        for (int y = 0; y < clearances.counts.y; ++y) {
            const std::span row(clearances.items.data() + clearances.index_of(0, y, z), clearances.row());
            const auto first = std::ranges::find(row, 0);
            if (first == row.end()) continue;
            filled.add(Vec3(first - row.begin(), y, z));
            filled.add(Vec3(row.rend() - std::find(row.rbegin(), row.rend(), 0), y + 1, z + 1));
        }
    }
}

std::vector<std::uint8_t> Bricks::sky_visibility() const {
    std::array<std::vector<float>, 3> sums;
    for_each_index(3, [&](std::size_t axis) {
        sums[axis].resize(extinctions.items.size());
        for (const bool is_backwards : {false, true})
            sweep_sky(*this, static_cast<int>(axis), is_backwards, sums[axis]);
    });
    // A surface in the open is reached from three of the six sides.
    std::vector<std::uint8_t> open(extinctions.items.size());
    for (std::size_t i = 0; i < open.size(); ++i)
        open[i] = static_cast<std::uint8_t>(std::min((sums[0][i] + sums[1][i] + sums[2][i]) * 85, 255.0F));
    return open;
}

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
