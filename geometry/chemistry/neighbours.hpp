#pragma once

#include "stage/data/geometry.hpp"

namespace oscar {

/// Finds which of some points lie near a place, through periodic walls too.
class Neighbours {
public:
    /// `places` are those of `geometry`'s points that can be found. It outlives this.
    Neighbours(const ParticleSet& geometry, const std::vector<std::uint32_t>& places, double reach);

    /// Calls `visit` with each one's place and squared distance, until that gives false.
    void for_each_near(const Vec3& position, const std::function<bool(std::uint32_t, double)>& visit) const;

private:
    struct Entry {
        glm::ivec3 bin;
        std::uint32_t place;
    };

    glm::ivec3 bin_of(const Vec3& position) const;
    std::size_t bucket_of(const glm::ivec3& bin) const;

    const ParticleSet& geometry_;
    Walls walls_;
    double reach_;
    Vec3 corner_;
    Mat3 to_bins_;
    glm::ivec3 periods_{0};  ///< The number of bins along each axis that wraps.
    // Bins are hashed, so that a stray particle far away costs nothing.
    std::vector<std::uint32_t> starts_;
    std::vector<Entry> entries_;
};

std::vector<std::uint32_t> all_places(const ParticleSet& geometry);

}  // namespace oscar
