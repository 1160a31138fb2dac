#include "formats/particles/dcd_positions.hpp"

#include <array>
#include <cstring>
#include <numeric>

#include "formats/particles/dialects.hpp"
#include "formats/particles/text_blocks.hpp"

namespace oscar::formats {
namespace {

constexpr std::size_t atoms_per_block = 1 << 16;

/// Calls `visit` with the index and the position of each atom of a block.
void for_each_position(const DcdPositions& positions, Block block, const auto& visit) {
    const auto visit_all = [&, axes = positions.axes](const auto& in_order) {
        const auto number = [&](int axis, std::size_t atom) {
            std::uint32_t bits = 0;
            std::memcpy(&bits, axes[axis].data() + atom * sizeof bits, sizeof bits);
            return std::bit_cast<float>(in_order(bits));
        };
        for (std::size_t i = block.begin; i < block.end; ++i)
            visit(i, Vec3f(number(0, i), number(1, i), number(2, i)));
    };
    if (positions.is_big_endian) {
        visit_all([](std::uint32_t bits) { return __builtin_bswap32(bits); });
    } else {
        visit_all([](std::uint32_t bits) { return bits; });
    }
    for (const std::string_view axis : positions.axes)
        release_part(axis.substr(block.begin * sizeof(float), block.size() * sizeof(float)), 3 * axis.size());
}

Buffer<Vec3f> interleaved(const DcdPositions& positions) {
    Buffer<Vec3f> points(positions.size());
    const auto copy_block = [&](Block block) {
        for_each_position(positions, block,
                          [all = points.data()](std::size_t i, const Vec3f& point) { all[i] = point; });
    };
    for_each_block(points.size(), copy_block, atoms_per_block);
    return points;
}

bool are_finite(std::span<const Vec3f> points) {
    const auto* const numbers = reinterpret_cast<const float*>(points.data());
    // Times 0, only an infinity or NaN is not 0.
    const auto sum_block = [&](Block block) {
        std::array<float, 16> sums{};  // side by side, so that the compiler may use vectors
        std::size_t i = block.begin;
        for (; i + sums.size() <= block.end; i += sums.size()) {
#pragma GCC unroll 16
            for (std::size_t lane = 0; lane < sums.size(); ++lane) sums[lane] += numbers[i + lane] * 0;
        }
        float rest = 0;
        for (; i < block.end; ++i) rest += numbers[i] * 0;
        return std::accumulate(sums.begin(), sums.end(), rest);
    };
    return std::ranges::all_of(map_blocks(3 * points.size(), sum_block, 3 * atoms_per_block),
                               [](float sum) { return sum == 0; });
}

PointSet with_origin(Buffer<Vec3f> points, const Extent& extent) {
    const PointSet view{.points = {points, nullptr}};
    if (!are_finite(points)) check_finite_positions(view, extent);
    // A few atoms mostly show that the step lies round (0, 0, 0).
    Bounds sample;
    for (std::size_t i = 0; i < points.size(); i += points.size() / 64 + 1) sample.add(points[i]);
    const Vec3 origin = needs_no_origin(sample) ? Vec3(0) : origin_for(view.bounds());
    if (origin != Vec3(0))
        for_each_item(points.size(), [&](std::size_t i) { points[i] = Vec3(points[i]) - origin; });
    return {origin, std::move(points)};
}

}  // namespace

Bounds DcdPositions::bounds_after(const Mat3& matrix) const {
    const auto measure = [&](Block block) {
        Bounds own;
        for_each_position(*this, block,
                          [&](std::size_t /*atom*/, const Vec3f& point) { own.add(matrix * Vec3(point)); });
        return own;
    };
    Bounds all;
    for (const Bounds& own : map_blocks(size(), measure, atoms_per_block)) all.add(own);
    return all;
}

PointSet DcdPositions::points(const Extent& extent) const {
    return with_origin(interleaved(*this), extent);
}

PointSet DcdPositions::points_with(const DcdPositions& others, std::span<const std::uint32_t> indices,
                                   const Extent& extent) const {
    Buffer<Vec3f> all = interleaved(*this);
    // In order, since a damaged list may name an atom twice.
    for_each_position(others, {0, others.size(), 0},
                      [&](std::size_t i, const Vec3f& point) { all[indices[i]] = point; });
    return with_origin(std::move(all), extent);
}

}  // namespace oscar::formats
