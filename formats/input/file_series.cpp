#include "formats/input/file_series.hpp"

#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <numeric>

#include "base/archive.hpp"
#include "base/numbers.hpp"
#include "base/run_files.hpp"
#include "base/text.hpp"
#include "formats/input/decompression.hpp"

namespace oscar::formats {
namespace {

namespace fs = std::filesystem;

/// The length of the unsigned number that `text` starts with.
std::size_t number_length(std::string_view text, bool integers_only) {
    const auto digits_from = [&](std::size_t at) {
        while (at < text.size() && is_digit(text[at])) ++at;
        return at;
    };
    std::size_t end = digits_from(0);
    if (end == 0 || integers_only) return end;
    if (text.substr(end).starts_with('.') && digits_from(end + 1) > end + 1) end = digits_from(end + 1);
    const std::string_view mark = text.substr(end, 2);
    const bool has_exponent = mark == "e-" || mark == "e+" || mark == "E-" || mark == "E+";
    return has_exponent && digits_from(end + 2) > end + 2 ? digits_from(end + 2) : end;
}

/// A name with `*` in place of each number, and those numbers.
struct NameTemplate {
    std::string text;
    std::vector<double> numbers;
    std::vector<std::string_view> spellings;

    NameTemplate(std::string_view name, bool integers_only) {
        name = without_compression_suffix(name);  // the earlier files of a run may have been compressed
        while (!name.empty()) {
            const std::size_t length = number_length(name, integers_only);
            text += length > 0 ? '*' : name[0];
            if (length > 0) {
                spellings.push_back(name.substr(0, length));
                numbers.push_back(parse_number(spellings.back()).value_or(0));
            }
            name.remove_prefix(std::max<std::size_t>(length, 1));
        }
    }
};

std::vector<NameTemplate> templates_of(const std::vector<std::string>& paths, bool integers_only) {
    std::vector<NameTemplate> templates;
    templates.reserve(paths.size());
    for (const std::string& path : paths) templates.emplace_back(path, integers_only);
    return templates;
}

bool share_template(const std::vector<NameTemplate>& templates) {
    return std::all_of(templates.begin(), templates.end(),
                       [&](const NameTemplate& one) { return one.text == templates[0].text; });
}

/// Whether each number has the same count of decimals in every name, as `%.3f` would write it.
bool have_fixed_decimals(const std::vector<NameTemplate>& templates) {
    const auto decimals = [](const NameTemplate& name_template) {
        std::vector<std::size_t> counts;
        counts.reserve(name_template.spellings.size());
        for (const std::string_view number : name_template.spellings)
            counts.push_back(number.size() - std::min(number.find('.'), number.size()));
        return counts;
    };
    return std::all_of(templates.begin(), templates.end(),
                       [&](const NameTemplate& one) { return decimals(one) == decimals(templates[0]); });
}

/// `dump.3.100` may hold two numbers or one. It is two if every name can be read so, and some end in a zero
/// that decimals would not need.
std::vector<NameTemplate> templates_of(const std::vector<std::string>& paths) {
    std::vector<NameTemplate> decimal = templates_of(paths, false);
    std::vector<NameTemplate> whole = templates_of(paths, true);
    const auto has_trailing_zero = [](const NameTemplate& name_template) {
        return std::any_of(name_template.spellings.begin(), name_template.spellings.end(),
                           [](std::string_view number) {
                               return number.find('.') != std::string_view::npos &&
                                      number.find('e') == std::string_view::npos && number.ends_with('0') &&
                                      number[number.find('.') + 1] != '0' && !number.starts_with("0.");
                           });
    };
    const bool reads_as_integers = share_template(whole) && !have_fixed_decimals(decimal) &&
                                   std::any_of(decimal.begin(), decimal.end(), has_trailing_zero);
    return reads_as_integers ? whole : decimal;
}

/// The index of the number that differs between the names, if exactly one does.
std::optional<std::size_t> varying_index(const std::vector<NameTemplate>& templates) {
    if (templates.size() < 2 || !share_template(templates)) return std::nullopt;
    std::optional<std::size_t> index;
    for (const NameTemplate& name_template : templates) {
        for (std::size_t i = 0; i < name_template.numbers.size(); ++i) {
            if (name_template.numbers[i] == templates[0].numbers[i]) continue;
            if (index.value_or(i) != i) return std::nullopt;
            index = i;
        }
    }
    return index;
}

bool matches_with_numbers(std::string_view pattern, std::string_view name) {
    const std::size_t star = pattern.find('*');
    if (star == std::string_view::npos) return pattern == name;
    if (!name.starts_with(pattern.substr(0, star))) return false;
    name.remove_prefix(star);
    for (const bool integers_only : {false, true}) {
        const std::size_t length = number_length(name, integers_only);
        if (length > 0 && matches_with_numbers(pattern.substr(star + 1), name.substr(length))) return true;
    }
    return false;
}

/// The entries of `folder` whose names match the pattern.
std::vector<fs::path> entries_matching(const fs::path& folder, const std::string& pattern) {
    std::string escaped;
    for (const char letter : pattern) escaped += letter == '*' ? "*" : std::string{'\\', letter};
    std::vector<fs::path> numbered;
    std::vector<fs::path> others;
    std::error_code ignored;
    for (const auto& entry : fs::directory_iterator(folder.empty() ? "." : folder, ignored)) {
        const std::string name = entry.path().filename();
        if (fnmatch(escaped.c_str(), name.c_str(), FNM_PERIOD) != 0) continue;
        const std::string_view plain = without_compression_suffix(name);
        const bool is_numbered =
            matches_with_numbers(pattern, name) ||
            (matches_with_numbers(pattern, plain) && !fs::exists(folder / plain, ignored));
        (is_numbered ? numbered : others).push_back(folder / name);
    }
    // `dump.*` should leave `dump.log` alone, but `*.xyz` means them all.
    if (numbered.empty() || pattern.starts_with("*."))
        numbered.insert(numbered.end(), others.begin(), others.end());
    return numbered;
}

}  // namespace

bool is_pattern(const std::string& path) {
    std::error_code ignored;
    return path.find('*') != std::string::npos && !fs::exists(path, ignored);
}

std::vector<std::string> files_matching(const std::string& pattern) {
    watch_input(pattern, [pattern] { return hash_of(files_matching(pattern)); });
    std::vector<fs::path> found{""};
    for (const fs::path& piece : fs::path(pattern)) {
        std::vector<fs::path> deeper;
        for (const fs::path& folder : found) {
            const bool has_star = piece.string().find('*') != std::string::npos;
            const auto entries = has_star ? entries_matching(folder, piece) : std::vector{folder / piece};
            deeper.insert(deeper.end(), entries.begin(), entries.end());
        }
        found = std::move(deeper);
    }
    std::error_code ignored;
    std::erase_if(found, [&](const fs::path& path) { return !fs::is_regular_file(path, ignored); });
    std::vector<std::string> paths(found.begin(), found.end());
    std::sort(paths.begin(), paths.end());
    sort_by_numbers(paths);
    return paths;
}

std::vector<std::string> expand_patterns(const std::vector<std::string>& paths) {
    std::vector<std::string> all;
    for (const std::string& path : paths) {
        const std::vector<std::string> matches = is_pattern(path) ? files_matching(path) : std::vector{path};
        if (matches.empty())
            throw missing_file_error(fmt::format("no file has a name like `{}`", path), path);
        all.insert(all.end(), matches.begin(), matches.end());
    }
    return all;
}

std::optional<std::vector<double>> numbers_in_names(const std::vector<std::string>& paths) {
    const std::vector<NameTemplate> templates = templates_of(paths);
    const std::optional<std::size_t> index = varying_index(templates);
    if (!index) return std::nullopt;
    std::vector<double> numbers;
    numbers.reserve(templates.size());
    for (const NameTemplate& name_template : templates) numbers.push_back(name_template.numbers[*index]);
    return numbers;
}

bool are_one_series(const std::vector<std::string>& paths) {
    return share_template(templates_of(paths));
}

void sort_by_numbers(std::vector<std::string>& paths) {
    const std::vector<std::string> given = paths;
    const std::vector<NameTemplate> templates = templates_of(given);
    std::vector<std::size_t> order(paths.size());
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) {
        return std::tie(templates[a].text, templates[a].numbers) <
               std::tie(templates[b].text, templates[b].numbers);
    });
    for (std::size_t i = 0; i < order.size(); ++i) paths[i] = given[order[i]];
}

std::optional<std::string> pattern_for(const std::vector<std::string>& paths) {
    const std::vector<NameTemplate> templates = templates_of(paths);
    const std::optional<std::size_t> index = varying_index(templates);
    if (!index) return std::nullopt;
    const std::string_view number = templates[0].spellings[*index];
    std::string pattern = paths[0];
    pattern.replace(number.begin() - paths[0].data(), number.size(), 1, '*');
    const std::vector<std::string> found = files_matching(pattern);
    const bool is_exact =
        found.size() == paths.size() && std::is_permutation(found.begin(), found.end(), paths.begin());
    return is_exact ? std::optional(pattern) : std::nullopt;
}

}  // namespace oscar::formats
