#pragma once

// `--window`: plays a film on the screen, and lets the user move the camera.

#include "app/common/front_end_options.hpp"
#include "app/common/terminal.hpp"
#include "recorder/cut.hpp"

namespace oscar::geometry {
class GeometryStore;
}

namespace oscar::app {

/// Returns when the window is closed.
void play_in_window(const recorder::Cut& cut, geometry::GeometryStore& geometry, Notices& notices,
                    const FrontEndOptions& options, Console& console);

}  // namespace oscar::app
