#pragma once

// A table of named columns in memory, and the readers that fill one from text, LAMMPS logs and NumPy files.

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "formats/input/data_file.hpp"
#include "formats/text/table_layout.hpp"

namespace oscar::formats {

struct TableColumn {
    std::string name;
    std::string unit;
    std::vector<double> numbers;     ///< NaN for an empty cell.
    std::vector<std::string> words;  ///< Only in a column of text.
    bool is_text = false;
    bool is_date = false;
    /// For timestamps: each minus `first_stamp`, which keeps more precision than the doubles in `numbers`.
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
    /// The time column, if the format or a column's name identifies one.
    std::optional<std::size_t> time_column;
    /// Whether a row may repeat the one before as a matter of course, as at the start of each run in a log.
    bool repeats_rows = false;
    /// The rows at which the writer reset its step counter, which must not be mistaken for restarts.
    std::vector<std::size_t> resets;
    std::vector<std::uint64_t> lines;  ///< Each row's line number in its file, or 0.
    std::vector<Diagnostic> warnings;
    /// Column indices by lower-case name, maintained by `find_or_add_columns`.
    std::multimap<std::string, std::size_t> indices_by_name;
    std::uint64_t padding = 0;  ///< The number of empty cells added to fill out rows.

    /// The indices of the columns with these names. New columns are added, empty in the rows so far.
    std::vector<std::size_t> find_or_add_columns(const std::vector<std::string>& names);
    /// The index of the first column with exactly this name.
    std::optional<std::size_t> index_of(const std::string& name) const;
    std::vector<TableLayout::Column> headings() const;
    /// Call once all rows are read. Converts text columns such as `01/03/2026` to seconds, if the dates show
    /// whether day or month comes first, or if that makes no difference.
    void parse_slashed_dates();
    /// Finishes a row, with NaN in each column that got no value.
    void end_row(std::uint64_t line = 0);
};

/// Adds the rows of one file to a table.
class TableReader {
public:
    virtual ~TableReader() = default;
    /// Reads at least one row. False at the end of the file.
    virtual bool read_more(TableData& table) = 0;
};

/// Each reader keeps its own copy of `file`.
std::unique_ptr<TableReader> text_table_reader(const DataFile& file);
std::unique_ptr<TableReader> lammps_log_reader(const DataFile& file);
std::unique_ptr<TableReader> numpy_reader(const DataFile& file);
/// For the files of LAMMPS's `fix ave/time` and its kin that have a block of rows for each step. Null unless
/// the lines above its first row say that it is one.
std::unique_ptr<TableReader> lammps_blocks_reader(const DataFile& file, const TableLayout& head);

bool is_numpy_file(const DataFile& file);
bool is_lammps_log(const DataFile& file);
/// A reader for the format that the file's content shows.
std::unique_ptr<TableReader> table_reader(const DataFile& file);

/// Formats the table as CSV or TSV, with a header line.
std::string table_as_text(const TableData& table, char separator);

}  // namespace oscar::formats
