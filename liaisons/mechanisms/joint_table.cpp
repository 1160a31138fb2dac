#include "liaisons/mechanisms/joint_table.hpp"

#include <algorithm>
#include <cmath>

#include "base/notices.hpp"
#include "liaisons/text/cells.hpp"
#include "liaisons/text/clock_stamps.hpp"

namespace oscar {
namespace {

std::optional<std::size_t> column_among(const TableData& table, std::initializer_list<const char*> names,
                                        bool by_ending = false) {
    for (std::size_t column = 0; column < table.columns.size(); ++column) {
        const std::string own = plain_name(table.columns[column].name);
        if (std::ranges::any_of(
                names, [&](const char* name) { return by_ending ? own.ends_with(name) : own == name; }))
            return column;
    }
    return std::nullopt;
}

std::optional<std::size_t> nanoseconds_of(const TableData& table) {
    const auto column = column_among(table, {"nanosec", "nsec", "nsecs"}, true);
    return column > 0U && table.columns[*column - 1].name.find("sec") != std::string::npos ? column
                                                                                           : std::nullopt;
}

std::vector<double> times_of(const TableData& table) {
    const auto nanoseconds = nanoseconds_of(table);
    const TableColumn& clock = table.columns[nanoseconds ? *nanoseconds - 1 : table.time_column.value_or(0)];
    if (clock.is_text) throw Error("this table names a joint in each row, so it needs a column of times");
    std::vector<double> times = clock.numbers;
    const bool is_stamped = nanoseconds || clock.is_date || is_clock_stamp(times[0], clock.unit);
    for (std::size_t row = 0; row < table.rows && is_stamped; ++row) {
        const double since = clock.first_stamp ? clock.since_first[row] - clock.since_first[0]
                                               : clock.numbers[row] - clock.numbers[0];
        times[row] =
            nanoseconds
                ? since +
                      (table.columns[*nanoseconds].numbers[row] - table.columns[*nanoseconds].numbers[0]) /
                          1e9
                : static_cast<double>(since / (clock.is_date ? 1 : stamps_per_second(clock.numbers[0])));
    }
    return times;
}

TableData rearranged(const TableData& table) {
    const auto pairs = named_positions(table);
    const auto nanoseconds = nanoseconds_of(table);
    const std::vector<double> times = times_of(table);
    TableData wide{.format = table.format, .time_column = 0};
    const auto set = [&](const std::string& name, const std::string& unit, double value) {
        auto column = std::ranges::find(wide.columns, name, &TableColumn::name);
        if (column == wide.columns.end()) column = wide.columns.insert(column, {name, unit});
        column->numbers.resize(wide.rows, NAN);
        column->numbers.back() = value;
    };
    for (std::size_t row = 0; row < table.rows; ++row) {
        if (row == 0 || times[row] != times[row - 1]) ++wide.rows;
        set("time", nanoseconds ? "s" : table.columns[table.time_column.value_or(0)].unit, times[row]);
        for (const auto& [name, position] : pairs) {
            const std::vector<std::string>& words = table.columns[name].words;
            if (row < words.size() && !words[row].empty())
                set(words[row], table.columns[position].unit, table.columns[position].numbers[row]);
        }
        for (std::size_t column = 0; column < table.columns.size() && pairs.empty(); ++column) {
            const TableColumn& own = table.columns[column];
            if (column != nanoseconds && column + 1 != nanoseconds && !own.is_text && own.name != "time")
                set(own.name, own.unit, own.numbers[row]);
        }
    }
    for (TableColumn& column : wide.columns) column.numbers.resize(wide.rows, NAN);
    return wide;
}

}  // namespace

std::vector<std::pair<std::size_t, std::size_t>> named_positions(const TableData& table) {
    std::vector<std::pair<std::size_t, std::size_t>> pairs;
    for (std::size_t column = 0; column < table.columns.size(); ++column) {
        const std::string& heading = table.columns[column].name;
        const std::size_t at = heading.rfind("position");
        if (at == std::string::npos) continue;
        const auto named = std::ranges::find(
            table.columns, heading.substr(0, at) + "name" + heading.substr(at + 8), &TableColumn::name);
        if (named != table.columns.end() && named->is_text)
            pairs.emplace_back(named - table.columns.begin(), column);
    }
    const auto name = column_among(table, {"joint", "name", "jointname"});
    const auto position = column_among(table, {"position", "pos", "angle", "value", "q"});
    if (pairs.empty() && name && position && table.columns[*name].is_text)
        pairs.emplace_back(*name, *position);
    return pairs;
}

std::shared_ptr<TimedTable> open_joint_table(const FileSequence& files, bool is_stream, Notices& notices) {
    if (is_stream) return std::make_shared<TimedTable>(files, true, notices);
    Notices unheard([](const std::string&) {});
    TimedTable start(files, true, unheard);
    start.choose_time_column(std::nullopt);
    auto table = std::make_shared<TimedTable>(files, false, notices);
    if (named_positions(start.data()).empty() && !nanoseconds_of(start.data())) return table;
    table->choose_time_column(std::nullopt);
    return std::make_shared<TimedTable>(rearranged(table->data()), notices);
}

}  // namespace oscar
