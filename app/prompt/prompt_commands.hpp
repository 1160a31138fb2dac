#pragma once

// The prompt's dot commands, such as `.at` and `.save`, which are no part of the language.

#include <optional>

#include "app/common/completion.hpp"
#include "app/common/terminal.hpp"
#include "app/prompt/interactive_run.hpp"
#include "app/prompt/prompt.hpp"
#include "app/prompt/terminal_picture.hpp"

namespace oscar::app {

class PromptCommands {
public:
    PromptCommands(const PromptOptions& settings, InteractiveRun& interactive, Console& console)
        : settings_(settings), interactive_(interactive), console_(console) {}

    /// `is_command`: the line has the form of a dot command. `is_known`: that command also exists.
    static bool is_command(std::string_view line);
    static bool is_known(std::string_view line);

    void run(std::string_view line);
    Completion complete(std::string_view line);
    void write_film(const std::string& path);

    bool wants_to_quit = false;

private:
    struct Command;
    static const std::vector<Command>& table();

    void at(const std::string& argument);
    void step(const std::string& argument);
    void end(const std::string& argument);
    void show(const std::string& argument);
    void film(const std::string& argument);
    void save(const std::string& argument);
    void undo(const std::string& argument);
    void help(const std::string& argument);
    void quit(const std::string& argument);

    const PromptOptions& settings_;
    InteractiveRun& interactive_;
    Console& console_;
    std::optional<Graphics> graphics_;
    bool follows_with_picture_ = false;
    std::vector<std::string> saved_paths_;
};

}  // namespace oscar::app
