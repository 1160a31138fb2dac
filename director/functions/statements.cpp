#include <fmt/core.h>

#include <filesystem>

#include "base/child_process.hpp"
#include "base/text.hpp"
#include "director/director.hpp"
#include "director/functions/functions.hpp"
#include "director/interpreter/compiler.hpp"
#include "director/interpreter/tasks.hpp"
#include "director/objects/class.hpp"
#include "director/objects/convert.hpp"
#include "director/output.hpp"
#include "parser/parser.hpp"

namespace oscar {
namespace {

constexpr int deepest_includes = 32;

Value define_class(Director& director, Arguments arguments) {
    const Class* parent = from_value<Class*>(arguments[1], "a superclass");
    Class& type = director.define_class(to_text(arguments[0]), parent, "A class written in a script.");
    const auto adopt = [&](const Value& block) {
        block.as<Block>()->home = &type;
        return block.as<Block>();
    };
    type.traits.initialisers.push_back(adopt(arguments[2]));
    // Slots first, so that a method of the same name stands in front of its slot.
    for (const bool slots : {true, false}) {
        for (std::size_t i = 3; i < arguments.size(); i += 2) {
            const std::string name = to_text(arguments[i]);
            if (arguments[i + 1].is_nil() != slots) continue;
            if (!slots) {
                type.add_method(Message::from_selector(director.symbols, name),
                                {.selector = name, .body = adopt(arguments[i + 1])});
                continue;
            }
            const Symbol symbol = director.symbols.intern(name);
            const Member* inherited = type.find(symbol);
            if (inherited == nullptr || inherited->slot == nullptr) type.add_script_slot(symbol, name);
        }
    }
    return {};
}

/// The file that a directive names, with or without quotes, before any comment.
std::string path_in(std::string_view line, const Place& place) {
    if (line.starts_with('"') || line.starts_with('\'')) {
        line = line.substr(1, line.find(line[0], 1) - 1);
    } else {
        line = trimmed(line.substr(0, std::min(line.find(" --"), line.find(" #"))));
        if (line.starts_with("--") || line.starts_with('#')) line = {};
        if (line.ends_with(';')) line.remove_suffix(1);
    }
    return line.empty() ? "" : place.resolve(std::string(line));
}

Value include(Director& director, const std::string& path) {
    if (path.empty()) throw Error("`<` needs the name of a file to include");
    int depth = 0;
    for (Place from = director.place(); from.source; from = Place(from.source->included_from)) {
        std::error_code missing;
        if (std::filesystem::equivalent(from.source->name, path, missing)) {
            throw Error(fmt::format("`{}` includes itself", path));
        }
        if (++depth > deepest_includes)
            throw Error(fmt::format("includes are more than {} deep", deepest_includes));
    }
    const std::shared_ptr<Source> source = load_script(path);
    source->included_from = director.place();
    return call_later(director.heap, *compile_script(director, source), {}, {});
}

Value run_directive(Director& director, Arguments arguments) {
    const std::string sign = to_text(arguments[0]);
    const std::string line = to_text(arguments[1]);
    const Place place = director.place();
    Output& output = director.output();
    if (sign == "<") return include(director, path_in(line, place));
    if (sign == ":") {
        output.print(line + "\n");
        return {};
    }
    Tracked::forbid_in_binding("run a command or write a file");
    if (sign != "!" && path_in(line, place).empty()) {
        output.end_redirection();
    } else if (director.options.safe) {
        throw Error(sign == "!" ? "--safe allows no commands" : "--safe allows no writing of files");
    } else if (sign == "!") {
        const ChildResult result = run_child({"/bin/sh", "-c", line}, place.resolve(""));
        output.print(result.output);
        if (result.status != 0) throw Error(fmt::format("the command ended with status {}", result.status));
    } else {
        output.redirect(path_in(line, place), sign == ">>");
    }
    return {};
}

}  // namespace

const NativeFunction class_definer{"class", 3, any_number, "", define_class};
const NativeFunction directive_runner{"directive", 2, 2, "", run_directive};

}  // namespace oscar
