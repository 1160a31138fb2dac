#pragma once

// Turns the coordinates of a DCD's step, which come axis by axis, into points on all cores.

#include <array>

#include "formats/steps/format.hpp"

namespace oscar::formats {

/// A view of the file's floats.
struct DcdPositions {
    std::array<std::string_view, 3> axes;
    bool is_big_endian = false;

    std::size_t size() const { return axes[0].size() / sizeof(float); }
    /// The box round the positions, once they have been multiplied by a matrix.
    Bounds bounds_after(const Mat3& matrix) const;
    /// Throws if a position is not finite.
    PointSet points(const Extent& extent) const;
    /// The same, with other positions for the atoms at `indices`.
    PointSet points_with(const DcdPositions& others, std::span<const std::uint32_t> indices,
                         const Extent& extent) const;
};

}  // namespace oscar::formats
