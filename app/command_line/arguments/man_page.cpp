#include <fmt/core.h>

#include "app/command_line/arguments/usage.hpp"
#include "app/command_line/arguments/version.hpp"
#include "base/text.hpp"

namespace oscar::app {
namespace {

std::string as_roff(std::string_view text) {
    std::string roff = "\\&";  // so that a full stop may start a line
    for (const char letter : text) {
        switch (letter) {
            case '-': roff += "\\-"; break;
            case '\\': roff += "\\e"; break;
            case '~': roff += "\\(ti"; break;
            case '`': break;
            default: roff += letter;
        }
    }
    return roff;
}

std::string man_entry(std::string_view bold, std::string_view italic, std::string_view text) {
    return fmt::format(".TP\n\\fB{}\\fR{}\n{}\n", as_roff(bold),
                       italic.empty() ? "" : fmt::format(" \\fI{}\\fR", as_roff(italic)), as_roff(text));
}

std::string man_entries(const std::vector<Usage::Option>& options) {
    std::string entries;
    for (const Usage::Option& option : options)
        entries += man_entry(joined(option.names), option.value, option.help);
    return entries;
}

std::string man_commands(const Usage& parent, const std::string& before) {
    std::string entries;
    for (const Usage& command : parent.commands) {
        std::string arguments;
        for (const Usage::Option& argument : command.arguments)
            arguments += (arguments.empty() ? "" : " ") + argument.names[0];
        entries += man_entry(before + command.name, arguments, command.summary);
        if (!command.arguments.empty() || !command.options.empty())
            entries += ".RS\n" + man_entries(command.arguments) + man_entries(command.options) + ".RE\n";
        entries += man_commands(command, before + command.name + " ");
    }
    return entries;
}

}  // namespace

std::string man_page(const Usage& program) {
    return fmt::format(
        R"(.TH OSCAR 1 "" "OSCAR {}" "User Commands"
.SH NAME
oscar \- make films from scripts and simulation files
.SH SYNOPSIS
.B oscar
.RI [ command "] [" options "] [" files ]
.SH DESCRIPTION
{}
{}.SH COMMANDS
{}.SH OPTIONS
{}.SH EXIT STATUS
0 when done, 1 for an error in the script, its data or its output, and 2 for a wrong command line.
.SH ENVIRONMENT
{}{}.SH EXAMPLES
{}{}{}.SH SEE ALSO
.B oscar help
lists the classes.
The manual is in share/doc/oscar\-animator, and example scripts are in share/oscar/scripts,
both under the folder that OSCAR is installed in, such as /usr.
)",
        program_version(), as_roff(program.summary), man_entries(program.arguments),
        man_commands(program, ""), man_entries(program.options),
        man_entry("XDG_CACHE_HOME", "", "Frames are kept in oscar/ there; by default it is ~/.cache"),
        man_entry("TMPDIR", "", "Where timelines and streams are spooled"),
        man_entry("oscar run.lammpstrj", "", "Make a first film of a simulation, as run.mp4"),
        man_entry("oscar new run.lammpstrj > film.osc", "", "Write that film's script, to edit"),
        man_entry("oscar film.osc --quality draft --watch", "", "Shoot it again at each change"));
}

}  // namespace oscar::app
