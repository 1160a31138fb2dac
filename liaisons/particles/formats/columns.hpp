#pragma once

#include <array>
#include <span>
#include <unordered_map>

#include "liaisons/text/lines.hpp"

namespace oscar {

/// Gathers a field of kinds, word by word.
class Kinds {
public:
    void add(std::string_view word);
    void reserve(std::size_t count) { values_.reserve(count); }
    Field finish(std::string name);

private:
    std::vector<float> values_;
    std::vector<std::string> kinds_;
    std::unordered_map<std::string, float> places_;
};

/// What the columns of a step's rows are.
struct ColumnPlan {
    std::vector<std::string> names;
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
    /// There is room for `rows`.
    ColumnReader(ColumnPlan plan, const WantedFields& wanted, std::size_t rows);

    /// Words that are parted by blanks. This is the quick way.
    void add_line(const Line& line);
    void add_cells(std::span<const std::string_view> cells, const Line& line, char decimal_sign);

    /// In the order of the file, and as it has them.
    std::vector<Vec3> positions;
    /// In the order of any ids.
    Geometry finish(const Extent& extent);

private:
    struct Column {
        int axis = -1;
        bool is_id = false;
        bool is_kept = false;
        bool is_numeric = true;
        std::vector<float> numbers;
        Kinds kinds;
    };
    struct Vector {
        std::string name;
        std::vector<int> columns;
    };

    void find_vectors();
    void take(std::size_t index, std::string_view word, std::optional<double> number, const Line& line);
    Error wrong_width(const Line& line) const;

    ColumnPlan plan_;
    WantedFields wanted_;
    std::vector<Column> columns_;
    std::vector<Vector> vectors_;
    std::vector<std::int64_t> ids_;
};

}  // namespace oscar
