#pragma once

// The nodes and elements of a .frd file, which its steps share.

#include "formats/text/lines.hpp"
#include "geometry/meshes/index_table.hpp"

namespace oscar::formats {

class FrdMesh {
public:
    explicit FrdMesh(Lines lines);

    /// Its only field names the materials, if it has several.
    const CellMesh& shape() const { return shape_; }
    /// The point that has this id, or -1.
    MeshIndex point_of(std::int64_t id) const;
    std::size_t bytes() const { return Geometry(shape_).bytes() + by_id_.bytes(); }

private:
    void index_ids();

    CellMesh shape_;
    bool has_consecutive_ids_ = true;
    geometry::IndexTable
        by_id_;  ///< It counts back from the last point, since a later node replaces an earlier.
};

}  // namespace oscar::formats
