#include "geometry/proximity/placement.hpp"

#include "geometry/meshes/principal_axes.hpp"

namespace oscar::geometry {
namespace {

Vec3 column_lengths(const Mat3& matrix) {
    return {glm::length(matrix[0]), glm::length(matrix[1]), glm::length(matrix[2])};
}

bool has_square_columns(const Mat3& matrix, const Vec3& lengths) {
    const auto are_square = [&](int a, int b) {
        return lengths[a] > 0 && std::abs(glm::dot(matrix[a], matrix[b])) <= 1e-12 * lengths[a] * lengths[b];
    };
    return are_square(0, 1) && are_square(1, 2) && are_square(2, 0);
}

}  // namespace

Placement::Placement(const Mat4& transform) : origin(transform[3]), scales(column_lengths(Mat3(transform))) {
    const Mat3 linear(transform);
    if (has_square_columns(linear, scales)) {
        for (int axis = 0; axis < 3; ++axis) axes[axis] = linear[axis] * (1 / scales[axis]);
        return;
    }
    // A singular value decomposition. Where the shape is flattened, any axis at right angles will do.
    const Mat3 images = linear * principal_axes(glm::transpose(linear) * linear).axes;
    scales = column_lengths(images);
    if (scales.x > 0) axes[0] = images[0] / scales.x;
    axes[1] = scales.y > 1e-9 * scales.x ? glm::normalize(images[1] - axes[0] * glm::dot(images[1], axes[0]))
                                         : perpendicular(axes[0]);
    axes[2] = glm::cross(axes[0], axes[1]);
    shear = std::make_unique<Mat3>(glm::transpose(axes) * linear);
}

}  // namespace oscar::geometry
