#pragma once

// The language server's completions and hover text.

#include "app/common/json.hpp"
#include "base/source.hpp"

namespace oscar::inline director {
class Director;
}

namespace oscar::app {

/// Whether an offset is in a comment or, with `counts_strings`, in a string.
bool is_in_comment_or_string(std::string_view text, std::size_t offset, bool counts_strings);

/// What could stand at an offset, as the protocol's CompletionItems.
Json completions_at(Director& director, const Source& source, std::uint32_t offset);
/// The documentation of the name or selector at an offset, in Markdown. Empty if there is none.
std::string help_at(Director& director, const Source& source, std::uint32_t offset);

}  // namespace oscar::app
