#include "formats/mechanisms/joint_table.hpp"

#include <algorithm>
#include <cmath>

#include "base/notices.hpp"
#include "formats/text/cells.hpp"

namespace oscar {
namespace {

std::optional<std::size_t> column_among(const TableData& table, std::initializer_list<const char*> names) {
    for (std::size_t column = 0; column < table.columns.size(); ++column) {
        if (std::ranges::count(names, plain_name(table.columns[column].name)) > 0) return column;
    }
    return std::nullopt;
}

/// Turns a table with a row per joint and time, in any order, into a table with a column per joint.
TableData with_a_column_for_each_joint(TimedTable& timed) {
    const TableData& table = timed.data();
    const std::size_t clock = table.time_column.value_or(0);
    if (table.columns[clock].is_text && !table.columns[clock].is_date)
        throw Error("this table names a joint in each row, so it needs a column of times")
            .in_file(timed.locate(0).file);
    timed.choose_time_column(clock);
    const std::vector<double>& times = timed.stated_times();
    std::vector<double> distinct = times;
    std::ranges::sort(distinct);
    distinct.erase(std::unique(distinct.begin(), distinct.end()), distinct.end());

    TableData wide{.format = table.format, .rows = distinct.size(), .time_column = 0};
    wide.lines.resize(wide.rows);
    wide.columns_for({"time"});
    wide.columns[0].unit = timed.time_unit();
    wide.columns[0].numbers = distinct;
    for (const auto& [name, position] : named_positions(table)) {
        for (std::size_t row = 0; row < table.rows; ++row) {
            const std::string& joint = table.columns[name].words[row];
            if (joint.empty() || joint == "time") continue;
            std::optional<std::size_t> column = wide.place_of(joint);
            if (!column) column = wide.columns_for({joint})[0];
            wide.columns[*column].unit = table.columns[position].unit;
            wide.columns[*column].numbers[std::ranges::lower_bound(distinct, times[row]) - distinct.begin()] =
                table.columns[position].numbers[row];
        }
    }
    return wide;
}

}  // namespace

std::vector<std::pair<std::size_t, std::size_t>> named_positions(const TableData& table) {
    std::vector<std::pair<std::size_t, std::size_t>> pairs;
    for (std::size_t column = 0; column < table.columns.size(); ++column) {
        const std::string& heading = table.columns[column].name;
        const std::size_t at = heading.rfind("position");
        if (at == std::string::npos) continue;
        const auto named = table.place_of(heading.substr(0, at) + "name" + heading.substr(at + 8));
        if (named && table.columns[*named].is_text) pairs.emplace_back(*named, column);
    }
    const auto name = column_among(table, {"joint", "name", "jointname"});
    const auto position = column_among(table, {"position", "pos", "angle", "value", "q"});
    if (pairs.empty() && name && position && table.columns[*name].is_text)
        pairs.emplace_back(*name, *position);
    return pairs;
}

std::shared_ptr<TimedTable> open_joint_table(const FileSequence& files, bool is_stream, Notices& notices) {
    auto table = std::make_shared<TimedTable>(files, is_stream, notices);
    if (is_stream || named_positions(table->data()).empty()) return table;
    return std::make_shared<TimedTable>(with_a_column_for_each_joint(*table), notices);
}

}  // namespace oscar
