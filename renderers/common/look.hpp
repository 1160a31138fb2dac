#pragma once

#include "geometry/store/file_shapes.hpp"
#include "geometry/surface/surface_runner.hpp"
#include "renderers/common/color_table.hpp"
#include "stage/shot.hpp"

namespace oscar {

/// A point of a geometry, in its own coordinates.
struct SurfacePoint {
    std::uint32_t primitive = 0;  ///< A triangle, or a sphere, or after those a stick.
    /// The shares of a triangle's second and third corners. On a stick, `u` is 0 or 1 for the nearer end.
    float u = 0;
    float v = 0;
    Vec3f face{0, 0, 1};  ///< The true normal, of any length.
    Vec3f position{0};    ///< Only a program needs it.
    float width = 0;      ///< Of a pixel there.
};

/// What a surface is like at one point.
struct Spot {
    Vec3f normal;  ///< Of any length.
    Vec3f color;   ///< Linear.
    float opacity;
    float metal;
    float roughness;
    float emission;
};

/// An instance, made ready for shading. It refers to the instance and its geometry. Safe for many
/// threads.
class Look {
public:
    Look(const Instance& instance, const Geometry& geometry, FileShapes* files);

    /// The most points that `spots` may be given.
    static constexpr std::size_t batch_size = SurfaceRunner::batch_size;

    Spot spot(const SurfacePoint& point) const {
        Spot found = before_program(point);
        if (runner_) run_program({&point, 1}, {&found, 1});
        return found;
    }
    /// The same for several points, on which a program runs much faster than on each alone.
    void spots(std::span<const SurfacePoint> points, std::span<Spot> found) const {
        for (std::size_t i = 0; i < points.size(); ++i) found[i] = before_program(points[i]);
        if (runner_) run_program(points, found);
    }
    /// Before any program, and without a normal.
    const Spot& even() const { return even_; }
    bool is_programmed() const { return runner_ != nullptr; }
    bool needs_width() const { return is_painted_ || runner_; }
    bool varies_in_opacity() const {
        return has_holes_ || (runner_ && instance_->material.finish->program->sets(SurfaceProgram::opacity));
    }
    const Geometry& geometry() const { return *geometry_; }
    /// Null unless it shows a field.
    const ColorTable* table() const { return table_ ? &*table_ : nullptr; }
    /// Of a sphere or a stick: the particle.
    std::uint32_t item_at(const SurfacePoint& point) const;

private:
    const TriangleMesh& mesh() const { return geometry_->as<TriangleMesh>(); }
    Spot before_program(const SurfacePoint& point) const {
        Spot found = even_;
        found.normal = point.face;
        if (normals_ != nullptr) {
            const Triangle& corners = normal_corners_[point.primitive];
            const Vec3f& first = normals_[corners[0]];
            found.normal =
                first + (normals_[corners[1]] - first) * point.u + (normals_[corners[2]] - first) * point.v;
        }
        if (table_) found.color = table_->at_value(value_at(point));
        if (is_painted_) paint(point, found);
        return found;
    }
    float value_at(const SurfacePoint& point) const;
    Vec3f own_color_at(const SurfacePoint& point) const;
    void paint(const SurfacePoint& point, Spot& found) const;
    /// From a triangle's first corner to its others.
    glm::mat2x3 edges_at(const SurfacePoint& point) const;
    glm::mat2 uv_edges_at(const SurfacePoint& point) const;
    Vec2f uv_at(const SurfacePoint& point, const Vec3f& offset) const;
    SurfaceRunner::Values program_inputs(const SurfacePoint& point, const Spot& found) const;
    /// Sets the inputs that tell where it is, for a place at `offset` from the point.
    void set_position(SurfaceRunner::Values& at, const SurfacePoint& point, const Vec3f& offset) const;
    void run_program(std::span<const SurfacePoint> points, std::span<Spot> found) const;
    /// Tilts the normals by the slope of the program's height. It moves the positions in `inputs`.
    void add_bumps(std::span<const SurfacePoint> points, std::span<SurfaceRunner::Values> inputs,
                   std::span<const SurfaceRunner::Values> results, std::span<Spot> found) const;

    const Instance* instance_;
    const Geometry* geometry_;
    const Vec3f* normals_ = nullptr;
    const Triangle* normal_corners_ = nullptr;
    Spot even_;
    std::optional<ColorTable> table_;
    bool is_painted_ = false;  ///< With colours or a texture of its own.
    bool has_holes_ = false;   ///< In its texture.
    std::unique_ptr<SurfaceRunner> runner_;
};

}  // namespace oscar
