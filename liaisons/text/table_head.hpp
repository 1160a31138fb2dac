#pragma once

#include "liaisons/text/cells.hpp"
#include "liaisons/text/lines.hpp"

namespace oscar {

/// How a text table is laid out, and what stands above its rows.
struct TableHead {
    enum class Content : std::uint8_t { numbers, dates, text };
    struct Column {
        std::string name;  ///< Empty if the table has no header.
        std::string unit;
        Content content = Content::numbers;
    };

    char separator = ' ';
    char decimal_sign = '.';
    bool points_part_thousands = false;  ///< Even in `1.234`.
    std::vector<Column> columns;
    std::vector<std::string> preamble;  ///< The lines above the first row, the header's too.
    std::uint64_t first_offset = 0;
    std::uint64_t first_line = 1;

    /// Looks at the first rows. An error if they hold no numbers.
    static TableHead read(const DataFile& file);
    bool has_names() const;
    /// As this table spells numbers.
    std::optional<double> number_in(std::string_view cell) const;
    /// The column that counts time or steps, by its name.
    std::optional<std::size_t> time_column() const;
};

/// Whether a column of this name counts time: 2 for times, 1 for steps, otherwise 0.
int tells_time(std::string_view name);

/// Goes through the rows of a table, passing over comments, empty rows and repeats of its header.
class TableRows {
public:
    /// Both outlive it.
    TableRows(const DataFile& file, const TableHead& head)
        : head_(head), stream_(file, head.first_offset, head.first_line) {}

    /// False at the end. A row with the wrong number of cells is an error, unless it is the last.
    bool next();
    const Cells& cells() const { return cells_; }
    const Line& line() const { return line_; }
    std::uint64_t begin() const { return begin_; }
    std::uint64_t end() const { return stream_.end(); }

    /// NaN for a missing value.
    double number(std::size_t column) const;

    /// Where a last row stands that was left out, and whether it is cut short or a closing remark.
    std::optional<Location> cut;
    std::optional<Location> footer;

private:
    bool next_record();
    bool is_header_again() const;
    bool seems_cut();

    const TableHead& head_;
    LineStream stream_;
    std::string joined_;  ///< A row whose quoted cell goes over several lines.
    Line line_;
    Cells cells_;
    std::uint64_t begin_ = 0;
    std::size_t last_decimals_ = 0;
    std::size_t rows_alike_ = 0;  ///< In a row, with so many decimals in their last cell.
};

/// Whether the line is a comment in a table with this separator.
bool is_comment(std::string_view line, char separator);
/// `true` and `false` as 1 and 0.
std::optional<double> truth_in(std::string_view cell);

}  // namespace oscar
