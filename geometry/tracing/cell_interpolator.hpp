#pragma once

// Tells where a position is in one cell, and how much each of its nodes counts there. Cells with shape
// functions use those. A polyhedron is a fan of tetrahedra on the means of its corners and of its faces'
// corners, as in OpenFOAM, and a polygon is a fan of triangles. All give a linear field exactly.

#include "geometry/meshes/box_forest.hpp"
#include "geometry/meshes/cell_shapes.hpp"
#include "geometry/tracing/shape_functions.hpp"
#include "stage/data/geometry.hpp"

namespace oscar::geometry {

/// A point may come more than once among a position's weights.
struct PointWeight {
    MeshIndex point;
    double weight;
};

/// It must be used by only one thread. Positions are from the mesh's origin.
class CellInterpolator {
public:
    struct Place {
        double outside = infinity;  ///< As a share of the cell's size. It is negative inside.
        Vec3 nearest{0};            ///< The position, projected onto a cell that is no solid.
        Vec3 coordinates{0};        ///< In the element, or in the simplex.
        std::size_t simplex = 0;
    };

    explicit CellInterpolator(const CellMesh& mesh) : mesh_(mesh) {}

    void load(MeshIndex cell);
    MeshIndex cell() const { return cell_; }
    /// Round its nodes.
    const FloatBox& box() const { return box_; }
    double diagonal() const { return glm::distance(Vec3(box_.low), Vec3(box_.high)); }
    bool has_functions() const { return functions_ != nullptr; }

    /// A position that is not within about `margin` of the cell's box is infinitely far outside.
    Place place_of(const Vec3& position, double margin);
    void weigh(const Place& place, std::vector<PointWeight>& weights);

private:
    /// The mean of some of `members_`.
    struct Vertex {
        Vec3 position;
        std::uint32_t first;
        std::uint32_t count;
    };
    using Simplex = std::array<std::uint32_t, 4>;

    Place place_in_element(const Vec3& position) const;
    Place place_in_simplices(const Vec3& position) const;
    Place place_in(const Simplex& simplex, const Vec3& position) const;
    void fit_element();
    void cut_into_simplices();
    void add_fan(std::span<const MeshIndex> loop);
    std::uint32_t add_vertex(std::span<const MeshIndex> points);

    const CellMesh& mesh_;
    CellShapes shapes_;
    ShapeFunctionFinder finder_;

    MeshIndex cell_ = -1;
    std::uint8_t type_ = 0;
    std::array<MeshIndex, 8> scratch_{};
    std::span<const MeshIndex> nodes_;
    FloatBox box_;
    const ShapeFunctions* functions_ = nullptr;

    // These are worked out only once a position is in the box.
    bool is_prepared_ = false;
    Vec3 first_node_{0};
    std::vector<Vec3> offsets_;
    std::vector<Vec3> coefficients_;
    std::vector<MeshIndex> members_;
    std::vector<Vertex> vertices_;
    std::vector<Simplex> simplices_;
    std::vector<double> node_weights_;
};

}  // namespace oscar::geometry
