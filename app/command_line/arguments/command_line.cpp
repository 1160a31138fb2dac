#include "app/command_line/arguments/command_line.hpp"

#include <fmt/core.h>
#include <oneapi/tbb/info.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <utility>

#include "app/command_line/arguments/grammar.hpp"
#include "app/common/script_files.hpp"
#include "formats/input/decompression.hpp"
#include "formats/input/file_series.hpp"
#include "recorder/recorder.hpp"
#include "renderers/external/scene_files.hpp"

namespace oscar::app {
namespace {

void check_combination(const CommandLine& line) {
    using enum CommandLine::Command;
    if (line.command == clerk && !line.data.files.empty())
        throw usage_error("`oscar clerk` does not expect `" + line.data.files[0] + "`")
            .hint("`oscar clerk --help` lists what it does");
    const bool writes_film =
        line.command == film && !line.no_film && !line.has_window && !renderers::is_scene_file(line.output);
    if (line.has_window && !line.is_realtime && line.has_chosen_output)
        throw usage_error("--window excludes --output, since it plays the film instead")
            .hint("with --realtime too, the film of what happens in the window is written");
    if ((line.shard || line.explains) && !writes_film)
        throw usage_error("--shard and --explain are for making a film");
    if ((line.shard || line.explains || line.cache_limit || line.command == clerk) &&
        line.cache_folder.empty())
        throw usage_error("this needs a cache").hint("name one with --cache");
    if (line.watches && ((line.command != film && line.command != still) || line.script == "-" ||
                         line.has_window || line.shard))
        throw usage_error("--watch is for a film or a still, from files");
    if ((line.listen_address || line.command == studio) && line.options.safe)
        throw usage_error("--safe allows no sockets");
    if ((line.listen_address && line.command != studio && line.command != console) || line.is_realtime) {
        if (line.command != film || line.shard)
            throw usage_error("--listen and --realtime are for a film that runs on its own")
                .hint("give a script, as in `oscar film.osc --realtime --listen film.sock`");
    }
    if (line.command == studio && (line.script.empty() || line.script == "-"))
        throw usage_error("the studio works on a script in a file")
            .hint("`oscar new DATA > film.osc` writes one to start from");
    if (line.command == studio && line.listen_address && !line.listen_address->path.empty())
        throw usage_error("the studio listens at PORT or HOST:PORT");
    if (line.command == clerk && line.clerk.action == "export" &&
        (line.output.empty() || renderers::is_scene_file(line.output)))
        throw usage_error("`clerk export` needs -o, as in -o frames/%05d.png");
}

/// `melt` for `runs/melt_*.dump.gz`.
std::string stem_of_data(const std::vector<std::string>& files) {
    std::string stem = std::filesystem::path(formats::without_compression_suffix(
                                                 formats::pattern_for(files).value_or(files[0])))
                           .stem();
    if (const std::size_t star = stem.find('*'); star != std::string::npos)
        stem.resize(stem.find_last_not_of("*_-. ", star) + 1);
    return stem.empty() || stem == "-" || stem == "stdin" ? "film" : stem;
}

void fill_in_defaults(CommandLine& line) {
    if (line.data.files.empty())
        throw usage_error("no script was given").hint("`oscar --help` shows how to give one");
    // A growing file may not be there yet, so only its name can tell.
    const auto script = std::ranges::find_if(line.data.files, [&](const std::string& path) {
        return line.data.is_growing ? path.ends_with(".osc") : is_script(path);
    });
    if (script != line.data.files.end() && (line.data.files.size() == 1 || script->ends_with(".osc"))) {
        if (line.data.files.size() > 1)
            throw usage_error("give one script, or data files and no script")
                .hint("`-D NAME=VALUE` can hand a script a file's name");
        line.script = std::exchange(line.data.files, {})[0];
    }
    const std::string stem =
        line.script.empty()
            ? stem_of_data(line.data.files)
            : (line.script == "-" ? "film" : std::filesystem::path(line.script).stem().string());
    line.has_chosen_output = !line.output.empty();
    if (line.output.empty())
        line.output = stem + (line.command == CommandLine::Command::still ? ".png" : ".mp4");
}

}  // namespace

std::string user_folder(const char* variable, const char* under_home) {
    if (const char* chosen = std::getenv(variable); chosen != nullptr && *chosen == '/')
        return std::string(chosen) + "/oscar";
    const char* home = std::getenv("HOME");
    return home != nullptr && *home != '\0' ? fmt::format("{}/{}/oscar", home, under_home) : "";
}

CommandLine CommandLine::parse(int count, const char* const* arguments) {
    CommandLine line;
    line.threads = tbb::info::default_concurrency();
    line.cache_folder = user_folder("XDG_CACHE_HOME", ".cache");
    if (!read_arguments(count, arguments, line)) {
        line.command = Command::none;
        return line;
    }
    if (line.command == Command::film && line.data.files.empty()) line.command = Command::prompt;
    if ((line.command == Command::inspect || line.command == Command::new_script) && line.data.files.empty())
        throw usage_error("no data file was given");
    if (line.command == Command::film || line.command == Command::still || line.command == Command::check ||
        line.command == Command::studio)
        fill_in_defaults(line);
    if (!line.output.empty() && !renderers::is_scene_file(line.output))
        recorder::check_output_name(line.output);
    if (!line.help_topic.empty() && line.help_topic[0].find_first_of("./") != std::string::npos) {
        line.script = line.help_topic[0];
        line.help_topic.erase(line.help_topic.begin());
    }
    check_combination(line);
    return line;
}

}  // namespace oscar::app
