#pragma once

#include "app/json.hpp"
#include "base/source.hpp"

namespace oscar {

class Director;

/// What could stand at an offset, as the protocol's CompletionItems.
Json completions_at(Director& director, const Source& source, std::uint32_t offset);
/// The reference's words on the name or the selector there, in Markdown. Empty if it has none.
std::string help_at(Director& director, const Source& source, std::uint32_t offset);

}  // namespace oscar
