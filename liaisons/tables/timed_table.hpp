#pragma once

#include <functional>

#include "liaisons/tables/table_data.hpp"
#include "stage/data/run.hpp"

namespace oscar {

class Notices;

class TimedTable;

/// What lets other liaisons read its rows.
class TableHolder {
public:
    static constexpr const char* class_name = "TABLE";

    virtual ~TableHolder() = default;
    /// An error if it has no rows to come.
    virtual std::shared_ptr<TimedTable> shared_table() const = 0;
};

/// A table whose rows have times that ascend. That of a stream is read as far as it has been pulled.
class TimedTable {
public:
    TimedTable(FileSequence files, bool is_stream, Notices& notices)
        : files_(std::move(files)), is_stream_(is_stream), notices_(notices) {}
    /// One that a script fills.
    TimedTable(TableData data, Notices& notices)
        : notices_(notices), data_(std::move(data)), has_ended_(true), is_own_(true) {}

    /// Reads a file to its end, and a stream to its first row.
    const TableData& data();
    /// Of the rows that are played. A table of the script's own may have none.
    const std::vector<double>& times();
    /// Each one's row in `data`.
    const std::vector<std::size_t>& rows();
    /// Nothing where rows are merely counted.
    std::optional<std::size_t> time_column();
    std::string time_unit();

    bool is_open() const { return is_stream_ && !has_ended_; }
    bool pull();

    /// With nothing, rows are counted.
    void choose_time_column(std::optional<std::size_t> column);
    /// For adding a row to a table of the script's own.
    TableData& change();

private:
    bool read_on();
    void settle();
    std::optional<std::size_t> usual_time_column() const;
    double stated_time(std::size_t row) const;
    bool is_clock() const;
    void time_new_rows();
    void time_all_rows();

    FileSequence files_;
    bool is_stream_ = false;
    Notices& notices_;
    std::unique_ptr<TableReader> reader_;
    std::size_t files_opened_ = 0;
    std::string path_;
    TableData data_;
    bool has_ended_ = false;
    bool is_own_ = false;

    bool is_chosen_ = false;
    std::optional<std::size_t> time_column_;
    std::vector<double> times_;
    std::vector<std::size_t> rows_;
    std::size_t rows_timed_ = 0;
    StreamClock clock_;
};

}  // namespace oscar
