#include "geometry/modelling/monotone_fill.hpp"

#include <algorithm>
#include <set>
#include <tuple>
#include <utility>

namespace oscar::geometry {
namespace {

/// The sweep goes from left to right, and at one x upwards. The inside is to the left of each edge.
class MonotoneSweep {
public:
    explicit MonotoneSweep(const std::vector<Loop>& loops) : is_mirrored_(signed_area(loops[0]) < 0) {
        for (const Loop& loop : loops) add_loop(loop, &loop == loops.data());
    }

    std::optional<std::vector<Triangle>> fill() {
        if (!std::isnormal(area_)) return std::nullopt;
        std::ranges::sort(order_, [&](Index a, Index b) { return comes_before(a, b); });
        for (const Index corner : order_) {
            if (!pass(corner)) return std::nullopt;
        }
        // Any overlap or gap shows in the area.
        double covered = 0;
        for (const auto& [a, b, c] : triangles_) covered += std::abs(turn(a, b, c)) / 2;
        if (!regions_.empty() || !(std::abs(covered - area_) <= 1e-9 * area_)) return std::nullopt;
        return std::move(triangles_);
    }

private:
    using Index = std::uint32_t;

    struct Corner {
        Vec2 position;
        Index previous = 0;
        Index next = 0;
    };
    /// The corners of a monotone part that still lack triangles. All but the first are on one side of it.
    struct Chain {
        std::vector<Index> corners;
        bool is_upper = false;
    };
    /// A stretch of the sweep line that is inside.
    struct Region {
        mutable Index floor;  ///< Where the edge below it starts.
        mutable Chain chain;
        /// Where two regions have merged, the upper one's, until the next corner parts or ends them.
        mutable std::optional<Chain> upper_chain;
    };
    struct IsLower {
        using is_transparent = void;  // NOLINT(readability-identifier-naming)
        bool operator()(const Region& region, Index corner) const {
            return sweep->height(corner, region.floor) > 0;
        }
        bool operator()(const Region& a, const Region& b) const {
            return sweep->comes_before(a.floor, b.floor) ? sweep->height(b.floor, a.floor) > 0
                                                         : sweep->height(a.floor, b.floor) < 0;
        }
        const MonotoneSweep* sweep;
    };
    using Regions = std::multiset<Region, IsLower>;

    void add_loop(const Loop& loop, bool is_outline) {
        const auto first = static_cast<Index>(corners_.size());
        for (const Vec2& point : loop) corners_.push_back({{is_mirrored_ ? -point.x : point.x, point.y}});
        floors_.resize(corners_.size(), regions_.end());
        const double area = signed_area(loop);
        if (area == 0) return;
        area_ += is_outline ? std::abs(area) : -std::abs(area);
        std::vector<Index> ring;
        for (Index i = 0; i < loop.size(); ++i) {
            const auto next = static_cast<Index>((i + 1) % loop.size());
            // A point that is given twice gets a triangle with no area, so that their number is as promised.
            if (loop[i] == loop[next]) triangles_.push_back({first + i, first + next, first + next});
            if (loop[i] != loop[next]) ring.push_back(first + i);
        }
        if (((area < 0) == is_mirrored_) != is_outline) std::ranges::reverse(ring);
        for (std::size_t i = 0; i < ring.size(); ++i) {
            corners_[ring[i]].next = ring[(i + 1) % ring.size()];
            corners_[corners_[ring[i]].next].previous = ring[i];
        }
        order_.insert(order_.end(), ring.begin(), ring.end());
    }

    bool comes_before(Index a, Index b) const {
        return std::tie(corners_[a].position.x, corners_[a].position.y, a) <
               std::tie(corners_[b].position.x, corners_[b].position.y, b);
    }
    double turn(Index a, Index b, Index c) const {
        return orient2d(corners_[a].position, corners_[b].position, corners_[c].position);
    }
    /// Above 0 if a corner is above an edge. On it, the corner's own edges decide.
    double height(Index corner, Index edge) const {
        const auto of = [&](Index one) { return turn(edge, corners_[edge].next, one); };
        return of(corner) != 0 ? of(corner) : of(corners_[corner].previous) + of(corners_[corner].next);
    }

    Triangle triangle_on(const Chain& chain, std::size_t at, Index corner) const {
        const Index a = chain.corners[at];
        const Index b = chain.corners[at + 1];
        return chain.is_upper ? Triangle{b, a, corner} : Triangle{a, b, corner};
    }
    void close(const Chain& chain, Index corner) {
        for (std::size_t at = 0; at + 1 < chain.corners.size(); ++at)
            triangles_.push_back(triangle_on(chain, at, corner));
    }
    void extend(Chain& chain, Index corner, bool is_upper) {
        if (chain.is_upper != is_upper) {
            close(chain, corner);
            chain = {{chain.corners.back()}, is_upper};
        }
        for (; chain.corners.size() > 1; chain.corners.pop_back()) {
            const Triangle ear = triangle_on(chain, chain.corners.size() - 2, corner);
            if (!(turn(ear[0], ear[1], ear[2]) > 0)) break;
            triangles_.push_back(ear);
        }
        chain.corners.push_back(corner);
    }

    void extend_floor(const Region& region, Index corner) {
        if (region.upper_chain) {
            close(region.chain, corner);
            region.chain = *std::exchange(region.upper_chain, std::nullopt);
        }
        extend(region.chain, corner, false);
    }
    void extend_ceiling(const Region& region, Index corner) {
        if (region.upper_chain) close(*std::exchange(region.upper_chain, std::nullopt), corner);
        extend(region.chain, corner, true);
    }
    /// The region keeps what is below the corner. It gives the chain above.
    Chain split(const Region& region, Index corner) {
        Chain upper{{region.chain.corners.back()}};
        if (region.upper_chain) {
            upper = *std::exchange(region.upper_chain, std::nullopt);
        } else if (!region.chain.is_upper) {
            std::swap(upper, region.chain);
        }
        extend(region.chain, corner, true);
        extend(upper, corner, false);
        return upper;
    }

    /// Handles a corner at which a region's lower edge ends. Returns false if the loops are inconsistent.
    bool pass_floor(Index corner, bool continues, bool is_convex) {
        const auto own = floors_[corners_[corner].previous];
        if (continues) {
            extend_floor(*own, corner);
            own->floor = corner;
            floors_[corner] = own;
            return true;
        }
        if (is_convex) {
            close(own->chain, corner);
            if (own->upper_chain) close(*own->upper_chain, corner);
        } else {
            if (own == regions_.begin()) return false;
            extend_floor(*own, corner);
            extend_ceiling(*std::prev(own), corner);
            std::prev(own)->upper_chain = std::move(own->chain);
        }
        regions_.erase(own);
        return true;
    }

    bool pass(Index corner) {
        const auto [position, previous, next] = corners_[corner];
        const bool continues = comes_before(corner, next);
        const bool is_convex = turn(previous, corner, next) > 0;
        if (comes_before(previous, corner)) return pass_floor(corner, continues, is_convex);
        const auto above = regions_.lower_bound(corner);
        if (continues && is_convex) {
            floors_[corner] = regions_.insert(above, {corner, {{corner}}});
        } else if (above == regions_.begin()) {
            return false;
        } else if (continues) {
            floors_[corner] = regions_.insert(above, {corner, split(*std::prev(above), corner)});
        } else {
            extend_ceiling(*std::prev(above), corner);
        }
        return true;
    }

    bool is_mirrored_;
    double area_ = 0;
    std::vector<Corner> corners_;
    std::vector<Index> order_;
    Regions regions_{IsLower{this}};
    std::vector<Regions::iterator> floors_;  ///< The region above the edge from each corner, if it has one.
    std::vector<Triangle> triangles_;
};

}  // namespace

std::optional<std::vector<Triangle>> fill_by_sweep(const std::vector<Loop>& loops) {
    return MonotoneSweep(loops).fill();
}

}  // namespace oscar::geometry
