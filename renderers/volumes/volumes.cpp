#include "renderers/volumes/volumes.hpp"

#include "base/archive.hpp"
#include "renderers/volumes/volume_grid.hpp"

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {

namespace {

/// No light to speak of gets through so much.
constexpr float opaque_optical_depth = 7;
constexpr double max_step_pixels = 8;
constexpr double max_fineness = 4;

glm::ivec3 point_counts(const CellMesh& mesh) {
    return {mesh.cells->grid[0], mesh.cells->grid[1], mesh.cells->grid[2]};
}

/// As columns: the three edges of a lattice's cell.
Mat3 steps_of(const CellMesh& mesh) {
    const glm::ivec3 points = point_counts(mesh);
    const auto edge = [&](int axis, std::size_t stride) {
        return (Vec3(mesh.point_at(stride * (points[axis] - 1))) - Vec3(mesh.point_at(0))) /
               (points[axis] - 1.0);
    };
    return {edge(0, 1), edge(1, points.x), edge(2, static_cast<std::size_t>(points.x) * points.y)};
}

Vec3 spacing_of(const Mat4& to_geometry) {
    return {glm::length(to_geometry[0]), glm::length(to_geometry[1]), glm::length(to_geometry[2])};
}

PlacedVolume placed(const std::shared_ptr<const VolumeGrid>& grid, const Mat4& transform,
                    const Scenery& scenery) {
    const auto scale_of = [](const Mat4& matrix) {
        return std::cbrt(std::abs(glm::determinant(Mat3(matrix))));
    };
    const Mat4 from_voxels = transform * grid->layout.to_geometry;
    const Vec3 middle = transform_point(from_voxels, (grid->box.low + grid->box.high) / 2.0);
    const double pixel = scenery.pixel_size * scenery.perspective_scale(-glm::length(middle));
    return {
        grid, glm::inverse(from_voxels), static_cast<float>(1 / scale_of(transform)),
        static_cast<float>(std::clamp(scale_of(from_voxels) / (max_step_pixels * pixel), 1.0, max_fineness))};
}

/// Adds the optical depth of a volume's bricks along rays, in steps of one brick.
void add_optical_depth(const PlacedVolume& volume, const Rays& rays, Floats& depth) {
    const GridRays inside(volume, rays);
    LaneMask are_live = inside.enter < inside.exit;
    if (none_of(are_live)) return;
    const Bricks& bricks = volume.grid->bricks;
    const Vectors direction = inside.direction * bricks.per_cell;
    const Vectors start = inside.at(inside.enter) * bricks.per_cell - Vec3f(0.5F);
    const Floats stride = 1 / sqrt(direction.dot(direction));
    const Floats length = inside.exit - inside.enter;
    const Floats units = sqrt(rays.direction.dot(rays.direction)) * volume.units;
    for (Floats gone = 0; any_of(are_live); gone += stride) {
        const Floats step = min(stride, length - gone);
        const Floats extinction = bricks.extinctions.interpolated(start + direction * (gone + 0.5F * step));
        depth += choose(are_live, extinction * step * units, 0);
        are_live = are_live && gone + stride < length && depth < opaque_optical_depth;
    }
}

}  // namespace

VolumeGrid::Layout::Layout(const CellMesh& mesh) {
    const Field& field = mesh.fields[0];
    const glm::ivec3 points = point_counts(mesh);
    const Voxels given{{field.info.on_cells ? points - 1 : points, field.values}, field.info.is_discrete()};
    // A gradient takes three items each way.
    const glm::ivec3 cuts = 1 + 2 * glm::ivec3(glm::lessThan(given.counts, glm::ivec3(3)));
    // A point's label reaches half a cell each way.
    const Vec3 margin(given.are_labels && !field.info.on_cells ? 0.5 : 0);
    voxels = given.refined(cuts);
    to_geometry = translation(Vec3(mesh.point_at(0))) * Mat4(steps_of(mesh)) * translation(-margin) *
                  scaling(1.0 / Vec3(cuts));
    domain = {margin * Vec3(cuts), (margin + Vec3(points - 1)) * Vec3(cuts)};
}

VolumeGrid::VolumeGrid(GeometryPtr shown, const Material& material, const Digest& of_key, bool has_shadows)
    : geometry(std::move(shown)),
      key(of_key),
      lighting(material.transfer_function->lighting),
      layout(geometry->as<CellMesh>()),
      table(material),
      bricks(layout.voxels, spacing_of(layout.to_geometry), table) {
    if (bricks.filled.empty()) return;
    // Interpolation spreads a brick's shadow by half its size.
    box = {glm::max((bricks.filled.low - 0.5) / Vec3(bricks.per_cell), layout.domain.low),
           glm::min((bricks.filled.high + 0.5) / Vec3(bricks.per_cell), layout.domain.high)};
    if (has_shadows && lighting != VolumeLighting::none) sky = bricks.sky_visibility();
}

GridRays::GridRays(const PlacedVolume& volume, const Rays& rays)
    : origin(glm::mat3(volume.to_voxels) * rays.origin + Vec3f(volume.to_voxels[3])),
      direction(glm::mat3(volume.to_voxels) * rays.direction),
      box_enter(-far_away),
      exit(rays.far) {
    for (int axis = 0; axis < 3; ++axis) {
        const Floats inverse = 1 / choose(abs(direction[axis]) > 1e-20F, direction[axis], 1e-20F);
        const Floats one = (static_cast<float>(volume.grid->box.low[axis]) - origin[axis]) * inverse;
        const Floats other = (static_cast<float>(volume.grid->box.high[axis]) - origin[axis]) * inverse;
        box_enter = max(box_enter, min(one, other));
        exit = min(exit, max(one, other));
    }
    enter = max(box_enter, rays.near);
    // So far off, floats cannot tell the voxels apart.
    const LaneMask are_hits = enter < exit && rays.live() && direction.l1_norm() > 1e-15F &&
                              origin.l1_norm() < 1e9F && direction.l1_norm() < 1e15F;
    enter = choose(are_hits, enter, far_away);
    exit = choose(are_hits, exit, far_away);
}

Volumes::Volumes(const Scenery& scenery, VolumeGrids& kept, bool has_shadows) {
    const auto key_of = [&](const Scenery::SceneInstance& object) {
        return hash_of(object.instance->material, has_shadows);
    };
    const auto is_for = [&](const VolumeGrid& grid, const Scenery::SceneInstance& object) {
        return grid.geometry == object.geometry && grid.key == key_of(object);
    };
    std::erase_if(kept, [&](const auto& grid) {
        return std::ranges::none_of(scenery.volumes,
                                    [&](const auto& object) { return is_for(*grid, object); });
    });
    for (const Scenery::SceneInstance& object : scenery.volumes) {
        if (!std::isnormal(glm::determinant(steps_of(object.geometry->as<CellMesh>())))) continue;
        auto found = std::ranges::find_if(kept, [&](const auto& grid) { return is_for(*grid, object); });
        if (found == kept.end())
            found = kept.insert(found,
                                std::make_shared<const VolumeGrid>(object.geometry, object.instance->material,
                                                                   key_of(object), has_shadows));
        const VolumeGrid& grid = **found;
        if (grid.box.empty()) continue;
        all_.push_back(placed(*found, object.transform, scenery));
        cast_shadows_ = cast_shadows_ || !grid.sky.empty();
    }
}

Floats Volumes::transmittance(const Rays& rays) const {
    if (!cast_shadows_) return 1;
    Floats depth = 0;
    for (const PlacedVolume& volume : all_) {
        if (volume.grid->lighting != VolumeLighting::none) add_optical_depth(volume, rays, depth);
    }
    return transmittance_of(depth);
}

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
