#pragma once

// Geometry that is kept on disk. The cache's bytes follow `Geometry` as it is, since another build never
// reads them. Takes must last, so they have a schema of their own, in formats/takes/.

#include <optional>
#include <string>
#include <string_view>

#include "stage/data/geometry.hpp"

namespace oscar::geometry {

template <class Array>
std::string_view bytes_of_array(const Array& items) {
    return {reinterpret_cast<const char*>(items.data()), items.size() * sizeof(typename Array::value_type)};
}

template <class T>
SharedArray<T> array_from_bytes(std::string_view bytes) {
    std::vector<T> items(bytes.size() / sizeof(T));
    bytes.copy(reinterpret_cast<char*>(items.data()), items.size() * sizeof(T));
    return items;
}

/// Packs all of a geometry for the cache. Gives nothing if it has cells or a texture.
std::optional<std::string> pack_geometry(const Geometry& geometry);
Geometry unpack_geometry(std::string_view packed);

/// Blends two geometries of a take, if their points can be matched. Otherwise returns `from`.
Geometry blend_stored(const Geometry& from, const Geometry& to, double fraction);

}  // namespace oscar::geometry
