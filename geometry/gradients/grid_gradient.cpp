#include <atomic>

#include "geometry/gradients/gradients.hpp"
#include "geometry/meshes/cell_loops.hpp"
#include "geometry/meshes/local_frames.hpp"

namespace oscar::geometry {
namespace {

bool has_only_parallelepipeds(const CellMesh& mesh) {
    std::atomic<bool> are_all = true;
    for_each_cell(*mesh.cells, [&](std::size_t /*cell*/, CornerList corners) {
        if (!are_all.load(std::memory_order_relaxed)) return;
        const auto at = [&](std::size_t corner) { return mesh.points[corners[corner]]; };
        const auto is_parallelogram = [&](std::size_t a, std::size_t b, std::size_t c, std::size_t d) {
            return c >= corners.size() || at(b) - at(a) == at(c) - at(d);
        };
        if (!is_parallelogram(0, 1, 2, 3) || !is_parallelogram(0, 1, 5, 4) || !is_parallelogram(0, 3, 7, 4) ||
            !is_parallelogram(1, 2, 6, 5))
            are_all = false;
    });
    return are_all;
}

/// Takes the mean of the slopes to the two neighbours along each axis. It goes through items in their order.
class GridDifferentiator {
public:
    GridDifferentiator(const CellMesh& mesh, const Field& field, std::size_t first)
        : points_(mesh.points), is_lattice_(mesh.cells->is_lattice), field_(field), width_(field.width()) {
        std::ptrdiff_t stride = 1;
        std::ptrdiff_t point_stride = 1;
        for (int axis = 0; axis < 3; ++axis) {
            const MeshIndex points = mesh.cells->grid[axis];
            counts_[axis] = field.info.on_cells ? std::max(points - 1, 1) : points;
            index_[axis] = static_cast<int>(first / stride % counts_[axis]);
            if (is_lattice_ && points > 1)
                steps_[axis] =
                    (Vec3(points_[1U << static_cast<unsigned>(axis)]) - Vec3(points_[0])) / (points - 1.0);
            if (counts_[axis] < points) diagonal_ += point_stride;
            strides_[axis] = std::exchange(stride, stride * counts_[axis]);
            point_strides_[axis] = std::exchange(point_stride, point_stride * points);
        }
    }

    Mat3 next_gradient(std::size_t item) {
        const Mat3 gradient = gradient_at(item);
        for (int axis = 0; axis < 3 && ++index_[axis] == counts_[axis]; ++axis) index_[axis] = 0;
        return gradient;
    }

    bool has_met_flat_frame = false;

private:
    /// From the present item to its neighbour.
    Vec3 step_along(int axis, int way) const {
        const auto centre = [&](std::ptrdiff_t corner) {
            return (Vec3(points_[corner]) + Vec3(points_[corner + diagonal_])) * 0.5;
        };
        const std::ptrdiff_t own = index_.x + index_.y * point_strides_[1] + index_.z * point_strides_[2];
        return centre(own + way * point_strides_[axis]) - centre(own);
    }

    Mat3 gradient_at(std::size_t item) {
        const Vec3 own = vector_in(field_, item, width_);
        if (!is_finite_vector(own)) return no_gradient();
        Mat3 tangents(0);
        Mat3 rises(0);
        int count = 0;
        for (int axis = 0; axis < 3; ++axis) {
            bool has_neighbour = false;
            Vec3 tangent(0);
            Vec3 sum(0);
            for (const int way : {-1, 1}) {
                if (index_[axis] + way < 0 || index_[axis] + way >= counts_[axis]) continue;
                const Vec3 rise = vector_in(field_, item + way * strides_[axis], width_) - own;
                if (!is_finite_vector(rise)) continue;
                const Vec3 step =
                    is_lattice_ ? steps_[axis] * static_cast<double>(way) : step_along(axis, way);
                const double weight = is_lattice_ ? way : way / glm::length(step);
                tangent += weight * step;
                sum += weight * rise;
                has_neighbour = true;
            }
            tangents[count] = tangent;
            rises[count] = sum;
            count += has_neighbour ? 1 : 0;
        }
        if (count < 3) tangents = completed_frame(tangents, count);
        if (tangents != last_tangents_) {
            has_met_flat_frame = has_met_flat_frame || is_flat_frame(tangents, glm::determinant(tangents));
            last_tangents_ = tangents;
            inverse_ = glm::inverse(tangents);
        }
        return has_met_flat_frame ? no_gradient() : glm::transpose(rises * inverse_);
    }

    std::span<const Vec3f> points_;
    bool is_lattice_;
    FieldValues field_;
    std::size_t width_;
    glm::ivec3 counts_{};
    glm::ivec3 index_{};
    std::array<std::ptrdiff_t, 3> strides_{};
    std::array<std::ptrdiff_t, 3> point_strides_{};
    std::ptrdiff_t diagonal_ = 0;  ///< From a cell's first corner to its furthest. It is 0 for points.
    Mat3 steps_{0};                ///< Only of a lattice.
    Mat3 last_tangents_{1};
    Mat3 inverse_{1};
};

}  // namespace

bool gradient_on_grid(const CellMesh& mesh, const Field& field, DerivativeWriter& writer) {
    if (field.info.on_cells && !mesh.cells->is_lattice && !has_only_parallelepipeds(mesh)) return false;
    std::atomic<bool> is_sound = true;
    for_each_block(field.item_count(), [&](Block block) {
        GridDifferentiator grid(mesh, field, block.begin);
        writer.write_block(block, [&](std::size_t item) { return grid.next_gradient(item); });
        if (grid.has_met_flat_frame) is_sound = false;
    });
    return is_sound;
}

}  // namespace oscar::geometry
