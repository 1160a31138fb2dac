#include "app/lsp/analysis.hpp"

#include <algorithm>
#include <thread>

#include "app/common/entry.hpp"
#include "base/interrupt.hpp"
#include "base/text.hpp"
#include "director/check/script_checker.hpp"
#include "director/class.hpp"
#include "parser/lexical.hpp"
#include "parser/parser.hpp"

namespace oscar::app {

namespace {

using namespace std::chrono_literals;

constexpr auto max_dry_run_time = 2s;
/// So that a half-typed loop cannot fill the memory.
constexpr std::int64_t max_steps = 2'000'000;
/// A pseudo-signal for `interrupting_signal`: the dry run is to stop.
constexpr int timeout_signal = -1;

void add_with_others(std::vector<Diagnostic>& all, Error error) {
    for (Error& other : std::exchange(error.others, {})) all.push_back(std::move(other));
    all.push_back(std::move(error));
}

engine::RunOptions dry_run_options(const std::string& cache_folder) {
    engine::RunOptions options;
    options.script.max_steps = max_steps;
    options.film.shots = ShotPolicy::check;
    options.cache_folder = cache_folder;
    return options;
}

}  // namespace

Analysis::Analysis(const std::string& cache_folder, const std::shared_ptr<const Source>& script,
                   const std::shared_ptr<const Source>& last_parsed, const std::function<bool()>& is_outdated)
    : run_(output_, notices_, dry_run_options(cache_folder)) {
    const engine::Run::Active active(run_);
    try {
        parser::parse_script(script);
        is_parsed = true;
    } catch (const Error& error) {
        add_with_others(errors, error);
        if (last_parsed && dry_run(last_parsed, is_outdated)) define_remaining_classes(last_parsed);
        return;
    }
    notices_.on_warning = [this](const Diagnostic& warning) { warnings.push_back(warning); };
    const std::optional<Error> failure = dry_run(script, is_outdated);
    notices_.on_warning = nullptr;
    CheckResults findings = check_statically(run_.director(), script, failure ? &*failure : nullptr);
    for (Error& error : findings.errors) add_with_others(errors, std::move(error));
    std::ranges::move(findings.warnings, std::back_inserter(warnings));
    if (failure) define_remaining_classes(script);
}

void Analysis::define_remaining_classes(const std::shared_ptr<const Source>& script) {
    Director& director = run_.director();
    for (const Entry& entry : entries_of(script, parser::parse_script(script))) {
        const parser::Node& node = entry.node;
        if (node.kind != parser::Syntax::class_definition || director.globals[node[0].text].is_known())
            continue;
        try {
            run_.evaluate(entry.statement());
        } catch (const Error& error) {
            if (error.kind == Error::Kind::interrupted) throw;  // else it is among the findings
        }
    }
}

std::optional<Error> Analysis::dry_run(const std::shared_ptr<const Source>& script,
                                       const std::function<bool()>& is_outdated) {
    std::optional<Error> failure;
    try {
        const std::jthread watchdog(
            [&, end = std::chrono::steady_clock::now() + max_dry_run_time](const std::stop_token& stop) {
                for (int sleeps = 0; !stop.stop_requested(); ++sleeps) {
                    std::this_thread::sleep_for(5ms);
                    // A short run is allowed to finish, since waiting requests can use its objects.
                    was_outdated = sleeps > 60 && is_outdated();
                    if (int none = 0; was_outdated || std::chrono::steady_clock::now() > end)
                        return void(interrupting_signal.compare_exchange_strong(none, timeout_signal));
                }
            });
        run_.dry_run(script);
    } catch (const Error& error) {
        failure = error;
        if (error.kind >= Error::Kind::interrupted) failure->kind = Error::Kind::not_run;
    }
    int expected = timeout_signal;
    interrupting_signal.compare_exchange_strong(expected, 0);
    check_interrupt();
    run_.director().execution.steps.allow(StepBudget::unlimited);
    return failure;
}

Director& Analysis::director_for(std::string_view text) {
    Director& director = run_.director();
    const Director::Active active(director);
    director.execution.steps.allow(max_steps);
    const auto stand_in = [&](std::string_view name, std::string_view model) {
        if (!parser::is_name(std::string(name)) || director.globals[std::string(name)].is_known()) return;
        const Global& maker = director.globals[std::string(model)];
        auto* object = maker.is_known() ? maker.value().as<Object>() : nullptr;
        const auto* type = dynamic_cast<const Class*>(object);
        if (object != nullptr && (type != nullptr ? *type : object->type()).traits.make != nullptr)
            director.make(const_cast<Class&>(type != nullptr ? *type : object->type()), std::string(name));
    };
    std::array<std::string_view, 5> last;  // the newest is last
    for (text.remove_prefix(parser::gap_length(text)); !text.empty();
         text.remove_prefix(parser::gap_length(text))) {
        std::ranges::rotate(last, last.begin() + 1);
        text.remove_prefix((last[4] = parser::first_token(text)).size());
        if (last[2] == "new" && last[3] == ":") stand_in(last[4], last[1]);
        if (last[2] == ":" && last[3] == "=") stand_in(last[1], last[4]);
        if (last[1] == "=" && last[2] == "[" && last[4] == "new" && !text.starts_with(':'))
            stand_in(last[0], last[3]);
    }
    return director;
}

}  // namespace oscar::app
