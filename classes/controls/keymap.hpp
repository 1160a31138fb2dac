#pragma once

// KEYMAP, which says what keys and the pointer do in the studio and in a live window.

#include "base/math.hpp"
#include "director/class.hpp"
#include "director/object.hpp"
#include "director/references.hpp"

namespace oscar::classes {

/// One thing that the user has done.
struct KeymapInput {
    std::string key;
    std::optional<Vec3> click;  ///< The point of the scene.
    std::optional<Vec2> drag;   ///< (right, down), in picture heights.
};

/// The given block, or nil. Anything else is an error.
Value block_of_one_argument(const Value& given, const char* selector);

class Keymap final : public Object {
public:
    static constexpr const char* class_name = "KEYMAP";

    enum class Outcome : std::uint8_t { unmapped, no_receiver, sent };

    // These are about all the keymaps that act in the chosen mode.
    static bool maps(const Director& director, const std::string& chosen_mode, const KeymapInput& input);
    /// `selected` may be null.
    static Outcome send(Director& director, const std::string& chosen_mode, Object* selected,
                        const KeymapInput& input);
    static std::optional<std::string> mode_of_shortcut(const Director& director, const std::string& key);

    void add_key(const std::string& key, const Value& message);
    void set_click(const Value& block);
    void set_drag(const Value& block);
    void trace(Tracer& tracer) const override;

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

private:
    /// The blocks that answer the input, if it acts in this mode.
    std::vector<Value> blocks_for(const std::string& chosen_mode, const KeymapInput& input) const;
    /// `selected` if it is of the class `of`, or else `focus`. Blocks with no use for a `self` need neither.
    /// May be null.
    Object* receiver(Object* selected, const std::vector<Value>& blocks);
    void run(const std::vector<Value>& blocks, Object& self, const KeymapInput& input);
};

}  // namespace oscar::classes
