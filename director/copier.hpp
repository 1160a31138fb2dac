#pragma once

// What `new:` does when it is sent to an object: copies it with its parts, and leads the links and bindings
// among the originals to the copies.

#include <unordered_map>
#include <unordered_set>

#include "director/bytecode/code.hpp"
#include "director/object.hpp"

namespace oscar::inline director {

class Copier {
public:
    static Object& copy(Object& original, const std::string& name);

    // For `Object::on_made`, which finds the one at work in `Director::copier`.

    /// Tells it of a copy that it did not make itself. Those from `Director::make` are known already.
    void add(Object& original, Object& made);
    bool has_copy_of(const Object& original) const { return copies_.contains(&original); }
    bool has_made(const Object& object) const { return made_.contains(&object); }
    /// Leads a new copy's links to the copies that exist so far.
    void relink(Object& made);

    /// For `Object::on_copied`: a value of the original, with the copies in it.
    Value for_copy(const Value& value);

private:
    explicit Copier(Object& original) : root_(original), director_(original.director()) {}

    Object& run(const std::string& name);
    void copy_bindings(Object& original, Object& made, bool is_part);
    /// The expression of a binding of `bound` as it is for the copy. Null if it has nothing to do with
    /// the originals, unless it `is_wanted` anyway.
    Block* expression_for_copy(Block& expression, Object& bound, bool is_wanted);
    /// The name by which the code reads one of the originals. Null if there is none.
    const struct Global* name_of_original_in(const Code& code) const;

    bool is_original(const Value& value) const { return copies_.contains(value.as<Object>()); }
    bool captures_original(const Block& block) const;
    /// The value as the copies should have it. Links to `unchanged` stay, unless they are in a block.
    Value relinked(const Value& value, const Object* unchanged = nullptr);
    Block* relinked(Block& block);
    void fill_boxes();

    Object& root_;
    Director& director_;
    std::vector<std::pair<Object*, Object*>> pairs_;  ///< Originals and their copies; the root is first.
    std::unordered_map<const Object*, Object*> copies_;
    std::unordered_set<const Object*> made_;
    std::unordered_map<const Block*, Block*> blocks_;
    std::unordered_map<const Box*, Box*> boxes_;
    std::vector<std::pair<const Box*, Box*>> empty_boxes_;
    std::unordered_set<const SlotBase*> bound_slots_;  ///< Several slots may share their storage.
    bool are_all_made_ = false;
};

}  // namespace oscar::inline director
