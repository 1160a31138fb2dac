#include "geometry/caps/clipped_mesh.hpp"

#include <map>

#include "geometry/caps/cap_values.hpp"
#include "geometry/meshes/subset.hpp"
#include "stage/pictures/texture.hpp"

namespace oscar::geometry {
namespace {

using Piece = std::array<EdgeCrossing, 3>;

/// The triangles that are left of those which the plane crosses.
std::vector<Piece> pieces_behind(const PlaneSides& sides) {
    std::vector<Piece> pieces;
    std::vector<EdgeCrossing> outline;
    for (const std::uint32_t triangle : sides.crossed) {
        outline.clear();
        for (std::uint8_t corner = 0; corner < 3; ++corner) {
            const int next = (corner + 1) % 3;
            if (sides.is_behind(triangle, corner)) outline.push_back({triangle, corner, corner});
            if (sides.is_behind(triangle, corner) == sides.is_behind(triangle, next)) continue;
            outline.push_back(sides.crossing(triangle, corner, next));
        }
        for (std::size_t i = 2; i < outline.size(); ++i) {
            const Piece piece{outline[0], outline[i - 1], outline[i]};
            const auto meet = [&](int a, int b) {
                return sides.position(piece[a]) == sides.position(piece[b]);
            };
            if (!meet(0, 1) && !meet(1, 2) && !meet(2, 0)) pieces.push_back(piece);
        }
    }
    return pieces;
}

/// Carries arrays over from a mesh to its whole triangles and then its pieces.
class MeshClipper {
public:
    explicit MeshClipper(const PlaneSides& sides)
        : whole_(indices_where(sides.corners_behind.size(),
                               [&](std::size_t i) { return sides.corners_behind[i] == 3; })),
          pieces_(pieces_behind(sides)) {}

    /// An array that triangles index, as they do the points.
    struct Indexed {
        SharedArray<Triangle> corners;
        SharedArray<std::uint32_t> kept;
        std::vector<EdgeCrossing> added;
    };

    Indexed reindexed(const SharedArray<Triangle>& old, std::size_t count) const {
        Marks marks(count);
        for_each_item(whole_.size(), [&](std::size_t i) {
            for (const std::uint32_t corner : old[whole_[i]]) marks.set(corner);
        });
        const Subset kept(std::move(marks));
        Buffer<Triangle> corners(whole_.size() + pieces_.size());
        for_each_item(whole_.size(), [&](std::size_t i) {
            const auto [a, b, c] = old[whole_[i]];
            corners[i] = {kept.index_of(a), kept.index_of(b), kept.index_of(c)};
        });
        std::vector<EdgeCrossing> added;
        std::map<std::tuple<std::uint32_t, std::uint32_t, float>, std::uint32_t> known;
        const auto index_of = [&](const EdgeCrossing& at) {
            const std::uint32_t from = old[at.triangle][at.weight == 1 ? at.to : at.from];
            const std::uint32_t to = old[at.triangle][at.to];
            if (from == to && kept.contains(from)) return kept.index_of(from);
            const auto [found, is_new] =
                known.try_emplace({from, to, from == to ? 0 : at.weight}, kept.size() + added.size());
            if (is_new) added.push_back(at);
            return found->second;
        };
        for (std::size_t i = 0; i < pieces_.size(); ++i)
            std::ranges::transform(pieces_[i], corners[whole_.size() + i].begin(), index_of);
        return {std::move(corners), kept.items(), std::move(added)};
    }

    /// `Wide` is the type in which they are blended.
    template <class Wide, class T>
    static SharedArray<T> values_of(const Indexed& indexed, const SharedArray<Triangle>& corners,
                                    const SharedArray<T>& old, bool is_discrete = false) {
        return array_of(indexed.kept.size() + indexed.added.size(), [&](std::size_t i) {
            if (i < indexed.kept.size()) return old[indexed.kept[i]];
            EdgeCrossing at = indexed.added[i - indexed.kept.size()];
            if (is_discrete) at.weight = std::round(at.weight);
            return T(at.blend([&](int corner) { return Wide(old[corners[at.triangle][corner]]); }));
        });
    }

    /// For an array with three items to a triangle. `rounding` is added to those that are blended.
    template <class Wide, class T>
    SharedArray<T> corner_values_of(const SharedArray<T>& old, double rounding) const {
        if (old.empty()) return {};
        return array_of(3 * (whole_.size() + pieces_.size()), [&](std::size_t i) {
            if (i / 3 < whole_.size()) return old[std::size_t{3} * whole_[i / 3] + i % 3];
            const EdgeCrossing& at = pieces_[i / 3 - whole_.size()][i % 3];
            return T(at.blend([&](int corner) { return Wide(old[std::size_t{3} * at.triangle + corner]); }) +
                     rounding);
        });
    }

    SharedArray<float> triangle_values_of(const SharedArray<float>& old) const {
        return array_of(whole_.size() + pieces_.size(), [&](std::size_t i) {
            return old[i < whole_.size() ? whole_[i] : pieces_[i - whole_.size()][0].triangle];
        });
    }

private:
    Buffer<std::uint32_t> whole_;
    std::vector<Piece> pieces_;
};

/// The field that a colour map would show, or null.
const Field* drawn_field_of(const TriangleMesh& mesh) {
    return !mesh.fields.empty() && mesh.fields[0].width() == 1 ? mesh.fields.data() : nullptr;
}

/// Faces of one colour each keep their borders sharp.
RimValues rim_colors_of(const PlaneSides& sides) {
    const SharedArray<Rgba>& colors = sides.mesh.colors;
    const bool are_flat = std::ranges::all_of(sides.crossed, [&](std::size_t t) {
        return colors[3 * t] == colors[3 * t + 1] && colors[3 * t] == colors[3 * t + 2];
    });
    return {4, are_flat, are_flat, [&colors](const EdgeCrossing& at, std::size_t channel) {
                return std::round(at.blend([&](int corner) -> double {
                    return colors[std::size_t{3} * at.triangle + corner][static_cast<int>(channel)];
                }));
            }};
}

std::vector<Rgba> cap_colors(std::span<const Cap> caps, const RimValues& on_rim, const TriangleMesh& made) {
    const std::vector<double> channels = spread_over(caps, on_rim);
    std::vector<Rgba> colors;
    for (std::size_t t = 0; t < made.triangles.size(); ++t) {
        for (const std::uint32_t point : made.triangles[t]) {
            const double* const own = &channels[4 * (on_rim.on_triangles ? t : point)];
            colors.emplace_back(glm::dvec4(own[0], own[1], own[2], own[3]) + 0.5);
        }
    }
    return colors;
}

/// A picture says nothing of the inside, so a cap shows one texel: that of its rim which is most like their
/// mean.
Vec2f typical_uv(const Cap& cap, const TriangleMesh& mesh) {
    std::vector<std::pair<Vec2f, glm::dvec4>> texels;
    glm::dvec4 sum(0);
    double length = 0;
    for (std::size_t i = 0; i < cap.rim.size(); ++i) {
        const EdgeCrossing& at = cap.rim[i].start;
        const Vec2f uv =
            at.blend([&](int corner) { return Vec2(mesh.uvs[std::size_t{3} * at.triangle + corner]); });
        const double weight = glm::distance(cap.points[i], cap.points[cap.rim[i].next]);
        sum += texels.emplace_back(uv, mesh.texture->at(uv, 0)).second * weight;
        length += weight;
    }
    return std::ranges::min(texels, {},
                            [&](const auto& texel) { return glm::distance(texel.second, sum / length); })
        .first;
}

std::vector<Vec2f> cap_uvs(std::span<const Cap> caps, const PlaneSides& sides, const TriangleMesh& made) {
    std::vector<Vec2f> uvs;
    if (sides.mesh.texture) {
        for (const Cap& cap : caps)
            uvs.insert(uvs.end(), 3 * cap.triangles.size(), typical_uv(cap, sides.mesh));
        return uvs;
    }
    // A material's pattern is laid flat, at the scale of the whole mesh.
    const double size = 2 * sides.mesh.bounds().radius();
    for (const Triangle& corners : made.triangles) {
        for (const std::uint32_t point : corners)
            uvs.emplace_back(sides.flattened(made.points[point]) / size + 0.5);
    }
    return uvs;
}

template <class T>
SharedArray<T> followed_by(const SharedArray<T>& first, const SharedArray<T>& second,
                           const auto& renumbered) {
    return array_of(first.size() + second.size(), [&](std::size_t i) {
        return i < first.size() ? first[i] : renumbered(second[i - first.size()]);
    });
}

}  // namespace

TriangleMesh part_behind(const PlaneSides& sides) {
    const TriangleMesh& mesh = sides.mesh;
    const MeshClipper clipper(sides);
    const MeshClipper::Indexed points = clipper.reindexed(mesh.triangles, mesh.points.size());
    TriangleMesh part{{mesh.origin, MeshClipper::values_of<Vec3>(points, mesh.triangles, mesh.points)},
                      points.corners};
    if (!mesh.normals.empty()) {
        const MeshClipper::Indexed normals = clipper.reindexed(mesh.normal_corners, mesh.normals.size());
        part.normals = MeshClipper::values_of<Vec3>(normals, mesh.normal_corners, mesh.normals);
        part.normal_corners = normals.corners;
    }
    part.uvs = clipper.corner_values_of<Vec2>(mesh.uvs, 0);
    part.colors = clipper.corner_values_of<glm::dvec4>(mesh.colors, 0.5);
    part.texture = mesh.texture;
    if (const Field* field = drawn_field_of(mesh)) {
        part.fields = {{field->info, field->info.on_cells ? clipper.triangle_values_of(field->values)
                                                          : MeshClipper::values_of<double>(
                                                                points, mesh.triangles, field->values,
                                                                field->info.is_discrete())}};
    }
    return part;
}

TriangleMesh cap_mesh_of(const PlaneSides& sides) {
    const TriangleMesh& mesh = sides.mesh;
    std::vector<Cap> caps = caps_of(sides);
    if (caps.empty()) return {};
    const Field* field = drawn_field_of(mesh);
    std::vector<RimValues> shown;
    if (field != nullptr) {
        shown.push_back(rim_values_of(*field, [&](std::uint32_t triangle, int corner) {
            return field->info.on_cells ? triangle : mesh.triangles[triangle][corner];
        }));
    }
    if (!mesh.colors.empty()) shown.push_back(rim_colors_of(sides));
    refine_for(caps, shown);

    TriangleMesh made = bare_mesh_of(caps, sides);
    if (field != nullptr) {
        const std::vector<double> values = spread_over(caps, shown.front());
        made.fields = {{field->info, std::vector<float>(values.begin(), values.end())}};
    }
    if (!mesh.colors.empty()) made.colors = cap_colors(caps, shown.back(), made);
    if (!mesh.uvs.empty()) made.uvs = cap_uvs(caps, sides, made);
    made.texture = mesh.texture;
    if (mesh.normals.empty()) return made;
    std::vector<Vec3f> normals;
    for (const Cap& cap : caps)
        normals.insert(normals.end(), cap.points.size(),
                       cap.faces_back ? -sides.plane.normal : sides.plane.normal);
    made.normals = std::move(normals);
    made.normal_corners = made.triangles;
    return made;
}

TriangleMesh joined_meshes(const TriangleMesh& first, const TriangleMesh& second) {
    if (first.triangles.empty() || second.triangles.empty()) return first.triangles.empty() ? second : first;
    const auto after = [](const auto& items) {
        return [count = static_cast<std::uint32_t>(items.size())](const Triangle& corners) {
            return Triangle{count + corners[0], count + corners[1], count + corners[2]};
        };
    };
    const std::identity same;
    TriangleMesh both = first;
    both.points = followed_by(first.points, second.points, same);
    both.triangles = followed_by(first.triangles, second.triangles, after(first.points));
    both.normals = followed_by(first.normals, second.normals, same);
    both.normal_corners = followed_by(first.normal_corners, second.normal_corners, after(first.normals));
    both.uvs = followed_by(first.uvs, second.uvs, same);
    both.colors = followed_by(first.colors, second.colors, same);
    for (std::size_t i = 0; i < both.fields.size(); ++i)
        both.fields[i].values = followed_by(first.fields[i].values, second.fields[i].values, same);
    return both;
}

}  // namespace oscar::geometry
