#pragma once

// Formats what `oscar inspect` prints, as text or as JSON.

#include <string>

#include "formats/detection/inspection.hpp"

namespace oscar {

std::string inspection_as_text(const Inspection& found);
std::string inspection_as_json(const Inspection& found);

}  // namespace oscar
