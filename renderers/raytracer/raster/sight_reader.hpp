#pragma once

#include "renderers/raytracer/raster/tile_raster.hpp"

namespace oscar {

/// Tells what samples see, as a ray would have found it. It remembers the last figure, so it serves one
/// thread.
class SightReader {
public:
    explicit SightReader(const Bins& bins) : bins_(bins) {}

    /// `rays` are the samples' own.
    Hits hits_of(const Sights& sights, const Rays& rays);
    /// Whether the samples of a pixel see more than one smooth surface.
    bool is_mixed(const Sights& sights) {
        return any_of(sights.numbers != sights.numbers[0]) && !is_one_smooth_surface(sights);
    }

private:
    bool is_one_smooth_surface(const Sights& sights);
    const Figure& figure_with(std::uint32_t number);

    const Bins& bins_;
    const Figure* last_ = nullptr;
};

}  // namespace oscar
