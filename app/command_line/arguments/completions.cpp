#include <fmt/core.h>

#include <algorithm>

#include "app/command_line/arguments/usage.hpp"
#include "base/shell_words.hpp"
#include "base/text.hpp"

namespace oscar::app {
namespace {

using Words = std::vector<std::string>;

bool names_a_path(const Usage::Option& option) {
    return option.value == "FILE" || option.value == "DIR" || option.value == "ADDRESS";
}

/// The options of a command and of its subcommands.
std::vector<Usage::Option> options_under(const Usage& command) {
    std::vector<Usage::Option> options = command.options;
    for (const Usage& inner : command.commands)
        options.insert(options.end(), inner.options.begin(), inner.options.end());
    return options;
}

std::string option_names(const std::vector<Usage::Option>& options) {
    Words names;
    for (const Usage::Option& option : options)
        names.insert(names.end(), option.names.begin(), option.names.end());
    return joined(names, " ");
}

/// What may come after a command, besides options and files.
std::string words_after(const Usage& command, const Words& topics) {
    Words words = command.name == "help" ? topics : Words();
    for (const Usage& inner : command.commands) words.push_back(inner.name);
    return joined(words, " ");
}

std::string for_bash(const Usage& program, const Words& topics) {
    std::string values;
    for (const Usage::Option& option : options_under(program)) {
        if (option.value.empty()) continue;
        const std::string offer =
            names_a_path(option)
                ? ""
                : fmt::format(R"(compopt +o default; COMPREPLY=($(compgen -W '{}' -- "$word")); )",
                              joined(option.choices, " "));
        values += fmt::format("        {}) {}return ;;\n", joined(option.names, "|"), offer);
    }
    std::string commands;
    for (const Usage& command : program.commands)
        commands += fmt::format("            {}) options+=' {}' words='{}'; break ;;\n", command.name,
                                option_names(options_under(command)), words_after(command, topics));
    return fmt::format(R"(_oscar() {{
    local word=$2 earlier options='{}' words='{}'
    COMPREPLY=()
    case $3 in
{}    esac
    for earlier in "${{COMP_WORDS[@]:1:COMP_CWORD-1}}"; do
        case $earlier in
{}        esac
    done
    [[ $word == -* ]] && words=$options
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word"; [[ $word == -* ]] || compgen -f -- "$word")
}}
complete -o default -o filenames -F _oscar oscar
)",
                       option_names(program.options), words_after(program, topics), values, commands);
}

std::string zsh_specifications(const std::vector<Usage::Option>& options) {
    std::string all;
    for (const Usage::Option& option : options) {
        std::string value;
        if (!option.value.empty())
            value = fmt::format(":{}:{}", option.value,
                                names_a_path(option) ? "_files" : "(" + joined(option.choices, " ") + ")");
        std::string help;
        for (const char letter : option.help)
            help += (letter == '[' || letter == ']' ? "\\" : "") + std::string(1, letter);
        for (const std::string& name : option.names)
            all += " " + shell_quoted(fmt::format("*{}[{}]{}", name, help, value));
    }
    return all;
}

std::string for_zsh(const Usage& program, const Words& topics) {
    std::string commands;
    for (const Usage& command : program.commands)
        commands += fmt::format("        {}) options+=({} ) next='{}'; break ;;\n", command.name,
                                zsh_specifications(options_under(command)), words_after(command, topics));
    return fmt::format(R"zsh(#compdef oscar
local earlier state next='{}'
local -a options=({} )
for earlier in ${{words[2,CURRENT-1]}}; do
    case $earlier in
{}    esac
done
_arguments $options '*:argument:->rest' && return
[[ $state == rest ]] && _alternative "words:word:($next)" 'files:file:_files'
)zsh",
                       words_after(program, topics), zsh_specifications(program.options), commands);
}

std::string fish_lines(const std::vector<Usage::Option>& options, const std::string& condition) {
    std::string lines;
    for (const Usage::Option& option : options) {
        lines += "complete -c oscar" + condition;
        for (const std::string& name : option.names)
            lines += name.starts_with("--") ? " -l " + name.substr(2) : " -s " + name.substr(1);
        if (!option.value.empty()) lines += names_a_path(option) ? " -r" : " -x";
        if (!option.choices.empty()) lines += " -a " + shell_quoted(joined(option.choices, " "));
        lines += " -d " + shell_quoted(option.help) + "\n";
    }
    return lines;
}

std::string for_fish(const Usage& program, const Words& topics) {
    std::string lines = fish_lines(program.options, "");
    for (const Usage& command : program.commands) {
        const std::string condition = fmt::format(" -n '__fish_seen_subcommand_from {}'", command.name);
        lines += fmt::format("complete -c oscar -n __fish_use_subcommand -a {} -d {}\n", command.name,
                             shell_quoted(command.summary));
        lines += fish_lines(options_under(command), condition);
        if (const std::string words = words_after(command, topics); !words.empty())
            lines += fmt::format("complete -c oscar{} -a '{}'\n", condition, words);
    }
    return lines;
}

}  // namespace

std::vector<std::string> names_of(Shell /*any*/) {
    return {"bash", "zsh", "fish"};
}

std::string completions(const Usage& program, Shell shell, const std::vector<std::string>& topics) {
    return (shell == Shell::bash ? for_bash : (shell == Shell::zsh ? for_zsh : for_fish))(program, topics);
}

}  // namespace oscar::app
