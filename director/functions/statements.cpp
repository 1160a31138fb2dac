#include <fmt/core.h>

#include "director/director.hpp"
#include "director/functions/functions.hpp"
#include "director/interpreter/client_code.hpp"
#include "director/interpreter/compiler.hpp"
#include "director/interpreter/tasks.hpp"
#include "director/objects/class.hpp"
#include "director/objects/convert.hpp"
#include "director/objects/script_class.hpp"
#include "director/output.hpp"
#include "parser/parser.hpp"
#include "parser/spelling.hpp"

namespace oscar {
namespace {

Value define_class(Director& director, Arguments arguments) {
    const Class* parent = from_value<Class*>(arguments[2], "a superclass");
    ClassDefinition definition{.statement = to_text(arguments[3])};
    for (std::size_t i = 4; i < arguments.size(); i += 4) {
        const ClassDefinition::Part part{to_text(arguments[i]), to_text(arguments[i + 1]),
                                         to_text(arguments[i + 2]), arguments[i + 3].as<Block>()};
        if (part.selector.empty()) {
            definition.init = part.block;
        } else {
            const bool is_method = suffix_signs.find(part.selector.back()) != std::string_view::npos;
            (is_method ? definition.methods : definition.slots).push_back(part);
        }
    }
    return define_script_class(director, to_text(arguments[0]), to_text(arguments[1]), *parent,
                               std::move(definition));
}

/// Empty if the directive names no file.
std::string path_in(Director& director, const Text& line) {
    const std::string_view name = file_in_directive(line.text);
    return name.empty() ? "" : director.resolve_file(std::string(name), line.literal);
}

Value include(Director& director, const std::string& path) {
    return call_later(director.heap, *compile_script(director, load_included(path, director.place())), {},
                      {});
}

Value run_directive(Director& director, Arguments arguments) {
    const std::string sign = to_text(arguments[0]);
    const Text& line = *arguments[1].as<Text>();
    Output& output = director.output();
    if (sign == "<") return include(director, path_in(director, line));
    if (sign == ":") {
        output.print(std::string(line.text) + "\n");
        return {};
    }
    Tracked::forbid_in_binding("run a command or write a file");
    forbid_client_call(director, "run a command or redirect the film's printing");
    Tracked::note_change();
    if (sign != "!" && file_in_directive(line.text).empty()) {
        output.end_redirection();
    } else if (director.options.safe) {
        throw Error(sign == "!" ? "--safe allows no commands" : "--safe allows no writing of files");
    } else if (sign == "!") {
        const ChildResult result = director.run_command(std::string(line.text), director.place().resolve(""));
        director.command_results.push_back(result);
        output.print(result.output);
        if (result.status != 0) throw Error(fmt::format("the command ended with status {}", result.status));
    } else {
        output.redirect(path_in(director, line), sign == ">>");
    }
    return {};
}

}  // namespace

const NativeFunction class_definer{"class", 3, any_number, "", define_class};
const NativeFunction directive_runner{"directive", 2, 2, "", run_directive};

}  // namespace oscar
