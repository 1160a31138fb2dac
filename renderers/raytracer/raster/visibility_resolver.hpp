#pragma once

// Turns the rasteriser's visibility samples into the Hits that rays would have found. It caches the last
// instance, so each thread needs its own.

#include "renderers/raytracer/raster/tile_raster.hpp"

namespace oscar::renderers {

class VisibilityResolver {
public:
    explicit VisibilityResolver(const Bins& bins) : bins_(bins) {}

    /// `rays` are the camera rays through the same samples.
    Hits hits_of(const VisibilitySamples& visibility, const Rays& rays);
    /// Whether the samples of a pixel see more than one smooth surface.
    bool is_mixed(const VisibilitySamples& visibility) {
        return any_of(visibility.primitive_ids != visibility.primitive_ids[0]) &&
               !is_one_smooth_surface(visibility);
    }

private:
    bool is_one_smooth_surface(const VisibilitySamples& visibility);
    const RasterInstance& instance_with(std::uint32_t primitive_id);

    const Bins& bins_;
    const RasterInstance* last_ = nullptr;
};

}  // namespace oscar::renderers
