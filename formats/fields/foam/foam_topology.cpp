#include "formats/fields/foam/foam_topology.hpp"

#include "base/text.hpp"
#include "geometry/meshes/connectivity_builder.hpp"
#include "geometry/meshes/join_meshes.hpp"

namespace oscar::formats {
namespace {

/// The patches may add a cell for each of their faces, and a point for each of their corners.
std::vector<FoamPiece> if_indexable(std::vector<FoamPiece> pieces, const std::vector<FoamPolyMesh>& meshes) {
    std::size_t cells = 0;
    std::size_t points = 0;
    for (const FoamPolyMesh& mesh : meshes) {
        const std::size_t inner = mesh.neighbour.cells.size();
        cells += mesh.cell_count + mesh.face_count() - inner;
        points += mesh.point_count +
                  (inner < mesh.face_count() ? mesh.face_points.size() - mesh.face(inner).begin : 0);
    }
    if (std::max(cells, points) > INT32_MAX)
        throw Error(
            "a mesh may have two billion points, and as many cells, at most, with those of its patches");
    return pieces;
}

/// For each point of the inside and of the surface, that of the inside.
std::vector<MeshIndex> inner_points_with(const FoamSurface& surface) {
    std::vector<MeshIndex> points(surface.sources.empty() ? 0 : surface.first_point + surface.sources.size());
    for_each_item(points.size(), [&](std::size_t i) {
        points[i] =
            static_cast<MeshIndex>(i < surface.first_point ? i : surface.sources[i - surface.first_point]);
    });
    return points;
}

}  // namespace

FoamTopology::FoamTopology(const FoamStepFiles& files, const std::vector<FoamPolyMesh>& meshes,
                           std::vector<FoamPiece> numbered)
    : pieces(if_indexable(std::move(numbered), meshes)),
      boundary(files, meshes, pieces),
      inside(join_foam_cells(meshes, pieces, boundary.owners.size(), boundary.corners.size())) {
    make_walls();
    name_parts(files);
}

void FoamTopology::make_walls() {
    FoamSurface surface(0, 0);
    surface.add(boundary, 0, boundary.wall_count);
    wall_points = std::move(surface.sources);
    walls.points = std::vector(wall_points.size(), Vec3f(0));
    geometry::set_shared_cells(walls, {.types = std::move(surface.types),
                                       .offsets = std::move(surface.offsets),
                                       .corners = std::move(surface.corners)});
}

void FoamTopology::name_parts(const FoamStepFiles& files) {
    std::map<std::string, float> indices;
    const auto index_of = [&](const std::string& name) {
        const auto [found, is_new] = indices.try_emplace(name, static_cast<float>(part_names_.size()));
        if (is_new) part_names_.push_back(name);
        return found->second;
    };
    std::vector<float> parts_of_regions;
    for (const std::string& region : files.regions) {
        parts_of_regions.push_back(index_of(region.empty() ? "internalMesh" : as_utf8(region)));
        for (const FoamBoundary::Patch& patch : boundary.patches) {
            if (patch.region + 1 == parts_of_regions.size())
                parts_of_patches_.push_back(index_of(patch.name));
        }
    }
    Buffer<float> parts = buffer_with_room<float>(cell_count(), boundary.owners.size());
    for_each_index(pieces.size(), [&](std::size_t i) {
        for_each_block(pieces[i].cell_count, [&](Block block) {
            std::fill_n(&parts[pieces[i].first_cell + block.begin], block.size(),
                        parts_of_regions[pieces[i].region]);
        });
    });
    parts_of_cells_ = ExtensibleArray(std::move(parts));
}

Field FoamTopology::parts_with(const ShownPatches& shown) const {
    std::vector<float> more;
    for (std::size_t i = 0; i < shown.size(); ++i) {
        if (shown[i] != 0)
            more.insert(more.end(), boundary.patches[i].end - boundary.patches[i].begin,
                        parts_of_patches_[i]);
    }
    Field parts = Field::of(geometry::part_field, parts_of_cells_.followed_by(more), 1, true);
    parts.info.categories = part_names_;
    return parts;
}

std::shared_ptr<const FoamSurface> FoamTopology::surface_of(const ShownPatches& shown) const {
    return memo_.cache("surface", max_choices).get(hash_items(shown), [&] {
        FoamSurface surface(point_count(), inside.corners.items().size());
        for (std::size_t i = 0; i < shown.size(); ++i) {
            if (shown[i] != 0) surface.add(boundary, boundary.patches[i].begin, boundary.patches[i].end);
        }
        return surface;
    });
}

std::shared_ptr<const FoamTopology::Cells> FoamTopology::cells_with(const ShownPatches& shown,
                                                                    const SharedArray<Vec3f>& points) const {
    return memo_.cache("cells", max_choices).get(hash_items(shown), [&] {
        const std::shared_ptr<const FoamSurface> surface = surface_of(shown);
        const std::vector<MeshOffset> no_polyhedra(inside.faces.empty() ? 0 : surface->types.size(), -1);
        CellMesh mesh{{.points = points}};
        geometry::set_shared_cells(
            mesh,
            {.types = inside.types.followed_by(surface->types),
             .offsets = inside.offsets.followed_by(std::span(surface->offsets).subspan(1)),
             .corners = inside.corners.followed_by(surface->corners),
             .face_offsets = inside.face_offsets.followed_by(no_polyhedra),
             .faces = inside.faces},
            inner_points_with(*surface));
        return Cells{mesh.cells, parts_with(shown)};
    });
}

std::size_t FoamTopology::bytes() const {
    // The lists of the cells are counted with each choice of patches.
    std::size_t indices = boundary.corners.size() + 3 * boundary.owners.size() + 4 * wall_points.size();
    for (const FoamPiece& piece : pieces) indices += piece.joined_points.size();
    return indices * sizeof(MeshIndex) + walls.cells->bytes();
}

}  // namespace oscar::formats
