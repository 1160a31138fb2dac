#pragma once

// Turns the records of a version 1 take into those of version 2, bytes to bytes. It knows none of the
// program's types, so it is frozen: no change to a shot calls for a change here.

#include <cstdint>
#include <string>
#include <string_view>

namespace oscar::formats {

/// Which struct of take_schema.hpp some bytes hold.
enum class TakeContent : std::uint8_t { shot, shot_label, geometry, ending };

/// An `Error` if the bytes are cut short or make no sense.
std::string migrate_version1(TakeContent content, std::string_view bytes);

}  // namespace oscar::formats
