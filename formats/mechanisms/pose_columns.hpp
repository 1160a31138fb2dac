#pragma once

// Works out which columns of a table hold a time, a position and a rotation, from their names or their
// number.

#include <array>

#include "base/math.hpp"
#include "formats/tables/table_data.hpp"

namespace oscar::formats {

/// The indices of w, x, y and z among a quaternion's four columns, in the two usual orders.
inline constexpr glm::ivec4 xyzw_indices{3, 0, 1, 2};
inline constexpr glm::ivec4 wxyz_indices{0, 1, 2, 3};

/// The column indices of a pose. At most one representation of the rotation is set.
struct PoseColumns {
    struct Source {
        std::size_t column = 0;
        double factor = 1;
    };
    using Sources = std::array<std::optional<Source>, 3>;

    /// Finds the columns from the header. Fails unless the names include an x and a y.
    static std::optional<PoseColumns> by_names(const TableData& table);
    /// Assumes TUM's or KITTI's layout, or `t x y z`, by the number of columns. Fails for any other number.
    static std::optional<PoseColumns> by_count(const TableData& table);

    bool has_angles() const { return angles[0] || angles[1] || angles[2]; }
    bool has_partial_quaternion() const {
        return partial_quaternion[0] || partial_quaternion[1] || partial_quaternion[2] ||
               partial_quaternion[3];
    }
    bool has_rotation() const {
        return !quaternion.empty() || !matrix.empty() || has_angles() || has_partial_quaternion();
    }

    std::optional<std::size_t> time;
    Sources position;
    std::vector<std::size_t> quaternion;  ///< All four, in the order of the file.
    std::optional<glm::ivec4> quaternion_indices =
        wxyz_indices;  ///< Unset if the names do not show the order.
    std::array<std::optional<std::size_t>, 4>
        partial_quaternion;           ///< The columns of w, x, y and z, if some are missing.
    std::vector<std::size_t> matrix;  ///< Row by row.
    Sources angles;                   ///< Roll, pitch and yaw.
    bool is_kitti = false;
    bool is_position_certain = false;  ///< The names clearly denote a position.
    /// The names of columns that seem to be of a rotation, but do not say of which kind.
    std::vector<std::string> ambiguous_names;
};

/// The factor from `unit` to radians or metres. Unset if it is not a unit of angle or length.
std::optional<double> si_factor_of(const std::string& unit);

/// Fills in the missing components of (w, x, y, z): x, y and z become 0, and w gives unit length.
glm::dvec4 completed_quaternion(const std::array<std::optional<double>, 4>& parts);

}  // namespace oscar::formats
