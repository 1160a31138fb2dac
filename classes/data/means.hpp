#pragma once

#include "base/math.hpp"
#include "classes/data/variable.hpp"
#include "director/values/heap.hpp"

namespace oscar {

// Weighted means. The weights are above 0 and sum to 1.

/// Of numbers, or lists of them. It never lies beyond the least and the greatest, not even by rounding.
Value mean_of_numbers(Heap& heap, std::span<const Weighted> parts);
/// On the sphere, so that between two it turns evenly.
Vec3 mean_direction(std::span<const Weighted> parts);
Quat mean_rotation(std::span<const Weighted> parts);
/// The value with the most weight; in a tie, the later one.
Value most_voted(std::span<const Weighted> parts);

}  // namespace oscar
