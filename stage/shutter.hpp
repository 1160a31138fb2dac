#pragma once

// Motion blur: records how a shot changes while its camera's shutter is open, and samples it in that
// interval.

#include "stage/timeline.hpp"

namespace oscar::inline stage {

/// The times at which a shot's shutter samples the scene, from its opening. Between two of them, motion
/// counts as uniform. Empty if the shot is sharp.
std::vector<double> shutter_sample_times(const Shot& shot, const Timeline& timeline);

/// Fills the `shutter_samples` of a shot from this timeline, if its camera has a shutter and anything moves.
void add_shutter_samples(Shot& shot, const Timeline& timeline);

/// The shot as it is at a fraction of the shutter interval, with no shutter samples of its own.
Shot shot_within_shutter(const Shot& shot, double fraction);

}  // namespace oscar::inline stage
