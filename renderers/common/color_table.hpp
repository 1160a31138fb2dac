#pragma once

// A colour map as a lookup table of linear colours.

#include <algorithm>
#include <cmath>
#include <span>

#include "stage/color/color.hpp"

namespace oscar::renderers {

class ColorTable {
public:
    /// A fraction no farther than this outside 0 to 1 still counts as inside the range.
    static constexpr double tolerance = 1e-6;

    explicit ColorTable(const ColorMap& map) : map_(&map) {
        // Every stop falls on a table entry, so categories get their colours exactly.
        const std::size_t spans = std::max<std::size_t>(map.stops.size() - 1, 1);
        const std::size_t count = map.bands > 0 ? map.bands : 2 * spans * (1 + 511 / spans) + 1;
        for (std::size_t step = 0; step < count; ++step) {
            const auto index = static_cast<double>(step);
            colors_.push_back(map.at_fraction(map.bands > 0 ? (index + 0.5) / map.bands
                                                            : index / static_cast<double>(count - 1))
                                  .linear());
        }
        for (const Color& color :
             {map.below.value_or(map.at_fraction(0)), map.above.value_or(map.at_fraction(1)), map.missing})
            colors_.push_back(color.linear());
    }

    const ColorMap& map() const { return *map_; }
    /// `steps()` colours evenly spaced over the range, then the colours for below, above and missing.
    std::span<const Vec3f> colors() const { return colors_; }
    std::size_t steps() const { return colors_.size() - 3; }

    const Vec3f& at_value(float value) const { return at_fraction(map_->fraction_of(value)); }
    const Vec3f& at_fraction(double fraction) const {
        const std::size_t count = steps();
        if (!(fraction >= -tolerance && fraction <= 1 + tolerance))
            return colors_[count + (std::isnan(fraction) ? 2 : (fraction > 0 ? 1 : 0))];
        const double step = map_->bands > 0 ? fraction * static_cast<double>(count)
                                            : fraction * static_cast<double>(count - 1) + 0.5;
        return colors_[std::min(static_cast<std::size_t>(std::max(step, 0.0)), count - 1)];
    }

private:
    const ColorMap* map_;
    std::vector<Vec3f> colors_;
};

}  // namespace oscar::renderers
