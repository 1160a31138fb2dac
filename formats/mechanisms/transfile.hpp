#pragma once

#include <map>

#include "base/math.hpp"
#include "formats/input/data_file.hpp"

namespace oscar {

class Notices;

/// Rows of `time joint x y z rx ry rz`, in any order. The angles are an actor's `orientation`.
struct Transfile {
    struct Track {
        std::vector<double> times;
        std::vector<Vec3> positions;
        std::vector<Vec3> angles;

        /// The position and the angles. Between rows it turns evenly, the short way round.
        std::pair<Vec3, Vec3> at(double time) const;
    };

    static Transfile read(const DataFile& file, Notices& notices);

    std::vector<double> times;  ///< Of all joints.
    std::map<int, Track> joints;
};

}  // namespace oscar
