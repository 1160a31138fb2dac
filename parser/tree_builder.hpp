#pragma once

// Builds the syntax tree on a stack as the grammar recognises nodes, and collects syntax errors.

#include <string_view>
#include <vector>

#include "parser/syntax.hpp"
#include "parser/syntax_errors.hpp"

namespace oscar::parser {

/// X3 does not roll attributes back when an alternative fails; this stack is simply cut to its old size.
class TreeBuilder {
public:
    using Cursor = const char*;

    /// A node under construction: everything pushed after `first_child` will be its children.
    struct OpenNode {
        Cursor begin;
        std::size_t first_child;
        std::string_view text;
    };

    /// What to go back to if a statement turns out to be wrong.
    struct Checkpoint {
        std::size_t nodes;
        std::size_t open;
        int nesting;
        Cursor outer_statement;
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
    bool is_nested() const { return nesting_ > 0; }

    const Node& last() const { return nodes_.back(); }
    /// Changes what the newest node is, once the text after it has shown that.
    void retag_last(Syntax kind) { nodes_.back().kind = kind; }

    Checkpoint begin_statement(Cursor at);
    void end_statement(const Checkpoint& checkpoint) { statement_ = checkpoint.outer_statement; }
    /// Throws a ParseFailure.
    [[noreturn]] void expected(std::string_view what, Cursor at) const;
    /// Called after a message's suffix. Fails if an unquoted `#ff0000` or `data/run-2.stl` follows, which
    /// would parse as something else.
    void refuse_unquoted_text() const;
    /// Records the error, drops its statement, and gives the position at which parsing resumes.
    Cursor recover(const Checkpoint& checkpoint, const ParseFailure& failure);
    void add_error(Error error) { errors_.push_back(std::move(error)); }

    /// Gives the tree, or throws all the errors as one.
    Node finish();

private:
    std::size_t offset_of(Cursor at) const { return at != nullptr ? at - source_->text.data() : 0; }

    std::shared_ptr<const Source> source_;
    std::vector<Node> nodes_;
    std::vector<OpenNode> open_;
    Cursor last_token_end_ = nullptr;
    Cursor statement_ = nullptr;
    int nesting_ = 0;
    std::vector<Error> errors_;
    bool has_given_up_ = false;
};

}  // namespace oscar::parser
