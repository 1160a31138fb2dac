#include "engine/session.hpp"

#include <fmt/core.h>

#include "base/late_library.hpp"
#include "base/temporarily.hpp"
#include "base/text.hpp"
#include "classes/classes.hpp"
#include "classes/edit/recorder_class.hpp"
#include "director/native/idle_rules.hpp"
#include "director/output.hpp"
#include "director/values/budget.hpp"
#include "liaisons/liaisons.hpp"
#include "recorder/media.hpp"
#include "recorder/overlay_painter.hpp"

namespace oscar {
namespace {

void check_definitions_were_used(Director& director) {
    for (const auto& [name, value] : director.options.definitions) {
        if (director.globals[name].kind == Global::Kind::variable) continue;
        std::vector<std::string> variables;
        for (const auto& global : director.globals.all()) {
            if (global->kind == Global::Kind::variable) variables.push_back(global->name);
        }
        throw Error(fmt::format("-D {0}: the script has no top-level `let {0}`", name), Error::Kind::usage)
            .hint(did_you_mean(name, variables));
    }
}

}  // namespace

Session::Session(Output& printed, Notices& notices, Director::Options options,
                 const std::string& cache_folder, std::shared_ptr<Outside> world_outside)
    : Session(printed, notices, std::move(options), std::make_shared<DataLibrary>(cache_folder, notices),
              std::move(world_outside)) {}

Session::Session(Output& printed, Notices& notices, Director::Options options,
                 std::shared_ptr<DataLibrary> shared, std::shared_ptr<Outside> world_outside)
    : outside(std::move(world_outside)),
      library(std::move(shared)),
      director(printed, notices, std::move(options)) {
    production.services = {
        .probe = [](const std::string& path) { return OSCAR_LATE("video", probe_media_file)(path); },
        .check_font = [](const std::string& family) { OSCAR_LATE("text", check_font_family)(family); },
        .outline_letters =
            [this](const LetterOrder& order) {
                return OSCAR_LATE("text", outline_letters)(order, director.notices);
            },
        .run_errand = [this](Errand& errand) { run_errand(errand); }};
    outside->rewind();
    director.provide(*outside);
    director.provide(production);
    director.provide(*library);
    declare_classes(director);
    declare_liaisons(director);
}

void Session::run_errand(Errand& errand) {
    const std::int64_t own_steps = steps_left;
    Output& output = director.output();
    const bool was_muted = output.is_muted;
    const Temporarily silence(output.is_muted, true);
    Session again(output, director.notices, director.options, library,
                  std::make_shared<Outside>(outside->without_programs()));
    again.pieces_run = pieces_run;
    again.director.may_replace = director.may_replace;
    again.director.run_command = [&](const std::string&, const std::string&) {
        const std::size_t next = again.director.command_results.size();
        return next < director.command_results.size() ? director.command_results[next] : ChildResult();
    };
    again.production.overrides = production.overrides;
    again.production.makes_film = false;
    again.production.errand = &errand;
    again.production.on_errand = [&] {
        output.is_muted = was_muted;
        again.production.between_ticks = production.between_ticks;
        again.director.run_command = director.run_command;
        again.production.makes_film = production.makes_film;
        again.production.is_checking = production.is_checking;
    };
    try {
        for (const auto& piece : pieces_run) piece(again.director);
    } catch (const Error&) {
        if (!errand.is_done) throw;
    }
    idle_watch(director).learn_from(idle_watch(again.director));
    steps_left = own_steps;
    if (!errand.is_done)
        throw Error("the script did not come to this editor when it was run again for one of its scenes");
}

void Session::rehearse(const std::shared_ptr<const Source>& script) {
    geometry.stop_writing();
    outside->is_shut = true;
    production.makes_film = false;
    director.output().is_muted = true;
    director.run_command = [](const std::string&, const std::string&) { return ChildResult(); };
    run(script);
}

void Session::run(const std::shared_ptr<const Source>& script) {
    if (script->name == "<stdin>") outside->standard_input_holds = "the script";
    pieces_run.emplace_back([script](Director& other) { other.run(script); });
    director.run(script);
    outside->check_programs();
    director.output().end_redirection();
    check_definitions_were_used(director);
    FilmRecorder::files_of(director.kept<FilmRecorder>());  // for its errors
    warn_of_unused(director);
    if (production.has_film()) warn_of_late_changes(director, script);
}

}  // namespace oscar
