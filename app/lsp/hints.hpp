#pragma once

#include "app/common/json.hpp"
#include "base/source.hpp"

namespace oscar {

class Director;

/// Whether an offset is in a comment, or in a string if those count.
bool is_in_prose(std::string_view text, std::size_t offset, bool counts_strings);

/// What could stand at an offset, as the protocol's CompletionItems.
Json completions_at(Director& director, const Source& source, std::uint32_t offset);
/// The reference's words on the name or the selector there, in Markdown. Empty if it has none.
std::string help_at(Director& director, const Source& source, std::uint32_t offset);

}  // namespace oscar
