#include "geometry/caps/cap_refinement.hpp"

#include "geometry/modelling/loops.hpp"

namespace oscar::geometry {
namespace {

/// Lawson's flips on half-edges. Each is numbered as the corner that it starts from, three to a triangle.
class CapRefiner {
public:
    using Index = std::uint32_t;

    explicit CapRefiner(Cap& cap) : cap_(cap), twins_(edge_count(), none) {
        std::vector<std::array<Index, 3>> edges;
        edges.reserve(edge_count());
        for (Index edge = 0; edge < edge_count(); ++edge)
            edges.push_back({std::min(from(edge), to(edge)), std::max(from(edge), to(edge)), edge});
        std::ranges::sort(edges);
        for (std::size_t i = 1; i < edges.size(); ++i) {
            const Index a = edges[i - 1][2];
            const Index b = edges[i][2];
            if (from(a) != to(b) || from(b) != to(a) || twins_[a] != none) continue;
            link(a, b);
            unchecked_.push_back(a);
        }
        // The flips could be quadratic in number. Splitting finishes what is left undone.
        flip_unchecked(8 * edges.size());
    }

    Index edge_count() const { return static_cast<Index>(3 * cap_.triangles.size()); }
    Index from(Index edge) const { return cap_.triangles[edge / 3][edge % 3]; }
    Index to(Index edge) const { return from(next(edge)); }

    void split(Index edge) {
        const auto middle = static_cast<Index>(cap_.points.size());
        cap_.points.push_back((cap_.points[from(edge)] + cap_.points[to(edge)]) / 2.0);
        const Index twin = twins_[edge];
        const Index rest = split_one_side(edge, middle);
        if (twin != none) {
            link(edge, split_one_side(twin, middle));
            link(twin, rest);
        }
        flip_unchecked(cap_.points.size());
    }

private:
    static constexpr Index none = ~0U;

    static Index next(Index edge) { return edge % 3 == 2 ? edge - 2 : edge + 1; }
    static Index previous(Index edge) { return next(next(edge)); }
    void set_from(Index edge, Index point) { cap_.triangles[edge / 3][edge % 3] = point; }
    void link(Index edge, Index twin) {
        twins_[edge] = twin;
        if (twin != none) twins_[twin] = edge;
    }

    /// The edge now ends in the middle. Returns its other half, in a new triangle.
    Index split_one_side(Index edge, Index middle) {
        const Index rest = edge_count();
        cap_.triangles.push_back({middle, to(edge), from(previous(edge))});
        twins_.resize(edge_count(), none);
        link(rest + 1, twins_[next(edge)]);
        link(rest + 2, next(edge));
        set_from(next(edge), middle);
        unchecked_.insert(unchecked_.end(), {previous(edge), rest + 1});
        return rest;
    }

    bool needs_flip(Index edge) const {
        if (twins_[edge] == none) return false;
        const Vec2 beyond = cap_.points[from(previous(twins_[edge]))];
        const Vec2 a = cap_.points[from(edge)] - beyond;
        const Vec2 b = cap_.points[to(edge)] - beyond;
        const Vec2 c = cap_.points[from(previous(edge))] - beyond;
        const Vec3 lifted(glm::dot(a, a), glm::dot(b, b), glm::dot(c, c));
        const Vec3 areas(orient2d(Vec2(0), b, c), orient2d(Vec2(0), c, a), orient2d(Vec2(0), a, b));
        return areas.x > 0 && areas.y > 0 &&
               glm::dot(lifted, areas) > 1e-9 * glm::dot(lifted, glm::abs(areas));
    }

    void flip_unchecked(std::size_t max_flips) {
        while (!unchecked_.empty() && max_flips > 0) {
            const Index edge = unchecked_.back();
            unchecked_.pop_back();
            if (!needs_flip(edge)) continue;
            const Index twin = twins_[edge];
            const Index before_edge = twins_[previous(edge)];
            const Index before_twin = twins_[previous(twin)];
            set_from(edge, from(previous(twin)));
            set_from(twin, from(previous(edge)));
            link(edge, before_twin);
            link(twin, before_edge);
            link(previous(edge), previous(twin));
            unchecked_.insert(unchecked_.end(), {edge, next(edge), twin, next(twin)});
            --max_flips;
        }
        unchecked_.clear();
    }

    Cap& cap_;
    std::vector<Index> twins_;
    std::vector<Index> unchecked_;
};

}  // namespace

void refine_cap(Cap& cap, const std::function<bool(std::uint32_t, std::uint32_t)>& is_too_long,
                std::size_t max_points) {
    CapRefiner refiner(cap);
    const auto length_of = [&](std::uint32_t edge) {
        return glm::distance(cap.points[refiner.from(edge)], cap.points[refiner.to(edge)]);
    };
    const auto needs_split = [&](std::uint32_t edge) {
        return is_too_long(refiner.from(edge), refiner.to(edge));
    };
    // The longest first, which spreads the points evenly.
    for (double longest = infinity; longest > 0 && cap.points.size() < max_points;) {
        longest = 0;
        for (std::uint32_t edge = 0; edge < refiner.edge_count(); ++edge) {
            if (length_of(edge) > longest && needs_split(edge)) longest = length_of(edge);
        }
        for (std::uint32_t edge = 0; edge < refiner.edge_count() && cap.points.size() < max_points; ++edge) {
            if (length_of(edge) > longest / 2 && needs_split(edge)) refiner.split(edge);
        }
    }
}

}  // namespace oscar::geometry
