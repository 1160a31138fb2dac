#pragma once

// The new cells that one thread makes from one block of a mesh, before their points have their final numbers.

#include <bit>

#include "geometry/cuts/piece_cutter.hpp"
#include "geometry/meshes/cell_arrays.hpp"

namespace oscar::geometry {

/// Numbers edges in the order in which it first meets them.
class EdgeNumbering {
public:
    /// It has no branch for whether the edge is new, since that cannot be predicted.
    MeshIndex number_of(CutEdge edge) {
        if (count_ + 1 >= edges_.size()) grow();
        std::uint32_t& slot = slot_for(edge);
        const std::uint32_t is_new = slot == 0 ? 1 : 0;
        edges_[count_ + 1] = edge;
        count_ += is_new;
        slot += is_new * static_cast<std::uint32_t>(count_);
        return static_cast<MeshIndex>(slot - 1);
    }
    std::vector<CutEdge> edges() const;

private:
    std::uint32_t& slot_for(CutEdge edge) {
        const auto key = std::bit_cast<std::uint64_t>(edge);
        edges_[0] = edge;
        std::size_t at = key * 0x9E3779B97F4A7C15 >> shift_;
        while (std::bit_cast<std::uint64_t>(edges_[slots_[at]]) != key) at = (at + 1) & (slots_.size() - 1);
        return slots_[at];
    }
    void grow();

    /// The edges count from 1. The first item is the edge that is sought, so that a free slot ends a search.
    Buffer<CutEdge> edges_;
    std::size_t count_ = 0;
    std::vector<std::uint32_t> slots_;  ///< A hash table of places in `edges_`.
    std::size_t shift_ = 0;
};

/// What a corner's number means is for the maker to say.
class CellChunk {
public:
    const CellCounts& counts() const { return counts_; }
    /// The old cell that each comes from.
    const std::vector<std::uint32_t>& sources() const { return sources_; }
    /// A bit for each dimension that its cells have.
    std::uint8_t dimensions() const { return dimensions_; }

    /// `faces` is a polyhedron's stream.
    void add(std::size_t source, std::uint8_t type, CornerList corners,
             std::span<const MeshIndex> faces = {}) {
        types_.push_back(type);
        sources_.push_back(static_cast<std::uint32_t>(source));
        if (node_count_of(type) == 0)
            stream_.insert(stream_.end(),
                           {static_cast<MeshIndex>(corners.size()), static_cast<MeshIndex>(faces.size())});
        for (const MeshIndex corner : corners) stream_.push_back(corner);
        if (!faces.empty()) stream_.insert(stream_.end(), faces.begin(), faces.end());
        counts_ += {1, corners.size(), faces.size()};
        dimensions_ |= dimension_bit(type);
    }
    void add_polygon(std::size_t source, CornerList corners) {
        add(source, corners.size() == 3 ? triangle_cell : (corners.size() == 4 ? quad_cell : polygon_cell),
            corners);
    }

    void for_each_corner(const auto& visit) const {
        for_each([&](std::uint8_t /*type*/, CornerList corners, std::span<const MeshIndex> /*faces*/) {
            for (const MeshIndex corner : corners) visit(corner);
        });
    }
    void write(CellArrays& arrays, CellCounts at, const auto& new_index) const {
        for_each([&](std::uint8_t type, CornerList corners, std::span<const MeshIndex> faces) {
            arrays.write(at, type, corners, faces, new_index);
        });
    }

private:
    void for_each(const auto& visit) const {
        const MeshIndex* next = stream_.data();
        for (const std::uint8_t type : types_) {
            const bool has_sizes = node_count_of(type) == 0;
            const std::size_t corners = has_sizes ? *next++ : node_count_of(type);
            const std::size_t faces = has_sizes ? *next++ : 0;
            visit(type, CornerList(next, corners), std::span(next + corners, faces));
            next += corners + faces;
        }
    }

    std::vector<std::uint8_t> types_;
    std::vector<std::uint32_t> sources_;
    /// Each cell's corners and faces, after their counts unless its type tells them.
    std::vector<MeshIndex> stream_;
    CellCounts counts_;
    std::uint8_t dimensions_ = 0;
};

}  // namespace oscar::geometry
