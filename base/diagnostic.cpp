#include "base/diagnostic.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/text.hpp"

namespace oscar::inline base {
namespace {

constexpr int max_excerpt_width = 140;
constexpr std::size_t max_chain_length = 12;

/// The source line and its caret. A very long line is cut to the part around the caret.
std::string show_excerpt(const Location& at) {
    const int first = at.column > max_excerpt_width - 20 ? at.column - max_excerpt_width / 2 : 1;
    std::string line = first > 1 ? "..." : "";
    std::string indent(line.size(), ' ');
    int column = 0;
    for (const char byte : at.excerpt) {
        const bool starts_character = !is_continuation_byte(byte);
        column += starts_character ? 1 : 0;
        if (column < first) continue;
        if (column >= first + max_excerpt_width) {
            line += "...";
            break;
        }
        // Control characters in a damaged file must not reach the terminal.
        line += static_cast<unsigned char>(byte) < ' ' && byte != '\t' ? '?' : byte;
        if (starts_character && column < at.column) indent += byte == '\t' ? '\t' : ' ';
    }
    const std::string number = std::to_string(at.line);
    std::string shown = fmt::format(" {} | {}\n", number, line);
    if (at.column > 0) {
        const std::string caret(std::clamp(at.width, 1, first + max_excerpt_width - at.column), '^');
        shown += fmt::format(" {:{}} | {}{}\n", "", number.size(), indent, caret);
    }
    return shown;
}

}  // namespace

Diagnostic Diagnostic::at(Location where) && {
    location = std::move(where);
    return std::move(*this);
}

Diagnostic Diagnostic::hint(std::string text) && {
    if (!text.empty()) hints.push_back(std::move(text));
    return std::move(*this);
}

void Diagnostic::add_context(const std::string& what, const Location& where) {
    std::string link = where.known() ? fmt::format("{} ({})", what, where.label()) : what;
    if (chain.empty() || chain.back() != link) chain.push_back(std::move(link));
}

std::string Diagnostic::report(Severity severity) const {
    constexpr std::array words{"error", "warning", "note"};
    std::string text = fmt::format("{}: {}: {}\n", location.known() ? location.label() : "oscar",
                                   words.at(static_cast<std::size_t>(severity)), message);
    if (!location.excerpt.empty()) text += show_excerpt(location);
    for (const std::string& advice : hints) text += fmt::format("  hint: {}\n", advice);
    for (std::size_t link = 0; link < chain.size(); ++link) {
        if (link == max_chain_length / 2 && chain.size() > max_chain_length + 1) {
            text += fmt::format("  ... {} more\n", chain.size() - max_chain_length);
            link = chain.size() - max_chain_length / 2;
        }
        text += fmt::format("  {}\n", chain[link]);
    }
    return text;
}

}  // namespace oscar::inline base
