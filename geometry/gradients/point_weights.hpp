#pragma once

// Works out a point's stencil: the mean, by size, of the gradients that the cells round it have there.

#include "geometry/gradients/stencil.hpp"
#include "geometry/meshes/cell_shapes.hpp"
#include "stage/data/geometry.hpp"

namespace oscar::geometry {

/// It must be used by only one thread.
class PointWeigher {
public:
    /// With a field, it does without the cells whose gradients would not be finite.
    explicit PointWeigher(const CellMesh& mesh, const Field* field = nullptr);

    /// The cells ascend. The links hold until the next call, and there are none if no cell has a gradient.
    std::span<const StencilLink> links_of(MeshIndex point, std::span<const std::uint32_t> cells);

private:
    using Nodes = std::span<const MeshIndex>;

    struct Term {
        MeshIndex node;
        Vec3 weight;  ///< Times about how large the cell is.
    };

    static constexpr Term no_sum{StencilLink::nothing, Vec3(0)};

    void add_cell(std::uint8_t type, Nodes nodes);
    void add_element(std::uint8_t type, Nodes nodes);
    bool add_corner(std::span<const CellPattern::Slope> slopes, Nodes nodes);
    bool add_slopes(std::span<const CellPattern::Slope> slopes, Nodes nodes);
    void add_fitted(std::uint8_t type, Nodes nodes);
    void add_estimate(std::span<const Term> terms, double size);
    Vec3 offset_of(MeshIndex node) const { return Vec3(mesh_.point_at(node)) - position_; }

    const CellMesh& mesh_;
    const Field* field_;
    int dimension_;
    CellShapes shapes_;

    MeshIndex point_ = 0;
    Vec3 position_{0};
    double size_ = 0;
    std::vector<Term> sums_;  ///< Those beyond `sum_count_` are `no_sum`.
    std::uint32_t sum_count_ = 0;
    /// Where a node may be among the sums, by its hash. After a clash it is there twice, which does no harm.
    std::array<std::uint32_t, 1024> places_{};
    std::vector<std::uint32_t> own_nodes_;
    std::vector<Term> terms_;
    std::vector<StencilLink> links_;
};

}  // namespace oscar::geometry
