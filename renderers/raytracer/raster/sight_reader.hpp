#pragma once

// Turns the rasteriser's visibility samples into the Hits that rays would have found. It caches the last
// instance, so each thread needs its own.

#include "renderers/raytracer/raster/tile_raster.hpp"

namespace oscar {

class SightReader {
public:
    explicit SightReader(const Bins& bins) : bins_(bins) {}

    /// `rays` are the camera rays through the same samples.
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
