#pragma once

// Message selectors: interned names, and the suffix that says what a message does.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "director/values/value.hpp"

namespace oscar::inline director {

/// An interned message name.
using Symbol = std::uint32_t;

/// The names that the director itself needs, interned in this order.
namespace symbol {
inline constexpr Symbol main_slot = 0;  ///< The empty name.
inline constexpr Symbol x = 1;
inline constexpr Symbol z = 3;
inline constexpr Symbol value = 4;
inline constexpr Symbol count = 5;
inline constexpr Symbol tick = 6;
inline constexpr Symbol element = 7;  ///< Stands for an index in a path.
}  // namespace symbol

class Symbols {
public:
    Symbols() {
        for (const char* name : {"", "x", "y", "z", "value", "count", "tick", "[]"}) intern(name);
    }
    Symbol intern(const std::string& name) {
        const auto [entry, is_new] = numbers_.try_emplace(name, static_cast<Symbol>(names_.size()));
        if (is_new) names_.push_back(&entry->first);
        return entry->second;
    }
    const std::string& name(Symbol symbol) const { return *names_[symbol]; }

private:
    std::unordered_map<std::string, Symbol> numbers_;
    std::vector<const std::string*> names_;
};

/// In the order of `suffix_signs`. Methods can have the first five.
enum class Suffix : std::uint8_t {
    query,
    command,
    argument,
    set,
    index,
    bind,
    add,
    subtract,
    multiply,
    divide,
    power
};
inline constexpr std::string_view suffix_signs = "?!:=@~+-*/^";
inline constexpr std::size_t method_suffixes = 5;

inline char sign_of(Suffix suffix) {
    return suffix_signs[static_cast<std::size_t>(suffix)];
}
inline Suffix suffix_of(char sign) {
    return static_cast<Suffix>(suffix_signs.find(sign));
}
inline bool takes_argument(Suffix suffix) {
    return suffix >= Suffix::argument;
}
inline bool is_arithmetic(Suffix suffix) {
    return suffix >= Suffix::add;
}
inline bool changes_slot(Suffix suffix) {
    return suffix == Suffix::set || suffix >= Suffix::bind;
}

/// A selector. In `body.velocity.y= 2` the name is `body` and the rest is `velocity`, `y`.
struct Message {
    Symbol name = symbol::main_slot;
    Suffix suffix = Suffix::query;
    std::vector<Symbol> rest;
    std::uint32_t cause = 0;     ///< The `Cause` of its writes, if a script sends it.
    std::vector<Value> indices;  ///< One for each `symbol::element` in the path.

    /// From a path such as "position.y" or "points[2].y".
    static Message from_path(Symbols& symbols, std::string_view path, Suffix suffix);
    /// From a whole selector such as "rotate_x:".
    static Message from_selector(Symbols& symbols, std::string_view selector);

    Message with(Suffix other) const { return {name, other, rest, 0, indices}; }
    /// The message for what the first name or index gives. After the last index, that is for the main slot.
    Message after_first() const;
    /// 0, 1 or 2 for `x`, `y` or `z`.
    static std::optional<int> component_named(Symbol name);
    /// The component that the rest picks, if it is just `x`, `y` or `z`; else -1.
    int component() const;
    std::string spelling(const Symbols& symbols) const;
};

}  // namespace oscar::inline director
