#pragma once

// The JSON type of the front ends, and helpers for writing it.

#include <nlohmann/json.hpp>

#include "base/math.hpp"

namespace oscar::app {

using Json = nlohmann::json;

inline Json as_json(const Vec3& vector) {
    return {vector.x, vector.y, vector.z};
}

/// Bytes that are not UTF-8 are replaced, where the library would throw.
inline std::string dumped(const Json& json) {
    return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace oscar::app
