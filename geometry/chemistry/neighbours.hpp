#pragma once

// A cell list that finds the particles within a fixed cutoff of a position, across periodic boundaries too.

#include "base/buffer.hpp"
#include "stage/data/geometry.hpp"

namespace oscar::geometry {

class Neighbours {
public:
    struct Entry {
        glm::ivec3 bin;
        std::uint32_t index;
        Vec3f point;  ///< A copy, since neighbours in space may lie far apart in the file.
    };

    /// Only the particles in `indices` can be found.
    Neighbours(const ParticleSet& geometry, std::span<const std::uint32_t> indices, double cutoff);

    /// Calls `visit` with each neighbour's index and squared distance, until it returns false.
    void for_each_near(const Vec3& position, const std::function<bool(std::uint32_t, double)>& visit) const;

    /// The particles bin by bin, which is the quickest order to search round all of them.
    std::span<const Entry> entries() const { return entries_; }
    /// Calls `visit` once with each entry that may have an image near a bin.
    void for_each_candidate(const glm::ivec3& middle, const auto& visit) const {
        const Adjacent xs = adjacent(middle.x, 0);
        const Adjacent ys = adjacent(middle.y, 1);
        const Adjacent zs = adjacent(middle.z, 2);
        for (int z = 0; z < zs.count; ++z) {
            for (int y = 0; y < ys.count; ++y) scan_row(xs, ys.bins[y], zs.bins[z], visit);
        }
    }

private:
    /// A bin and those on either side along one axis, as far as they exist and differ.
    struct Adjacent {
        std::array<int, 3> bins{};
        int count = 0;
    };

    Adjacent adjacent(int middle, int axis) const {
        if (middle > low_[axis] && middle < high_[axis]) return {{middle - 1, middle, middle + 1}, 3};
        return adjacent_at_edge(middle, axis);
    }
    Adjacent adjacent_at_edge(int middle, int axis) const;

    void scan_row(const Adjacent& xs, int y, int z, const auto& visit) const {
        const auto scan = [&](int x, std::uint32_t first, std::uint32_t width) {
            for (std::uint32_t i = starts_[first], end = starts_[first + width]; i < end; ++i) {
                const glm::ivec3& bin = entries_[i].bin;
                if (bin.y == y && bin.z == z && static_cast<std::uint32_t>(bin.x - x) < width)
                    visit(entries_[i]);
            }
        };
        const std::uint32_t first = bucket_of({xs.bins[0], y, z});
        if (xs.count == 3 && xs.bins[2] == xs.bins[0] + 2 && first + 3 < starts_.size())
            return scan(xs.bins[0], first, 3);
        for (int x = 0; x < xs.count; ++x) scan(xs.bins[x], bucket_of({xs.bins[x], y, z}), 1);
    }

    void choose_bins(const std::optional<PeriodicCell>& cell);
    /// Returns the number of buckets.
    std::size_t choose_buckets(const ParticleSet& geometry, std::span<const std::uint32_t> indices);
    glm::ivec3 bin_of(const Vec3& position) const;
    std::uint32_t bucket_of(const glm::ivec3& bin) const {
        const glm::uvec3 bits(bin - low_);
        return (bits.x + bits.y * strides_.x + bits.z * strides_.y) & mask_;
    }

    Vec3 origin_;
    PeriodicBoundaries boundaries_;
    double cutoff_;
    Vec3 corner_;
    Mat3 to_bins_;
    glm::ivec3 periods_{0};  ///< The number of bins along each axis that wraps.
    glm::ivec3 low_{0};      ///< The first bin and the last that may hold anything.
    glm::ivec3 high_{0};
    // Where most bins are empty, they are hashed into buckets, so that a stray particle far away costs
    // nothing.
    glm::uvec2 strides_{2'654'435'761U, 805'459'861U};
    std::uint32_t mask_ = ~0U;
    Buffer<std::uint32_t> starts_;
    Buffer<Entry> entries_;
};

std::vector<std::uint32_t> all_indices(const ParticleSet& geometry);

}  // namespace oscar::geometry
