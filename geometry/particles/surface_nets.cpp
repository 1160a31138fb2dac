#include "geometry/particles/surface_nets.hpp"

namespace oscar::geometry {
namespace {

class NetBuilder {
public:
    NetBuilder(const BrickGrid& grid, const Buffer<float>& values, float outside,
               const Buffer<std::uint32_t>& labels)
        : grid_(grid), values_(values), outside_(outside), labels_(labels), points_of_cubes_(values.size()) {}

    LabelledSurface build() {
        bricks_ = map_blocks(grid_.brick_count(), [&](Block one) { return points_in(one.begin); }, 1);
        starts_ = starts_of_lists(bricks_);
        Buffer<Vec3f> points(starts_.back());
        outwards_.resize(points.size());
        LabelledSurface surface{.labels = std::vector<std::uint32_t>(points.size())};
        for_each_index(bricks_.size(), [&](std::size_t brick) {
            for (std::size_t at = starts_[brick]; const NetPoint& point : bricks_[brick]) {
                points[at] = point.position;
                outwards_[at] = point.outwards;
                surface.labels[at++] = point.label;
            }
        });
        auto triangles = map_blocks(bricks_.size(), [&](Block one) { return triangles_in(one.begin); }, 1);
        bricks_.clear();
        surface.mesh.points = std::move(points);
        surface.mesh.normals = softened_normals(triangles);
        surface.mesh.normal_corners = surface.mesh.triangles =
            joined_lists<Buffer<Triangle>>(std::move(triangles));
        return surface;
    }

private:
    using Node = BrickGrid::Node;

    struct NetPoint {
        Vec3f position;
        Vec3f outwards;
        std::uint32_t label;
        glm::u8vec3 cube;
        std::uint8_t inside;  ///< A bit for each corner of the cube.
    };

    static Node corner(int number) { return {number & 1, number >> 1 & 1, number >> 2}; }

    std::vector<NetPoint> points_in(std::size_t brick) {
        const BrickSurroundings around(grid_, brick);
        const BrickValues values(around, values_, outside_);
        std::vector<NetPoint> points;
        values.for_each_crossed_cube([&](const Node& cube) {
            std::array<float, 8> depths{};
            for (int i = 0; i < 8; ++i) depths[i] = values[cube + corner(i)];
            points_of_cubes_[brick * BrickGrid::volume + BrickGrid::index_of(cube)] = points.size();
            NetPoint& point = points.emplace_back(point_in_unit_cube(depths));
            point.position = grid_.position_of(brick, cube) + point.position * grid_.spacing();
            const auto deepest = static_cast<int>(std::ranges::max_element(depths) - depths.begin());
            point.label = around.at(labels_, cube + corner(deepest), 0U);
            point.cube = cube;
        });
        return points;
    }

    static NetPoint point_in_unit_cube(const std::array<float, 8>& depths) {
        NetPoint point{};
        float crossings = 0;
        for (int i = 0; i < 8; ++i) {
            point.outwards -= (Vec3f(corner(i)) - 0.5F) * depths[i];
            point.inside |= (depths[i] > 0 ? 1 : 0) << i;
            for (const int step : {1, 2, 4}) {
                if ((i & step) != 0 || (depths[i] > 0) == (depths[i + step] > 0)) continue;
                point.position +=
                    Vec3f(corner(i)) + Vec3f(corner(step)) * (depths[i] / (depths[i] - depths[i + step]));
                ++crossings;
            }
        }
        point.position /= crossings;
        return point;
    }

    std::vector<Triangle> triangles_in(std::size_t brick) const {
        const BrickSurroundings around(grid_, brick);
        std::vector<Triangle> triangles;
        for (const NetPoint& own : bricks_[brick]) {
            const auto point = [&](int back) -> std::uint32_t {
                const Node cube = Node(own.cube) - corner(back);
                return starts_.at(around.brick_of(cube)) +
                       around.at(points_of_cubes_, cube, std::uint16_t{0});
            };
            const bool is_inside = (own.inside & 1) != 0;
            for (const auto& [ahead, u, v] : {std::array{1, 2, 4}, {2, 4, 1}, {4, 1, 2}}) {
                if (is_inside == ((own.inside >> ahead & 1) != 0)) continue;
                const std::array square{point(0), point(is_inside ? u : v), point(u + v),
                                        point(is_inside ? v : u)};
                triangles.push_back({square[0], square[1], square[2]});
                triangles.push_back({square[0], square[2], square[3]});
            }
        }
        return triangles;
    }

    /// Each is the mean over the corners of the triangles round its point.
    Buffer<Vec3f> softened_normals(const std::vector<std::vector<Triangle>>& triangles) const {
        Buffer<Vec3f> sums(outwards_.size());
        const auto sum_brick = [&](Block one) {
            const std::size_t begin = starts_[one.begin];
            std::fill(sums.data() + begin, sums.data() + starts_[one.end], Vec3f(0, 1e-20F, 0));
            std::vector<std::pair<std::uint32_t, Vec3f>> for_other_bricks;
            for (const Triangle& corners : triangles[one.begin]) {
                const Vec3f sum = outwards_[corners[0]] + outwards_[corners[1]] + outwards_[corners[2]];
                for (const std::uint32_t point : corners) {
                    if (point < begin) {
                        for_other_bricks.emplace_back(point, sum);
                    } else {
                        sums[point] += sum;
                    }
                }
            }
            return for_other_bricks;
        };
        for (const auto& shares : map_blocks(triangles.size(), sum_brick, 1)) {
            for (const auto& [point, sum] : shares) sums[point] += sum;
        }
        for_each_item(sums.size(), [&](std::size_t i) { sums[i] = glm::normalize(Vec3(sums[i])); });
        return sums;
    }

    const BrickGrid& grid_;
    const Buffer<float>& values_;
    float outside_;
    const Buffer<std::uint32_t>& labels_;
    Buffer<std::uint16_t> points_of_cubes_;  ///< Counted within each brick, and set only where there is one.
    std::vector<std::vector<NetPoint>> bricks_;
    std::vector<std::size_t> starts_;  ///< The index of each brick's first point.
    Buffer<Vec3f> outwards_;
};

}  // namespace

LabelledSurface surface_nets(const BrickGrid& grid, const Buffer<float>& values, float outside,
                             const Buffer<std::uint32_t>& labels) {
    return NetBuilder(grid, values, outside, labels).build();
}

}  // namespace oscar::geometry
