#pragma once

// The nodes and elements of an Exodus II file, which all its steps share.

#include "formats/fields/exodus/exodus_sets.hpp"

namespace oscar::formats {

struct ExodusMesh {
    /// The cells of a block or a side set.
    struct Part {
        const ExodusEntityKind* kind;
        std::size_t index;
        std::string name;
        std::size_t first;
        std::size_t count;
    };

    /// A piece of a decomposed mesh may have no elements.
    static ExodusMesh read(const NetcdfFile& file, bool is_a_piece);
    std::size_t bytes() const { return Geometry(shape).bytes() + sizeof(std::uint32_t) * used_nodes.size(); }

    CellMesh shape;  ///< Its only field names its parts, if it has several.
    std::vector<Part> parts;
    std::size_t node_count = 0;        ///< With those that no element uses.
    Buffer<std::uint32_t> used_nodes;  ///< The node of each point, unless all nodes are used.
};

/// Reads indices that count from 1, checks them against `limit`, and makes them count from 0.
Buffer<MeshIndex> read_exodus_indices(const NetcdfFile& file, const std::string& variable, std::size_t limit);

}  // namespace oscar::formats
