#pragma once

// `oscar studio`: a page in the browser that shows a film, and edits its script.

#include <optional>
#include <string>
#include <vector>

#include "app/common/address.hpp"
#include "app/common/front_end_options.hpp"

namespace oscar::app {

class Console;

struct StudioOptions : FrontEndOptions {
    std::optional<Address> listen_address;
    /// The arguments that another process needs, besides the script, to record the same film.
    std::vector<std::string> film_options;
};

/// Runs until a signal ends the process.
[[noreturn]] bool run_studio(const StudioOptions& options, Console& console);

}  // namespace oscar::app
