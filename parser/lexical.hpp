#pragma once

// Lexical helpers (keywords, tokens and comments) for the parser and the tools that work on script text.

#include <functional>
#include <string>
#include <string_view>

#include "parser/syntax.hpp"

namespace oscar::parser {

/// The words that cannot be names, with a space on both sides of each.
inline constexpr std::string_view keywords =
    " and break catch class continue else false for function if in let nil not or return then throw true try "
    "while ";

/// The length of the letter, digit or `_` at the start of `text`; 0 if it starts with something else.
std::size_t name_character_length(std::string_view text);
/// The length in bytes of the run of name characters at the start of `text`.
std::size_t word_length(std::string_view text);
bool starts_comment(std::string_view text);
/// The length of the spaces, line ends and comments at the start of `text`.
std::size_t gap_length(std::string_view text);
/// The word, string or single sign at the start of `text`. A string that is never closed takes all the rest.
std::string_view first_token(std::string_view text);
/// The code with another text for each word that is `name`, unless it follows a dot.
std::string with_name_replaced(std::string_view code, std::string_view name,
                               const std::function<std::string()>& replacement);
/// Whether the code has such a word.
bool mentions_name(std::string_view code, std::string_view name);

/// The file that the rest of a directive's line names, with or without quotes, before any comment.
std::string_view file_in_directive(std::string_view line);
/// The comment at the end of the node's first line, or else those on the lines just above it, as one line.
std::string comment_on(const Source& source, const Node& node);

/// Whether a message's name is just `name`.
inline bool is_named(const Node& message, std::string_view name) {
    return message[0].children.size() == 1 && message[0][0].text == name;
}
/// Whether it is `new:` or `new!`, after which the rest of a statement goes to the new object.
inline bool makes_object(const Node& message) {
    return is_named(message, "new") && (message.text == ":" || message.text == "!");
}

}  // namespace oscar::parser
