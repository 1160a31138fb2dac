#pragma once

// Typed text, cut into the statements that the prompt, the studio and consoles carry out one at a time.

#include <memory>
#include <string>
#include <vector>

#include "engine/statement.hpp"

namespace oscar {

class Value;

/// One statement or expression that the prompt was given.
struct Entry {
    std::shared_ptr<const Source> source;
    Node node;
    bool is_expression = false;  ///< It has a value, and cannot assign.
    bool shows_result = true;

    // For saving it: the part of the source with its comments, and what must be added around that.
    Span span;
    std::string before;
    std::string after;

    // What running it has shown.
    std::uint64_t number = 0;           ///< Rises in the order of typing.
    std::vector<std::string> replaced;  ///< Names that it made a second time.
    std::vector<std::string> scenes;    ///< The names of those that it started.
    bool has_failed = false;            ///< When it was run again.
    std::uint64_t superseded_by = 0;    ///< The number of the entry that made its scene a second time.

    bool counts() const { return !has_failed && superseded_by == 0; }
    Statement statement() const;
};

/// The statements of a script, functions first as in a file.
std::vector<Entry> entries_of(const std::shared_ptr<const Source>& source, const Node& script);

/// An expression that is all of its source.
Entry expression_entry(const std::shared_ptr<const Source>& source, Node expression);

/// What the user is shown of its value: a line, or nothing.
std::string answer_to(const Entry& entry, const Value& result);

/// Whether it is a statement whose last message is `?` or `@`.
bool is_query(const Node& node);
/// It is typed for its answer, and whatever else it does, such as drawing a random number, is beside the
/// point.
bool is_question(const Entry& entry);
/// Whether its form alone shows that it changes something.
bool surely_changes(const Entry& entry);

/// The name that it gives a new object in so many words; empty if none.
std::string name_made_by(const Entry& entry);

/// Whether it is a statement that ends in `start!`.
bool ends_in_start(const Node& statement);

/// `SCENE new: film ... start!;` as two entries, so that others can go between them. Else just `entry`.
std::vector<Entry> with_start_apart(Entry entry);

}  // namespace oscar
