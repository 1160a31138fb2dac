#pragma once

// Converts byte offsets and paths to and from the Language Server Protocol's positions and URIs. The protocol
// counts lines from 0, and columns in UTF-16 units.

#include "app/common/json.hpp"
#include "base/source.hpp"

namespace oscar::app {

Json range_of(std::string_view text, Span span);
std::uint32_t offset_of(std::string_view text, const Json& position);
/// What an error's caret underlines.
Span span_of(std::string_view text, const Location& location);

std::string path_of_uri(const std::string& uri);
std::string uri_of_path(const std::string& path);

}  // namespace oscar::app
