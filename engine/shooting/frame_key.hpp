#pragma once

// The key under which the frame clerk keeps a shot's 3D picture.

#include <string>
#include <vector>

#include "frameclerk/film_record.hpp"
#include "stage/shot.hpp"

namespace oscar {

class GeometryStore;

/// Hashes all that decides the picture: what the renderer receives, with each recipe as the bytes of the data
/// that it uses, and the versions of the renderer and of OSCAR. The shot's time, its identities and its
/// overlays play no part. With `traits` to fill in, `names` gains the names of the first actors.
Digest frame_key(Shot shot, GeometryStore& geometry, const std::string& renderer_version,
                 Traits* traits = nullptr, std::vector<std::string>* names = nullptr);

}  // namespace oscar
