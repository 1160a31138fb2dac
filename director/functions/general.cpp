#include <fmt/core.h>

#include <array>
#include <cmath>
#include <numbers>

#include "base/text.hpp"
#include "director/director.hpp"
#include "director/functions/functions.hpp"
#include "director/interpreter/dispatch.hpp"
#include "director/interpreter/tasks.hpp"
#include "director/objects/convert.hpp"
#include "director/output.hpp"
#include "director/time/schedule.hpp"

namespace oscar {
namespace {

void check_length(double length) {
    if (length > List::longest) throw Error("a list may hold 100 million values at most");
}

Value print(Director& director, Arguments arguments) {
    std::vector<std::string> parts;
    for (const Value& argument : arguments) parts.push_back(to_text(argument));
    director.output().print(joined(parts, " ") + "\n");
    return {};
}

Value format(Director& director, Arguments arguments) {
    return director.heap.text(
        format_values(from_value<std::string>(arguments[0], "`format`"), arguments.subspan(1)));
}

Value range(Director& director, Arguments arguments) {
    const auto number = [&](std::size_t i) { return from_value<double>(arguments[i], "`range`"); };
    const double from = arguments.size() > 1 ? number(0) : 0;
    const double to = number(arguments.size() > 1 ? 1 : 0);
    const double step = arguments.size() > 2 ? number(2) : 1;
    if (step == 0) throw Error("the step of `range` cannot be 0");
    const double length = std::max(std::ceil((to - from) / step - 1e-9), 0.0);
    check_length(length);
    std::vector<Value> items(static_cast<std::size_t>(length));
    for (std::size_t i = 0; i < items.size(); ++i) items[i] = from + static_cast<double>(i) * step;
    return director.heap.list(std::move(items));
}

Value count(Director& director, Arguments arguments) {
    const Value value = plain(arguments[0]);
    if (const auto* text = value.as<Text>()) return static_cast<double>(count_characters(text->text));
    if (!value.is(Type::list) && !value.is(Type::object))
        throw wrong_type("`count`", "a list or text", value);
    return deliver(director, value, {symbol::count, Suffix::query}, {});
}

template <bool AsFilter>
Value map(Director& director, Arguments arguments) {
    const char* name = AsFilter ? "`filter`" : "`map`";
    auto* block = arguments[1].as<Block>();
    if (block == nullptr) throw wrong_type(name, "a block such as `|x| x * 2`", arguments[1]);
    return map_items(director.heap, items_of(arguments[0], name), *block, AsFilter);
}

Value concat(Director& director, Arguments arguments) {
    const auto is_text = [](const Value& value) { return value.is(Type::text); };
    std::string text;
    std::vector<Value> items;
    const bool joins_text = !arguments.empty() && std::all_of(arguments.begin(), arguments.end(), is_text);
    for (const Value& argument : arguments) {
        if (joins_text) {
            text += to_text(argument);
        } else if (const auto* list = argument.as<List>()) {
            check_length(static_cast<double>(items.size() + list->items.size()));
            items.insert(items.end(), list->items.begin(), list->items.end());
        } else {
            items.push_back(argument);
        }
    }
    return joins_text ? director.heap.text(text) : director.heap.list(std::move(items));
}

Value sum(Director& director, Arguments arguments) {
    Value total = 0.0;
    for (const Value& item : items_of(arguments[0], "`sum`"))
        total = arithmetic(director.heap, '+', total, item);
    return total;
}

Value check(Director& /*director*/, Arguments arguments) {
    if (is_true(arguments[0])) return {};
    throw Error(arguments.size() > 1 ? "assertion failed: " + to_text(arguments[1]) : "assertion failed");
}

template <bool ForAll>
Value wait(Director& director, Arguments arguments) {
    const auto time_out =
        from_value<std::optional<double>>(arguments.size() > 1 ? arguments[1] : Value(), "a time-out");
    return director.schedule().wait(arguments[0], ForAll, time_out);
}

constexpr std::array<NativeFunction, 11> functions{{
    {"print(values...)", 0, any_number, "Prints its arguments on one line, with a space between them.",
     print},
    {"format(pattern, values...)", 1, any_number,
     "Text, with fmt's fields such as `{}` and `{:.2f}` filled in.", format},
    {"range(from, to, step)", 1, 3, "The numbers up to but without `to`. `range(n)` starts at 0.", range},
    {"count(x)", 1, 1, "How many values a list or collection has, or characters a text.", count},
    {"map(list, block)", 2, 2, "The block's result for each value.", map<false>},
    {"filter(list, block)", 2, 2, "The values for which the block is true.", map<true>},
    {"concat(lists...)", 0, any_number, "The lists, or the texts, joined end to end.", concat},
    {"sum(list)", 1, 1, "The sum of numbers or of vectors.", sum},
    {"assert(condition, message)", 1, 2, "An error unless the condition holds.", check},
    {"wait(x, time_out)", 1, 2,
     "Suspends a script until x has happened: seconds, an event, the end of a cue or script, a block turning "
     "true, or all of a list of these. False if the time-out ran out.",
     wait<true>},
    {"wait_any(list, time_out)", 1, 2, "As `wait`, but one of the list is enough.", wait<false>},
}};

}  // namespace

std::span<const NativeFunction> general_functions() {
    return functions;
}

void declare_functions(Director& director) {
    for (const auto table : {general_functions(), maths_functions()}) {
        for (const NativeFunction& function : table) {
            const std::string_view signature = function.signature;
            director.globals[std::string(signature.substr(0, signature.find('(')))].function =
                director.heap.make<Block>(function);
        }
    }
    director.globals.define(director.globals["pi"], Global::Kind::constant, std::numbers::pi, {});
}

}  // namespace oscar
