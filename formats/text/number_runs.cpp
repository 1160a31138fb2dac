#include "formats/text/number_runs.hpp"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstring>

#include "base/for_each_block.hpp"
#include "base/linux/mapping.hpp"
#include "base/text.hpp"

namespace oscar::formats {
namespace {

struct ByteTally {
    std::size_t words = 0;
    std::size_t opened = 0;
    std::size_t closed = 0;
    std::size_t foreign = 0;

    /// Counts a few bytes, and looks at the one before them. With a constant count, the loop vectorises.
    [[gnu::always_inline]] void add(const char* bytes, std::uint8_t count) {
        const auto flag = [](bool is_set) { return static_cast<std::uint8_t>(is_set); };
        const auto separates = [&](char byte) {
            return flag(byte <= ' ') | flag(byte == '(') | flag(byte == ')');
        };
        std::uint8_t new_words = 0;
        std::uint8_t new_opened = 0;
        std::uint8_t new_closed = 0;
        std::uint8_t new_foreign = 0;
        for (std::ptrdiff_t i = 0; i < count; ++i) {
            new_words += separates(bytes[i - 1]) & ~separates(bytes[i]);
            new_opened += flag(bytes[i] == '(');
            new_closed += flag(bytes[i] == ')');
            new_foreign += flag(bytes[i] == '/') | flag(bytes[i] == ';');
        }
        words += new_words;
        opened += new_opened;
        closed += new_closed;
        foreign += new_foreign;
    }

    static ByteTally of(std::string_view text) {
        constexpr std::uint8_t stride = 240;
        ByteTally tally;
        if (text.empty()) return tally;
        const std::array<char, 2> start{' ', text[0]};
        tally.add(&start[1], 1);
        std::size_t at = 1;
        for (; at + stride <= text.size(); at += stride) tally.add(text.data() + at, stride);
        tally.add(text.data() + at, static_cast<std::uint8_t>(text.size() - at));
        return tally;
    }
    bool is_plain(bool has_groups) const {
        return foreign == 0 && opened == closed && (has_groups || opened == 0);
    }
};

/// The first place from `at` on where a run may start.
std::size_t next_run_start(std::string_view text, std::size_t at, bool has_groups) {
    if (at >= text.size()) return text.size();
    if (has_groups) return std::min(text.find(')', at), text.size() - 1) + 1;
    return std::find_if(text.begin() + at, text.end(), is_blank) - text.begin();
}

std::string_view before_unmatched_bracket(std::string_view text) {
    std::ptrdiff_t depth = 0;
    for (std::size_t at = 0; at < text.size(); ++at) {
        depth += static_cast<int>(text[at] == '(') - static_cast<int>(text[at] == ')');
        if (depth < 0) return text.substr(0, at);
    }
    return text;
}

struct TalliedText {
    std::string_view text;
    ByteTally tally;
};

/// Counts `count` runs of about `length` bytes, from the start of the text.
std::vector<TalliedText> tally_runs(std::string_view text, std::size_t count, std::size_t length,
                                    bool has_groups) {
    const auto tally_run = [&](Block block) {
        const std::size_t begin = block.begin == 0 ? 0 : next_run_start(text, block.begin, has_groups);
        const std::size_t end = std::max(begin, next_run_start(text, block.end, has_groups));
        const std::string_view own = text.substr(begin, end - begin);
        return TalliedText{own, ByteTally::of(own)};
    };
    return map_blocks(std::min(text.size(), count * length), tally_run, length);
}

class NumberCursor {
public:
    explicit NumberCursor(std::string_view text) : at_(text.begin()), end_(text.end()) {}

    bool is_at_end() {
        while (at_ != end_ && is_blank(*at_)) ++at_;
        return at_ == end_;
    }

    bool take_bracket(char bracket) { return !is_at_end() && *at_++ == bracket; }

    bool take(double& number) {
        if (is_at_end()) return false;
        const auto [stop, problem] = fast_float::from_chars(at_, end_, number);
        at_ = stop;
        return problem == std::errc();
    }

    bool take(std::int32_t& number) {
        constexpr std::ptrdiff_t max_digits = 10;
        if (is_at_end()) return false;
        if (take_short(number)) return true;
        const bool is_negative = *at_ == '-';
        const char* const first = is_negative ? at_ + 1 : at_;
        const char* stop = first;
        std::uint64_t size = 0;
        for (; stop != end_ && is_digit(*stop); ++stop) size = size * 10 + (*stop - '0');
        at_ = stop;
        number = static_cast<std::int32_t>(is_negative ? 0 - size : size);
        return stop != first && stop - first <= max_digits && size <= INT32_MAX;
    }

    template <class T>
    bool take_all(std::span<T> numbers) {
        return std::ranges::all_of(numbers, [&](T& number) { return take(number); });
    }

    template <class T>
    bool take_group(std::span<T> numbers) {
        return take_bracket('(') && take_all(numbers) && take_bracket(')');
    }

private:
    /// Takes up to seven digits at once, with no branch on how many there are.
    bool take_short(std::int32_t& number) {
        std::uint64_t bytes = 0;
        if (std::endian::native != std::endian::little || end_ - at_ < 8) return false;
        std::memcpy(&bytes, at_, sizeof(bytes));
        bytes ^= 0x3030303030303030U;
        const std::uint64_t are_no_digits = ((bytes + 0x7676767676767676U) | bytes) & 0x8080808080808080U;
        const unsigned count = static_cast<unsigned>(std::countr_zero(are_no_digits)) / 8;
        if (count == 0 || count == 8) return false;
        // Neighbouring digits are joined into pairs, then into fours, and then into one number.
        bytes <<= 64 - 8 * count;
        bytes = (bytes * 10 + (bytes >> 8U)) & 0x00FF00FF00FF00FFU;
        bytes = (bytes * 100 + (bytes >> 16U)) & 0x0000FFFF0000FFFFU;
        number = static_cast<std::int32_t>(bytes * 10'000 + (bytes >> 32U));
        at_ += count;
        return true;
    }

    const char* at_;
    const char* end_;
};

}  // namespace

std::vector<NumberRun> split_into_runs(std::string_view text, bool has_groups) {
    constexpr std::size_t first_length = 1 << 10;
    constexpr std::size_t usual_length = 1 << 17;
    constexpr std::size_t max_at_once = 256;
    std::vector<NumberRun> runs;
    NumberRun last{text.substr(0, 0)};
    const auto add = [&](std::string_view own, const ByteTally& tally) {
        last = {own, last.first_number + last.numbers, tally.words, last.first_group + last.groups,
                tally.opened};
        runs.push_back(last);
    };
    // The list's length is not known, so ever more is counted at once.
    for (std::size_t count = 1; !text.empty(); count = std::min(2 * count, max_at_once)) {
        for (const auto& [own, tally] :
             tally_runs(text, count, count == 1 ? first_length : usual_length, has_groups)) {
            if (!tally.is_plain(has_groups)) {
                const std::string_view rest = before_unmatched_bracket(own);
                const ByteTally of_rest = ByteTally::of(rest);
                if (!of_rest.is_plain(has_groups)) return {};
                add(rest, of_rest);
                return runs;
            }
            add(own, tally);
            text.remove_prefix(std::min(own.size(), text.size()));
        }
    }
    if (runs.empty()) runs.push_back(last);
    return runs;
}

bool parse_all_runs(std::span<const NumberRun> runs, const std::function<bool(const NumberRun&)>& parse) {
    // Letting go of pages interrupts the other cores, so it is not done for each run.
    constexpr std::size_t runs_at_once = 8;
    std::atomic<bool> is_plain = true;
    const auto parse_block = [&](Block block) {
        if (is_plain && !std::ranges::all_of(runs.subspan(block.begin, block.size()), parse))
            is_plain = false;
        release_mapped({runs[block.begin].text.begin(), runs[block.end - 1].text.end()});
    };
    for_each_block(runs.size(), parse_block, runs_at_once);
    return is_plain;
}

template <class T>
[[gnu::flatten]] bool parse_run(std::string_view text, std::size_t group_size, std::span<T> numbers) {
    NumberCursor cursor(text);
    if (group_size == 0) return cursor.take_all(numbers) && cursor.is_at_end();
    for (; numbers.size() >= group_size; numbers = numbers.subspan(group_size)) {
        if (!cursor.take_group(numbers.first(group_size))) return false;
    }
    return numbers.empty() && cursor.is_at_end();
}
template bool parse_run(std::string_view, std::size_t, std::span<double>);
template bool parse_run(std::string_view, std::size_t, std::span<std::int32_t>);

[[gnu::flatten]] bool parse_sized_groups(std::string_view text, std::span<std::int32_t> numbers,
                                         std::span<std::int32_t> ends, std::size_t first) {
    NumberCursor cursor(text);
    for (std::int32_t& end : ends) {
        std::int32_t size = 0;
        if (!cursor.take(size) || static_cast<std::size_t>(size) > numbers.size() ||
            !cursor.take_group(numbers.first(size)))
            return false;
        numbers = numbers.subspan(size);
        first += size;
        end = static_cast<std::int32_t>(first);
    }
    return numbers.empty() && cursor.is_at_end();
}

}  // namespace oscar::formats
