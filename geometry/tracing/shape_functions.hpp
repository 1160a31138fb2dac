#pragma once

// The shape functions of each type of cell, as polynomials in its parametric coordinates. They are fitted
// once for each type to those of its `IdealCell`, which are too slow for a search.

#include <map>
#include <span>

#include "base/math.hpp"
#include "geometry/meshes/ideal_cell.hpp"

namespace oscar::geometry {

class ShapeFunctions {
public:
    struct Value {
        Vec3 value{0};
        Mat3 tangents{0};  ///< Its derivatives by the parametric coordinates.
    };

    /// Throws if the cell's order is above 20.
    ShapeFunctions(std::uint8_t type, const IdealCell& cell);

    int dimension() const { return dimension_; }
    bool is_affine() const { return std::ssize(degrees_) == dimension_ + 1; }
    const Vec3& middle() const { return middle_; }
    /// How far parametric coordinates are beyond the cell's nearest side. That is negative inside.
    double outside_by(const Vec3& at) const {
        double sum = 0;
        double most = -1;
        for (int axis = 0; axis < dimension_; ++axis) {
            sum = (axis < simplex_axes_ ? sum : 0) + (&at.x)[axis];
            most = std::max(most, std::max(-(&at.x)[axis], sum - 1));
        }
        return most;
    }
    /// Sets the value of each node's function.
    void weigh(const Vec3& at, std::vector<double>& weights) const;

    /// Finds the polynomial through vectors at the nodes, of which the first is 0.
    void fit(std::span<const Vec3> vectors, std::vector<Vec3>& coefficients) const;
    Value evaluate(std::span<const Vec3> coefficients, const Vec3& at) const;

private:
    void find_coefficients(const IdealCell& cell);

    int dimension_;
    std::size_t node_count_;
    int order_ = 1;
    /// So many of the first coordinates add up to at most 1: two in a triangle or a wedge, and three in a
    /// tetrahedron. Each goes from 0 to 1.
    int simplex_axes_ = 1;
    Vec3 middle_{0};
    std::vector<glm::ivec3> degrees_;   ///< Of each term, along the axes.
    std::vector<double> coefficients_;  ///< For each term, its coefficient in the function of each node.
};

/// Remembers the types that it has met, which spares it a lock. It must be used by only one thread.
class ShapeFunctionFinder {
public:
    /// Null for a type that has none. Otherwise they last as long as the process.
    const ShapeFunctions* of(std::uint8_t type, std::size_t node_count) {
        if (const Key key(type, node_count); key != last_key_) find(key);
        return last_;
    }

private:
    using Key = std::pair<std::uint8_t, std::size_t>;

    void find(const Key& key);

    std::map<Key, const ShapeFunctions*> known_;
    Key last_key_{};
    const ShapeFunctions* last_ = nullptr;
};

}  // namespace oscar::geometry
