#include "liaisons/tables/timed_table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/notices.hpp"
#include "liaisons/text/clock_stamps.hpp"
#include "liaisons/text/table_head.hpp"
#include "stage/data/step_times.hpp"

namespace oscar {

bool TimedTable::read_on() {
    while (!has_ended_) {
        if (!reader_) {
            const std::optional<DataFile> file = files_(files_opened_++);
            has_ended_ = !file;
            if (has_ended_) break;
            path_ = file->path;
            reader_ = table_reader(*file);
        }
        const bool has_more = reader_->read_on(data_);
        for (const Error& warning : std::exchange(data_.warnings, {})) notices_.warn(warning);
        if (has_more) return true;
        reader_.reset();
    }
    if (data_.rows == 0 && !is_own_) throw Error("this file holds no whole row").in_file(path_);
    return false;
}

void TimedTable::settle() {
    while ((data_.rows == 0 || !is_stream_) && read_on()) {
    }
    if (rows_timed_ == data_.rows) return;
    if (!is_chosen_ && (rows_timed_ == 0 || is_own_)) {
        const std::optional<std::size_t> usual = usual_time_column();
        if (std::exchange(time_column_, usual) != usual) rows_timed_ = 0;
    }
    if (rows_timed_ == 0) {
        times_.clear();
        rows_.clear();
        clock_ = {};
    }
    is_stream_ ? time_new_rows() : time_all_rows();
    rows_timed_ = data_.rows;
}

/// Unless a name says otherwise, a first column that ascends is time.
std::optional<std::size_t> TimedTable::usual_time_column() const {
    if (data_.time_column) return data_.time_column;
    const TableColumn& first = data_.columns.at(0);
    const auto fails_to_rise = [](double a, double b) { return !(a < b); };
    const bool ascends =
        std::isfinite(first.numbers.front()) && std::isfinite(first.numbers.back()) &&
        std::adjacent_find(first.numbers.begin(), first.numbers.end(), fails_to_rise) == first.numbers.end();
    // A stream shows too little of itself to tell, so only one without names is taken on trust.
    const bool may_be_time = is_stream_ ? first.name == "0" || first.name == "T" || first.is_date : true;
    return data_.columns.size() > 1 && !first.is_text && ascends && may_be_time
               ? std::optional<std::size_t>(0)
               : std::nullopt;
}

bool TimedTable::is_clock() const {
    if (!time_column_) return false;
    const TableColumn& column = data_.columns[*time_column_];
    return column.is_date ||
           (tells_time(column.name) != 1 && is_clock_stamp(column.numbers.at(0), column.unit));
}

double TimedTable::stated_time(std::size_t row) const {
    if (!time_column_) return static_cast<double>(row);
    const TableColumn& column = data_.columns[*time_column_];
    if (!std::isfinite(column.numbers[row]))
        throw Error(fmt::format("row {} has no time in the column \"{}\"", row + 1, column.name))
            .in_file(path_);
    if (!is_clock()) return column.numbers[row];
    const double since = column.first_stamp ? column.since_first[row] - column.since_first[0]
                                            : column.numbers[row] - column.numbers[0];
    return static_cast<double>(since / (column.is_date ? 1 : stamps_per_second(column.numbers[0])));
}

void TimedTable::time_new_rows() {
    for (std::size_t row = rows_timed_; row < data_.rows; ++row) {
        if (data_.repeats_rows && row > 0 && stated_time(row) == stated_time(row - 1)) continue;
        std::string repair;
        const std::optional<double> time = clock_.time_of(stated_time(row), std::nullopt, repair);
        if (!repair.empty()) notices_.warn(Error(repair).in_file(path_));
        if (!time) continue;
        times_.push_back(*time);
        rows_.push_back(row);
    }
}

void TimedTable::time_all_rows() {
    if (rows_timed_ + 1 == data_.rows && !times_.empty() && stated_time(rows_timed_) > times_.back() &&
        rows_.size() == rows_timed_)
        return time_new_rows();
    std::vector<double> stated;
    std::vector<std::size_t> rows;
    for (std::size_t row = 0; row < data_.rows; ++row) {
        const bool is_repeated =
            data_.repeats_rows && row + 1 < data_.rows && stated_time(row) == stated_time(row + 1);
        if (is_repeated) continue;
        stated.push_back(stated_time(row));
        rows.push_back(row);
    }
    // A table that is sorted newest first has had no restart.
    if (stated.size() > 2 &&
        std::adjacent_find(stated.begin(), stated.end(), std::less_equal<>()) == stated.end()) {
        std::reverse(stated.begin(), stated.end());
        std::reverse(rows.begin(), rows.end());
        for (double& time : stated) time -= is_clock() ? stated_time(rows[0]) : 0;
    }
    StepOrder order = order_steps(stated);
    if (!order.repair.empty() && !is_own_)
        notices_.warn(Error(order.repair)
                          .in_file(path_)
                          .hint("`time_column=` chooses another column, or with nil none"));
    times_ = std::move(order.times);
    rows_.clear();
    for (const std::size_t kept : order.kept) rows_.push_back(rows[kept]);
}

const TableData& TimedTable::data() {
    settle();
    return data_;
}

const std::vector<double>& TimedTable::times() {
    settle();
    return times_;
}

const std::vector<std::size_t>& TimedTable::rows() {
    settle();
    return rows_;
}

std::optional<std::size_t> TimedTable::time_column() {
    settle();
    return time_column_;
}

std::string TimedTable::time_unit() {
    if (!time_column()) return "row";
    const TableColumn& column = data_.columns[*time_column_];
    if (is_clock()) return "s";
    return column.unit.empty() && tells_time(column.name) == 1 ? "step" : column.unit;
}

bool TimedTable::pull() {
    const std::size_t known = times().size();
    while (times().size() == known && is_open() && read_on()) {
    }
    return times().size() > known;
}

void TimedTable::choose_time_column(std::optional<std::size_t> column) {
    is_chosen_ = true;
    time_column_ = column;
    rows_timed_ = 0;
}

TableData& TimedTable::change() {
    return data_;
}

}  // namespace oscar
