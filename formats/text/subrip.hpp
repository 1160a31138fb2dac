#pragma once

// Reads SubRip (.srt) subtitles.

#include "stage/soundtrack.hpp"

namespace oscar::formats {

/// The subtitles of an .srt file, without its tags for italics and the like.
std::vector<Subtitle> read_subrip(const std::string& path);
/// `path` is used only in error messages.
std::vector<Subtitle> parse_subrip(std::string bytes, const std::string& path);

}  // namespace oscar::formats
