#pragma once

// Collects small changes to a script's text, which leave its comments and its layout as they are. It knows
// the syntax, and nothing of objects.

#include <memory>
#include <optional>

#include "parser/syntax.hpp"

namespace oscar::app {

/// Consecutive messages to one object: children [`first`, `end`) of a `send` or a `make`.
struct MessageRun {
    const parser::Node* statement = nullptr;
    std::size_t first = 0;
    std::size_t end = 0;

    /// The messages with this selector.
    std::vector<const parser::Node*> messages(std::string_view name, char suffix) const;
    bool holds(const parser::Node* message) const;
};

class ScriptEditor {
public:
    explicit ScriptEditor(std::shared_ptr<const Source> source);

    const parser::Node& tree() const { return tree_; }
    /// The nodes that contain a span, from the top-level statement inwards. Empty if it is in another source.
    std::vector<const parser::Node*> path_to(const SourceSpan& span) const;
    /// The top-level statement that contains a span, or that includes its file. Null if there is none.
    const parser::Node* statement_of(const SourceSpan& span) const;
    /// The messages that follow the `new` at a span.
    std::optional<MessageRun> run_after_new(const SourceSpan& span) const;
    /// The top-level statements that are sent to `name`, up to and including `last`, or all if that is null.
    std::vector<MessageRun> runs_to(const std::string& name, const parser::Node* last) const;
    /// The value in the one top-level `let` of that name, if it is a literal.
    const parser::Node* literal_of(const std::string& variable) const;
    /// Whether a name is inside a body or a block, where it may refer to a local.
    bool may_be_local(const parser::Node& name) const;
    /// Counts whole-word uses of a name outside comments. Strings count, since they may be actions.
    std::size_t count_mentions(const std::string& name) const;
    std::string spelling(const parser::Node& node) const;
    const std::string& new_line() const { return new_line_; }

    void replace(const parser::Node& node, const std::string& text);
    /// Inserts a message before `next`, or else at the end of the run but before a `start!` or a query.
    void add_message(const MessageRun& run, const std::string& text, const parser::Node* next = nullptr);
    /// Also removes the statement if it has no messages left.
    void remove_messages(const MessageRun& run, const std::vector<const parser::Node*>& messages);
    /// Appends an item to a list. A single value is first put in brackets.
    void add_item(const parser::Node& list, const std::string& text);
    /// Inserts a statement above `next` and its comments, or at the end if that is null.
    void add_statement(const parser::Node* next, const std::string& text);

    std::string result() const;

private:
    struct Change {
        Span span;
        std::string text;
        bool comes_last = false;  ///< Applied after other changes at the same offset.
    };

    std::uint32_t line_start(std::uint32_t at) const;
    std::uint32_t line_end(std::uint32_t at) const;
    std::string indent_at(std::uint32_t at) const;
    bool begins_line(std::uint32_t at) const { return line_start(at) + indent_at(at).size() == at; }
    void remove(Span span);

    std::shared_ptr<const Source> source_;
    std::string_view text_;
    parser::Node tree_;
    std::string new_line_;
    std::vector<Change> changes_;
};

/// Whether a node is a number, text, `true`, `false`, `nil` or a list of these.
bool is_literal(const parser::Node& node);

}  // namespace oscar::app
