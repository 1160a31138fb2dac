#pragma once

// The mesh of a step of an OpenFOAM case, with all regions and processors joined. Steps share it for as long
// as its files are the same, and share its topology if only `points` differs.

#include "formats/fields/foam/foam_face_geometry.hpp"
#include "formats/fields/foam/foam_topology.hpp"

namespace oscar::formats {

class FoamMesh {
public:
    /// The inside and some patches, with no field but `part`.
    struct Shown {
        CellMesh mesh;
        ShownPatches patches;
        std::shared_ptr<const FoamSurface> surface;

        std::size_t bytes() const { return mesh.points.bytes(); }
    };

    /// Reads it, unless the memo has it.
    static std::shared_ptr<const FoamMesh> of(const FoamStepFiles& files, Memo& memo);
    FoamMesh(const FoamStepFiles& files, Memo& memo);

    const FoamTopology& topology() const { return *topology_; }
    /// Stands for the topology, and so for the order of cells and points.
    const Digest& topology_key() const { return topology_key_; }
    std::shared_ptr<const Shown> with_patches(const ShownPatches& shown) const;
    /// For the first `count` faces of the boundary. It reads the points again, at their full precision.
    std::shared_ptr<const FoamFaceGeometry> face_geometry(const FoamStepFiles& files,
                                                          std::size_t count) const;
    /// Its points are counted with each choice of patches.
    static std::size_t bytes() { return sizeof(FoamMesh); }

private:
    void set_points(const std::vector<FoamPoints>& points);

    Digest topology_key_;
    std::shared_ptr<const FoamTopology> topology_;
    Vec3 origin_{0};
    ExtensibleArray<Vec3f> points_;
    mutable Memo memo_;
};

}  // namespace oscar::formats
