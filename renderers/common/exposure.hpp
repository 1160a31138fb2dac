#pragma once

// Motion blur and depth of field: samples a shot over its shutter interval and its lens.

#include <functional>

#include "renderers/common/scenery.hpp"

namespace oscar::geometry {
class GeometryStore;
}

namespace oscar::renderers {

/// Less motion or defocus than this, in pixels, cannot be seen.
inline constexpr double min_motion = 0.3;
inline constexpr double min_defocus = 0.5;

class Exposure {
public:
    /// The shot and its geometry at one time while the shutter is open.
    struct Moment {
        Shot shot;
        std::vector<GeometryPtr> geometry;
    };

    Exposure(const Shot& shot, std::span<const GeometryPtr> geometry, geometry::GeometryStore& store);

    /// Roughly how far the fastest point moves while the shutter is open.
    double motion_in_pixels() const { return motion_in_pixels_; }
    /// The diameter of the widest circle of confusion, in pixels.
    double measure_defocus() const;
    const Shot& shot() const { return shot_; }

    Moment moment_at(double fraction) const;
    /// The shot must outlive the scenery.
    Scenery scenery_of(const Shot& shot, std::span<const GeometryPtr> geometry,
                       const LensSample& lens_sample) const;
    /// Calls `use` with the scenery at a fraction of the shutter interval. Fraction 1 is the shot's own time.
    void with_scenery_at(double fraction, const LensSample& lens_sample,
                         const std::function<void(const Scenery&)>& use) const;
    /// Averages as many sharp pictures as the blur needs, for a renderer that gives no depths. When
    /// `is_multipass` is true, `draw` need not antialias.
    Image integrate(const std::function<Image(const Scenery&, bool is_multipass)>& draw) const;

private:
    double measure_motion() const;

    const Shot& shot_;
    std::span<const GeometryPtr> geometry_;
    geometry::GeometryStore& store_;
    std::vector<bool> moves_;    ///< Whether each instance changes while the shutter is open.
    std::vector<bool> deforms_;  ///< Whether each instance's recipe changes too.
    double motion_in_pixels_ = 0;
};

}  // namespace oscar::renderers
