#pragma once

// The only place where a take meets `Geometry`: it turns one into a `StoredGeometry`, and back.

#include <functional>
#include <string>
#include <string_view>

#include "formats/takes/take_schema.hpp"

namespace oscar::formats {

/// Passes each array's bytes to `store_array`, which returns their hash.
StoredGeometry store_geometry(const Geometry& geometry,
                              const std::function<Digest(std::string_view)>& store_array);
/// Throws if the stored arrays are inconsistent.
Geometry restore_geometry(const StoredGeometry& stored,
                          const std::function<std::string(const Digest&)>& load_bytes);

}  // namespace oscar::formats
