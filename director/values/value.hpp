#pragma once

// Script values, and the garbage-collected cells behind texts and lists.

#include <cstdint>
#include <cstring>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/source.hpp"

namespace oscar::inline director {

class Tracer;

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

/// Is shown what a cell holds: by pointer, or as the very `Value` in which it is kept. The key of a table
/// goes by pointer, since a visitor may change a value.
class Tracer {
public:
    using Visitor = std::function<void(Value&)>;

    Tracer() = default;
    /// It marks nothing, and gives each value to the visitor instead.
    explicit Tracer(const Visitor& visitor) : visitor_(&visitor) {}

    void mark(const Cell* cell) {
        if (cell == nullptr || cell->marked_ || visitor_ != nullptr) return;
        cell->marked_ = true;
        unvisited_.push_back(cell);
    }
    [[gnu::always_inline]] void mark(const Value& value) {
        const Cell* cell = value.cell();
        if (cell != nullptr && visitor_ != nullptr) return (*visitor_)(const_cast<Value&>(value));
        mark(cell);
    }
    template <class T>
    void mark(const std::vector<T>& items) {
        for (const T& item : items) mark(item);
    }

private:
    friend class Heap;
    std::vector<const Cell*> unvisited_;
    const Visitor* visitor_ = nullptr;
};

/// What long lists or texts that were made from each other share. See sequences.hpp.
template <class T>
struct SharedBuffer;

struct Text final : Cell {
    static constexpr Type value_type = Type::text;
    explicit Text(std::string value, SourceSpan span = {});
    Text(SharedBuffer<char>& shared, std::string_view part, int characters);
    Text(const Text&) = delete;
    void trace(Tracer& tracer) const override;
    std::size_t extra_bytes() const override { return own_.size(); }
    int characters() const;

private:
    const std::string own_;
    mutable int characters_ = -1;  ///< -1 until the characters are counted.

public:
    const std::string_view text;
    SharedBuffer<char>* const buffer = nullptr;  ///< Null if it holds its bytes itself.
    const SourceSpan
        literal;   ///< Where it was written, so that an error in an action string can point there.
    Value action;  ///< Its statements as a block, once it has been used as an action.
};

/// What is known of a list's values at any depth, without going through them.
struct ListTraits {
    /// Takes in more values. An error if the list would be too long or too deep.
    void add(std::span<const Value> values);

    // `total` and `depth` are limited, so that recursing over a list is safe and quick.
    std::int64_t total = 0;  ///< Its values, with those of the lists in it.
    int depth = 1;
    bool has_forward = false;  ///< Only a forward reference lets a list contain itself.
    bool has_links = false;    ///< Whether it may hold an object, a block or a forward reference.
    bool is_finite = true;
};

struct List final : Cell {
    static constexpr Type value_type = Type::list;

    explicit List(std::vector<Value> values);
    List(SharedBuffer<Value>& shared, std::span<const Value> part, const ListTraits& known)
        : items(part), traits(known), buffer(&shared) {}
    List(const List&) = delete;
    void trace(Tracer& tracer) const override;
    std::size_t extra_bytes() const override { return own_.size() * sizeof(Value); }

private:
    const std::vector<Value> own_;

public:
    const std::span<const Value> items;
    ListTraits traits;
    SharedBuffer<Value>* const buffer = nullptr;  ///< Null if it holds its values itself.
};

}  // namespace oscar::inline director
