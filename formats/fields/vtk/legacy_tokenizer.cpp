#include "formats/fields/vtk/legacy_tokenizer.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/binary_reader.hpp"
#include "base/numbers.hpp"
#include "base/text.hpp"
#include "formats/fields/common/text_arrays.hpp"

namespace oscar::formats {
namespace {

Error ends_inside(const std::string& what) {
    return Error(fmt::format("this file is cut short or damaged: it ends inside `{:.60}`", what));
}

NumberType legacy_type(const std::string& type, const std::string& what) {
    if (const std::optional<NumberType> found = number_type_named(type)) return *found;
    if (type.empty()) throw ends_inside(what);
    throw Error(fmt::format("this file is cut short or damaged: `{:.60}` has the type `{:.40}`", what,
                            as_utf8(type)));
}

}  // namespace

LegacyTokenizer::LegacyTokenizer(std::string_view bytes)
    : bytes_(bytes), rest_(bytes.substr(std::min(bytes.find('#'), bytes.size()))) {
    const std::string_view first = trimmed(take_line(rest_));
    version_ = parse_number(first.substr(first.rfind(' ') + 1)).value_or(0);
    take_line(rest_);
    is_binary_ = take_keyword("binary");
    if (!is_binary_ && !take_keyword("ascii"))
        throw Error("this file is cut short or damaged: its third line says neither ASCII nor BINARY");
}

std::string LegacyTokenizer::keyword() {
    constexpr std::size_t max_length = 40;
    return lower_case(take_word(rest_).substr(0, max_length));
}

bool LegacyTokenizer::take_keyword(std::string_view lowered) {
    std::string_view after = rest_;
    const std::string_view word = take_word(after);
    if (word.size() != lowered.size() || lower_case(word) != lowered) return false;
    rest_ = after;
    return true;
}

std::string LegacyTokenizer::name() {
    return as_utf8(percent_decoded(std::string(take_word(rest_))));
}

std::size_t LegacyTokenizer::count(std::string_view what) {
    const std::string_view word = take_word(rest_);
    if (word.empty()) throw ends_inside(std::string(what));
    return parse_count(word, what);
}

std::size_t LegacyTokenizer::count_or(std::size_t fallback, std::string_view what) {
    const std::size_t next = rest_.find_first_not_of(" \t");
    return next < rest_.size() && (is_digit(rest_[next]) || rest_[next] == '-') ? count(what) : fallback;
}

template <class T>
Buffer<T> LegacyTokenizer::ascii_numbers(std::uint64_t count, const std::string& what) {
    Buffer<T> found = take_numbers<T>(rest_, count);
    if (found.size() == count) return found;
    const std::string word = as_utf8(take_word(rest_).substr(0, 40));
    Error error = word.empty() ? Error("the file ends") : not_a_number(word);
    error.message = fmt::format("this file is cut short or damaged: `{:.60}` should have {}, but after {} {}",
                                what, counted(count, "number"), found.size(), error.message);
    throw std::move(error);
}

std::vector<double> LegacyTokenizer::plain_numbers(std::size_t count, const std::string& what) {
    const Buffer<double> found = ascii_numbers<double>(count, what);
    return {found.begin(), found.end()};
}

std::string_view LegacyTokenizer::take_bytes(double count, const std::string& what) {
    if (count > static_cast<double>(rest_.size())) throw ends_inside(what);
    const std::string_view taken = rest_.substr(0, static_cast<std::size_t>(count));
    rest_.remove_prefix(taken.size());
    return taken;
}

StoredArray LegacyTokenizer::array(const std::string& type, std::uint64_t count, const std::string& what) {
    const NumberType stored = legacy_type(type, what);
    if (!is_binary_) return StoredArray::of(ascii_numbers<double>(count, what));
    take_line(rest_);
    return {{take_bytes(stored.bytes_for(count), what)}, stored, count, true};
}

template <class T>
Buffer<T> LegacyTokenizer::numbers(const std::string& type, std::uint64_t count, const std::string& what) {
    legacy_type(type, what);
    return is_binary_ ? array(type, count, what).all<T>() : ascii_numbers<T>(count, what);
}

/// In a binary file, a string's first two bits say how many bytes its length takes.
void LegacyTokenizer::skip_string(const std::string& what) {
    if (rest_.empty()) throw ends_inside(what);
    if (!is_binary_) return static_cast<void>(take_line(rest_));
    const auto first = static_cast<unsigned char>(take_bytes(1, what)[0]);
    double length = first & 0x3FU;
    for (const unsigned char byte : take_bytes((8U >> (first >> 6U)) - 1, what)) length = 256 * length + byte;
    take_bytes(length, what);
}

void LegacyTokenizer::skip_array(const std::string& type, std::uint64_t count, const std::string& what) {
    if (type.ends_with("string")) {
        take_line(rest_);
        for (std::uint64_t i = 0; i < count; ++i) skip_string(what);
    } else if (type == "variant") {
        // Each is the number of its type, and a word.
        for (std::uint64_t i = 0; i < 2 * count; ++i) {
            if (take_word(rest_).empty()) throw ends_inside(what);
        }
    } else if (is_binary_) {
        array(type, count, what);
    } else {
        numbers<float>(type, count, what);
    }
}

std::vector<std::string> LegacyTokenizer::component_names(std::size_t width) {
    std::vector<std::string> names;
    if (!take_keyword("metadata")) return names;
    take_line(rest_);
    for (std::string_view line = trimmed(take_line(rest_)); !line.empty(); line = trimmed(take_line(rest_))) {
        while (lower_case(line) == "component_names" && names.size() < width && !rest_.empty())
            names.emplace_back(trimmed(take_line(rest_)));
    }
    return names;
}

void LegacyTokenizer::add_location(Error& error, const std::string& path) const {
    const std::string_view done = bytes_.substr(0, bytes_.size() - rest_.size());
    if (is_binary_) error.message = corruption_error_at(path, done.size(), error.message).message;
    error.location = {
        .file = path,
        .line = is_binary_ ? 0 : static_cast<std::uint64_t>(1 + std::ranges::count(done, '\n'))};
}

template Buffer<float> LegacyTokenizer::numbers(const std::string&, std::uint64_t, const std::string&);
template Buffer<double> LegacyTokenizer::numbers(const std::string&, std::uint64_t, const std::string&);
template Buffer<std::int32_t> LegacyTokenizer::numbers(const std::string&, std::uint64_t, const std::string&);
template Buffer<std::int64_t> LegacyTokenizer::numbers(const std::string&, std::uint64_t, const std::string&);

}  // namespace oscar::formats
