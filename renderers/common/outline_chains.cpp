#include "renderers/common/outline_chains.hpp"

#include <array>

#include "base/for_each_block.hpp"

namespace oscar::renderers {
namespace {

// A crossing parts two squares of four samples. In each, its line goes on to one other crossing, or else:
constexpr int loose_end = -1;
constexpr int junction = -2;
using Links = std::array<int, 2>;

/// The top left sample of the square on one side of a crossing.
glm::ivec2 square_beside(const Crossing& crossing, int side) {
    glm::ivec2 corner = crossing.sample;
    corner[1 - crossing.axis] += side - 1;
    return corner;
}

/// Links the crossings round each square of one row. `sides` is scratch space, and is left as it is found:
/// for each column, the index of the crossing at a square's top, its left and its bottom, or -1.
void link_squares(std::span<const Crossing> crossings, int row, std::vector<glm::ivec3>& sides,
                  std::span<Links> links) {
    const auto two_rows = std::ranges::equal_range(crossings, 0, {}, [&](const Crossing& one) {
        return one.sample.y < row ? -1 : (one.sample.y > row + 1 ? 1 : 0);
    });
    const auto for_each_side = [&](const auto& visit) {
        for (const Crossing& one : two_rows) {
            const int side = 2 * (one.sample.y - row) + one.axis;
            if (side < 3) visit(static_cast<int>(&one - crossings.data()), one.sample.x, side);
        }
    };
    const auto link_in = [&](int column, int from) {
        if (column < 0 || column + 1 >= std::ssize(sides)) return junction;
        int link = loose_end;
        for (const int other : {sides[column][0], sides[column][1], sides[column][2], sides[column + 1][1]}) {
            if (other >= 0 && other != from) link = link == loose_end ? other : junction;
        }
        return link;
    };
    for_each_side([&](int index, int column, int side) { sides[column][side] = index; });
    for_each_side([&](int index, int column, int side) {
        links[index][side == 2 ? 0 : 1] = link_in(column, index);
        if (side == 1) links[index][0] = link_in(column - 1, index);
    });
    for_each_side([&](int /*index*/, int column, int side) { sides[column][side] = -1; });
}

/// A line that leaves the picture ends as at a junction.
std::vector<Links> links_of(std::span<const Crossing> crossings, glm::ivec2 extent) {
    std::vector<Links> links(crossings.size(), {junction, junction});
    const auto link_rows = [&](Block rows) {
        std::vector<glm::ivec3> sides(extent.x, glm::ivec3(-1));
        for (std::size_t row = rows.begin; row < rows.end; ++row)
            link_squares(crossings, static_cast<int>(row), sides, links);
    };
    for_each_block(extent.y - 1, link_rows, 64);
    return links;
}

/// A line from one end or junction to the next, or a loop.
struct Chain {
    std::size_t first;  ///< Its place in `Chains::crossings`.
    int count = 0;
    bool is_loop = false;
    bool is_loose = false;
    std::array<Vec2f, 2> ends{};
};

struct Chains {
    Chains(std::span<const Crossing> all, std::span<const Links> links) : is_taken_(all.size()) {
        crossings.reserve(all.size());
        for (int i = 0; i < std::ssize(all); ++i) {
            if (!is_taken_[i] && std::min(links[i][0], links[i][1]) < 0)
                follow(all, links, i, links[i][0] < 0 ? 0 : 1);
        }
        for (int i = 0; i < std::ssize(all); ++i) {
            if (!is_taken_[i]) follow(all, links, i, 0);
        }
    }

    std::vector<Crossing> crossings;
    std::vector<Chain> chains;

private:
    void follow(std::span<const Crossing> all, std::span<const Links> links, int at, int entry) {
        Chain chain{crossings.size()};
        const auto end_at = [&](int end, int side) {
            chain.ends[end] = Vec2f(square_beside(all[at], side)) + 0.5F;
            chain.is_loose = chain.is_loose || links[at][side] == loose_end;
            chain.is_loop = links[at][side] >= 0;
        };
        end_at(0, entry);
        while (true) {
            is_taken_[at] = true;
            crossings.push_back(all[at]);
            ++chain.count;
            const int next = links[at][1 - entry];
            if (next < 0 || is_taken_[next]) break;
            entry = links[next][0] == at ? 0 : 1;
            at = next;
        }
        end_at(1, 1 - entry);
        chains.push_back(chain);
    }

    std::vector<bool> is_taken_;
};

/// Turns chains into pieces, one after another.
class ChainSmoother {
public:
    ChainSmoother(std::span<const Crossing> crossings, float speck) : all_(crossings), speck_(speck) {}

    void add(const Chain& chain) {
        constexpr int crossings_in_piece = 3;
        float length = 0;
        for (const Crossing& one : all_.subspan(chain.first, chain.count)) length += one.boldness;
        if (chain.is_loop) length /= 2;
        const float fade =
            chain.is_loop || chain.is_loose ? glm::smoothstep(speck_, 2.5F * speck_, length) : 1;
        if (fade <= 0) return;
        chain_ = chain;
        place_points();
        sums_.assign(1, 0);
        for (int i = 0; i < chain.count; ++i) sums_.push_back(sums_.back() + at(i).evidence);
        Vec2f from = chain.is_loop ? smoothed(0) : chain.ends[0];
        for (int first = 0; first < chain.count; first += crossings_in_piece) {
            const int next = first + crossings_in_piece;
            const Vec2f to =
                next < chain.count ? smoothed(next) : (chain.is_loop ? smoothed(0) : chain.ends[1]);
            const float opacity = fade * opacity_at(std::min(first + 1, chain.count - 1));
            if (opacity > 0) pieces.push_back({from, to, opacity});
            from = to;
        }
    }

    std::vector<OutlinePiece> pieces;

private:
    bool has(int i) const { return chain_.is_loop || (i >= 0 && i < chain_.count); }
    int wrapped(int i) const {
        return i >= 0 && i < chain_.count ? i : (i + 4 * chain_.count) % chain_.count;
    }
    const Crossing& at(int i) const { return all_[chain_.first + wrapped(i)]; }

    /// If a straight run ends in a stair of one sample: half of that step, where the line really is. A corner
    /// gives 0.
    float stair_after(int last, int direction) const {
        const Crossing& own = at(last);
        if (!has(last + 2 * direction)) return 0;
        const Crossing& next = at(last + 2 * direction);
        const glm::ivec2 step = next.sample - own.sample;
        return next.axis == own.axis && std::abs(step.x * step.y) == 1
                   ? 0.5F * static_cast<float>(step[own.axis])
                   : 0;
    }

    /// Lays each straight run through the stairs at its ends, as morphological antialiasing does.
    void place_points() {
        points_.resize(chain_.count);
        for (int first = 0, end = 0; first < chain_.count; first = end) {
            const int axis = at(first).axis;
            while (end < chain_.count && at(end).axis == axis) ++end;
            const float before = stair_after(first, -1);
            const float after = stair_after(end - 1, 1);
            for (int i = first; i < end; ++i) {
                const float along = (static_cast<float>(i - first) + 0.5F) / static_cast<float>(end - first);
                const float arch = before == after ? 4 * along * (1 - along) * before : 0;
                points_[i] = at(i).sample;
                points_[i][axis] += 0.5F + glm::mix(before, after, along) - arch;
            }
        }
    }

    Vec2f smoothed(int i) const {
        // A parabola fitted to nine points, which unlike their mean does not shrink a curve.
        constexpr std::array weights{54.0F / 231, 39.0F / 231, 14.0F / 231, -21.0F / 231};
        const auto bend = [&](int by) {
            return points_[wrapped(i - by)] + points_[wrapped(i + by)] - 2.0F * points_[i];
        };
        Vec2f point = points_[i];
        if (!has(i - 4) || !has(i + 4)) return has(i - 1) && has(i + 1) ? point + 0.25F * bend(1) : point;
        for (int by = 1; by <= 4; ++by) point += weights[by - 1] * bend(by);
        return point;
    }

    float opacity_at(int i) const {
        const int reach = static_cast<int>(2 * speck_);
        const int first = std::max(i - reach, 0);
        const int end = std::min(i + reach + 1, chain_.count);
        return at(i).opacity * glm::smoothstep(least_evidence, 1 - least_evidence,
                                               (sums_[end] - sums_[first]) / static_cast<float>(end - first));
    }

    std::span<const Crossing> all_;
    float speck_;
    Chain chain_{};
    std::vector<Vec2f> points_;
    std::vector<float> sums_;  ///< Of the evidence before each crossing.
};

}  // namespace

std::vector<OutlinePiece> join_crossings(std::span<const Crossing> crossings, glm::ivec2 extent,
                                         float speck) {
    const Chains found(crossings, links_of(crossings, extent));
    const auto smooth = [&](Block block) {
        ChainSmoother smoother(found.crossings, speck);
        for (std::size_t i = block.begin; i < block.end; ++i) smoother.add(found.chains[i]);
        return std::move(smoother.pieces);
    };
    std::vector<OutlinePiece> pieces;
    for (const std::vector<OutlinePiece>& some : map_blocks(found.chains.size(), smooth, 64))
        pieces.insert(pieces.end(), some.begin(), some.end());
    return pieces;
}

}  // namespace oscar::renderers
