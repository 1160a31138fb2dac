#pragma once

#include <string>

#include "formats/detection/inspection.hpp"

namespace oscar {

// What `oscar inspect` prints.
std::string inspection_as_text(const Inspection& found);
std::string inspection_as_json(const Inspection& found);

}  // namespace oscar
