#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "stage/production.hpp"

namespace oscar {

struct CommandLine {
    enum class Command : std::uint8_t { film, still, help, none };

    Command command = Command::film;
    std::string script;  ///< `-` is standard input.
    std::string output;
    double still_time = 0;
    std::vector<std::string> help_topic;
    bool help_as_markdown = false;

    Production::Overrides overrides;
    std::map<std::string, std::string> definitions;
    int threads = 0;           ///< 0 for all cores.
    std::string cache_folder;  ///< Empty for none.
    std::string stats_file;
    bool no_film = false;
    bool safe = false;
    bool quiet = false;

    /// Throws a usage error. Answers --help and --version itself, and then the command is `none`.
    static CommandLine parse(int count, const char* const* arguments);
};

}  // namespace oscar
