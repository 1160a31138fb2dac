#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "base/archive.hpp"
#include "base/numbers.hpp"
#include "base/text.hpp"
#include "formats/particles/columns.hpp"
#include "formats/particles/dialects.hpp"
#include "formats/particles/particle_files.hpp"
#include "formats/text/row_clock.hpp"
#include "formats/text/table_layout.hpp"
#include "geometry/chemistry/elements.hpp"

namespace oscar::formats {
namespace {

/// The first column whose plain name is the earliest of `names`.
int find_column(const TableLayout& head, const std::vector<std::string>& names) {
    for (const std::string& name : names) {
        for (std::size_t c = 0; c < head.columns.size(); ++c) {
            if (normalized_name(head.columns[c].name) == name) return static_cast<int>(c);
        }
    }
    return -1;
}

/// With no positions, `position[1]` is -1.
ColumnLayout layout_of(const TableLayout& head) {
    ColumnLayout layout{.categorical = {"element"}};
    std::map<std::string, int> uses;
    for (const TableLayout::Column& column : head.columns) ++uses[lower_case(column.name)];
    for (const TableLayout::Column& column : head.columns) {
        // Names with a special meaning are recognised in any letter case.
        const std::string lower = lower_case(column.name);
        const bool is_known = lower.size() <= 2 || lower == "type" || lower == "element" || lower == "name" ||
                              lower == "radius" || lower == "diameter" || lower == "mass";
        const bool is_duplicate = uses[lower] > 1;
        layout.names.push_back(is_known && !is_duplicate && column.name != "T" ? lower : column.name);
        if (column.content == TableLayout::Content::text) layout.categorical.push_back(layout.names.back());
    }
    if (!head.has_names()) {
        if (head.columns.size() == 3) layout = {.names = {"x", "y", "z"}, .position = {0, 1, 2}};
        return layout;
    }
    for (int axis = 0; axis < 3; ++axis) {
        const std::string letter(1, "xyz"[axis]);
        layout.position[axis] =
            find_column(head, {letter, "pos" + letter, "position" + letter, letter + "pos",
                               letter + "position", "coord" + letter, letter + "coord", letter + "coordinate",
                               "points" + std::to_string(axis)});
    }
    // Beside other positions, `rz` is a rotation and `pz` a momentum.
    for (const std::string stem : {"r", "p"}) {
        if (layout.position[0] < 0 || layout.position[1] < 0)
            layout.position = {find_column(head, {stem + "x"}), find_column(head, {stem + "y"}),
                               find_column(head, {stem + "z"})};
    }
    if (layout.position[0] < 0) layout.position[1] = -1;
    layout.id = find_column(head, {"id", "particle", "particleid", "particleidentifier", "atomid", "trackid",
                                   "track", "pid", "body", "agent", "atom"});
    return layout;
}

std::optional<std::size_t> time_column_of(const TableLayout& head) {
    if (const auto named = named_time_column(head.columns)) return named;
    const int capital = find_column(head, {"t"});
    const bool is_all_capitals =
        std::all_of(head.columns.begin(), head.columns.end(), [](const auto& column) {
            return std::none_of(column.name.begin(), column.name.end(),
                                [](char letter) { return letter >= 'a' && letter <= 'z'; });
        });
    return capital >= 0 && is_all_capitals && find_column(head, {"id"}) >= 0
               ? std::optional<std::size_t>(capital)
               : std::nullopt;
}

struct TimedRow {
    double time;
    std::uint64_t begin;
    std::uint64_t end;
    std::string id;
};

/// The rows of a table of particles, with their times.
class TimedRows {
public:
    explicit TimedRows(const DataFile& file)
        : head(TableLayout::read(file)),
          layout(layout_of(head)),
          rows(file, head),
          column_(time_column_of(head)) {
        if (column_) clock_.emplace(head.columns, *column_);
        if (layout.position[1] >= 0) return;
        throw Error("this table has no columns of positions")
            .at(Location{.file = file.path, .line = std::max<std::uint64_t>(head.first_line - 1, 1)})
            .hint(
                "a header should name them x, y and z; a column `time` or `step` parts the steps, and `id` "
                "tells the particles");
    }

    bool has_times() const { return column_.has_value(); }
    bool counts_steps() const { return clock_ && clock_->counts_steps(); }
    std::string unit() const { return clock_ && !counts_steps() ? clock_->unit() : ""; }

    /// Valid once a row has been read.
    std::optional<long double> origin() const {
        return clock_ && clock_->counts_from_first_row() ? std::optional(clock_->origin()) : std::nullopt;
    }

    std::optional<TimedRow> next() {
        if (!rows.next()) return std::nullopt;
        return TimedRow{time(), rows.begin(), rows.end(),
                        layout.id >= 0 ? std::string(rows.cells()[layout.id]) : ""};
    }

    const TableLayout head;
    const ColumnLayout layout;
    TableRows rows;

private:
    double time() {
        if (!column_ || !clock_) return 0;
        const double time = clock_->time_of([&](std::size_t column) { return rows.stamp(column); });
        const std::string_view cell = rows.cells()[*column_];
        if (!std::isfinite(time))
            throw not_a_number(cell).at(rows.line().locate(cell)).hint("every row needs its time");
        return time;
    }

    std::optional<std::size_t> column_;
    std::optional<RowClock> clock_;
};

/// Whether time goes back in the file because its rows come particle by particle, and not after a restart.
bool is_grouped_by_particle(const DataFile& file) {
    TimedRows table(file);
    if (!table.has_times() || table.layout.id < 0) return false;
    std::optional<double> last;
    bool goes_back = false;
    for (std::optional<TimedRow> row; !goes_back && (row = table.next());)
        goes_back = row->time < std::exchange(last, row->time).value_or(-infinity);
    if (!goes_back) return false;
    std::vector<std::pair<double, std::string>> keys;
    TimedRows again(file);
    while (auto row = again.next()) keys.emplace_back(row->time, std::move(row->id));
    std::sort(keys.begin(), keys.end());
    return std::adjacent_find(keys.begin(), keys.end()) == keys.end();
}

/// What reading a step needs to know of the table.
struct CsvContext {
    char separator;
    char decimal_sign;
    bool points_part_thousands;
    std::vector<std::string> preamble;
    std::vector<std::string> names;
    std::vector<TableLayout::Content> contents;
    void fields(auto& visit) {
        visit(separator, decimal_sign, points_part_thousands, preamble, names, contents);
    }
};

class CsvScanner final : public Scanner {
public:
    explicit CsvScanner(const DataFile& file)
        : is_reordered_(!file.is_stream && is_grouped_by_particle(file)),
          file_(is_reordered_ ? sort_rows_by_time(file) : file),
          table_(file_) {
        format = particle_table_format;
        CsvContext context{table_.head.separator, table_.head.decimal_sign, table_.head.has_thousands_dots,
                           table_.head.preamble};
        for (const TableLayout::Column& column : table_.head.columns) {
            context.names.push_back(column.name);
            context.contents.push_back(column.content);
        }
        context_ = to_bytes(context);
        advance();
        time_unit = table_.unit();
    }

    std::optional<Step> next() override {
        if (!row_) return std::nullopt;
        Extent extent{.path = file_.path,
                      .offset = row_->begin,
                      .first_line = line_,
                      .context = context_,
                      .is_rearranged = is_reordered_};
        const double time = row_->time;
        std::size_t count = 0;
        for (; row_ && row_->time == time; advance(), ++count) extent.length = row_->end - extent.offset;
        if (table_.rows.footer)
            remarks = {{"this line and those after it are no rows of the table, so they are left out",
                        file_.path, table_.rows.footer->line}};
        if (table_.rows.suspect_row)
            remarks = {{suspect_row_warning, file_.path, table_.rows.suspect_row->line}};
        if (table_.rows.ends_a_set) remarks = {{"any rows after this `&` are left out", file_.path, line_}};
        // The truncated row belongs to this step, unless the step already has as many rows as the last.
        if (table_.rows.truncated_at && !row_) {
            const bool is_complete = last_count_ ? count >= *last_count_ : false;
            truncated_at = Location{.file = file_.path,
                                    .line = is_complete ? table_.rows.truncated_at->line : extent.first_line};
            if (!is_complete) return std::nullopt;
        } else if (!row_ && equal_size_steps_ > 1 && count < last_count_) {
            truncated_at = extent.location();
            return std::nullopt;
        }
        equal_size_steps_ =
            last_count_.value_or(count) == count && equal_size_steps_ >= 0 ? equal_size_steps_ + 1 : -1;
        last_count_ = count;
        Step step{.parts = {extent}};
        if (table_.has_times()) (table_.counts_steps() ? step.number : step.time) = time;
        return step;
    }

private:
    void advance() {
        row_ = table_.next();
        line_ = table_.rows.line().number;
    }

    bool is_reordered_;
    DataFile file_;
    TimedRows table_;
    std::string context_;
    std::optional<TimedRow> row_;
    std::uint64_t line_ = 0;
    std::optional<std::size_t> last_count_;
    int equal_size_steps_ = 0;  ///< Steps so far, all of one size; -1 once two sizes have differed.
};

ScannerPtr scan_csv(const DataFile& file) {
    return std::make_unique<CsvScanner>(file);
}

/// Particles that are identified by name get stable ids from the names' hashes.
std::string id_for_name(std::string_view name) {
    return std::to_string(hash_bytes(name).low >> 16U);
}

ParticleSet read_csv(const Extent& extent, std::string_view bytes, const geometry::WantedFields& wanted) {
    const auto context = from_bytes<CsvContext>(extent.context);
    TableLayout head{.separator = context.separator,
                     .decimal_sign = context.decimal_sign,
                     .has_thousands_dots = context.points_part_thousands,
                     .preamble = context.preamble};
    for (std::size_t c = 0; c < context.names.size(); ++c)
        head.columns.push_back({context.names[c], "", context.contents[c]});
    ColumnLayout layout = layout_of(head);
    const int name_column =
        layout.id >= 0 && context.contents[layout.id] == TableLayout::Content::text ? layout.id : -1;
    if (name_column >= 0) {
        layout.id = static_cast<int>(layout.names.size());
        layout.names.emplace_back();
    }
    const auto parse = [&](RowParser& parser, std::string_view text, std::uint64_t first_line) {
        TableLayout own = head;
        own.first_line = first_line;
        const DataFile body(extent.path, bytes_in_memory(std::string(text) + "\n"), false);
        for (TableRows rows(body, own); parser.wants_rows() && rows.next();) {
            Cells cells = rows.cells();
            const std::string id = name_column >= 0 ? id_for_name(cells[name_column]) : "";
            cells.push_back(id);
            parser.add_cells(cells, rows.line(), head);
        }
    };
    // A quoted cell may go over several lines.
    const std::vector parts =
        bytes.find('"') == std::string_view::npos ? split_at_line_ends(bytes) : std::vector{bytes};
    ParticleSet atoms = ColumnReader(layout, wanted).read({parts, extent.first_line, 1}, extent, parse);
    geometry::respell_elements(atoms);
    return atoms;
}

}  // namespace

DataFile sort_rows_by_time(const DataFile& file) {
    TimedRows table(file);
    std::vector<TimedRow> rows;
    while (auto row = table.next()) {
        // Check the numbers before sorting, while errors can still give the file's own line numbers.
        for (std::size_t c = 0; c < table.head.columns.size(); ++c) {
            if (table.head.columns[c].content == TableLayout::Content::numbers) table.rows.number(c);
        }
        rows.push_back(std::move(*row));
    }
    std::stable_sort(rows.begin(), rows.end(),
                     [](const TimedRow& a, const TimedRow& b) { return a.time < b.time; });
    const std::string bytes = file.read_all();
    std::string sorted = bytes.substr(0, table.head.first_offset);
    for (const TimedRow& row : rows) {
        sorted.append(bytes, row.begin, row.end - row.begin);
        if (!sorted.ends_with('\n')) sorted += '\n';
    }
    return {file.path, bytes_in_memory(std::move(sorted)), false};
}

std::optional<long double> particle_table_origin(const DataFile& file) {
    const auto origin_of = [](const DataFile& rows) {
        TimedRows table(rows);
        return table.next() ? table.origin() : std::nullopt;
    };
    const std::optional<long double> first = origin_of(file);
    return first && is_grouped_by_particle(file) ? origin_of(sort_rows_by_time(file)) : first;
}

bool is_particle_table(const DataFile& file) {
    try {
        TimedRows table(file);
        if (!table.head.has_names()) return false;
        if (table.layout.id >= 0) return true;
        // A table with one row for each time is the trajectory of a single object.
        const auto first = table.next();
        const auto second = table.next();
        return table.has_times() ? first && second && first->time == second->time
                                 : table.layout.position[2] >= 0;
    } catch (const Error& error) {
        if (error.kind != Error::Kind::plain) throw;
        return false;
    }
}

const Dialect csv{'c', scan_csv, read_csv, any_field};

}  // namespace oscar::formats
