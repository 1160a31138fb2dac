#include "formats/fields/common/text_arrays.hpp"

#include <fast_float/fast_float.h>
#include <fmt/core.h>

#include "base/for_each_block.hpp"
#include "base/linux/mapping.hpp"
#include "base/numbers.hpp"
#include "base/text.hpp"
#include "formats/fields/common/stored_numbers.hpp"

namespace oscar::formats {
namespace {

const char* after_blanks(const char* at, const char* end) {
    while (at != end && is_blank(*at)) ++at;
    return at;
}

/// Returns where the number ends, or null if it is not a plain one.
const char* scan_plain_real(const char* begin, const char* end, double& number) {
    const char* const stop = fast_float::from_chars(begin, end, number).ptr;
    if (stop == begin) return nullptr;
    if (stop == end || is_blank(*stop)) return stop;
    // Fortran's columns touch where the sign of the next number fills its own.
    const bool has_exponent = stop - begin > 4 && (stop[-4] == 'E' || stop[-4] == 'e');
    return *stop == '-' && has_exponent ? stop : nullptr;
}

template <class T>
const char* scan_plain_number(const char* begin, const char* end, T& number) {
    if constexpr (std::is_integral_v<T>) {
        const char* const limit =
            begin + std::min<std::ptrdiff_t>(end - begin, std::numeric_limits<T>::digits10);
        const char* at = begin;
        T whole = 0;
        for (; at != limit && is_digit(*at); ++at) whole = 10 * whole + (*at - '0');
        number = whole;
        if (at != begin && (at == end || is_blank(*at))) return at;
    }
    double real = 0;
    const char* const stop = scan_plain_real(begin, end, real);
    number = converted_number<T>(real);
    return std::is_integral_v<T> && static_cast<double>(number) != real ? nullptr : stop;
}

template <class T>
std::size_t take_plain_in_turn(std::string_view& text, std::span<T> numbers) {
    const char* at = text.data();
    const char* const end = at + text.size();
    std::size_t count = 0;
    for (; count < numbers.size(); ++count) {
        const char* const stop = scan_plain_number(after_blanks(at, end), end, numbers[count]);
        if (stop == nullptr) break;
        at = stop;
    }
    text = {at, end};
    return count;
}

constexpr std::size_t text_chunk_size = 1 << 16;

/// Parses up to `max_chunks` chunks side by side, and takes those before the first that is not all plain
/// numbers. Nobody knows where an array ends before it is parsed, so the chunks must be too short to fill it.
template <class T>
std::size_t take_plain_chunks(std::string_view& text, std::span<T> numbers, std::size_t max_chunks,
                              Buffer<T>& scratch) {
    constexpr std::size_t room = text_chunk_size / 2;
    std::vector<std::string_view> chunks;
    for (std::string_view rest = text; chunks.size() < max_chunks && rest.size() > text_chunk_size;) {
        std::size_t length = text_chunk_size;
        while (length > 0 && !is_blank(rest[length])) --length;
        chunks.push_back(rest.substr(0, length));
        rest.remove_prefix(length);
    }
    scratch.resize(std::max(scratch.size(), chunks.size() * room));
    std::vector<std::size_t> counts(chunks.size());
    for_each_index(chunks.size(), [&](std::size_t i) {
        counts[i] = take_plain_in_turn(chunks[i], std::span(scratch).subspan(i * room, room));
    });
    // What is left of a whole chunk is blank.
    std::vector<std::size_t> firsts{0};
    const std::string_view before = text;
    for (std::size_t i = 0; i < chunks.size() && counts[i] > 0; ++i) {
        firsts.push_back(firsts.back() + counts[i]);
        text = {chunks[i].begin(), text.end()};
        if (!trimmed(chunks[i]).empty()) break;
    }
    for_each_index(firsts.size() - 1,
                   [&](std::size_t i) { std::copy_n(&scratch[i * room], counts[i], &numbers[firsts[i]]); });
    release_mapped(before.substr(0, before.size() - text.size()));
    return firsts.back();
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

/// Takes a number in any spelling.
std::optional<double> take_rare_number(std::string_view& text) {
    constexpr std::size_t max_length = 400;  // so that a word of many numbers is not searched again for each
    const char* const end = text.data() + text.size();
    std::string_view start = std::string_view(after_blanks(text.begin(), end), end).substr(0, max_length);
    std::string_view word = take_word(start);
    std::optional<double> number = word.size() < max_length ? parse_number(word) : std::nullopt;
    if (!number) number = parse_nonstandard_number(word);
    if (number) text = {word.data() + word.size(), end};
    return number;
}

}  // namespace

bool take_plain_number(std::string_view& text, double& number) {
    return take_plain_in_turn(text, std::span(&number, 1)) == 1;
}

template <class T>
std::size_t take_plain_numbers(std::string_view& text, std::span<T> numbers) {
    constexpr std::size_t most_in_chunk = text_chunk_size / 2;
    // The chunks grow in number with what has been taken, so that little is lost where a rare word stops
    // them.
    std::size_t done = take_plain_in_turn(text, numbers.first(std::min(numbers.size(), most_in_chunk / 4)));
    Buffer<T> scratch;
    for (std::size_t taken = done; taken >= most_in_chunk / 16 && done < numbers.size(); done += taken) {
        const std::size_t chunks = std::min(
            {2 + done / most_in_chunk, (numbers.size() - done) / most_in_chunk, 16 * thread_count()});
        taken = take_plain_chunks(text, numbers.subspan(done), chunks, scratch);
    }
    return done + take_plain_in_turn(text, numbers.subspan(done));
}

template <class T>
Buffer<T> take_numbers(std::string_view& text, std::uint64_t count, std::size_t lead) {
    Buffer<T> numbers(lead + std::min<std::uint64_t>(count, text.size() / 2 + 1));
    std::size_t done = lead;
    while (true) {
        done += take_plain_numbers(text, std::span(numbers).subspan(done));
        const std::optional<double> rare = done < numbers.size() ? take_rare_number(text) : std::nullopt;
        if (!rare) break;
        numbers[done++] = converted_number<T>(*rare);
    }
    numbers.resize(done);
    return numbers;
}

template <class T>
Buffer<T> all_numbers_in(std::string_view text) {
    Buffer<T> numbers = take_numbers<T>(text, UINT64_MAX);
    if (const std::string_view word = take_word(text); !word.empty()) throw not_a_number(word);
    return numbers;
}

std::vector<double> text_numbers(std::string_view text) {
    const Buffer<double> numbers = all_numbers_in<double>(text);
    return {numbers.begin(), numbers.end()};
}

std::size_t parse_count(std::string_view word, std::string_view what) {
    constexpr double max_count = 2e9;
    const double count = parse_number(trimmed(word)).value_or(-1);
    if (!(count >= 0 && count <= max_count && count == std::floor(count)))
        throw Error(fmt::format("this file is damaged: its `{}` is `{:.40}`, and no count up to two billion",
                                what, as_utf8(word)));
    return static_cast<std::size_t>(count);
}

template std::size_t take_plain_numbers(std::string_view&, std::span<float>);
template std::size_t take_plain_numbers(std::string_view&, std::span<std::int32_t>);
template Buffer<float> take_numbers(std::string_view&, std::uint64_t, std::size_t);
template Buffer<double> take_numbers(std::string_view&, std::uint64_t, std::size_t);
template Buffer<std::int32_t> take_numbers(std::string_view&, std::uint64_t, std::size_t);
template Buffer<std::int64_t> take_numbers(std::string_view&, std::uint64_t, std::size_t);
template Buffer<float> all_numbers_in(std::string_view);
template Buffer<double> all_numbers_in(std::string_view);
template Buffer<std::int32_t> all_numbers_in(std::string_view);

}  // namespace oscar::formats
