#include "renderers/volumes/lattice.hpp"

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {

namespace {

Voxels refined_along(const Voxels& coarse, int axis, int factor) {
    Voxels fine = coarse;
    fine.counts[axis] += coarse.cells()[axis] * (factor - 1);
    const std::size_t stride = std::array{std::size_t{1}, coarse.row(), coarse.slice()}[axis];
    Buffer<float> values(fine.slice() * fine.counts.z);
    float* to = values.data();
    for (std::size_t first = 0; first < coarse.items.size(); first += stride * coarse.counts[axis]) {
        for (int i = 0; i < fine.counts[axis]; ++i, to += stride) {
            const float* from = coarse.items.data() + first + i / factor * stride;
            const float fraction = static_cast<float>(i % factor) / static_cast<float>(factor);
            const bool is_copy = coarse.are_labels || fraction == 0;
            for (std::size_t j = 0; j < stride; ++j)
                to[j] = is_copy ? from[j] : from[j] + (from[j + stride] - from[j]) * fraction;
        }
    }
    fine.items = std::move(values);
    return fine;
}

}  // namespace

Voxels Voxels::refined(const glm::ivec3& factors) const {
    Voxels fine = *this;
    for (int axis = 0; axis < 3; ++axis) {
        if (factors[axis] > 1) fine = refined_along(fine, axis, factors[axis]);
    }
    return fine;
}

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
