#pragma once

#include "recorder/recorder.hpp"

namespace oscar {

/// One PNG for each frame, numbered from 0 where the name has a field such as `%05d`. Frames that an earlier,
/// longer film left behind are removed.
std::unique_ptr<Recorder> open_png_recorder(const Recording& recording);

}  // namespace oscar
