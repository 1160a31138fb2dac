#include "formats/text/text_cursor.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "formats/text/lines.hpp"

namespace oscar::formats {
namespace {

bool is_among(char byte, std::string_view bytes) {
    return std::ranges::find(bytes, byte) != bytes.end();
}

}  // namespace

TextCursor::TextCursor(std::string_view text, const std::string& path, Syntax syntax)
    : text_(text), path_(&path), syntax_(syntax) {
    find_word(0);
}

void TextCursor::find_word(std::size_t from) {
    const auto is_gap = [&](char byte) {
        return is_blank(byte) || byte == '\x1A' || is_among(byte, syntax_.blanks);
    };
    while (from < text_.size() && (is_gap(text_[from]) || is_among(text_[from], syntax_.comments)))
        from = is_gap(text_[from]) ? from + 1 : std::min(text_.find('\n', from), text_.size());
    const auto is_quote = [&](std::size_t at) { return syntax_.has_strings && text_[at] == '"'; };
    std::size_t end = from + 1;
    if (from < text_.size() && is_quote(from)) {
        while (end < text_.size() && !is_quote(end)) end += text_[end] == '\\' ? 2 : 1;
        if (end++ >= text_.size())
            throw error("this text has no closing quote", text_.substr(from, 1))
                .hint("the file may have been cut short");
    } else if (from < text_.size() && !is_among(text_[from], syntax_.punctuation)) {
        while (end < text_.size() && !is_gap(text_[end]) && !is_quote(end) &&
               !is_among(text_[end], syntax_.punctuation) && !is_among(text_[end], syntax_.comments))
            ++end;
    }
    next_ = text_.substr(from, end - from);
}

bool TextCursor::is_at_number() const {
    return !next_.empty() && (is_digit(next_[0]) || is_among(next_[0], "+-."));
}

std::string_view TextCursor::take() {
    if (is_at_end()) throw unexpected_end();
    const std::string_view word = next_;
    find_word(text_.size() - bytes_left() + word.size());
    return word;
}

bool TextCursor::take_if(std::string_view word) {
    if (next_.size() != word.size() || lower_case(next_) != lower_case(word)) return false;
    take();
    return true;
}

void TextCursor::expect(std::string_view word) {
    if (is_at_end()) throw unexpected_end();
    if (!take_if(word)) throw error(fmt::format("`{}` belongs here, not `{:.40}`", word, next_));
}

double TextCursor::take_number() {
    const std::string_view word = take();
    const double number = parse_number(word).value_or(NAN);
    if (!std::isfinite(number)) throw not_a_number(word).at(locate(word));
    return number;
}

int TextCursor::take_integer(int min_value, int max_value) {
    const std::string_view word = next_;
    const double number = take_number();
    if (number != std::floor(number) || number < min_value || number > max_value)
        throw error(fmt::format("a whole number from {} to {} belongs here, not {}", min_value, max_value,
                                format_number(number)),
                    word);
    return static_cast<int>(number);
}

std::string_view TextCursor::take_rest_of_line() {
    const std::size_t begin = text_.size() - bytes_left();
    const std::size_t end = std::min(text_.find('\n', begin), text_.size());
    find_word(end);
    return trimmed(text_.substr(begin, end - begin));
}

Location TextCursor::locate(std::string_view word) const {
    const std::size_t offset = word.empty() ? text_.find_last_not_of(" \t\r\n") + 1
                                            : static_cast<std::size_t>(word.data() - text_.data());
    const std::string_view before = text_.substr(0, offset);
    std::string_view rest = text_.substr(before.rfind('\n') + 1);
    const Line line{take_line(rest), static_cast<std::uint64_t>(std::ranges::count(before, '\n')) + 1, path_};
    return line.locate(word.substr(0, word.find('\n')));
}

Error TextCursor::unexpected_end() const {
    return error("the file ends too early", {}).hint("it may have been cut short");
}

std::string unquoted(std::string_view word) {
    if (word.size() < 2 || word[0] != '"') return std::string(word);
    std::string text;
    for (std::size_t at = 1; at + 1 < word.size(); ++at) {
        if (word[at] == '\\' && is_among(word[at + 1], "\\\"")) ++at;
        text += word[at];
    }
    return text;
}

}  // namespace oscar::formats
