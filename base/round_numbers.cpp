#include "base/round_numbers.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace oscar::inline base {
namespace {

std::string with_true_minus(const std::string& text) {
    if (!text.starts_with('-')) return text;
    return (text.find_first_not_of("-0.") == std::string::npos ? "" : "−") + text.substr(1);
}

std::string without_trailing_zeros(std::string text) {
    if (text.find('.') == std::string::npos) return text;
    text.erase(text.find_last_not_of('0') + 1);
    if (text.ends_with('.')) text.pop_back();
    return text;
}

bool wants_exponent(double size) {
    return size != 0 && (size < 1e-3 || size >= 1e6);
}

}  // namespace

double floor_to_nice_number(double number) {
    const double slack = 1 + 1e-9;
    const double power = std::pow(10, std::floor(std::log10(number * slack)));
    return power * (number * slack >= 5 * power ? 5 : (number * slack >= 2 * power ? 2 : 1));
}

int decimals_for(double step) {
    return step > 0 ? static_cast<int>(std::clamp(std::ceil(-std::log10(step) - 1e-6), 0.0, 15.0)) : 0;
}

Ticks Ticks::within(const Range& range, int max_ticks) {
    const double span = range.high - range.low;
    if (!(span > 1e-13 * std::abs(range.low) && span > 1e-300 && span < infinity)) return {};
    Ticks ticks{.step = floor_to_nice_number(span / std::max(max_ticks, 2))};
    const auto first = [&] { return std::ceil(range.low / ticks.step - 1e-9); };
    const auto count = [&] {
        return static_cast<int>(std::floor(range.high / ticks.step + 1e-9) - first()) + 1;
    };
    while (count() > std::max(max_ticks, 2)) ticks.step = floor_to_nice_number(2.5 * ticks.step);
    for (int i = 0; i < count(); ++i) ticks.values.push_back((first() + i) * ticks.step);
    return ticks;
}

Ticks Ticks::logarithmic(const Range& range, int max_ticks) {
    const double decades = std::log10(range.high) - std::log10(range.low);
    if (decades < 1) return within(range, max_ticks);
    const int stride = static_cast<int>(decades / std::max(max_ticks, 2)) + 1;
    Ticks ticks;
    for (auto power = static_cast<int>(std::floor(std::log10(range.low)));
         power <= std::log10(range.high) + 1e-9; ++power) {
        for (const double first : {1, 2, 5}) {
            const double value = first * std::pow(10, power);
            if (power % stride == 0 && (first == 1 || 3 * decades < max_ticks) &&
                value >= range.low * (1 - 1e-9) && value <= range.high * (1 + 1e-9))
                ticks.values.push_back(value);
        }
    }
    return ticks;
}

std::string Ticks::label(double value) const {
    if (step == 0 || values.empty()) return typeset_number(value, 3);
    const double largest = std::max(std::abs(values.front()), std::abs(values.back()));
    if (!wants_exponent(largest)) return typeset_decimal(value, decimals_for(step));
    return typeset_number(std::abs(value) < step / 1000 ? 0 : value, 2 + decimals_for(step / largest));
}

std::string typeset_decimal(double number, int decimals) {
    return with_true_minus(fmt::format("{:.{}f}", number, decimals));
}

std::string typeset_number(double number, int digits) {
    if (!std::isfinite(number)) return with_true_minus(fmt::format("{}", number));
    const std::string scientific = fmt::format("{:.{}e}", number, digits - 1);
    const int power = std::stoi(scientific.substr(scientific.find('e') + 1));
    if (!wants_exponent(std::abs(number)))
        return without_trailing_zeros(typeset_decimal(number, std::max(digits - 1 - power, 0)));
    constexpr std::array superscripts{"⁰", "¹", "²", "³", "⁴", "⁵", "⁶", "⁷", "⁸", "⁹"};
    const std::string first =
        with_true_minus(without_trailing_zeros(scientific.substr(0, scientific.find('e'))));
    std::string text = (first == "1" ? "" : first + "×") + "10";
    for (const char digit : std::to_string(power)) text += digit == '-' ? "⁻" : superscripts.at(digit - '0');
    return text;
}

}  // namespace oscar::inline base
