#pragma once

#include <array>

#include "base/math.hpp"
#include "formats/tables/table_data.hpp"

namespace oscar {

/// Where w, x, y and z are among a quaternion's four numbers.
inline constexpr glm::ivec4 w_last{3, 0, 1, 2};
inline constexpr glm::ivec4 w_first{0, 1, 2, 3};

/// Which columns of a table hold a pose. It has one kind of rotation at most.
struct PoseColumns {
    struct Source {
        std::size_t column = 0;
        double factor = 1;
    };
    using Sources = std::array<std::optional<Source>, 3>;

    /// Nothing unless the names include an x and a y.
    static std::optional<PoseColumns> by_names(const TableData& table);
    /// As TUM's and KITTI's files have them. Nothing for any other number of columns.
    static std::optional<PoseColumns> by_count(const TableData& table);

    bool has_angles() const { return angles[0] || angles[1] || angles[2]; }
    bool has_parts() const { return parts[0] || parts[1] || parts[2] || parts[3]; }
    bool has_rotation() const {
        return !quaternion.empty() || !matrix.empty() || has_angles() || has_parts();
    }

    std::optional<std::size_t> time;
    Sources position;
    std::vector<std::size_t> quaternion;              ///< All four, in the order of the file.
    std::optional<glm::ivec4> places = w_first;       ///< Nothing if their names do not tell.
    std::array<std::optional<std::size_t>, 4> parts;  ///< w, x, y and z of a quaternion that lacks some.
    std::vector<std::size_t> matrix;                  ///< Row by row.
    Sources angles;                                   ///< Roll, pitch and yaw.
    bool is_kitti = false;
    bool is_position_sure = false;  ///< By its names.
    /// The names of columns that seem to be of a rotation, but do not say of which kind.
    std::vector<std::string> unclear;
};

/// The factor to radians or metres. Nothing if it is no unit of an angle or a length.
std::optional<double> to_radians_or_metres(const std::string& unit);

/// w, x, y and z, of which some may be lacking: w is then what makes it a rotation, and the others are 0.
glm::dvec4 completed_quaternion(const std::array<std::optional<double>, 4>& parts);

}  // namespace oscar
