#pragma once

#include "recorder/recorder.hpp"

namespace oscar {

/// H.264 (x264 veryfast, CRF 18) in limited-range BT.709 yuv420p, at a constant rate, with the index at the
/// front. An odd side is made even by repeating the last row or column.
std::unique_ptr<Recorder> open_mp4_recorder(const Recording& recording, Notices& notices);

}  // namespace oscar
