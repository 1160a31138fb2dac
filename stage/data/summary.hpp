#pragma once

// Statistics of one or more steps of a run: counts, bounds and the ranges of fields.

#include "stage/data/geometry.hpp"

namespace oscar::inline stage {

struct Summary {
    std::uint64_t points = 0;  ///< The largest count in any step.
    std::uint64_t bonds = 0;   ///< The largest count of bonds that the file lists for a step.
    Bounds bounds;
    std::uint8_t dimensions = 0;       ///< A bit mask, as in `Connectivity`.
    ElementCounts in_file{};           ///< The file's own counts for the first step.
    std::optional<PeriodicCell> cell;  ///< The box of the first step that has one.
    Bounds cell_bounds;                ///< Encloses the simulation's box in all steps.
    std::vector<FieldInfo> field_infos;
    std::string left_out;

    static Summary of(const Geometry& geometry);
    void add(const Summary& other);
    /// Looks a field up as `PointSet::field_named` does, including components and coordinates.
    std::optional<FieldInfo> field_named(const std::string& name) const;
    const FieldInfo* find_field(const std::string& name) const;
    void fields(auto& visit) {
        visit(points, bonds, bounds, dimensions, in_file.points, in_file.cells, cell, cell_bounds,
              field_infos, left_out);
    }
};

}  // namespace oscar::inline stage
