// Holds caps to theory: their areas, their holes and the values on them, for sound and for damaged meshes.

#include <gtest/gtest.h>

#include <numbers>
#include <random>

#include "geometry/caps/clip_operations.hpp"
#include "geometry/modelling/facets.hpp"
#include "stage/data/invariants.hpp"

namespace oscar::test {
namespace {

using geometry::CutPlane;
using geometry::Facets;
using std::numbers::pi;

const Vec3 slant = glm::normalize(Vec3(0.3, -0.5, 0.8));

/// Turns a profile of radii and heights about z. One that runs upwards faces outwards.
Facets lathed(const std::vector<Vec2>& profile, int segments = 96) {
    Facets facets;
    for (const Vec2& point : profile) {
        for (int i = 0; i < segments; ++i)
            facets.points.emplace_back(point.x * std::cos(2 * pi * i / segments),
                                       point.x * std::sin(2 * pi * i / segments), point.y);
    }
    const auto count = static_cast<std::uint32_t>(segments);
    for (std::uint32_t at = 0; at + count < facets.points.size(); ++at) {
        const std::uint32_t next = at / count * count + (at + 1) % count;
        facets.triangles.push_back({at, next, next + count});
        facets.triangles.push_back({at, next + count, at + count});
    }
    return facets;
}

Facets ball_of(double radius, const Vec3& centre = Vec3(0), bool faces_in = false) {
    std::vector<Vec2> profile;
    for (int i = 0; i <= 48; ++i)
        profile.emplace_back(i % 48 == 0 ? 0 : radius * std::sin(pi * i / 48),
                             -radius * std::cos(pi * i / 48));
    Facets ball = lathed(profile);
    ball.transform(translation(centre));
    if (faces_in) ball.turn_inside_out();
    return ball;
}

Facets both_of(Facets first, const Facets& second) {
    first.append(second);
    return first;
}

Facets block_of(const Vec3& low, const Vec3& high) {
    Facets block;
    for (int i = 0; i < 8; ++i) block.points.push_back(glm::mix(low, high, Vec3(i % 2, i / 2 % 2, i / 4)));
    block.triangles = {{0, 2, 1}, {1, 2, 3}, {4, 5, 6}, {5, 7, 6}, {0, 1, 4}, {1, 5, 4},
                       {2, 6, 3}, {3, 6, 7}, {0, 4, 2}, {2, 4, 6}, {1, 3, 5}, {3, 7, 5}};
    return block;
}

Facets caps_through(const Geometry& whole, const CutPlane& plane) {
    const Geometry caps = geometry::CapsOp{{plane}}.apply(whole);
    EXPECT_EQ(broken_invariant(caps), nullptr);
    return geometry::facets_of(caps.as<TriangleMesh>());
}

double cap_area(const Facets& whole, const CutPlane& plane) {
    return caps_through(geometry::mesh_from(whole), plane).area();
}

TEST(Caps, ACutBallHasTheVolumeAndTheDiscOfTheory) {
    const Vec3 centre(1e6, 2, -3);
    const CutPlane plane{slant, glm::dot(slant, centre) + 0.4};
    EXPECT_NEAR(cap_area(ball_of(1, centre), plane), pi * 0.84, 0.01);
    const Geometry rest =
        geometry::ClipOp{{plane}}.apply(geometry::mesh_from(geometry::smoothed(ball_of(1, centre), 40)));
    EXPECT_EQ(broken_invariant(rest), nullptr);
    Facets solid = geometry::facets_of(rest.as<TriangleMesh>());
    solid.transform(translation(-centre));
    double volume = 0;
    for (std::size_t t = 0; t < solid.triangles.size(); ++t)
        volume += glm::dot(solid.corners(t)[0], solid.normal_of(t)) / 6;
    EXPECT_NEAR(volume, pi * 1.4 * 1.4 * (3 - 1.4) / 3, 0.015);
}

TEST(Caps, PipesAndHollowBallsGiveRings) {
    const Facets pipe = lathed({{1, -3}, {1, 3}, {0.9, 3}, {0.9, -3}, {1, -3}});
    EXPECT_NEAR(cap_area(pipe, {slant, 0.1}), pi * 0.19 / slant.z, 0.002);
    EXPECT_NEAR(cap_area(pipe, {{1, 0, 0}, 0}), 2 * 6 * 0.1, 1e-4);
    const Vec3 aside = 0.1 * perpendicular(slant);
    for (const bool faces_in : {true, false}) {
        const Facets hollow = both_of(ball_of(1), ball_of(0.6, aside, faces_in));
        EXPECT_NEAR(cap_area(hollow, {slant, 0.1}), pi * 0.64, 0.01) << faces_in;
        EXPECT_NEAR(cap_area(both_of(hollow, ball_of(0.3)), {slant, 0}), pi * 0.73, 0.01) << faces_in;
    }
}

TEST(Caps, APinThroughABlockIsNoHoleAndLiesOnTop) {
    const Facets caps = caps_through(
        geometry::mesh_from(both_of(block_of({-2, -1, -1}, {2, 1, 1}), block_of({0, 0, -2}, {0.5, 0.5, 2}))),
        {{0, 0, 1}, 0.2});
    EXPECT_NEAR(caps.area(), 8.25, 1e-5);
    for (const Vec3& point : caps.points) {
        const double depth = 0.2 - point.z;
        EXPECT_TRUE(std::abs(point.x) < 1.9 && std::abs(point.y) < 0.9 ? std::abs(depth) < 1e-6
                                                                       : depth > 1e-4 && depth < 1e-2);
    }
}

TEST(Caps, PlanesThroughFacesEdgesAndPoints) {
    const Facets block = block_of({0, 0, 0}, {1, 2, 3});
    EXPECT_NEAR(cap_area(block, {{0, 0, 1}, 3}), 2, 1e-6);
    EXPECT_EQ(cap_area(block, {{0, 0, 1}, 0}), 0);
    EXPECT_NEAR(cap_area(block, {glm::normalize(Vec3(2, -1, 0)), 0}), 3 * std::sqrt(5), 1e-5);
    EXPECT_NEAR(cap_area(block, {Vec3(6, 3, 2) / 7.0, 6.0 / 7}), 3.5, 1e-5);
    EXPECT_NEAR(cap_area(both_of(block, block_of({1, 0, 0}, {3, 2, 3})), {{0, 0, 1}, 1}), 6, 1e-5);
    EXPECT_NEAR(cap_area(ball_of(1), {{0, 1, 0}, 0}), pi, 0.01);
    EXPECT_NEAR(cap_area(ball_of(1), {{0, 0, 1}, 0}), pi, 0.01);
}

TEST(Caps, LooseFlippedAndMissingTrianglesAreMadeGood) {
    const Facets hollow = both_of(ball_of(1), ball_of(0.6, Vec3(0), true));
    std::mt19937 random(7);
    const auto fraction = [&] { return static_cast<double>(random() % 1000) / 1000; };
    for (const Vec3& damage : {Vec3(0), Vec3(1e-4, 0, 0), Vec3(0, 0.3, 0), Vec3(0, 0, 0.02)}) {
        const auto [jitter, flipped, missing] = std::tuple(damage.x, damage.y, damage.z);
        Facets soup;
        for (std::size_t t = 0; t < hollow.triangles.size(); ++t) {
            if (fraction() < missing) continue;
            const auto first = static_cast<std::uint32_t>(soup.points.size());
            for (const Vec3& corner : hollow.corners(t))
                soup.points.push_back(corner + jitter * Vec3{fraction(), fraction(), fraction()});
            soup.triangles.push_back({first, first + 1, first + 2});
            if (fraction() < flipped) std::swap(soup.triangles.back()[0], soup.triangles.back()[1]);
        }
        for (const double offset : {-0.31, 0.0, 0.17})
            EXPECT_NEAR(cap_area(soup, {slant, offset}), pi * 0.64, 0.015) << jitter << flipped << missing;
    }
}

TEST(Caps, OpenSurfacesGetNone) {
    const Facets tube = lathed({{1, -9}, {1, 9}});
    const Facets bowl = lathed({{0, -1}, {0.7, -0.7}, {1, 0}});
    for (const Facets& open : {tube, bowl}) {
        EXPECT_EQ(cap_area(open, {{0, 0, 1}, -0.5}), 0);
        EXPECT_EQ(cap_area(open, {{1, 0, 0}, 0.1}), 0);
    }
    EXPECT_NEAR(cap_area(both_of(tube, ball_of(0.5)), {{0, 0, 1}, 0.1}), pi * 0.24, 0.005);
}

TEST(Caps, ALinearFieldIsExactAndCategoriesAreTheNearestRims) {
    TriangleMesh mesh = geometry::mesh_from(both_of(ball_of(1), ball_of(0.4, {0.3, 0, 0}, true)));
    const auto cap_with = [&](const auto& value_at, FieldKind kind) {
        std::vector<float> values;
        for (const Vec3f& point : mesh.points) values.push_back(value_at(point));
        mesh.fields = {Field::of("f", std::move(values))};
        mesh.fields[0].info.kind = kind;
        return geometry::CapsOp{{{slant, 0.05}}}.apply(mesh).as<TriangleMesh>();
    };
    const auto linear = [](const Vec3f& point) { return 2 * point.x - point.y + 3 * point.z; };
    const TriangleMesh smooth = cap_with(linear, FieldKind::continuous);
    EXPECT_GT(smooth.points.size(), 800U);
    EXPECT_NEAR(geometry::facets_of(smooth).area(), pi * (0.9975 - 0.16 + std::pow(0.3 * slant.x - 0.05, 2)),
                0.01);
    for (std::size_t i = 0; i < smooth.points.size(); ++i)
        ASSERT_NEAR(smooth.fields[0].values[i], linear(smooth.points[i]), 1e-4);

    const auto shell = [](const Vec3f& point) { return glm::length(point) > 0.9F ? 1.0F : 5.0F; };
    const TriangleMesh sorted = cap_with(shell, FieldKind::category);
    for (std::size_t i = 0; i < sorted.points.size(); ++i) {
        const Vec3 point = sorted.points[i];
        const double nearer_outside = glm::distance(point, {0.3, 0, 0}) - 0.4 - (1 - glm::length(point));
        if (std::abs(nearer_outside) < 0.02) continue;
        ASSERT_EQ(sorted.fields[0].values[i], nearer_outside > 0 ? 1 : 5);
    }

    const auto patches = [](const Vec3f& point) {
        return std::sin(40 * point.x + 31 * point.y + 9 * point.z) > 0.6F ? 1.0F : 5.0F;
    };
    const TriangleMesh plain = cap_with(patches, FieldKind::category);
    EXPECT_EQ(plain.fields[0].values.to_vector(), std::vector<float>(plain.points.size(), 5));
}

/// The area of what faces along the normal, near the plane.
double flat_area(const ParticleSet& particles, const CutPlane& plane) {
    const Facets cut = caps_through(particles, plane);
    double area = 0;
    for (std::size_t t = 0; t < cut.triangles.size(); ++t) {
        EXPECT_LT(plane.height_of(cut.corners(t)[0]), 1e-5);
        const Vec3 normal = cut.normal_of(t);
        if (glm::dot(normal, plane.normal) > 0.99999 * glm::length(normal)) area += glm::length(normal) / 2;
    }
    return area;
}

TEST(Caps, SpheresShareTheirOverlapAndSticksGiveEllipses) {
    ParticleSet pair{{.points = std::vector<Vec3f>{{0, 0, 0.6}, {0.8, 0, -0.6}, {0, 0, -5}, {0, 0, 5}}}, 1};
    const double lens = 0.64 * (2 * pi / 3 - std::sqrt(3) / 2);
    EXPECT_NEAR(flat_area(pair, {{0, 0, 1}, 0}), 2 * pi * 0.64 - lens, 0.005);
    EXPECT_EQ((geometry::ClipOp{{{{0, 0, 1}, 0}}}.apply(pair).common().points.size()), 1U);

    const ParticleSet stick = ParticleSet::of_sticks({.points = std::vector<Vec3f>{{0, 0, -2}, {0, 0, 7}}},
                                                     std::vector<Bond>{{0, 1}}, 0.5);
    EXPECT_NEAR(flat_area(stick, {slant, 0}), pi * 0.25 / slant.z, 0.01);
    const Geometry line = geometry::ClipOp{{{slant, 0}}, true}.apply(stick);
    EXPECT_EQ(line.as<ParticleSet>().stick_count(), 1U);
    EXPECT_NEAR(line.common().bounds().high.z, 0, 1e-6);
}

}  // namespace
}  // namespace oscar::test
