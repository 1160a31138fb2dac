#include "geometry/chemistry/neighbours.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

namespace oscar::geometry {

Neighbours::Neighbours(const ParticleSet& geometry, const std::vector<std::uint32_t>& indices, double cutoff)
    : geometry_(geometry),
      boundaries_(geometry.cell),
      cutoff_(cutoff),
      corner_(geometry.origin),
      to_bins_(1 / std::max(cutoff, 1e-30)) {
    if (boundaries_.is_periodic()) {
        corner_ = geometry.cell->corner;
        const Mat3 rows = glm::transpose(glm::inverse(geometry.cell->edges));
        Mat3 scaled(0);
        for (int axis = 0; axis < 3; ++axis) {
            const double fitting = std::min(1 / (glm::length(rows[axis]) * cutoff), 1e6);
            if (geometry.cell->wraps[axis]) periods_[axis] = fitting >= 1 ? static_cast<int>(fitting) : 1;
            scaled[axis] = rows[axis] * (periods_[axis] > 0 ? periods_[axis] : fitting);
        }
        to_bins_ = glm::transpose(scaled);
    }
    starts_.resize(std::bit_ceil(2 * indices.size() + 1) + 1);
    std::vector<Entry> unsorted(indices.size());
    for (std::size_t i = 0; i < indices.size(); ++i) {
        unsorted[i] = {bin_of(geometry.position(indices[i])), indices[i]};
        ++starts_[bucket_of(unsorted[i].bin)];
    }
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    entries_.resize(indices.size());
    for (auto entry = unsorted.rbegin(); entry != unsorted.rend(); ++entry)
        entries_[--starts_[bucket_of(entry->bin)]] = *entry;
}

glm::ivec3 Neighbours::bin_of(const Vec3& position) const {
    const Vec3 exact = glm::floor(to_bins_ * (position - corner_));
    glm::ivec3 bin(0);
    for (int axis = 0; axis < 3; ++axis) {
        bin[axis] = exact[axis] > -1e9 ? static_cast<int>(std::min(exact[axis], 1e9)) : -1'000'000'000;
        if (periods_[axis] > 0) bin[axis] = (bin[axis] % periods_[axis] + periods_[axis]) % periods_[axis];
    }
    return bin;
}

std::size_t Neighbours::bucket_of(const glm::ivec3& bin) const {
    const glm::uvec3 bits(bin);
    return (bits.x + bits.y * 2'654'435'761U + bits.z * 805'459'861U) & (starts_.size() - 2);
}

void Neighbours::scan_bins(const Vec3& position, const auto& visit) const {
    const glm::ivec3 middle = bin_of(position);
    glm::ivec3 counts(3);  // with fewer bins than that, none must come twice
    for (int axis = 0; axis < 3; ++axis) counts[axis] = periods_[axis] > 0 ? std::min(periods_[axis], 3) : 3;
    for (int near = 0; near < counts.x * counts.y * counts.z; ++near) {
        glm::ivec3 bin =
            middle - 1 +
            glm::ivec3(near % counts.x, near / counts.x % counts.y, near / (counts.x * counts.y));
        for (int axis = 0; axis < 3; ++axis) {
            if (periods_[axis] > 0)
                bin[axis] +=
                    bin[axis] < 0 ? periods_[axis] : (bin[axis] >= periods_[axis] ? -periods_[axis] : 0);
        }
        const std::size_t bucket = bucket_of(bin);
        for (std::uint32_t i = starts_[bucket]; i < starts_[bucket + 1]; ++i) {
            if (entries_[i].bin == bin && !visit(entries_[i].index)) return;
        }
    }
}

void Neighbours::for_each_near(const Vec3& position,
                               const std::function<bool(std::uint32_t, double)>& visit) const {
    scan_bins(position, [&](std::uint32_t index) {
        const Vec3 step = boundaries_.minimum_image(geometry_.position(index) - position);
        const double squared = glm::dot(step, step);
        return !(squared <= cutoff_ * cutoff_) || visit(index, squared);
    });
}

void Neighbours::for_each_candidate(const Vec3& position,
                                    const std::function<bool(std::uint32_t)>& visit) const {
    scan_bins(position, visit);
}

std::vector<std::uint32_t> all_indices(const ParticleSet& geometry) {
    std::vector<std::uint32_t> indices(geometry.points.size());
    std::iota(indices.begin(), indices.end(), 0);
    return indices;
}

}  // namespace oscar::geometry
