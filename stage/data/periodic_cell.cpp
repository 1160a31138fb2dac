#include "stage/data/periodic_cell.hpp"

#include <cmath>

namespace oscar::inline stage {

namespace {

/// A stand-in for the length of an edge that a slab or a wire lacks, so that the edges can be inverted.
constexpr double missing_edge = 1e-30;

}  // namespace

std::optional<PeriodicCell> PeriodicCell::of_edges(const Mat3& edges) {
    PeriodicCell cell{.edges = edges};
    for (int axis = 0; axis < 3; ++axis) {
        cell.wraps[axis] = edges[axis] != Vec3(0);
        if (cell.wraps[axis]) continue;
        const Vec3 next = unit_or_zero(cell.edges[(axis + 1) % 3]);
        const Vec3 last = unit_or_zero(cell.edges[(axis + 2) % 3]);
        Vec3 across = glm::cross(next, last);
        for (int other = 0; other < 3 && across == Vec3(0); ++other)
            across = glm::cross(next + last, Mat3(1)[other]);
        cell.edges[axis] = unit_or_zero(across) * missing_edge;
    }
    return std::isnormal(glm::determinant(cell.edges)) ? std::optional(cell) : std::nullopt;
}

std::optional<PeriodicCell> PeriodicCell::of_lengths(const Vec3& lengths, const Vec3& degrees) {
    Vec3 cosines = glm::cos(glm::radians(degrees));
    for (int axis = 0; axis < 3; ++axis) {
        if (degrees[axis] == 90) cosines[axis] = 0;
    }
    const double sine = std::sqrt(1 - cosines.z * cosines.z);
    const double y = (cosines.x - cosines.y * cosines.z) / sine;
    return of_edges(Mat3(Vec3(lengths.x, 0, 0), lengths.y * Vec3(cosines.z, sine, 0),
                         lengths.z * Vec3(cosines.y, y, std::sqrt(1 - cosines.y * cosines.y - y * y))));
}

Vec3 PeriodicCell::lengths() const {
    const Vec3 all(glm::length(edges[0]), glm::length(edges[1]), glm::length(edges[2]));
    return all * glm::step(2 * missing_edge, all);
}

Vec3 PeriodicCell::angles() const {
    const auto between = [&](int a, int b) {
        return glm::degrees(
            std::atan2(glm::length(glm::cross(edges[a], edges[b])), glm::dot(edges[a], edges[b])));
    };
    return {between(1, 2), between(0, 2), between(0, 1)};
}

Bounds PeriodicCell::bounds() const {
    return Bounds{Vec3(0), Vec3(1)}.transformed(translation(corner) * Mat4(edges));
}

PeriodicBoundaries::PeriodicBoundaries(const std::optional<PeriodicCell>& cell) {
    if (!cell) return;
    edges_ = cell->edges;
    inverse_ = glm::inverse(edges_);
    wraps_ = {cell->wraps[0], cell->wraps[1], cell->wraps[2]};
}

}  // namespace oscar::inline stage
