#pragma once

// Defines top-level variables, applying the command line's `-D` overrides.

#include "director/globals.hpp"

namespace oscar::inline director {

class Director;

/// A top-level `let`. A `-D` of the same name wins over `value`.
void define_variable(Director& director, Global& global, const Value& value);

}  // namespace oscar::inline director
