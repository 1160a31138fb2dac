#pragma once

// Conversions between script values and C++ types, with the errors for values of the wrong type.

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "base/math.hpp"
#include "director/object.hpp"
#include "director/operators.hpp"

namespace oscar::inline director {

/// How a C++ type appears to scripts. A specialisation has:
///     static std::string type();                       // in words: "three numbers"
///     static std::optional<T> from(const Value&);      // nothing if it is of the wrong type
///     static Value to(Heap&, const T&);
template <class T>
struct Convert;

/// "`what` wants `type`, not the number 3".
Error wrong_type(std::string_view what, const std::string& type, const Value& given);

template <class T>
T from_value(const Value& value, std::string_view what) {
    if (auto converted = Convert<T>::from(value)) return std::move(*converted);
    throw wrong_type(what, Convert<T>::type(), value);
}

template <class T>
Value to_value(Heap& heap, const T& item) {
    return Convert<T>::to(heap, item);
}

#define OSCAR_CONVERTIBLE(T, words)                       \
    template <>                                           \
    struct Convert<T> {                                   \
        static std::string type() {                       \
            return words;                                 \
        }                                                 \
        static std::optional<T> from(const Value& value); \
        static Value to(Heap& heap, const T& item);       \
    }

/// Text that remembers where it was given, for an error that is only found later.
struct LocatedText {
    std::string text;
    SourceSpan span;

    bool operator==(const LocatedText& other) const { return text == other.text; }
};

/// A file, found from the folder of the script that names it. A bare word will do for its name.
struct FileName {
    std::string typed;
    std::string path;

    bool operator==(const FileName&) const = default;
};

/// A file that is to be written or does not exist yet, so `oscar check` does not look for it.
struct FutureFileName : FileName {};

OSCAR_CONVERTIBLE(Value, "any value");
OSCAR_CONVERTIBLE(FutureFileName, "a file name, which need not exist yet");
OSCAR_CONVERTIBLE(double, "a number");
OSCAR_CONVERTIBLE(int, "a whole number");
OSCAR_CONVERTIBLE(bool, "true or false");
OSCAR_CONVERTIBLE(std::string, "text");
OSCAR_CONVERTIBLE(LocatedText, "text");
OSCAR_CONVERTIBLE(FileName, "a file name");
OSCAR_CONVERTIBLE(Vec2, "two numbers");
OSCAR_CONVERTIBLE(Vec3, "three numbers");
OSCAR_CONVERTIBLE(Quat, "a quaternion (w, x, y, z)");
OSCAR_CONVERTIBLE(Range, "two numbers (low, high)");
OSCAR_CONVERTIBLE(Bounds, "six numbers (xmin, xmax, ymin, ymax, zmin, zmax)");

/// Out of line, so that it is not compiled again for every type.
std::string concatenated(std::string_view start, std::string_view end);

template <class T>
struct Convert<std::optional<T>> {
    static std::string type() { return concatenated(Convert<T>::type(), ", or nil"); }
    static std::optional<std::optional<T>> from(const Value& value) {
        if (value.is_nil()) return std::make_optional(std::optional<T>());
        auto item = Convert<T>::from(value);
        return item ? std::make_optional(std::move(item)) : std::nullopt;
    }
    static Value to(Heap& heap, const std::optional<T>& item) {
        return item ? to_value(heap, *item) : Value();
    }
};

/// Whatever wants a list takes a single value too.
template <class T>
struct Convert<std::vector<T>> {
    static std::string type() {
        return std::same_as<T, Value> ? "a list" : concatenated("a list, each ", Convert<T>::type());
    }
    static std::optional<std::vector<T>> from(const Value& value) {
        const auto* list = (std::same_as<T, Value> ? value : plain_value(value)).template as<List>();
        if (list != nullptr) {
            if (auto items = from_each(list->items)) return items;
        }
        return from_each({&value, 1});
    }
    static Value to(Heap& heap, const std::vector<T>& items) {
        std::vector<Value> values;
        values.reserve(items.size());
        for (const T& item : items) values.push_back(to_value(heap, item));
        return heap.list(std::move(values));
    }

private:
    static std::optional<std::vector<T>> from_each(std::span<const Value> values) {
        std::vector<T> items;
        for (const Value& value : values) {
            auto item = Convert<T>::from(value);
            if (!item) return std::nullopt;
            items.push_back(std::move(*item));
        }
        return items;
    }
};

/// The index of `value`'s text in `names`; nullopt if it is not text. Other text throws, with a suggestion.
std::optional<std::size_t> find_choice(const Value& value, const std::vector<std::string>& names);
std::string list_choices(const std::vector<std::string>& names);

/// An enum becomes a choice of words by having a function `names_of(E)` that lists them in order.
template <class E>
    requires requires(E choice) { names_of(choice); }
struct Convert<E> {
    static std::string type() { return list_choices(names_of(E{})); }
    static std::optional<E> from(const Value& value) {
        const auto index = find_choice(value, names_of(E{}));
        return index ? std::optional(static_cast<E>(*index)) : std::nullopt;
    }
    static Value to(Heap& heap, E choice) {
        return heap.text(names_of(choice)[static_cast<std::size_t>(choice)]);
    }
};

/// "an ACTOR", "a CUE".
std::string with_article(const std::string& noun);

/// An object that must already exist (unlike `Ref`). `T` is a class, or an interface that some classes have.
template <class T>
struct Convert<T*> {
    static std::string type() { return with_article(T::class_name); }
    static std::optional<T*> from(const Value& value) {
        auto* object = resolved(value).as<Object>();
        auto* match = dynamic_cast<T*>(object);
        if (match == nullptr && object != nullptr) match = dynamic_cast<T*>(object->backing_object());
        return match != nullptr && !object->is_deleted() ? std::optional(match) : std::nullopt;
    }
    static Value to(Heap& /*heap*/, T* object) { return dynamic_cast<Object*>(object); }
};

}  // namespace oscar::inline director
