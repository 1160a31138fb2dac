#include "director/intrinsics.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "director/class.hpp"
#include "director/client_code.hpp"
#include "director/compiler.hpp"
#include "director/convert.hpp"
#include "director/director.hpp"
#include "director/output.hpp"
#include "director/script_class.hpp"
#include "director/tasks.hpp"
#include "director/values/budget.hpp"
#include "parser/lexical.hpp"
#include "parser/parser.hpp"

namespace oscar::inline director {
namespace {

Value define_class(Director& director, Arguments arguments) {
    const Class* parent = from_value<Class*>(arguments[2], "a superclass");
    ClassDefinition definition{.statement = to_text(arguments[3])};
    for (std::size_t i = 4; i < arguments.size(); i += 4) {
        const ClassDefinition::Item part{to_text(arguments[i]), to_text(arguments[i + 1]),
                                         to_text(arguments[i + 2]), arguments[i + 3].as<Block>()};
        if (part.selector.ends_with("{}")) {
            (part.selector.starts_with("init") ? definition.init : definition.parts) = part.block;
        } else {
            // A method's selector ends in a sign such as `!` or `:`, and a slot's does not.
            const bool is_method = suffix_signs.find(part.selector.back()) != std::string_view::npos;
            (is_method ? definition.methods : definition.slots).push_back(part);
        }
    }
    return define_script_class(director, to_text(arguments[0]), to_text(arguments[1]), *parent,
                               std::move(definition));
}

/// The resolved path of the file that a directive's line names, or "" if it names none.
std::string path_in(Director& director, const Text& line) {
    const std::string_view name = parser::file_in_directive(line.text);
    return name.empty() ? "" : director.resolve_file(std::string(name), line.literal);
}

Value include(Director& director, const std::string& path) {
    return call_later(director.heap,
                      *compile_script(director, parser::load_included(path, director.current_span(),
                                                                      director.check_include)),
                      {}, {});
}

/// `<` includes a script, `:` prints the line, and `!` runs a command. `>` and `>>` redirect printing to a
/// file, or end the redirection if they name none.
Value run_directive(Director& director, Arguments arguments) {
    const std::string sign = to_text(arguments[0]);
    const Text& line = *arguments[1].as<Text>();
    Output& output = director.output();
    if (sign == "<") return include(director, path_in(director, line));
    if (sign == ":") {
        output.print(std::string(line.text) + "\n");
        return {};
    }
    SlotBase::forbid_in_binding("run a command or write a file");
    forbid_client_call(director, "run a command or redirect the film's printing");
    SlotBase::note_change();
    if (sign != "!" && parser::file_in_directive(line.text).empty()) {
        output.end_redirection();
    } else if (director.options.safe) {
        throw Error(sign == "!" ? "--safe allows no commands" : "--safe allows no writing of files");
    } else if (sign == "!") {
        const ChildResult result =
            director.run_command(std::string(line.text), director.current_span().resolve(""));
        output.print(result.output);
        if (result.status != 0) throw Error(fmt::format("the command ended with status {}", result.status));
    } else {
        output.redirect(path_in(director, line), sign == ">>");
    }
    return {};
}

/// Reads the arguments of `range`: (to), (from, to) or (from, to, step). `to` is excluded.
NumberRange numbers_between(Arguments arguments) {
    const auto number = [&](std::size_t i) { return from_value<double>(arguments[i], "`range`"); };
    const double from = arguments.size() > 1 ? number(0) : 0;
    const double to = number(arguments.size() > 1 ? 1 : 0);
    const double step = arguments.size() > 2 ? number(2) : 1;
    if (step == 0) throw Error("the step of `range` cannot be 0");
    const double count = std::max(std::ceil((to - from) / step - 1e-9), 0.0);
    check_list_length(count);
    return {from, step, count};
}

}  // namespace

Value make_range(Director& director, Arguments arguments) {
    const NumberRange numbers = numbers_between(arguments);
    std::vector<Value> items(static_cast<std::size_t>(numbers.count));
    for (std::size_t i = 0; i < items.size(); ++i)
        items[i] = numbers.from + static_cast<double>(i) * numbers.step;
    return director.heap.list(std::move(items));
}

std::optional<NumberRange> as_range_call(const Value& function, Arguments arguments) {
    const NativeFunction* native = function.as<Block>()->native;
    if (native == nullptr || native->run != make_range || arguments.empty() || arguments.size() > 3)
        return std::nullopt;
    return numbers_between(arguments);
}

const NativeFunction class_definer{"class", 3, unlimited_arguments, "", define_class};
const NativeFunction directive_runner{"directive", 2, 2, "", run_directive};

}  // namespace oscar::inline director
