#pragma once

// Loading VTK, FFmpeg and Pango takes far longer than most scripts run. So the files that use them are built
// into libraries of their own (see `oscar_late_library` in CMakeLists.txt), loaded when they are first
// called. They lie in a folder lib/oscar on the run path of the file that holds this code.

#include <string_view>

namespace oscar::inline base {

/// Beside the definition of a function in a late library: lets the program find it.
#define OSCAR_LATE_EXPORT(function)                                                         \
    extern "C" [[gnu::visibility("default")]] const decltype(&(function)) oscar_##function; \
    const decltype(&(function)) oscar_##function = function

/// Loads the library if necessary, and gives the function, ready to call.
#define OSCAR_LATE(library, function) \
    (*static_cast<const decltype(&(function))*>(::oscar::late_symbol(library, #function)))

/// Looks up what `OSCAR_LATE_EXPORT` has exported for a function, whose name may be qualified.
/// Throws if the library cannot be loaded. Safe for many threads.
const void* late_symbol(const char* library, std::string_view function);

/// Throws if the library cannot be loaded.
void load_late_library(const char* library);

/// The folder that holds the late libraries. Empty if there is none.
const char* late_library_folder();

}  // namespace oscar::inline base
