#pragma once

#include "base/math.hpp"
#include "formats/input/data_file.hpp"

namespace oscar {

class Notices;

/// A skeleton and its motion, from a Biovision hierarchy file.
struct Capture {
    struct Joint {
        std::string name;
        int parent = -1;  ///< An earlier one.
        Vec3 offset{0};
        std::vector<int> channels;  ///< 0 to 2 are positions along x, y and z, and 3 to 5 turns about them.
        std::vector<Vec3> ends;
    };

    static Capture read(const DataFile& file, Notices& notices);

    /// Each joint's, from its parent. A position in a channel takes the place of the offset.
    std::vector<Pose> poses_at(std::size_t frame) const;

    std::vector<Joint> joints;
    std::size_t channels = 0;
    std::vector<double> times;
    std::vector<double> values;  ///< A frame after another.
};

bool holds_capture(const DataFile& file);

}  // namespace oscar
