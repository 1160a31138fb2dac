#pragma once

// The names of keys, which are the browser's in the studio and in a window alike. A key that types a
// character is named by that character.

#include <optional>
#include <string>
#include <string_view>

namespace oscar::classes {

/// The name of a key that types no character, or of the space bar, from the name that X gives it.
std::optional<std::string> key_named_by_x(std::string_view x_name);
/// Whether a window can report a key of this name.
bool is_key_name(const std::string& name);
/// For a name such as "space" or "Left", the one that was meant.
std::optional<std::string> key_meant_by(const std::string& name);

}  // namespace oscar::classes
