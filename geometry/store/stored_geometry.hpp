#pragma once

#include <functional>
#include <string>

#include "base/hash.hpp"
#include "stage/data/geometry.hpp"

namespace oscar {

/// What renderers need of it, and what blends two steps. Its arrays go to `keep_array`, and only their hashes
/// into the result, so that steps share those that are the same.
std::string store_geometry(const Geometry& geometry,
                           const std::function<Digest(std::string_view)>& keep_array);
/// An error if its arrays do not fit together.
Geometry restore_geometry(std::string_view stored, const std::function<std::string(const Digest&)>& array_of);

/// All of it, for the cache. Nothing if it has cells or a texture.
std::optional<std::string> pack_geometry(const Geometry& geometry);
Geometry unpack_geometry(std::string_view packed);

/// Two that are one thing at two times move evenly. Otherwise the first holds.
Geometry blend_stored(const Geometry& from, const Geometry& to, double fraction);

}  // namespace oscar
