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
                 const std::string& cache_folder)
    : geometry(cache_folder.empty() ? "" : cache_folder + "/indexes", notices),
      director(printed, notices, std::move(options)) {
    director.provide(production);
    declare_classes(director);
    declare_liaisons(director);
}

void Session::rehearse(const std::shared_ptr<const Source>& script) {
    geometry.stop_writing();
    production.makes_film = false;
    director.output().is_muted = true;
    director.run_command = [](const std::string&, const std::string&) { return ChildResult(); };
    run(script);
}

void Session::run(const std::shared_ptr<const Source>& script) {
    director.run(script);
    director.output().end_redirection();
    check_definitions_were_used(director);
    warn_of_unused(director);
}

}  // namespace oscar
