#pragma once

#include <array>
#include <deque>
#include <functional>
#include <optional>

#include "base/error.hpp"
#include "director/objects/object.hpp"
#include "director/values/heap.hpp"

namespace oscar {

/// How the values of a slot are blended when it is animated.
enum class Blend : std::uint8_t { linear, color, angles, quaternion };

/// The numbers that a slot accepts.
struct Limits {
    double low = 0;
    double high = 0;
    bool excludes_low = false;

    /// "from 0 to 1", "above 0".
    std::string phrase() const;
    /// Throws unless every number in `value` is within them.
    void check(const Value& value, const std::string& selector) const;
};

/// The one record of a slot.
struct SlotInfo {
    std::string name;
    std::string type;  ///< In words, for errors and help: "three numbers".
    std::string unit;
    std::string help;
    std::optional<Limits> limits;
    Blend blend = Blend::linear;
    bool has_setter = false;  ///< Whether writing does more than store the value.

    std::function<Value(Object&)> read;
    std::function<void(Object&, const Value&)> write;
    /// A value as it would read back, without writing it: "red" gives (1, 0, 0).
    std::function<Value(Heap&, const Value&)> normalise;
    /// Where its bindings live.
    std::function<Tracked&(Object&)> home;
    std::function<void(const Object&, Tracer&)> trace;
};

/// The one record of a method, written in C++ or in a script.
struct MethodInfo {
    std::string selector;
    std::string parameters;  ///< "(elapsed, value)"
    std::string help;
    std::function<Value(Object&, const Value&)> native;
    Block* body = nullptr;
};

/// All that one name means to a class.
struct Member {
    const SlotInfo* slot = nullptr;
    std::array<const MethodInfo*, method_suffixes> methods{};

    const MethodInfo* method(Suffix suffix) const {
        const auto index = static_cast<std::size_t>(suffix);
        return index < methods.size() ? methods[index] : nullptr;
    }
};

/// A method dictionary. A class starts as a copy of its superclass's, so a look-up is two array reads.
/// Classes are objects too, of the class CLASS, and live as long as the director.
class Class final : public Object {
public:
    static constexpr const char* class_name = "CLASS";

    /// What subclasses inherit besides members.
    struct Traits {
        Object* (*make)(Heap&) = nullptr;  ///< Null for a class that only others build on.
        Object* (*copy)(Heap&, const Object&) = nullptr;
        Symbol main_slot = symbol::value;
        bool kept = false;                  ///< Its objects live until `delete!`, named or not.
        bool start_ends_statement = false;  ///< A setter after its `start!` would come too late.
        std::size_t script_slots = 0;
        std::vector<Block*> initialisers;  ///< The superclass's first.
    };

    Class(std::string name, const Class* superclass, std::string summary);

    const Class* parent() const { return parent_; }
    const std::string& help() const { return help_; }

    /// Null if the class knows nothing of that name.
    const Member* find(Symbol name) const {
        return name < index_.size() && index_[name] != 0 ? &members_[index_[name] - 1] : nullptr;
    }
    /// With the inherited ones.
    const std::vector<const SlotInfo*>& slots() const { return slots_; }
    /// Every selector that can be suggested: `name=` and `name?` for a slot.
    std::vector<std::string> selectors() const;
    const std::deque<SlotInfo>& own_slots() const { return own_slots_; }
    const std::deque<MethodInfo>& own_methods() const { return own_methods_; }

    SlotInfo& add_slot(Symbol name, SlotInfo slot);
    void add_script_slot(Symbol name, const std::string& spelling);
    void add_method(const Message& selector, MethodInfo method);
    /// A second name for a member.
    void add_alias(Symbol alias, Symbol name);

    void trace(Tracer& tracer) const override;

    Traits traits;

private:
    Member& member(Symbol name);

    const Class* parent_;
    std::string help_;
    std::vector<std::uint32_t> index_;  ///< By symbol: 1 + its place in `members_`, or 0.
    std::vector<Member> members_;
    std::vector<const SlotInfo*> slots_;
    std::deque<SlotInfo> own_slots_;
    std::deque<MethodInfo> own_methods_;
};

}  // namespace oscar
