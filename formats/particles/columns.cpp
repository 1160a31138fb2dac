#include "formats/particles/columns.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <utility>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "formats/particles/dialects.hpp"
#include "formats/text/cells.hpp"
#include "formats/text/table_layout.hpp"
#include "geometry/particles/particles.hpp"
#include "stage/data/field_kinds.hpp"
#include "stage/data/wide_values.hpp"

namespace oscar::formats {
namespace {

std::int64_t parse_id(std::string_view word, std::optional<double> number, const Line& line) {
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

void CategoryFieldBuilder::add(std::string_view word) {
    // Most names have one or two letters, for which a small cache is faster than the hash map.
    const auto letter = [&](std::size_t at) {
        return at < word.size() ? static_cast<unsigned char>(word[at]) : 0U;
    };
    CacheSlot& cached = cache_[(letter(0) + 31 * letter(1)) % cache_.size()];
    const std::size_t key = word.size() <= 2 ? 1 + word.size() + (letter(0) << 8U) + (letter(1) << 16U) : 0;
    if (key != 0 && cached.key == key) return values_.push_back(cached.index);

    const auto [kind, is_new] =
        index_by_name_.try_emplace(std::string(word), static_cast<float>(categories_.size()));
    if (is_new) categories_.emplace_back(word);
    cached = {key, kind->second};
    values_.push_back(kind->second);
}

Field CategoryFieldBuilder::finish(std::string name) {
    Range numbers;
    for (const std::string& kind : categories_) numbers.add(parse_number(kind).value_or(NAN));
    return {{.name = std::move(name),
             .range = numbers,
             .components = {numbers},
             .categories = std::move(categories_)},
            std::move(values_)};
}

int ColumnLayout::find(std::string_view name) const {
    const auto found = std::find(names.begin(), names.end(), name);
    return found != names.end() ? static_cast<int>(found - names.begin()) : -1;
}

ColumnReader::ColumnReader(ColumnLayout layout, const geometry::WantedFields& wanted, std::size_t rows,
                           std::size_t bytes)
    : layout_(std::move(layout)), wanted_(wanted), columns_(layout_.names.size()) {
    rows = std::min(rows, bytes / columns_.size() + 1);
    find_vectors();
    for (std::size_t i = 0; i < columns_.size(); ++i) {
        const std::string& name = layout_.names[i];
        columns_[i].is_kept = is_wanted(wanted, name);
        columns_[i].is_numeric =
            name != "type" && std::find(layout_.categorical.begin(), layout_.categorical.end(), name) ==
                                  layout_.categorical.end();
    }
    for (int axis = 0; axis < 3; ++axis) {
        if (layout_.position[axis] >= 0) columns_[layout_.position[axis]].axis = axis;
    }
    if (layout_.id >= 0) columns_[layout_.id].is_id = true;
    for (const Vector& vector : vectors_) {
        for (const int column : vector.columns) columns_[column].is_kept = true;
    }
    positions.reserve(rows);
    ids_.reserve(layout_.id >= 0 ? rows : 0);
    for (Column& column : columns_) {
        if (!column.is_kept) continue;
        if (column.is_numeric) {
            column.numbers.reserve(rows);
        } else {
            column.categories.reserve(rows);
        }
    }
}

void ColumnReader::find_vectors() {
    const std::vector<std::string>& names = layout_.names;
    const auto add = [&](const std::string& name, std::vector<int> columns) {
        if (columns.size() > 2 && columns[2] < 0) columns.resize(2);
        if (columns.size() > 1 && std::count(columns.begin(), columns.end(), -1) == 0 &&
            layout_.find(name) < 0 && is_wanted(wanted_, name))
            vectors_.push_back({name, std::move(columns)});
    };
    const std::unordered_map<std::string, std::string> known{
        {"v", "velocity"}, {"f", "force"}, {"mu", "dipole"}, {"i", "image"}, {"tq", "torque"}};
    for (const std::string& name : names) {
        if (name.size() > 1 && name.ends_with('x')) {
            std::string stem = name.substr(0, name.size() - 1);
            const std::vector<int> columns{layout_.find(name), layout_.find(stem + "y"),
                                           layout_.find(stem + "z")};
            while (stem.size() > 1 && std::string_view("_. ").find(stem.back()) != std::string_view::npos)
                stem.pop_back();
            if (columns[0] != layout_.position[0]) add(known.contains(stem) ? known.at(stem) : stem, columns);
        } else if (name.ends_with("[1]") || name.ends_with(":0")) {
            const bool has_brackets = name.ends_with(']');
            const std::string stem = name.substr(0, name.size() - (has_brackets ? 3 : 2));
            const std::vector<int> columns = numbered_columns(stem, has_brackets);
            if (!columns.empty() && columns[0] != layout_.position[0]) add(stem, columns);
        }
    }
}

std::vector<int> ColumnReader::numbered_columns(const std::string& stem, bool has_brackets) const {
    const auto find = [&](std::size_t number) {
        return layout_.find(has_brackets ? fmt::format("{}[{}]", stem, number)
                                         : fmt::format("{}:{}", stem, number));
    };
    const std::size_t first = find(0) >= 0 ? 0 : 1;
    std::vector<int> columns;
    for (int column = find(first); column >= 0; column = find(first + columns.size()))
        columns.push_back(column);
    // LAMMPS, which counts from 1, gives a vector's length after it. Others have more columns only for
    // tensors.
    if (columns.size() > 3 && !layout_.hides_components) columns.resize(first == 1 ? 3 : 0);
    return columns;
}

std::span<const double> ColumnReader::numbers_named(std::string_view name) const {
    const int column = layout_.find(name);
    return column >= 0 ? columns_[column].numbers : std::span<const double>();
}

Error ColumnReader::wrong_width(const Line& line) const {
    const std::vector<std::string_view> words = split_words(line.text);
    return line.error(
        fmt::format("this row has {}, not {}", counted(words.size(), "column"), columns_.size()),
        words.size() > columns_.size() ? words[columns_.size()] : "");
}

void ColumnReader::add_cell(std::size_t index, std::string_view word, std::optional<double> number,
                            const Line& line) {
    Column& column = columns_[index];
    if (column.axis >= 0) {
        if (!number || !std::isfinite(*number)) throw not_a_number(word).at(line.locate(word));
        positions.back()[column.axis] = *number;
    }
    if (column.is_id) ids_.push_back(parse_id(word, number, line));
    if (!column.is_kept) return;
    if (!number && word.starts_with("**")) throw not_a_number(word).at(line.locate(word));
    if (!number && positions.size() == 1 && !is_missing(word)) column.is_numeric = false;
    if (!column.is_numeric) return column.categories.add(word);
    if (!number && !is_missing(word)) throw not_a_number(word).at(line.locate(word));
    column.numbers.push_back(number.value_or(NAN));
}

void ColumnReader::add_line(const Line& line) {
    std::string_view rest = line.text;
    positions.emplace_back(0);
    for (std::size_t index = 0; index < columns_.size(); ++index) {
        const std::string_view word = take_word(rest);
        if (word.empty()) throw wrong_width(line);
        if (columns_[index].is_needed()) add_cell(index, word, number_in_cell(word), line);
    }
    if (const std::string_view more = take_word(rest); more.empty() || more[0] == '#') return;
    if (!layout_.allows_extra_columns) throw wrong_width(line);
    if (left_out_.empty())
        left_out_ = fmt::format("what rows have after column {}, as in line {}, is left out", columns_.size(),
                                line.number);
}

bool ColumnReader::add_plain_rows(std::string_view text) {
    if (text.find('#') != std::string_view::npos || text.find('*') != std::string_view::npos ||
        !plain_.split(text, columns_.size()))
        return false;
    const auto is_id = [](double number) {
        return std::abs(number) < 1e15 && number == static_cast<double>(static_cast<std::int64_t>(number));
    };
    for (std::size_t index = 0; index < columns_.size(); ++index) {
        Column& column = columns_[index];
        const bool wants_numbers = column.axis >= 0 || column.is_id || (column.is_kept && column.is_numeric);
        if (wants_numbers && !plain_.read_numbers(index, column.batch)) return false;
        if (column.is_id && !std::all_of(column.batch.begin(), column.batch.end(), is_id)) return false;
    }
    const std::size_t first = positions.size();
    positions.resize(first + plain_.count());
    for (std::size_t index = 0; index < columns_.size(); ++index) {
        Column& column = columns_[index];
        if (column.axis >= 0) {
            for (std::size_t row = 0; row < plain_.count(); ++row)
                (&positions[first + row].x)[column.axis] = column.batch[row];
        }
        if (column.is_id) ids_.insert(ids_.end(), column.batch.begin(), column.batch.end());
        if (column.is_kept && column.is_numeric)
            column.numbers.insert(column.numbers.end(), column.batch.begin(), column.batch.end());
        if (!column.is_kept || column.is_numeric) continue;
        for (std::size_t row = 0; row < plain_.count(); ++row) column.categories.add(plain_.word(row, index));
    }
    return true;
}

void ColumnReader::add_lines(std::string_view text, const std::string& path, std::uint64_t first_line) {
    constexpr std::size_t batch_bytes = 1 << 13;
    while (!text.empty()) {
        // The first row says which columns hold numbers.
        const std::string_view batch = text.substr(
            0, std::min(text.find('\n', positions.empty() ? 0 : batch_bytes), text.size() - 1) + 1);
        text.remove_prefix(batch.size());
        if (!positions.empty() && add_plain_rows(batch)) {
            first_line += plain_.count();
            continue;
        }
        for (Lines lines(batch, path, first_line); lines.next();) {
            if (trimmed(lines.line().text)[0] != '#') add_line(lines.line());
        }
        first_line += std::count(batch.begin(), batch.end(), '\n');
    }
}

void ColumnReader::add_cells(std::span<const std::string_view> cells, const Line& line,
                             const TableLayout& head) {
    positions.emplace_back(0);
    for (std::size_t i = 0; i < columns_.size(); ++i) add_cell(i, cells[i], head.number_in(cells[i]), line);
}

ParticleSet ColumnReader::finish(const Extent& extent) {
    ParticleSet atoms;
    if (layout_.id >= 0) atoms.set_points(positions);
    if (layout_.id < 0) atoms = particles_in_rows(positions, extent);
    atoms.left_out = left_out_;
    const std::size_t rows = std::exchange(positions, {}).size();
    std::vector<Field> vectors;
    for (const Vector& vector : vectors_) {
        const std::size_t width = vector.columns.size();
        if (std::any_of(vector.columns.begin(), vector.columns.end(),
                        [&](int c) { return !columns_[c].is_numeric; }))
            continue;
        std::vector<double> values(rows * width);
        for (std::size_t c = 0; c < width; ++c) {
            for (std::size_t row = 0; row < rows; ++row)
                values[row * width + c] = columns_[vector.columns[c]].numbers[row];
        }
        vectors.push_back(field_from(vector.name, std::move(values), width));
    }
    for (std::size_t i = 0; i < columns_.size(); ++i) {
        Column& column = columns_[i];
        const std::string& name = layout_.names[i];
        const bool is_hidden =
            name.empty() || (layout_.hides_components && name.ends_with(']') && column.is_numeric);
        if (!column.is_kept || is_hidden || !is_wanted(wanted_, name)) continue;
        const bool is_real = std::ranges::count(layout_.real, name) > 0;
        atoms.fields.push_back(column.is_numeric
                                   ? maybe_whole(field_from(name, std::move(column.numbers)), !is_real)
                                   : column.categories.finish(name));
    }
    atoms.fields.insert(atoms.fields.end(), vectors.begin(), vectors.end());
    if (layout_.id >= 0 && extent.is_for_summary) return atoms;
    try {
        return layout_.id >= 0 ? geometry::sorted_by_id(std::move(atoms), std::move(ids_)) : std::move(atoms);
    } catch (Error& error) {
        error.location = extent.location();
        throw;
    }
}

}  // namespace oscar::formats
