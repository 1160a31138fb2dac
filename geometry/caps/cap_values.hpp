#pragma once

// Carries a surface's values from the rims of its caps to their insides.

#include <functional>

#include "geometry/caps/caps.hpp"

namespace oscar::geometry {

/// Values that are known along the rims.
struct RimValues {
    std::size_t width = 1;
    bool is_discrete = false;
    bool on_triangles = false;
    std::function<double(const EdgeCrossing&, std::size_t component)> at;
};

/// `item_at` gives the field's item for a corner of a triangle. The field must outlive the result.
RimValues rim_values_of(const Field& field,
                        std::function<std::size_t(std::uint32_t triangle, int corner)> item_at);

/// Divides the caps in which any of these vary, and most finely where discrete ones change.
void refine_for(std::span<Cap> caps, std::span<const RimValues> shown);

/// The values at each of the caps' points or triangles. A discrete one is that of the nearest part of the
/// rim. Others are interpolated by mean value coordinates, which are smooth, and exact for a linear field.
std::vector<double> spread_over(std::span<const Cap> caps, const RimValues& values);

}  // namespace oscar::geometry
