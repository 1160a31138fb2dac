#pragma once

// Writes values as script source, and finds names for the objects in them.

#include <map>
#include <set>
#include <unordered_map>

#include "director/bytecode/code.hpp"
#include "director/director.hpp"

namespace oscar {

class Speller {
public:
    explicit Speller(Director& director);

    /// Gives an expression. What cannot be written becomes nil, and is noted in `unsaved` under `owner`.
    std::string spell(const Value& value, const std::string& owner);
    /// For a script's own variable or slot: deleted objects keep their places in lists, and blocks their
    /// `self`.
    std::string spell_as_is(const Value& value, const std::string& owner);
    /// A statement made of `start`, the block's expression and `end`, inside what gives it its captured
    /// variables.
    std::string spell_binding(const std::string& start, const Block& expression, const std::string& end,
                              const std::string& owner);
    /// The object's own name, the name of a variable that holds it, or a new one.
    const std::string& name_of(Object& object);
    /// Whether the unnamed object in this variable is saved under the variable's name.
    bool has_lent(const std::string& variable) const { return lent_.contains(variable); }

    void lose(const std::string& owner, const std::string& what);

    /// The objects that the source written so far refers to.
    std::vector<Object*> mentioned;
    std::vector<std::string> lost;

private:
    std::string spell_object(Object& object, const std::string& owner);
    std::string spell_block(const Block& block, const std::string& owner);
    /// `(|names| text)(values)`, or only the text.
    std::string with_captures(const Block& block, const std::string& text, const std::string& owner);

    Director& director_;
    std::unordered_map<const Object*, std::string> names_;
    std::unordered_map<const Object*, Object*> principals_;
    std::set<std::string> lent_;
    std::map<std::string, int> counts_;
    std::set<const Box*> boxes_;
    std::set<const Box*> changing_boxes_;
    bool is_as_is_ = false;
    std::vector<const Block*> open_blocks_;
};

}  // namespace oscar
