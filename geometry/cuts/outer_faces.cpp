#include "geometry/cuts/outer_faces.hpp"

#include "geometry/meshes/cell_loops.hpp"
#include "geometry/meshes/cell_shapes.hpp"
#include "geometry/meshes/subset.hpp"

namespace oscar::geometry {
namespace {

/// A hexahedron's faces go -x, +x, -y, +y, -z, +z.
std::vector<std::vector<CellFace>> sides_of_grid(const Connectivity& mesh) {
    const std::array<std::size_t, 3> cells{mesh.grid[0] - 1UL, mesh.grid[1] - 1UL, mesh.grid[2] - 1UL};
    const std::array<std::size_t, 3> strides{1, cells[0], cells[0] * cells[1]};
    std::vector<std::vector<CellFace>> lists;
    for (std::uint32_t face = 0; face < 6; ++face) {
        const std::size_t axis = face / 2;
        const std::size_t u = (axis + 1) % 3;
        const std::size_t v = (axis + 2) % 3;
        const std::size_t first = face % 2 * (cells[axis] - 1) * strides[axis];
        const auto list = [&](Block block) {
            std::vector<CellFace> faces;
            for (std::size_t i = block.begin; i < block.end; ++i)
                faces.push_back({static_cast<std::uint32_t>(first + i % cells[u] * strides[u] +
                                                            i / cells[u] * strides[v]),
                                 face});
            return faces;
        };
        std::ranges::move(map_blocks(cells[u] * cells[v], list), std::back_inserter(lists));
    }
    return lists;
}

/// A key's hash is a sum, whose bits must be mixed before an exclusive or.
std::uint64_t mixed_hash(const FaceKey& key) {
    const std::uint64_t hash = (key.hash ^ key.hash >> 32U) * 0x9E3779B97F4A7C15;
    return hash ^ hash >> 29U;
}

/// Calls `visit` with each face of a solid, or with a surface cell itself, and with its key.
[[gnu::flatten]] void for_each_keyed_face(const Connectivity& mesh, std::size_t cell, CornerList nodes,
                                          CellShapes& shapes, const auto& visit) {
    const std::uint8_t type = mesh.types[cell];
    CellFace face{static_cast<std::uint32_t>(cell), type == polyhedron_cell ? 1U : 0U};
    const auto take = [&](CornerList loop) {
        if (!loop.empty()) visit(face, FaceKey::of(loop, mesh));
        face.number += type == polyhedron_cell ? 1 + loop.size() : 1;
    };
    if (dimension_of(type) == 2) take(shapes.outline(type, nodes));
    if (dimension_of(type) == 3) shapes.for_each_side(mesh, cell, take);
}

/// Marks the points that are the lowest corner of a face with no partner. The hashes of partners cancel, so
/// this needs no list of all faces.
Buffer<std::uint8_t> points_of_odd_faces(const Connectivity& mesh, std::size_t point_count) {
    Buffer<std::uint64_t> hashes = array_filled<std::uint64_t>(point_count, 0);
    for_each_block(mesh.cell_count(), [&](Block block) {
        CellShapes shapes;
        // An atomic change waits for its memory, so that is asked for a batch ahead.
        std::array<FaceKey, 64> batch;
        std::size_t count = 0;
        const auto flush = [&] {
            for (const FaceKey& key : std::span(batch).first(std::exchange(count, 0)))
                std::atomic_ref(hashes[key.lowest]).fetch_xor(mixed_hash(key), std::memory_order_relaxed);
        };
        for_each_cell(mesh, block, [&](std::size_t cell, CornerList nodes) {
            for_each_keyed_face(mesh, cell, nodes, shapes, [&](const CellFace& /*face*/, const FaceKey& key) {
                __builtin_prefetch(&hashes[key.lowest]);
                batch[count++] = key;
                if (count == batch.size()) flush();
            });
        });
        flush();
    });
    return array_of(point_count,
                    [&](std::size_t point) -> std::uint8_t { return hashes[point] != 0 ? 1 : 0; });
}

/// Faces that may be outer ones, with the hashes of what they are made of.
struct FaceCandidates {
    std::vector<CellFace> faces;
    std::vector<std::pair<std::uint64_t, std::size_t>> hashes;  ///< Each with the index of its face.

    void add_hash(const FaceKey& key, std::size_t face) { hashes.emplace_back(mixed_hash(key), face); }
};

std::vector<FaceCandidates> candidate_faces(const Connectivity& mesh, std::size_t point_count) {
    const Buffer<std::uint8_t> is_odd = points_of_odd_faces(mesh, point_count);
    return map_blocks(mesh.cell_count(), [&](Block block) {
        FaceCandidates found;
        CellShapes shapes;
        for_each_cell(mesh, block, [&](std::size_t cell, CornerList nodes) {
            const bool is_surface = dimension_of(mesh.types[cell]) == 2;
            unsigned any_odd = 0;
            for (const MeshIndex point : nodes) any_odd |= is_odd[point];
            if (any_odd == 0 && !is_surface) return;
            for_each_keyed_face(mesh, cell, nodes, shapes, [&](const CellFace& face, const FaceKey& key) {
                if (is_odd[key.lowest] == 0 && !is_surface) return;
                found.add_hash(key, found.faces.size());
                found.faces.push_back(face);
            });
        });
        return found;
    });
}

/// Keeps the surface cells, and the faces that have a hash which no other has.
void drop_shared_faces(const Connectivity& mesh, std::vector<FaceCandidates>& lists) {
    struct HashedFace {
        std::uint64_t hash;
        std::uint8_t* is_alone;
    };
    const std::size_t bucket_count = lists.size() > 1 ? 256 : 1;
    std::vector<std::vector<std::uint8_t>> is_alone(lists.size());
    Buckets<HashedFace> buckets =
        bucketed<HashedFace>(lists.size(), bucket_count, [&](std::size_t list, const auto& put) {
            is_alone[list].resize(lists[list].faces.size());
            for (const auto& [hash, face] : lists[list].hashes)
                put(hash & (bucket_count - 1), {hash, &is_alone[list][face]});
        });
    for_each_index(bucket_count, [&](std::size_t bucket) {
        const std::span<HashedFace> own = buckets[bucket];
        std::ranges::sort(own, {}, &HashedFace::hash);
        for (std::size_t i = 0; i < own.size(); ++i) {
            if ((i == 0 || own[i - 1].hash != own[i].hash) &&
                (i + 1 == own.size() || own[i + 1].hash != own[i].hash))
                std::atomic_ref(*own[i].is_alone).store(1, std::memory_order_relaxed);
        }
    });
    for_each_index(lists.size(), [&](std::size_t list) {
        FaceCandidates kept;
        for (std::size_t i = 0; const CellFace& face : lists[list].faces) {
            if (is_alone[list][i++] != 0 || dimension_of(mesh.types[face.cell]) == 2)
                kept.faces.push_back(face);
        }
        lists[list] = std::move(kept);
    });
}

/// Gives each face the hashes of its linear parts.
void hash_parts(const Connectivity& mesh, FaceCandidates& list) {
    CellShapes shapes;
    std::array<MeshIndex, 8> scratch{};
    std::vector<MeshIndex> loop;
    for (std::size_t i = 0; i < list.faces.size(); ++i) {
        const CellFace& face = list.faces[i];
        const std::uint8_t type = mesh.types[face.cell];
        const CornerList nodes = mesh.corners_of(face.cell, scratch);
        if (type == polyhedron_cell || type == polygon_cell || type == strip_cell) {
            list.add_hash(FaceKey::of(type == polyhedron_cell ? polyhedron_face(mesh, face)
                                                              : shapes.outline(type, nodes),
                                      mesh),
                          i);
            continue;
        }
        for (const std::vector<MeshIndex>& part : shapes.of(type, nodes.size()).faces[face.number].parts) {
            loop = part;
            for (MeshIndex& node : loop) node = nodes[node];
            list.add_hash(FaceKey::of(loop, mesh), i);
        }
    }
}

}  // namespace

std::vector<std::vector<CellFace>> outer_faces_of(const Connectivity& mesh, std::size_t point_count) {
    if (mesh.is_grid()) return sides_of_grid(mesh);
    std::vector<FaceCandidates> lists = candidate_faces(mesh, point_count);
    drop_shared_faces(mesh, lists);
    // A cutaway leaves polyhedra beside whole cells of higher order, and each shares only a part of a face.
    if (!mesh.faces.empty() &&
        any_item(mesh.types.size(), [&](std::size_t cell) { return is_higher_order(mesh.types[cell]); })) {
        for_each_index(lists.size(), [&](std::size_t list) { hash_parts(mesh, lists[list]); });
        drop_shared_faces(mesh, lists);
    }
    std::vector<std::vector<CellFace>> faces(lists.size());
    for (std::size_t list = 0; list < lists.size(); ++list) faces[list] = std::move(lists[list].faces);
    return faces;
}

}  // namespace oscar::geometry
