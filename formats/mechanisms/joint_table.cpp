#include "formats/mechanisms/joint_table.hpp"

#include <algorithm>
#include <cmath>

#include "base/notices.hpp"
#include "formats/text/cells.hpp"

namespace oscar::formats {
namespace {

std::optional<std::size_t> find_column(const TableData& table, std::initializer_list<const char*> names) {
    for (std::size_t column = 0; column < table.columns.size(); ++column) {
        if (std::ranges::count(names, normalized_name(table.columns[column].name)) > 0) return column;
    }
    return std::nullopt;
}

/// Turns a table with a row per joint and time, in any order, into a table with a column per joint.
TableData pivot_by_joint(TimedTable& timed) {
    const TableData& table = timed.data();
    const std::size_t time_index = table.time_column.value_or(0);
    if (table.columns[time_index].is_text && !table.columns[time_index].is_date)
        throw Error("this table names a joint in each row, so it needs a column of times")
            .in_file(timed.locate(0).file);
    timed.choose_time_column(time_index);
    const std::vector<double>& times = timed.raw_times();
    std::vector<double> distinct = times;
    std::ranges::sort(distinct);
    distinct.erase(std::unique(distinct.begin(), distinct.end()), distinct.end());

    TableData wide{.format = table.format, .rows = distinct.size(), .time_column = 0};
    wide.lines.resize(wide.rows);
    wide.find_or_add_columns({"time"});
    wide.columns[0].unit = timed.time_unit();
    wide.columns[0].numbers = distinct;
    for (const auto& [name, position] : name_position_columns(table)) {
        for (std::size_t row = 0; row < table.rows; ++row) {
            const std::string& joint = table.columns[name].words[row];
            if (joint.empty() || joint == "time") continue;
            std::optional<std::size_t> column = wide.index_of(joint);
            if (!column) column = wide.find_or_add_columns({joint})[0];
            wide.columns[*column].unit = table.columns[position].unit;
            wide.columns[*column].numbers[std::ranges::lower_bound(distinct, times[row]) - distinct.begin()] =
                table.columns[position].numbers[row];
        }
    }
    return wide;
}

}  // namespace

std::vector<std::pair<std::size_t, std::size_t>> name_position_columns(const TableData& table) {
    std::vector<std::pair<std::size_t, std::size_t>> pairs;
    for (std::size_t column = 0; column < table.columns.size(); ++column) {
        const std::string& heading = table.columns[column].name;
        const std::size_t at = heading.rfind("position");
        if (at == std::string::npos) continue;
        const auto name_column = table.index_of(heading.substr(0, at) + "name" + heading.substr(at + 8));
        if (name_column && table.columns[*name_column].is_text) pairs.emplace_back(*name_column, column);
    }
    const auto name = find_column(table, {"joint", "name", "jointname"});
    const auto position = find_column(table, {"position", "pos", "angle", "value", "q"});
    if (pairs.empty() && name && position && table.columns[*name].is_text)
        pairs.emplace_back(*name, *position);
    return pairs;
}

std::shared_ptr<TimedTable> open_joint_table(const FileSequence& files, bool is_stream, Notices& notices) {
    auto table = std::make_shared<TimedTable>(files, is_stream, notices);
    if (is_stream || name_position_columns(table->data()).empty()) return table;
    TableData wide = pivot_by_joint(*table);
    return std::make_shared<TimedTable>(std::move(wide), notices, table->raw_clock_origin());
}

}  // namespace oscar::formats
