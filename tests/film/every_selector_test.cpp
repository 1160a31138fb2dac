#include <fmt/core.h>
#include <sys/resource.h>

#include <condition_variable>
#include <filesystem>
#include <iostream>
#include <thread>

#include "base/file.hpp"
#include "base/text.hpp"
#include "tests/support/class_trial.hpp"

// Whatever is sent to any selector of any class, the worst that comes of it is an error. After a crash, the
// script is the one in trying.osc, in the test's temporary folder.

namespace oscar::test {
namespace {

const char* const props =
    "ACTOR new: gone; let dead = gone; gone delete!; BOX new: lost; let dead_shape = lost; lost delete!;";

const std::vector<std::string> misfits{
    // Wrong types.
    "nil", "true", "''", "'no such thing'", "{ }", "|a, b, c| a", "it", "(it, it)", "ACTOR", "[OBJECT new!]",
    "(nil, nil)",
    // Empty lists.
    "()", "((),)", "((), ())", "((), (), ())",
    // Huge and tiny numbers.
    "0", "-1", "1e-300", "1e7", "2147483647", "-2147483648", "1e300", "-1e300", "(0, 0, 0)",
    "(1e300, -1e300)", "(-1e300, 1e300)", "(1e300, 1e300, 1e300)", "(1e-300, 1e-300, 1e-300)", "(0, 0, 0, 0)",
    "((1e300, 0, 0), (0, 1e300, 0), (0, 0, 1e300), (-1e300, 0, 0))", "((0, 0), (0, 0), (0, 0))",
    // Deleted objects.
    "dead", "(dead, dead)", "dead_shape", "(dead_shape, dead_shape)"};

/// Ends the process if a script goes on for ever or takes all the memory, since nothing else could stop it.
class Watchdog {
public:
    void watch(const std::string& script) {
        const std::scoped_lock lock(mutex_);
        script_ = script;
        seconds_ = 0;
        std::filesystem::remove("trying.osc");
        File::create("trying.osc").append(script);
    }

private:
    static long peak_megabytes() {
        rusage used{};
        getrusage(RUSAGE_SELF, &used);
        return used.ru_maxrss / 1024;
    }

    void keep_watch(const std::stop_token& stop) {
        const long most_megabytes = peak_megabytes() + 4000;
        std::condition_variable_any never;
        std::unique_lock lock(mutex_);
        while (!never.wait_for(lock, stop, std::chrono::seconds(1), [&] { return stop.stop_requested(); })) {
            if (++seconds_ < patience() && peak_megabytes() < most_megabytes) continue;
            std::cerr << "this hangs, or takes too much memory: " << script_ << '\n';
            std::abort();
        }
    }

    static int patience() {
        const char* chosen = std::getenv("OSCAR_PATIENCE");
        return chosen != nullptr ? std::stoi(chosen) : 300;
    }

    std::mutex mutex_;
    std::string script_;
    int seconds_ = 0;
    std::jthread thread_{[this](const std::stop_token& stop) { keep_watch(stop); }};
};

/// These are deleted after they have been given.
const std::vector<std::string> doomed{"ACTOR new! modeler= [BOX new!] body= [BODY new!]",
                                      "SPHERE new!",
                                      "MATERIAL new!",
                                      "CAMERA new!",
                                      "LIGHT new!",
                                      "BODY new!",
                                      "CUE new! duration= 0.2",
                                      "SCENE new! duration= 0.2",
                                      "SCALAR new!",
                                      "EVENT new!",
                                      "STATE new!",
                                      "WORLD new!",
                                      "RAYTRACER new!",
                                      "LABEL new! text= 1",
                                      "TITLE new! duration= 0.2",
                                      "FIELD new! file= 'grid.vtk'",
                                      "PARTICLES new! file= 'particles/run.dump'",
                                      "TABLE new! columns= ('t', 'y') add_row: (0, 1)"};

using Statements = std::vector<std::string>;

Statements statements_for(const std::string& selector, const std::string& parameters) {
    if (selector.ends_with('?') || selector.ends_with('!')) return {"it " + selector + ";"};
    const std::size_t count = parameters.starts_with('(') ? std::ranges::count(parameters, ',') + 1 : 1;
    std::vector<std::string> statements;
    for (const std::string& misfit : misfits) {
        statements.push_back(fmt::format("it {} {};", selector, misfit));
        if (count < 2) continue;
        // Behind a first argument that may well fit, the others are looked at too.
        for (const std::string& first : {misfit, std::string("1"), std::string("'x'")})
            statements.push_back(
                fmt::format("it {} ({}, {});", selector, first, joined(std::vector(count - 1, misfit))));
    }
    const auto send_in_mid_film = [&](const std::string& value) {
        statements.push_back(fmt::format(
            "let given = {}; SCRIPT new! run= {{ wait(0.1); it {} given; }} start!;", value, selector));
    };
    for (const char* value : {"nil", "()", "1e300"}) send_in_mid_film(value);
    for (const std::string& object : doomed) {
        for (const char* deletion :
             {"given delete!;", "SCRIPT new! run= { wait(0.1); given delete!; } start!;"})
            statements.push_back(
                fmt::format("let given = [{}]; it {} given; {}", object, selector, deletion));
    }
    return statements;
}

std::vector<Statements> trials_for(const Class& type) {
    std::vector<Statements> all{{"it delete!;", "SCRIPT new! run= { wait(0.1); it delete!; } start!;"}};
    for (const Class* one = &type; one != nullptr; one = one->parent()) {
        for (const SlotInfo& slot : one->own_slots()) {
            if (!slot.is_listed) continue;
            // That one is meant to wait for its file.
            const std::string before = slot.name == "growing_file" ? "patience= 0.01 " : "";
            all.push_back(statements_for(before + slot.name + "=", ""));
            all.back().push_back("it " + slot.name + "?;");
        }
        for (const MethodInfo& method : one->own_methods())
            all.push_back(statements_for(method.selector, method.parameters));
    }
    return all;
}

class EverySelector : public ClassTrial, public testing::WithParamInterface<std::string> {
protected:
    /// Sends them one after another to one object, and then to a deleted one. Gives those that are no error.
    std::vector<std::string> accepted_among(const Class& type, const std::vector<std::string>& statements) {
        std::string attempts;
        for (std::size_t i = 0; i < statements.size(); ++i)
            attempts += fmt::format("try {{ {} accepted add: {}; }} catch e {{ }}\n", statements[i], i);
        const std::string script = fmt::format(
            "{}{} let was = it; COLLECTION new: accepted;\n{} print('accepted', accepted.members);\n"
            "try {{ it delete!; }} catch e {{ }} try {{ was {} }} catch e {{ }}",
            props, setup_script_for(type), attempts, statements[0].substr(3));
        watchdog.watch(script);
        QuietRun quiet;
        try {
            quiet.run.execute(
                engine::Statement::script(std::make_shared<Source>(Source{"test.osc", script})));
        } catch (const Error& error) {
            // No script can catch the limit on steps. Each then gets a run of its own.
            EXPECT_EQ(error.kind, Error::Kind::halted) << error.report();
            return statements;
        }
        const std::string printed = quiet.printed.str();
        std::vector<std::string> accepted;
        for (const double index :
             numbers_in(printed.substr(std::min(printed.rfind("accepted"), printed.size()))))
            accepted.push_back(statements.at(static_cast<std::size_t>(index)));
        return accepted;
    }

    Watchdog watchdog;
};

TEST_P(EverySelector, GivesAnErrorAndNeverACrash) {
    QuietRun declarations;
    const Class& type = *declarations.director().find_class(GetParam());
    ASSERT_TRUE(is_other_renderer(type) || film_of(props + script_for(type, ""), "")) << last_error;
    std::size_t refused = 0;
    for (const Statements& trials : trials_for(type)) {
        const std::vector<std::string> accepted = accepted_among(type, trials);
        refused += trials.size() - accepted.size();
        if (is_other_renderer(type)) continue;
        for (const std::string& statement : accepted) {
            const std::string script = props + script_for(type, statement);
            watchdog.watch(script);
            EXPECT_NO_THROW(film_of(script, "")) << script;
        }
    }
    EXPECT_GT(refused, 50U);
}

INSTANTIATE_TEST_SUITE_P(Classes, EverySelector, testing::ValuesIn(classes_to_try()),
                         [](const auto& one) { return one.param; });

}  // namespace
}  // namespace oscar::test
