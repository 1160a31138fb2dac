#pragma once

// Reads a skeleton and its motion from a Biovision hierarchy (BVH) file.

#include "base/math.hpp"
#include "formats/input/data_file.hpp"

namespace oscar::inline base {
class Notices;
}

namespace oscar::formats {

struct MotionCapture {
    struct Joint {
        std::string name;
        int parent = -1;  ///< The index of an earlier joint, or -1 for a root.
        Vec3 offset{0};
        std::vector<int> channels;  ///< 0 to 2 translate along x, y and z; 3 to 5 rotate; 6 to 8 scale.
        std::vector<Vec3> end_sites;
    };

    static MotionCapture read(const DataFile& file, Notices& notices);

    /// The pose of each joint relative to its parent. A position channel replaces the joint's offset.
    std::vector<Pose> poses_at(std::size_t frame) const;

    std::vector<Joint> joints;
    std::size_t channels = 0;
    std::vector<double> times;
    std::vector<double> channel_values;  ///< All channels of frame 0, then of frame 1, and so on.
};

bool is_bvh_file(const DataFile& file);

}  // namespace oscar::formats
