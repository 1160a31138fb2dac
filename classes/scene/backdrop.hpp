#pragma once

// A scene's `background_image`, which is a picture or a video.

#include "director/convert.hpp"
#include "stage/shot.hpp"

namespace oscar::classes {

class Scene;

/// Opens the file, even if it was opened before. Throws if it is neither a picture nor a video.
void open_backdrop(Director& director, const FileName& name);
bool has_video_backdrop(const Scene& scene);
/// Gives the shot the scene's backdrop, if it has one. The shot's `background` then says what overlays must
/// stand out from.
void add_backdrop(const Scene& scene, Shot& shot);

}  // namespace oscar::classes
