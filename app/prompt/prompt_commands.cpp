#include "app/prompt/prompt_commands.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <iostream>

#include "app/common/shooting_report.hpp"
#include "base/atomic_file.hpp"
#include "base/numbers.hpp"
#include "base/run_files.hpp"
#include "base/text.hpp"
#include "base/written_files.hpp"
#include "director/class.hpp"
#include "director/reflection/reference_manual.hpp"
#include "engine/shooting/shooter.hpp"
#include "parser/lexical.hpp"
#include "renderers/external/scene_files.hpp"
#include "stage/film_results.hpp"

namespace oscar::app {
namespace {

const std::vector<std::string> graphics_names{"kitty", "sixel", "blocks"};

std::string_view name_in(std::string_view line) {
    line = trimmed(line).substr(1);
    return line.substr(0, parser::word_length(line));
}

}  // namespace

struct PromptCommands::Command {
    const char* name;
    const char* arguments;
    const char* help;
    void (PromptCommands::*run)(const std::string&);
};

const std::vector<PromptCommands::Command>& PromptCommands::table() {
    using P = PromptCommands;
    static const std::vector<Command> commands{
        {"at", "SECONDS [SCENE]", "Goes to a time in a scene. What is changed there holds from its start.",
         &P::at},
        {"step", "[FRAMES]", "Goes on by one frame or more; back, if below 0.", &P::step},
        {"end", "", "Leaves the scene.", &P::end},
        {"show", "[FILE.png | kitty | sixel | blocks]", "Shows the picture in the terminal, or writes it.",
         &P::show},
        {"film", "[FILE.mp4]", "Writes the film.", &P::film},
        {"save", "FILE.osc [force]", "Writes the statements that worked as a script.", &P::save},
        {"undo", "", "Takes back the last statement.", &P::undo},
        {"help", "[NAME [selector]]", "These commands, or a class, object or function. `classes` lists them.",
         &P::help},
        {"quit", "", "Ends the prompt, as Ctrl-D does.", &P::quit},
    };
    return commands;
}

bool PromptCommands::is_command(std::string_view line) {
    line = trimmed(line);
    return line.starts_with('.') && parser::word_length(line.substr(1)) > 0 && !is_digit(line[1]);
}

bool PromptCommands::is_known(std::string_view line) {
    return is_command(line) && std::any_of(table().begin(), table().end(),
                                           [&](const Command& one) { return one.name == name_in(line); });
}

void PromptCommands::run(std::string_view line) {
    const std::string_view name = name_in(line);
    std::string argument(parser::file_in_directive(trimmed(trimmed(line).substr(1 + name.size()))));
    if (const char* home = std::getenv("HOME"); home != nullptr && argument.starts_with("~/"))
        argument.replace(0, 1, home);
    std::vector<std::string> names;
    for (const Command& command : table()) {
        if (command.name == name) return (this->*command.run)(argument);
        names.push_back(std::string(".") + command.name);
    }
    throw Error(fmt::format("there is no command `.{}`", name))
        .hint(did_you_mean("." + std::string(name), names))
        .hint("there are " + joined(names));
}

Completion PromptCommands::complete(std::string_view line) {
    const std::string_view typed = line.substr(line.find_last_of(" \"") + 1);
    if (typed.size() < line.size() && !typed.starts_with(trimmed(line))) {
        Director& director = interactive_.current_run().director();
        const std::string_view name = name_in(line);
        if (name == "at") {
            std::vector<std::string> scenes;
            for (const Object* scene : director.live_objects(*director.find_class("SCENE")))
                scenes.push_back(scene->name());
            return complete_among(typed, std::move(scenes));
        }
        const Completion protocols = complete_among(typed, graphics_names);
        if (name != "help")
            return name == "show" && !protocols.choices.empty() ? protocols : complete_file(typed);
        const std::vector<std::string_view> before = split_words(line.substr(0, line.size() - typed.size()));
        Completion names =
            complete_statement(director, before.size() > 1 ? fmt::format("{} new! {}", before[1], typed)
                                                           : "(" + std::string(typed));
        for (std::string& choice : names.choices) choice = choice.substr(0, choice.find('('));
        return names;
    }
    std::vector<std::string> names;
    for (const Command& command : table()) names.push_back(fmt::format(".{} ", command.name));
    return complete_among(typed, std::move(names));
}

void PromptCommands::at(const std::string& argument) {
    std::string_view rest = argument;
    const std::optional<double> seconds = parse_number(take_word(rest));
    if (!(seconds >= 0 && std::isfinite(*seconds)))
        throw Error("`.at` wants a time in seconds, as in `.at 2.5`");
    interactive_.seek_to(*seconds, std::string(trimmed(rest)));
    if (follows_with_picture_) show("");
}

void PromptCommands::step(const std::string& argument) {
    const double frames = argument.empty() ? 1 : parse_number(argument).value_or(NAN);
    if (!(std::abs(frames) <= max_frames) || frames != std::round(frames))
        throw Error("`.step` wants a whole number of frames");
    interactive_.step(static_cast<int>(frames));
    if (follows_with_picture_) show("");
}

void PromptCommands::end(const std::string& /*argument*/) {
    interactive_.leave_scene();
    follows_with_picture_ = false;
}

void PromptCommands::show(const std::string& argument) {
    const auto protocol = std::find(graphics_names.begin(), graphics_names.end(), argument);
    if (protocol != graphics_names.end())
        graphics_ = static_cast<Graphics>(protocol - graphics_names.begin());
    const bool to_file = !argument.empty() && protocol == graphics_names.end();
    if (to_file && !lower_case(argument).ends_with(".png"))
        throw Error("`.show` wants a name that ends in .png, or one of " + joined(graphics_names));
    Shot shot = interactive_.snapshot();
    engine::Run& active_run = interactive_.current_run();
    if (to_file) {
        ShootingReport report(console_, settings_.quiet);
        engine::Shooter(settings_.for_shooting(), active_run.geometry(), active_run.notices(), report)
            .write_picture(Composition::of(shot), argument);
        return;
    }
    if (!graphics_) graphics_ = best_graphics();
    shot.settings.size = size_to_show(*graphics_, shot.settings.size, terminal_size(STDOUT_FILENO));
    engine::FramePipeline pipeline(active_run.geometry(), active_run.notices(), settings_.cache_folder);
    std::cout << as_graphics(*graphics_, pipeline.draw(Composition::of(shot)));
    follows_with_picture_ = isatty(STDOUT_FILENO) != 0;
}

void PromptCommands::write_film(const std::string& path) {
    if (!renderers::is_scene_file(path)) recorder::check_output_name(path);
    engine::Run& active_run = interactive_.shoot_everything();
    ShootingReport report(console_, settings_.quiet);
    engine::Shooter(settings_.for_shooting(), active_run.geometry(), active_run.notices(), report)
        .write_films(active_run.results(), active_run.recorder_files(), {path});
}

void PromptCommands::film(const std::string& argument) {
    const std::string stem =
        settings_.script.empty() ? "film" : std::filesystem::path(settings_.script).stem().string();
    const std::string& chosen = argument.empty() ? settings_.output : argument;
    Notices notices([&](const std::string& text) { console_.print(text); });
    write_film(chosen.empty() ? unused_output_name(stem + ".mp4", notices) : chosen);
}

void PromptCommands::save(const std::string& argument) {
    constexpr std::string_view force = " force";
    if (settings_.options.safe) throw Error("--safe allows no writing of files");
    const bool is_forced = argument.ends_with(force);
    const std::string path(
        trimmed(std::string_view(argument).substr(0, argument.size() - (is_forced ? force.size() : 0))));
    if (path.empty()) throw Error("`.save` wants the name of a file, as in `.save film.osc`");
    std::error_code missing;
    if (!is_forced && std::filesystem::exists(path, missing) &&
        std::find(saved_paths_.begin(), saved_paths_.end(), path) == saved_paths_.end())
        throw Error(fmt::format("`{}` exists already", path))
            .hint(fmt::format("`.save {} force` replaces it", path));
    // The script that the prompt loaded may be replaced, but `force` never replaces its data.
    if (path == settings_.script || path.ends_with(".osc")) allow_rewrite(path);
    write_file(path, interactive_.script(path));
    saved_paths_.push_back(path);
    if (!settings_.quiet) console_.print(fmt::format("wrote {}\n", path));
}

void PromptCommands::undo(const std::string& /*argument*/) {
    if (!interactive_.undo()) throw Error("there is nothing to undo");
}

void PromptCommands::help(const std::string& argument) {
    if (argument.empty()) {
        std::cout
            << "A statement ends with `;` and may span lines. A query or an expression prints its value.\n"
               "Tab completes names, selectors and files, and Ctrl-C stops what is running.\n\n";
        for (const Command& command : table())
            std::cout << fmt::format("  .{} {}\n      {}\n", command.name, command.arguments, command.help);
        return;
    }
    const std::vector<std::string_view> words =
        argument == "classes" ? std::vector<std::string_view>() : split_words(argument);
    std::cout << help_on(interactive_.updated_run().director(), {words.begin(), words.end()});
}

void PromptCommands::quit(const std::string& /*argument*/) {
    wants_to_quit = true;
}

}  // namespace oscar::app
