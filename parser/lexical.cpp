#include "parser/lexical.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace oscar::parser {
namespace {

std::string_view comment_text(std::string_view comment) {
    return trimmed(comment.substr(std::min(comment.find_first_not_of("-#"), comment.size())));
}

}  // namespace

std::size_t name_character_length(std::string_view text) {
    if (text.empty()) return 0;
    const char first = text[0];
    if ((first >= 'a' && first <= 'z') || (first >= 'A' && first <= 'Z') || is_digit(first) || first == '_') {
        return 1;
    }
    // Beyond ASCII everything is a letter but the blocks of signs, spaces and punctuation.
    const auto lead = static_cast<unsigned char>(first);
    if (lead < 0xC2 || lead > 0xF4 || text.starts_with("\u00D7") || text.starts_with("\u00F7")) return 0;
    if (lead == 0xC2 && !text.starts_with("\u00B5")) return 0;
    if (lead == 0xE2 && !text.starts_with("\u212B")) return 0;
    if (text.starts_with("\xE3\x80") || text.starts_with("\uFEFF")) return 0;
    const std::size_t length = 2 + (lead >= 0xE0 ? 1 : 0) + (lead >= 0xF0 ? 1 : 0);
    const bool whole =
        text.size() >= length && std::all_of(&text[1], &text[1] + length - 1, is_continuation_byte);
    return whole ? length : 0;
}

std::size_t word_length(std::string_view text) {
    std::size_t length = 0;
    while (const std::size_t more = name_character_length(text.substr(length))) length += more;
    return length;
}

bool starts_comment(std::string_view text) {
    return text.starts_with("--") || text.starts_with('#');
}

std::size_t gap_length(std::string_view text) {
    std::size_t at = 0;
    while (at < text.size()) {
        const std::string_view rest = text.substr(at);
        if (starts_comment(rest)) {
            at += std::min(rest.find('\n'), rest.size());
        } else if (is_blank(rest[0]) || rest.starts_with("\u00A0")) {
            at += is_blank(rest[0]) ? 1 : 2;
        } else {
            break;
        }
    }
    return at;
}

std::string_view first_token(std::string_view text) {
    if (const std::size_t length = word_length(text)) return text.substr(0, length);
    if (!text.starts_with('"') && !text.starts_with('\'')) return take_character(text);
    std::size_t at = 1;
    while (at < text.size() && text[at] != text[0]) at += text[0] == '"' && text[at] == '\\' ? 2 : 1;
    return text.substr(0, at + 1);
}

std::string with_name_replaced(std::string_view code, std::string_view name,
                               const std::function<std::string()>& replacement) {
    std::string changed;
    while (!code.empty()) {
        const std::size_t gap = gap_length(code);
        const std::string_view token = gap > 0 ? code.substr(0, gap) : first_token(code);
        changed += token == name && !changed.ends_with('.') ? replacement() : std::string(token);
        code.remove_prefix(token.size());
    }
    return changed;
}

bool mentions_name(std::string_view code, std::string_view name) {
    return with_name_replaced(code, name, [] { return ""; }) != code;
}

std::string_view file_in_directive(std::string_view line) {
    if (line.starts_with('"') || line.starts_with('\'')) return line.substr(1, line.find(line[0], 1) - 1);
    if (starts_comment(line)) return {};
    line = trimmed(line.substr(0, std::min(line.find(" --"), line.find(" #"))));
    if (line.ends_with(';')) line.remove_suffix(1);
    return line;
}

std::string comment_on(const Source& source, const Node& node) {
    std::string_view line = std::string_view(source.text).substr(node.span.begin);
    for (line = trimmed(take_line(line)); !line.empty();
         line = trimmed(line.substr(first_token(line).size()))) {
        if (starts_comment(line)) return std::string(comment_text(line));
        if (line.data() >= source.text.data() + node.span.end) break;  // another statement is nearer to it
    }
    std::string_view before = std::string_view(source.text).substr(0, node.span.begin);
    const auto take_last_line = [&] {
        const std::size_t end = before.rfind('\n');
        const std::string_view last = trimmed(before.substr(end + 1));  // npos + 1 is 0
        before = before.substr(0, end == std::string_view::npos ? 0 : end);
        return last;
    };
    if (!take_last_line().empty()) return "";
    std::vector<std::string> lines;
    for (line = take_last_line(); starts_comment(line); line = take_last_line())
        lines.emplace_back(comment_text(line));
    return joined({lines.rbegin(), lines.rend()}, " ");
}

}  // namespace oscar::parser
