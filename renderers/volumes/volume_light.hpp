// The light inside a lit volume. How much of the sky and of each lamp reaches its bricks is worked out once
// for a scenery, and interpolated for each sample.

#if defined(OSCAR_VOLUME_LIGHT) == defined(HWY_TARGET_TOGGLE)
#ifdef OSCAR_VOLUME_LIGHT
#undef OSCAR_VOLUME_LIGHT
#else
#define OSCAR_VOLUME_LIGHT
#endif

#include "renderers/volumes/volume_grid.hpp"

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {

class VolumeLight {
public:
    /// `casters`, unless it is null, shade the volume, and must be ready for rays.
    VolumeLight(const Scenery& scenery, const Volumes& volumes, const PlacedVolume& volume,
                const Surfaces* casters);

    /// The colour that a medium shows, multiplied by its extinction. `among_voxels` is the same point as
    /// `position`, and `value` is the field there.
    Vectors shade(const Medium& medium, const Vectors& position, const Vectors& among_voxels,
                  const Floats& value, const Vectors& view_direction) const;

private:
    /// The surface of equal value through a point.
    struct Facet {
        Vectors normal;
        Floats strength;  ///< From 0, where the field is flat and has no such surface, to 1.
        Floats side;      ///< 1 if the normal faces the camera and -1 if not, passing smoothly through 0.
    };

    Facet facet_at(const Vectors& among_voxels, const Floats& value, const Vectors& view_direction) const;
    /// Where the mesh's own face cuts through the medium, that face is the surface.
    Facet capped(const Facet& facet, const Vectors& among_voxels, const Vectors& view_direction) const;
    /// Calls `work`, on many threads, with packets of bricks near which something shows.
    void for_each_packet(const auto& work) const;
    std::vector<float> shadows_of_surfaces(const Surfaces& casters, const Lamp& lamp) const;
    void add_lamp(const Volumes& volumes, const Surfaces* casters, const Lamp& lamp, int shift,
                  std::vector<std::uint32_t>& words) const;

    const Scenery& scenery_;
    const VolumeGrid& grid_;
    glm::mat3 to_bricks_;
    glm::mat4 from_bricks_;
    glm::mat3
        to_normals_;  ///< Makes a gradient among the voxels one across the whole volume, in the scenery.
    Vec3f ambient_;
    /// A byte for the sky and then for each lamp that is no fill, four to a word. Empty if there are no
    /// shadows.
    std::vector<Lattice<std::uint32_t>> visibilities_;
};

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
