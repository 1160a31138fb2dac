#pragma once

// The base class of everything that scripts send messages to. A subclass holds its state in Slot members and
// lists them once, with a ClassBuilder; copying, tracing, dispatch and help all follow from that.

#include <deque>
#include <memory>
#include <optional>
#include <string>

#include "director/bytecode/message.hpp"
#include "director/slots/slot.hpp"

namespace oscar::inline director {

class Class;
class Copier;
class Director;
class Parts;
struct Block;
struct SaveInstructions;

/// A message that did more than set slots, and so is kept for a saved script.
struct SentMessage {
    Value receiver;
    Message message;
    Value argument;
};

class Object : public Cell {
public:
    static constexpr Type value_type = Type::object;
    static constexpr const char* class_name = "OBJECT";

    Object() = default;
    Object(const Object& original);

    Director& director() const { return *director_; }
    const Class& type() const { return *class_; }
    /// Empty for an unnamed object.
    const std::string& name() const { return name_; }
    /// Its name, or `<ACTOR>`.
    std::string label() const;
    /// "the ACTOR `crate`", or "an unnamed ACTOR".
    virtual std::string description() const;
    const SourceSpan& made_at() const { return made_at_; }
    /// Objects are numbered in the order in which they were made.
    std::uint64_t serial() const { return serial_; }
    bool is_deleted() const { return deleted_(); }
    /// Whether it has been deleted so that the next object of its name can take its place.
    bool is_retired() const { return is_retired_; }

    /// The value to use where a number or a vector is wanted.
    virtual Value underlying_value() { return this; }
    /// The object to use where another class is wanted, such as a robot's base. Null if there is none.
    virtual Object* backing_object() const { return nullptr; }
    /// A collection's members, which get the messages that it does not know. Null for other objects.
    virtual const std::vector<Value>* members() const { return nullptr; }
    /// Called once it has its class and name, on copies too.
    virtual void on_made() {}
    /// Called on a script's copy, once it and its parts have their links and bindings.
    virtual void on_copied(const Object& /*original*/, bool /*is_part*/, Copier& /*copier*/) {}
    virtual void on_deleted() {}
    /// Whether it goes on, or stays as a record, when the object whose `init` made it is deleted.
    virtual bool outlives_maker() const { return false; }
    /// Called after the `text` slot has been set to the value of `formula`.
    virtual void saw_formula(Block& /*formula*/) {}

    /// Lets a class add to, or correct, what a saved script says of the object.
    virtual void on_save(SaveInstructions& /*restatement*/) const {}
    /// Called after a method that was declared with `ClassBuilder::recorded`.
    virtual void record_call(SentMessage sent);
    void clear_recorded_calls();
    std::vector<SentMessage> recorded_calls() const {
        return history_ ? history_->calls : std::vector<SentMessage>();
    }
    /// Whether `new` made it. Other objects belong to an owner, as the parts of a model do.
    bool is_script_made = false;
    /// Whether it belongs to an owner, and could not be made on its own.
    virtual bool is_part() const { return false; }
    /// For a part: the first message that returned it, or null.
    const SentMessage* origin_message() const {
        return history_ && history_->origin ? &*history_->origin : nullptr;
    }
    void note_origin(SentMessage sent);

    /// The object whose `init` or `parts` made it, or null.
    Object* maker() const { return maker_; }
    /// Whether its maker's `parts` made it.
    bool is_rebuilt() const { return is_rebuilt_; }
    /// Null if its class has made nothing for it.
    const Parts* made_parts() const { return made_parts_.get(); }

    /// Visits the values in which it holds cells. Only a new object's may be changed: no binding is told.
    void for_each_value(const Tracer::Visitor& visit);
    /// Traces the declared slots. An override adds whatever else it holds.
    void trace(Tracer& tracer) const override;
    std::size_t extra_bytes() const override;

    /// A method that only this object has.
    void add_own_method(const Message& selector, Block* body);
    Block* own_method(Symbol name, Suffix suffix) const;
    std::vector<std::string> own_selectors() const;
    /// Whether its class alone decides what a message does. This reads no slot, so it is quick.
    bool is_ordinary() const { return is_ordinary_ && !SlotBase::are_reads_noted(); }

    /// A slot that a script's class added, made on first use. It is at `index` unless the class has been
    /// defined anew.
    Slot<Value>& script_slot(int index, Symbol name);
    /// Null unless the slot `name` is at `index`.
    Slot<Value>* script_slot_at(std::size_t index, Symbol name) {
        return index < script_slots_.size() && script_slots_[index].first == name
                   ? script_slots_[index].second.get()
                   : nullptr;
    }

    Slot<Value> delegate;

private:
    friend class Director;
    friend class Class;
    friend class Causes;
    friend class Copier;
    friend class PartBuilder;
    friend class Parts;

    struct History {
        std::vector<SentMessage> calls;
        std::optional<SentMessage> origin;
    };

    struct OwnMethod {
        Symbol name;
        Suffix suffix;
        Value body;
    };

    Director* director_ = nullptr;
    const Class* class_ = nullptr;
    std::string name_;
    SourceSpan made_at_;
    std::uint64_t serial_ = 0;
    Slot<bool> deleted_;
    std::vector<OwnMethod> own_methods_;
    std::vector<std::pair<Symbol, std::unique_ptr<Slot<Value>>>> script_slots_;
    std::unique_ptr<History> history_;
    Object* maker_ = nullptr;
    std::shared_ptr<Parts> made_parts_;
    mutable Cause turn_ = unknown_cause;
    bool is_retired_ = false;
    bool is_rebuilt_ = false;
    bool is_ordinary_ = true;  ///< Neither deleted, nor with methods of its own.
};

/// Resolves a forward reference (throwing if it is still undefined), or a retired object to its successor.
/// Any other value is unchanged.
Value resolved(const Value& value);

/// The object in a value, or that a forward reference names by now. Otherwise null. No binding learns of it.
Object* object_in(const Value& value);

/// As `print` shows it.
std::string to_text(const Value& value);
/// For an error message: "the number 3", "the ACTOR `crate`".
std::string describe(const Value& value);

}  // namespace oscar::inline director
