#pragma once

// Writes values as script source, and finds names for the objects in them.

#include <map>
#include <set>
#include <unordered_map>

#include "director/bytecode/code.hpp"
#include "director/director.hpp"

namespace oscar::inline director {

class ValueWriter {
public:
    explicit ValueWriter(Director& director);

    /// Gives an expression. What cannot be written becomes nil, and is noted in `unsaved` under `owner`.
    std::string to_source(const Value& value, const std::string& owner);
    /// For a script's own variable or slot: deleted objects keep their places in lists, and blocks their
    /// `self`.
    std::string to_source_verbatim(const Value& value, const std::string& owner);
    /// A statement made of `start`, the block's expression and `end`, inside what gives it its captured
    /// variables.
    std::string binding_to_source(const std::string& start, const Block& expression, const std::string& end,
                                  const std::string& owner);
    /// The object's own name, the name of a variable that holds it, or a new one.
    const std::string& name_of(Object& object);
    /// Whether the unnamed object in this variable is saved under the variable's name.
    bool names_its_object(const std::string& variable) const { return naming_variables_.contains(variable); }

    void note_unsaved(const std::string& owner, const std::string& what);

    /// The objects that the source written so far refers to.
    std::vector<Object*> mentioned;
    std::vector<std::string> unsaved;
    /// How often it has written `nil` for an object that a `parts` block makes.
    std::size_t links_left_out = 0;

private:
    std::string object_to_source(Object& object, const std::string& owner);
    std::string block_to_source(const Block& block, const std::string& owner);
    /// `(|names| text)(values)`, or only the text.
    std::string with_captures(const Block& block, const std::string& text, const std::string& owner);

    Director& director_;
    std::unordered_map<const Object*, std::string> names_;
    std::unordered_map<const Object*, Object*> owners_by_backing_object_;
    std::set<std::string> naming_variables_;
    std::map<std::string, int> counts_;
    std::set<const Box*> boxes_;
    std::set<const Box*> changing_boxes_;
    bool is_verbatim_ = false;
    std::vector<const Block*> open_blocks_;
};

}  // namespace oscar::inline director
