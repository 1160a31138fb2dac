#pragma once

// What a saved script must say of an object, besides its slots. See Object::on_save.

#include "director/object.hpp"

namespace oscar::inline director {

struct SaveInstructions {
    /// Adds a message to send to the object after its slots have been set.
    void send(const Object& object, std::string_view selector, const Value& argument = {});
    /// Adds a message to send once all objects have their slots and bindings.
    void send_last(const Object& object, std::string_view selector, const Value& argument = {});

    std::vector<SentMessage> calls;  ///< Initially the object's recorded calls.
    std::vector<SentMessage> last_calls;
    std::vector<Value> parts;                ///< Objects that are saved with it.
    std::vector<std::string> omitted_slots;  ///< Slots that are not to be saved.
    std::vector<std::string> unsaved;        ///< In words: what cannot be saved.
};

}  // namespace oscar::inline director
