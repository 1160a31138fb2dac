#include <fmt/core.h>

#include <array>
#include <cmath>
#include <numbers>

#include "base/text.hpp"
#include "director/convert.hpp"
#include "director/director.hpp"
#include "director/functions/functions.hpp"
#include "director/output.hpp"
#include "director/schedule.hpp"

namespace oscar::inline director {
namespace {

Value print(Director& director, Arguments arguments) {
    std::vector<std::string> parts;
    for (const Value& argument : arguments) parts.push_back(to_text(argument));
    director.output().print(joined(parts, " ") + "\n");
    return {};
}

Value type_of(Director& director, Arguments arguments) {
    constexpr std::array names{"nil", "boolean", "number", "text", "list", "block", "object"};
    return director.heap.text(names.at(static_cast<std::size_t>(resolved(arguments[0]).type())));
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

constexpr std::array<NativeFunction, 5> general_table{{
    {"print(values...)", 0, unlimited_arguments,
     "Prints its arguments on one line, with a space between them.", print},
    {"type_of(x)", 1, 1, "\"nil\", \"boolean\", \"number\", \"text\", \"list\", \"block\" or \"object\".",
     type_of},
    {"assert(condition, message)", 1, 2, "An error unless the condition holds.", check},
    {"wait(x, time_out)", 1, 2,
     "Suspends a script until x has happened: seconds, an event, the end of a cue or script, a block turning "
     "true, or all of a list of these. False if the time-out ran out.",
     wait<true>},
    {"wait_any(list, time_out)", 1, 2, "As `wait`, but one of the list is enough.", wait<false>},
}};

}  // namespace

void declare_functions(Director& director) {
    for (const auto table : {std::span<const NativeFunction>(general_table), list_functions(),
                             text_functions(), maths_functions(), random_functions()}) {
        for (const NativeFunction& function : table) {
            const std::string_view signature = function.signature;
            director.globals[std::string(signature.substr(0, signature.find('(')))].function =
                director.heap.make<Block>(function);
        }
    }
    director.globals.define(director.globals["pi"], Global::Kind::constant, std::numbers::pi, {});
}

}  // namespace oscar::inline director
