#pragma once

#include "stage/data/geometry.hpp"

namespace oscar {

/// What one step, or several, hold.
struct Summary {
    std::uint64_t points = 0;  ///< The most in any step.
    std::uint64_t bonds = 0;   ///< Those that the file lists.
    Bounds bounds;
    std::uint8_t dimensions = 0;       ///< See Connectivity.
    ElementCounts in_file{};           ///< Of the first step,
    std::optional<PeriodicCell> cell;  ///< as is this.
    Bounds cell_bounds;                ///< Of the simulation's box.
    std::vector<FieldInfo> field_infos;
    std::string left_out;

    static Summary of(const Geometry& geometry);
    void add(const Summary& other);
    /// As PointSet::field_named finds it, derived ones too.
    std::optional<FieldInfo> field_named(const std::string& name) const;
    const FieldInfo* find_field(const std::string& name) const;
    void fields(auto& visit) {
        visit(points, bonds, bounds, dimensions, in_file.points, in_file.cells, cell, cell_bounds,
              field_infos, left_out);
    }
};

}  // namespace oscar
