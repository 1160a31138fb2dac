#pragma once

// Parses the nodes, elements and groups of an I-DEAS universal file (.unv or .uff).

#include <map>

#include "formats/models/model_data.hpp"

namespace oscar::formats {

struct UniversalFile {
    struct Element {
        std::int64_t id = 0;
        int type = 0;  ///< The format's FE descriptor id.
        std::vector<std::int64_t> nodes;
        std::uint64_t line = 0;
    };
    struct Group {
        std::string name;
        std::vector<std::int64_t> elements;
        std::vector<std::int64_t> nodes;
    };

    static UniversalFile read(const ModelFile& file);

    std::map<std::int64_t, Vec3> nodes;
    std::vector<Element> elements;
    std::vector<Element> trace_lines;  ///< Each a pair of nodes.
    std::vector<Group> groups;
    bool has_results = false;
    bool has_spherical_nodes = false;  ///< Some nodes use spherical axes, which are not converted.
};

}  // namespace oscar::formats
