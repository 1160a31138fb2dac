#pragma once

// Evaluates an instance's material at points of its geometry: colour maps, vertex colours, textures, surface
// programs and bumps.

#include "geometry/store/file_shapes.hpp"
#include "geometry/surface/surface_runner.hpp"
#include "renderers/common/color_table.hpp"
#include "stage/shot.hpp"

namespace oscar::renderers {

/// A point of a geometry, in its local coordinates.
struct SurfacePoint {
    /// The index of a triangle or a sphere. Sticks are numbered after the spheres.
    std::uint32_t primitive = 0;
    /// Barycentric weights of a triangle's second and third corners. On a stick, `u` is the nearer end, 0 or
    /// 1.
    float u = 0;
    float v = 0;
    Vec3f geometric_normal{0, 0, 1};  ///< Need not be normalised.
    Vec3f position{0};                ///< Only surface programs read the position.
    float footprint = 0;              ///< The width of a pixel at this point.
};

/// The material's properties at one point.
struct ShadingPoint {
    Vec3f normal;  ///< Need not be normalised.
    Vec3f color;   ///< Linear.
    float opacity;
    float metal;
    float roughness;
    float emission;
};

/// Whether a texture or a surface program sets the opacity.
bool varies_in_opacity(const Material& material, const Geometry& geometry);

/// An instance's material bound to its geometry, both of which must outlive it. Safe for many threads.
class BoundMaterial {
public:
    BoundMaterial(const Instance& instance, const Geometry& geometry, geometry::FileShapes* files);

    /// The most points that `shade_batch` may be given.
    static constexpr std::size_t batch_size = geometry::SurfaceRunner::batch_size;

    ShadingPoint shade(const SurfacePoint& point) const {
        ShadingPoint shading = shade_without_program(point);
        if (runner_) run_program({&point, 1}, {&shading, 1});
        return shading;
    }
    /// Shades several points at once, which runs a surface program much faster than one at a time.
    void shade_batch(std::span<const SurfacePoint> points, std::span<ShadingPoint> shading) const {
        for (std::size_t i = 0; i < points.size(); ++i) shading[i] = shade_without_program(points[i]);
        if (runner_) run_program(points, shading);
    }
    /// The material's uniform properties, before any program runs. The normal is unset.
    const ShadingPoint& base() const { return base_; }
    bool is_programmed() const { return runner_ != nullptr; }
    bool needs_footprint() const { return has_own_colors_ || runner_; }
    bool varies_in_opacity() const { return varies_in_opacity_; }
    const Geometry& geometry() const { return *geometry_; }
    /// Null unless the material colours by a field.
    const ColorTable* table() const { return table_ ? &*table_ : nullptr; }
    /// The index of the triangle or particle at a point. On a stick, it is the particle at the nearer end.
    std::uint32_t item_at(const SurfacePoint& point) const;

private:
    const TriangleMesh& mesh() const { return geometry_->as<TriangleMesh>(); }
    ShadingPoint shade_without_program(const SurfacePoint& point) const {
        ShadingPoint shading = base_;
        shading.normal = point.geometric_normal;
        if (normals_ != nullptr) {
            const Triangle& corners = normal_corners_[point.primitive];
            const Vec3f& first = normals_[corners[0]];
            shading.normal =
                first + (normals_[corners[1]] - first) * point.u + (normals_[corners[2]] - first) * point.v;
        }
        if (table_) shading.color = table_->at_value(value_at(point));
        if (has_own_colors_) apply_own_colors(point, shading);
        return shading;
    }
    float value_at(const SurfacePoint& point) const;
    Vec3f own_color_at(const SurfacePoint& point) const;
    void apply_own_colors(const SurfacePoint& point, ShadingPoint& shading) const;
    /// The two edge vectors from a triangle's first corner.
    glm::mat2x3 edges_at(const SurfacePoint& point) const;
    glm::mat2 uv_edges_at(const SurfacePoint& point) const;
    Vec2f uv_at(const SurfacePoint& point, const Vec3f& offset) const;
    geometry::SurfaceRunner::Values program_inputs(const SurfacePoint& point,
                                                   const ShadingPoint& shading) const;
    /// Sets the program's position and uv inputs for a position at `offset` from the point.
    void set_position(geometry::SurfaceRunner::Values& at, const SurfacePoint& point,
                      const Vec3f& offset) const;
    void run_program(std::span<const SurfacePoint> points, std::span<ShadingPoint> shading) const;
    /// Tilts the normals by the slope of the program's height. Overwrites the positions in `inputs`.
    void add_bumps(std::span<const SurfacePoint> points, std::span<geometry::SurfaceRunner::Values> inputs,
                   std::span<const geometry::SurfaceRunner::Values> results,
                   std::span<ShadingPoint> shading) const;

    const Instance* instance_;
    const Geometry* geometry_;
    const Vec3f* normals_ = nullptr;
    const Triangle* normal_corners_ = nullptr;
    ShadingPoint base_;
    std::optional<ColorTable> table_;
    bool has_own_colors_ = false;  ///< The geometry has vertex colours or a texture.
    bool varies_in_opacity_;
    std::unique_ptr<geometry::SurfaceRunner> runner_;
};

}  // namespace oscar::renderers
