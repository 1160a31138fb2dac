#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "formats/input/data_file.hpp"
#include "formats/text/table_head.hpp"

namespace oscar {

struct TableColumn {
    std::string name;
    std::string unit;
    std::vector<double> numbers;     ///< NaN where there is none.
    std::vector<std::string> words;  ///< Only in a column of text.
    bool is_text = false;
    bool is_date = false;
    /// Of clock stamps: each one less the first, which is more precise than the difference of two doubles.
    std::vector<double> since_first;
    std::optional<long double> first_stamp;

    void add(double number);
    void add_stamp(long double stamp);
    void add_word(std::string word);
    /// The number in a row, with all the digits that are kept of it.
    long double stamp(std::size_t row) const;
};

/// Rows of named columns.
struct TableData {
    std::string format;
    std::vector<TableColumn> columns;
    std::size_t rows = 0;
    /// The column that the format, or a name, makes its time.
    std::optional<std::size_t> time_column;
    /// Whether a row may repeat the one before as a matter of course, as at the start of each run in a log.
    bool repeats_rows = false;
    /// The rows at which the writer has set its count anew, so that those before are not taken back.
    std::vector<std::size_t> resets;
    std::vector<std::uint64_t> lines;  ///< Of each row in its file, or 0.
    std::vector<Diagnostic> warnings;
    /// The places of columns by their names in lower case. `columns_for` keeps it.
    std::multimap<std::string, std::size_t> places;
    std::uint64_t padding = 0;  ///< How many cells its rows have left out.

    /// The places of columns by these names. Those that are new are added, with no values in the rows so far.
    std::vector<std::size_t> columns_for(const std::vector<std::string>& names);
    /// Of the first column with that very name.
    std::optional<std::size_t> place_of(const std::string& name) const;
    std::vector<TableHead::Column> headings() const;
    /// Once all rows are in: a column of text such as `01/03/2026` gets the seconds of its dates too, if they
    /// show which is the day, or if that makes no difference.
    void read_slashed_dates();
    /// Gives no value to each column that the row has left out.
    void end_row(std::uint64_t line = 0);
};

/// Adds the rows of one file to a table.
class TableReader {
public:
    virtual ~TableReader() = default;
    /// Reads one row at least. False at the end.
    virtual bool read_on(TableData& table) = 0;
};

/// Each keeps the file.
std::unique_ptr<TableReader> text_table_reader(const DataFile& file);
std::unique_ptr<TableReader> lammps_log_reader(const DataFile& file);
std::unique_ptr<TableReader> numpy_reader(const DataFile& file);
/// For the files of LAMMPS's `fix ave/time` and its kin that have a block of rows for each step. Null unless
/// the lines above its first row say that it is one.
std::unique_ptr<TableReader> lammps_blocks_reader(const DataFile& file, const TableHead& head);

bool is_numpy_file(const DataFile& file);
bool is_lammps_log(const DataFile& file);
/// For the file's format.
std::unique_ptr<TableReader> table_reader(const DataFile& file);

/// As CSV, or with tabs.
std::string table_as_text(const TableData& table, char separator);

}  // namespace oscar
