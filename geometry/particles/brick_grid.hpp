#pragma once

// A sparse grid round some atoms. Its nodes come in cubic bricks, and only the bricks near an atom exist, so
// empty space costs nothing. Each brick can be worked on by another thread.

#include <bit>
#include <unordered_map>

#include "geometry/chemistry/key_groups.hpp"
#include "stage/data/geometry.hpp"

namespace oscar::geometry {

class BrickGrid {
public:
    using Node = glm::ivec3;
    static constexpr int side = 16;
    static constexpr std::size_t volume = std::size_t{side} * side * side;
    static constexpr std::uint32_t none = ~0U;

    struct Ball {
        Vec3f centre;
        float radius;
    };

    /// Covers the atoms to one node beyond `margin` from their spheres. The spacing is widened where that
    /// would take more than 12 million nodes.
    BrickGrid(const ParticleSet& atoms, float margin, float spacing);

    float spacing() const { return spacing_; }
    std::size_t brick_count() const { return bricks_.size(); }
    /// The brick that lies some bricks away from another, or `none`.
    std::uint32_t brick_beside(std::size_t brick, const Node& offset) const {
        return find(bricks_[brick] + offset);
    }
    /// A node counts from its brick's corner, and may lie beyond the brick.
    Vec3f position_of(std::size_t brick, const Node& node) const {
        return corner_ + Vec3f(bricks_[brick] * side + node) * spacing_;
    }
    static int index_of(const Node& node) { return (node.z * side + node.y) * side + node.x; }

    /// For each brick, the balls among `ball_at(0)` up to `ball_at(count - 1)` that may reach it, in order.
    KeyGroups balls_by_brick(std::size_t count, const std::function<Ball(std::size_t)>& ball_at) const;

    /// The coordinates of a brick's planes of nodes, along each axis.
    std::array<std::array<float, side>, 3> planes_of(std::size_t brick) const;
    /// The first node and the last of a brick that may lie in a ball.
    std::pair<Node, Node> nodes_in(const Ball& ball, std::size_t brick) const {
        const auto [first, last] = nodes_in(ball);
        return {glm::max(first - bricks_[brick] * side, 0), glm::min(last - bricks_[brick] * side, side - 1)};
    }

private:
    /// The first node and the last of the box round a ball, or a little more.
    std::pair<Node, Node> nodes_in(const Ball& ball) const {
        return {Node((ball.centre - ball.radius - corner_) / spacing_),
                Node((ball.centre + ball.radius - corner_) / spacing_)};
    }
    /// Calls `visit` with the key of each brick that a ball may reach, until it returns false.
    void for_each_key(const Ball& ball, const auto& visit) const;
    /// Returns false if the atoms need more than `limit` bricks.
    bool try_covering(const ParticleSet& atoms, float margin, std::size_t limit);
    std::uint32_t find(const Node& brick) const;

    float spacing_;
    Vec3f corner_{0};
    std::vector<Node> bricks_;  ///< In units of bricks, and in the order of z, y and x.
    std::unordered_map<std::uint64_t, std::uint32_t> by_key_;
};

/// Finds nodes in a brick and in the 26 around it.
class BrickSurroundings {
public:
    BrickSurroundings(const BrickGrid& grid, std::size_t brick);

    std::uint32_t brick_of(const BrickGrid::Node& node) const {
        const BrickGrid::Node place = (node + BrickGrid::side) / BrickGrid::side;
        return bricks_[place.x + 3 * place.y + 9 * place.z];
    }
    /// A node's item in an array that has one for each node of the grid.
    template <class T>
    T at(const Buffer<T>& items, const BrickGrid::Node& node, T if_absent) const {
        const std::uint32_t brick = brick_of(node);
        if (brick == BrickGrid::none) return if_absent;
        return items[brick * BrickGrid::volume + BrickGrid::index_of(node & (BrickGrid::side - 1))];
    }

private:
    std::array<std::uint32_t, 27> bricks_{};
};

/// A copy of the values at all corners of a brick's cubes.
class BrickValues {
public:
    BrickValues(const BrickSurroundings& around, const Buffer<float>& all, float if_absent);

    float operator[](const BrickGrid::Node& node) const {
        return values_[(node.z * side + node.y) * side + node.x];
    }

    /// Calls `visit` with the first node of each cube whose corners are partly positive.
    void for_each_crossed_cube(const auto& visit) const {
        for (int z = 0; z < BrickGrid::side; ++z) {
            for (int y = 0; y < BrickGrid::side; ++y) {
                const std::uint32_t* rows = &signs_[z * side + y];
                const std::uint32_t any = rows[0] | rows[1] | rows[side] | rows[side + 1];
                const std::uint32_t all = rows[0] & rows[1] & rows[side] & rows[side + 1];
                const std::uint32_t cubes = (1U << BrickGrid::side) - 1;
                for (std::uint32_t rest = (any | any >> 1U) & ~(all & all >> 1U) & cubes; rest != 0;
                     rest &= rest - 1)
                    visit(BrickGrid::Node(std::countr_zero(rest), y, z));
            }
        }
    }

private:
    static constexpr int side = BrickGrid::side + 1;

    std::array<float, side * side * side> values_;
    std::array<std::uint32_t, side * side> signs_{};  ///< For each row, a bit for each positive value.
};

}  // namespace oscar::geometry
