#include "geometry/particles/surface.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <experimental/simd>

#include "geometry/particles/cartoon.hpp"
#include "geometry/particles/surface_nets.hpp"

namespace oscar::geometry {
namespace {

using Node = BrickGrid::Node;
using Ball = BrickGrid::Ball;
using NodeLanes = std::experimental::native_simd<float>;
constexpr int brick_side = BrickGrid::side;
constexpr auto unaligned = std::experimental::element_aligned;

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
    /// Calls `visit` with the nodes of a brick that may lie in a ball, a vector of them at a time: with the
    /// index of the first, and their squared distances.
    void for_each_within(std::size_t brick, const Ball& ball, const auto& visit) const {
        std::array<float, brick_side> squares{};
        for (int x = 0; x < brick_side; ++x) {
            const float along = grid_.position_of(brick, {x, 0, 0}).x - ball.centre.x;
            squares[x] = along * along;
        }
        const auto is_near = [&](float square) { return square <= ball.radius * ball.radius; };
        const std::size_t begin = (std::ranges::find_if(squares, is_near) - squares.begin()) /
                                  NodeLanes::size() * NodeLanes::size();
        const std::size_t end = squares.rend() - std::find_if(squares.rbegin(), squares.rend(), is_near);
        grid_.for_each_row(brick, ball, [&](int first, float aside) {
            for (std::size_t x = begin; x < end; x += NodeLanes::size())
                visit(first + x, NodeLanes(&squares[x], unaligned) + aside);
        });
    }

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
            // Vectors of floats can only choose among floats, so these hold the bits of the atoms' indices.
            std::array<float, BrickGrid::volume> owners{};
            for (const std::uint32_t atom : near[brick]) {
                const float reach = atoms_.radius_at(atom) + probe_;
                for_each_within(brick, ball_of(atom), [&](std::size_t i, const NodeLanes& squared) {
                    const NodeLanes own = reach - sqrt(squared);
                    NodeLanes depth(&depths[i], unaligned);
                    NodeLanes owner(&owners[i], unaligned);
                    where(own > depth, owner) = std::bit_cast<float>(atom);
                    where(own > depth, depth) = own;
                    depth.copy_to(&depths[i], unaligned);
                    owner.copy_to(&owners[i], unaligned);
                });
            }
            std::memcpy(&owners_[brick * BrickGrid::volume], owners.data(), sizeof owners);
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
            for (const std::uint32_t centre : near[brick]) {
                for_each_within(brick, {centres[centre], reach},
                                [&](std::size_t i, const NodeLanes& squared) {
                                    NodeLanes least(&nearest[i], unaligned);
                                    where(squared < least, least) = squared;
                                    least.copy_to(&nearest[i], unaligned);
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
