#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <string>

#include "director/bytecode/message.hpp"
#include "director/slots/slot.hpp"

namespace oscar {

class Class;
class Director;
struct Block;
struct Restatement;

/// A message that did more than set slots, and so is kept for a saved script.
struct Deed {
    Value receiver;
    Message message;
    Value argument;
};

/// Anything that scripts send messages to. A subclass holds its state in Slot members and lists them
/// once, with a ClassBuilder; copying, tracing, dispatch and help all follow from that.
class Object : public Cell {
public:
    static constexpr Type value_type = Type::object;
    static constexpr const char* class_name = "OBJECT";

    Object() = default;
    Object(const Object& original);

    Director& director() const { return *director_; }
    const Class& type() const { return *class_; }
    /// Empty if it has none.
    const std::string& name() const { return name_; }
    /// Its name, or `<ACTOR>`.
    std::string label() const;
    /// "the ACTOR `crate`", or "an unnamed ACTOR".
    virtual std::string description() const;
    const Place& made_at() const { return made_at_; }
    /// Objects are numbered in the order in which they were made.
    std::uint64_t serial() const { return serial_; }
    bool is_deleted() const { return deleted_(); }
    /// Whether it has been deleted so that the next object of its name can take its place.
    bool is_retired() const { return is_retired_; }

    /// What it is taken for where a number or a vector is wanted.
    virtual Value stands_for() { return this; }
    /// What it is taken for where an object of another class is wanted, as a robot is for its base.
    virtual Object* deputy() const { return nullptr; }
    /// For a collection: those who get the messages that it does not know.
    virtual const std::vector<Value>* members() const { return nullptr; }
    /// Called once it has its class and name, on copies too.
    virtual void on_made() {}
    virtual void on_deleted() {}
    /// Its `text` has just been set to what `formula` gives.
    virtual void saw_formula(Block& /*formula*/) {}

    /// Adds to what a saved script says of it, or corrects that.
    virtual void restate(Restatement& /*restatement*/) const {}
    /// It has carried out a method that is declared as remembered.
    virtual void remember(Deed deed);
    void forget_deeds();
    std::vector<Deed> deeds() const { return history_ ? history_->deeds : std::vector<Deed>(); }
    /// Whether `new` made it. The others belong to some object, as the parts of a model do.
    bool is_script_made = false;
    /// Whether it is one of those, and could not be made on its own.
    virtual bool is_part() const { return false; }
    /// For one of those: the first message that gave it, if any has.
    const Deed* origin_message() const { return history_ && history_->origin ? &*history_->origin : nullptr; }
    void note_origin(Deed deed);

    /// Traces the declared slots. An override adds whatever else it holds.
    void trace(Tracer& tracer) const override;
    std::size_t extra_bytes() const override;

    /// A method that only this object has.
    void add_own_method(const Message& selector, Block* body);
    Block* own_method(Symbol name, Suffix suffix) const;
    std::vector<std::string> own_selectors() const;
    /// Whether its class alone decides what a message does. This reads no slot, so it is quick.
    bool is_ordinary() const { return is_ordinary_ && !Tracked::binding_is_running(); }

    /// A slot that a script's class added, made on first use. It is at `index` unless the class has been
    /// defined anew.
    Slot<Value>& script_slot(int index, Symbol name);
    /// Null if it is elsewhere.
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

    struct History {
        std::vector<Deed> deeds;
        std::optional<Deed> origin;
    };

    struct OwnMethod {
        Symbol name;
        Suffix suffix;
        Block* body;
    };

    Director* director_ = nullptr;
    const Class* class_ = nullptr;
    std::string name_;
    Place made_at_;
    std::uint64_t serial_ = 0;
    Slot<bool> deleted_;
    std::vector<OwnMethod> own_methods_;
    std::vector<std::pair<Symbol, std::unique_ptr<Slot<Value>>>> script_slots_;
    std::unique_ptr<History> history_;
    mutable Cause turn_ = unknown_cause;
    bool is_retired_ = false;
    bool is_ordinary_ = true;  ///< Neither deleted, nor with methods of its own.
};

/// What a forward stands for by now (an error if that is still nothing); what has taken a retired object's
/// place; any other value as it is.
Value resolved(const Value& value);

/// As `print` shows it.
std::string to_text(const Value& value);
/// For an error message: "the number 3", "the ACTOR `crate`".
std::string describe(const Value& value);

}  // namespace oscar
