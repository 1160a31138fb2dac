#pragma once

// Parses one step's rows of text into particles and their fields, for LAMMPS dumps, XYZ and CSV.

#include <array>
#include <span>
#include <unordered_map>

#include "formats/text/lines.hpp"
#include "formats/text/plain_rows.hpp"

namespace oscar::formats {

struct TableLayout;

/// Builds a categorical field, word by word. Each distinct word gets the next index.
class CategoryFieldBuilder {
public:
    void add(std::string_view word);
    void reserve(std::size_t count) { values_.reserve(count); }
    Field finish(std::string name);

private:
    struct CacheSlot {
        std::size_t key = 0;
        float index = 0;
    };

    std::array<CacheSlot, 64> cache_;
    std::vector<float> values_;
    std::vector<std::string> categories_;
    std::unordered_map<std::string, float> index_by_name_;
};

/// The meaning of each column in a step's rows.
struct ColumnLayout {
    std::vector<std::string> names;           ///< An unnamed column makes no field.
    std::array<int, 3> position{-1, -1, -1};  ///< Column indices; -1 if absent, as z is in 2-D.
    int id = -1;
    /// Categorical columns, besides `type` and any column whose first value is not a number.
    std::vector<std::string> categorical;
    std::vector<std::string> real;  ///< Columns that the file says are not integers.
    /// Whether `force[1]`, `force[2]` and so on are fields only as one vector.
    bool hides_components = false;
    bool allows_extra_columns = false;  ///< Whether rows may have words after the last column.

    int find(std::string_view name) const;
};

/// Reads the rows of one step. `vx vy vz`, `c_a[1] c_a[2] c_a[3]` and their kin make vectors too.
class ColumnReader {
public:
    /// Reserves room for `rows` rows, or for as many as `bytes` bytes can hold if that is fewer.
    ColumnReader(ColumnLayout layout, const geometry::WantedFields& wanted, std::size_t rows,
                 std::size_t bytes);

    /// Parses rows of blank-separated words, skipping comments.
    void add_lines(std::string_view text, const std::string& path, std::uint64_t first_line);
    void add_cells(std::span<const std::string_view> cells, const Line& line, const TableLayout& head);

    /// The raw coordinates, in the file's order.
    std::vector<Vec3> positions;
    /// The values of a wanted numeric column, in the file's order. Empty if there is no such column.
    std::span<const double> numbers_named(std::string_view name) const;
    /// Returns the particles, sorted by id if they have ids.
    ParticleSet finish(const Extent& extent);

private:
    struct Column {
        int axis = -1;
        bool is_id = false;
        bool is_kept = false;
        bool is_numeric = true;
        std::vector<double> numbers;
        CategoryFieldBuilder categories;
        std::vector<double> batch;

        bool is_needed() const { return axis >= 0 || is_id || is_kept; }
    };
    struct Vector {
        std::string name;
        std::vector<int> columns;
    };

    void find_vectors();
    /// The columns of `stem[1]`, `stem[2]` and so on that make a vector.
    std::vector<int> numbered_columns(const std::string& stem, bool has_brackets) const;
    void add_line(const Line& line);
    /// The fast path for simple rows. Returns false, having added nothing, if `text` needs the general path.
    bool add_plain_rows(std::string_view text);
    void add_cell(std::size_t index, std::string_view word, std::optional<double> number, const Line& line);
    Error wrong_width(const Line& line) const;

    ColumnLayout layout_;
    geometry::WantedFields wanted_;
    std::vector<Column> columns_;
    std::vector<Vector> vectors_;
    std::vector<std::int64_t> ids_;
    PlainRows plain_;
    std::string left_out_;
};

}  // namespace oscar::formats
