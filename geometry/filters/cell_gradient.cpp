#include <algorithm>

#include "geometry/filters/boundary_values.hpp"
#include "geometry/filters/gradients.hpp"

namespace oscar::geometry {
namespace {

/// A cell's gradients G solve `response * G = sums`. `sums` is Gauss's gradient, with a column for each
/// component, and `response` is what that makes of a linear field. Where Gauss's gradient is exact, as on a
/// mesh of boxes, `response` is the identity. Its eigenvalues do not depend on how a mesh is stretched, and a
/// direction in which the cell has no neighbour has one near 0.
struct GaussSums {
    Mat3 response{0};
    Mat3 sums{0};

    /// Changes `gradient` only along the directions that the neighbours tell of, and returns how many they
    /// are.
    int solve(Mat3& gradient) const {
        constexpr double min_determinant = 0.03;
        if (glm::determinant(response) > min_determinant) {
            gradient = glm::inverse(response) * sums;
            return 3;
        }
        // Iterated Tikhonov regularisation.
        constexpr double cutoff = 0.05;
        const Mat3 damped = glm::inverse(response * response + Mat3(cutoff * cutoff)) * response;
        const Mat3 known = damped * response;
        const double rank = known[0][0] + known[1][1] + known[2][2];
        if (!std::isfinite(rank)) return 0;
        const Mat3 start = damped * sums;
        for (int i = 0; i < 4; ++i) gradient += start - known * gradient;
        return static_cast<int>(std::clamp(rank + 0.15, 0.0, 2.0));
    }
};

class CellDifferentiator {
public:
    /// `values` has those of all the graph's items.
    CellDifferentiator(const CellGraph& graph, std::vector<double> values, int width)
        : graph_(graph),
          values_(std::move(values)),
          width_(width),
          ranks_(graph.starts.size() - 1, no_gradient),
          gradients_(3 * width * ranks_.size(), NAN) {}

    std::vector<double> differentiate(const Connectivity& mesh) {
        const int dimension = highest_dimension(mesh);
        for (std::size_t cell = 0; cell < ranks_.size(); ++cell) {
            if (dimension_of(mesh.type_of(cell)) == dimension && is_finite(value_of(cell)))
                ranks_[cell] = static_cast<std::int8_t>(solve(cell, Mat3(0)));
        }
        for (int rank = 3; rank > 0; --rank) spread_from(rank);
        for (std::size_t cell = 0; cell < graph_.wholes.size(); ++cell)
            store_gradient(gradient_of(graph_.wholes[cell]), cell, width_, gradients_);
        return std::move(gradients_);
    }

private:
    static constexpr std::int8_t no_gradient = -1;

    static bool is_finite(const Vec3& value) { return std::isfinite(value.x + value.y + value.z); }

    Vec3 value_of(std::size_t item) const {
        const double* own = &values_[item * width_];
        return width_ == 1 ? Vec3(own[0], 0, 0) : Vec3(own[0], own[1], own[2]);
    }

    Mat3 gradient_of(std::size_t cell) const {
        Mat3 gradient(0);
        for (int c = 0; c < width_; ++c) std::copy_n(&gradients_[3 * (cell * width_ + c)], 3, &gradient[c].x);
        return gradient;
    }

    int solve(std::size_t cell, Mat3 gradient) {
        GaussSums gauss;
        const Vec3 own = value_of(cell);
        for (const auto& [item, weight] : graph_.links_of(cell)) {
            const Vec3 rise = value_of(item) - own;
            if (!is_finite(rise)) continue;
            gauss.response += glm::outerProduct(Vec3(weight), graph_.centres[item] - graph_.centres[cell]);
            gauss.sums += glm::outerProduct(Vec3(weight), rise);
        }
        const int rank = gauss.solve(gradient);
        store_gradient(gradient, cell, width_, gradients_);
        return rank;
    }

    /// The mean gradient of a cell's neighbours that have this rank, if any has.
    std::optional<Mat3> gradient_around(std::size_t cell, int rank) const {
        Mat3 sum(0);
        double count = 0;
        for (const CellGraph::Link& link : graph_.links_of(cell)) {
            if (link.item >= std::ssize(ranks_) || ranks_[link.item] != rank) continue;
            sum += gradient_of(link.item);
            ++count;
        }
        return count > 0 ? std::optional(sum / count) : std::nullopt;
    }

    /// A cell with too few neighbours, as in a corner, takes what it lacks from those that know more. That
    /// goes only a few cells far, since it says little of the far end of a thin fin.
    void spread_from(int rank) {
        constexpr int max_rings = 8;
        if (std::ranges::find(ranks_, rank) == ranks_.end()) return;
        std::vector<std::size_t> lacking;
        for (std::size_t cell = 0; cell < ranks_.size(); ++cell) {
            if (ranks_[cell] != no_gradient && ranks_[cell] < rank) lacking.push_back(cell);
        }
        for (int ring = 0; ring < max_rings; ++ring) {
            std::vector<std::size_t> reached;
            for (const std::size_t cell : lacking) {
                const std::optional<Mat3> around = gradient_around(cell, rank);
                if (!around) continue;
                solve(cell, *around);
                reached.push_back(cell);
            }
            if (reached.empty()) return;
            for (const std::size_t cell : reached) ranks_[cell] = static_cast<std::int8_t>(rank);
            std::erase_if(lacking, [&](std::size_t cell) { return ranks_[cell] == rank; });
        }
    }

    const CellGraph& graph_;
    std::vector<double> values_;
    int width_;
    std::vector<std::int8_t> ranks_;  ///< In how many directions each cell's gradient is known.
    std::vector<double> gradients_;
};

}  // namespace

std::vector<double> gradient_on_cells(const CellMesh& mesh, const Field& field, const Field* at_points) {
    const auto graph = cell_graph_of(mesh, field);
    std::vector<double> values = doubles_of(field);
    if (at_points != nullptr && std::has_single_bit(mesh.cells->dimensions)) {
        const std::vector<double> outer = boundary_values(mesh, *graph, field, *at_points);
        values.insert(values.end(), outer.begin(), outer.end());
    }
    values.resize(graph->centres.size() * field.width(), NAN);
    return CellDifferentiator(*graph, std::move(values), static_cast<int>(field.width()))
        .differentiate(*mesh.cells);
}

}  // namespace oscar::geometry
