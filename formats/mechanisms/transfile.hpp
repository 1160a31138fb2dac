#pragma once

// Reads a transfile: rows of `time joint x y z rx ry rz`, in any order. The angles are in degrees, as in an
// actor's `orientation`.

#include <map>

#include "base/math.hpp"
#include "formats/input/data_file.hpp"

namespace oscar::inline base {
class Notices;
}

namespace oscar::formats {

struct Transfile {
    struct Track {
        std::vector<double> times;
        std::vector<Vec3> positions;
        std::vector<Vec3> angles;

        /// The position and the angles at a time. Rotation is interpolated uniformly, along the shortest arc.
        std::pair<Vec3, Vec3> at(double time) const;
    };

    /// Eight columns of numbers may as well be a pose log, particles or a table.
    enum class Likeness : std::uint8_t { none, possible, likely };

    /// Judges by the file's first rows. A stream is never a transfile.
    static Likeness likeness_of(const DataFile& file);
    static Transfile read(const DataFile& file, Notices& notices);

    std::vector<double> times;  ///< The distinct times of all joints, ascending.
    std::map<int, Track> joints;
};

}  // namespace oscar::formats
