#include "formats/fields/foam/foam_boundary.hpp"

#include <numeric>

#include "geometry/meshes/index_table.hpp"

namespace oscar::formats {
namespace {

/// Calls `visit` with the piece's index, a face of its boundary, and that face's index in the joined one.
void for_each_boundary_face(const std::vector<FoamPiece>& pieces, const auto& visit) {
    for_each_index(pieces.size(), [&](std::size_t piece) {
        for (const FoamPatch& patch : pieces[piece].patches) {
            if (patch.is_between_processors()) continue;
            for_each_item(patch.size,
                          [&](std::size_t i) { visit(piece, patch.start + i, patch.joined_start + i); });
        }
    });
}

}  // namespace

FoamBoundary::FoamBoundary(const FoamStepFiles& files, const std::vector<FoamPolyMesh>& meshes,
                           std::vector<FoamPiece>& pieces) {
    lay_out(files, pieces);
    offsets.resize(owners.size() + 1);
    offsets[0] = 0;
    for_each_boundary_face(pieces, [&](std::size_t piece, std::size_t face, std::size_t joined) {
        owners[joined] = static_cast<MeshIndex>(pieces[piece].first_cell + meshes[piece].owner_of(face));
        offsets[joined + 1] = static_cast<MeshOffset>(meshes[piece].face(face).size);
    });
    std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
    corners.resize(offsets.back());
    for_each_boundary_face(pieces, [&](std::size_t piece, std::size_t face, std::size_t joined) {
        std::size_t place = meshes[piece].face(face).begin;
        for (MeshOffset at = offsets[joined]; at < offsets[joined + 1]; ++at)
            corners[at] = pieces[piece].joined_point(meshes[piece].point_at(place++));
    });
}

void FoamBoundary::lay_out(const FoamStepFiles& files, std::vector<FoamPiece>& pieces) {
    std::map<std::pair<std::size_t, std::string>, std::size_t> indices;
    std::vector<std::vector<FoamPatch*>> members;
    for (FoamPiece& piece : pieces) {
        for (FoamPatch& patch : piece.patches) {
            if (patch.is_between_processors()) continue;
            const auto [found, is_new] = indices.try_emplace({piece.region, patch.name}, patches.size());
            if (is_new)
                patches.push_back(
                    {files.qualified_name(piece.region, patch.name), piece.region, patch.is_constraint()});
            patch.joined_patch = found->second;
            members.resize(patches.size());
            members[found->second].push_back(&patch);
        }
    }
    std::size_t count = 0;
    for (const bool are_constraints : {false, true}) {
        wall_count = count;
        for (std::size_t i = 0; i < patches.size(); ++i) {
            if (patches[i].is_constraint != are_constraints) continue;
            patches[i].begin = count;
            for (FoamPatch* member : members[i])
                member->joined_start = std::exchange(count, count + member->size);
            patches[i].end = count;
        }
    }
    owners.resize(count);
}

void FoamSurface::add(const FoamBoundary& boundary, std::size_t begin, std::size_t end) {
    const std::span<const MeshIndex> points(boundary.corners.data() + boundary.offsets[begin],
                                            boundary.corners.data() + boundary.offsets[end]);
    const auto is_point = [&](std::size_t i) {
        return [points, i](MeshIndex other) { return points[other] == points[i]; };
    };
    geometry::IndexTable uses(points.size());
    for_each_item(points.size(),
                  [&](std::size_t i) { uses.add(points[i], static_cast<MeshIndex>(i), is_point(i)); });
    corners.resize(corners.size() + points.size());
    const std::span<MeshIndex> own = std::span(corners).last(points.size());
    for_each_item(points.size(), [&](std::size_t i) { own[i] = uses.find(points[i], is_point(i)); });
    // Each corner now has the place of its point's first use, which numbers the point.
    for (MeshIndex i = 0; i < std::ssize(own); ++i) {
        if (own[i] == i) sources.push_back(points[i]);
        own[i] = own[i] == i ? static_cast<MeshIndex>(first_point + sources.size() - 1) : own[own[i]];
    }
    const std::size_t first = types.size();
    const MeshOffset shift = offsets.back() - boundary.offsets[begin];
    types.resize(first + end - begin);
    offsets.resize(types.size() + 1);
    for_each_item(end - begin, [&](std::size_t i) {
        const std::size_t size = boundary.face(begin + i).size();
        types[first + i] = size == 3 ? triangle_cell : (size == 4 ? quad_cell : polygon_cell);
        offsets[first + i + 1] = boundary.offsets[begin + i + 1] + shift;
    });
}

std::size_t FoamSurface::bytes() const {
    return types.size() + offsets.size() * sizeof(MeshOffset) +
           (sources.size() + corners.size()) * sizeof(MeshIndex);
}

}  // namespace oscar::formats
