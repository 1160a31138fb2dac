#include "app/session.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "classes/classes.hpp"
#include "director/output.hpp"
#include "liaisons/liaisons.hpp"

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
    : outside(std::move(world_outside)),
      geometry(cache_folder.empty() ? "" : cache_folder + "/indexes", notices),
      director(printed, notices, std::move(options)) {
    outside->rewind();
    director.provide(*outside);
    director.provide(production);
    declare_classes(director);
    declare_liaisons(director);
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
    director.run(script);
    outside->check_programs();
    director.output().end_redirection();
    check_definitions_were_used(director);
    warn_of_unused(director);
}

}  // namespace oscar
