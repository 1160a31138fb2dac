#include <fmt/format.h>

#include <charconv>
#include <cmath>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "director/convert.hpp"
#include "director/functions/functions.hpp"
#include "director/values/budget.hpp"

namespace oscar::inline director {
namespace {

std::string format_one(const Value& given, std::string_view style) {
    const Value value = plain_value(given);
    if (style.empty()) return to_text(value);
    if (const auto* list = value.as<List>()) {
        std::vector<std::string> parts;
        parts.reserve(list->items.size());
        for (const Value& item : list->items) parts.push_back(format_one(item, style));
        return "(" + joined(parts) + ")";
    }
    const std::string field = fmt::format("{{:{}}}", style);
    constexpr std::size_t max_digits = 3;
    const auto is_long = [](char digit, int) { return is_digit(digit); };
    if (std::search_n(style.begin(), style.end(), max_digits + 1, 0, is_long) != style.end())
        throw Error(fmt::format("the width and precision in `{:.40}` must be below 1000", field));
    try {
        if (!value.is_number()) return fmt::format(fmt::runtime(field), to_text(value));
        // With only a width or a sign, it has the digits that `{}` gives.
        const bool has_form = style.find('.') != std::string_view::npos ||
                              std::isalpha(static_cast<unsigned char>(style.back())) != 0;
        const double number =
            has_form ? value.number() : parse_number(to_text(value)).value_or(value.number());
        if (std::string_view("dxXob").find(style.back()) == std::string_view::npos) {
            const std::string shown = fmt::format(fmt::runtime(field), number);
            // What rounds to zero has no sign.
            const bool is_zero =
                std::isfinite(number) && shown.find_first_of("123456789") == std::string::npos;
            return is_zero ? fmt::format(fmt::runtime(field), 0.0) : shown;
        }
        if (!(std::abs(number) < 0x1p62) || std::abs(number - std::round(number)) > 1e-9) {
            throw Error(fmt::format("`{}` wants a whole number, not {}", field, to_text(value)))
                .hint("`{:.0f}` rounds");
        }
        return fmt::format(fmt::runtime(field), std::llround(number));
    } catch (const fmt::format_error& error) {
        throw Error(fmt::format("`{}` cannot show {}: {}", field, describe(value), error.what()));
    }
}

}  // namespace

std::string format_values(std::string_view pattern, Arguments values) {
    std::string text;
    std::size_t next = 0;
    while (!pattern.empty()) {
        if (pattern.starts_with("{{") || pattern.starts_with("}}"))
            pattern.remove_prefix(1);
        else if (pattern.starts_with('{')) {
            const std::size_t end = pattern.find('}');
            if (end == std::string_view::npos)
                throw Error("a `{` in the pattern is never closed").hint("`{{` gives a `{`");
            const std::string_view field = pattern.substr(1, end - 1);
            const std::string_view number = field.substr(0, field.find(':'));
            std::size_t index = number.empty() ? next++ : 0;
            if (std::from_chars(number.begin(), number.end(), index).ptr != number.end()) {
                throw Error(fmt::format("`{{{}}}` is no field", field))
                    .hint("write `{}`, and give the value after the pattern");
            }
            if (index >= values.size()) {
                throw Error(fmt::format("the pattern needs more than the {} after it",
                                        counted(values.size(), "value")));
            }
            text += format_one(values[index], field.substr(std::min(number.size() + 1, field.size())));
            check_text_length(static_cast<double>(text.size()));
            pattern.remove_prefix(end + 1);
            continue;
        }
        text += pattern.front();
        pattern.remove_prefix(1);
    }
    return text;
}

}  // namespace oscar::inline director
