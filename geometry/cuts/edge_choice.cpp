#include "geometry/cuts/edge_choice.hpp"

#include "geometry/cuts/cut_operations.hpp"
#include "geometry/cuts/skin_facets.hpp"
#include "geometry/meshes/box_forest.hpp"
#include "geometry/meshes/cell_shapes.hpp"
#include "geometry/meshes/parallel_arrays.hpp"

namespace oscar::geometry {
namespace {

/// A face, as it is seen from one of its edges.
struct Wing {
    Vec3f direction;  ///< From the edge into the face.
    Vec3f outwards;   ///< Away from its cell. 0 if that is not a solid.
};

/// Whether the faces round one line make a border, a crease or a junction.
bool is_feature(std::vector<Wing> wings, float min_cosine) {
    constexpr float coincident = 0.996F;  // the cosine of 5 degrees
    // Two solids that meet in a face have it inside them. A face that is given twice counts once.
    for (const bool is_inside : {true, false}) {
        for (auto wing = wings.begin(); wing != wings.end();) {
            const auto twin = std::find_if(wing + 1, wings.end(), [&](const Wing& other) {
                return glm::dot(wing->direction, other.direction) > coincident &&
                       (!is_inside || glm::dot(wing->outwards, other.outwards) < 0);
            });
            if (twin == wings.end()) {
                ++wing;
                continue;
            }
            wings.erase(twin);
            if (is_inside) wing = wings.erase(wing);
        }
    }
    return wings.size() == 2 ? -glm::dot(wings[0].direction, wings[1].direction) < min_cosine
                             : !wings.empty();
}

/// Judges edges that look sharp or open together with all others that lie along them. At a hanging node, or
/// between parts that were not joined, the faces of a flat wall have no edge in common.
class SeamFilter {
public:
    SeamFilter(const CellMesh& geometry, const TriangleMesh& surface, const SkinFacets& facets,
               std::span<const SkinEdges::Edge> edges, float min_cosine)
        : geometry_(geometry),
          skin_(skin_of(geometry)),
          points_(surface.points),
          facets_(facets),
          edges_(edges),
          min_cosine_(min_cosine),
          boxes_(edges.size(), [this](std::uint32_t edge) { return box_of(edge); }) {}

    /// Adds those stretches of an edge that are features, unless an earlier edge has them too.
    void add_features(std::uint32_t edge, std::vector<ChosenEdge>& chosen) const {
        const auto [ends, triangles, is_reversed] = edges_[edge];
        std::vector<Overlap> overlaps;
        boxes_.search(box_of(edge), [&](std::uint32_t other) {
            if (const std::optional<Overlap> found = overlap_of(edge, other)) overlaps.push_back(*found);
        });
        if (overlaps.empty() && triangles[0] == triangles[1]) return chosen.push_back({ends, triangles[0]});
        std::vector<Stop> stops{{0, ends[0]}, {1, ends[1]}};
        for (const Overlap& overlap : overlaps) {
            std::ranges::copy_if(overlap.ends, std::back_inserter(stops), [](const Stop& stop) {
                return stop.along > shortest && stop.along < 1 - shortest;
            });
        }
        std::ranges::sort(stops);
        std::ranges::sort(overlaps, {}, &Overlap::edge);
        for (std::size_t i = 1; i < stops.size(); ++i) {
            if (stops[i].along - stops[i - 1].along > shortest &&
                is_feature_at(edge, overlaps, (stops[i - 1].along + stops[i].along) / 2))
                chosen.push_back({{stops[i - 1].point, stops[i].point}, triangles[0]});
        }
    }

private:
    /// A smaller fraction of an edge is put down to rounding.
    static constexpr double shortest = 1e-3;

    struct Stop {
        double along;  ///< From 0 to 1 between the ends of the edge in hand.
        std::uint32_t point;

        auto operator<=>(const Stop&) const = default;
    };
    struct Overlap {
        std::uint32_t edge;
        std::array<Stop, 2> ends;
    };

    std::array<Vec3, 2> ends_of(std::uint32_t edge) const {
        return {points_[edges_[edge].ends[0]], points_[edges_[edge].ends[1]]};
    }

    /// How far off an edge a hanging node may lie, as on a curved wall. The sides of a thin plate stay apart.
    double slack_of(std::uint32_t edge) const {
        const auto [from, to] = ends_of(edge);
        const double length = glm::distance(from, to);
        const auto [first, second] = edges_[edge].triangles;
        return 0.1 * std::min(length, std::min(facets_.of(first).area, facets_.of(second).area) / length);
    }

    FloatBox box_of(std::uint32_t edge) const {
        const Vec3f from = points_[edges_[edge].ends[0]];
        const Vec3f to = points_[edges_[edge].ends[1]];
        return FloatBox{glm::min(from, to), glm::max(from, to)}.grown(SkinFacets::rounding_at(from) +
                                                                      SkinFacets::rounding_at(to));
    }

    std::optional<Overlap> overlap_of(std::uint32_t edge, std::uint32_t other) const {
        if (other == edge) return std::nullopt;
        const std::array<Vec3, 2> own = ends_of(edge);
        const std::array<Vec3, 2> theirs = ends_of(other);
        const Vec3 span = own[1] - own[0];
        const auto stop_at = [&](std::size_t end) {
            return Stop{glm::dot(theirs[end] - own[0], span) / glm::dot(span, span), edges_[other].ends[end]};
        };
        const auto [low, high] = std::minmax({stop_at(0), stop_at(1)});
        if (!(high.along > shortest && low.along < 1 - shortest)) return std::nullopt;
        const bool is_longer = glm::length(span) >= glm::distance(theirs[0], theirs[1]);
        const std::array<Vec3, 2>& line = is_longer ? own : theirs;
        const auto distance_of = [&](std::size_t end) {
            return glm::length(
                glm::cross((is_longer ? theirs : own)[end] - line[0], glm::normalize(line[1] - line[0])));
        };
        const auto [nearer, farther] = std::minmax({distance_of(0), distance_of(1)});
        if (nearer > SkinFacets::rounding_at(own[0]) + SkinFacets::rounding_at(own[1]) ||
            farther > std::min(slack_of(edge), slack_of(other)))
            return std::nullopt;
        return Overlap{other, {low, high}};
    }

    Wing wing_of(const Bond& ends, std::uint32_t triangle) const {
        const Triangle& corners = skin_->triangles[triangle];
        const bool is_rising =
            corners[(std::ranges::find(corners, ends[0]) - corners.begin() + 1) % 3] == ends[1];
        const Vec3 normal = facets_.of(triangle).normal;
        const Vec3 along = points_[ends[1]] - points_[ends[0]];
        const Vec3f direction = unit_or_zero(glm::cross(normal, is_rising ? along : -along));
        const std::uint32_t cell = skin_->cell_of(triangle);
        if (dimension_of(geometry_.cells->type_of(cell)) != 3) return {direction, Vec3f(0)};
        // Solvers wind faces either way.
        std::array<MeshIndex, 8> scratch{};
        const Vec3f middle = (points_[corners[0]] + points_[corners[1]] + points_[corners[2]]) / 3.0F;
        double height = 0;
        for (const MeshIndex point : geometry_.cells->corners_of(cell, scratch))
            height += glm::dot(Vec3(geometry_.point_at(point) - middle), normal);
        return {direction, height < 0 ? normal : -normal};
    }

    bool is_feature_at(std::uint32_t edge, std::span<const Overlap> overlaps, double along) const {
        std::vector<std::uint32_t> there{edge};
        for (const Overlap& overlap : overlaps) {
            if (overlap.ends[0].along > along || overlap.ends[1].along < along) continue;
            if (overlap.edge < edge) return false;
            there.push_back(overlap.edge);
        }
        if (there.size() == 1 && !is_folded_shut(edges_[edge])) return true;
        std::vector<Wing> wings;
        for (const std::uint32_t one : there) {
            const auto [ends, triangles, is_reversed] = edges_[one];
            wings.push_back(wing_of(ends, triangles[0]));
            if (triangles[1] != triangles[0]) wings.push_back(wing_of(ends, triangles[1]));
        }
        std::erase_if(wings, [](const Wing& wing) { return wing.direction == Vec3f(0); });
        return is_feature(std::move(wings), min_cosine_);
    }

    /// The rim of a seam looks like the edge of a knife, but its faces are those of two cells.
    bool is_folded_shut(const SkinEdges::Edge& edge) const {
        return facets_.cosine_at(edge) < -0.99999F &&
               skin_->cell_of(edge.triangles[0]) != skin_->cell_of(edge.triangles[1]);
    }

    const CellMesh& geometry_;
    std::shared_ptr<const Skin> skin_;
    std::span<const Vec3f> points_;
    const SkinFacets& facets_;
    std::span<const SkinEdges::Edge> edges_;
    float min_cosine_;
    BoxForest boxes_;
};

}  // namespace

Buffer<ChosenEdge> feature_edges_of(const CellMesh& geometry, const TriangleMesh& surface,
                                    double min_degrees) {
    constexpr std::size_t edges_in_block = 2048;
    const auto all = skin_edges_of(geometry);
    const SkinFacets facets(*skin_of(geometry), *all, surface.points);
    const auto min_cosine = static_cast<float>(std::cos(glm::radians(min_degrees)));
    const Buffer<SkinEdges::Edge> suspects = concatenated(map_blocks(all->edges.size(), [&](Block block) {
        std::vector<SkinEdges::Edge> found;
        for (const SkinEdges::Edge& edge : std::span(all->edges).subspan(block.begin, block.size())) {
            if ((edge.triangles[0] == edge.triangles[1] || facets.cosine_at(edge) < min_cosine) &&
                surface.points[edge.ends[0]] != surface.points[edge.ends[1]])
                found.push_back(edge);
        }
        return found;
    }));
    const SeamFilter filter(geometry, surface, facets, suspects, min_cosine);
    const auto features_in = [&](Block block) {
        std::vector<ChosenEdge> chosen;
        for (std::size_t edge = block.begin; edge < block.end; ++edge)
            filter.add_features(static_cast<std::uint32_t>(edge), chosen);
        return chosen;
    };
    return concatenated(map_blocks(suspects.size(), features_in, edges_in_block));
}

Buffer<ChosenEdge> element_edges_of(const CellMesh& geometry, const TriangleMesh& surface) {
    constexpr float flat = 0.95F;
    const auto skin = skin_of(geometry);
    const auto all = skin_edges_of(geometry);
    const Field* uncut = geometry.find_field(uncut_cell_field, true);
    std::optional<SkinFacets> facets;
    if (uncut != nullptr) facets.emplace(*skin, *all, surface.points);
    Buffer<ChosenEdge> chosen;
    for (const SkinEdges::Edge& edge : all->edges) {
        const auto [a, b] = edge.triangles;
        const bool is_of_one_face = facets && a != b && facets->cosine_at(edge) >= flat &&
                                    uncut->scalar_at(skin->cell_of(a)) == uncut->scalar_at(skin->cell_of(b));
        if (!is_of_one_face && (chosen.empty() || chosen.back().ends != edge.ends))
            chosen.push_back({edge.ends, a});
    }
    return chosen;
}

std::vector<bool> curved_triangles_of(const CellMesh& geometry, const TriangleMesh& surface,
                                      double crease_degrees) {
    constexpr float flat = 0.99999F;
    const auto all = skin_edges_of(geometry);
    const SkinFacets facets(*skin_of(geometry), *all, surface.points);
    const double min_cosine = std::cos(glm::radians(crease_degrees));
    std::vector<bool> is_curved(surface.triangles.size());
    for (const SkinEdges::Edge& edge : all->edges) {
        const auto [a, b] = edge.triangles;
        const float cosine = facets.cosine_at(edge);
        if (a != b && cosine < flat && cosine >= min_cosine) is_curved[a] = is_curved[b] = true;
    }
    return is_curved;
}

}  // namespace oscar::geometry
