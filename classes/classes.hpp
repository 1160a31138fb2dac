#pragma once

// The entry points of classes/: declaring the built-in classes, and the warnings at a script's end.

#include <memory>

namespace oscar::inline base {
struct Source;
}

namespace oscar::inline director {
class Director;
}

namespace oscar::classes {

/// Declares the language's root classes and functions, and every class in this folder. They need the services
/// that the engine's Run provides.
void declare_classes(Director& director);

/// Warns of what a finished script made and never used.
void warn_of_unused(Director& director);
/// Warns if a script that has made a film ends by changing what would have been in it.
void warn_of_late_changes(Director& director, const std::shared_ptr<const Source>& script);

}  // namespace oscar::classes
