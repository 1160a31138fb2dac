#pragma once

// The commands and options as plain data, from which the man page and the shell completions are generated.

#include <cstdint>
#include <string>
#include <vector>

namespace oscar::app {

struct Usage {
    struct Option {
        std::vector<std::string> names;
        std::string value;  ///< The placeholder, such as FILE. Empty for a flag.
        std::string help;
        std::vector<std::string> choices;
    };

    std::string name;
    std::string summary;
    std::vector<Option> arguments;
    std::vector<Option> options;
    std::vector<Usage> commands;
};

enum class Shell : std::uint8_t { bash, zsh, fish };
std::vector<std::string> names_of(Shell /*any*/);

/// The man page, as roff source.
std::string man_page(const Usage& program);
/// `topics` are the words that may follow `help`.
std::string completions(const Usage& program, Shell shell, const std::vector<std::string>& topics);

}  // namespace oscar::app
