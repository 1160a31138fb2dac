#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/math.hpp"
#include "stage/data/periodic_cell.hpp"

namespace oscar {

struct Summary;

/// What a file holds: its steps, and one of them in detail.
struct Inspection {
    struct Column {
        std::string name;
        std::string on;  ///< "point", "cell", "row" or "joint".
        std::string unit;
        std::size_t components = 1;
        Range range;                     ///< Empty if it holds no numbers.
        std::vector<std::string> kinds;  ///< If it sorts things into kinds.
    };

    std::string kind;
    std::string format;
    std::string time_unit;
    std::vector<double> times;         ///< As the file states them.
    std::vector<double> played_times;  ///< Where those had to be mended.

    std::size_t step = 0;
    std::uint64_t points = 0;
    std::uint64_t cells = 0;
    Bounds bounds;
    std::optional<PeriodicCell> box;
    std::vector<Column> fields;
    std::vector<std::string> parts;
    std::vector<std::pair<std::string, double>> measures;  ///< What only this kind has.

    /// Fills in the counts, the bounds, the box and the fields.
    void describe(const Summary& summary);
};

}  // namespace oscar
