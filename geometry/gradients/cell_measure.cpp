#include "geometry/gradients/cell_measure.hpp"

namespace oscar::geometry {
namespace {

/// Turns the faces of a solid outwards. Files may wind those of a polyhedron either way.
void turn_outwards(std::span<AreaElement> faces, const Vec3& inside) {
    Vec3 gap(0);
    double area = 0;
    double volume = 0;
    double unsigned_volume = 0;
    for (const AreaElement& face : faces) {
        gap += face.area;
        area += glm::dot(face.area, face.area);
        volume += glm::dot(face.area, face.centre - inside);
        unsigned_volume += std::abs(glm::dot(face.area, face.centre - inside));
    }
    if (volume == unsigned_volume) return;
    // Faces that are wound alike close up. Only then can a concave cell be told from one that is wound at
    // random.
    const bool are_alike = glm::dot(gap, gap) < 1e-12 * area && std::abs(volume) > 0.5 * unsigned_volume;
    for (AreaElement& face : faces)
        face.area *= (are_alike ? volume : glm::dot(face.area, face.centre - inside)) < 0 ? -1 : 1;
}

}  // namespace

std::size_t CellMeasure::side_count(std::size_t cell) {
    if (const std::uint8_t type = cells_.type_of(cell); dimension_of(type) == 3 && type != polyhedron_cell)
        return shapes_.of(type, cells_.corners_of(cell, scratch_).size()).faces.size();
    std::size_t count = 0;
    for_each_side(cell, [&](std::span<const MeshIndex> /*corners*/) { ++count; });
    return count;
}

inline AreaElement CellMeasure::element_of(std::span<const MeshIndex> corners) {
    const auto at = [&](std::size_t corner) { return Vec3(mesh_.point_at(corners[corner])); };
    if (corners.size() == 4) return AreaElement::of_quad(at(0), at(1), at(2), at(3));
    if (corners.size() == 3) return AreaElement::of_triangle(at(0), at(1), at(2));
    positions_.resize(corners.size());
    for (std::size_t i = 0; i < corners.size(); ++i) positions_[i] = at(i);
    return AreaElement::of(positions_);
}

/// Most bricks of most meshes are parallelepipeds but for rounding, and those take a fifth of the work.
inline bool CellMeasure::measure_if_parallelepiped(std::span<const MeshIndex> corners) {
    std::array<Vec3f, 8> at;
    for (std::size_t i = 0; i < at.size(); ++i) at[i] = mesh_.point_at(corners[i]);
    const std::array edges{at[1] - at[0], at[3] - at[0], at[4] - at[0]};
    const Vec3f twist = glm::abs(at[2] - at[3] - edges[0]) + glm::abs(at[5] - at[4] - edges[0]) +
                        glm::abs(at[6] - at[7] - edges[0]) + glm::abs(at[7] - at[4] - edges[1]);
    const Vec3f slack = 0x1p-22F * (glm::abs(at[0]) + glm::abs(at[6]));
    if (!(twist.x <= slack.x && twist.y <= slack.y && twist.z <= slack.z)) return false;
    if (brick_sides_.empty()) {
        const CellPattern& brick = shapes_.of(hexahedron_cell, at.size());
        for (const CellPattern::Face& face : brick.faces) {
            const Vec3 facing = brick.nodes[face.corners[0]] + brick.nodes[face.corners[2]] - 1.0;
            const int axis = facing.x != 0 ? 0 : (facing.y != 0 ? 1 : 2);
            brick_sides_.emplace_back(axis, facing[axis]);
        }
    }
    const Mat3 frame(edges[0], edges[1], edges[2]);
    const Mat3 areas = cofactors_of(frame);
    const double volume = glm::dot(frame[0], areas[0]);
    size = std::abs(volume);
    centre = mean_of(corners);
    sides.resize(brick_sides_.size());
    for (std::size_t i = 0; i < sides.size(); ++i) {
        const auto [axis, sign] = brick_sides_[i];
        sides[i] = {centre + frame[axis] * (sign / 2), areas[axis] * (volume < 0 ? -sign : sign)};
    }
    return true;
}

[[gnu::flatten]] void CellMeasure::measure(std::size_t cell) {
    if (cells_.type_of(cell) == hexahedron_cell &&
        measure_if_parallelepiped(cells_.corners_of(cell, scratch_)))
        return;
    sides.clear();
    size = 0;
    normal = Vec3(0);
    if (is_patch(cell)) {
        centre = sides.emplace_back(element_of(outline_of(cell))).centre;
        return;
    }
    if (dimension_ == 2) normal = unit_or_zero(element_of(outline_of(cell)).area);
    Vec3 inside(0);
    for_each_side(cell, [&](std::span<const MeshIndex> corners) {
        AreaElement side = element_of(corners);
        if (dimension_ == 2) side.area = glm::cross(positions_[1] - positions_[0], normal);
        inside += side.centre;
        sides.push_back(side);
    });
    inside *= 1 / static_cast<double>(sides.size());
    if (dimension_ == 3) turn_outwards(sides, inside);
    add_cones(inside);
    steady_centre(cell);
}

/// The cell is a cone on each of its sides.
void CellMeasure::add_cones(const Vec3& inside) {
    Vec3 moment(0);
    double sum = 0;
    for (AreaElement& side : sides) {
        if (dimension_ == 1) side.area = unit_or_zero(side.centre - inside);
        const double cone = glm::dot(side.area, side.centre - inside);
        sum += cone;
        moment += cone * (side.centre - inside);
    }
    size = sum / dimension_;
    centre = sum > 0 ? inside + moment * (dimension_ / ((dimension_ + 1) * sum)) : inside;
}

/// Rounding the corners of a thin cell tapers it, which moves its centroid along it by much of its thickness.
/// So a centroid that may be the mean of the corners but for rounding is that.
void CellMeasure::steady_centre(std::size_t cell) {
    const std::span<const MeshIndex> corners = cells_.corners_of(cell, scratch_);
    const Vec3 mean = mean_of(corners);
    double doubt = 0;  // in the cell's size
    for (const AreaElement& side : sides) doubt += glm::dot(glm::abs(side.area), glm::abs(side.centre));
    const double length = glm::distance(Vec3(mesh_.point_at(corners[0])), mean);
    if (glm::distance(centre, mean) * size < 0x1p-24 * doubt * length) centre = mean;
}

}  // namespace oscar::geometry
