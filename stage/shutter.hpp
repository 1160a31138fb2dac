#pragma once

#include "stage/timeline.hpp"

namespace oscar {

/// Gives a shot from this timeline its `earlier` moments, if its camera has a shutter and anything moves.
void open_shutter(Shot& shot, const Timeline& timeline);

/// A shot at some share of its shutter's time, with no moments of its own.
Shot shot_within_shutter(const Shot& shot, double share);

}  // namespace oscar
