#include "geometry/tracing/shape_functions.hpp"

#include <algorithm>
#include <mutex>
#include <numbers>

#include "base/error.hpp"
#include "base/late_library.hpp"
#include "geometry/meshes/local_frames.hpp"

namespace oscar::geometry {
namespace {

constexpr int max_cell_order = 20;

/// Chebyshev's polynomials on the interval from 0 to 1, along each axis. Plain powers would lose too many
/// digits at high orders.
class ChebyshevTerms {
public:
    ChebyshevTerms(const Vec3& at, int order) {
        const Vec3 x = 2.0 * at - 1.0;
        values_[0] = Vec3(1);
        values_[1] = x;
        slopes_[0] = Vec3(0);
        slopes_[1] = Vec3(2);
        for (int n = 2; n <= order; ++n) {
            values_[n] = 2.0 * x * values_[n - 1] - values_[n - 2];
            slopes_[n] = 4.0 * values_[n - 1] + 2.0 * x * slopes_[n - 1] - slopes_[n - 2];
        }
    }

    double value(const glm::ivec3& n) const { return values_[n.x].x * values_[n.y].y * values_[n.z].z; }
    Vec3 slope(const glm::ivec3& n) const {
        return {slopes_[n.x].x * values_[n.y].y * values_[n.z].z,
                values_[n.x].x * slopes_[n.y].y * values_[n.z].z,
                values_[n.x].x * values_[n.y].y * slopes_[n.z].z};
    }

private:
    std::array<Vec3, max_cell_order + 1> values_;
    std::array<Vec3, max_cell_order + 1> slopes_;
};

/// All whole coordinates up to `last` along the first axes.
std::vector<glm::ivec3> lattice_up_to(int last, int dimension) {
    std::vector<glm::ivec3> all;
    for (int z = 0; z <= (dimension > 2 ? last : 0); ++z) {
        for (int y = 0; y <= (dimension > 1 ? last : 0); ++y) {
            for (int x = 0; x <= last; ++x) all.emplace_back(x, y, z);
        }
    }
    return all;
}

}  // namespace

ShapeFunctions::ShapeFunctions(std::uint8_t type, const IdealCell& cell)
    : dimension_(dimension_of(type)), node_count_(cell.nodes.size()) {
    double widest_pair = 0;
    double widest_triple = 0;
    for (const Vec3& at : cell.nodes) {
        middle_ += at / static_cast<double>(node_count_);
        widest_pair = std::max(widest_pair, at.x + at.y);
        widest_triple = std::max(widest_triple, at.x + at.y + at.z);
        if (at.x > 1e-6) order_ = std::max(order_, static_cast<int>(std::lround(1 / at.x)));
    }
    if (order_ > max_cell_order)
        throw Error("a Lagrange cell of " + std::to_string(node_count_) + " points cannot be probed");
    if (widest_pair < 1.5) simplex_axes_ = widest_triple < 1.5 ? 3 : 2;
    find_coefficients(cell);
}

/// The polynomials are orthogonal over the roots of the next, so each coefficient is a plain sum.
void ShapeFunctions::find_coefficients(const IdealCell& cell) {
    const std::vector<glm::ivec3> lattice = lattice_up_to(order_, dimension_);
    std::vector<std::vector<double>> sums(lattice.size(), std::vector<double>(node_count_));
    for (const glm::ivec3& root : lattice) {
        Vec3 at = 0.5 + 0.5 * glm::cos((Vec3(root) + 0.5) * (std::numbers::pi / (order_ + 1)));
        for (int axis = dimension_; axis < 3; ++axis) at[axis] = 0;
        const std::vector<double> weights = cell.weights_at(at);
        const ChebyshevTerms terms(at, order_);
        for (std::size_t term = 0; term < lattice.size(); ++term) {
            const glm::ivec3 doubling = glm::min(lattice[term], 1) + 1;
            const double share = terms.value(lattice[term]) * doubling.x * doubling.y * doubling.z /
                                 static_cast<double>(lattice.size());
            for (std::size_t node = 0; node < node_count_; ++node) sums[term][node] += share * weights[node];
        }
    }
    const auto size_of = [](const std::vector<double>& row) {
        return std::max(std::ranges::max(row), -std::ranges::min(row));
    };
    const double rounding = 1e-13 * size_of(*std::ranges::max_element(sums, {}, size_of));
    for (std::size_t term = 0; term < lattice.size(); ++term) {
        if (size_of(sums[term]) < rounding) continue;
        degrees_.push_back(lattice[term]);
        coefficients_.insert(coefficients_.end(), sums[term].begin(), sums[term].end());
    }
}

void ShapeFunctions::weigh(const Vec3& at, std::vector<double>& weights) const {
    const ChebyshevTerms terms(at, order_);
    weights.assign(node_count_, 0);
    const double* row = coefficients_.data();
    for (const glm::ivec3& degree : degrees_) {
        const double value = terms.value(degree);
        for (double& weight : weights) weight += value * *row++;
    }
}

void ShapeFunctions::fit(std::span<const Vec3> vectors, std::vector<Vec3>& coefficients) const {
    coefficients.resize(degrees_.size());
    const double* row = coefficients_.data();
    for (Vec3& coefficient : coefficients) {
        Vec3 sum(0);
        for (std::size_t i = 1; i < node_count_; ++i) sum += vectors[i] * row[i];
        coefficient = sum;
        row += node_count_;
    }
}

ShapeFunctions::Value ShapeFunctions::evaluate(std::span<const Vec3> coefficients, const Vec3& at) const {
    const ChebyshevTerms terms(at, order_);
    Vec3 value(0);
    Vec3 by_x(0);
    Vec3 by_y(0);
    Vec3 by_z(0);
    for (std::size_t term = 0; term < coefficients.size(); ++term) {
        const Vec3 slope = terms.slope(degrees_[term]);
        value += coefficients[term] * terms.value(degrees_[term]);
        by_x += coefficients[term] * slope.x;
        by_y += coefficients[term] * slope.y;
        by_z += coefficients[term] * slope.z;
    }
    return {value, {by_x, by_y, by_z}};
}

void ShapeFunctionFinder::find(const Key& key) {
    static std::mutex mutex;
    static std::map<Key, ShapeFunctions> all;
    const auto [type, count] = key;
    const bool has_functions = has_shape_functions(type);
    if (has_functions && !known_.contains(key)) {
        const std::scoped_lock lock(mutex);
        if (!all.contains(key))
            all.try_emplace(
                key, type,
                is_plain_cell(type) ? linear_cell(type) : OSCAR_LATE("cells", vtk_ideal_cell)(type, count));
        known_[key] = &all.at(key);
    }
    last_ = has_functions ? known_[key] : nullptr;
    last_key_ = key;
}

}  // namespace oscar::geometry
