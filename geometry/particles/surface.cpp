#include "geometry/particles/surface.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "geometry/particles/cartoon.hpp"
#include "geometry/particles/surface_nets.hpp"

namespace oscar::geometry {
namespace {

using Node = BrickGrid::Node;
using Ball = BrickGrid::Ball;

/// Four nodes of a row. Every processor has vectors of this width, so all make the same surface.
constexpr int node_lanes = 4;
using NodeLanes [[gnu::vector_size(4 * node_lanes)]] = float;
using OwnerLanes [[gnu::vector_size(4 * node_lanes)]] = std::uint32_t;

template <class Lanes = NodeLanes>
Lanes lanes_at(const auto& first) {
    Lanes lanes;
    std::memcpy(&lanes, &first, sizeof lanes);
    return lanes;
}

void store_lanes(const auto& lanes, auto& first) {
    std::memcpy(&first, &lanes, sizeof lanes);
}

NodeLanes square_roots(const NodeLanes& of) {
    return NodeLanes{std::sqrt(of[0]), std::sqrt(of[1]), std::sqrt(of[2]), std::sqrt(of[3])};
}

/// Finds the nodes of one brick that lie in balls.
class BrickNodes {
public:
    BrickNodes(const BrickGrid& grid, std::size_t brick)
        : grid_(grid), brick_(brick), planes_(grid.planes_of(brick)) {}

    /// Calls `visit` with the nodes in a ball and some round it, a vector of them at a time: with the index
    /// of the first, and their squared distances.
    void for_each_within(const Ball& ball, const auto& visit) const {
        std::array<std::array<float, BrickGrid::side>, 3> squares;
        for (int axis = 0; axis < 3; ++axis) {
            const float centre = ball.centre[axis];
            for (int i = 0; i < BrickGrid::side; i += node_lanes) {
                const NodeLanes along = lanes_at(planes_[axis][i]) - centre;
                store_lanes(along * along, squares[axis][i]);
            }
        }
        const auto [low, high] = grid_.nodes_in(ball, brick_);
        for (int x = low.x / node_lanes * node_lanes; x <= high.x; x += node_lanes) {
            const NodeLanes along = lanes_at(squares[0][x]);
            const float room = ball.radius * ball.radius - std::min({along[0], along[1], along[2], along[3]});
            for (int z = low.z; z <= high.z; ++z) {
                const float height = squares[2][z];
                if (height > room) continue;
                const NodeLanes aside = along + height;
                for (int y = low.y; y <= high.y; ++y)
                    visit(BrickGrid::index_of({x, y, z}), aside + squares[1][y]);
            }
        }
    }

private:
    const BrickGrid& grid_;
    std::size_t brick_;
    std::array<std::array<float, BrickGrid::side>, 3> planes_;
};

class SurfaceGrid {
public:
    SurfaceGrid(const ParticleSet& atoms, float probe, float spacing)
        : atoms_(atoms),
          probe_(probe),
          grid_(atoms, probe, spacing),
          far_outside_(-2 * grid_.spacing()),
          depths_(grid_.brick_count() * BrickGrid::volume),
          owners_(depths_.size()) {}

    TriangleMesh extract() {
        measure_accessible_depths();
        carve();
        LabelledSurface surface = surface_nets(grid_, depths_, far_outside_ - probe_, owners_);
        surface.mesh.origin = atoms_.origin;
        take_colors(surface.mesh, atoms_, surface.labels);
        return std::move(surface.mesh);
    }

private:
    /// How deep each node lies in the space that the probe's centre cannot enter, and within which atom's
    /// part of it.
    void measure_accessible_depths() {
        const auto ball_of = [&](std::size_t atom) {
            return Ball{atoms_.points[atom], atoms_.radius_at(atom) + probe_ + grid_.spacing()};
        };
        const KeyGroups near = grid_.balls_by_brick(atoms_.points.size(), ball_of);
        for_each_index(grid_.brick_count(), [&](std::size_t brick) {
            float* const depths = &depths_[brick * BrickGrid::volume];
            std::fill_n(depths, BrickGrid::volume, far_outside_);
            std::uint32_t* const owners = &owners_[brick * BrickGrid::volume];
            std::fill_n(owners, BrickGrid::volume, 0);
            const BrickNodes nodes(grid_, brick);
            for (const std::uint32_t atom : near[brick]) {
                const float reach = atoms_.radius_at(atom) + probe_;
                nodes.for_each_within(ball_of(atom), [=](std::size_t i, const NodeLanes& squared) {
                    const NodeLanes own = reach - square_roots(squared);
                    const NodeLanes depth = lanes_at(depths[i]);
                    store_lanes(own > depth ? OwnerLanes{} + atom : lanes_at<OwnerLanes>(owners[i]),
                                owners[i]);
                    store_lanes(own > depth ? own : depth, depths[i]);
                });
            }
        });
    }

    /// Where the probe's centre is when it touches the atoms, on the edges of a brick's cubes.
    std::vector<Vec3f> probe_centres(std::size_t brick) const {
        const BrickValues depths(BrickSurroundings(grid_, brick), depths_, far_outside_);
        std::vector<Vec3f> centres;
        depths.for_each_crossed_cube([&](const Node& node) {
            for (const Node& next : {node + Node(1, 0, 0), node + Node(0, 1, 0), node + Node(0, 0, 1)}) {
                const float from = depths[node];
                const float to = depths[next];
                if ((from > 0) == (to > 0)) continue;
                centres.push_back(glm::mix(grid_.position_of(brick, node), grid_.position_of(brick, next),
                                           from / (from - to)));
            }
        });
        return centres;
    }

    /// Puts the probe wherever it touches, and leaves in `depths_` how far each node is from the nearest such
    /// ball.
    void carve() {
        const float reach = probe_ + 1.5F * grid_.spacing();
        const auto centres = joined_lists<Buffer<Vec3f>>(
            map_blocks(grid_.brick_count(), [&](Block one) { return probe_centres(one.begin); }, 1));
        const KeyGroups near =
            grid_.balls_by_brick(centres.size(), [&](std::size_t i) { return Ball{centres[i], reach}; });
        for_each_index(grid_.brick_count(), [&](std::size_t brick) {
            std::array<float, BrickGrid::volume> nearest{};
            nearest.fill(reach * reach);
            const BrickNodes nodes(grid_, brick);
            for (const std::uint32_t centre : near[brick]) {
                nodes.for_each_within({centres[centre], reach}, [&](std::size_t i, const NodeLanes& squared) {
                    const NodeLanes least = lanes_at(nearest[i]);
                    store_lanes(squared < least ? squared : least, nearest[i]);
                });
            }
            float* const depths = &depths_[brick * BrickGrid::volume];
            for (std::size_t i = 0; i < BrickGrid::volume; ++i)
                depths[i] = (depths[i] > 0 ? std::sqrt(nearest[i]) : depths[i]) - probe_;
        });
    }

    const ParticleSet& atoms_;
    float probe_;
    BrickGrid grid_;
    float far_outside_;  ///< The depth of a node that no atom reaches.
    Buffer<float> depths_;
    Buffer<std::uint32_t> owners_;
};

}  // namespace

TriangleMesh molecular_surface(const ParticleSet& atoms, float probe, float spacing) {
    return SurfaceGrid(atoms, probe, spacing).extract();
}

}  // namespace oscar::geometry
