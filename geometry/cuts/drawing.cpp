#include "geometry/cuts/drawing.hpp"

#include <algorithm>

#include "geometry/cuts/edge_choice.hpp"
#include "geometry/cuts/skin.hpp"
#include "geometry/meshes/cell_shapes.hpp"
#include "geometry/meshes/parallel_arrays.hpp"
#include "geometry/modelling/polygons.hpp"
#include "geometry/recipes/registration.hpp"
#include "geometry/recipes/shown_field.hpp"

namespace oscar::geometry {
namespace {

const Field* shown_field_of(const CellMesh& geometry) {
    const bool has_one = !geometry.fields.empty() && (geometry.fields[0].info.name == shown_values ||
                                                      geometry.fields[0].info.name == shown_categories);
    return has_one ? geometry.fields.data() : nullptr;
}

Vec3f area_of(const SharedArray<Vec3f>& points, const Triangle& corners) {
    return glm::cross(points[corners[1]] - points[corners[0]], points[corners[2]] - points[corners[0]]);
}

/// Whether any triangle of a fan faces away from the whole.
bool is_concave(const Skin& skin, const SharedArray<Vec3f>& points, std::size_t fan) {
    const auto [first, count] = skin.fans[fan];
    const auto area_at = [&](std::size_t t) { return area_of(points, skin.triangles[t]); };
    if (count == 2 && glm::dot(area_at(first), area_at(first + 1)) > 0) return false;
    Vec3 whole(0);
    for (std::size_t t = first; t < first + count; ++t) whole += area_at(t);
    for (std::size_t t = first; t < first + count; ++t) {
        if (glm::dot(Vec3(area_at(t)), whole) < -1e-4 * glm::dot(whole, whole)) return true;
    }
    return false;
}

void refill_fan(std::span<Triangle> fan, const SharedArray<Vec3f>& points) {
    std::vector<std::uint32_t> loop{fan[0][0], fan[0][1]};
    for (const Triangle& corners : fan) loop.push_back(corners[2]);
    std::vector<std::vector<Vec3>> outline(1);
    for (const std::uint32_t point : loop) outline[0].emplace_back(points[point]);
    const std::vector<Triangle> cut = fill_polygon(outline);
    for (std::size_t t = 0; t < fan.size(); ++t)
        fan[t] = {loop[cut.at(t)[0]], loop[cut[t][1]], loop[cut[t][2]]};
}

/// Triangulates concave faces again, since a fan would reach outside them.
SharedArray<Triangle> retriangulated(const Skin& skin, const SharedArray<Vec3f>& points) {
    constexpr std::size_t fans_in_block = 256;
    const Buffer<std::size_t> concave = concatenated(map_blocks(skin.fans.size(), [&](Block block) {
        std::vector<std::size_t> found;
        for (std::size_t fan = block.begin; fan < block.end; ++fan) {
            if (is_concave(skin, points, fan)) found.push_back(fan);
        }
        return found;
    }));
    if (concave.empty()) return skin.triangles;
    Buffer<Triangle> repaired =
        array_of(skin.triangles.size(), [&](std::size_t t) { return skin.triangles[t]; });
    const auto repair = [&](std::size_t i) {
        const auto [first, count] = skin.fans[concave[i]];
        refill_fan(std::span(repaired).subspan(first, count), points);
    };
    for_each_item(concave.size(), repair, fans_in_block);
    return repaired;
}

TriangleMesh bare_skin(const CellMesh& geometry, const Skin& skin) {
    TriangleMesh drawn{{geometry.origin, geometry.points}, skin.triangles};
    if (!skin.points.empty() || geometry.cells->is_lattice)
        drawn.points = array_of(skin.points.empty() ? geometry.point_count() : skin.points.size(),
                                [&](std::size_t i) { return geometry.point_at(skin.mesh_point(i)); });
    return drawn;
}

/// Adds the two ends of the line in which a plane across an axis cuts a triangle, if it does.
void add_section(const TriangleMesh& surface, const Triangle& corners, int axis, float level,
                 std::vector<Vec3f>& ends) {
    for (std::size_t i = 0; i < 3; ++i) {
        const Vec3f from = surface.points[corners[i]];
        const Vec3f to = surface.points[corners[(i + 1) % 3]];
        if ((from[axis] < level) != (to[axis] < level))
            ends.push_back(glm::mix(from, to, (level - from[axis]) / (to[axis] - from[axis])));
    }
}

/// Each half of a stick has one colour, so a long one is cut into pieces that show the values between.
ParticleSet with_short_sticks(ParticleSet drawn) {
    const auto longest = static_cast<float>(std::max(drawn.bounds().radius() / 50, 1e-30));
    std::vector<Vec3f> points = drawn.points.to_vector();
    std::vector<float> values = drawn.fields[0].values.to_vector();
    std::vector<Bond> bonds;
    for (const auto& [from, to] : *drawn.bonds) {
        const int pieces = static_cast<int>(glm::distance(points[from], points[to]) / longest) + 1;
        for (int i = 1; i < pieces; ++i) {
            const auto next = static_cast<std::uint32_t>(points.size());
            const float along = static_cast<float>(i) / static_cast<float>(pieces);
            points.push_back(glm::mix(points[from], points[to], along));
            values.push_back(glm::mix(values[from], values[to], along));
            bonds.push_back({i > 1 ? next - 1 : from, next});
        }
        bonds.push_back({pieces > 1 ? bonds.back()[1] : from, to});
    }
    drawn.points = std::move(points);
    drawn.bonds = std::move(bonds);
    drawn.fields[0].values = std::move(values);
    return drawn;
}

/// Whether each point is a cell by itself, in the same order.
bool is_point_cloud(const CellMesh& geometry) {
    const Connectivity& mesh = *geometry.cells;
    if (mesh.dimensions != 1 || mesh.is_grid() || mesh.cell_count() != geometry.points.size()) return false;
    return !any_item(mesh.cell_count(), [&](std::size_t cell) {
        std::array<MeshIndex, 8> scratch;
        const std::span<const MeshIndex> corners = mesh.corners_of(cell, scratch);
        return corners.size() != 1 || static_cast<std::size_t>(corners[0]) != cell;
    });
}

/// Gathers sticks, and the points at their ends.
class Sticks {
public:
    explicit Sticks(const CellMesh& source)
        : source_(source), new_indices_(source.point_count(), none), shown_(shown_field_of(source)) {}

    /// With values on cells, each cell has points of its own.
    std::uint32_t point(std::uint32_t own, std::uint32_t cell) {
        const bool on_cells = shown_ != nullptr && shown_->info.on_cells;
        if (new_indices_[own] != none && (!on_cells || items_[new_indices_[own]] == cell))
            return new_indices_[own];
        new_indices_[own] = static_cast<std::uint32_t>(points_.size());
        points_.push_back(own);
        items_.push_back(on_cells ? cell : own);
        return new_indices_[own];
    }
    void add(std::uint32_t from, std::uint32_t to, std::uint32_t cell) {
        bonds_.push_back({point(from, cell), point(to, cell)});
    }

    ParticleSet finish(float radius) {
        ParticleSet drawn =
            ParticleSet::of_sticks({source_.origin, source_.points_at(points_)}, std::move(bonds_), radius);
        if (shown_ != nullptr) drawn.fields = {shown_->gathered_scalars(items_, false)};
        return shown_ != nullptr && !shown_->info.on_cells && !shown_->info.is_discrete()
                   ? with_short_sticks(std::move(drawn))
                   : drawn;
    }

private:
    static constexpr std::uint32_t none = ~0U;

    const CellMesh& source_;
    std::vector<std::uint32_t> new_indices_;
    const Field* shown_;
    std::vector<std::uint32_t> points_;
    std::vector<std::uint32_t> items_;
    std::vector<Bond> bonds_;
};

}  // namespace

TriangleMesh SkinOp::apply(const CellMesh& geometry) const {
    const auto skin = skin_of(geometry);
    TriangleMesh drawn = bare_skin(geometry, *skin);
    drawn.triangles = retriangulated(*skin, drawn.points);
    if (const Field* shown = shown_field_of(geometry)) {
        const std::span<const std::uint32_t> items =
            shown->info.on_cells ? std::span(skin->cells) : std::span(skin->points);
        const bool are_the_same = items.empty() && !(shown->info.on_cells && skin->triangles.empty());
        drawn.fields = {are_the_same ? *shown : shown->gathered(items)};
    }
    return drawn;
}

ParticleSet WiresOp::apply(const CellMesh& geometry) const {
    const Field* shown = shown_field_of(geometry);
    if (is_point_cloud(geometry) && (shown == nullptr || shown->width() == 1)) {
        // Its arrays serve as they are.
        ParticleSet cloud =
            ParticleSet::of_sticks({geometry.origin, geometry.points}, {}, static_cast<float>(radius));
        if (shown != nullptr) cloud.fields.emplace_back(*shown).info.on_cells = false;
        return cloud;
    }
    const Connectivity& mesh = *geometry.cells;
    Sticks sticks(geometry);
    std::array<MeshIndex, 8> scratch{};
    for (std::uint32_t cell = 0; cell < mesh.cell_count() && (mesh.dimensions & 3U) != 0; ++cell) {
        const std::uint8_t cell_type = mesh.type_of(cell);
        if (dimension_of(cell_type) != 0 && dimension_of(cell_type) != 1) continue;
        const std::vector<MeshIndex> path = path_of_line(cell_type, mesh.corners_of(cell, scratch));
        for (const MeshIndex point : path) sticks.point(point, cell);
        for (std::size_t i = 1; i < path.size() && dimension_of(cell_type) == 1; ++i)
            sticks.add(path[i - 1], path[i], cell);
    }
    return sticks.finish(static_cast<float>(radius));
}

ParticleSet EdgesOp::apply(const CellMesh& geometry) const {
    const auto skin = skin_of(geometry);
    const TriangleMesh surface = bare_skin(geometry, *skin);
    Sticks sticks(geometry);
    for (const auto& [ends, triangle] : min_degrees ? feature_edges_of(geometry, surface, *min_degrees)
                                                    : element_edges_of(geometry, surface))
        sticks.add(skin->mesh_point(ends[0]), skin->mesh_point(ends[1]), skin->cell_of(triangle));
    return sticks.finish(static_cast<float>(radius));
}

ParticleSet SectionsOp::apply(const CellMesh& geometry) const {
    const TriangleMesh surface = bare_skin(geometry, *skin_of(geometry));
    const std::vector<bool> is_curved = curved_triangles_of(geometry, surface, crease_degrees);
    const Bounds box = surface.bounds();
    const Vec3 sides = box.high - box.low;
    std::vector<Vec3f> ends;
    for (int axis = 0; axis < 3; ++axis) {
        const int count = sides[axis] > box.radius() / 2 ? 3 : 1;
        for (int i = 1; i <= count; ++i) {
            const auto level =
                static_cast<float>(box.low[axis] - surface.origin[axis] + sides[axis] * i / (count + 1));
            for (std::size_t t = 0; t < is_curved.size(); ++t) {
                if (is_curved[t]) add_section(surface, surface.triangles[t], axis, level, ends);
            }
        }
    }
    std::vector<Bond> bonds;
    for (std::uint32_t i = 0; i < ends.size(); i += 2) {
        if (ends[i] != ends[i + 1]) bonds.push_back({i, i + 1});
    }
    return ParticleSet::of_sticks({surface.origin, std::move(ends)}, std::move(bonds),
                                  static_cast<float>(radius));
}

OSCAR_OPERATION(SkinOp);
OSCAR_OPERATION(WiresOp);
OSCAR_OPERATION(EdgesOp);
OSCAR_OPERATION(SectionsOp);

}  // namespace oscar::geometry
