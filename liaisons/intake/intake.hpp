#pragma once

#include <string>
#include <vector>

#include "formats/detection/inspection.hpp"

namespace oscar {

class Director;

/// Data files as the command line names them. Which class reads them is told from their content, or else
/// their names.
struct Intake {
    std::vector<std::string> files;
    bool is_growing = false;
    std::vector<std::string> spellings;  ///< Of the files in a script, where those differ from their paths.

    /// A negative step counts from the end.
    Inspection inspect(Director& director, int step) const;
    /// The commented script of a first film.
    std::string script(Director& director) const;
};

/// Whether its name or its content is that of data.
bool seems_to_be_data(const std::string& path);

}  // namespace oscar
