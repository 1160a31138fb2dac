#include "formats/fields/foam/foam_tokenizer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <map>
#include <utility>

#include "base/binary_reader.hpp"
#include "base/numbers.hpp"
#include "base/text.hpp"
#include "formats/input/data_file.hpp"

namespace oscar::formats {
namespace {

bool is_foam_punctuation(char byte) {
    return byte == '(' || byte == ')' || byte == ';' || byte == '{' || byte == '}' || byte == '[' ||
           byte == ']';
}

template <class Stored>
Stored reversed_as(std::array<char, sizeof(Stored)> raw) {
    std::ranges::reverse(raw);
    return std::bit_cast<Stored>(raw);
}

}  // namespace

FoamTokenizer::FoamTokenizer(const std::string& path)
    : path_(path), bytes_(DataFile(path, true).map_all()), rest_(bytes_.view) {
    take_header();
}

std::vector<FoamTokenizer> FoamTokenizer::pieces_in(const std::string& path) {
    FoamTokenizer whole(path);
    if (!whole.is_collated_) return {whole};
    std::vector<FoamTokenizer> pieces;
    do {
        if (whole.peek().starts_with("processor")) whole.take();
        const std::size_t length = whole.take_count();
        // Only the first has a header.
        FoamTokenizer piece = pieces.empty() ? whole : pieces[0];
        whole.expect("(");
        piece.rest_ = whole.take_bytes(length, 1);
        whole.expect(")");
        piece.take_header();
        pieces.push_back(std::move(piece));
    } while (!whole.peek().empty());
    return pieces;
}

void FoamTokenizer::take_header() {
    if (peek() != "FoamFile") return;
    take();
    expect("{");
    for (std::string_view key = take(); key != "}"; key = take()) {
        const std::string value = without_foam_quotes(peek());
        if (key == "class" || key == "data.class") class_name_ = value;
        if (key == "class") is_collated_ = value == "decomposedBlockData";
        if (key == "format" || key == "data.format") is_binary_ = value == "binary";
        if (key == "arch") {
            is_big_endian_ = value.starts_with("MSB");
            label_size_ = value.find("label=64") != std::string::npos ? 8 : 4;
            scalar_size_ = value.find("scalar=32") != std::string::npos ? 4 : 8;
        }
        for (int depth = 0; key != ";" && !(key == "}" && depth == 0);) {
            key = take();
            depth += key == "{" ? 1 : (key == "}" ? -1 : 0);
            if (depth > 0) key = {};
        }
    }
}

void FoamTokenizer::skip_blanks() {
    while (!rest_.empty()) {
        if (is_blank(rest_[0])) {
            rest_.remove_prefix(1);
        } else if (rest_[0] == '/' && rest_.starts_with("//")) {
            take_line(rest_);
        } else if (rest_[0] == '/' && rest_.starts_with("/*")) {
            rest_.remove_prefix(std::min(rest_.find("*/", 2), rest_.size() - 2) + 2);
        } else {
            return;
        }
    }
}

std::size_t FoamTokenizer::length_of_word() const {
    if (rest_.empty()) return 0;
    if (is_foam_punctuation(rest_[0])) return 1;
    std::size_t length = 1;
    if (rest_[0] == '"') {
        while (length < rest_.size() && rest_[length] != '"') length += rest_[length] == '\\' ? 2 : 1;
        return length + 1;
    }
    if (rest_[0] == '#' && rest_.starts_with("#{")) return std::min(rest_.find("#}"), rest_.size()) + 2;
    if (rest_[0] == '$' && rest_.starts_with("${")) return std::min(rest_.find('}'), rest_.size()) + 1;
    while (length < rest_.size() && !is_blank(rest_[length]) && !is_foam_punctuation(rest_[length]) &&
           rest_[length] != '"')
        ++length;
    return length;
}

std::string_view FoamTokenizer::peek() {
    skip_blanks();
    return rest_.substr(0, length_of_word());
}

std::string_view FoamTokenizer::take() {
    const std::string_view word = peek();
    if (word.empty()) throw parse_error("this file is cut short");
    rest_.remove_prefix(word.size());
    return word;
}

void FoamTokenizer::expect(std::string_view token) {
    if (const std::string_view word = take(); word != token)
        throw parse_error(fmt::format("`{}` should stand here, so a count or a bracket is damaged", token));
}

std::string_view FoamTokenizer::take_bytes(std::size_t count, std::size_t size) {
    if (count > rest_.size() / size) throw parse_error("this file is cut short, or a count is damaged");
    const std::string_view taken = rest_.substr(0, count * size);
    rest_.remove_prefix(taken.size());
    return taken;
}

template <class T>
T FoamTokenizer::take_number() {
    const std::string_view word = take();
    if (word == ")") throw parse_error("this list is shorter than its count");
    const std::optional<double> number = parse_number(word);
    if (!number) throw parse_error(rest_.empty() ? "this file is cut short" : not_a_number(word).message);
    if (std::is_integral_v<T> && !(std::abs(*number) < 0x1p31))
        throw parse_error(fmt::format("the number {:.20} is damaged", word));
    return static_cast<T>(*number);
}

std::size_t FoamTokenizer::take_count() {
    if (const double stated = parse_number(peek()).value_or(0);
        stated > INT32_MAX && stated <= static_cast<double>(rest_.size()))
        throw too_long_error();
    const auto count = take_number<std::int32_t>();
    if (count < 0 || (static_cast<std::size_t>(count) > rest_.size() && peek() != "{"))
        throw parse_error(fmt::format("this file is cut short, or the count {} is damaged", count));
    return count;
}

template <class T>
void FoamTokenizer::take_item(Buffer<T>& numbers, std::size_t width) {
    // A spherical tensor is one number in brackets.
    const bool has_brackets = width > 1 || (!std::is_integral_v<T> && peek() == "(");
    if (has_brackets) expect("(");
    for (std::size_t c = 0; c < width; ++c) numbers.push_back(take_number<T>());
    if (has_brackets) expect(")");
}

template <class T>
void FoamTokenizer::decode(std::string_view bytes, std::span<T> numbers) const {
    const auto decode_as = [&]<class Stored>(Stored stored) {
        for (std::size_t i = 0; i < numbers.size(); ++i) {
            std::array<char, sizeof(Stored)> raw{};
            std::memcpy(raw.data(), bytes.data() + i * sizeof(Stored), sizeof(Stored));
            stored = is_big_endian_ ? reversed_as<Stored>(raw) : std::bit_cast<Stored>(raw);
            if constexpr (std::is_integral_v<T>) stored = std::clamp<Stored>(stored, INT32_MIN, INT32_MAX);
            numbers[i] = static_cast<T>(stored);
        }
    };
    if constexpr (std::is_integral_v<T>) {
        label_size_ == 4 ? decode_as(std::int32_t{}) : decode_as(std::int64_t{});
    } else {
        scalar_size_ == 4 ? decode_as(float{}) : decode_as(double{});
    }
}
template void FoamTokenizer::decode(std::string_view, std::span<double>) const;
template void FoamTokenizer::decode(std::string_view, std::span<std::int32_t>) const;

template <class T>
void FoamTokenizer::take_list(Buffer<T>& numbers, std::size_t width, std::size_t max_repeat) {
    if (peek() == "(") {
        take();
        while (peek() != ")") take_item(numbers, width);
        return expect(")");
    }
    const std::size_t count = take_count();
    if (peek() == "{") {
        if (count > max_repeat) throw parse_error(fmt::format("the count {} is damaged", count));
        Buffer<T> item;
        take();
        take_item(item, width);
        for (std::size_t i = 0; i < count; ++i) numbers.insert(numbers.end(), item.begin(), item.end());
        return expect("}");
    }
    if (count == 0 && peek() != "(") return;
    expect("(");
    if (is_binary_) {
        const std::string_view bytes = take_bytes(count * width, binary_size<T>());
        numbers.resize(numbers.size() + count * width);
        decode(bytes, std::span(numbers).last(count * width));
    }
    for (std::size_t i = 0; !is_binary_ && i < count; ++i) take_item(numbers, width);
    expect(")");
}
template void FoamTokenizer::take_list(Buffer<double>&, std::size_t, std::size_t);
template void FoamTokenizer::take_list(Buffer<std::int32_t>&, std::size_t, std::size_t);

void FoamTokenizer::skip_flags() {
    if (!is_binary_) return;
    const std::size_t count = take_count();
    if (peek() != "(") return;
    take();
    take_bytes(count, 1);
    expect(")");
}

bool FoamTokenizer::skip_internal_values() {
    // Only the first list can be the one, and a short one is as quickly counted.
    constexpr std::size_t min_length = 1 << 20;
    if (!std::exchange(is_skimming_, false) || rest_.size() < min_length) return false;
    const std::string_view before = bytes_.view.substr(0, rest_.data() - bytes_.view.data());
    if (before.find("internalField", before.rfind(';')) == std::string_view::npos) return false;
    const std::size_t end = rest_.rfind("\n)\n;\n\nboundaryField");
    if (end == std::string_view::npos) return false;
    rest_.remove_prefix(end);
    return true;
}

Error FoamTokenizer::parse_error(const std::string& what) const {
    const std::string_view done = bytes_.view.substr(0, rest_.data() - bytes_.view.data());
    if (is_binary_) return corruption_error_at(path_, done.size(), what);
    return Error(what).at(
        Location{.file = path_, .line = 1 + static_cast<std::uint64_t>(std::ranges::count(done, '\n'))});
}

Error FoamTokenizer::too_long_error() const {
    return parse_error("a list may have 2,147,483,647 items at most")
        .hint("decompose the case: the limit is for each processor");
}

std::string without_foam_quotes(std::string_view word) {
    return std::string(word.size() > 1 && word[0] == '"' ? word.substr(1, word.size() - 2) : word);
}

std::size_t width_of_foam_type(std::string_view type) {
    static const std::map<std::string, std::size_t> widths{
        {"scalar", 1}, {"sphericaltensor", 1}, {"vector", 3}, {"symmtensor", 6}, {"tensor", 9}};
    const auto found = widths.find(lower_case(type));
    return found != widths.end() ? found->second : 0;
}

}  // namespace oscar::formats
