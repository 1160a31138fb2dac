#pragma once

// Reads text tables. TableLayout infers the separator, decimal sign, header and column types from the first
// rows; TableRows then iterates over all the rows.

#include "formats/text/cells.hpp"
#include "formats/text/lines.hpp"

namespace oscar::formats {

/// How a text table is laid out, and what stands above its rows.
struct TableLayout {
    enum class Content : std::uint8_t { numbers, dates, text };
    struct Column {
        std::string name;  ///< Empty if the table has no header.
        std::string unit;
        Content content = Content::numbers;
    };

    char separator = ' ';
    char decimal_sign = '.';
    bool has_thousands_dots = false;  ///< Whether even `1.234` means 1234.
    std::vector<Column> columns;
    std::vector<std::string> preamble;  ///< The lines above the first row, the header's too.
    std::uint64_t first_offset = 0;
    std::uint64_t first_line = 1;
    std::vector<Diagnostic> warnings;  ///< About skipped lines above the first row that may be data.

    /// Infers the layout from the first rows. Throws if they hold no numbers.
    static TableLayout read(const DataFile& file);
    bool has_names() const;
    /// Parses a cell with this table's decimal sign and thousands separator.
    std::optional<double> number_in(std::string_view cell) const;
    /// Whether a line that starts as a comment does is a row all the same, whose first cell is text.
    bool is_row_that_looks_like_comment(const Cells& cells) const;
};

/// Joins the current line with those that its open quoted cell runs over. Nullopt if the quote never closes.
std::optional<std::string> joined_lines(LineStream& stream, char separator);

/// Iterates over the rows of a table, skipping comments, empty rows and repeats of the header.
class TableRows {
public:
    /// Both arguments must outlive this object.
    TableRows(const DataFile& file, const TableLayout& head)
        : layout_(head), stream_(file, head.first_offset, head.first_line) {}

    /// Advances to the next row, or returns false at the end. A row may lack trailing cells of text. Any
    /// other row of the wrong length is an error, unless it is the last and is too short.
    bool next();
    const Cells& cells() const { return cells_; }
    const Line& line() const { return line_; }
    std::uint64_t begin() const { return begin_; }
    std::uint64_t end() const { return stream_.end(); }

    /// NaN for a missing value.
    double number(std::size_t column) const;
    /// Like `number`, but keeps all the digits of a date or a timestamp.
    long double stamp(std::size_t column) const;

    /// Where the last row is, if it was dropped as truncated or as a footer.
    std::optional<Location> truncated_at;
    std::optional<Location> footer;
    /// Where the last row is, if it was kept although its last number may have lost digits.
    std::optional<Location> suspect_row;
    /// Whether the rows have ended at a line of `&`, after which Grace's next set of data may follow.
    bool ends_a_set = false;

private:
    bool next_record();
    bool is_repeated_header() const;
    bool is_skipped() const;
    bool has_valid_first_cell() const;
    bool fit_to_width();
    bool seems_truncated();

    const TableLayout& layout_;
    LineStream stream_;
    std::string joined_;  ///< A row whose quoted cell goes over several lines.
    Line line_;
    Cells cells_;
    std::uint64_t begin_ = 0;
    std::size_t last_decimals_ = 0;
    std::size_t same_decimals_count_ = 0;  ///< Consecutive rows whose last cell has `last_decimals_`.
};

/// The warning to give for `TableRows::suspect_row`.
inline constexpr const char* suspect_row_warning =
    "the last row has no line end, and fewer digits than those above; it is read as it stands, but the file "
    "may "
    "be cut short";

}  // namespace oscar::formats
