#pragma once

#include "director/class.hpp"
#include "director/object.hpp"
#include "director/references.hpp"

namespace oscar {

/// What keys and the pointer do in the studio. Anywhere else it does nothing.
class Keymap final : public Object {
public:
    static constexpr const char* class_name = "KEYMAP";

    void add_key(const std::string& key, const Value& message);
    void set_click(const Value& block);
    void set_drag(const Value& block);
    void trace(Tracer& tracer) const override;

    /// Who gets its messages while `chosen` is selected, which may be null. Null if it is not for that one.
    Object* receiver(Object* chosen) const;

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

}  // namespace oscar
