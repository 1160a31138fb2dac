#pragma once

// The encoding of what is in a take's records: structs as numbered fields, so that they can gain some.
// docs/takes.md describes the bytes.
//
// A type takes part through one function, which serves for both writing and reading:
//     void schema(FieldCodec& field, Fog& fog) { field(1, fog.start); field(2, fog.color); }
// Its numbers must ascend. Reading passes over fields that it does not ask for, and leaves a member as it is
// if the bytes lack its field. Bytes that make no sense are an `Error`.

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <variant>
#include <vector>

#include "base/error.hpp"

namespace oscar::formats {

/// Appends a number in seven bits a byte, the lowest first.
void put_varint(std::string& bytes, std::uint64_t number);
/// These two remove what they return from the front of `bytes`.
std::uint64_t take_varint(std::string_view& bytes);
std::string_view take_stored_bytes(std::string_view& bytes, std::uint64_t count);

/// The error for an enum's value, or the like, that is newer than this program.
Error newer_format_error();

/// Writes one record, or reads one.
class FieldCodec {
public:
    /// For writing.
    FieldCodec() = default;
    /// For reading. The bytes must outlive it.
    explicit FieldCodec(std::string_view bytes) : is_reading_(true), rest_(bytes) {}

    bool is_reading() const { return is_reading_; }
    std::string written() && { return std::move(written_); }

    /// One field of a struct.
    template <class T>
    void operator()(std::uint32_t number, T& member) {
        if (find_field(number)) item(member);
    }

    /// One item of a list.
    template <class T>
    void item(T& value) {
        const Outer outer = open();
        schema(*this, value);
        close(outer);
    }
    bool has_more_items() const { return !rest_.empty(); }

    /// Numbers and GLM's vectors and matrices, as they lie in memory. Such a value can never gain a part.
    void raw(auto&... parts) { (raw_bytes(&parts, sizeof parts), ...); }
    void text(std::string& value);
    /// Writes bytes that already encode a value.
    void append(std::string_view bytes) { written_ += bytes; }

    /// An enum, stored as its index in `all`. So `all` may only grow at its end, whatever the enum does.
    template <class T, std::size_t Size>
    void choice(T& value, const std::array<T, Size>& all) {
        auto index = static_cast<std::uint8_t>(std::find(all.begin(), all.end(), value) - all.begin());
        raw(index);
        check_known(index < Size);
        if (is_reading_) value = all[index];
    }

    /// A variant, stored as a struct with one field. `Kinds` are numbered from 1, and may only grow at the
    /// end.
    template <class... Kinds, class Variant>
    void one_of(Variant& value) {
        static_assert(sizeof...(Kinds) == std::variant_size_v<Variant>, "each kind needs a number");
        std::uint32_t number = 0;
        check_known((alternative<Kinds>(++number, value) || ...));
    }

private:
    /// The state of the enclosing value, restored when a nested value ends.
    struct Outer {
        std::size_t start;
        std::string_view rest;
        std::uint32_t last_number;
    };

    template <class Kind, class Variant>
    bool alternative(std::uint32_t number, Variant& value) {
        if (!(is_reading_ || std::holds_alternative<Kind>(value)) || !find_field(number)) return false;
        item(is_reading_ ? value.template emplace<Kind>() : std::get<Kind>(value));
        return true;
    }

    bool find_field(std::uint32_t number);
    Outer open();
    void close(const Outer& outer);
    void raw_bytes(void* data, std::size_t size);
    void check_known(bool is_known) const;

    bool is_reading_ = false;
    std::string written_;
    std::string_view rest_;          ///< The unread part of the innermost value.
    std::uint32_t last_number_ = 0;  ///< The last field of the innermost struct that was asked for.
};

template <class T>
    requires std::is_arithmetic_v<T>
void schema(FieldCodec& codec, T& number) {
    codec.raw(number);
}

void schema(FieldCodec& codec, bool& flag);

inline void schema(FieldCodec& codec, std::string& text) {
    codec.text(text);
}

template <class T>
void schema(FieldCodec& codec, std::vector<T>& items) {
    if (!codec.is_reading()) {
        for (T& element : items) codec.item(element);
        return;
    }
    items.clear();
    while (codec.has_more_items()) codec.item(items.emplace_back());
}

template <class T, std::size_t Size>
void schema(FieldCodec& codec, std::array<T, Size>& items) {
    for (T& element : items) codec.item(element);
}

/// A list of one item, or of none.
template <class T>
void schema(FieldCodec& codec, std::optional<T>& value) {
    if (codec.is_reading()) {
        value.reset();
        if (codec.has_more_items()) value.emplace();
    }
    if (value) codec.item(*value);
}

template <class T>
std::string encode_fields(const T& value) {
    FieldCodec codec;
    schema(codec, const_cast<T&>(value));  // One schema serves both directions, and writing changes nothing.
    return std::move(codec).written();
}

template <class T>
T decode_fields(std::string_view bytes) {
    FieldCodec codec(bytes);
    T value;
    schema(codec, value);
    return value;
}

}  // namespace oscar::formats
