#pragma once

#include <functional>

#include "renderers/common/scenery.hpp"

namespace oscar {

class GeometryStore;

/// A shot over all the time that its shutter is open, and through all of its lens.
class Exposure {
public:
    Exposure(const Shot& shot, std::span<const GeometryPtr> geometry, GeometryStore& store);

    /// About how many pixels the quickest thing moves.
    double streak() const { return streak_; }
    /// Gives `use` the scenery at a share of the shutter's time. At 1 it is the shot's own.
    void at(double share, const Glance& glance, const std::function<void(const Scenery&)>& use) const;
    /// The mean of as many sharp pictures as its blur needs. `draw` is told whether there will be others, and
    /// then need not smooth its edges.
    Image develop(const std::function<Image(const Scenery&, bool is_one_of_many)>& draw) const;

private:
    double measure_streak() const;
    /// The diameter of the widest circle of blur, in pixels.
    double measure_defocus() const;

    const Shot& shot_;
    std::span<const GeometryPtr> geometry_;
    GeometryStore& store_;
    std::vector<bool> moves_;    ///< For each instance,
    std::vector<bool> deforms_;  ///< and whether its recipe changes.
    double streak_ = 0;
};

}  // namespace oscar
