#pragma once

// The table of a script's global names, and forward references to names that are not yet defined.

#include <deque>
#include <string>
#include <unordered_map>

#include "base/error.hpp"
#include "director/slots/slot.hpp"

namespace oscar::inline director {

class Globals;
struct Block;

/// A name at the top level. It exists from the first time that it is mentioned, so code can refer to it
/// before anything has been made.
struct Global {
    /// A constant is built in, and a script may take its name: so a new built-in class breaks no script.
    enum class Kind : std::uint8_t { unknown, deleted, constant, variable, object };

    Global(const Globals& table, std::string spelling) : name(std::move(spelling)), owner(table) {}

    bool is_known() const { return kind >= Kind::constant; }
    /// The error for using this name while undefined. It suggests the closest existing or `known` name.
    Error unknown(std::vector<std::string> known = {}) const;
    Error unknown_function(std::vector<std::string> known = {}) const;

    const std::string name;
    const Globals& owner;
    Kind kind = Kind::unknown;
    Slot<Value> value;
    SourceSpan made_at;
    Block* function = nullptr;  ///< Functions have their own namespace.
};

class Globals {
public:
    explicit Globals(Director& owner) : director(owner) {}

    std::uint32_t index_of(const std::string& name);
    Global& operator[](std::uint32_t index) { return *globals_[index]; }
    Global& operator[](const std::string& name) { return (*this)[index_of(name)]; }

    /// Throws if an object already has the name, or if an object would take the name of a variable.
    void define(Global& global, Global::Kind kind, const Value& value, const SourceSpan& span);

    /// Those that there are now. Merely looking a name up adds one.
    std::vector<Global*> all() const;
    std::vector<std::string> names(Global::Kind kind) const;
    void trace(Tracer& tracer) const;

    Director& director;

private:
    std::vector<std::unique_ptr<Global>> globals_;
    std::unordered_map<std::string, std::uint32_t> indices_;
};

/// Stands for a name that was unknown when it was given as an argument.
struct Forward final : Cell {
    static constexpr Type value_type = Type::forward;
    Forward(const Global& name, SourceSpan where) : global(name), span(std::move(where)) {}
    /// As it was typed, with any `.member` after it.
    std::string spelling() const { return span.spelling(); }

    const Global& global;
    const SourceSpan span;
};

}  // namespace oscar::inline director
