#pragma once

// Formats what `oscar inspect` prints, as text or as JSON.

#include <string>

#include "formats/detection/inspection.hpp"

namespace oscar::app {

std::string inspection_as_text(const formats::Inspection& found);
std::string inspection_as_json(const formats::Inspection& found);

}  // namespace oscar::app
