#include "classes/controls/keymap.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "classes/controls/key_names.hpp"
#include "director/bytecode/code.hpp"
#include "director/interpreter.hpp"
#include "director/native/class_builder.hpp"
#include "parser/lexical.hpp"

namespace oscar::classes {

namespace {

bool may_use_self(const Value& block) {
    const Code* code = block.as<Block>()->code;
    const std::string text = code != nullptr ? SourceSpan{code->source, code->text}.spelling() : "";
    return text.empty() || parser::mentions_name(text, "self");
}

}  // namespace

Value block_of_one_argument(const Value& given, const char* selector) {
    const auto* block = resolved(given).as<Block>();
    if (given.is_nil() || (block != nullptr && block->code != nullptr && block->code->parameters == 1))
        return resolved(given);
    throw wrong_type(selector, "a block that takes one argument", given);
}

void Keymap::add_key(const std::string& key, const Value& message) {
    if (key.empty()) throw Error("a key needs a name, such as \"w\" or \"ArrowLeft\"");
    if (const std::optional<std::string> meant = key_meant_by(key))
        director().warn(Diagnostic("no key is called " + quote(key)).hint("write " + quote(*meant)),
                        director().current_span());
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
    click.set(block_of_one_argument(block, "`click=`"));
}

void Keymap::set_drag(const Value& block) {
    drag.set(block_of_one_argument(block, "`drag=`"));
}

void Keymap::trace(Tracer& tracer) const {
    Object::trace(tracer);
    for (const Key& key : keys) key.action.trace(tracer);
}

std::vector<Value> Keymap::blocks_for(const std::string& chosen_mode, const KeymapInput& input) const {
    if (!mode().empty() && mode() != chosen_mode) return {};
    if (input.click || input.drag) {
        const Value& block = input.click ? click() : drag();
        return block.is_nil() ? std::vector<Value>() : std::vector{block};
    }
    const auto key = std::ranges::find(keys, input.key, &Key::name);
    return key != keys.end() ? key->action.blocks() : std::vector<Value>();
}

Object* Keymap::receiver(Object* selected, const std::vector<Value>& blocks) {
    const Class* wanted = of().get();
    if (selected != nullptr && !selected->is_deleted() &&
        (wanted == nullptr || selected->type().derives_from(*wanted)))
        return selected;
    if (focus().get() != nullptr) return focus().get();
    return wanted == nullptr && std::ranges::none_of(blocks, may_use_self) ? this : nullptr;
}

void Keymap::run(const std::vector<Value>& blocks, Object& self, const KeymapInput& input) {
    Heap& heap = director().heap;
    std::vector<Value> arguments;
    if (input.click) arguments.push_back(to_value(heap, *input.click));
    if (input.drag) arguments.push_back(to_value(heap, *input.drag * Vec2(1, -1)));
    const Heap::Root root(heap, heap.list({&self, heap.list(blocks)}));  // an action may replace itself
    try {
        for (const Value& block : blocks) director().interpreter().call(*block.as<Block>(), &self, arguments);
    } catch (Error& error) {
        error.add_context("in " + description() +
                          (input.key.empty() ? "" : ", for the key " + quote(input.key)));
        throw;
    }
}

bool Keymap::maps(const Director& director, const std::string& chosen_mode, const KeymapInput& input) {
    return std::ranges::any_of(director.kept<Keymap>(), [&](const Keymap* one) {
        return !one->blocks_for(chosen_mode, input).empty();
    });
}

Keymap::Outcome Keymap::send(Director& director, const std::string& chosen_mode, Object* selected,
                             const KeymapInput& input) {
    const std::vector<Keymap*> keymaps = director.kept<Keymap>();
    const Heap::Root root(director.heap, director.heap.list({to_value(director.heap, keymaps), selected}));
    Outcome outcome = Outcome::unmapped;
    for (Keymap* keymap : keymaps) {
        const std::vector<Value> blocks = keymap->blocks_for(chosen_mode, input);
        if (blocks.empty() || keymap->is_deleted()) continue;
        Object* self = keymap->receiver(selected, blocks);
        if (self != nullptr) keymap->run(blocks, *self, input);
        outcome = std::max(outcome, self != nullptr ? Outcome::sent : Outcome::no_receiver);
    }
    return outcome;
}

std::optional<std::string> Keymap::mode_of_shortcut(const Director& director, const std::string& key) {
    for (const Keymap* keymap : director.kept<Keymap>()) {
        if (keymap->shortcut() == key && !keymap->mode().empty()) return keymap->mode();
    }
    return std::nullopt;
}

void declare_keymap(Director& director) {
    ClassBuilder<Keymap>(
        director, "OBJECT",
        "Turns keys and the pointer into messages to the selected object, in the studio or a "
        "live window. The studio writes the slots that they change to the script.")
        .kept()
        .slot("mode", &Keymap::mode, "It acts only while the mode of this name is chosen. With none, always.")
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
