#include "formats/fields/foam/foam_mesh.hpp"

#include "base/archive.hpp"
#include "geometry/meshes/parallel_arrays.hpp"

namespace oscar::formats {
namespace {

/// Writes the points of the joined mesh, relative to the origin.
template <class Point>
void join_points(const std::vector<FoamPiece>& pieces, const std::vector<FoamPoints>& points, Vec3 origin,
                 Point* out) {
    for_each_index(pieces.size(), [&](std::size_t index) {
        const FoamPiece& piece = pieces[index];
        for_each_run_of(points[index].coordinates, 3,
                        [&](std::size_t first, const PackedArray<double>& numbers) {
                            const FoamPoints run{.coordinates = numbers};
                            for (std::size_t i = 0; i < run.size(); ++i) {
                                const std::size_t joined = piece.joined_point(first / 3 + i);
                                if (joined >= piece.first_point) out[joined] = Point(run[i] - origin);
                            }
                        });
    });
}

}  // namespace

std::shared_ptr<const FoamMesh> FoamMesh::of(const FoamStepFiles& files, Memo& memo) {
    return memo.cache("foam mesh").get(hash_of(files.topology_hash, files.points_hash), [&] {
        return FoamMesh(files, memo);
    });
}

FoamMesh::FoamMesh(const FoamStepFiles& files, Memo& memo) {
    const std::vector<FoamPoints> points = read_foam_points(files);
    Digest key = files.topology_hash;
    for (const FoamPoints& piece : points) key = hash_of(key, piece.folder, piece.size());
    std::vector<FoamPolyMesh> meshes;
    const auto read_meshes = [&]() -> const std::vector<FoamPolyMesh>& {
        if (meshes.empty()) meshes = read_foam_poly_meshes(files, points);
        return meshes;
    };
    // Where parts of a mesh slide past each other, their points coincide at some times only.
    std::vector<FoamWeld> welds;
    if (points.size() > files.regions.size()) {
        const auto rims = memo.cache("foam rims").get(key, [&] { return FoamRims::of(read_meshes()); });
        welds = find_foam_welds(files, points, *rims);
    }
    topology_key_ = hash_of(key, hash_items(welds));
    topology_ = memo.cache("foam topology").get(topology_key_, [&] {
        return FoamTopology(files, read_meshes(), number_foam_pieces(files, points, read_meshes(), welds));
    });
    meshes.clear();
    set_points(points);
}

void FoamMesh::set_points(const std::vector<FoamPoints>& points) {
    Buffer<Vec3f> joined =
        buffer_with_room<Vec3f>(topology_->point_count(), topology_->boundary.corners.size());
    join_points(topology_->pieces, points, origin_, joined.data());
    // Two corners of the box choose the origin that all the points would.
    const Bounds box = PointSet{.points = SharedArray<Vec3f>(joined, nullptr)}.bounds();
    PointSet corners;
    if (!box.empty()) corners.set_points({box.low, box.high});
    origin_ = corners.origin;
    if (origin_ != Vec3(0)) join_points(topology_->pieces, points, origin_, joined.data());
    points_ = ExtensibleArray(std::move(joined));
}

std::shared_ptr<const FoamMesh::Shown> FoamMesh::with_patches(const ShownPatches& shown) const {
    return memo_.cache("shown", FoamTopology::max_choices).get(hash_items(shown), [&] {
        const std::shared_ptr<const FoamSurface> surface = topology_->surface_of(shown);
        const Buffer<Vec3f> more = geometry::array_of(
            surface->sources.size(), [&](std::size_t i) { return points_.items()[surface->sources[i]]; });
        CellMesh mesh{{.origin = origin_, .points = points_.followed_by(more)}};
        const auto cells = topology_->cells_with(shown, mesh.points);
        mesh.cells = cells->connectivity;
        mesh.fields = {cells->parts};
        mesh.in_file = mesh.counts();
        return Shown{std::move(mesh), shown, surface};
    });
}

std::shared_ptr<const FoamFaceGeometry> FoamMesh::face_geometry(const FoamStepFiles& files,
                                                                std::size_t count) const {
    return memo_.cache("face geometry", 2).get(hash_of(count), [&] {
        const std::vector<FoamPoints> points = read_foam_points(files);
        if (!std::ranges::equal(points, topology_->pieces, {}, &FoamPoints::size, &FoamPiece::point_count))
            throw Error("this mesh changed while it was being read").hint("run the script again");
        Buffer<Vec3> joined(topology_->point_count());
        join_points(topology_->pieces, points, Vec3(0), joined.data());
        return FoamFaceGeometry(topology_->boundary, count, topology_->inside.lists(), joined);
    });
}

}  // namespace oscar::formats
