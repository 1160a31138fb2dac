#include "formats/text/timestamps.hpp"

#include <fmt/core.h>

#include <chrono>
#include <cmath>
#include <cstdlib>
#include <string>

#include "base/text.hpp"

namespace oscar::formats {
namespace {

/// Takes from `min_digits` to `max_digits` digits off the front of the text.
std::optional<int> take_digits(std::string_view& text, std::size_t min_digits, std::size_t max_digits) {
    int number = 0;
    std::size_t count = 0;
    for (; count < max_digits && count < text.size() && is_digit(text[count]); ++count)
        number = number * 10 + (text[count] - '0');
    text.remove_prefix(count);
    return count >= min_digits ? std::optional(number) : std::nullopt;
}

bool take(std::string_view& text, std::string_view characters) {
    const bool fits = !text.empty() && characters.find(text[0]) != std::string_view::npos;
    text.remove_prefix(fits ? 1 : 0);
    return fits;
}

std::optional<long double> time_of_day(std::string_view text) {
    const auto hours = take_digits(text, 1, 2);
    const auto minutes = take(text, ":") ? take_digits(text, 2, 2) : std::nullopt;
    const auto whole = take(text, ":") ? take_digits(text, 2, 2) : 0;
    if (!hours || !minutes || !whole) return std::nullopt;
    long double seconds = *hours * 3600 + *minutes * 60 + *whole;
    if (take(text, ".,")) {
        for (long double digit_weight = 0.1L; !text.empty() && is_digit(text[0]); digit_weight /= 10)
            seconds += digit_weight * take_digits(text, 1, 1).value_or(0);
    }
    take(text, " ");
    if (const std::string meridiem = lower_case(text); (meridiem == "am" || meridiem == "pm") && *hours <= 12)
        return seconds - 3600 * (*hours - *hours % 12) + (meridiem == "pm" ? 12 * 3600 : 0);
    if (text.empty() || text == "Z" || text == "UTC") return seconds;
    const int sign = text[0] == '-' ? -1 : 1;
    const auto zone_hours = take(text, "+-") ? take_digits(text, 2, 2) : std::nullopt;
    take(text, ":");
    const int zone_minutes = take_digits(text, 2, 2).value_or(0);
    return zone_hours && text.empty()
               ? std::optional(seconds - sign * (*zone_hours * 3600 + zone_minutes * 60))
               : std::nullopt;
}

/// Takes `2026-03-01`, `2026/03/01` or `01.03.2026` off the front.
std::optional<std::chrono::year_month_day> take_date(std::string_view& text) {
    const bool is_day_first = text.substr(0, 3).find('.') != std::string_view::npos;
    const std::string_view characters = is_day_first ? "." : "-/";
    const auto first = is_day_first ? take_digits(text, 1, 2) : take_digits(text, 4, 4);
    const auto month = take(text, characters) ? take_digits(text, 1, 2) : std::nullopt;
    if (!first || !month || !take(text, characters)) return std::nullopt;
    const auto last = is_day_first ? take_digits(text, 4, 4) : take_digits(text, 1, 2);
    if (!last) return std::nullopt;
    return std::chrono::year(is_day_first ? *last : *first) / *month / (is_day_first ? *first : *last);
}

}  // namespace

long double parse_timestamp(std::string_view cell, double approximate) {
    const std::string text(cell);
    char* end = nullptr;
    const long double precise = std::strtold(text.c_str(), &end);
    return *end == '\0' && !text.empty() ? precise : approximate;
}

long double timestamp_ticks_per_second(long double stamp) {
    long double per_second = 1;
    while (stamp / per_second >= 1e11L && per_second < 1e9L) per_second *= 1000;
    return per_second;
}

bool is_epoch_timestamp(double number) {
    if (!(number > 6e8)) return false;
    const long double seconds = number / timestamp_ticks_per_second(number);
    return seconds > 6e8 && seconds < 4e9;
}

std::optional<long double> parse_date_time(std::string_view cell) {
    std::string_view text = cell;
    const auto date = take_date(text);
    if (!date) return time_of_day(cell);
    if (!date->ok()) return std::nullopt;
    const long double midnight = 86400.0L * std::chrono::sys_days(*date).time_since_epoch().count();
    if (text.empty()) return midnight;
    if (!take(text, "T ")) return std::nullopt;
    const std::optional<long double> rest = time_of_day(text);
    return rest ? std::optional(midnight + *rest) : std::nullopt;
}

std::optional<long double> parse_slashed_date(std::string_view cell, bool is_day_first) {
    const auto first = take_digits(cell, 1, 2);
    const auto second = take(cell, "/-") ? take_digits(cell, 1, 2) : std::nullopt;
    if (!first || !second || !take(cell, "/-")) return std::nullopt;
    return parse_date_time(
        fmt::format("{}.{}.{}", is_day_first ? *first : *second, is_day_first ? *second : *first, cell));
}

std::string date_as_text(long double seconds) {
    constexpr long long per_second = 1'000'000'000;
    const long double days = std::floor(seconds / 86400);
    const long long within = std::llround((seconds - 86400 * days) * per_second);
    const long long whole = within / per_second;
    std::string text = fmt::format("{:02}:{:02}:{:02}.{:09}", whole / 3600, whole / 60 % 60, whole % 60,
                                   within % per_second);
    text.resize(text.find_last_not_of('0') + 1);
    if (text.ends_with('.')) text.pop_back();
    if (days == 0) return text;
    const std::chrono::year_month_day date{std::chrono::sys_days(std::chrono::days(std::llround(days)))};
    return fmt::format("{:04}-{:02}-{:02}T{}", static_cast<int>(date.year()),
                       static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()), text);
}

}  // namespace oscar::formats
