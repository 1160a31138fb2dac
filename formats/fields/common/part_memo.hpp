#pragma once

// Keeps the mesh of one part of a run's steps, so that a reader builds it once and every step shares it.

#include <functional>

#include "formats/steps/format.hpp"

namespace oscar::formats {

class PartMemo {
public:
    /// `part` tells this part from the others of its step, and is the same in each step. The extent must
    /// outlive the memo.
    explicit PartMemo(const Extent& extent, std::string part = "")
        : extent_(&extent), part_(std::move(part)) {}

    PartMemo of_piece(std::size_t index) const {
        return PartMemo(*extent_, part_ + '/' + std::to_string(index));
    }

    /// See `Extent::remembered`.
    template <class Make>
    auto get(const std::string& what, const Digest& key, const Make& make) const {
        return extent_->remembered(what + " of " + part_, key, make);
    }
    CellMesh mesh(const std::string& what, const Digest& key, const std::function<CellMesh()>& make) const;

    /// `join_meshes`, which is done anew only for other points or cells.
    CellMesh joined(std::span<const CellMesh> parts) const;

    /// Gives what `drop` would make of the mesh by `only_cells`. It is called, on the mesh without its
    /// fields, only when that or `choice` has changed.
    CellMesh with_cells_dropped(CellMesh mesh, const Digest& choice,
                                const std::function<CellMesh(CellMesh)>& drop) const;

private:
    const Extent* extent_;
    std::string part_;
};

}  // namespace oscar::formats
