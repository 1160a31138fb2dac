#include "liaisons/particles/formats/columns.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include <utility>
#include "base/numbers.hpp"
#include "base/text.hpp"
#include "liaisons/particles/formats/dialects.hpp"
#include "liaisons/text/cells.hpp"
#include "stage/geometry/particles.hpp"

namespace oscar {
namespace {

/// A plain decimal of up to 15 digits, which one division gives exactly, and which ends at a blank or at
/// `end`. It is found in the same pass that finds the word's end, and that is what makes it quicker than a
/// library's.
[[gnu::always_inline]] inline bool take_plain_number(const char*& at, const char* end, double& number) {
    static constexpr std::array<double, 16> powers{1,   1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                                   1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
    const bool is_negative = *at == '-';
    const char* const first = at + (is_negative ? 1 : 0);
    const char* next = first;
    std::uint64_t digits = 0;
    for (; next != end && is_digit(*next); ++next) digits = digits * 10 + (*next - '0');
    std::ptrdiff_t count = next - first;
    std::ptrdiff_t decimals = 0;
    if (next != end && *next == '.') {
        const char* const point = ++next;
        for (; next != end && is_digit(*next); ++next) digits = digits * 10 + (*next - '0');
        decimals = next - point;
        count += decimals;
    }
    if (count == 0 || count > 15 || (next != end && !is_blank(*next))) return false;
    const double size = static_cast<double>(static_cast<std::int64_t>(digits)) / powers[decimals];
    number = is_negative ? -size : size;
    at = next;
    return true;
}

std::int64_t id_in(std::string_view word, std::optional<double> number, const Line& line) {
    std::int64_t id = 0;
    if (const auto [end, failure] = std::from_chars(word.begin(), word.end(), id);
        end == word.end() && failure == std::errc())
        return id;
    if (!number) throw not_a_number(word).at(line.locate(word));
    if (*number != std::floor(*number) || std::abs(*number) > 0x1p62)
        throw line.error("an id must be a whole number", word);
    return static_cast<std::int64_t>(*number);
}

}  // namespace

void Kinds::add(std::string_view word) {
    constexpr std::size_t few = 8;  // comparing with a few is quicker than hashing
    for (std::size_t kind = 0; kind < std::min(kinds_.size(), few); ++kind) {
        if (kinds_[kind].size() == word.size() &&
            (word.empty() || (kinds_[kind][0] == word[0] && (word.size() == 1 || kinds_[kind] == word))))
            return values_.push_back(static_cast<float>(kind));
    }
    const auto [kind, is_new] = places_.try_emplace(std::string(word), static_cast<float>(kinds_.size()));
    if (is_new) kinds_.emplace_back(word);
    values_.push_back(kind->second);
}

Field Kinds::finish(std::string name) {
    Range numbers;
    for (const std::string& kind : kinds_) numbers.add(parse_number(kind).value_or(NAN));
    return {{.name = std::move(name), .range = numbers, .components = {numbers}, .kinds = std::move(kinds_)},
            share(std::move(values_))};
}

int ColumnPlan::find(std::string_view name) const {
    const auto found = std::find(names.begin(), names.end(), name);
    return found != names.end() ? static_cast<int>(found - names.begin()) : -1;
}

ColumnReader::ColumnReader(ColumnPlan plan, const WantedFields& wanted, std::size_t rows)
    : plan_(std::move(plan)), wanted_(wanted), columns_(plan_.names.size()) {
    find_vectors();
    for (std::size_t i = 0; i < columns_.size(); ++i) {
        const std::string& name = plan_.names[i];
        columns_[i].is_kept = is_wanted(wanted, name);
        columns_[i].is_numeric = name != "type" && std::find(plan_.with_kinds.begin(), plan_.with_kinds.end(),
                                                             name) == plan_.with_kinds.end();
    }
    for (int axis = 0; axis < 3; ++axis) {
        if (plan_.position[axis] >= 0) columns_[plan_.position[axis]].axis = axis;
    }
    if (plan_.id >= 0) columns_[plan_.id].is_id = true;
    for (const Vector& vector : vectors_) {
        for (const int column : vector.columns) columns_[column].is_kept = true;
    }
    positions.reserve(rows);
    ids_.reserve(plan_.id >= 0 ? rows : 0);
    for (Column& column : columns_) {
        if (column.is_kept) column.is_numeric ? column.numbers.reserve(rows) : column.kinds.reserve(rows);
    }
}

void ColumnReader::find_vectors() {
    const std::vector<std::string>& names = plan_.names;
    const auto add = [&](const std::string& name, std::vector<int> columns) {
        if (columns.size() > 2 && columns[2] < 0) columns.resize(2);
        if (columns.size() > 1 && std::count(columns.begin(), columns.end(), -1) == 0 &&
            plan_.find(name) < 0 && is_wanted(wanted_, name))
            vectors_.push_back({name, std::move(columns)});
    };
    const std::unordered_map<std::string, std::string> known{
        {"v", "velocity"}, {"f", "force"}, {"mu", "dipole"}, {"i", "image"}, {"tq", "torque"}};
    for (const std::string& name : names) {
        if (name.size() > 1 && name.ends_with('x')) {
            std::string stem = name.substr(0, name.size() - 1);
            const std::vector<int> columns{plan_.find(name), plan_.find(stem + "y"), plan_.find(stem + "z")};
            while (stem.size() > 1 && std::string_view("_. ").find(stem.back()) != std::string_view::npos)
                stem.pop_back();
            if (columns[0] != plan_.position[0]) add(known.contains(stem) ? known.at(stem) : stem, columns);
        } else if (name.ends_with("[1]") || name.ends_with(":0")) {
            const bool from_one = name.ends_with(']');
            const std::string stem = name.substr(0, name.size() - (from_one ? 3 : 2));
            std::vector<int> columns;
            for (int column = plan_.find(name); column >= 0;) {
                columns.push_back(column);
                column = plan_.find(from_one ? fmt::format("{}[{}]", stem, columns.size() + 1)
                                             : fmt::format("{}:{}", stem, columns.size()));
            }
            if ((plan_.hides_components || columns.size() == 3) && columns[0] != plan_.position[0])
                add(stem, columns);
        }
    }
}

Error ColumnReader::wrong_width(const Line& line) const {
    const std::vector<std::string_view> words = split_words(line.text);
    return line.error(
        fmt::format("this row has {}, not {}", counted(words.size(), "column"), columns_.size()),
        words.size() > columns_.size() ? words[columns_.size()] : "");
}

void ColumnReader::take(std::size_t index, std::string_view word, std::optional<double> number,
                        const Line& line) {
    Column& column = columns_[index];
    if (column.axis >= 0) {
        if (!number || !std::isfinite(*number)) throw not_a_number(word).at(line.locate(word));
        positions.back()[column.axis] = *number;
    }
    if (column.is_id) ids_.push_back(id_in(word, number, line));
    if (!column.is_kept) return;
    if (!number && word.starts_with("**")) throw not_a_number(word).at(line.locate(word));
    if (!number && positions.size() == 1 && !is_missing(word)) column.is_numeric = false;
    if (!column.is_numeric) return column.kinds.add(word);
    if (!number && !is_missing(word)) throw not_a_number(word).at(line.locate(word));
    column.numbers.push_back(static_cast<float>(number.value_or(NAN)));
}

void ColumnReader::add_line(const Line& line) {
    const char* at = line.text.begin();
    const char* const end = line.text.end();
    Vec3& position = positions.emplace_back(0);
    for (Column& column : columns_) {
        while (at != end && is_blank(*at)) ++at;
        if (at == end) throw wrong_width(line);
        const bool wants_number = column.axis >= 0 || column.is_id || (column.is_kept && column.is_numeric);
        const char* const begin = at;
        double number = 0;
        if (wants_number && column.is_numeric && take_plain_number(at, end, number) &&
            (!column.is_id || number == std::trunc(number))) {
            if (column.axis >= 0) position[column.axis] = number;
            if (column.is_id) ids_.push_back(static_cast<std::int64_t>(number));
            if (column.is_kept) column.numbers.push_back(static_cast<float>(number));
            continue;
        }
        while (at != end && !is_blank(*at)) ++at;
        const std::string_view word(begin, at);
        if (wants_number) {
            take(&column - columns_.data(), word, number_in_cell(word), line);
        } else if (column.is_kept && word[0] != '*') {
            column.kinds.add(word);
        } else if (column.is_kept) {
            take(&column - columns_.data(), word, std::nullopt, line);
        }
    }
    while (at != end && is_blank(*at)) ++at;
    if (at != end && *at != '#' && !plan_.allows_more) throw wrong_width(line);
}

void ColumnReader::add_cells(std::span<const std::string_view> cells, const Line& line, char decimal_sign) {
    positions.emplace_back(0);
    for (std::size_t i = 0; i < columns_.size(); ++i)
        take(i, cells[i], number_in_cell(cells[i], decimal_sign), line);
}

Geometry ColumnReader::finish(const Extent& extent) {
    Geometry atoms;
    if (plan_.id >= 0) atoms.set_points(positions);
    if (plan_.id < 0) atoms = particles_in_rows(positions, extent);
    const std::size_t rows = std::exchange(positions, {}).size();
    std::vector<Field> vectors;
    for (const Vector& vector : vectors_) {
        const std::size_t width = vector.columns.size();
        if (std::any_of(vector.columns.begin(), vector.columns.end(),
                        [&](int c) { return !columns_[c].is_numeric; }))
            continue;
        std::vector<float> values(rows * width);
        for (std::size_t c = 0; c < width; ++c) {
            for (std::size_t row = 0; row < rows; ++row)
                values[row * width + c] = columns_[vector.columns[c]].numbers[row];
        }
        vectors.push_back(Field::of(vector.name, std::move(values), width));
    }
    for (std::size_t i = 0; i < columns_.size(); ++i) {
        Column& column = columns_[i];
        const std::string& name = plan_.names[i];
        const bool is_hidden = plan_.hides_components && name.ends_with(']') && column.is_numeric;
        if (!column.is_kept || is_hidden || !is_wanted(wanted_, name)) continue;
        atoms.fields.push_back(column.is_numeric ? Field::of(name, std::move(column.numbers))
                                                 : column.kinds.finish(name));
    }
    atoms.fields.insert(atoms.fields.end(), vectors.begin(), vectors.end());
    try {
        return plan_.id >= 0 ? sorted_by_id(std::move(atoms), std::move(ids_)) : std::move(atoms);
    } catch (Error& error) {
        error.location = extent.location();
        throw;
    }
}

}  // namespace oscar
