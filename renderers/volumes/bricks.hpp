// A coarse summary of a volume, in about 64 near-cubic bricks along its longest side. Rays skip the empty
// ones, and shadows are worked out on them. Nothing here depends on the camera or the lamps.

#if defined(OSCAR_BRICKS) == defined(HWY_TARGET_TOGGLE)
#ifdef OSCAR_BRICKS
#undef OSCAR_BRICKS
#else
#define OSCAR_BRICKS
#endif

#include "renderers/volumes/lattice.hpp"
#include "renderers/volumes/transfer_table.hpp"

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {

struct Bricks {
    /// `spacing` is the size of a cell, in the geometry's units.
    Bricks(const Voxels& voxels, const Vec3& spacing, const TransferTable& table);

    /// For each brick, the share of the sky that a surface there would see, from 0 to 255.
    std::vector<std::uint8_t> sky_visibility() const;

    Vec3f per_cell;  ///< Turns a position among the voxels into one among the bricks.
    Vec3f size;      ///< That of one brick, in the geometry's units.
    /// The mean of each brick, which holds at its middle. It is limited, or opaque things would spread.
    Lattice<float> extinctions;
    /// How many bricks away the nearest is in which something shows, along the axis where that is most.
    Lattice<std::uint8_t> clearances;
    Bounds filled;  ///< The bricks in which something shows.
};

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
