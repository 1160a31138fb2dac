#pragma once

// Data files as the command line names them, to inspect or to write a starter script for. The class that
// reads them is chosen by their content, or else by their names.

#include <string>
#include <vector>

#include "formats/detection/inspection.hpp"

namespace oscar::inline director {
class Director;
}

namespace oscar::liaisons {

struct InputFiles {
    std::vector<std::string> files;
    bool is_growing = false;
    std::vector<std::string> script_names;  ///< The names to write in a script, if not the paths.

    /// A negative step counts from the end.
    formats::Inspection inspect(Director& director, int step) const;
    /// The commented script of a first film.
    std::string script(Director& director) const;
};

/// Whether the path's name or content marks it as data rather than a script.
bool seems_to_be_data(const std::string& path);

}  // namespace oscar::liaisons
