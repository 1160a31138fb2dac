#include "app/prompt/prompt.hpp"

#include <unistd.h>

#include <csignal>
#include <iostream>

#include "app/common/line_input.hpp"
#include "app/common/script_files.hpp"
#include "app/common/statement_reader.hpp"
#include "app/prompt/prompt_commands.hpp"
#include "base/file.hpp"
#include "base/interrupt.hpp"
#include "base/text.hpp"
#include "parser/parser.hpp"
#include "parser/spelling.hpp"

namespace oscar {
namespace {

class Prompt {
public:
    Prompt(const PromptOptions& settings, Console& console, Notices& notices)
        : settings_(settings),
          console_(console),
          bench_(settings, notices, std::cout),
          commands_(settings, bench_, console) {}

    bool run() {
        if (is_terminal_) survive_ctrl_c();
        if (is_terminal_ && !settings_.quiet)
            console_.tell("End statements with `;`. `.at 0` goes into a scene, `.help` tells more.\n");
        const std::unique_ptr<LineInput> input =
            is_terminal_ ? open_line_editor([this](const std::string& typed) { return complete(typed); },
                                            settings_.history_file)
                         : open_piped_input();
        if (!settings_.script.empty()) attempt([&] { load(read_script(settings_.script)); });
        while (!commands_.wants_to_quit) {
            std::optional<std::string> typed;
            try {
                typed = input->read(prompt_text());
            } catch (const Error& error) {
                if (!is_ctrl_c(error)) throw;
                reader_.cancel();
                console_.tell("\n");
                continue;
            }
            if (!typed) break;
            take(*typed, input->has_more_waiting());
        }
        if (is_terminal_ && !commands_.wants_to_quit) console_.tell("\n");
        reader_.flush();
        run_ready();
        bench_.finish();
        // A film from statements of which some failed would replace the last good one.
        if (!settings_.output.empty() && !settings_.no_film && (is_terminal_ || !has_failed_))
            commands_.write_film(settings_.output);
        return is_terminal_ || !has_failed_;
    }

private:
    std::string prompt_text() const {
        const std::string place = bench_.whereabouts().empty() ? "oscar" : bench_.whereabouts();
        return reader_.is_pending() ? std::string(std::max(count_characters(place) - 3, 0), ' ') + "...> "
                                    : place + "> ";
    }

    Completion complete(const std::string& typed) {
        if (!reader_.is_pending() && trimmed(typed).starts_with('.')) return commands_.complete(typed);
        return complete_statement(bench_.run_as_is().director(), reader_.pending() + typed);
    }

    /// Whether the error is a Ctrl-C that the prompt survives. If so, clears the signal.
    bool is_ctrl_c(const Error& error) const {
        int signal = SIGINT;
        return error.kind == Error::Kind::interrupted && is_terminal_ &&
               interrupting_signal.compare_exchange_strong(signal, 0);
    }

    /// Runs `work` and prints any error. False if the user has interrupted it.
    bool attempt(const std::function<void()>& work) {
        try {
            work();
            std::cout.flush();
            check_interrupt();
        } catch (Error& error) {
            std::cout.flush();
            if (is_ctrl_c(error)) {
                error.message = "stopped";
                console_.tell("\n" + error.report(Severity::note));
                return false;
            }
            if (error.kind == Error::Kind::interrupted) throw;
            console_.tell(error.report());
            has_failed_ = true;
        }
        return true;
    }

    /// Runs a script statement by statement, up to its first error.
    void load(const std::shared_ptr<const Source>& script) {
        for (Entry& entry : entries_of(script, parse_script(script))) {
            entry.shows_result = false;
            bench_.run(std::move(entry));
        }
    }

    /// An included film is taken statement by statement, so that changes can go in before its `start!`.
    void run_entry(Entry entry) {
        const bool is_include = entry.node.kind == Syntax::directive && entry.node.text == "<";
        const std::string path(is_include ? file_in_directive(entry.node[0].text) : "");
        if (stamp_of(path)) {
            const std::shared_ptr<const Source> script = read_script(path);
            const Node tree = parse_script(script);
            if (std::any_of(tree.children.begin(), tree.children.end(), ends_in_start)) return load(script);
        }
        bench_.run(std::move(entry));
    }

    void take(std::string typed, bool more_is_waiting) {
        const std::string word(trimmed(typed).substr(0, trimmed(typed).find_first_of(" ;(")));
        // Accept a bare `help`, `exit` or `quit`, unless the script defines that name.
        const Global& global =
            bench_.run_as_is().director().globals[word == "help" || word == "exit" || word == "quit" ? word : ""];
        if (!reader_.is_pending() && !global.name.empty() && !global.is_known() && global.function == nullptr)
            typed = word == "help" ? "." + std::string(trimmed(typed)) : ".quit";

        if (reader_.is_pending() ? PromptCommands::is_known(typed) : PromptCommands::is_command(typed)) {
            reader_.flush();
            reader_.skip_line();
            if (run_ready()) attempt([&] { commands_.run(typed); });
            return;
        }
        reader_.add_line(typed, more_is_waiting);
        run_ready();
    }

    /// Runs the statements that are complete. False if the user has interrupted one.
    bool run_ready() {
        for (StatementReader::Item& item : std::exchange(reader_.ready, {})) {
            if (item.error) attempt([&] { throw std::move(*item.error); });
            for (Entry& entry : item.entries) {
                if (attempt([&] { run_entry(std::move(entry)); })) continue;
                reader_.cancel();
                return false;
            }
        }
        return true;
    }

    const PromptOptions& settings_;
    Console& console_;
    const bool is_terminal_ = isatty(STDIN_FILENO) != 0;
    Workbench bench_;
    PromptCommands commands_;
    StatementReader reader_{is_terminal_ ? "<prompt>" : "<stdin>"};
    bool has_failed_ = false;
};

}  // namespace

bool run_prompt(const PromptOptions& settings, Console& console, Notices& notices) {
    return Prompt(settings, console, notices).run();
}

}  // namespace oscar
