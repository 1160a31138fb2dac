#pragma once

// String helpers: UTF-8, lines and words, quoting, and spelling suggestions.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace oscar::inline base {

inline bool is_continuation_byte(char byte) {
    return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80U;
}
inline bool is_blank(char byte) {
    return byte == ' ' || (byte >= '\t' && byte <= '\r');
}
inline bool is_digit(char byte) {
    return byte >= '0' && byte <= '9';
}

int count_characters(std::string_view utf8);
void append_character(std::string& text, char32_t code);
/// Removes the first character from `utf8` and gives it.
std::string_view take_character(std::string_view& utf8);
/// Changes the case of letters of any alphabet.
std::string with_case_changed(std::string_view utf8, bool to_upper);
/// What a backslash followed by `letter` stands for in a script's string; 0 if it is no escape.
char unescaped(char letter);

std::string_view trimmed(std::string_view text);
/// Changes ASCII letters only.
std::string lower_case(std::string_view text);
/// Removes the first line from `text` and gives it, without its line end.
std::string_view take_line(std::string_view& text);
/// Removes the first word from `text` and gives it; empty when there is none left.
inline std::string_view take_word(std::string_view& text) {
    const char* const end = text.data() + text.size();
    const char* begin = text.data();
    while (begin != end && is_blank(*begin)) ++begin;
    const char* stop = begin;
    while (stop != end && !is_blank(*stop)) ++stop;
    text = {stop, end};
    return {begin, stop};
}
std::vector<std::string_view> split_words(std::string_view text);
std::string joined(const std::vector<std::string>& parts, std::string_view separator = ", ");
/// Decodes a URI's escapes, such as %20 for a space.
std::string percent_decoded(const std::string& name);
/// A count with its noun: "1 step", "2 steps".
std::string counted(std::size_t count, std::string_view noun);

/// A file's bytes as UTF-8, from any encoding that base/encoding.hpp knows. It drops a byte-order mark, and
/// makes line feeds of CRs if it has none.
std::string decode_text(std::string bytes);

/// For a name in a binary file. What is not UTF-8 is taken for Windows-1252, as ° µ ² in units often are.
std::string as_utf8(std::string_view text);

/// A script's string literal whose value is `text`.
std::string quote(std::string_view text);

/// The candidate that `word` is most likely a misspelling of, if any is close enough.
std::optional<std::string> closest_match(std::string_view word, const std::vector<std::string>& candidates);
/// Gives "did you mean `x`?", or an empty string if no candidate is close.
std::string did_you_mean(std::string_view word, const std::vector<std::string>& candidates);

}  // namespace oscar::inline base
