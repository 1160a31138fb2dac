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
#include "parser/lexical.hpp"
#include "parser/parser.hpp"

namespace oscar::app {
namespace {

class Prompt {
public:
    Prompt(const PromptOptions& settings, Console& console, Notices& notices)
        : settings_(settings),
          console_(console),
          interactive_(settings, notices, std::cout),
          commands_(settings, interactive_, console) {}

    bool run() {
        if (is_terminal_) survive_ctrl_c();
        if (is_terminal_ && !settings_.quiet)
            console_.print("End statements with `;`. `.at 0` goes into a scene, `.help` tells more.\n");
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
                console_.print("\n");
                continue;
            }
            if (!typed) break;
            handle_line(*typed, input->has_more_waiting());
        }
        if (is_terminal_ && !commands_.wants_to_quit) console_.print("\n");
        reader_.flush();
        run_ready();
        interactive_.finish();
        // A film from statements of which some failed would replace the last good one.
        if (!settings_.output.empty() && !settings_.no_film && (is_terminal_ || !has_failed_))
            commands_.write_film(settings_.output);
        return is_terminal_ || !has_failed_;
    }

private:
    std::string prompt_text() const {
        const std::string label = interactive_.cursor_label().empty() ? "oscar" : interactive_.cursor_label();
        return reader_.is_pending() ? std::string(std::max(count_characters(label) - 3, 0), ' ') + "...> "
                                    : label + "> ";
    }

    Completion complete(const std::string& typed) {
        if (!reader_.is_pending() && trimmed(typed).starts_with('.')) return commands_.complete(typed);
        return complete_statement(interactive_.current_run().director(), reader_.pending() + typed);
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
                console_.print("\n" + error.report(Severity::note));
                return false;
            }
            if (error.kind == Error::Kind::interrupted) throw;
            console_.print(error.report());
            has_failed_ = true;
        }
        return true;
    }

    /// Runs a script statement by statement, up to its first error.
    void load(const std::shared_ptr<const Source>& script) {
        for (Entry& entry : entries_of(script, parser::parse_script(script))) {
            entry.shows_result = false;
            interactive_.run(std::move(entry));
        }
    }

    /// An included film is taken statement by statement, so that changes can go in before its `start!`.
    void run_entry(Entry entry) {
        const bool is_include = entry.node.kind == parser::Syntax::directive && entry.node.text == "<";
        const std::string path(is_include ? parser::file_in_directive(entry.node[0].text) : "");
        if (stamp_of(path)) {
            const std::shared_ptr<const Source> script = read_script(path);
            const parser::Node tree = parser::parse_script(script);
            if (std::any_of(tree.children.begin(), tree.children.end(), ends_in_start)) return load(script);
        }
        interactive_.run(std::move(entry));
    }

    void handle_line(std::string typed, bool more_is_waiting) {
        const std::string word(trimmed(typed).substr(0, trimmed(typed).find_first_of(" ;(")));
        // Accept a bare `help`, `exit` or `quit`, unless the script defines that name.
        const Global& global = interactive_.current_run()
                                   .director()
                                   .globals[word == "help" || word == "exit" || word == "quit" ? word : ""];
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
    InteractiveRun interactive_;
    PromptCommands commands_;
    StatementReader reader_{is_terminal_ ? "<prompt>" : "<stdin>"};
    bool has_failed_ = false;
};

}  // namespace

bool run_prompt(const PromptOptions& settings, Console& console, Notices& notices) {
    return Prompt(settings, console, notices).run();
}

}  // namespace oscar::app
