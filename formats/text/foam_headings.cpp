#include "formats/text/foam_headings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <ranges>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "formats/text/cells.hpp"

namespace oscar::formats {
namespace {

/// Splits at the blanks and commas that lie outside all parentheses.
Cells outer_items(std::string_view text) {
    Cells items;
    int depth = 0;
    std::size_t begin = 0;
    for (std::size_t at = 0; at <= text.size(); ++at) {
        if (at < text.size()) depth += static_cast<int>(text[at] == '(') - static_cast<int>(text[at] == ')');
        if (at < text.size() && (depth > 0 || !(is_blank(text[at]) || text[at] == ','))) continue;
        if (at > begin) items.push_back(text.substr(begin, at - begin));
        begin = at + 1;
    }
    return items;
}

Cells inner_items(std::string_view item) {
    const std::size_t open = item.find('(');
    if (open == std::string_view::npos || !item.ends_with(')')) return {};
    return outer_items(item.substr(open + 1, item.size() - open - 2));
}

/// In the order in which OpenFOAM writes vectors, symmetric tensors and tensors.
std::string component_name(std::size_t index, std::size_t count) {
    constexpr std::array symmetric{"xx", "xy", "xz", "yy", "yz", "zz"};
    constexpr std::string_view axes = "xyz";
    if (count == 3) return {axes[index]};
    if (count == 6) return symmetric.at(index);
    return count == 9 ? std::string{axes[index / 3], axes[index % 3]} : std::to_string(index);
}

void name_numbers(const std::string& heading, std::string_view value, int depth,
                  std::vector<std::string>& names) {
    constexpr int max_depth = 4;
    const Cells parts = value.starts_with('(') && depth < max_depth ? inner_items(value) : Cells();
    if (parts.empty()) return names.push_back(heading);
    const Cells own_names = inner_items(heading);
    const bool has_own_names = own_names.size() == parts.size() && parts.size() > 1;
    const std::string stem = has_own_names ? heading.substr(0, heading.find('(')) : heading;
    for (std::size_t i = 0; i < parts.size(); ++i) {
        const std::string last = has_own_names ? std::string(own_names[i]) : component_name(i, parts.size());
        name_numbers(stem.empty() ? last : fmt::format("{}_{}", stem, last), parts[i], depth + 1, names);
    }
}

std::string_view comment_in(std::string_view line) {
    line = trimmed(line);
    return line.starts_with('#') ? trimmed(line.substr(1)) : "";
}

}  // namespace

bool lists_probes(std::span<const std::string> preamble) {
    return !preamble.empty() && comment_in(preamble.back()).starts_with("Time") &&
           std::ranges::any_of(preamble, [&](const std::string& line) {
               return comment_in(line).starts_with("Probe 0 (") ||
                      (comment_in(line).starts_with("z ") && comment_in(preamble.back()) == "Time");
           });
}

std::vector<std::string> foam_headings(std::span<const std::string> preamble, std::string_view row) {
    const Cells values = outer_items(row);
    std::vector<std::string> headings;
    if (lists_probes(preamble)) {
        for (std::size_t i = 0; i < values.size(); ++i)
            headings.push_back(i == 0 ? "Time" : fmt::format("probe{}", i - 1));
    }
    for (const std::string& line : std::views::reverse(preamble)) {
        const Cells items = outer_items(comment_in(line).empty() ? line : comment_in(line));
        if (headings.empty() && items.size() == values.size() &&
            std::ranges::none_of(items,
                                 [](std::string_view item) { return item == ":" || parse_number(item); }))
            headings.assign(items.begin(), items.end());
    }
    std::vector<std::string> names;
    for (std::size_t i = 0; i < headings.size(); ++i) name_numbers(headings[i], values[i], 0, names);
    return names;
}

}  // namespace oscar::formats
