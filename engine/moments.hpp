#pragma once

// Makes a film true between its scenes' ticks, where slow motion, another frame rate or a shutter looks.

#include <optional>

#include "engine/run.hpp"

namespace oscar::engine {

/// Adds to the reels of a run that has ended each such moment that its films need, by a replay as far as the
/// last of them. With `still_time`, only the film's picture at that time is wanted.
void evaluate_moments(Run& run, std::optional<double> still_time = std::nullopt);

}  // namespace oscar::engine
