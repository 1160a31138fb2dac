#include "formats/tables/timed_table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/notices.hpp"
#include "base/numbers.hpp"
#include "formats/text/timestamps.hpp"
#include "stage/step_times.hpp"

namespace oscar::formats {
namespace {

/// Whether at least nine in ten gaps between times are within a quarter of the median gap.
bool rises_evenly(const std::vector<double>& times) {
    std::vector<double> gaps;
    for (std::size_t i = 1; i < times.size(); ++i) gaps.push_back(times[i] - times[i - 1]);
    if (gaps.empty()) return true;
    const auto middle = gaps.begin() + std::ssize(gaps) / 2;
    std::ranges::nth_element(gaps, middle);
    const double median = *middle;
    const auto outliers =
        std::ranges::count_if(gaps, [&](double gap) { return std::abs(gap - median) > 0.25 * median; });
    return 10 * outliers <= std::ssize(gaps);
}

}  // namespace

bool TimedTable::read_more() {
    while (!has_ended_) {
        if (!reader_) {
            const std::optional<DataFile> file = files_(files_opened_++);
            has_ended_ = !file;
            if (has_ended_) break;
            path_ = paths_[data_.rows] = file->path;
            reader_ = table_reader(*file);
        }
        bool has_more = false;
        try {
            has_more = reader_->read_more(data_);
        } catch (Error& error) {
            if (error.location.file.empty() && error.kind == Error::Kind::plain) error.location.file = path_;
            throw;
        }
        for (const Diagnostic& warning : std::exchange(data_.warnings, {})) notices_.warn(warning);
        if (has_more) return true;
        reader_.reset();
    }
    if (data_.rows == 0 && !is_script_owned_) throw Error("this file holds no whole row").in_file(path_);
    return false;
}

const TableData& TimedTable::data() {
    while ((data_.rows == 0 || !is_stream_) && read_more()) {
    }
    if (!is_script_owned_ && !std::exchange(has_checked_text_columns_, true)) look_for_time_in_text();
    return data_;
}

void TimedTable::look_for_time_in_text() {
    if (!is_stream_) data_.parse_slashed_dates();
    for (const TableColumn& column : data_.columns) {
        if (data_.time_column || !column.is_text || time_name_rank(column.name) == 0) continue;
        const bool is_date =
            parse_slashed_date(column.words[0], true) || parse_slashed_date(column.words[0], false);
        notices_.warn(
            Diagnostic(fmt::format("the column \"{}\" {}, so it is not the table's time", column.name,
                                   is_date ? "does not show whether days or months come first" : "is text"))
                .at(locate(0))
                .hint("write bare numbers, or dates as in 2026-03-01"));
    }
}

const std::vector<double>& TimedTable::raw_times() {
    if (data().rows == raw_times_.size()) return raw_times_;
    if (!is_time_column_chosen_ && (raw_times_.empty() || is_script_owned_)) {
        const std::optional<std::size_t> default_column = default_time_column();
        if (std::exchange(time_column_, default_column) != default_column) reset_times();
    }
    if (time_column_ && !row_clock_) row_clock_.emplace(data_.headings(), *time_column_);
    std::size_t row = raw_times_.size();
    const RowClock::Stamps stamps = [&](std::size_t column) { return data_.columns[column].stamp(row); };
    for (; row < data_.rows; ++row) {
        const double time = row_clock_ ? row_clock_->time_of(stamps) : static_cast<double>(row);
        if (!std::isfinite(time))
            throw Error(fmt::format("row {} has no time in the column \"{}\"", row + 1,
                                    data_.columns[time_column_.value_or(0)].name))
                .at(locate(row))
                .hint("every row needs its time");
        raw_times_.push_back(time);
    }
    return raw_times_;
}

void TimedTable::update_times() {
    if (raw_times().size() == rows_timed_) return;
    ++revision_;
    if (is_stream_) {
        time_new_rows();
    } else if (!append_new_rows()) {
        time_all_rows();
    }
    rows_timed_ = data_.rows;
}

void TimedTable::reset_times() {
    row_clock_.reset();
    raw_times_.clear();
    times_.clear();
    rows_.clear();
    summaries_.clear();
    rows_timed_ = 0;
    clock_ = {};
}

/// Unless a name says otherwise, a first column that ascends is time.
std::optional<std::size_t> TimedTable::default_time_column() {
    if (data_.time_column) return data_.time_column;
    const TableColumn& first = data_.columns.at(0);
    while (rising_rows_ < data_.rows && std::isfinite(first.numbers[rising_rows_]) &&
           (rising_rows_ == 0 || first.numbers[rising_rows_ - 1] < first.numbers[rising_rows_]))
        ++rising_rows_;
    // A stream shows too few rows to judge, so its first column must be unnamed, `T` or a date.
    const bool may_be_time =
        is_stream_ ? first.name == "0" || first.name == "T" || first.is_date : !data_.repeats_rows;
    return data_.columns.size() > 1 && (!first.is_text || first.is_date) && rising_rows_ == data_.rows &&
                   may_be_time
               ? std::optional<std::size_t>(0)
               : std::nullopt;
}

void TimedTable::warn_of_guessed_time() {
    if (!time_column() || is_time_column_chosen_ || is_script_owned_ || data_.time_column || !row_clock_)
        return;
    const TableColumn& first = data_.columns[0];
    if (row_clock_->counts_from_first_row() || seconds_in_unit(first.unit) ||
        (rises_evenly(raw_times_) && normalized_name(first.name) != "x"))
        return;
    notices_.note(
        Diagnostic(fmt::format(
                       "no column is named as time, so the first, which rises from {} to {}, is taken for it",
                       format_number(raw_times_.front()), format_number(raw_times_.back())))
            .in_file(path_)
            .hint("if it is no time, a TABLE's `time_column= nil` before `file=` counts the rows"));
}

void TimedTable::time_new_rows() {
    for (std::size_t row = rows_timed_; row < data_.rows; ++row) {
        if (data_.repeats_rows && row > 0 && raw_times_[row] == raw_times_[row - 1]) continue;
        std::string repair;
        const std::optional<double> time = clock_.time_of(raw_times_[row], std::nullopt, repair);
        if (!repair.empty()) notices_.warn(Diagnostic(repair).in_file(path_));
        if (!time) continue;
        times_.push_back(*time);
        rows_.push_back(row);
    }
}

/// The quick way for a table that a script fills, once its time has been seen to advance.
bool TimedTable::append_new_rows() {
    if (!is_script_owned_ || rows_timed_ < 2 || !(raw_times_[rows_timed_ - 1] > raw_times_[0])) return false;
    for (std::size_t row = rows_timed_; row < data_.rows; ++row) {
        while (!times_.empty() && times_.back() >= raw_times_[row]) {
            times_.pop_back();
            rows_.pop_back();
        }
        std::erase_if(summaries_,
                      [&](const auto& entry) { return entry.second.steps_scanned > rows_.size(); });
        times_.push_back(raw_times_[row]);
        rows_.push_back(row);
    }
    return true;
}

/// Where the writer has reset its counter, shifts the earlier runs to end before the later. No run is lost,
/// and the last keeps the times that its other files have.
void TimedTable::separate_runs(std::vector<double>& times) const {
    double shift = 0;
    bool has_moved = false;
    auto reset = data_.resets.rbegin();
    for (std::size_t row = times.size() - 1; row > 0 && reset != data_.resets.rend(); --row) {
        times[row] = raw_times_[row] + shift;
        if (row != *reset) continue;
        if (raw_times_[row] < raw_times_[row - 1]) {
            const double gap = row > 1 && raw_times_[row - 1] > raw_times_[row - 2]
                                   ? raw_times_[row - 1] - raw_times_[row - 2]
                                   : 1;
            shift += raw_times_[row] - raw_times_[row - 1] - gap;
            has_moved = true;
        }
        if (++reset != data_.resets.rend()) continue;
        for (std::size_t before = 0; before < row; ++before) times[before] = raw_times_[before] + shift;
    }
    if (has_moved)
        notices_.note(
            Diagnostic(
                fmt::format("time is set back between runs, so the earlier ones are moved to start at {}",
                            format_number(times[0])))
                .in_file(path_));
}

void TimedTable::time_all_rows() {
    std::vector<double> all = raw_times_;
    separate_runs(all);
    // A loop of runs that take no step has only the one time.
    const bool repeats =
        data_.repeats_rows && (all.size() == 2 || std::ranges::min(all) < std::ranges::max(all));
    std::vector<double> stated;
    std::vector<std::size_t> rows;
    for (std::size_t row = 0; row < all.size(); ++row) {
        if (repeats && row + 1 < all.size() && all[row] == all[row + 1]) continue;
        stated.push_back(all[row]);
        rows.push_back(row);
    }
    // A table that is sorted newest first has had no restart.
    if (stated.size() > 2 &&
        std::adjacent_find(stated.begin(), stated.end(), std::less_equal<>()) == stated.end()) {
        std::reverse(stated.begin(), stated.end());
        std::reverse(rows.begin(), rows.end());
        for (double& time : stated)
            time -= row_clock_ && row_clock_->counts_from_first_row() ? all.back() : 0;
    }
    StepOrder order = order_steps(stated);
    if (!order.repair.empty() && !is_script_owned_)
        notices_.warn(Diagnostic(order.repair)
                          .in_file(path_)
                          .hint("a TABLE's `time_column=` chooses another column, or with nil none"));
    times_ = std::move(order.times);
    rows_.clear();
    summaries_.clear();
    for (const std::size_t kept : order.kept) rows_.push_back(rows[kept]);
}

const std::vector<double>& TimedTable::times() {
    update_times();
    return times_;
}

const std::vector<std::size_t>& TimedTable::rows() {
    update_times();
    return rows_;
}

std::optional<std::size_t> TimedTable::time_column() {
    raw_times();
    return time_column_;
}

std::string TimedTable::time_unit() {
    return time_column() && row_clock_ ? row_clock_->unit() : "row";
}

std::optional<long double> TimedTable::raw_clock_origin() {
    if (!time_column() || !row_clock_) return std::nullopt;
    return row_clock_->counts_from_first_row() ? row_clock_->origin() : given_origin_;
}

std::optional<long double> TimedTable::clock_origin() {
    const std::optional<long double> raw = times().empty() ? std::nullopt : raw_clock_origin();
    return raw ? std::optional(*raw + (raw_times_[rows_[0]] - times_[0])) : std::nullopt;
}

bool TimedTable::is_time_column(std::size_t column) {
    return time_column() && row_clock_ && row_clock_->reads(column);
}

const ColumnSummary& TimedTable::summary(std::size_t column) {
    update_times();
    ColumnSummary& result = summaries_[column];
    const std::vector<double>& numbers = data_.columns[column].numbers;
    for (; result.steps_scanned < rows_.size(); ++result.steps_scanned) {
        const double number = numbers[rows_[result.steps_scanned]];
        if (std::isnan(number)) continue;
        if (result.count == 0 || number < numbers[rows_[result.min_step]])
            result.min_step = result.steps_scanned;
        if (result.count == 0 || number > numbers[rows_[result.max_step]])
            result.max_step = result.steps_scanned;
        result.sum += number;
        ++result.count;
    }
    return result;
}

std::uint64_t TimedTable::revision() {
    update_times();
    return revision_;
}

Location TimedTable::locate(std::size_t row) const {
    const auto after = paths_.upper_bound(row);
    if (after == paths_.begin()) return {};
    return {.file = std::prev(after)->second, .line = data_.lines[row]};
}

bool TimedTable::pull() {
    const std::size_t known = times().size();
    while (times().size() == known && is_open() && read_more()) {
    }
    return times().size() > known;
}

void TimedTable::choose_time_column(std::optional<std::size_t> column) {
    is_time_column_chosen_ = true;
    time_column_ = column;
    reset_times();
}

TableData& TimedTable::mutable_data() {
    return data_;
}

}  // namespace oscar::formats
