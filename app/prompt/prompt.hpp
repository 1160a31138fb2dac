#pragma once

// `oscar` with no script: statements are typed or piped in, and run one at a time.

#include "app/common/front_end_options.hpp"
#include "app/common/terminal.hpp"

namespace oscar::app {

struct PromptOptions : FrontEndOptions {
    std::string output;  ///< The film to write when the prompt ends. Empty for none.
    bool no_film = false;
    std::string history_file;  ///< Empty if the history is not to be kept.
};

/// False if the statements came from a pipe, and one of them failed.
bool run_prompt(const PromptOptions& settings, Console& console, Notices& notices);

}  // namespace oscar::app
