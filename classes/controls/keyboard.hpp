#pragma once

// KEYBOARD, which tells a script of the keys that go down and up in a live window.

#include "classes/controls/input.hpp"

namespace oscar::classes {

class Keyboard final : public Input {
public:
    static constexpr const char* class_name = "KEYBOARD";

    void on_made() override;
    void trace(Tracer& tracer) const override;

    bool takes(const std::string& key) const;
    /// Signals that a key has gone down or up, if it takes that key.
    void report(const std::string& key, bool is_down);

private:
    friend void declare_keyboard(Director& director);

    void set_keys(const std::vector<std::string>& names);
    Object* pressed() const { return pressed_; }
    Object* released() const { return released_; }
    std::optional<std::string> last_key() const { return last_key_(); }
    std::vector<std::string> held() const;
    bool holds(const std::string& key) const;

    Slot<std::vector<std::string>> keys_;
    Slot<std::optional<std::string>> last_key_;
    Awaitable* pressed_ = nullptr;
    Awaitable* released_ = nullptr;
};

}  // namespace oscar::classes
