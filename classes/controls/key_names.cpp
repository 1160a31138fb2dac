#include "classes/controls/key_names.hpp"

#include <algorithm>
#include <vector>

#include "base/text.hpp"

namespace oscar::classes {
namespace {

struct NamedKey {
    std::string name;
    std::vector<std::string_view> x_names;  ///< Those that differ from `name`.
};

const std::vector<NamedKey>& named_keys() {
    static const std::vector<NamedKey> all = [] {
        std::vector<NamedKey> keys{{" ", {"space"}},
                                   {"ArrowLeft", {"Left", "KP_Left"}},
                                   {"ArrowRight", {"Right", "KP_Right"}},
                                   {"ArrowUp", {"Up", "KP_Up"}},
                                   {"ArrowDown", {"Down", "KP_Down"}},
                                   {"Enter", {"Return", "KP_Enter"}},
                                   {"Tab", {"ISO_Left_Tab"}},
                                   {"Backspace", {"BackSpace"}},
                                   {"Delete", {"KP_Delete"}},
                                   {"Insert", {"KP_Insert"}},
                                   {"Home", {"KP_Home"}},
                                   {"End", {"KP_End"}},
                                   {"PageUp", {"Prior", "KP_Prior"}},
                                   {"PageDown", {"Next", "KP_Next"}},
                                   {"Shift", {"Shift_L", "Shift_R"}},
                                   {"Alt", {"Alt_L", "Alt_R"}},
                                   {"Meta", {"Super_L", "Super_R"}},
                                   {"CapsLock", {"Caps_Lock"}},
                                   {"Escape", {}},
                                   {"Pause", {}}};
        for (int number = 1; number <= 12; ++number) keys.push_back({"F" + std::to_string(number), {}});
        return keys;
    }();
    return all;
}

}  // namespace

std::optional<std::string> key_named_by_x(std::string_view x_name) {
    for (const NamedKey& key : named_keys()) {
        if (key.name == x_name || std::ranges::count(key.x_names, x_name) > 0) return key.name;
    }
    return std::nullopt;
}

bool is_key_name(const std::string& name) {
    return count_characters(name) == 1 || std::ranges::count(named_keys(), name, &NamedKey::name) > 0;
}

std::optional<std::string> key_meant_by(const std::string& name) {
    if (is_key_name(name)) return std::nullopt;
    const auto is_alike = [&](std::string_view other) { return lower_case(other) == lower_case(name); };
    for (const NamedKey& key : named_keys()) {
        if (is_alike(key.name) || std::ranges::any_of(key.x_names, is_alike)) return key.name;
    }
    return std::nullopt;
}

}  // namespace oscar::classes
