#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "base/math.hpp"
#include "formats/input/data_file.hpp"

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

    bool has_stated_quaternions = false;  ///< Or else they are worked out from angles or a matrix.
    bool is_kitti = false;
    bool counts_frames = false;
    double clock_start = 0;  ///< In seconds: the stamp that has become time 0, if there is one.

    /// `order` wins over the file.
    Quat rotation(std::size_t row, std::optional<QuaternionOrder> order) const;
};

class Notices;

/// Reads a pose log: files to their end, and a stream as far as it is pulled.
class PoseSource {
public:
    virtual ~PoseSource() = default;
    /// It has one pose at least.
    virtual const PoseLog& log() = 0;
    virtual bool is_open() const = 0;
    /// Waits for one more pose. False if there is none.
    virtual bool pull() = 0;
};
std::shared_ptr<PoseSource> read_poses(FileSequence files, bool is_stream, Notices& notices);

/// Whether its first rows are plainly poses: it has a header that names a position, or unit quaternions.
bool holds_poses(const DataFile& file);

}  // namespace oscar
