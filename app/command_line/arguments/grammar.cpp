#include "app/command_line/arguments/grammar.hpp"

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <charconv>

#include "app/command_line/arguments/version.hpp"
#include "base/cache_pruning.hpp"
#include "base/numbers.hpp"
#include "base/text.hpp"
#include "renderers/renderers.hpp"
#include "stage/film_results.hpp"

namespace oscar::app {
namespace {

using Command = CommandLine::Command;

Size parse_size(const std::string& text) {
    Size size{0, 0};
    const char* const end = text.data() + text.size();
    const char* at = std::from_chars(text.data(), end, size.width).ptr;
    if (at != end && (*at == 'x' || *at == 'X')) at = std::from_chars(at + 1, end, size.height).ptr;
    if (at == end && std::min(size.width, size.height) >= 1 &&
        std::max(size.width, size.height) <= Size::max_side)
        return size;
    throw usage_error(
        fmt::format("--size wants WIDTHxHEIGHT, each from 1 to {}, not `{}`", Size::max_side, text));
}

/// The index of `text` in `names`, ignoring letter case.
std::size_t parse_choice(const char* option, const std::string& text, const std::vector<std::string>& names) {
    for (std::size_t i = 0; i < names.size(); ++i) {
        if (lower_case(names[i]) == lower_case(text)) return i;
    }
    throw usage_error(fmt::format("{} wants one of {}, not `{}`", option, lower_case(joined(names)), text));
}

std::uint64_t parse_byte_size(const char* option, const std::string& text) {
    if (const std::optional<std::uint64_t> bytes = parse_bytes(text)) return *bytes;
    throw usage_error(fmt::format("{} wants a size such as 500M or 20G, not `{}`", option, text));
}

engine::Shard parse_shard(const std::string& text) {
    engine::Shard shard{0, 0};
    const char* const end = text.data() + text.size();
    const char* at = std::from_chars(text.data(), end, shard.index).ptr;
    if (at != end && at != text.data() && *at == '/') at = std::from_chars(at + 1, end, shard.count).ptr;
    if (at == end && shard.index < shard.count && shard.count <= max_frames) return shard;
    throw usage_error(fmt::format("--shard wants I/N, with I from 0 to N - 1, not `{}`", text));
}

void add_clerk_commands(CLI::App& clerk, CommandLine::ClerkOptions& clerk_options) {
    const auto add_action = [&](const char* name, const char* help) {
        return clerk.add_subcommand(name, help)->fallthrough()->callback([&clerk_options, name] {
            clerk_options.action = name;
        });
    };
    const auto with_film = [&](CLI::App* to, const char* help, bool is_required = true) {
        to->add_option("film", clerk_options.film, help)->type_name("")->required(is_required);
        return to;
    };
    const auto with_folder = [&](CLI::App* to, const char* help) {
        return to->add_option("folder", clerk_options.folder, help)->type_name("");
    };
    const char* const film = "Its id, its script or its output";
    clerk.require_subcommand(0, 1);
    add_action("status", "Say how much the cache holds");
    add_action("list", "List its films, and how much of each is drawn");
    with_folder(add_action("verify", "Check every entry, and drop the damaged"),
                "An archive to check instead, which is left as it is");
    with_film(add_action("prune", "Drop a film, or what was used longest ago"), film, false)
        ->add_option_function<std::string>(
            "--to", [&](const std::string& text) { clerk_options.size = parse_byte_size("--to", text); },
            "How much may be left; by default the limit")
        ->type_name("SIZE")
        ->excludes("film");
    with_folder(with_film(add_action("archive", "Move a film's frames to other storage"), film), "Where to")
        ->required();
    with_folder(with_film(add_action("restore", "Copy frames back from an archive"),
                          "A film, or an archive for all of its films"),
                "The film's archive, if it has moved");
    with_folder(with_film(add_action("export", "Write a film's 3D pictures to -o, with no script"),
                          "A film, or an archive"),
                "The film's archive, if it has moved");
}

void add_options(CLI::App& app, CommandLine& line) {
    const auto option = [&](const char* name, const char* value, const char* help,
                            const std::function<void(const std::string&)>& on_value) {
        return app.add_option_function<std::string>(name, on_value, help)->type_name(value);
    };
    app.add_option("-o,--output", line.output,
                   "The film: NAME.mp4, .webm, .mov, .mkv or .gif, or frames as in DIR/%05d.png; or the "
                   "scene, as NAME.glb or frames that end in .pov, .rib or .svg")
        ->type_name("FILE");
    option("--size", "WxH", "The size of the picture, whatever the script says",
           [&](const auto& text) { line.overrides.size = parse_size(text); });
    app.add_option_function<double>(
           "--fps",
           [&](double fps) {
               if (!(fps > 0 && fps <= max_fps)) throw usage_error("--fps must be above 0, and 240 at most");
               line.overrides.fps = fps;
           },
           "Frames a second, whatever the script says")
        ->type_name("N");
    option("--quality", "NAME", "draft, standard or final", [&](const auto& text) {
        line.overrides.quality =
            static_cast<Quality>(parse_choice("--quality", text, stage::names_of(Quality())));
    });
    option("--renderer", "NAME", "raytracer, vtk, povray, renderman, or gltf for Blender",
           [&](const auto& text) {
               line.overrides.renderer = renderers::renderer_names()[parse_choice(
                   "--renderer", lower_case(text) == "phigs" ? "vtk" : text, renderers::renderer_names())];
           });
    option("-D", "NAME=VALUE", "Overrides a top-level `let`", [](const auto&) {})
        ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)
        ->each([&](const std::string& text) {
            const std::size_t sign = text.find('=');
            if (sign == std::string::npos)
                throw usage_error(fmt::format("-D wants NAME=VALUE, not `{}`", text));
            line.options.definitions[std::string(trimmed(text.substr(0, sign)))] = text.substr(sign + 1);
        });
    app.add_option_function<int>(
           "--threads",
           [&](int threads) {
               if (threads < 1) throw usage_error("--threads must be 1 or more");
               line.threads = threads;
               line.has_chosen_threads = true;
           },
           "How many threads work; by default, one for each core")
        ->type_name("N");
    option("--memory", "SIZE",
           "The most memory for data that is kept for later frames; by default a quarter of all",
           [&](const auto& text) {
               line.memory = std::max<std::uint64_t>(parse_byte_size("--memory", text), 1);
           });
    app.add_option("--cache", line.cache_folder, "Where frames are kept; by default ~/.cache/oscar")
        ->type_name("DIR");
    app.add_flag("--no-cache")->description("Neither use nor keep frames and indexes");
    option("--cache-limit", "SIZE", "The most that the cache may hold from now on; at first 10G",
           [&](const auto& text) { line.cache_limit = parse_byte_size("--cache-limit", text); });
    app.add_flag("--watch", line.watches, "Shoot again whenever the script or a file that it reads changes");
    app.add_flag("--explain", line.explains, "Say why frames were drawn");
    option("--shard", "I/N", "Only draw one of N shares into the cache, counted from 0",
           [&](const auto& text) { line.shard = parse_shard(text); });
    app.add_flag("--follow", line.data.is_growing,
                 "The data file is still being written: follow it to its end");
    app.add_flag("--window", line.has_window,
                 "Play the film in a window, where the mouse moves the camera; with --realtime, show the "
                 "scenes as they run, and give them keys and the pointer");
    option("--listen", "ADDRESS",
           "Take consoles at a Unix socket's PATH, at a PORT of this machine, or at HOST:PORT; for the "
           "studio, where it is served",
           [&](const auto& text) { line.listen_address = Address::parse(text); });
    app.add_flag("--realtime", line.is_realtime, "Pace the scenes by the clock");
    app.add_flag("--no-film", line.no_film, "Run the script and its scenes, and draw nothing");
    app.add_flag("--safe", line.options.safe,
                 "Let the script run no commands and write no files, and open no socket");
    app.add_option_function<double>(
           "--max-steps",
           [&](double steps) {
               if (!(steps >= 1 && steps <= 1e18)) throw usage_error("--max-steps must be from 1 to 1e18");
               line.options.max_steps = std::llround(steps);
           },
           "Stop a script that does more work than this")
        ->type_name("N");
    app.add_flag("--quiet", line.quiet, "Show no progress; warnings and errors still appear");
    app.add_flag("--progress", line.reports_progress, "Show progress ten times a second, even to a program");
    app.add_option("--stats", line.stats_file, "Write the numbers of frames as JSON")->type_name("FILE");
}

void add_commands(CLI::App& app, CommandLine& line) {
    app.name("oscar");
    app.description(
        "OSCAR makes a film from a script, or from data files alone. With neither, it starts the prompt.");
    app.set_version_flag("--version", version_report, "Print its version, and those of its libraries");
    const auto with_files = [&](CLI::App* to, const char* help) {
        to->add_option("files", line.data.files, help)->type_name("");
        return to;
    };
    const char* const script_or_data =
        "A .osc file, - for one on standard input, or the data files of one run";
    const char* const just_data = "The data files of one run, or - for standard input";
    add_options(app, line);

    const auto command = [&](const char* name, Command which, const char* summary) {
        return app.add_subcommand(name, summary)->fallthrough()->callback([&line, which] {
            line.command = which;
        });
    };

    app.require_subcommand(0, 1);
    CLI::App* still =
        with_files(command("still", Command::still, "Draw one frame of the film"), script_or_data);
    CLI::Option* at =
        still->add_option("--at", line.still_time, "Its time in the film")->type_name("SECONDS");
    still->add_flag("--sheet", line.wants_sheet, "The whole film on one page, with times")->excludes(at);
    with_files(command("check", Command::check, "Find mistakes without drawing, writing or running commands"),
               script_or_data);
    with_files(command("new", Command::new_script, "Print the script of a film of data files, to edit"),
               just_data);
    CLI::App* inspect =
        with_files(command("inspect", Command::inspect, "Say what data files hold"), just_data);
    inspect->add_flag("--json", line.inspects_as_json, "As JSON");
    inspect->add_option("--step", line.inspected_step, "The step to describe, from 0; -1 is the last")
        ->type_name("N");
    command("repl", Command::prompt, "Start the prompt, after a script if one is given")
        ->add_option("script", line.script, "A .osc file")
        ->type_name("");
    with_files(command("studio", Command::studio, "Aim, tune and scrub a script in a browser"),
               "A .osc file");
    command("console", Command::console, "Talk to a film that runs with --listen")
        ->add_option_function<std::string>(
            "address", [&](const std::string& text) { line.listen_address = Address::parse(text); },
            "Its PATH, PORT or HOST:PORT")
        ->type_name("")
        ->required();
    command("lsp", Command::lsp, "Serve an editor, on standard input and output")
        ->add_flag("--stdio")
        ->description("As it does anyway; some editors add this");
    CLI::App* format = command("fmt", Command::format, "Format scripts in place");
    format
        ->add_option("files", line.files_to_format, ".osc files, or - from standard input to standard output")
        ->type_name("")
        ->required();
    format->add_flag("--check", line.only_checks_format, "Change nothing, and fail if a file would change");
    add_clerk_commands(*command("clerk", Command::clerk, "Look after the cache of frames"), line.clerk);
    CLI::App* help =
        command("help", Command::help, "Show the reference: help [film.osc] [CLASS [selector] | function]");
    help->add_option("topic", line.help_topic,
                     "A class, and perhaps a selector; before them, a script for its classes")
        ->type_name("")
        ->expected(0, 3);
    help->add_flag("--markdown", line.help_as_markdown, "Print all of it as Markdown");
    help->add_flag("--man", line.help_as_man_page, "Print the man page");
    help->add_option_function<std::string>(
            "--completion",
            [&](const std::string& text) {
                line.help_for_shell =
                    static_cast<Shell>(parse_choice("--completion", text, names_of(Shell())));
            },
            "Print the completions for bash, zsh or fish")
        ->type_name("SHELL");
    command("doctor", Command::doctor, "Say which renderers, codecs and fonts work here");
    // Last, since later versions of CLI11 refuse a command an argument with the name of one of the program's.
    with_files(&app, script_or_data);
}

std::vector<std::string> choices_of(const CLI::Option& option) {
    std::vector<std::string> names;
    if (option.check_lname("quality")) names = stage::names_of(Quality());
    if (option.check_lname("renderer")) names = renderers::renderer_names();
    if (option.check_lname("completion")) names = names_of(Shell());
    for (std::string& name : names) name = lower_case(name);
    return names;
}

void list_given(const CLI::App& app, std::vector<std::string>& names) {
    for (const CLI::Option* option : app.get_options()) {
        if (option->nonpositional() && option->count() > 0) names.push_back(option->get_name());
    }
    for (const CLI::App* command : app.get_subcommands()) list_given(*command, names);
}

Usage usage_of(const CLI::App& app) {
    Usage usage{app.get_name(), app.get_description()};
    const auto inherited =
        app.get_parent() != nullptr ? app.get_parent()->get_options() : std::vector<const CLI::Option*>();
    for (const CLI::Option* option : app.get_options()) {
        // Later versions of CLI11 list the program's options under each command.
        if (std::ranges::count(inherited, option) > 0) continue;
        Usage::Option entry{.value = option->get_items_expected_max() > 0 ? option->get_type_name() : "",
                            .help = option->get_description(),
                            .choices = choices_of(*option)};
        for (const std::string& name : option->get_snames()) entry.names.push_back("-" + name);
        for (const std::string& name : option->get_lnames()) entry.names.push_back("--" + name);
        if (entry.names.empty()) {
            usage.arguments.push_back({{option->get_name(true)}, "", entry.help});
        } else if (app.get_parent() == nullptr || option != app.get_help_ptr()) {
            usage.options.push_back(std::move(entry));
        }
    }
    for (const CLI::App* command : app.get_subcommands({})) usage.commands.push_back(usage_of(*command));
    return usage;
}

}  // namespace

Error usage_error(const std::string& message) {
    return Error(message, Error::Kind::usage);
}

bool read_arguments(int count, const char* const* arguments, CommandLine& line) {
    CLI::App app;
    add_commands(app, line);
    try {
        app.parse(count, arguments);
    } catch (const CLI::ParseError& error) {
        if (error.get_exit_code() != 0)
            throw usage_error(error.what()).hint("`oscar --help` lists the options");
        app.exit(error);
        return false;
    }
    list_given(app, line.given_options);
    if (app.count("--no-cache") > 0) line.cache_folder.clear();
    for (const std::string name : {"--output", "--size", "--fps", "--quality", "--renderer", "-D",
                                   "--threads", "--memory", "--cache", "--max-steps"}) {
        for (const std::string& value : app.get_option(name)->results())
            line.film_options.insert(line.film_options.end(), {name, value});
    }
    if (line.cache_folder.empty()) line.film_options.emplace_back("--no-cache");
    return true;
}

Usage program_usage() {
    CommandLine unused;
    CLI::App app;
    add_commands(app, unused);
    return usage_of(app);
}

}  // namespace oscar::app
