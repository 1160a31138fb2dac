#include "base/numbers.hpp"

#include <fast_float/fast_float.h>
#include <fmt/core.h>

#include <cmath>

#include "base/text.hpp"

namespace oscar::inline base {
namespace {

/// The rare spellings: Fortran's exponents, and the minus sign of word processors.
std::optional<double> parse_variant_spelling(std::string_view word, std::size_t stop) {
    constexpr std::string_view minus_sign = "\u2212";
    if (word.starts_with(minus_sign)) return parse_number("-" + std::string(word.substr(minus_sign.size())));
    const std::string mantissa(word.substr(0, stop));
    const std::string_view rest = word.substr(stop);
    if (stop == 0 || mantissa.find_first_of("eE") != std::string::npos) return std::nullopt;
    if (rest[0] == 'D' || rest[0] == 'd') return parse_number(mantissa + "e" + std::string(rest.substr(1)));
    // Fortran drops the E only to make room for a third digit.
    const bool bare_exponent = rest.size() == 4 && (rest[0] == '-' || rest[0] == '+') && rest[1] != '0' &&
                               mantissa.find('.') != std::string::npos;
    return bare_exponent ? parse_number(mantissa + "e" + std::string(rest)) : std::nullopt;
}

}  // namespace

std::optional<double> parse_number(std::string_view word) {
    if (word.size() > 1 && word[0] == '+' && word[1] != '-') word.remove_prefix(1);
    if (word.empty()) return std::nullopt;
    double number = 0;
    const char* const stop = fast_float::from_chars(word.begin(), word.end(), number).ptr;
    return stop == word.end() ? number : parse_variant_spelling(word, stop - word.begin());
}

Error not_a_number(std::string_view word) {
    if (word.empty()) return Error("a number is missing");
    if (parse_number(word)) {
        Error error(fmt::format("`{}` is not a finite number", word));
        error.is_about_non_finite = true;
        return std::move(error).hint("the simulation may have blown up");
    }
    const bool stars = word.find("**") != std::string_view::npos;
    return Error(fmt::format("`{:.40}` is not a number", word))
        .hint(stars ? "Fortran writes stars when a number overflows its column: widen the format" : "");
}

double shortest_decimal(float number) {
    return std::isfinite(number) ? parse_number(fmt::format("{}", number)).value_or(number) : number;
}

std::string format_bytes(std::uint64_t bytes) {
    auto amount = static_cast<double>(bytes);
    for (const char* unit : {"B", "kB", "MB", "GB"}) {
        if (amount < 999.5) return fmt::format("{:.3g} {}", amount, unit);
        amount /= 1000;
    }
    return fmt::format("{:.3g} TB", amount);
}

std::optional<std::uint64_t> parse_bytes(std::string_view text) {
    std::string rest = lower_case(std::string(text));
    if (rest.ends_with('b')) rest.pop_back();
    const std::size_t prefix = rest.empty() ? std::string::npos : std::string_view("kmgt").find(rest.back());
    if (prefix != std::string::npos) rest.pop_back();
    const double bytes = parse_number(trimmed(rest)).value_or(-1) *
                         std::pow(1000, prefix == std::string::npos ? 0 : prefix + 1);
    return bytes >= 0 && bytes < 1e18 ? std::optional(static_cast<std::uint64_t>(std::llround(bytes)))
                                      : std::nullopt;
}

std::string format_number(double number) {
    if (std::isnan(number)) return "nan";
    return number == 0 ? "0" : fmt::format("{:.10g}", number);
}

}  // namespace oscar::inline base
