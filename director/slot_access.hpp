#pragma once

// Reads, writes and binds a slot, or one element of it, for a script.

#include "director/bytecode/code.hpp"
#include "director/class.hpp"

namespace oscar::inline director {

/// A slot, or one element of it.
struct SlotAddress {
    Object* object;
    const SlotInfo* slot;
    int component = whole_slot;
    std::vector<int> inner;  ///< Where the component is a list too: the indices inside it.

    Value read() const;
};

/// Carries out a message that has come as far as its slot.
Value use_slot(const SlotAddress& address, Suffix suffix, const Value& argument);

/// What keeps the address equal to the expression. See `Rule::split_steps` for the last argument.
Rule rule_for(const SlotAddress& address, Block& expression, int split_steps = 0);

/// All the indices of an address or a rule, from the outside in.
std::vector<int> indices_of(int component, std::span<const int> inner);
/// "[4][1]"
std::string subscripts(std::span<const int> indices);
/// What follows the slot's name in the rule's path: "", ".y" or "[4][1]".
std::string element_spelling(const Rule& rule);

/// The element that the rest of a path, such as `[1].y`, picks. Nothing if the path goes on into an object,
/// or ends at one that takes the message itself. `given` is what will be written, or nil.
std::optional<SlotAddress> find_element(Object& object, const SlotInfo& slot, const Message& message,
                                        const Value& given);
/// The same for any value, as the indices that lead to the element.
std::optional<std::vector<int>> find_element(const Value& list, const Message& message);
/// A list like this one, with another value at the end of the indices.
Value with_element_at(Heap& heap, const Value& list, std::span<const int> indices, const Value& replacement);
Value element_at(Value list, std::span<const int> indices);

/// In a scene, the line that fails may serve a thousand objects, so a refused value says whose it was.
void add_object_context(Error& error, const Object& object);

}  // namespace oscar::inline director
