#include "app/command_line/commands.hpp"

#include <fmt/core.h>
#include <oneapi/tbb/global_control.h>

#include <algorithm>
#include <csignal>
#include <filesystem>
#include <iostream>
#include <nlohmann/json.hpp>
#include <thread>

#include "app/command_line/arguments/grammar.hpp"
#include "app/command_line/arguments/ineffective_options.hpp"
#include "app/command_line/clerk_command.hpp"
#include "app/command_line/doctor.hpp"
#include "app/command_line/format_files.hpp"
#include "app/command_line/inspection_report.hpp"
#include "app/command_line/live_run.hpp"
#include "app/command_line/watch.hpp"
#include "app/common/script_files.hpp"
#include "app/common/shooting_report.hpp"
#include "app/console/console_client.hpp"
#include "app/lsp/language_server.hpp"
#include "app/prompt/prompt.hpp"
#include "app/studio/studio.hpp"
#include "app/window/player.hpp"
#include "base/atomic_file.hpp"
#include "base/cache.hpp"
#include "base/cache_pruning.hpp"
#include "base/interrupt.hpp"
#include "base/numbers.hpp"
#include "base/run_files.hpp"
#include "base/scoped_value.hpp"
#include "base/stream_ending.hpp"
#include "base/text.hpp"
#include "director/check/script_checker.hpp"
#include "director/class.hpp"
#include "director/native/idle_rules.hpp"
#include "director/reflection/reference_manual.hpp"
#include "engine/cluster/cluster.hpp"
#include "engine/cluster/worker.hpp"
#include "engine/moments.hpp"
#include "engine/run.hpp"
#include "engine/shooting/draw_ahead.hpp"
#include "engine/shooting/shooter.hpp"
#include "parser/formatter.hpp"
#include "parser/parser.hpp"
#include "recorder/cut.hpp"
#include "renderers/external/scene_files.hpp"

namespace oscar::app {
namespace {

using Command = CommandLine::Command;

std::shared_ptr<const Source> script_of(const CommandLine& line, engine::Run& run) {
    if (line.data.files.empty()) return read_script(line.script);
    const ScopedValue aside(run.director().is_looking_aside, true);
    return std::make_shared<Source>(Source{"<oscar new>", line.data.script(run.director())});
}

void show_help(const CommandLine& line, engine::Run& run) {
    try {
        if (!line.script.empty()) run.dry_run(read_script(line.script));
    } catch (const Error& error) {
        if (error.kind != Error::Kind::not_run) throw;
    }
    if (line.help_as_man_page) {
        std::cout << man_page(program_usage());
    } else if (line.help_for_shell) {
        std::vector<std::string> topics;
        for (const Class* type : run.director().classes()) topics.push_back(type->name());
        std::cout << completions(program_usage(), *line.help_for_shell, topics);
    } else {
        std::cout << (line.help_as_markdown ? reference_manual(run.director())
                                            : help_on(run.director(), line.help_topic));
    }
}

Error no_scene(const Source& script) {
    return Error("no scene was started, so there is no film")
        .in_file(script.name)
        .hint("end the script with `SCENE new: film start!;`");
}

bool check(const CommandLine& line, engine::Run& run, Console& console) {
    const std::shared_ptr<const Source> script = script_of(line, run);
    parser::parse_script(script);  // a syntax error is thrown here, since no other check can run
    Notices& notices = run.notices();
    std::optional<Error> failure;
    try {
        run.dry_run(script);
        if (run.results().has_film()) const recorder::Cut cut(run.results(), notices);
    } catch (const Error& error) {
        if (error.kind == Error::Kind::interrupted || error.kind == Error::Kind::usage) throw;
        failure = error;
    }
    run.director().execution.steps.allow(StepBudget::unlimited);
    CheckResults findings = check_statically(run.director(), script, failure ? &*failure : nullptr);
    std::stable_sort(findings.errors.begin(), findings.errors.end(), [](const Error& a, const Error& b) {
        return std::tie(a.location.file, a.location.line, a.location.column) <
               std::tie(b.location.file, b.location.line, b.location.column);
    });
    for (const Diagnostic& warning : findings.warnings) notices.warn(warning);
    for (const Error& error : findings.errors) console.print(error.report());
    if (!line.quiet) {
        const char* extent = failure && findings.errors.empty() ? ", as far as it could be run" : "";
        console.print(fmt::format(
            "{}: {}{}\n", script->name,
            findings.errors.empty() ? "no errors" : counted(findings.errors.size(), "error"), extent));
    }
    return findings.errors.empty();
}

engine::ShootingOptions shooting_options(const CommandLine& line, const Source& script) {
    const bool is_of_data = !line.data.files.empty();
    engine::ShootingOptions options = line.for_shooting();
    if (is_of_data) options.source_path = line.data.files[0];
    options.script_hash = engine::script_hash_of(is_of_data ? "" : script.text, line.options.definitions);
    options.shard = line.shard;
    options.explains = line.explains;
    return options;
}

engine::FrameCounts write_output(const CommandLine& line, const engine::Shooter& shooter, engine::Run& run,
                                 const recorder::Cut& cut) {
    const engine::Destination destination{line.output, line.has_chosen_output};
    if (line.command != Command::still)
        return shooter.write_films(run.results(), run.recorder_files(), destination);
    if (line.wants_sheet) return shooter.write_sheet(cut, destination);
    if (!cut.contains(line.still_time))
        throw Error(fmt::format("--at {} is outside the film, which lasts {} s",
                                format_number(line.still_time), format_number(cut.duration())),
                    Error::Kind::usage);
    return shooter.write_still(cut, line.still_time, destination);
}

/// Refuses to overwrite other files: if its argument is forgotten, --stats takes the script's or the data's
/// name.
void claim_stats_file(const std::string& path) {
    claim_output(path, "--stats");
    const UntrackedReads unnoted_reads;
    std::error_code missing;
    const std::string start =
        std::filesystem::is_regular_file(path, missing) ? File::open(path).read(0, 16) : "";
    if (!start.empty() && !start.starts_with("{\n  \"frames\":"))
        throw Error("this file holds no statistics of OSCAR's, and --stats would replace it")
            .in_file(path)
            .hint("choose another name");
}

void make_film(const CommandLine& line, engine::Run& run, Console& console, engine::Ranks* ranks) {
    Notices& notices = run.notices();
    std::optional<engine::Cluster> cluster;
    if (ranks != nullptr) cluster.emplace(*ranks, run.library());
    // Each shard runs the script, and one of them is enough to print and to write its files.
    run.director().output().is_muted = line.shard && line.shard->index > 0;
    const auto started = Console::Clock::now();
    std::optional<AtomicFile> stats;  // opened first, so that it cannot fail once the film has been replaced
    if (!line.stats_file.empty()) {
        claim_stats_file(line.stats_file);
        stats.emplace(line.stats_file);
    }
    const StreamEnding::Enabled stream_ending(RunFiles::current()->stream_ending());

    if (FilmFile{line.output}.extension() == ".svg") idle_watch(run.director()).ignore_slot("outline_color");
    const bool is_still = line.command == Command::still;
    const std::shared_ptr<const Source> script = script_of(line, run);
    ShootingReport report(console, line.quiet);
    engine::DrawAhead ahead(line.cache_folder, run.geometry(), notices, report);
    const bool draws_ahead =
        !is_still && !line.has_window && !line.shard && !renderers::is_scene_file(line.output);
    play_script(script, line, run, console, draws_ahead ? &ahead : nullptr);
    const std::optional<engine::HeadStart> head_start = ahead.stop();
    if (const std::optional<Diagnostic> warning =
            ineffective_quality_warning(line, idle_watch(run.director()).name_usage))
        notices.warn(*warning);
    std::cout.flush();
    std::int64_t frames = 0;
    engine::FrameCounts counts;
    if (run.results().has_film()) {
        // What consoles have done is not in the journal, so a replay would tell another story.
        if (line.makes_film() && !line.listen_address)
            engine::evaluate_moments(
                run, is_still && !line.wants_sheet ? std::optional(line.still_time) : std::nullopt);
        const recorder::Cut cut(run.results(), notices);
        frames = is_still ? 1 : cut.frames();
        if (line.makes_film() && line.has_window && !line.is_realtime) {
            play_in_window(cut, run.geometry(), notices, line, console);
        } else if (line.makes_film()) {
            engine::Shooter shooter(shooting_options(line, *script), run.geometry(), notices, report);
            shooter.head_start = head_start;
            if (cluster) shooter.farm = &*cluster;
            counts = write_output(line, shooter, run, cut);
        }
    } else if (!line.no_film) {
        if (is_still || line.has_window) throw no_scene(*script);
        if (!line.quiet || line.has_chosen_output) notices.note(Diagnostic(no_scene(*script)));
    }

    finish_cache_pruning(line.cache_folder);
    if (line.watches && are_streams_ended()) interrupting_signal = SIGINT;
    if (!stats) return;
    const nlohmann::ordered_json numbers{
        {"frames", frames},
        {"rendered", counts.rendered},
        {"reused", counts.reused},
        {"seconds", std::chrono::duration<double>(Console::Clock::now() - started).count()}};
    stats->write(numbers.dump(2) + "\n");
    stats->publish();
}

ShotPolicy shot_policy(const CommandLine& line) {
    if (line.command == Command::check) return ShotPolicy::check;
    return line.command == Command::help || !line.makes_film() ? ShotPolicy::skip : ShotPolicy::keep;
}

PromptOptions prompt_options(const CommandLine& line) {
    const std::string state_folder = line.options.safe ? "" : user_folder("XDG_STATE_HOME", ".local/state");
    return {static_cast<const FrontEndOptions&>(line), line.output, line.no_film,
            state_folder.empty() ? "" : state_folder + "/history"};
}

StudioOptions studio_options(const CommandLine& line) {
    return {static_cast<const FrontEndOptions&>(line), line.listen_address, line.film_options};
}

bool run_once(const CommandLine& line, Console& console, engine::Ranks* ranks) {
    Notices notices([&](const std::string& text) {
        if (line.command != Command::help) console.print(text);
    });
    if (line.command == Command::prompt) return run_prompt(prompt_options(line), console, notices);
    if (line.command == Command::clerk) return run_clerk(line, notices);
    if (line.command == Command::studio) return run_studio(studio_options(line), console);
    Output output(std::cout);
    if (!line.quiet)
        notices.on_progress = [&](const std::string& work, double share) {
            console.show_work(work, share, Console::Clock::now());
        };
    engine::RunOptions options = line.run_options(shot_policy(line));
    options.film.is_for_still = line.command == Command::still && !line.wants_sheet && !line.has_window;
    engine::Run run(output, notices, options);
    const engine::Run::Active active(run);
    switch (line.command) {
        case Command::check: return check(line, run, console);
        case Command::help: show_help(line, run); break;
        case Command::new_script: std::cout << parser::format_script(script_of(line, run)); break;
        case Command::inspect: {
            const formats::Inspection found = line.data.inspect(run.director(), line.inspected_step);
            std::cout << (line.inspects_as_json ? inspection_as_json(found) : inspection_as_text(found));
            break;
        }
        default: make_film(line, run, console, ranks);
    }
    return true;
}

void run_worker_rank(engine::Ranks& ranks) {
    engine::RankWorker worker(ranks);
    formats::DataLibrary library("", worker.notices());
    worker.serve(library);
}

/// Runs the command under MPI. An error aborts all ranks, so that none waits for the failed one.
bool run_on_ranks(engine::Ranks& ranks, const CommandLine& line, Console& console) {
    try {
        if (ranks.own_rank() == 0) {
            run_once(line, console, &ranks);
            engine::shut_down_workers(ranks);
        } else {
            run_worker_rank(ranks);
        }
    } catch (const Error& error) {
        if (error.kind == Error::Kind::interrupted) throw;
        console.print(error.report());
        std::cout.flush();
        ranks.abort(1);
    }
    ranks.finish();
    return true;
}

}  // namespace

bool run_command_line(const CommandLine& line, Console& console) {
    // Shards are processes on their own, however they were started.
    const engine::MpiLaunch launch = line.shard ? engine::MpiLaunch() : engine::MpiLaunch::of_this_process();
    const bool uses_mpi =
        line.command == Command::film && !line.no_film && !line.has_window && launch.ranks > 1;
    if (line.command == Command::none || (launch.rank > 0 && !uses_mpi)) return true;
    for (const Diagnostic& warning :
         launch.rank == 0 ? ineffective_option_warnings(line) : std::vector<Diagnostic>())
        console.print(warning.report(Severity::warning));
    if (line.command == Command::format) return format_files(line, console);
    if (line.command == Command::console) return run_console_client(*line.listen_address, console);
    if (line.command == Command::lsp) return run_language_server(line.cache_folder);
    if (line.command == Command::doctor) return run_doctor(line);
    console.reports_often = line.reports_progress;
    if (uses_mpi && line.watches) throw Error("--watch is for one process", Error::Kind::usage);
    if (line.cache_limit && launch.rank == 0) set_cache_limit(line.cache_folder, *line.cache_limit);

    set_memory_budget(line.memory.value_or(0));
    if (!line.memory && launch.local_ranks > 1) set_memory_budget(memory_budget() / launch.local_ranks);
    const int cores_per_rank =
        std::max<int>(static_cast<int>(std::thread::hardware_concurrency()) / launch.local_ranks, 1);
    const tbb::global_control limit(
        tbb::global_control::max_allowed_parallelism,
        line.has_chosen_threads ? line.threads : std::min(line.threads, cores_per_rank));
    const std::unique_ptr<engine::Ranks> ranks = uses_mpi ? launch.join() : nullptr;
    if (line.command == Command::film || line.command == Command::still || line.command == Command::studio)
        start_stop_watchdog();
    if (line.watches) watch(line, console, [&] { run_once(line, console, nullptr); });
    const RunFiles files;
    const RunFiles::Active for_run(&files);
    return ranks ? run_on_ranks(*ranks, line, console) : run_once(line, console, nullptr);
}

}  // namespace oscar::app
