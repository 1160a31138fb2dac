#include "geometry/cuts/skin_facets.hpp"

#include "geometry/meshes/parallel_arrays.hpp"

namespace oscar::geometry {
namespace {

SkinFacets::Facet facet_of_fan(std::span<const Triangle> fan, const SharedArray<Vec3f>& points) {
    Vec3 twice_area(0);
    double square = 0;
    for (const Triangle& corners : fan) {
        const Vec3 first = points[corners[1]] - points[corners[0]];
        const Vec3 second = points[corners[2]] - points[corners[0]];
        twice_area += glm::cross(first, second);
        square = std::max({square, glm::dot(first, first), glm::dot(second, second),
                           glm::dot(second - first, second - first)});
    }
    return {unit_or_zero(twice_area), static_cast<float>(glm::length(twice_area) / 2),
            static_cast<float>(std::sqrt(square))};
}

}  // namespace

SkinFacets::SkinFacets(const Skin& skin, const SkinEdges& edges, const SharedArray<Vec3f>& points)
    : leads_(array_of(skin.triangles.size(), [](std::size_t t) { return static_cast<std::uint32_t>(t); })),
      facets_(leads_.size()) {
    for_each_item(skin.fans.size(), [&](std::size_t fan) {
        std::fill_n(&leads_[skin.fans[fan][0]], skin.fans[fan][1], skin.fans[fan][0]);
    });
    Buffer<std::uint8_t> is_sliver = array_filled<std::uint8_t>(leads_.size(), 0);
    for_each_item(leads_.size(), [&](std::size_t first) {
        if (leads_[first] != first) return;
        std::size_t end = first + 1;
        while (end < leads_.size() && leads_[end] == first) ++end;
        const Facet facet = facet_of_fan({&skin.triangles[first], end - first}, points);
        const float rounding =
            rounding_at(points[skin.triangles[first][0]]) + rounding_at({facet.length, 0, 0});
        const float thinnest = std::min(rounding, 0.01F * facet.length);
        is_sliver[first] = facet.area > thinnest * facet.length ? 0 : 1;
        facets_[first] = facet;
    });
    if (any_item(is_sliver.size(), [&](std::size_t t) { return is_sliver[t] != 0; }))
        lend_normals(edges, points, std::move(is_sliver));
}

void SkinFacets::lend_normals(const SkinEdges& edges, const SharedArray<Vec3f>& points,
                              Buffer<std::uint8_t> is_sliver) {
    constexpr int max_slivers_in_row = 64;
    const auto length_of = [&](const SkinEdges::Edge& edge) {
        return glm::distance(points[edge.ends[0]], points[edge.ends[1]]);
    };
    std::vector<SkinEdges::Edge> open;
    std::ranges::copy_if(edges.edges, std::back_inserter(open), [&](const SkinEdges::Edge& edge) {
        // The end of a sliver does not tell which way it faces.
        return std::ranges::any_of(edge.triangles, [&](std::uint32_t t) {
            return is_sliver[leads_[t]] != 0 && length_of(edge) > 0.05F * of(t).length;
        });
    });
    std::ranges::stable_sort(open, std::greater(), length_of);
    const auto lend_across = [&](const SkinEdges::Edge& edge) {
        std::uint32_t from = leads_[edge.triangles[0]];
        std::uint32_t to = leads_[edge.triangles[1]];
        if (is_sliver[from] == is_sliver[to]) return is_sliver[from] == 0;
        if (is_sliver[from] != 0) std::swap(from, to);
        facets_[to].normal = edge.is_reversed ? -facets_[from].normal : facets_[from].normal;
        is_sliver[to] = 0;
        return true;
    };
    for (int pass = 0; pass < max_slivers_in_row; ++pass) {
        if (std::erase_if(open, lend_across) == 0) break;
    }
}

float SkinFacets::cosine_at(const SkinEdges::Edge& edge) const {
    const Vec3f first = of(edge.triangles[0]).normal;
    const Vec3f second = of(edge.triangles[1]).normal;
    if (first == Vec3f(0) || second == Vec3f(0)) return 1;
    return edge.is_reversed ? -glm::dot(first, second) : glm::dot(first, second);
}

}  // namespace oscar::geometry
