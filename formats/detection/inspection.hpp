#pragma once

// A report of what a data file holds: its steps, and one of them in detail.

#include <optional>
#include <string>
#include <vector>

#include "base/math.hpp"
#include "stage/data/periodic_cell.hpp"

namespace oscar::inline stage {
struct Summary;
}

namespace oscar::formats {

struct Inspection {
    struct Column {
        std::string name;
        std::string on;  ///< "point", "cell", "row" or "joint".
        std::string unit;
        std::size_t components = 1;
        Range range;                     ///< Empty if it holds no numbers.
        std::vector<std::string> kinds;  ///< The category names, if it is categorical.
    };

    std::string kind;
    std::string format;
    std::string time_unit;
    std::vector<double> times;         ///< As the file states them.
    std::vector<double> played_times;  ///< The repaired times, if `times` needed repair.

    std::size_t step = 0;
    std::uint64_t points = 0;
    std::uint64_t cells = 0;
    Bounds bounds;
    std::optional<PeriodicCell> box;
    std::vector<Column> fields;
    std::vector<std::string> parts;
    std::vector<std::pair<std::string, double>> measures;  ///< Figures peculiar to this kind of file.

    /// Fills in the counts, the bounds, the box and the fields.
    void describe(const Summary& summary);
};

}  // namespace oscar::formats
