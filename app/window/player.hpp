#pragma once

#include "engine/shooting/filming.hpp"

namespace oscar {

/// Plays the film in a window until that is closed, with the camera in the user's hands.
void play_in_window(const Filming& filming, const Cut& cut);

}  // namespace oscar
