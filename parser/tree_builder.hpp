#pragma once

#include <string_view>
#include <vector>

#include "parser/syntax.hpp"

namespace oscar {

/// Gathers nodes on a stack as the grammar recognises them, and words the grammar's errors.
/// X3 does not roll attributes back when an alternative fails; a stack is simply cut to its old size.
class TreeBuilder {
public:
    using Cursor = const char*;

    /// A node under construction: everything pushed after `first_child` will be its children.
    struct Open {
        Cursor begin;
        std::size_t first_child;
        std::string_view text;
    };

    explicit TreeBuilder(std::shared_ptr<const Source> source) : source_(std::move(source)) {}

    /// With `adopt_last`, the node before becomes the first child, as the left side of an operator does.
    void open(Cursor begin, bool adopt_last);
    void set_text(Cursor begin, Cursor end) { open_.back().text = {begin, end}; }
    void close(Syntax kind, Cursor end);
    void abandon(bool adopted_last);

    /// Every token calls this, so that a node ends at its last token and not after the space behind it.
    void saw_token(Cursor end) { last_token_end_ = end; }
    Cursor last_token_end() const { return last_token_end_; }

    void descend(Cursor at);
    void ascend() { --nesting_; }

    const Node& last() const { return nodes_.back(); }
    /// Changes what the newest node is, once the text after it has shown that.
    void retag_last(Syntax kind) { nodes_.back().kind = kind; }
    Node finish() { return std::move(nodes_.back()); }

    [[noreturn]] void expected(std::string_view what, Cursor at) const;

private:
    Place place(Cursor begin, Cursor end) const;

    std::shared_ptr<const Source> source_;
    std::vector<Node> nodes_;
    std::vector<Open> open_;
    Cursor last_token_end_ = nullptr;
    int nesting_ = 0;
};

/// The length of the letter, digit or `_` at the start of `text`; 0 if it starts with something else.
std::size_t name_character_length(std::string_view text);

}  // namespace oscar
