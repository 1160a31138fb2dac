#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <vector>

#include "base/source.hpp"

namespace oscar {

class Tracer;
struct Global;

/// Anything that the collector owns.
class Cell {
public:
    Cell() = default;
    Cell(const Cell& /*original*/) {}
    Cell& operator=(const Cell&) = delete;
    virtual ~Cell() = default;

    /// Shows the tracer every cell that this one keeps alive.
    virtual void trace(Tracer& /*tracer*/) const {}
    /// Memory held outside the cell itself, roughly. It only paces the collector.
    virtual std::size_t extra_bytes() const { return 0; }

private:
    friend class Heap;
    friend class Tracer;

    mutable bool marked_ = false;
    bool is_triple_ = false;  ///< See Heap::triple.
};

enum class Type : std::uint8_t {
    nil,
    boolean,
    number,
    text,
    list,
    block,
    object,
    // Scripts never see the rest.
    forward,
    box,
    task,
    suspension,  ///< A native function's result that asks for its fiber to be suspended.
};

/// A script's value: a tag beside a number or a cell. At 16 bytes it is twice the size of a boxed NaN,
/// but no number read from a file can ever pass for a pointer.
class Value {
public:
    Value() = default;
    Value(double number) : type_(Type::number), number_(number) {}
    template <class C>
    Value(C* cell) : type_(cell != nullptr ? C::value_type : Type::nil), cell_(cell) {}

    Value(const Value&) = default;
    /// One member at a time: a single wide copy must wait for the two narrow writes before it to finish.
    Value& operator=(const Value& other) {
        type_ = other.type_;
        std::memmove(&number_, &other.number_, sizeof number_);
        return *this;
    }

    static Value boolean(bool truth) { return {Type::boolean, truth ? 1.0 : 0.0}; }
    static Value suspension() { return {Type::suspension, 0}; }

    Type type() const { return type_; }
    bool is(Type type) const { return type_ == type; }
    bool is_nil() const { return type_ == Type::nil; }
    bool is_number() const { return type_ == Type::number; }

    double number() const { return number_; }
    bool truth() const { return number_ != 0; }
    /// Null for values that hold no cell.
    Cell* cell() const { return type_ >= Type::text && type_ != Type::suspension ? cell_ : nullptr; }
    /// Null if it is something else. `C` is one of the kinds of cell that have a Type of their own.
    template <class C>
    C* as() const {
        return type_ == C::value_type ? static_cast<C*>(cell_) : nullptr;
    }

    /// Text and lists compare by content, other cells by identity.
    bool operator==(const Value& other) const;

private:
    Value(Type type, double number) : type_(type), number_(number) {}

    Type type_ = Type::nil;
    union {
        double number_ = 0;
        Cell* cell_;
    };
};

class Tracer {
public:
    void mark(const Cell* cell) {
        if (cell == nullptr || cell->marked_) return;
        cell->marked_ = true;
        unvisited_.push_back(cell);
    }
    void mark(const Value& value) { mark(value.cell()); }
    template <class T>
    void mark(const std::vector<T>& items) {
        for (const T& item : items) mark(item);
    }

private:
    friend class Heap;
    std::vector<const Cell*> unvisited_;
};

struct Text final : Cell {
    static constexpr Type value_type = Type::text;
    explicit Text(std::string value, Place place = {});
    void trace(Tracer& tracer) const override { tracer.mark(action); }
    std::size_t extra_bytes() const override { return text.size(); }

    const std::string text;
    const Place literal;  ///< Where it was written, so that an error in an action string can point there.
    Value action;         ///< Its statements as a block, once it has been used as an action.
};

struct List final : Cell {
    static constexpr Type value_type = Type::list;

    explicit List(std::vector<Value> values);
    void trace(Tracer& tracer) const override { tracer.mark(items); }
    std::size_t extra_bytes() const override { return items.size() * sizeof(Value); }

    const std::vector<Value> items;
    // Both are limited, so that recursing over a list is safe and soon over.
    int depth = 1;
    std::int64_t total = 0;    ///< Its values, with those of the lists in it.
    bool has_forward = false;  ///< At any depth. Only through one can it hold itself.
};

/// Stands for a name that was unknown when it was given as an argument.
struct Forward final : Cell {
    static constexpr Type value_type = Type::forward;
    Forward(const Global& name, Place where) : global(name), place(std::move(where)) {}
    /// As it was typed, with any `.member` after it.
    std::string spelling() const { return place.spelling(); }

    const Global& global;
    const Place place;
};

/// What a forward stands for by now (an error if that is still nothing); what has taken a retired object's
/// place; any other value as it is.
Value resolved(const Value& value);

/// As `print` shows it.
std::string to_text(const Value& value);
/// For an error message: "the number 3", "the ACTOR `crate`".
std::string describe(const Value& value);

}  // namespace oscar
