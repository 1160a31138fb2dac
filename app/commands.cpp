#include "app/commands.hpp"

#include <fmt/core.h>
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/info.h>

#include <iostream>
#include <iterator>
#include <nlohmann/json.hpp>

#include "app/session.hpp"
#include "base/atomic_file.hpp"
#include "base/numbers.hpp"
#include "base/text.hpp"
#include "director/objects/class.hpp"
#include "director/objects/reference_manual.hpp"
#include "parser/parser.hpp"
#include "recorder/cut.hpp"
#include "recorder/pipeline.hpp"
#include "renderers/renderers.hpp"

namespace oscar {
namespace {

using Command = CommandLine::Command;

std::shared_ptr<const Source> read_script(const std::string& path) {
    if (path == "-") {
        return std::make_shared<Source>(
            Source{"<stdin>", decode_text({std::istreambuf_iterator<char>(std::cin), {}})});
    }
    try {
        return load_script(path);
    } catch (Error& error) {
        error.location.file = path;
        throw;
    }
}

void show_help(const CommandLine& line, Director& director) {
    if (line.help_as_markdown || line.help_topic.empty()) {
        std::cout << (line.help_as_markdown ? reference_manual(director) : help_overview(director));
        return;
    }
    std::vector<std::string> names;
    for (const Class* type : director.classes()) {
        names.push_back(type->name());
        if (lower_case(type->name()) != lower_case(line.help_topic[0])) continue;
        std::cout << help_for_class(*type, line.help_topic.size() > 1 ? line.help_topic[1] : "");
        return;
    }
    throw Error(fmt::format("there is no class `{}`", line.help_topic[0]), Error::Kind::usage)
        .hint(did_you_mean(line.help_topic[0], names));
}

double still_frame(const CommandLine& line, const Cut& cut) {
    const double frame = line.still_time * cut.fps();
    const auto frames = static_cast<double>(cut.frames());
    if (frame >= 0 && frame <= frames + 1e-6) return frame;
    throw Error(fmt::format("--at {} is outside the film, which lasts {} s", format_number(line.still_time),
                            format_number(frames / cut.fps())),
                Error::Kind::usage);
}

FrameCounts shoot(const CommandLine& line, const Cut& cut, Session& session, Console& console, int threads) {
    Notices& notices = session.director.notices;
    const bool is_still = line.command == Command::still;
    const double first = is_still ? still_frame(line, cut) : 0;
    const std::int64_t frames = is_still ? 1 : cut.frames();
    const auto recorder = open_recorder({line.output, cut.size(), cut.fps(), frames, threads}, notices);
    FrameClerk clerk(line.cache_folder.empty() ? "" : line.cache_folder + "/frames", notices);
    Pipeline pipeline{session.geometry, clerk, make_renderer};
    console.start_progress(frames, Console::Clock::now());
    if (!line.quiet) {
        pipeline.on_progress = [&](const FrameCounts& so_far) {
            console.show_progress(so_far.rendered + so_far.reused, Console::Clock::now());
        };
    }
    return pipeline.run(
        frames, [&](std::int64_t frame) { return cut.shot(first + static_cast<double>(frame)); }, *recorder);
}

void make_film(const CommandLine& line, Session& session, Console& console, int threads) {
    const auto started = Console::Clock::now();
    std::optional<AtomicFile> stats;  // opened first, so that it cannot fail once the film has been replaced
    if (!line.stats_file.empty()) stats.emplace(line.stats_file);
    session.production.overrides = line.overrides;
    session.production.makes_film = !line.no_film;
    const std::shared_ptr<const Source> script = read_script(line.script);
    session.run(script);
    std::cout.flush();

    std::int64_t frames = 0;
    FrameCounts counts;
    if (!session.production.reels.empty()) {
        const Cut cut(session.production.reels, session.director.notices);
        frames = line.command == Command::still ? 1 : cut.frames();
        if (!line.no_film) counts = shoot(line, cut, session, console, threads);
    } else if (!line.no_film) {
        Error nothing = Error("no scene was started, so there is no film")
                            .in_file(script->name)
                            .hint("end the script with `SCENE new: film start!;`");
        if (line.command == Command::still) throw std::move(nothing);
        if (!line.quiet) session.director.notices.note(nothing);
    }

    const double seconds = std::chrono::duration<double>(Console::Clock::now() - started).count();
    if (stats) {
        const nlohmann::ordered_json numbers{{"frames", frames},
                                             {"rendered", counts.rendered},
                                             {"reused", counts.reused},
                                             {"seconds", seconds}};
        stats->write(numbers.dump(2) + "\n");
        stats->publish();
    }
    if (line.quiet || counts.rendered + counts.reused == 0) return;
    console.tell(fmt::format("wrote {}: {} ({} drawn, {} reused) in {:.1f} s\n", line.output,
                             counted(frames, "frame"), counts.rendered, counts.reused, seconds));
}

}  // namespace

void carry_out(const CommandLine& line, Console& console) {
    if (line.command == Command::none) return;
    const int threads = line.threads > 0 ? line.threads : tbb::info::default_concurrency();
    const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, threads);
    Notices notices([&](const std::string& text) { console.tell(text); });
    Session session(std::cout, notices, {line.definitions, line.safe}, line.cache_folder);
    if (line.command == Command::help) return show_help(line, session.director);
    make_film(line, session, console, threads);
}

}  // namespace oscar
