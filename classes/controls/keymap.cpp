#include "classes/controls/keymap.hpp"

#include "director/bytecode/code.hpp"
#include "director/native/class_builder.hpp"

namespace oscar::classes {

namespace {

Value checked_block(const Value& given, const char* selector) {
    const auto* block = resolved(given).as<Block>();
    if (given.is_nil() || (block != nullptr && block->code != nullptr && block->code->parameters == 1))
        return resolved(given);
    throw wrong_type(selector, "a block that takes one argument", given);
}

}  // namespace

void Keymap::add_key(const std::string& key, const Value& message) {
    if (key.empty()) throw Error("a key needs a name, such as \"w\" or \"ArrowLeft\"");
    const std::string text = message.is(Type::text) ? to_text(message) : "";
    Key added{key, text};
    try {
        added.action =
            from_value<Action>(text.empty() ? message : director().heap.text("self " + text), "`key:`");
    } catch (Error& error) {
        error.location = {};  // it would point into text that nobody wrote
        throw;
    }
    std::erase_if(keys, [&](const Key& other) { return other.name == key; });
    keys.push_back(std::move(added));
}

void Keymap::set_click(const Value& block) {
    click.set(checked_block(block, "`click=`"));
}

void Keymap::set_drag(const Value& block) {
    drag.set(checked_block(block, "`drag=`"));
}

void Keymap::trace(Tracer& tracer) const {
    Object::trace(tracer);
    for (const Key& key : keys) key.action.trace(tracer);
}

Object* Keymap::receiver(Object* selected) const {
    const bool fits =
        selected != nullptr && (of().get() == nullptr || selected->type().derives_from(*of().get()));
    return fits ? selected : focus().get();
}

void declare_keymap(Director& director) {
    ClassBuilder<Keymap>(director, "OBJECT",
                         "Turns keys and the pointer in the studio into messages to the selected object. The "
                         "slots that they change are written to the script.")
        .kept()
        .slot("mode", &Keymap::mode,
              "It acts only while the studio's tool of this name is chosen. With none, always.")
        .slot("shortcut", &Keymap::shortcut, "A key that chooses its mode.")
        .slot("of", &Keymap::of, "The class of the objects that it is for. With nil, any.")
        .slot("focus", &Keymap::focus, "What gets its messages while no such object is selected.")
        .slot("click", &Keymap::click, &Keymap::click, &Keymap::set_click,
              "A block that gets the point of the scene that was clicked.")
        .slot("drag", &Keymap::drag, &Keymap::drag, &Keymap::set_drag,
              "A block that gets each motion of the pointer, (right, up), in heights of the picture.")
        .method("key: (name, message)", &Keymap::add_key,
                "Maps a key, such as \"w\", \"W\" or \"ArrowLeft\", to messages in text, or to a block whose "
                "`self` is the object.")
        .recorded();
}

}  // namespace oscar::classes
