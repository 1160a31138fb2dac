#pragma once

// The classes that scripts see, with the descriptions of their slots and methods.

#include <array>
#include <deque>
#include <functional>
#include <list>
#include <map>
#include <optional>

#include "base/error.hpp"
#include "director/object.hpp"
#include "director/values/heap.hpp"

namespace oscar::inline director {

/// How the values of a slot are blended when it is animated.
enum class Blend : std::uint8_t { linear, color, angles, quaternion };

/// The numbers that a slot accepts.
struct Limits {
    double low = 0;
    double high = 0;
    bool is_open = false;

    /// "from 0 to 1", "above 0".
    std::string phrase() const;
    /// Throws unless every number in `value` is within them.
    void check(const Value& value, const std::string& selector) const;
};

/// Describes a slot, for dispatch, checking, saving and help.
struct SlotInfo {
    std::string name;
    std::string type;  ///< In words, for errors and help: "three numbers".
    std::string unit;
    std::string help;
    std::optional<Limits> limits;
    Blend blend = Blend::linear;
    int script_index = -1;    ///< For a slot of a script's class: where its objects usually keep it.
    bool is_listed = true;    ///< Whether help lists it. Of a numbered series, only the first is.
    bool has_setter = false;  ///< Whether writing does more than store the value.
    bool is_lazy =
        false;  ///< Whether its setter changes nothing else, so that a binding can wait for a read.

    std::function<Value(Object&)> read;
    std::function<void(Object&, const Value&)> write;
    /// A value as it would read back, without writing it: "red" gives (1, 0, 0).
    std::function<Value(Heap&, const Value&)> normalise;
    /// The storage that holds the slot's bindings. Several slots may share one.
    std::function<SlotBase&(Object&)> storage;
    std::function<void(const Object&, Tracer&)> trace;

    /// Uses one item of a list that is kept in C++, without converting the others.
    struct Items {
        std::function<std::size_t(Object&)> count;
        std::function<Value(Object&, std::size_t)> read;
        std::function<void(Object&, std::size_t, const Value&)> write;
    };
    std::shared_ptr<const Items> items;  ///< Null for any other slot.
};

/// Describes a method, written in C++ or in a script.
struct MethodInfo {
    std::string selector;
    std::string parameters;  ///< "(elapsed, value)"
    std::string help;
    std::function<Value(Object&, const Value&)> native;
    Block* body = nullptr;
    bool is_read_only = false;
    bool is_recorded = false;  ///< See SentMessage.
    bool gives_part = false;   ///< See Object::origin_message.
};

/// The slot and the methods (one per suffix) that a class has under one name.
struct Member {
    const SlotInfo* slot = nullptr;
    std::array<const MethodInfo*, method_suffixes> methods{};
    int script_index = -1;  ///< The slot's `script_index`, or -1 if a method overrides the slot.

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
        Object* (*make)(Heap&) = nullptr;  ///< Null for an abstract class.
        Object* (*copy)(Heap&, const Object&) = nullptr;
        Symbol main_slot = symbol::value;
        bool kept = false;                  ///< Its objects live until `delete!`, named or not.
        bool start_ends_statement = false;  ///< A setter after its `start!` would come too late.
        bool forwards_messages = false;     ///< It forwards unknown messages to its members.
        int script_slots = 0;
        struct Default {
            std::string spelling;
            Block* block;
        };
        std::map<std::string, Default> defaults;  ///< Those that scripts have given, by slot.
        std::vector<Block*> initialisers;         ///< The superclass's first.
        std::vector<Block*> parts_blocks;         ///< Likewise.
    };

    Class(std::string name, const Class* superclass, std::string summary);

    const Class* parent() const { return parent_; }
    /// Whether this class is `other` or a subclass of it.
    bool derives_from(const Class& other) const;
    /// Itself, or the nearest of its superclasses that no script has defined.
    const Class& built_in_base() const { return definition ? parent_->built_in_base() : *this; }
    /// Forgets its own members, and starts again from a superclass's.
    void inherit(const Class& superclass);

    /// Null if the class knows nothing of that name.
    const Member* find(Symbol name) const {
        return name < index_.size() && index_[name] != 0 ? &members_[index_[name] - 1] : nullptr;
    }
    /// The empty name is the main slot, unless the class has a method for it.
    const Member* find(const Message& message) const;
    bool understands(const Message& message) const;
    /// All slots, including inherited ones.
    const std::vector<const SlotInfo*>& slots() const { return slots_; }
    /// Every selector that can be suggested: `name=` and `name?` for a slot.
    std::vector<std::string> selectors() const;
    const std::deque<SlotInfo>& own_slots() const { return own_slots_; }
    const std::deque<MethodInfo>& own_methods() const { return own_methods_; }

    SlotInfo& add_slot(Symbol name, SlotInfo slot);
    void add_script_slot(Symbol name, const std::string& spelling, const std::string& summary);
    MethodInfo& add_method(const Message& selector, MethodInfo method);
    /// A second name for a member.
    void add_alias(Symbol alias, Symbol name);

    void trace(Tracer& tracer) const override;

    Traits traits;
    std::string help;
    std::shared_ptr<const struct ClassDefinition> definition;  ///< Null for a built-in class.

private:
    Member& member(Symbol name);

    const Class* parent_ = nullptr;
    std::vector<std::uint32_t> index_;  ///< By symbol: 1 + its index in `members_`, or 0.
    std::vector<Member> members_;
    std::vector<const SlotInfo*> slots_;
    std::deque<SlotInfo> own_slots_;
    std::deque<MethodInfo> own_methods_;
    std::list<std::deque<SlotInfo>> former_slots_;  ///< Bindings and cues may still point to them.
};

}  // namespace oscar::inline director
