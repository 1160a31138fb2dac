#pragma once

// Works out the weights of one cell's links from its sides. cell_graph.hpp says what they mean.

#include <algorithm>

#include "geometry/gradients/cell_graph.hpp"

namespace oscar::geometry {

/// It must be used by only one thread.
class GaussWeigher {
public:
    /// The graph must have its centres. Only a mesh of surface cells has `normals`.
    GaussWeigher(const CellGraph& graph, std::span<const Vec3f> normals, int dimension)
        : graph_(graph), normals_(normals), dimension_(dimension) {}

    void start(std::size_t cell) {
        cell_ = cell;
        centre_ = graph_.centre_of(cell);
        size_ = 0;
        terms_.clear();
    }
    /// The area points out of the cell.
    void add_side(MeshIndex across, const Vec3& area, const Vec3& middle) {
        if (across == StencilLink::nothing || static_cast<std::size_t>(across) == cell_) return;
        const Vec3 offset = graph_.centre_of(across) - centre_;
        const double cone = glm::dot(area, middle - centre_);
        const double whole = glm::dot(area, offset);
        size_ += cone;
        terms_.emplace_back() = {across, area * (whole > 0 ? std::clamp(cone / whole, 0.0, 1.0) : 0), offset};
    }
    std::size_t link_count() const { return terms_.size(); }
    /// Links that are left over lead to nothing.
    CellGraph::Weights finish(std::span<StencilLink> links);

private:
    struct Term {
        MeshIndex item;
        Vec3 weight;
        Vec3 offset;  ///< From the cell's centre to the item's.
    };

    bool is_cell(const Term& term) const {
        return static_cast<std::size_t>(term.item) < graph_.centres.size();
    }
    void part_at_creases();
    void allow_for_curvature();

    const CellGraph& graph_;
    std::span<const Vec3f> normals_;
    int dimension_;

    std::size_t cell_ = 0;
    Vec3 centre_{0};
    double size_ = 0;  ///< Times the dimension.
    std::vector<Term> terms_;
};

}  // namespace oscar::geometry
