#include "liaisons/text/clock_stamps.hpp"

#include <chrono>
#include <cstdlib>
#include <map>
#include <string>

#include "base/text.hpp"

namespace oscar {
namespace {

/// Takes from `least` to `most` digits off the front.
std::optional<int> take_digits(std::string_view& text, std::size_t least, std::size_t most) {
    int number = 0;
    std::size_t count = 0;
    for (; count < most && count < text.size() && is_digit(text[count]); ++count)
        number = number * 10 + (text[count] - '0');
    text.remove_prefix(count);
    return count >= least ? std::optional(number) : std::nullopt;
}

bool take(std::string_view& text, std::string_view signs) {
    const bool fits = !text.empty() && signs.find(text[0]) != std::string_view::npos;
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
        for (long double place = 0.1L; !text.empty() && is_digit(text[0]); place /= 10)
            seconds += place * take_digits(text, 1, 1).value_or(0);
    }
    take(text, " ");
    if (text.empty() || text == "Z" || text == "UTC") return seconds;
    const int sign = text[0] == '-' ? -1 : 1;
    const auto zone_hours = take(text, "+-") ? take_digits(text, 2, 2) : std::nullopt;
    take(text, ":");
    const int zone_minutes = take_digits(text, 2, 2).value_or(0);
    return zone_hours && text.empty()
               ? std::optional(seconds - sign * (*zone_hours * 3600 + zone_minutes * 60))
               : std::nullopt;
}

}  // namespace

long double stamp_in(std::string_view cell, double rough) {
    const std::string text(cell);
    char* end = nullptr;
    const long double precise = std::strtold(text.c_str(), &end);
    return *end == '\0' && !text.empty() ? precise : rough;
}

long double stamps_per_second(long double stamp) {
    long double per_second = 1;
    while (stamp / per_second >= 1e11L && per_second < 1e9L) per_second *= 1000;
    return per_second;
}

bool is_clock_stamp(double number, std::string_view unit) {
    static const std::map<std::string, long double> per_second{
        {"s", 1},      {"sec", 1}, {"ms", 1e3L}, {"us", 1e6L}, {"µs", 1e6L}, {"ns", 1e9L}, {"ps", 1e12L},
        {"fs", 1e15L}, {"min", 0}, {"h", 0},     {"d", 0},     {"yr", 0},    {"years", 0}};
    if (const auto stated = per_second.find(lower_case(unit));
        stated != per_second.end() && stated->second != stamps_per_second(number))
        return false;
    const long double seconds = number / stamps_per_second(number);
    return seconds > 6e8 && seconds < 4e9;
}

std::optional<long double> seconds_in_date(std::string_view cell) {
    std::string_view text = cell;
    const auto year = take_digits(text, 4, 4);
    if (!year) return time_of_day(cell);
    const auto month = take(text, "-/") ? take_digits(text, 1, 2) : std::nullopt;
    const auto day = take(text, "-/") ? take_digits(text, 1, 2) : std::nullopt;
    if (!month || !day) return std::nullopt;
    const std::chrono::year_month_day date = std::chrono::year(*year) / *month / *day;
    if (!date.ok()) return std::nullopt;
    const long double midnight = 86400.0L * std::chrono::sys_days(date).time_since_epoch().count();
    if (text.empty()) return midnight;
    if (!take(text, "T ")) return std::nullopt;
    const std::optional<long double> rest = time_of_day(text);
    return rest ? std::optional(midnight + *rest) : std::nullopt;
}

}  // namespace oscar
