#include "classes/controls/keyboard.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "classes/controls/key_names.hpp"
#include "director/native/class_builder.hpp"

namespace oscar::classes {
namespace {

void check_key_name(const std::string& name) {
    if (is_key_name(name)) return;
    const std::optional<std::string> meant = key_meant_by(name);
    throw Error("no key is called " + quote(name))
        .hint(meant ? "write " + quote(*meant)
                    : R"(a key is the character that it types, or a name such as "ArrowLeft" or "Enter")");
}

}  // namespace

void Keyboard::on_made() {
    pressed_ = make_event(pressed_);
    released_ = make_event(released_);
}

void Keyboard::trace(Tracer& tracer) const {
    Input::trace(tracer);
    tracer.mark(pressed_);
    tracer.mark(released_);
}

bool Keyboard::takes(const std::string& key) const {
    return active() && (keys_().empty() || std::ranges::count(keys_(), key) > 0);
}

void Keyboard::report(const std::string& key, bool is_down) {
    if (!takes(key)) return;
    last_key_.set(key);
    (is_down ? pressed_ : released_)->signal();
}

void Keyboard::set_keys(const std::vector<std::string>& names) {
    std::ranges::for_each(names, check_key_name);
    keys_.set(names);
}

std::vector<std::string> Keyboard::held() const {
    std::vector<std::string> keys = user().held_keys();
    std::erase_if(keys, [&](const std::string& key) { return !takes(key); });
    return keys;
}

bool Keyboard::holds(const std::string& key) const {
    check_key_name(key);
    return std::ranges::count(held(), key) > 0;
}

void declare_keyboard(Director& director) {
    using K = Keyboard;
    ClassBuilder<K>(director, "INPUT",
                    "Tells of keys that go down and up. They have the names that KEYMAP uses.")
        .slot("keys", &K::keys_, &K::keys_, &K::set_keys, "Those that it tells of. Unless set, all.")
        .method("pressed?", &K::pressed, "The EVENT of a key going down. One that is held does not repeat.")
        .gives_part()
        .method("released?", &K::released, "The EVENT of a key going up.")
        .gives_part()
        .method("key?", &K::last_key, "The key that last went down or up. At first nil.")
        .method("held?", &K::held, "The keys that are down, in the order in which they were pressed.")
        .method("holds: key", &K::holds, "Whether a key is down.");
}

}  // namespace oscar::classes
