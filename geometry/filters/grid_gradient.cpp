#include "geometry/filters/gradients.hpp"

namespace oscar::geometry {
namespace {

/// The centres of a grid's cells if all are parallelepipeds, and otherwise nothing.
std::vector<Vec3> centres_of_boxes(const CellMesh& mesh) {
    std::vector<Vec3> centres;
    centres.reserve(mesh.cells->cell_count());
    std::array<MeshIndex, 8> scratch{};
    for (std::size_t cell = 0; cell < mesh.cells->cell_count(); ++cell) {
        const std::span<const MeshIndex> corners = mesh.cells->corners_of(cell, scratch);
        const auto at = [&](std::size_t corner) { return mesh.points[corners[corner]]; };
        const auto is_parallelogram = [&](std::size_t a, std::size_t b, std::size_t c, std::size_t d) {
            return c >= corners.size() || at(b) - at(a) == at(c) - at(d);
        };
        if (!is_parallelogram(0, 1, 2, 3) || !is_parallelogram(0, 1, 5, 4) || !is_parallelogram(0, 3, 7, 4) ||
            !is_parallelogram(1, 2, 6, 5))
            return {};
        const std::size_t far = corners.size() > 2 ? corners.size() - 2 : corners.size() - 1;
        centres.push_back((Vec3(at(0)) + Vec3(at(far))) / 2.0);
    }
    return centres;
}

/// Takes the mean of the slopes to the two neighbours along each axis.
class GridDifferentiator {
public:
    GridDifferentiator(const CellMesh& mesh, const Field& field)
        : is_lattice_(mesh.cells->is_lattice), field_(field), width_(static_cast<int>(field.width())) {
        for (int axis = 0; axis < 3; ++axis) {
            const MeshIndex points = mesh.cells->grid[axis];
            counts_[axis] = field.info.on_cells ? std::max(points - 1, 1) : points;
            if (mesh.cells->is_lattice && points > 1)
                steps_[axis] = (Vec3(mesh.points[1U << static_cast<unsigned>(axis)]) - Vec3(mesh.points[0])) /
                               (points - 1.0);
        }
        strides_ = {1, counts_.x, counts_.x * counts_.y};
        if (mesh.cells->is_lattice) return;
        positions_ = field.info.on_cells ? centres_of_boxes(mesh)
                                         : std::vector<Vec3>(mesh.points.begin(), mesh.points.end());
    }

    std::vector<double> differentiate() {
        if (!is_lattice_ && positions_.empty()) return {};
        std::vector<double> gradients(std::size_t{3} * width_ * counts_.x * counts_.y * counts_.z);
        std::size_t item = 0;
        for (int z = 0; z < counts_.z; ++z) {
            for (int y = 0; y < counts_.y; ++y) {
                for (int x = 0; x < counts_.x; ++x, ++item) {
                    const std::optional<Mat3> gradient = gradient_at(item, {x, y, z});
                    if (!gradient) return {};
                    store_gradient(*gradient, item, width_, gradients);
                }
            }
        }
        return gradients;
    }

private:
    std::optional<Mat3> gradient_at(std::size_t item, const glm::ivec3& index) {
        const Vec3 own = vector_in(field_, item, width_);
        if (!std::isfinite(own.x + own.y + own.z)) return Mat3(1) * double{NAN};
        Mat3 tangents(0);
        Mat3 rises(0);
        int count = 0;
        for (int axis = 0; axis < 3; ++axis) {
            bool has_neighbour = false;
            for (const int way : {-1, 1}) {
                if (index[axis] + way < 0 || index[axis] + way >= counts_[axis]) continue;
                const std::size_t other = item + way * strides_[axis];
                const Vec3 rise = vector_in(field_, other, width_) - own;
                if (!std::isfinite(rise.x + rise.y + rise.z)) continue;
                const Vec3 step = is_lattice_ ? steps_[axis] * static_cast<double>(way)
                                              : positions_[other] - positions_[item];
                const double weight = is_lattice_ ? way : way / glm::length(step);
                tangents[count] += weight * step;
                rises[count] += weight * rise;
                has_neighbour = true;
            }
            count += has_neighbour ? 1 : 0;
        }
        tangents = completed_frame(tangents, count);
        if (tangents != last_tangents_) {
            if (is_flat_frame(tangents, glm::determinant(tangents))) return std::nullopt;
            last_tangents_ = tangents;
            inverse_ = glm::inverse(tangents);
        }
        return glm::transpose(rises * inverse_);
    }

    bool is_lattice_;
    FieldValues field_;
    int width_;
    glm::ivec3 counts_{};
    glm::ivec3 strides_{};
    Mat3 steps_{0};                ///< Only of a lattice.
    std::vector<Vec3> positions_;  ///< Of the items of any other grid.
    Mat3 last_tangents_{1};
    Mat3 inverse_{1};
};

}  // namespace

std::vector<double> gradient_on_grid(const CellMesh& mesh, const Field& field) {
    return GridDifferentiator(mesh, field).differentiate();
}

}  // namespace oscar::geometry
