#pragma once

#include <array>
#include <span>
#include <unordered_map>

#include "formats/text/lines.hpp"
#include "formats/text/plain_rows.hpp"

namespace oscar {

struct TableHead;

/// Gathers a field of kinds, word by word.
class Kinds {
public:
    void add(std::string_view word);
    void reserve(std::size_t count) { values_.reserve(count); }
    Field finish(std::string name);

private:
    struct Recent {
        std::size_t key = 0;
        float place = 0;
    };

    std::array<Recent, 64> recent_;
    std::vector<float> values_;
    std::vector<std::string> kinds_;
    std::unordered_map<std::string, float> places_;
};

/// What the columns of a step's rows are.
struct ColumnPlan {
    std::vector<std::string> names;           ///< A column with none is no field.
    std::array<int, 3> position{-1, -1, -1};  ///< -1 for none, as z has in a flat run.
    int id = -1;
    /// Or else only `type` has kinds, and whatever starts with a word.
    std::vector<std::string> with_kinds;
    /// Whether `force[1]`, `force[2]` and so on are fields only as one vector.
    bool hides_components = false;
    bool allows_more = false;  ///< Words after the last column.

    int find(std::string_view name) const;
};

/// Reads the rows of one step. `vx vy vz`, `c_a[1] c_a[2] c_a[3]` and their kin make vectors too.
class ColumnReader {
public:
    /// There is room for `rows`, or for as many as so many `bytes` can hold.
    ColumnReader(ColumnPlan plan, const WantedFields& wanted, std::size_t rows, std::size_t bytes);

    /// Rows of words that are parted by blanks, and perhaps comments.
    void add_lines(std::string_view text, const std::string& path, std::uint64_t first_line);
    void add_cells(std::span<const std::string_view> cells, const Line& line, const TableHead& head);

    /// In the order of the file, and as it has them.
    std::vector<Vec3> positions;
    /// The same of a wanted column. Empty if there is no such column of numbers.
    std::span<const double> numbers_named(std::string_view name) const;
    /// In the order of any ids.
    ParticleSet finish(const Extent& extent);

private:
    struct Column {
        int axis = -1;
        bool is_id = false;
        bool is_kept = false;
        bool is_numeric = true;
        std::vector<double> numbers;
        Kinds kinds;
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
    /// With false, nothing has been added.
    bool add_plain_rows(std::string_view text);
    void take(std::size_t index, std::string_view word, std::optional<double> number, const Line& line);
    Error wrong_width(const Line& line) const;

    ColumnPlan plan_;
    WantedFields wanted_;
    std::vector<Column> columns_;
    std::vector<Vector> vectors_;
    std::vector<std::int64_t> ids_;
    PlainRows plain_;
    std::string left_out_;
};

}  // namespace oscar
