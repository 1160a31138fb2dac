#include "base/text.hpp"

#include <fmt/core.h>

#include <array>
#include <cmath>

#include "base/numbers.hpp"
#include "director/convert.hpp"
#include "director/director.hpp"
#include "director/dispatch.hpp"
#include "director/functions/functions.hpp"
#include "director/values/budget.hpp"
#include "director/values/sequences.hpp"

namespace oscar::inline director {
namespace {

std::string_view text_of(const Value& argument) {
    const auto* text = plain_value(argument).as<Text>();
    if (text == nullptr) throw wrong_type("this function", Convert<std::string>::type(), argument);
    return text->text;
}

Value format(Director& director, Arguments arguments) {
    const auto pattern = from_value<std::string>(arguments[0], "`format`");
    // As a loop builds a text with `format("{}...", text, ...)`, that is extended and not copied.
    const bool extends = arguments.size() > 1 && arguments[1].is(Type::text) && pattern.starts_with("{}") &&
                         pattern.find("{0") == std::string::npos;
    if (!extends) return director.heap.text(format_values(pattern, arguments.subspan(1)));
    std::vector<Value> rest(arguments.begin() + 1, arguments.end());
    rest[0] = director.heap.text("");
    return joined_texts(director.heap,
                        std::array{arguments[1], director.heap.text(format_values(pattern, rest))});
}

Value as_text(Director& director, Arguments arguments) {
    return director.heap.text(to_text(plain_value(arguments[0])));
}

Value as_number(Director& /*director*/, Arguments arguments) {
    if (const Value value = plain_value(arguments[0]); value.is_number()) return value;
    const auto number = parse_number(trimmed(text_of(arguments[0])));
    if (number && std::isfinite(*number)) return *number;
    if (arguments.size() > 1) return arguments[1];
    throw Error(describe(arguments[0]) + " is no number");
}

template <bool ToUpper>
Value change_case(Director& director, Arguments arguments) {
    return director.heap.text(with_case_changed(text_of(arguments[0]), ToUpper));
}

Value trim(Director& director, Arguments arguments) {
    return director.heap.text(std::string(trimmed(text_of(arguments[0]))));
}

/// With an empty separator, the characters.
std::vector<std::string_view> pieces_of(std::string_view text, std::string_view separator) {
    std::vector<std::string_view> pieces;
    if (separator.empty()) {
        while (!text.empty()) pieces.push_back(take_character(text));
        return pieces;
    }
    for (std::size_t end = text.find(separator); end != std::string_view::npos; end = text.find(separator)) {
        pieces.push_back(text.substr(0, end));
        text.remove_prefix(end + separator.size());
    }
    pieces.push_back(text);
    return pieces;
}

Value split(Director& director, Arguments arguments) {
    const std::string_view text = text_of(arguments[0]);
    std::vector<Value> items;
    for (const std::string_view piece :
         arguments.size() > 1 ? pieces_of(text, text_of(arguments[1])) : split_words(text))
        items.push_back(director.heap.text(std::string(piece)));
    return director.heap.list(std::move(items));
}

Value join_pieces(Heap& heap, const auto& pieces, std::string_view separator, const auto& spell) {
    std::string text;
    for (const auto& piece : pieces) {
        if (&piece != pieces.data()) text += separator;
        text += spell(piece);
        check_text_length(static_cast<double>(text.size()));
    }
    return heap.text(std::move(text));
}

Value join(Director& director, Arguments arguments) {
    return join_pieces(director.heap, items_of(arguments[0], "`join`"),
                       arguments.size() > 1 ? text_of(arguments[1]) : "", to_text);
}

Value replace(Director& director, Arguments arguments) {
    const std::string_view text = text_of(arguments[0]);
    const std::string_view old = text_of(arguments[1]);
    if (old.empty()) throw Error("`replace` needs some text to look for");
    return join_pieces(director.heap, pieces_of(text, old), text_of(arguments[2]), std::identity());
}

Value starts_with(Director& /*director*/, Arguments arguments) {
    return Value::boolean(text_of(arguments[0]).starts_with(text_of(arguments[1])));
}

Value ends_with(Director& /*director*/, Arguments arguments) {
    return Value::boolean(text_of(arguments[0]).ends_with(text_of(arguments[1])));
}

constexpr std::array<NativeFunction, 11> text_table{{
    {"format(pattern, values...)", 1, unlimited_arguments,
     "Text, with fmt's fields such as `{}` and `{:.2f}` filled in.", format},
    {"text(x)", 1, 1, "x as `print` shows it.", as_text},
    {"number(text, otherwise)", 1, 2, "The number that the text spells. If none, `otherwise` or an error.",
     as_number},
    {"upper(text)", 1, 1, "In capitals.", change_case<true>},
    {"lower(text)", 1, 1, "In small letters.", change_case<false>},
    {"trim(text)", 1, 1, "Without the space at its ends.", trim},
    {"split(text, separator)", 1, 2,
     "The pieces between separators; with none, the words; with \"\", the characters.", split},
    {"join(list, separator)", 1, 2, "The values as one text.", join},
    {"replace(text, old, new)", 3, 3, "With each `old` replaced.", replace},
    {"starts_with(text, part)", 2, 2, "Whether it starts so.", starts_with},
    {"ends_with(text, part)", 2, 2, "Whether it ends so.", ends_with},
}};

}  // namespace

std::span<const NativeFunction> text_functions() {
    return text_table;
}

}  // namespace oscar::inline director
