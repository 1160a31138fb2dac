#pragma once

// Parses one block of rows into columns of numbers and words, for LAMMPS dumps, XYZ and CSV.

#include "formats/particles/label_builders.hpp"
#include "formats/text/lines.hpp"
#include "formats/text/plain_rows.hpp"

namespace oscar::formats {

struct TableLayout;

/// What is to become of a column.
struct ColumnUse {
    int axis = -1;
    bool is_id = false;
    bool is_kept = false;
    bool is_numeric = true;

    bool is_needed() const { return axis >= 0 || is_id || is_kept; }
};

class RowParser {
public:
    struct Column : ColumnUse {
        std::vector<double> numbers;
        CategoryFieldBuilder categories;
        std::vector<double> batch;
    };

    /// A probe reads only the first row, in which a word that is not a number makes its column categorical.
    RowParser(std::span<const ColumnUse> uses, bool is_probe, bool allows_extra_columns,
              std::size_t max_rows);

    /// Parses rows of blank-separated words, skipping comments.
    void add_lines(std::string_view text, const std::string& path, std::uint64_t first_line);
    void add_cells(std::span<const std::string_view> cells, const Line& line, const TableLayout& head);

    bool wants_rows() const { return !is_probe_ || positions.empty(); }

    std::vector<Vec3> positions;  ///< As the file has them.
    std::vector<std::int64_t> ids;
    std::vector<Column> columns;
    std::string left_out;

private:
    void add_line(const Line& line);
    /// The fast path for simple rows. Returns false, having added nothing, if `text` needs the general path.
    bool add_plain_rows(std::string_view text);
    void add_cell(std::size_t index, std::string_view word, std::optional<double> number, const Line& line);
    Error wrong_width(const Line& line) const;

    bool is_probe_;
    bool allows_extra_columns_;
    PlainRows plain_;
};

}  // namespace oscar::formats
