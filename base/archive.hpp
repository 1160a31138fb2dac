#pragma once

// Plain data to bytes and back. A struct takes part by listing its members once:
//     void fields(auto& visit) { visit(position, color); }
// Numbers are little-endian, and a length is 64 bits. The same bytes are hashed for keys, which is why
// this is not left to a library: the encoding must never change under us.

#include <array>
#include <bit>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <variant>
#include <vector>

#include "base/error.hpp"
#include "base/hash.hpp"

namespace oscar::inline base {

static_assert(std::endian::native == std::endian::little);

template <class T>
concept PlainNumber = std::is_arithmetic_v<T> || std::is_enum_v<T>;
/// GLM's vectors, quaternions and matrices.
template <class T>
concept FixedArray = requires(T array) {
    T::length();
    array[0];
};

class ArchiveWriter {
public:
    void operator()(const auto&... items) { (put(items), ...); }
    std::string bytes;

private:
    template <class T>
    void put(const T& item) {
        if constexpr (PlainNumber<T>) {
            bytes.append(reinterpret_cast<const char*>(&item), sizeof item);
        } else if constexpr (FixedArray<T>) {
            for (int i = 0; i < T::length(); ++i) put(item[i]);
        } else {
            const_cast<T&>(item).fields(*this);  // one member list serves both directions
        }
    }
    void put(const std::string& text) {
        put<std::uint64_t>(text.size());
        bytes += text;
    }
    template <class T>
    void put(const std::vector<T>& items) {
        put<std::uint64_t>(items.size());
        for (const T& item : items) put(item);
    }
    template <class T, std::size_t Size>
    void put(const std::array<T, Size>& items) {
        for (const T& item : items) put(item);
    }
    template <class... T>
    void put(const std::variant<T...>& item) {
        put<std::uint8_t>(item.index());
        std::visit([&](const auto& held) { put(held); }, item);
    }
    template <class T>
    void put(const std::optional<T>& item) {
        put(item.has_value());
        if (item) put(*item);
    }
};

class ArchiveReader {
public:
    explicit ArchiveReader(std::string_view bytes) : rest_(bytes) {}
    void operator()(auto&... items) { (get(items), ...); }

private:
    template <class T>
    void get(T& item) {
        if constexpr (PlainNumber<T>) {
            take(sizeof item).copy(reinterpret_cast<char*>(&item), sizeof item);
        } else if constexpr (FixedArray<T>) {
            for (int i = 0; i < T::length(); ++i) get(item[i]);
        } else {
            item.fields(*this);
        }
    }
    void get(bool& flag) { flag = take(1)[0] != 0; }
    void get(std::string& text) { text = take(length()); }
    template <class T>
    void get(std::vector<T>& items) {
        items.clear();
        for (std::uint64_t left = length(); left > 0; --left) get(items.emplace_back());
    }
    template <class T, std::size_t Size>
    void get(std::array<T, Size>& items) {
        for (T& item : items) get(item);
    }
    template <class... T>
    void get(std::variant<T...>& item) {
        int index = static_cast<unsigned char>(take(1)[0]);
        ((index-- == 0 ? get(item.template emplace<T>()) : void()), ...);
    }
    template <class T>
    void get(std::optional<T>& item) {
        item.reset();
        if (take(1)[0] != 0) get(item.emplace(T{}));
    }
    std::uint64_t length() {
        std::uint64_t count = 0;
        get(count);
        return count;
    }
    std::string_view take(std::uint64_t count) {
        if (count > rest_.size()) throw Error("the stored data ends too early");
        const std::string_view taken = rest_.substr(0, count);
        rest_.remove_prefix(count);
        return taken;
    }

    std::string_view rest_;
};

std::string to_bytes(const auto&... items) {
    ArchiveWriter writer;
    writer(items...);
    return std::move(writer.bytes);
}

template <class T>
T from_bytes(std::string_view bytes) {
    T item;
    ArchiveReader{bytes}(item);
    return item;
}

Digest hash_of(const auto&... items) {
    ArchiveWriter writer;
    writer(items...);
    return hash_bytes(writer.bytes);
}

}  // namespace oscar::inline base
