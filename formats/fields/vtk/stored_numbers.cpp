#include "formats/fields/vtk/stored_numbers.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <map>

#include "base/numbers.hpp"
#include "base/text.hpp"

namespace oscar::formats {
namespace {

template <class T, class Stored>
T converted(Stored number) {
    if constexpr (std::is_floating_point_v<T>) {
        return static_cast<T>(number);
    } else {
        const auto wide = static_cast<double>(number);
        return std::abs(wide) < 0x1p31 && static_cast<T>(wide) == wide ? static_cast<T>(wide) : -1;
    }
}

template <class T, class Stored>
std::vector<T> all_converted(std::string_view bytes, std::size_t count, bool is_big_endian) {
    std::vector<T> numbers(count);
    if (std::is_same_v<T, Stored> && !is_big_endian) {
        bytes.copy(reinterpret_cast<char*>(numbers.data()), count * sizeof(T));
        return numbers;
    }
    for (std::size_t i = 0; i < count; ++i) {
        std::array<char, sizeof(Stored)> raw{};
        std::memcpy(raw.data(), &bytes[i * raw.size()], raw.size());
        if (is_big_endian) std::reverse(raw.begin(), raw.end());
        numbers[i] = converted<T>(std::bit_cast<Stored>(raw));
    }
    return numbers;
}

/// Microsoft's C writes `1.#INF` and `-1.#IND`. Fortran runs numbers together where a sign fills the column,
/// and then `word` is cut down to the first.
std::optional<double> parse_nonstandard_number(std::string_view& word) {
    if (word.find("1.#") < 2) {
        if (word.find("#INF") == std::string_view::npos) return NAN;
        return word[0] == '-' ? -INFINITY : INFINITY;
    }
    constexpr std::size_t max_length = 40;
    for (std::size_t end = std::min(word.size(), max_length); end-- > 1;) {
        if ((word[end] != '-' && word[end] != '+') || !is_digit(word[end - 1])) continue;
        const std::optional<double> number = parse_number(word.substr(0, end));
        if (!number) continue;
        word = word.substr(0, end);
        return number;
    }
    return std::nullopt;
}

}  // namespace

double NumberType::bytes_for(std::uint64_t count) const {
    const auto many = static_cast<double>(count);
    return kind == Kind::bit ? std::ceil(many / 8) : many * static_cast<double>(size);
}

std::optional<NumberType> number_type_named(std::string_view name) {
    using enum NumberType::Kind;
    static const std::map<std::string, NumberType> types{{"float32", {real, 4}},
                                                         {"float", {real, 4}},
                                                         {"float64", {real, 8}},
                                                         {"double", {real, 8}},
                                                         {"int8", {signed_integer, 1}},
                                                         {"char", {signed_integer, 1}},
                                                         {"signed_char", {signed_integer, 1}},
                                                         {"int16", {signed_integer, 2}},
                                                         {"short", {signed_integer, 2}},
                                                         {"int32", {signed_integer, 4}},
                                                         {"int", {signed_integer, 4}},
                                                         {"vtkidtype", {signed_integer, 4}},
                                                         {"int64", {signed_integer, 8}},
                                                         {"long", {signed_integer, 8}},
                                                         {"uint8", {unsigned_integer, 1}},
                                                         {"unsigned_char", {unsigned_integer, 1}},
                                                         {"uint16", {unsigned_integer, 2}},
                                                         {"unsigned_short", {unsigned_integer, 2}},
                                                         {"uint32", {unsigned_integer, 4}},
                                                         {"unsigned_int", {unsigned_integer, 4}},
                                                         {"uint64", {unsigned_integer, 8}},
                                                         {"unsigned_long", {unsigned_integer, 8}},
                                                         {"bit", {bit, 1}}};
    const std::string lowered = lower_case(name);
    const auto found = types.find(lowered.starts_with("vtktype") ? lowered.substr(7) : lowered);
    return found != types.end() ? std::optional(found->second) : std::nullopt;
}

template <class T>
std::vector<T> binary_numbers(std::string_view bytes, NumberType type, std::size_t count,
                              bool is_big_endian) {
    const auto as = [&]<class Stored>(Stored) {
        return all_converted<T, Stored>(bytes, count, is_big_endian);
    };
    const auto as_integer = [&]<class Signed>(Signed tag) {
        return type.kind == NumberType::Kind::signed_integer ? as(tag) : as(std::make_unsigned_t<Signed>());
    };
    if (type.kind == NumberType::Kind::real) return type.is_float() ? as(0.0F) : as(0.0);
    if (type.kind == NumberType::Kind::bit) {
        std::vector<T> bits(count);
        for (std::size_t i = 0; i < count; ++i)
            bits[i] = static_cast<T>(static_cast<unsigned char>(bytes[i / 8]) >> (7 - i % 8) & 1U);
        return bits;
    }
    if (type.size == 1) return as_integer(std::int8_t());
    if (type.size == 2) return as_integer(std::int16_t());
    if (type.size == 4) return as_integer(std::int32_t());
    return as_integer(std::int64_t());
}

template <class T>
std::vector<T> take_numbers(std::string_view& text, std::uint64_t count) {
    std::vector<T> numbers;
    if (count <= text.size()) numbers.reserve(count);
    // A word of many numbers is found once, and not again for each.
    std::string_view word;
    for (std::string_view rest = text; numbers.size() < count;) {
        if (word.empty()) word = take_word(rest);
        std::string_view token = word;
        std::optional<double> number = parse_number(token);
        if (!number) number = parse_nonstandard_number(token);
        if (!number) break;
        numbers.push_back(converted<T>(*number));
        word.remove_prefix(token.size());
        text = {token.end(), text.end()};
    }
    return numbers;
}

template <class T>
std::vector<T> text_numbers(std::string_view text) {
    std::vector<T> numbers = take_numbers<T>(text, UINT64_MAX);
    if (const std::string_view word = take_word(text); !word.empty()) throw not_a_number(word);
    return numbers;
}

std::size_t parse_count(std::string_view word, std::string_view what) {
    constexpr double max_count = 2e9;
    const double count = parse_number(trimmed(word)).value_or(-1);
    if (!(count >= 0 && count <= max_count && count == std::floor(count)))
        throw Error(fmt::format("this file is damaged: its `{}` is `{:.40}`, and no count up to two billion",
                                what, as_utf8(word)));
    return static_cast<std::size_t>(count);
}

template std::vector<float> binary_numbers(std::string_view, NumberType, std::size_t, bool);
template std::vector<double> binary_numbers(std::string_view, NumberType, std::size_t, bool);
template std::vector<std::int32_t> binary_numbers(std::string_view, NumberType, std::size_t, bool);
template std::vector<float> take_numbers(std::string_view&, std::uint64_t);
template std::vector<double> take_numbers(std::string_view&, std::uint64_t);
template std::vector<std::int32_t> take_numbers(std::string_view&, std::uint64_t);
template std::vector<float> text_numbers(std::string_view);
template std::vector<double> text_numbers(std::string_view);
template std::vector<std::int32_t> text_numbers(std::string_view);

}  // namespace oscar::formats
