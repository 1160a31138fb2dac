#include "app/command_line/arguments/version.hpp"

#include "base/text.hpp"
#include "base/vector_targets.hpp"

namespace oscar::app {

const char* program_version() {
    return OSCAR_VERSION;
}

std::string version_report() {
    std::string report = "oscar " OSCAR_VERSION "\nBuilt with:\n  ";
    for (const char letter : std::string_view(OSCAR_LIBRARIES))
        report += letter == ',' ? "\n  " : std::string(1, letter);
    report += "\nVectors: " + vector_target() + " (of " + joined(vector_targets()) + ")";
    return report + "\nFree software under the GNU GPL, version 3 or later. There is no warranty.";
}

}  // namespace oscar::app
