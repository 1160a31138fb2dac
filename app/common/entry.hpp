#pragma once

// Typed text, cut into the statements that the prompt, the studio and consoles carry out one at a time.

#include <memory>
#include <string>
#include <vector>

#include "engine/statement.hpp"

namespace oscar::inline director {
class Value;
}

namespace oscar::app {

/// One statement or expression that the prompt was given.
struct Entry {
    std::shared_ptr<const Source> source;
    parser::Node node;
    bool is_expression = false;  ///< It has a value, and cannot assign.
    bool shows_result = true;

    // For saving: the source range, including comments, and the text to add before and after it.
    Span span;
    std::string before;
    std::string after;

    // Filled in when the entry is run.
    std::uint64_t number = 0;           ///< Rises in the order of typing.
    std::vector<std::string> replaced;  ///< Names that it redefined.
    std::vector<std::string> scenes;    ///< The names of the scenes that it started.
    bool has_failed = false;            ///< It failed in a replay.
    std::uint64_t superseded_by = 0;    ///< The number of the entry that redefined its scene, or 0.

    bool is_active() const { return !has_failed && superseded_by == 0; }
    engine::Statement statement() const;
};

/// The statements of a script, functions first as in a file.
std::vector<Entry> entries_of(const std::shared_ptr<const Source>& source, const parser::Node& script);

/// The entry for a source that consists of one expression.
Entry expression_entry(const std::shared_ptr<const Source>& source, parser::Node expression);

/// The line to print for the entry's result. Empty if there is nothing to show.
std::string format_result(const Entry& entry, const Value& result);

/// Whether the node is a statement whose last message is `?` or `@`.
bool is_query(const parser::Node& node);
/// Whether the entry is typed only for its answer, so that side effects, such as drawing a random number,
/// need not be kept.
bool is_question(const Entry& entry);
/// Whether the syntax alone shows that the entry changes something.
bool is_mutation(const Entry& entry);

/// The name that the entry explicitly gives a new object. Empty if there is none.
std::string name_made_by(const Entry& entry);

/// Whether it is a statement that ends in `start!`.
bool ends_in_start(const parser::Node& statement);

/// Splits `SCENE new: film ... start!;` in two, so that entries can be inserted before the start. Any other
/// entry is returned alone.
std::vector<Entry> split_off_start(Entry entry);

}  // namespace oscar::app
