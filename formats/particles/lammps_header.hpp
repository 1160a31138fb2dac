#pragma once

// Parses the `ITEM:` sections that come before the atoms of each step in a LAMMPS text dump.

#include "formats/text/lines.hpp"

namespace oscar::formats {

struct DumpHeader {
    double timestep = 0;
    std::optional<double> time;
    std::string units;
    std::uint64_t atoms = 0;
    std::optional<PeriodicCell> cell;
    std::vector<std::string> columns;

    /// Leaves `lines` at `ITEM: ATOMS`.
    static DumpHeader read(Lines& lines);
    std::optional<std::size_t> column(std::string_view name) const;
};

/// A warning if the columns cannot position all atoms in a tilted box. Throws if they hold no positions.
std::optional<std::string> tilt_warning(const DumpHeader& header, const Line& line);

/// What follows `ITEM:`, in lower case with single spaces. Nothing for any other line.
std::optional<std::string> dump_item(std::string_view line);

}  // namespace oscar::formats
