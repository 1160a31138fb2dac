#include "parser/tree_builder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/error.hpp"
#include "base/numbers.hpp"
#include "base/text.hpp"
#include "parser/lexical.hpp"
#include "parser/parser.hpp"

namespace oscar::parser {
namespace {

constexpr int max_tree_height = 2000;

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

}  // namespace

void TreeBuilder::open(Cursor begin, bool adopt_last) {
    if (adopt_last) begin = source_->text.data() + nodes_.back().span.begin;
    open_.push_back({.begin = begin, .first_child = nodes_.size() - (adopt_last ? 1 : 0)});
}

void TreeBuilder::close(Syntax kind, Cursor end) {
    const OpenNode opened = open_.back();
    open_.pop_back();
    const Cursor start = source_->text.data();
    Node node{.kind = kind, .text = std::string(opened.text)};
    node.span = {static_cast<std::uint32_t>(opened.begin - start),
                 static_cast<std::uint32_t>(std::max(end, opened.begin) - start)};
    const auto first = nodes_.begin() + static_cast<std::ptrdiff_t>(opened.first_child);
    node.children.assign(std::make_move_iterator(first), std::make_move_iterator(nodes_.end()));
    nodes_.erase(first, nodes_.end());
    for (const Node& child : node.children) node.height = std::max<int>(node.height, child.height + 1);

    if (node.height > max_tree_height) {
        throw Error(fmt::format("this expression has more than {} operators in a row", max_tree_height))
            .at(SourceSpan{source_, node.span})
            .hint("split it up with `let`");
    }
    if (kind == Syntax::number && !std::isfinite(parse_number(node.text).value_or(NAN))) {
        throw Error("this number is too large").at(SourceSpan{source_, node.span});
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
    if (++nesting_ <= max_script_nesting) return;
    const auto begin = static_cast<std::uint32_t>(offset_of(at));
    throw Error(fmt::format("this is nested more than {} deep", max_script_nesting))
        .at(SourceSpan{source_, {begin, begin + 1}});
}

TreeBuilder::Checkpoint TreeBuilder::begin_statement(Cursor at) {
    return {nodes_.size(), open_.size(), nesting_, std::exchange(statement_, at)};
}

void TreeBuilder::expected(std::string_view what, Cursor at) const {
    throw ParseFailure{what, offset_of(at), std::min(offset_of(last_token_end_), offset_of(at)),
                       offset_of(statement_), offset_of(open_.empty() ? at : open_.back().begin)};
}

void TreeBuilder::refuse_unquoted_text() const {
    std::string_view word = std::string_view(source_->text).substr(offset_of(last_token_end_));
    word.remove_prefix(std::min(word.find_first_not_of(' '), word.size()));
    const bool is_file = !last().children.empty() && last().children.back().text.ends_with("file");
    if (!is_file && !word.starts_with('#')) return;
    word = word.substr(0, word.find_first_of(" \t\r\n;]}"));
    const bool is_color =
        word.size() == 7 && word.find_first_not_of("0123456789abcdefABCDEF", 1) == std::string_view::npos;
    const bool is_path = word.find_first_of("/-") != std::string_view::npos &&
                         word.find('.') != std::string_view::npos &&
                         word.find_first_of("\"'([") == std::string_view::npos && !starts_comment(word);
    if (word.starts_with('#') ? is_color : is_path) expected("quotes", word.begin());
}

TreeBuilder::Cursor TreeBuilder::recover(const Checkpoint& checkpoint, const ParseFailure& failure) {
    constexpr std::size_t max_errors = 20;
    const std::string& text = source_->text;
    // Once the rest has been skipped, every body around it would be found unclosed.
    if (!has_given_up_) add_error(make_syntax_error(source_, failure));
    const std::size_t resume = errors_.size() < max_errors ? recovery_offset(text, failure) : text.size();
    has_given_up_ = resume == text.size();
    nodes_.resize(checkpoint.nodes);
    open_.resize(checkpoint.open);
    nesting_ = checkpoint.nesting;
    return last_token_end_ = text.data() + resume;
}

Node TreeBuilder::finish() {
    if (errors_.empty()) return std::move(nodes_.back());
    Error first = errors_.front();
    first.others.assign(errors_.begin() + 1, errors_.end());
    throw std::move(first);
}

}  // namespace oscar::parser
