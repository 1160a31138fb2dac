#pragma once

// Slot types that refer to other objects (`Ref`, `Refs`) or to script code (`Action`).

#include "director/convert.hpp"
#include "director/globals.hpp"

namespace oscar::inline director {

/// A link to an object that may be made later. Its type is checked as soon as it exists.
template <class T>
class Ref {
public:
    Ref() = default;
    explicit Ref(const Value& value) : value_(value) {}

    /// Null if it was never set, or the object has been deleted.
    T* get() const {
        if (value_.is(Type::forward)) {
            const auto* object = resolved(value_).template as<Object>();
            if (object == nullptr || !object->is_deleted()) from_value<T*>(value_, "this argument");
            value_ = resolved(value_);
        }
        return Convert<T*>::from(value_).value_or(nullptr);
    }
    /// Whether it names an object that has still not been made.
    bool is_unresolved() const {
        return value_.is(Type::forward) && value_.as<Forward>()->global.kind == Global::Kind::unknown;
    }

    const Value& value() const { return value_; }
    bool operator==(const Ref&) const = default;
    void trace(Tracer& tracer) const { tracer.mark(value_); }

private:
    mutable Value value_;
};

template <class T>
struct Convert<Ref<T>> {
    static std::string type() { return Convert<T*>::type(); }
    static std::optional<Ref<T>> from(const Value& value) {
        const bool fits = value.is_nil() || value.is(Type::forward) || Convert<T*>::from(value);
        return fits ? std::optional(Ref<T>(value)) : std::nullopt;
    }
    static Value to(Heap& heap, const Ref<T>& link) { return to_value(heap, link.get()); }
};

/// Calls `visit` on each value in `value`, opening lists and collections and passing over deleted objects.
/// A name that was made later arrives as its forward, which knows where it was written.
void for_each_inside(const Value& value, const std::function<void(const Value&)>& visit);

/// Links to any number of objects, some of which may be made later. A collection stands for its members.
template <class T>
class Refs {
public:
    Refs() = default;
    explicit Refs(const Value& value) : value_(value) {}

    std::vector<T*> get() const {
        std::vector<T*> objects;
        for_each_inside(value_,
                        [&](const Value& item) { objects.push_back(from_value<T*>(item, "this list")); });
        return objects;
    }

    bool operator==(const Refs&) const = default;
    void trace(Tracer& tracer) const { tracer.mark(value_); }

private:
    Value value_;
};

template <class T>
struct Convert<Refs<T>> {
    static std::string type() { return concatenated(Convert<T*>::type(), " or a list of them"); }
    static std::optional<Refs<T>> from(const Value& value) {
        return value.is_nil() || fits(value) ? std::optional(Refs<T>(value)) : std::nullopt;
    }
    static Value to(Heap& heap, const Refs<T>& links) { return to_value(heap, links.get()); }

private:
    static bool fits(const Value& value) {
        if (const auto* list = value.as<List>())
            return std::all_of(list->items.begin(), list->items.end(), fits);
        const auto* object = value.as<Object>();
        return value.is(Type::forward) || (object != nullptr && object->members() != nullptr) ||
               Convert<T*>::from(value);
    }
};

/// A block, a string of statements, or a list of these. Strings are compiled when they are given.
class Action {
public:
    Action() = default;

    /// `what` names it in the chain of an error: "the tick actions".
    void run(Object& self, const char* what) const;
    /// Its blocks, in order.
    std::vector<Value> blocks() const;
    bool is_empty() const { return value_.is_nil(); }

    void trace(Tracer& tracer) const { tracer.mark(value_); }

private:
    friend struct Convert<Action>;
    Value value_;
};

OSCAR_CONVERTIBLE(Action, "an action (a block, a string of statements, or a list of these)");

}  // namespace oscar::inline director
