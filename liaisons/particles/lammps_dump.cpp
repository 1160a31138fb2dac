#include "liaisons/particles/lammps_dump.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <numeric>
#include <unordered_map>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "liaisons/particles/lammps_header.hpp"
#include "liaisons/particles/lammps_scan.hpp"

namespace oscar {
namespace {

/// Which columns hold the positions, and how.
struct Coordinates {
    std::vector<std::size_t> columns;  ///< Two in a flat run.
    bool scaled;
    bool unwrapped;
};

Coordinates find_coordinates(const DumpHeader& header, const Line& line) {
    for (const std::string_view axes : {"xyz", "xy"}) {
        for (const std::string style : {"", "s", "u", "su"}) {
            Coordinates found{{}, style.starts_with('s'), style.ends_with('u')};
            for (const char axis : axes) {
                if (const auto column = header.column(axis + style)) found.columns.push_back(*column);
            }
            if (found.columns.size() < axes.size()) continue;
            if (found.scaled && !header.cell)
                throw line.error("scaled coordinates need a box, and this step has none");
            return found;
        }
    }
    throw line.error("these columns hold no positions")
        .hint("dump `x y z`, `xs ys zs`, `xu yu zu` or `xsu ysu zsu`");
}

/// One wanted column, filled row by row.
class ColumnReader {
public:
    ColumnReader(std::string name, std::size_t index) : column(index), name_(std::move(name)) {}

    void add(double number) { values_.push_back(static_cast<float>(number)); }

    void add(std::string_view word, const Line& line) {
        if (values_.empty())
            has_kinds_ = name_ == "type" || (!parse_number(word) && word.find('*') == std::string_view::npos);
        if (!has_kinds_) {
            const auto number = parse_number(word);
            if (!number) throw not_a_number(word).at(line.locate(word));
            return add(*number);
        }
        constexpr std::size_t few = 8;  // comparing with a few is quicker than hashing
        for (std::size_t kind = 0; kind < std::min(kinds_.size(), few); ++kind) {
            if (kinds_[kind][0] == word[0] && kinds_[kind] == word)
                return values_.push_back(static_cast<float>(kind));
        }
        const auto [kind, is_new] = kind_numbers_.try_emplace(word, static_cast<float>(kinds_.size()));
        if (is_new && word.starts_with('*')) throw not_a_number(word).at(line.locate(word));
        if (is_new) kinds_.emplace_back(word);
        values_.push_back(kind->second);
    }

    Field finish(const std::vector<std::uint32_t>& order) {
        std::vector<float> sorted(order.size());
        for (std::size_t i = 0; i < order.size(); ++i) sorted[i] = values_[order[i]];
        Field field = Field::of(name_, std::move(sorted));
        if (has_kinds_) field.info.range = {};
        for (const std::string& kind : kinds_) field.info.range.add(parse_number(kind).value_or(NAN));
        field.info.kinds = std::move(kinds_);
        return field;
    }

    std::size_t column;
    int axis = -1;  ///< If it is a coordinate, which has been parsed already.

private:
    std::string name_;
    std::vector<float> values_;
    bool has_kinds_ = false;
    std::vector<std::string> kinds_;
    std::unordered_map<std::string_view, float> kind_numbers_;
};

std::int64_t id_in(std::string_view word, const Line& line) {
    std::int64_t id = 0;
    if (const auto [end, failure] = std::from_chars(word.begin(), word.end(), id);
        end == word.end() && failure == std::errc())
        return id;
    const double number = line.number_in(word);
    if (number != std::floor(number) || std::abs(number) > 0x1p62)
        throw line.error("an id must be a whole number", word);
    return static_cast<std::int64_t>(number);
}

/// The rows in the order of their ids, which it sorts.
std::vector<std::uint32_t> order_by_id(std::vector<std::int64_t>& ids, std::size_t rows,
                                       const Extent& extent) {
    std::vector<std::uint32_t> order(rows);
    std::iota(order.begin(), order.end(), 0);
    if (!std::is_sorted(ids.begin(), ids.end())) {
        std::sort(order.begin(), order.end(),
                  [&](std::uint32_t a, std::uint32_t b) { return ids[a] < ids[b]; });
        const std::vector<std::int64_t> unsorted = ids;
        for (std::size_t i = 0; i < rows; ++i) ids[i] = unsorted[order[i]];
    }
    if (const auto twice = std::adjacent_find(ids.begin(), ids.end()); twice != ids.end()) {
        throw Error(fmt::format("two atoms of this step have the id {}", *twice)).at(extent.location());
    }
    return order;
}

Geometry read(const Extent& extent, const std::string& bytes, const WantedFields& wanted) {
    Lines lines(bytes, extent.path, extent.first_line);
    const DumpHeader header = DumpHeader::read(lines);
    const Coordinates coordinates = find_coordinates(header, lines.line());
    const std::optional<std::size_t> id_column = header.column("id");
    std::vector<ColumnReader> readers;
    for (std::size_t i = 0; i < header.columns.size(); ++i) {
        if (!is_wanted(wanted, header.columns[i])) continue;
        readers.emplace_back(header.columns[i], i);
        for (int axis = 0; axis < std::ssize(coordinates.columns); ++axis) {
            if (coordinates.columns[axis] == i) readers.back().axis = axis;
        }
    }

    std::vector<Vec3> positions;
    positions.reserve(header.atoms);  // the scan has counted the rows
    std::vector<std::int64_t> ids;
    std::vector<std::string_view> words(header.columns.size());
    const PeriodicCell box = header.cell.value_or(PeriodicCell());
    while (lines.next()) {
        const Line& line = lines.line();
        std::string_view rest = line.text;
        for (std::string_view& word : words) word = take_word(rest);
        if (words[0].starts_with('#')) continue;
        if (const std::string_view extra = take_word(rest);
            words.back().empty() || !(extra.empty() || extra[0] == '#')) {
            throw line.error(fmt::format("this row has {}, but the header names {}",
                                         counted(split_words(line.text).size(), "column"), words.size()),
                             extra);
        }
        Vec3 position(0);
        for (int axis = 0; axis < std::ssize(coordinates.columns); ++axis)
            position[axis] = line.number_in(words[coordinates.columns[axis]]);
        positions.push_back(coordinates.scaled ? box.corner + box.edges * position : position);
        if (id_column) ids.push_back(id_in(words[*id_column], line));
        for (ColumnReader& reader : readers)
            reader.axis >= 0 ? reader.add(position[reader.axis]) : reader.add(words[reader.column], line);
    }

    const std::vector<std::uint32_t> order = order_by_id(ids, positions.size(), extent);
    std::vector<Vec3> sorted(order.size());
    for (std::size_t i = 0; i < order.size(); ++i) sorted[i] = positions[order[i]];
    Geometry atoms{.ids = id_column ? share(std::move(ids)) : nullptr, .cell = header.cell};
    atoms.set_points(sorted);
    if (atoms.cell && coordinates.unwrapped) atoms.cell->wraps = {};
    for (ColumnReader& reader : readers) atoms.fields.push_back(reader.finish(order));
    return atoms;
}

}  // namespace

const Format lammps_dump_format{"lammps-dump", true, scan_lammps_dump, read};

}  // namespace oscar
