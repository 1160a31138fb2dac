#pragma once

// Takes shots apart, so that two of one scene can be compared and combined part by part.

#include <set>

#include "stage/shot.hpp"

namespace oscar::inline stage {

struct ShotPart {
    /// The first three belong to an instance. `setting` is the background, the fog and the ambient light.
    enum class Kind : std::uint8_t { pose, geometry, material, camera, light, overlay, setting };

    Kind kind = Kind::setting;
    Identity identity = 0;

    auto operator<=>(const ShotPart&) const = default;
};
using ShotParts = std::set<ShotPart>;

/// The parts that both shots have, and that differ. Poses and cameras may differ by rounding errors.
ShotParts differing_parts(const Shot& a, const Shot& b);

/// Gives `shot` the parts of `from` that are listed and that both have.
void copy_parts(Shot& shot, const Shot& from, const ShotParts& parts);

/// Adds to the listed poses and cameras of `shot` a fraction of the way from `before` to `after`.
void add_motion(Shot& shot, const Shot& before, const Shot& after, double fraction, const ShotParts& parts);

}  // namespace oscar::inline stage
