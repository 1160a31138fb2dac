#include "geometry/gradients/gauss_weights.hpp"

#include <algorithm>

namespace oscar::geometry {

[[gnu::flatten]] CellGraph::Weights GaussWeigher::finish(std::span<StencilLink> links) {
    const double scale = size_ > 0 ? dimension_ / size_ : 0;
    for (Term& term : terms_) term.weight *= scale;
    if (!normals_.empty()) {
        part_at_creases();
        allow_for_curvature();
    }
    Mat3 response(0);
    for (const Term& term : terms_) {
        if (!is_cell(term)) continue;
        response[0] += term.weight * term.offset.x;
        response[1] += term.weight * term.offset.y;
        response[2] += term.weight * term.offset.z;
    }
    const bool is_full = is_full_response(response);
    const Mat3 correction = is_full ? glm::inverse(response) : Mat3(1);
    for (std::size_t i = 0; i < links.size(); ++i)
        links[i] = i < terms_.size() ? StencilLink{terms_[i].item, correction * terms_[i].weight}
                                     : StencilLink{StencilLink::nothing, Vec3f(0)};
    return is_full ? CellGraph::Weights::corrected : CellGraph::Weights::gauss;
}

/// Beyond a sharp crease, a surface's values rise along another plane. So a cell does without that neighbour
/// if it has one on its far side.
void GaussWeigher::part_at_creases() {
    constexpr float min_cosine = 0.55F;
    const auto cosine = [&](const Term& term) {
        const bool is_surface = is_cell(term) && normals_[term.item] != Vec3f(0);
        return is_surface ? std::abs(glm::dot(normals_[cell_], normals_[term.item])) : NAN;
    };
    for (Term& term : terms_) {
        const auto stands_in = [&](const Term& other) {
            return cosine(other) >= min_cosine && glm::dot(other.weight, term.weight) < 0;
        };
        if (cosine(term) < min_cosine && std::ranges::any_of(terms_, stands_in))
            term = {StencilLink::nothing, Vec3(0), Vec3(0)};
    }
}

/// On a curved surface, neighbours lie out of a cell's plane. This changes their weights so that the field's
/// slope across that plane cancels, unless that leaves too little of the slopes along it.
void GaussWeigher::allow_for_curvature() {
    const Vec3 normal = normals_[cell_];
    Mat3 response = glm::outerProduct(normal, normal);
    Vec3 leak(0);  // what a unit slope across the plane adds to the gradient
    Vec3 lean(0);
    double squared_heights = 0;
    for (const Term& term : terms_) {
        if (!is_cell(term)) continue;
        const double height = glm::dot(term.offset, normal);
        const Vec3 along = term.offset - height * normal;
        response += glm::outerProduct(term.weight, along);
        leak += height * term.weight;
        lean += height * along;
        squared_heights += height * height;
    }
    if (glm::length(leak) < 1e-4) return;
    const double kept = glm::determinant(response - glm::outerProduct(leak, lean / squared_heights));
    if (!(kept > std::max(0.3 * glm::determinant(response), 0.1))) return;
    for (Term& term : terms_) {
        if (is_cell(term)) term.weight -= leak * glm::dot(term.offset, normal) / squared_heights;
    }
}

}  // namespace oscar::geometry
