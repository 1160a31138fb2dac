#pragma once

// The parts of an EnSight Gold geometry file, which the steps of most runs share.

#include <map>

#include "formats/fields/ensight/ensight_stream.hpp"

namespace oscar::formats {

struct EnsightPart {
    /// The elements of one type.
    struct Section {
        std::string type;
        std::size_t first;
        std::size_t count;
    };

    CellMesh geometry;
    std::vector<Section> sections;
    std::vector<char> is_shown;  ///< Not a ghost or blanked. Empty if all cells are shown.
};

struct EnsightGeometry {
    static EnsightGeometry read(EnsightStream input);
    std::size_t bytes() const;

    std::map<int, EnsightPart> parts;
};

}  // namespace oscar::formats
