#pragma once

#include <map>

#include "formats/models/model_data.hpp"

namespace oscar {

/// The mesh in an I-DEAS universal file.
struct UniversalFile {
    struct Element {
        std::int64_t id = 0;
        int type = 0;  ///< The format's descriptor.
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
    bool has_unplaced_nodes = false;  ///< Which are given in axes that are not read.
};

}  // namespace oscar
