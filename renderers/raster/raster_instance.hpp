// Projects one instance into the sample grid. The rasteriser compares inverse depth, which is linear across a
// flat surface in the picture: one over the depth or, for an orthographic camera, z.

#if defined(OSCAR_RASTER_INSTANCE) == defined(HWY_TARGET_TOGGLE)
#ifdef OSCAR_RASTER_INSTANCE
#undef OSCAR_RASTER_INSTANCE
#else
#define OSCAR_RASTER_INSTANCE
#endif

#include <optional>

#include "renderers/common/view.hpp"
#include "renderers/raster/sample_grid.hpp"
#include "renderers/tracing/ray_intersections.hpp"
#include "renderers/tracing/surfaces.hpp"

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {

/// Homogeneous coordinates: x and y in cells, and z the inverse depth, all still to be divided by `w`.
struct Projected {
    Vectors position;
    Floats w;
};

/// The coefficients of a x + b y + c, where x and y are in cells.
using LinearFunction = Vec3;

/// A shape covers the points at which no edge function is negative.
using EdgeFunctions = std::array<LinearFunction, 3>;

struct TriangleSetup {
    EdgeFunctions edges;
    LinearFunction inverse_depth;
};

/// One of a scenery's instances, with its transforms to and from the sample grid.
struct RasterInstance {
    RasterInstance(const Scenery& scenery, std::uint32_t index, const View& view, const SampleGrid& grid);

    HWY_INLINE Projected project(const Vectors& points) const {
        const auto row = [&](int i) {
            return projection[3][i] + projection[0][i] * points.x + projection[1][i] * points.y +
                   projection[2][i] * points.z;
        };
        return {{row(0), row(1), row(2)}, row(3)};
    }
    /// The radii that spheres are drawn with. See `View::grain_radius`.
    HWY_INLINE Floats drawn_radii(const Vectors& centres, const Floats& radii) const {
        if (grain_radius == 0) return radii;
        return radii * (1 + 0.6F * smoothstep01(2 - 2 * radii / (grain_radius * abs(project(centres).w))));
    }
    /// The corners of a packet of triangles, from `first` on. The last triangle fills any spare lanes.
    std::array<Projected, 3> project_triangles(std::uint32_t first) const;
    /// Homogeneous setup in doubles, which needs no clipping, so it suits a triangle of any size anywhere.
    /// Returns nothing if the triangle is seen edge-on.
    static std::optional<TriangleSetup> set_up_triangle(const std::array<Projected, 3>& corners, int lane,
                                                        float overlap);
    /// The strip that a stick would cover if it had no ends.
    EdgeFunctions edges_of_stick(const Stick& stick, float overlap) const;

    std::uint32_t instance_id;
    const Geometry* geometry;
    std::uint32_t primitives;
    std::uint32_t first_id = 0;  ///< Primitive ids run on through all instances.
    std::uint32_t group = 0;     ///< As given to `Bins`.
    glm::mat4 projection;        ///< From local space to x, y, inverse depth and w.
    /// From the view's space to the geometry's.
    glm::mat3 to_local;
    Vec3f camera;
    /// These map (x, y, 1), in cells, to its ray in the geometry's space. Distance along the ray is depth.
    glm::mat3 origins;
    glm::mat3 directions;
    bool is_orthographic;
    float grain_radius;  ///< In the geometry's units.
};

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
