#pragma once

// Tessellates parametric curves and surfaces: bilinear and bicubic patches, and trimmed NURBS.

#include <functional>
#include <string_view>

#include "geometry/modelling/polygons.hpp"

namespace oscar::geometry {

/// A control point times its weight, and that weight.
using HomogeneousPoint = glm::dvec4;
inline HomogeneousPoint weighted(const Vec3& point, double weight = 1) {
    return {point * weight, weight};
}

/// How the control points along one direction of a surface make a curve.
class Basis {
public:
    /// A polyline through the control points.
    static Basis linear(int points, bool is_periodic);
    /// Cubic pieces, each `step` points on from the last. `matrix[i]` has the weights of four points in the
    /// coefficient of t^(3 - i).
    static Basis cubic(const Mat4& matrix, int step, int points, bool is_periodic);
    /// B-splines. If `knots` is empty, they are clamped and uniform from 0 to 1.
    static Basis spline(int order, int points, std::vector<double> knots, std::optional<Range> range = {});

    static constexpr int max_order = 16;
    struct Weights {
        int first = 0;  ///< The first control point. The others may wrap round past the last one.
        std::size_t count = 0;
        std::array<double, max_order> values;
    };
    Weights at(double parameter) const;

    int points = 0;
    /// The parameters at which the pieces meet, and both ends.
    std::vector<double> breaks;

private:
    Mat4 matrix_{1};
    int step_ = 1;
    int order_ = 0;
    std::vector<double> knots_;
};

/// The basis matrix of "bezier", "b-spline", "catmull-rom", "hermite" or "power", with its usual step.
std::optional<std::pair<Mat4, int>> cubic_named(std::string_view name);

/// Points along a curve, close enough to look round.
std::vector<Vec3> curve_points(const Basis& basis, std::span<const HomogeneousPoint> controls);

/// The control points are in rows along u. Only what lies inside an odd number of the `trims`, which are
/// in u and v, is kept; with none, all.
Facets patch_surface(const Basis& u, const Basis& v, std::span<const HomogeneousPoint> controls,
                     const std::vector<Loop>& trims = {});

/// Tessellates any smooth surface at these values of its parameters.
Facets sampled_surface(const std::function<Vec3(const Vec2&)>& position_at, const std::vector<double>& us,
                       const std::vector<double>& vs, const std::vector<Loop>& trims = {});

}  // namespace oscar::geometry
