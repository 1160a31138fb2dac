#pragma once

// KEYMAP, which says what keys and the pointer do in the studio. Anywhere else it does nothing.

#include "director/class.hpp"
#include "director/object.hpp"
#include "director/references.hpp"

namespace oscar::classes {

class Keymap final : public Object {
public:
    static constexpr const char* class_name = "KEYMAP";

    void add_key(const std::string& key, const Value& message);
    void set_click(const Value& block);
    void set_drag(const Value& block);
    void trace(Tracer& tracer) const override;

    /// The receiver of the messages: `selected` if it is of the class `of`, or else `focus`. May be null.
    Object* receiver(Object* selected) const;

    Slot<std::string> mode;
    Slot<std::string> shortcut;
    Slot<Ref<Class>> of;
    Slot<Ref<Object>> focus;
    Slot<Value> click;
    Slot<Value> drag;

    struct Key {
        std::string name;
        std::string message;  ///< As it was written; empty for a block.
        Action action;
    };
    std::vector<Key> keys;
};

}  // namespace oscar::classes
