#include "base/text.hpp"

#include <algorithm>
#include <bit>
#include <clocale>
#include <cwctype>
#include <numeric>

namespace oscar::inline base {
namespace {

/// The edit distance, where swapping neighbouring letters counts as one edit.
std::size_t edit_distance(std::string_view a, std::string_view b) {
    std::vector<std::size_t> older(b.size() + 1);
    std::vector<std::size_t> old(b.size() + 1);
    std::vector<std::size_t> row(b.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (std::size_t i = 1; i <= a.size(); ++i) {
        older.swap(old);
        old.swap(row);
        row[0] = i;
        for (std::size_t j = 1; j <= b.size(); ++j) {
            row[j] = std::min({old[j] + 1, row[j - 1] + 1, old[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
                row[j] = std::min(row[j], older[j - 2] + 1);
            }
        }
    }
    return row.back();
}

}  // namespace

void append_character(std::string& text, char32_t code) {
    if (code < 0x80) {
        text += static_cast<char>(code);
        return;
    }
    int trailing = 1;
    if (code >= 0x800) trailing = code >= 0x10000 ? 3 : 2;
    text += static_cast<char>((0xFF80U >> trailing) | (code >> (6 * trailing)));
    while (trailing-- > 0) text += static_cast<char>(0x80U | ((code >> (6 * trailing)) & 0x3FU));
}

int count_characters(std::string_view utf8) {
    return static_cast<int>(utf8.size() - std::count_if(utf8.begin(), utf8.end(), is_continuation_byte));
}

std::string_view take_character(std::string_view& utf8) {
    std::size_t length = utf8.empty() ? 0 : 1;
    while (length < utf8.size() && is_continuation_byte(utf8[length])) ++length;
    const std::string_view character = utf8.substr(0, length);
    utf8.remove_prefix(length);
    return character;
}

std::string with_case_changed(std::string_view utf8, bool to_upper) {
    // The user's own locale would make a script's result depend on who runs it.
    static const locale_t unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    static const locale_t letters = unicode != nullptr ? unicode : newlocale(LC_CTYPE_MASK, "C", nullptr);
    std::string changed;
    while (!utf8.empty()) {
        const std::string_view character = take_character(utf8);
        const auto lead = static_cast<unsigned char>(character[0]);
        if (character.size() > 4 ||
            std::countl_one(lead) != (character.size() > 1 ? std::ssize(character) : 0)) {
            changed += character;  // no UTF-8
            continue;
        }
        char32_t code = character.size() == 1 ? lead : lead & (0x7FU >> character.size());
        for (const char byte : character.substr(1)) code = code << 6U | (byte & 0x3FU);
        append_character(changed, to_upper ? towupper_l(code, letters) : towlower_l(code, letters));
    }
    return changed;
}

char unescaped(char letter) {
    if (letter == 'n') return '\n';
    if (letter == 't') return '\t';
    return letter == '"' || letter == '\\' ? letter : '\0';
}

std::string_view trimmed(std::string_view text) {
    while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
    while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
    return text;
}

std::string lower_case(std::string_view text) {
    std::string lower(text);
    for (char& letter : lower) {
        if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
    }
    return lower;
}

std::string_view take_line(std::string_view& text) {
    std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    if (line.ends_with('\r')) line.remove_suffix(1);
    return line;
}

std::vector<std::string_view> split_words(std::string_view text) {
    std::vector<std::string_view> words;
    for (auto word = take_word(text); !word.empty(); word = take_word(text)) words.push_back(word);
    return words;
}

std::string joined(const std::vector<std::string>& parts, std::string_view separator) {
    std::string text;
    for (const std::string& part : parts) {
        if (&part != parts.data()) text += separator;
        text += part;
    }
    return text;
}

std::string percent_decoded(const std::string& name) {
    std::string plain;
    for (std::size_t at = 0; at < name.size(); ++at) {
        const bool is_code = name[at] == '%' && at + 2 < name.size() &&
                             name.find_first_not_of("0123456789abcdefABCDEF", at + 1) > at + 2;
        plain += is_code ? static_cast<char>(std::stoi(name.substr(at + 1, 2), nullptr, 16)) : name[at];
        at += is_code ? 2 : 0;
    }
    return plain;
}

std::string counted(std::size_t count, std::string_view noun) {
    return std::to_string(count) + " " + std::string(noun) + (count == 1 ? "" : "s");
}

std::optional<std::string> closest_match(std::string_view word, const std::vector<std::string>& candidates) {
    constexpr std::size_t max_word_length = 100;
    if (word.size() > max_word_length) return std::nullopt;
    const std::string lower = lower_case(word);
    std::optional<std::string> best;
    // Letter case only settles ties.
    std::pair<std::size_t, std::size_t> best_distance{
        std::max<std::size_t>(word.size() / 3, word.size() > 1 ? 1 : 0) + 1, 0};
    for (const std::string& candidate : candidates) {
        const std::pair distance{edit_distance(lower, lower_case(candidate)), edit_distance(word, candidate)};
        if (distance < best_distance) {
            best_distance = distance;
            best = candidate;
        }
    }
    return best;
}

std::string did_you_mean(std::string_view word, const std::vector<std::string>& candidates) {
    const auto best = closest_match(word, candidates);
    return best ? "did you mean `" + *best + "`?" : "";
}

std::string quote(std::string_view text) {
    std::string literal = "\"";
    for (const char byte : text) {
        if (byte == '\n' || byte == '\t') {
            literal += byte == '\n' ? "\\n" : "\\t";
            continue;
        }
        if (byte == '"' || byte == '\\') literal += '\\';
        literal += byte;
    }
    return literal + '"';
}

}  // namespace oscar::inline base
