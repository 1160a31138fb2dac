#pragma once

// Reads one step's rows of text into particles and their fields on all cores, for LAMMPS dumps, XYZ and CSV.

#include "formats/particles/row_parser.hpp"
#include "formats/particles/text_blocks.hpp"

namespace oscar::formats {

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
    /// The columns that make a field.
    struct Source {
        std::string name;
        std::vector<int> columns;
        bool may_be_whole = false;
    };
    /// Gives a parser the rows of a block's text, which starts at a line of that number. Any thread calls it.
    using Parse = std::function<void(RowParser&, std::string_view, std::uint64_t)>;

    ColumnReader(ColumnLayout layout, const geometry::WantedFields& wanted);

    /// Returns the particles, sorted by id if they have ids.
    ParticleSet read(TextBlocks blocks, const Extent& extent, const Parse& parse);

private:
    void find_vectors();
    /// The columns of `stem[1]`, `stem[2]` and so on that make a vector.
    std::vector<int> numbered_columns(const std::string& stem, bool has_brackets) const;
    /// The first row says which columns hold numbers.
    void settle_kinds(const TextBlocks& blocks, const Parse& parse);
    std::vector<Source> field_sources() const;

    ColumnLayout layout_;
    geometry::WantedFields wanted_;
    std::vector<ColumnUse> columns_;
    std::vector<Source> vectors_;
};

}  // namespace oscar::formats
