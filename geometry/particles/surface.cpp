#include "geometry/particles/surface.hpp"

#include <algorithm>
#include <cmath>

#include "base/interrupt.hpp"
#include "geometry/particles/cartoon.hpp"

namespace oscar::geometry {
namespace {

using Node = glm::ivec3;
constexpr std::uint32_t none = ~0U;

class SurfaceGrid {
public:
    SurfaceGrid(const ParticleSet& atoms, float probe, float spacing)
        : atoms_(atoms), probe_(probe), spacing_(spacing) {
        constexpr double max_nodes = 1.2e7;
        const Bounds bounds = atoms.bounds().grown(atoms.radius + probe);
        const Vec3 size = bounds.high - bounds.low;
        const auto nodes = [&] { return glm::ceil(size / static_cast<double>(spacing_)) + 6.0; };
        while (nodes().x * nodes().y * nodes().z > max_nodes) spacing_ *= 1.26F;
        // The nodes stay where they are from step to step, or the surface would shimmer.
        corner_ = (glm::floor((bounds.low - atoms.origin) / static_cast<double>(spacing_)) - 2.0) *
                  static_cast<double>(spacing_);
        counts_ = nodes();
        depths_.assign(static_cast<std::size_t>(counts_.x) * counts_.y * counts_.z, -2 * spacing_);
        owners_.assign(depths_.size(), none);
    }

    TriangleMesh extract() {
        measure_accessible_depths();
        carve();
        return mesh();
    }

private:
    std::size_t index(const Node& node) const {
        return (static_cast<std::size_t>(node.z) * counts_.y + node.y) * counts_.x + node.x;
    }
    Vec3f position_of(const Node& node) const { return corner_ + Vec3f(node) * spacing_; }

    /// Calls `visit` with the index and squared distance of the nodes within `radius`.
    void for_each_within(const Vec3f& centre, float radius, const auto& visit) const {
        const Node low = glm::max(Node(glm::ceil((centre - radius - corner_) / spacing_)), 0);
        const Node high = glm::min(Node(glm::floor((centre + radius - corner_) / spacing_)), counts_ - 1);
        for (int z = low.z; z <= high.z; ++z) {
            for (int y = low.y; y <= high.y; ++y) {
                const Vec3f offset = position_of({low.x, y, z}) - centre;
                const float aside = offset.y * offset.y + offset.z * offset.z;
                const std::size_t first = index({low.x, y, z});
                for (int x = 0; x <= high.x - low.x && aside <= radius * radius; ++x) {
                    const float along = offset.x + static_cast<float>(x) * spacing_;
                    visit(first + x, aside + along * along);
                }
            }
        }
    }

    void for_each_node(const auto& visit) const {
        for (Node node(0); node.z < counts_.z - 1; ++node.z) {
            check_interrupt();
            for (node.y = 0; node.y < counts_.y - 1; ++node.y) {
                for (node.x = 0; node.x < counts_.x - 1; ++node.x) visit(node);
            }
        }
    }

    /// How deep each node lies in the space that the probe's centre cannot enter, and within which atom's
    /// part of it.
    void measure_accessible_depths() {
        for (std::uint32_t atom = 0; atom < atoms_.points.size(); ++atom) {
            const float reach = atoms_.radius_at(atom) + probe_;
            for_each_within(atoms_.points[atom], reach + spacing_, [&](std::size_t i, float squared) {
                if (const float depth = reach - std::sqrt(squared); depth > depths_[i]) {
                    depths_[i] = depth;
                    owners_[i] = atom;
                }
            });
        }
    }

    /// Puts the probe wherever it touches, and leaves in `depths_` how far each node is from the nearest such
    /// ball.
    void carve() {
        const float reach = probe_ + 1.5F * spacing_;
        std::vector<float> nearest(depths_.size(), reach * reach);
        for_each_node([&](const Node& node) {
            const std::size_t here = index(node);
            for (int axis = 0; axis < 3; ++axis) {
                Node next = node;
                ++next[axis];
                const float from = depths_[here];
                const float to = depths_[index(next)];
                if ((from > 0) == (to > 0)) continue;
                for_each_within(
                    glm::mix(position_of(node), position_of(next), from / (from - to)), reach,
                    [&](std::size_t i, float squared) { nearest[i] = std::min(nearest[i], squared); });
            }
        });
        for (std::size_t i = 0; i < depths_.size(); ++i)
            depths_[i] = (depths_[i] > 0 ? std::sqrt(nearest[i]) : depths_[i]) - probe_;
    }

    /// Surface nets: a point in each cube that the surface crosses, and a square around each edge that it
    /// does.
    TriangleMesh mesh() {
        std::vector<std::uint32_t> points_of_cubes(depths_.size(), none);
        std::vector<Triangle> triangles;
        for_each_node([&](const Node& node) {
            if (!add_point(node)) return;
            points_of_cubes[index(node)] = static_cast<std::uint32_t>(points_.size() - 1);
            const bool is_inside = depths_[index(node)] > 0;
            for (int axis = 0; axis < 3; ++axis) {
                const Node ahead = Node(Mat3(1)[axis]);
                const Node u = Node(Mat3(1)[(axis + 1) % 3]);
                const Node v = Node(Mat3(1)[(axis + 2) % 3]);
                if (is_inside == (depths_[index(node + ahead)] > 0)) continue;
                const auto point = [&](const Node& back) { return points_of_cubes[index(node - back)]; };
                const std::array square{point(Node(0)), point(is_inside ? u : v), point(u + v),
                                        point(is_inside ? v : u)};
                triangles.insert(triangles.end(),
                                 {{square[0], square[1], square[2]}, {square[0], square[2], square[3]}});
            }
        });
        soften_normals(triangles);
        TriangleMesh surface{{atoms_.origin, std::move(points_)}, std::move(triangles), std::move(normals_)};
        surface.normal_corners = surface.triangles;
        take_colors(surface, atoms_, sources_);
        return surface;
    }

    bool add_point(const Node& cube) {
        const auto corner = [](int i) { return Node(i & 1, i >> 1 & 1, i >> 2); };
        std::array<float, 8> depths{};
        int inside = 0;
        for (int i = 0; i < 8; ++i) {
            depths[i] = depths_[index(cube + corner(i))];
            inside += depths[i] > 0 ? 1 : 0;
        }
        if (inside == 0 || inside == 8) return false;
        glm::vec4 sum(0);
        Vec3f outwards(0);
        for (int i = 0; i < 8; ++i) {
            outwards -= (Vec3f(corner(i)) - 0.5F) * depths[i];
            for (const int step : {1, 2, 4}) {
                if ((i & step) == 0 && (depths[i] > 0) != (depths[i + step] > 0))
                    sum += glm::vec4(glm::mix(Vec3f(corner(i)), Vec3f(corner(i + step)),
                                              depths[i] / (depths[i] - depths[i + step])),
                                     1);
            }
        }
        points_.push_back(position_of(cube) + Vec3f(sum) / sum.w * spacing_);
        normals_.push_back(outwards);
        sources_.push_back(
            owners_[index(cube + corner(static_cast<int>(std::max_element(depths.begin(), depths.end()) -
                                                         depths.begin())))]);
        return true;
    }

    void soften_normals(const std::vector<Triangle>& triangles) {
        std::vector<Vec3f> sums(normals_.size(), Vec3f(0, 1e-20F, 0));
        for (const Triangle& corners : triangles) {
            for (const std::uint32_t corner : corners)
                sums[corner] += normals_[corners[0]] + normals_[corners[1]] + normals_[corners[2]];
        }
        std::transform(sums.begin(), sums.end(), normals_.begin(),
                       [](const Vec3f& sum) { return Vec3f(glm::normalize(Vec3(sum))); });
    }

    const ParticleSet& atoms_;
    float probe_;
    float spacing_;
    Vec3f corner_;
    Node counts_;
    std::vector<float> depths_;
    std::vector<std::uint32_t> owners_;
    std::vector<Vec3f> points_;
    std::vector<Vec3f> normals_;
    std::vector<std::uint32_t> sources_;
};

}  // namespace

TriangleMesh molecular_surface(const ParticleSet& atoms, float probe, float spacing) {
    return SurfaceGrid(atoms, probe, spacing).extract();
}

}  // namespace oscar::geometry
