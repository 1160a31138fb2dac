#pragma once

// Motion blur and depth of field: samples a shot over its shutter interval and its lens.

#include <functional>

#include "renderers/common/scenery.hpp"

namespace oscar {

class GeometryStore;

class Exposure {
public:
    Exposure(const Shot& shot, std::span<const GeometryPtr> geometry, GeometryStore& store);

    /// Roughly how far the fastest point moves while the shutter is open.
    double streak() const { return streak_; }
    /// Calls `use` with the scenery at a fraction of the shutter interval. Fraction 1 is the shot's own time.
    void at(double share, const Glance& glance, const std::function<void(const Scenery&)>& use) const;
    /// Averages as many sharp pictures as the blur needs. When `is_multipass` is true, `draw` need not
    /// antialias.
    Image develop(const std::function<Image(const Scenery&, bool is_one_of_many)>& draw) const;

private:
    double measure_streak() const;
    /// The diameter of the widest circle of confusion, in pixels.
    double measure_defocus() const;

    const Shot& shot_;
    std::span<const GeometryPtr> geometry_;
    GeometryStore& store_;
    std::vector<bool> moves_;    ///< Whether each instance changes while the shutter is open.
    std::vector<bool> deforms_;  ///< Whether each instance's recipe changes too.
    double streak_ = 0;
};

}  // namespace oscar
