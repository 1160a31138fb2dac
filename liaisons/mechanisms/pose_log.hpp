#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "base/math.hpp"

namespace oscar {

enum class QuaternionOrder : std::uint8_t { xyzw, wxyz };
inline std::vector<std::string> names_of(QuaternionOrder /*tag*/) {
    return {"xyzw", "wxyz"};
}

/// A table of times, positions and rotations: `t x y z qx qy qz qw`, or whatever its header names.
struct PoseLog {
    std::vector<double> times;  ///< They ascend. Clock stamps have become seconds from the first.
    std::vector<Vec3> positions;
    std::vector<glm::dvec4> quaternions;  ///< In the order of the file's columns. Empty if it has none.
    /// Where w, x, y and z are among those four. Nothing if the header names them in an unknown way.
    std::optional<glm::ivec4> places;
    std::vector<Error> warnings;

    static PoseLog read(const std::string& path);
    /// `order` wins over the file.
    Quat rotation(std::size_t row, std::optional<QuaternionOrder> order) const;
};

}  // namespace oscar
