#include "formats/fields/foam/foam_pieces.hpp"

#include <algorithm>
#include <numeric>

#include "geometry/meshes/index_table.hpp"
#include "geometry/meshes/parallel_arrays.hpp"
#include "geometry/meshes/point_index.hpp"

namespace oscar::formats {
namespace {

std::vector<MeshIndex> rim_of(const FoamPolyMesh& mesh) {
    std::vector<char> is_on_rim(mesh.point_count);
    for (const FoamPatch& patch : mesh.patches) {
        // These have all the points of a flat mesh, and nothing beyond them.
        if (patch.type == "empty" || patch.type == "wedge") continue;
        for (std::size_t index = patch.start; index < patch.start + patch.size; ++index) {
            const FoamPolyMesh::Face face = mesh.face(index);
            for (std::size_t i = 0; i < face.size; ++i) is_on_rim[mesh.point_at(face.begin + i)] = 1;
        }
    }
    std::vector<MeshIndex> rim;
    for (MeshIndex point = 0; point < std::ssize(is_on_rim); ++point) {
        if (is_on_rim[point] != 0) rim.push_back(point);
    }
    return rim;
}

struct RimPoint {
    Vec3f position;  ///< From the region's first point. It is never NaN, so it equals itself.
    MeshIndex piece;
    MeshIndex point;
};

/// The points on the rims of the pieces from `begin` up to `end`.
Buffer<RimPoint> rim_points(const std::vector<FoamPoints>& points, const FoamRims& rims, std::size_t begin,
                            std::size_t end) {
    std::vector<std::size_t> starts;
    for (std::size_t piece = begin; piece < end; ++piece) starts.push_back(rims.points[piece].size());
    Buffer<RimPoint> all(geometry::sizes_to_starts(starts));
    if (all.empty()) return all;
    const Vec3 origin = (*std::find_if(&points[begin], points.data() + end,
                                       [](const FoamPoints& own) { return own.size() > 0; }))[0];
    for_each_index(end - begin, [&](std::size_t i) {
        std::size_t at = starts[i];
        for (const MeshIndex point : rims.points[begin + i]) {
            const Vec3f position(points[begin + i][point] - origin);
            all[at++] = {glm::any(glm::isnan(position)) ? Vec3f(INFINITY) : position,
                         static_cast<MeshIndex>(begin + i), point};
        }
    });
    return all;
}

void add_welds(const Buffer<RimPoint>& rims, std::vector<FoamWeld>& welds) {
    const auto hash_at = [&](std::size_t i) { return geometry::PointHash()(rims[i].position); };
    const auto is_at = [&](std::size_t i) {
        return [&rims, i](MeshIndex other) { return rims[other].position == rims[i].position; };
    };
    geometry::IndexTable table(rims.size());
    for_each_item(rims.size(),
                  [&](std::size_t i) { table.add(hash_at(i), static_cast<MeshIndex>(i), is_at(i)); });
    const auto welds_in = [&](Block block) {
        std::vector<FoamWeld> own;
        for (std::size_t i = block.begin; i < block.end; ++i) {
            const RimPoint& first = rims[table.find(hash_at(i), is_at(i))];
            // Coincident points within one piece are the two sides of a baffle.
            if (first.piece != rims[i].piece)
                own.push_back({rims[i].piece, rims[i].point, first.piece, first.point});
        }
        return own;
    };
    for (const std::vector<FoamWeld>& own : map_blocks(rims.size(), welds_in))
        welds.insert(welds.end(), own.begin(), own.end());
}

std::span<const FoamWeld> welds_of(const std::vector<FoamWeld>& welds, std::size_t piece) {
    return std::ranges::equal_range(welds, static_cast<MeshIndex>(piece), {}, &FoamWeld::piece);
}

/// Leaves the welded points unset.
void number_own_points(FoamPiece& piece, std::span<const FoamWeld> welds) {
    if (welds.empty()) return;
    piece.joined_points.resize(piece.point_count);
    auto next = static_cast<MeshIndex>(piece.first_point);
    for (MeshIndex point = 0; point < std::ssize(piece.joined_points); ++point) {
        if (!welds.empty() && welds[0].point == point) {
            welds = welds.subspan(1);
        } else {
            piece.joined_points[point] = next++;
        }
    }
}

}  // namespace

FoamRims FoamRims::of(const std::vector<FoamPolyMesh>& meshes) {
    return {map_blocks(meshes.size(), [&](Block block) { return rim_of(meshes[block.number]); }, 1)};
}

std::size_t FoamRims::bytes() const {
    return std::accumulate(
        points.begin(), points.end(), std::size_t{0},
        [](std::size_t sum, const auto& own) { return sum + own.size() * sizeof(MeshIndex); });
}

std::vector<FoamWeld> find_foam_welds(const FoamStepFiles& files, const std::vector<FoamPoints>& points,
                                      const FoamRims& rims) {
    const auto region_of = [&](const FoamPoints& piece) { return files.folders[piece.folder].region; };
    std::vector<FoamWeld> welds;
    for (std::size_t region = 0; region < files.regions.size(); ++region) {
        const auto own = std::ranges::equal_range(points, region, {}, region_of);
        add_welds(rim_points(points, rims, own.begin() - points.begin(), own.end() - points.begin()), welds);
    }
    return welds;
}

std::vector<FoamPiece> number_foam_pieces(const FoamStepFiles& files, const std::vector<FoamPoints>& points,
                                          const std::vector<FoamPolyMesh>& meshes,
                                          const std::vector<FoamWeld>& welds) {
    std::vector<FoamPiece> pieces;
    for (std::size_t i = 0; i < meshes.size(); ++i) {
        const std::size_t first_point = i > 0 ? pieces.back().end_point : 0;
        pieces.push_back({.folder = points[i].folder,
                          .region = files.folders[points[i].folder].region,
                          .first_cell = i > 0 ? pieces.back().first_cell + pieces.back().cell_count : 0,
                          .cell_count = meshes[i].cell_count,
                          .point_count = points[i].size(),
                          .first_point = first_point,
                          .end_point = first_point + points[i].size() - welds_of(welds, i).size(),
                          .patches = meshes[i].patches});
    }
    for_each_index(pieces.size(), [&](std::size_t i) { number_own_points(pieces[i], welds_of(welds, i)); });
    for_each_item(welds.size(), [&](std::size_t i) {
        const FoamWeld& weld = welds[i];
        pieces[weld.piece].joined_points[weld.point] =
            pieces[weld.earlier_piece].joined_point(weld.earlier_point);
    });
    return pieces;
}

}  // namespace oscar::formats
