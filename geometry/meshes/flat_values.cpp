#include "geometry/meshes/flat_values.hpp"

#include <cmath>

#include "geometry/meshes/parallel_arrays.hpp"

namespace oscar::geometry {
namespace {

/// What a block of triangles is cut into. Its new points and normals are numbered as if it were the only one.
struct FlatBlock {
    std::vector<Vec3f> points;
    std::vector<Vec3f> normals;
    std::vector<Triangle> triangles;
    std::vector<Triangle> normal_corners;
    std::vector<std::uint32_t> sources;
};

class TriangleCutter {
public:
    TriangleCutter(const TriangleMesh& mesh, FlatBlock& made) : mesh_(mesh), made_(made) {}

    void add(std::size_t triangle) {
        const Triangle& points = mesh_.triangles[triangle];
        const Triangle& normals = mesh_.normal_corners.empty() ? points : mesh_.normal_corners[triangle];
        const auto corner = [&](int i) { return Corner{points[i % 3], normals[i % 3]}; };
        const auto is_alike = [&](int a, int b) {
            const float one = value_at(corner(a));
            const float other = value_at(corner(b));
            return one == other || (std::isnan(one) && std::isnan(other));
        };
        if (is_alike(0, 1) && is_alike(1, 2)) return emit(corner(0), corner(1), corner(2));
        // Only edges whose ends differ are cut, as the triangle across them cuts them too.
        for (int odd = 0; odd < 3; ++odd) {
            if (!is_alike(odd + 1, odd + 2)) continue;
            const Corner after = between(corner(odd), corner(odd + 1), 0.5F);
            const Corner before = between(corner(odd), corner(odd + 2), 0.5F);
            emit(corner(odd), after, before);
            emit(corner(odd + 1), corner(odd + 2), before);
            return emit(corner(odd + 1), before, after);
        }
        const std::array halves{between(corner(0), corner(1), 0.5F), between(corner(1), corner(2), 0.5F),
                                between(corner(2), corner(0), 0.5F)};
        const Corner middle = between(halves[0], corner(2), 1.0F / 3);
        for (int i = 0; i < 3; ++i) {
            emit(corner(i), halves[i], middle);
            emit(corner(i), middle, halves[(i + 2) % 3]);
        }
    }

private:
    struct Corner {
        std::uint32_t point;
        std::uint32_t normal;
    };

    float value_at(const Corner& corner) const { return mesh_.fields[0].values[corner.point]; }

    /// Adds a point between two others, which may be old or new.
    static std::uint32_t add_between(const SharedArray<Vec3f>& old, std::vector<Vec3f>& added,
                                     std::uint32_t a, std::uint32_t b, float share) {
        const auto at = [&](std::uint32_t i) { return i < old.size() ? old[i] : added[i - old.size()]; };
        added.push_back(at(a) * (1 - share) + at(b) * share);
        return static_cast<std::uint32_t>(old.size() + added.size() - 1);
    }

    Corner between(const Corner& a, const Corner& b, float share) {
        const std::uint32_t point = add_between(mesh_.points, made_.points, a.point, b.point, share);
        if (mesh_.normals.empty()) return {point, 0};
        const std::uint32_t normal = add_between(mesh_.normals, made_.normals, a.normal, b.normal, share);
        made_.normals.back() = unit_or_zero(made_.normals.back());
        return {point, normal};
    }

    /// The triangle takes the value of its first corner.
    void emit(const Corner& a, const Corner& b, const Corner& c) {
        made_.triangles.push_back({a.point, b.point, c.point});
        if (!mesh_.normals.empty()) made_.normal_corners.push_back({a.normal, b.normal, c.normal});
        made_.sources.push_back(a.point);
    }

    const TriangleMesh& mesh_;
    FlatBlock& made_;
};

/// Puts the blocks' new points or normals after the old ones, and renumbers the corners that use them.
SharedArray<Vec3f> with_added(const SharedArray<Vec3f>& old, std::vector<FlatBlock>& blocks,
                              std::vector<Vec3f> FlatBlock::* added,
                              std::vector<Triangle> FlatBlock::* corners) {
    std::vector<std::size_t> starts(blocks.size());
    std::ranges::transform(blocks, starts.begin(),
                           [&](const FlatBlock& block) { return (block.*added).size(); });
    const std::size_t count = sizes_to_starts(starts);
    if (count == 0) return old;
    Buffer<Vec3f> all(old.size() + count);
    for_each_item(old.size(), [&](std::size_t i) { all[i] = old[i]; });
    for_each_index(blocks.size(), [&](std::size_t i) {
        std::ranges::copy(blocks[i].*added, all.data() + old.size() + starts[i]);
        for (Triangle& triangle : blocks[i].*corners) {
            for (std::uint32_t& corner : triangle) corner += corner < old.size() ? 0 : starts[i];
        }
    });
    return all;
}

}  // namespace

TriangleMesh with_flat_values(TriangleMesh mesh) {
    if (mesh.fields.empty() || mesh.fields[0].info.on_cells) return mesh;
    std::vector<FlatBlock> blocks = map_blocks(mesh.triangles.size(), [&](Block block) {
        FlatBlock made;
        TriangleCutter cutter(mesh, made);
        for (std::size_t triangle = block.begin; triangle < block.end; ++triangle) cutter.add(triangle);
        return made;
    });
    TriangleMesh flat{
        {mesh.origin, with_added(mesh.points, blocks, &FlatBlock::points, &FlatBlock::triangles)}};
    flat.normals = with_added(mesh.normals, blocks, &FlatBlock::normals, &FlatBlock::normal_corners);
    flat.triangles = concatenated(blocks, &FlatBlock::triangles);
    flat.normal_corners = concatenated(blocks, &FlatBlock::normal_corners);
    flat.fields = {mesh.fields[0].gathered(concatenated(blocks, &FlatBlock::sources))};
    flat.fields[0].info.on_cells = true;
    return flat;
}

}  // namespace oscar::geometry
