#include "parser/tree_builder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/error.hpp"
#include "base/numbers.hpp"
#include "base/text.hpp"
#include "parser/parser.hpp"

namespace oscar {
namespace {

constexpr int tallest_tree = 2000;

std::string string_value(std::string_view literal) {
    const bool has_escapes = literal.front() == '"';
    std::string value;
    for (std::size_t at = 1; at + 1 < literal.size(); ++at) {
        if (literal[at] == '\r' && literal[at + 1] == '\n') continue;
        const char escaped = has_escapes && literal[at] == '\\' ? unescaped(literal[at + 1]) : '\0';
        value += escaped != 0 ? escaped : literal[at];
        if (escaped != 0) ++at;
    }
    return value;
}

std::string_view next_token(std::string_view rest) {
    std::size_t length = 0;
    while (const std::size_t more = name_character_length(rest.substr(length))) length += more;
    if (length == 0 && !rest.empty()) {
        for (length = 1; length < rest.size() && is_continuation_byte(rest[length]);) ++length;
    }
    return rest.substr(0, length);
}

std::string hint_for(std::string_view token) {
    constexpr std::array curly_quotes{"\u2018", "\u2019", "\u201C", "\u201D", "\u201E"};
    if (std::find(curly_quotes.begin(), curly_quotes.end(), token) != curly_quotes.end()) {
        return "this is a word processor's curly quote: type a straight one, \" or '";
    }
    if (token == "\u2212" || token == "\u2013" || token == "\u2014") return "type a plain `-`";
    if (token == ",") return "a list needs round brackets, as in `(1, 2, 3)`";
    return "";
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

Place TreeBuilder::place(Cursor begin, Cursor end) const {
    const Cursor start = source_->text.data();
    return {source_, {static_cast<std::uint32_t>(begin - start), static_cast<std::uint32_t>(end - start)}};
}

void TreeBuilder::open(Cursor begin, bool adopt_last) {
    if (adopt_last) begin = source_->text.data() + nodes_.back().span.begin;
    open_.push_back({.begin = begin, .first_child = nodes_.size() - (adopt_last ? 1 : 0)});
}

void TreeBuilder::close(Syntax kind, Cursor end) {
    const Open opened = open_.back();
    open_.pop_back();
    const Cursor start = source_->text.data();
    Node node{.kind = kind, .text = std::string(opened.text)};
    node.span = {static_cast<std::uint32_t>(opened.begin - start),
                 static_cast<std::uint32_t>(std::max(end, opened.begin) - start)};
    const auto first = nodes_.begin() + static_cast<std::ptrdiff_t>(opened.first_child);
    node.children.assign(std::make_move_iterator(first), std::make_move_iterator(nodes_.end()));
    nodes_.erase(first, nodes_.end());
    for (const Node& child : node.children) node.height = std::max<int>(node.height, child.height + 1);

    if (node.height > tallest_tree) {
        throw Error(fmt::format("this expression has more than {} operators in a row", tallest_tree))
            .at(Place{source_, node.span})
            .hint("split it up with `let`");
    }
    if (kind == Syntax::number && !std::isfinite(parse_number(node.text).value_or(NAN))) {
        throw Error("this number is too large").at(Place{source_, node.span});
    }
    if (kind == Syntax::text) {
        const bool of_directive = !open_.empty() && opened.text.data() == nullptr;
        node.text = of_directive ? std::string(trimmed({opened.begin, std::max(end, opened.begin)}))
                                 : string_value(opened.text);
    }
    nodes_.push_back(std::move(node));
}

void TreeBuilder::abandon(bool adopted_last) {
    nodes_.resize(open_.back().first_child + (adopted_last ? 1 : 0));
    open_.pop_back();
}

void TreeBuilder::descend(Cursor at) {
    if (++nesting_ <= deepest_nesting) return;
    throw Error(fmt::format("this is nested more than {} deep", deepest_nesting)).at(place(at, at + 1));
}

void TreeBuilder::expected(std::string_view what, Cursor at) const {
    const std::string_view rest(at, source_->text.data() + source_->text.size());
    const std::string_view token = next_token(rest);
    if (what == "a closing quote") throw Error("this string is never closed").at(place(at, at + 1));

    const std::string found = token.empty() ? "the end of the script" : fmt::format("`{}`", token);
    Error error(fmt::format("expected {}, found {}", what, found));
    const Cursor before = last_token_end_ != nullptr ? std::min(last_token_end_, at) : at;
    const bool on_next_line = std::find(before, at, '\n') != at;
    if (what.ends_with("`;`") && (on_next_line || token.empty())) {
        throw std::move(error).at(place(before, before)).hint("every statement ends with `;`");
    }
    if (token.empty()) throw std::move(error).at(place(before, before));
    throw std::move(error).at(place(at, at + token.size())).hint(hint_for(token));
}

}  // namespace oscar
