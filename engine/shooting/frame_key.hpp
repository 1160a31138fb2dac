#pragma once

// The key under which the frame clerk keeps a shot's 3D picture.

#include <string>
#include <vector>

#include "frameclerk/film_record.hpp"
#include "stage/shot.hpp"

namespace oscar::geometry {
class GeometryStore;
}

namespace oscar::engine {

/// Hashes everything that determines the picture: the renderer's input, with each recipe replaced by the hash
/// of its data, and the versions of the renderer and of OSCAR. The shot's time, identities and overlays are
/// left out. Given both, it fills in `fingerprint` and adds the first few actors' names to `names`.
Digest frame_key(Shot shot, geometry::GeometryStore& geometry, const std::string& renderer_version,
                 frameclerk::ShotFingerprint* fingerprint = nullptr,
                 std::vector<std::string>* names = nullptr);

}  // namespace oscar::engine
