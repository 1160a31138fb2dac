#include "app/command_line/arguments/ineffective_options.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "director/name_usage.hpp"
#include "renderers/external/scene_files.hpp"

namespace oscar::app {
namespace {

std::string why_undrawn(const CommandLine& line) {
    return fmt::format("`{}` holds the scene itself, and nothing is drawn for it", line.output);
}

/// Works out which options are relevant to a command line.
class OptionRelevance {
public:
    explicit OptionRelevance(const CommandLine& line) : line_(line) {}

    /// Empty if the option has an effect. --quiet, --safe, --no-cache and --no-film only forbid, so they
    /// always do.
    std::string why_ineffective(const std::string& option) const {
        using enum CommandLine::Command;
        if (option == "--output")
            return first_of({unless(is({film, still, prompt, studio}) || exports()), with_no_film()});
        if (option == "--size" || option == "--fps" || option == "--quality") return unless(runs_scenes());
        if (option == "--renderer") return why_nothing_is_drawn();
        if (option == "-D" || option == "--max-steps") return unless(runs_scenes());
        if (option == "--threads" || option == "--memory") return unless(reads_data() || exports());
        if (option == "--cache")
            return first_of({unless(reads_data() || is({clerk, lsp, doctor})), overridden_by("--no-cache")});
        if (option == "--cache-limit") return unless(!is({format, console, lsp, doctor}));
        if (option == "--follow") return why_nothing_is_followed();
        if (option == "--window") return first_of({unless(is({film, still})), with_no_film()});
        if (option == "--listen") return unless(!is({console}));
        if (option == "--progress") return why_no_progress();
        if (option == "--stats") return unless(is({film, still}));
        if (option == "--at" || option == "--sheet")
            return first_of({with_no_film(), overridden_by("--window")});
        if (option == "--completion") return overridden_by("--man");
        if (option == "--markdown") return first_of({overridden_by("--man"), overridden_by("--completion")});
        return "";
    }

private:
    bool has(const char* option) const { return std::ranges::count(line_.given_options, option) > 0; }

    static std::string first_of(std::initializer_list<std::string> reasons) {
        const auto* found = std::ranges::find_if_not(reasons, &std::string::empty);
        return found != reasons.end() ? *found : "";
    }

    bool is(std::initializer_list<CommandLine::Command> commands) const {
        return std::ranges::count(commands, line_.command) > 0;
    }
    bool exports() const {
        return line_.command == CommandLine::Command::clerk && line_.clerk.action == "export";
    }
    bool runs_scenes() const {
        using enum CommandLine::Command;
        return is({film, still, check, prompt, studio}) || (is({help}) && !line_.script.empty());
    }
    bool reads_data() const {
        return runs_scenes() || is({CommandLine::Command::inspect, CommandLine::Command::new_script});
    }
    bool writes_scene_file() const {
        return is({CommandLine::Command::film, CommandLine::Command::still}) &&
               renderers::is_scene_file(line_.output);
    }

    static std::string unless(bool is_for_command) {
        return is_for_command ? "" : "this command has no use for it";
    }
    std::string overridden_by(const char* other) const {
        return has(other) ? fmt::format("{} overrides it", other) : "";
    }
    std::string with_no_film() const {
        const bool applies = line_.no_film && line_.command != CommandLine::Command::studio && !exports();
        return applies ? "with --no-film nothing is drawn or written" : "";
    }

    std::string why_nothing_is_drawn() const {
        using enum CommandLine::Command;
        if (writes_scene_file()) return why_undrawn(line_);
        return first_of({unless(is({film, still, prompt, studio})), is({prompt}) ? "" : with_no_film()});
    }

    std::string why_no_progress() const {
        using enum CommandLine::Command;
        return first_of({why_nothing_is_drawn(), unless(!is({studio})), overridden_by("--quiet"),
                         line_.has_live_window() && line_.makes_film() ? "" : overridden_by("--window"),
                         is({still}) && !line_.wants_sheet ? "a still is only one frame" : ""});
    }

    std::string why_nothing_is_followed() const {
        if (!line_.data.files.empty()) return "";
        return runs_scenes() ? "it is for a data file, and a script follows one with `growing_file=`"
                             : unless(false);
    }

    const CommandLine& line_;
};

}  // namespace

std::vector<Diagnostic> ineffective_option_warnings(const CommandLine& line) {
    const OptionRelevance relevance(line);
    std::vector<Diagnostic> warnings;
    for (const std::string& option : line.given_options) {
        if (const std::string reason = relevance.why_ineffective(option); !reason.empty())
            warnings.emplace_back(
                fmt::format("{} has no effect: {}", option == "--output" ? "-o" : option, reason));
    }
    if (!line.help_topic.empty() && (line.help_as_markdown || line.help_as_man_page || line.help_for_shell))
        warnings.emplace_back(fmt::format(
            "`{}` has no effect: --markdown, --man and --completion print the whole", line.help_topic[0]));
    return warnings;
}

std::optional<Diagnostic> ineffective_quality_warning(const CommandLine& line, const NameUsage& script) {
    // A .rib file states its samples, and a .pov file has a lens only above draft quality.
    const std::string ending = FilmFile{line.output}.extension();
    if (!line.overrides.quality || !renderers::is_scene_file(line.output) || ending == ".rib" ||
        script.has_selector("draft_modeler") || (ending == ".pov" && script.has_selector("aperture")))
        return std::nullopt;
    return Diagnostic("--quality has no effect: " + why_undrawn(line));
}

}  // namespace oscar::app
