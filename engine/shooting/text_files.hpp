#pragma once

// Writes the files of the script's own renderers, from the text that their scenes have left in the reels.

#include <span>

#include "base/notices.hpp"
#include "engine/shooting/options.hpp"
#include "stage/film_results.hpp"

namespace oscar::engine {

/// Scenes that name one file follow each other in it.
void write_text_exports(std::span<const Reel> reels, Notices& notices, ShootingObserver& observer);

}  // namespace oscar::engine
