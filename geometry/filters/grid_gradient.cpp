#include "geometry/filters/gradients.hpp"

namespace oscar::geometry {
namespace {

/// Takes the mean of the slopes to the two neighbours along each axis.
class GridDifferentiator {
public:
    GridDifferentiator(const CellMesh& mesh, const Field& field)
        : mesh_(mesh), field_(field), width_(static_cast<int>(field.width())) {
        for (int axis = 0; axis < 3; ++axis) {
            const MeshIndex points = mesh.cells->grid[axis];
            counts_[axis] = field.info.on_cells ? std::max(points - 1, 1) : points;
            if (mesh.cells->is_lattice && points > 1)
                steps_[axis] = (Vec3(mesh.points[1U << static_cast<unsigned>(axis)]) - Vec3(mesh.points[0])) /
                               (points - 1.0);
        }
        strides_ = {1, counts_.x, counts_.x * counts_.y};
    }

    std::vector<double> differentiate() const {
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
    std::optional<Mat3> gradient_at(std::size_t item, const glm::ivec3& index) const {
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
                const bool is_even = mesh_.cells->is_lattice;
                const Vec3 step = is_even ? steps_[axis] * static_cast<double>(way)
                                          : Vec3(mesh_.points[other]) - Vec3(mesh_.points[item]);
                const double weight = is_even ? way : way / glm::length(step);
                tangents[count] += weight * step;
                rises[count] += weight * rise;
                has_neighbour = true;
            }
            count += has_neighbour ? 1 : 0;
        }
        tangents = completed_frame(tangents, count);
        if (is_flat_frame(tangents, glm::determinant(tangents))) return std::nullopt;
        return glm::transpose(rises * glm::inverse(tangents));
    }

    const CellMesh& mesh_;
    FieldValues field_;
    int width_;
    glm::ivec3 counts_{};
    glm::ivec3 strides_{};
    Mat3 steps_{0};  ///< Only of a lattice.
};

}  // namespace

std::vector<double> gradient_on_grid(const CellMesh& mesh, const Field& field) {
    return GridDifferentiator(mesh, field).differentiate();
}

}  // namespace oscar::geometry
