#pragma once

#include "director/object.hpp"

namespace oscar {

/// What a saved script must say of an object, besides its slots. See Object::restate.
struct Restatement {
    /// Adds a message for it to be sent, after its slots have been set.
    void send(const Object& object, std::string_view selector, const Value& argument = {});
    /// The same, once all objects have their slots and bindings.
    void send_last(const Object& object, std::string_view selector, const Value& argument = {});

    std::vector<Deed> deeds;  ///< At first, those that it remembers.
    std::vector<Deed> last_deeds;
    std::vector<Value> parts;           ///< Objects that are saved with it.
    std::vector<std::string> left_out;  ///< Slots that are not to be saved.
    std::vector<std::string> lost;      ///< In words: what cannot be saved.
};

}  // namespace oscar
