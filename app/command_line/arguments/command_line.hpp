#pragma once

// The parsed command line of `oscar`, validated and with its defaults filled in.

#include <optional>
#include <string>
#include <vector>

#include "app/command_line/arguments/usage.hpp"
#include "app/common/address.hpp"
#include "app/common/front_end_options.hpp"
#include "liaisons/intake/input_files.hpp"
#include "stage/film_settings.hpp"

namespace oscar::engine {
struct RunOptions;
}

namespace oscar::app {

/// OSCAR's folder under the one that an XDG variable names, or else under $HOME/`under_home`. Empty if
/// neither variable is set.
std::string user_folder(const char* variable, const char* under_home);

struct CommandLine : FrontEndOptions {
    enum class Command : std::uint8_t {
        film,
        still,
        check,
        inspect,
        new_script,
        format,
        prompt,
        help,
        clerk,
        studio,
        console,
        lsp,
        doctor,
        none
    };

    struct ClerkOptions {
        std::string action = "status";
        std::string film;
        std::string folder;
        std::optional<std::uint64_t> size;
    };

    Command command = Command::film;
    liaisons::InputFiles data;  ///< Data files given instead of a script.
    int inspected_step = 0;
    bool inspects_as_json = false;
    std::string output;
    bool has_chosen_output = false;
    double still_time = 0;
    bool wants_sheet = false;
    std::vector<std::string> files_to_format;
    bool only_checks_format = false;
    std::vector<std::string> help_topic;
    bool help_as_markdown = false;
    bool help_as_man_page = false;
    std::optional<Shell> help_for_shell;

    std::string stats_file;
    std::optional<std::uint64_t> cache_limit;
    std::optional<engine::Shard> shard;
    std::optional<Address> listen_address;  ///< --listen; for `oscar console`, the address to connect to.
    /// The arguments that another process needs to make the same film.
    std::vector<std::string> film_options;
    std::vector<std::string> given_options;  ///< Long names, where they exist.
    ClerkOptions clerk;
    bool has_chosen_threads = false;
    std::optional<std::uint64_t> memory;
    bool watches = false;
    bool is_realtime = false;
    bool reports_progress = false;
    bool explains = false;
    bool no_film = false;
    bool has_window = false;

    /// Whether a window shows the scenes as they run, and not the film afterwards.
    bool has_live_window() const { return has_window && is_realtime && !no_film; }
    /// A live window needs no film, but one can be asked for.
    bool makes_film() const { return !no_film && (!has_live_window() || has_chosen_output); }

    /// Throws a usage error. Answers --help and --version itself, and then the command is `none`.
    static CommandLine parse(int count, const char* const* arguments);
};

}  // namespace oscar::app
