#pragma once

#include <memory>
#include <optional>

#include "parser/syntax.hpp"

namespace oscar {

/// Some messages in a row that go to one object: the children of a `send` or a `make` from `first` up to
/// `end`.
struct MessageRun {
    const Node* statement = nullptr;
    std::size_t first = 0;
    std::size_t end = 0;

    /// Those that are `name` and `suffix`.
    std::vector<const Node*> messages(std::string_view name, char suffix) const;
    bool holds(const Node* message) const;
};

/// Collects small changes to a script's text, which leave its comments and its layout as they are. It knows
/// the syntax, and nothing of objects.
class ScriptEditor {
public:
    explicit ScriptEditor(std::shared_ptr<const Source> source);

    const Node& tree() const { return tree_; }
    /// The nodes around a place, from the top-level statement inwards. Empty if it is in another source.
    std::vector<const Node*> path_to(const Place& place) const;
    /// The top-level statement that holds it, or that includes the file which does. Null if there is none.
    const Node* statement_of(const Place& place) const;
    /// The messages after the `new` at a place.
    std::optional<MessageRun> run_after_new(const Place& place) const;
    /// The top-level statements to a name, up to and with `last`, or all if that is null.
    std::vector<MessageRun> runs_to(const std::string& name, const Node* last) const;
    /// The value in the one top-level `let` of that name, if it is a literal.
    const Node* literal_of(const std::string& variable) const;
    /// Whether a name stands inside a loop, a block or the like, where it may be no global's.
    bool may_be_local(const Node& name) const;
    /// As a whole word, outside comments. Strings count, since they may be actions.
    std::size_t count_mentions(const std::string& name) const;
    std::string spelling(const Node& node) const;
    const std::string& new_line() const { return new_line_; }

    void replace(const Node& node, const std::string& text);
    /// At the end, but before a `start!` or a query; or else before the message `next`.
    void add_message(const MessageRun& run, const std::string& text, const Node* next = nullptr);
    /// A statement with nothing left goes too.
    void remove_messages(const MessageRun& run, const std::vector<const Node*>& messages);
    /// Makes a list of what is none.
    void add_item(const Node& list, const std::string& text);
    /// Above a top-level statement and its comments; with null, at the end.
    void add_statement(const Node* next, const std::string& text);

    std::string result() const;

private:
    struct Change {
        Span span;
        std::string text;
        bool comes_last = false;  ///< Of those at one place.
    };

    std::uint32_t line_start(std::uint32_t at) const;
    std::uint32_t line_end(std::uint32_t at) const;
    std::string indent_at(std::uint32_t at) const;
    bool begins_line(std::uint32_t at) const { return line_start(at) + indent_at(at).size() == at; }
    void remove(Span span);

    std::shared_ptr<const Source> source_;
    std::string_view text_;
    Node tree_;
    std::string new_line_;
    std::vector<Change> changes_;
};

/// Numbers, text, `true`, `false`, `nil` and lists of these.
bool is_literal(const Node& node);

}  // namespace oscar
