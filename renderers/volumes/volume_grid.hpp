// All that is worked out from a volume's geometry and material, and so is kept while those stay.

#if defined(OSCAR_VOLUME_GRID) == defined(HWY_TARGET_TOGGLE)
#ifdef OSCAR_VOLUME_GRID
#undef OSCAR_VOLUME_GRID
#else
#define OSCAR_VOLUME_GRID
#endif

#include "base/hash.hpp"
#include "renderers/volumes/bricks.hpp"
#include "renderers/volumes/volumes.hpp"

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {

struct VolumeGrid {
    /// Where a lattice's voxels lie.
    struct Layout {
        explicit Layout(const CellMesh& mesh);

        Voxels voxels;
        Mat4 to_geometry;
        Bounds domain;  ///< The mesh's box, among the voxels.
    };

    VolumeGrid(GeometryPtr shown, const Material& material, const Digest& of_key, bool has_shadows);

    GeometryPtr geometry;
    Digest key;
    VolumeLighting lighting;
    Layout layout;
    TransferTable table;
    Bricks bricks;
    /// Among the voxels. Outside it nothing shows or casts a shadow.
    Bounds box;
    std::vector<std::uint8_t> sky;  ///< Empty unless it is lit and has shadows.
};

/// Rays among a volume's voxels. Distances along them are the same as in the scenery.
struct GridRays {
    GridRays(const PlacedVolume& volume, const Rays& rays);

    HWY_INLINE Vectors at(const Floats& distance) const { return origin + direction * distance; }

    Vectors origin;
    Vectors direction;
    Floats box_enter;  ///< Where the whole line enters the box.
    Floats enter;      ///< `enter` to `exit` is the part of a ray in the box. If none, both are far away.
    Floats exit;
};

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
