#pragma once

// Reads logs of poses over time (TUM, KITTI, or any table with a suitable header) from files and streams.

#include <optional>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "base/math.hpp"
#include "formats/input/data_file.hpp"

namespace oscar::inline base {
class Notices;
}

namespace oscar::formats {

enum class QuaternionOrder : std::uint8_t { xyzw, wxyz };
inline std::vector<std::string> names_of(QuaternionOrder /*tag*/) {
    return {"xyzw", "wxyz"};
}

/// A table of times, positions and rotations: `t x y z qx qy qz qw`, or whatever its header names.
struct PoseLog {
    std::vector<double> times;  ///< Ascending. Timestamps become seconds since the first.
    std::vector<Vec3> positions;
    std::vector<glm::dvec4> quaternions;  ///< In the order of the file's columns. Empty if it has none.
    /// The indices of w, x, y and z in a quaternion. Unset if the header names them in an unknown way.
    std::optional<glm::ivec4> quaternion_indices;

    bool has_explicit_quaternions = false;  ///< False if derived from angles or a matrix.
    bool is_kitti = false;
    bool counts_frames = false;
    std::optional<long double> clock_origin;  ///< In seconds: the stamp that has become time 0.

    /// The rotation in a row. `order` overrides the order that the file implies.
    Quat rotation(std::size_t row, std::optional<QuaternionOrder> order) const;
};

/// Reads a pose log: files to their end, and a stream as far as it is pulled.
class PoseSource {
public:
    virtual ~PoseSource() = default;
    /// The poses read so far: at least one.
    virtual const PoseLog& log() = 0;
    virtual bool is_open() const = 0;
    /// Waits for one more pose. False at the end of the data.
    virtual bool pull() = 0;
};
std::shared_ptr<PoseSource> read_poses(FileSequence files, bool is_stream, Notices& notices);

/// Whether the first rows are clearly poses: the header names a position, or the rows hold unit quaternions.
bool is_pose_log(const DataFile& file);

}  // namespace oscar::formats
