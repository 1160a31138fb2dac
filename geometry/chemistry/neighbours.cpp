#include "geometry/chemistry/neighbours.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "geometry/chemistry/key_groups.hpp"

namespace oscar::geometry {

Neighbours::Neighbours(const ParticleSet& geometry, std::span<const std::uint32_t> indices, double cutoff)
    : origin_(geometry.origin),
      boundaries_(geometry.cell),
      cutoff_(cutoff),
      corner_(geometry.origin),
      to_bins_(1 / std::max(cutoff, 1e-30)) {
    choose_bins(geometry.cell);
    const std::size_t bucket_count = choose_buckets(geometry, indices);
    KeyGroups buckets = grouped_by_key(indices.size(), bucket_count, [&](std::size_t i) {
        return bucket_of(bin_of(geometry.position(indices[i])));
    });
    starts_ = std::move(buckets.starts);
    entries_.resize(indices.size());
    for_each_block(indices.size(), [&](Block block) {
        // Short loops let the processor wait for many distant items at once.
        const std::span<Entry> own = std::span(entries_).subspan(block.begin, block.size());
        for (std::size_t i = 0; i < own.size(); ++i) own[i].index = indices[buckets.items[block.begin + i]];
        for (Entry& entry : own) entry.point = geometry.points[entry.index];
        for (Entry& entry : own) entry.bin = bin_of(origin_ + Vec3(entry.point));
    });
}

void Neighbours::choose_bins(const std::optional<PeriodicCell>& cell) {
    if (!boundaries_.is_periodic()) return;
    corner_ = cell->corner;
    const Mat3 rows = glm::transpose(glm::inverse(cell->edges));
    Mat3 scaled(0);
    for (int axis = 0; axis < 3; ++axis) {
        const double fitting = std::min(1 / (glm::length(rows[axis]) * cutoff_), 1e6);
        if (cell->wraps[axis]) periods_[axis] = fitting >= 1 ? static_cast<int>(fitting) : 1;
        scaled[axis] = rows[axis] * (periods_[axis] > 0 ? periods_[axis] : fitting);
    }
    to_bins_ = glm::transpose(scaled);
}

std::size_t Neighbours::choose_buckets(const ParticleSet& geometry, std::span<const std::uint32_t> indices) {
    const auto measure = [&](Block block) {
        Bounds own;
        for (std::size_t i = block.begin; i < block.end; ++i) own.add(bin_of(geometry.position(indices[i])));
        return own;
    };
    Bounds bins;
    for (const Bounds& own : map_blocks(indices.size(), measure)) bins.add(own);
    if (bins.empty()) return 1;
    low_ = bins.low;
    high_ = bins.high;
    const Vec3 counts = bins.high - bins.low + 1.0;
    if (const double all = counts.x * counts.y * counts.z; all <= 8.0 * static_cast<double>(indices.size())) {
        strides_ = {counts.x, counts.x * counts.y};
        return static_cast<std::size_t>(all);
    }
    mask_ = static_cast<std::uint32_t>(std::bit_ceil(2 * indices.size()) - 1);
    return std::size_t{mask_} + 1;
}

glm::ivec3 Neighbours::bin_of(const Vec3& position) const {
    const auto along = [](double exact, int period) {
        const double bounded = std::min(1e9, std::max(-1e9, exact));
        const int whole = static_cast<int>(bounded);
        const int bin = whole - (whole > bounded ? 1 : 0);
        return period == 0 || (bin >= 0 && bin < period) ? bin : (bin % period + period) % period;
    };
    const Vec3 exact = to_bins_ * (position - corner_);
    return {along(exact.x, periods_.x), along(exact.y, periods_.y), along(exact.z, periods_.z)};
}

Neighbours::Adjacent Neighbours::adjacent_at_edge(int middle, int axis) const {
    const int period = periods_[axis];
    Adjacent found;
    for (int step = 0; step < (period > 0 ? std::min(period, 3) : 3); ++step) {
        const int bin = period > 0 ? (middle - 1 + step + period) % period : middle - 1 + step;
        if (bin >= low_[axis] && bin <= high_[axis]) found.bins[found.count++] = bin;
    }
    return found;
}

void Neighbours::for_each_near(const Vec3& position,
                               const std::function<bool(std::uint32_t, double)>& visit) const {
    bool goes_on = true;
    for_each_candidate(bin_of(position), [&](const Entry& entry) {
        if (!goes_on) return;
        const Vec3 step = boundaries_.minimum_image(origin_ + Vec3(entry.point) - position);
        if (const double squared = glm::dot(step, step); squared <= cutoff_ * cutoff_)
            goes_on = visit(entry.index, squared);
    });
}

std::vector<std::uint32_t> all_indices(const ParticleSet& geometry) {
    std::vector<std::uint32_t> indices(geometry.points.size());
    std::iota(indices.begin(), indices.end(), 0);
    return indices;
}

}  // namespace oscar::geometry
