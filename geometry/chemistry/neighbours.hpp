#pragma once

// A cell list that finds the particles within a fixed cutoff of a position, across periodic boundaries too.

#include "stage/data/geometry.hpp"

namespace oscar::geometry {

class Neighbours {
public:
    /// Only the particles in `indices` can be found. `geometry` must outlive this object.
    Neighbours(const ParticleSet& geometry, const std::vector<std::uint32_t>& indices, double cutoff);

    /// Calls `visit` with each neighbour's index and squared distance, until it returns false.
    void for_each_near(const Vec3& position, const std::function<bool(std::uint32_t, double)>& visit) const;
    /// Calls `visit` once with each particle that may have an image near the position, until it returns
    /// false.
    void for_each_candidate(const Vec3& position, const std::function<bool(std::uint32_t)>& visit) const;

private:
    void scan_bins(const Vec3& position, const auto& visit) const;

    struct Entry {
        glm::ivec3 bin;
        std::uint32_t index;
    };

    glm::ivec3 bin_of(const Vec3& position) const;
    std::size_t bucket_of(const glm::ivec3& bin) const;

    const ParticleSet& geometry_;
    PeriodicBoundaries boundaries_;
    double cutoff_;
    Vec3 corner_;
    Mat3 to_bins_;
    glm::ivec3 periods_{0};  ///< The number of bins along each axis that wraps.
    // Bins are hashed, so that a stray particle far away costs nothing.
    std::vector<std::uint32_t> starts_;
    std::vector<Entry> entries_;
};

std::vector<std::uint32_t> all_indices(const ParticleSet& geometry);

}  // namespace oscar::geometry
