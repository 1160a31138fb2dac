#pragma once

// Weighted means of a script's values. The weights are above 0 and sum to 1.

#include "base/math.hpp"
#include "classes/data/variable.hpp"
#include "director/values/heap.hpp"

namespace oscar::classes {

/// The mean of numbers, or of lists of them. It is clamped to the inputs' range, against rounding.
Value mean_of_numbers(Heap& heap, std::span<const Weighted> parts);
/// The mean on the sphere, which between two directions is a slerp.
Vec3 mean_direction(std::span<const Weighted> parts);
Quat mean_rotation(std::span<const Weighted> parts);
/// The value with the most weight; in a tie, the later one.
Value most_voted(std::span<const Weighted> parts);

}  // namespace oscar::classes
