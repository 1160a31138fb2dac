#include <fmt/core.h>

#include <numbers>
#include <random>

#include "formats/library/data_library.hpp"
#include "geometry/modelling/monotone_fill.hpp"
#include "geometry/modelling/polygons.hpp"
#include "geometry/modelling/solids.hpp"
#include "geometry/selection/vicinity.hpp"
#include "geometry/shapes/level_of_detail.hpp"
#include "geometry/shapes/procedural_shapes.hpp"
#include "geometry/shapes/shapes.hpp"
#include "tests/support/rendering.hpp"

namespace oscar::test {
namespace {

using std::numbers::pi;

class GrowingGeometry : public Rendering {
protected:
    double chance(double low = 0, double high = 1) {
        return std::lerp(low, high, static_cast<double>(random_()) / std::mt19937::max());
    }
    Vec3 chance_point(double low, double high) {
        return Vec3{chance(low, high), chance(low, high), chance(low, high)};
    }

    static geometry::Loop star(int corners, const Vec2& centre, const auto& radius_at) {
        geometry::Loop loop(corners);
        for (int i = 0; i < corners; ++i)
            loop[i] =
                centre + Vec2(std::cos(2 * pi * i / corners), std::sin(2 * pi * i / corners)) * radius_at(i);
        return loop;
    }

    /// By the sweep itself, with no help from the slow way.
    static void expect_swept(const std::vector<geometry::Loop>& loops) {
        const std::optional<std::vector<Triangle>> triangles = geometry::fill_by_sweep(loops);
        ASSERT_TRUE(triangles);
        geometry::Loop all;
        double expected = 2 * std::abs(geometry::signed_area(loops[0]));
        for (const geometry::Loop& loop : loops) {
            all.insert(all.end(), loop.begin(), loop.end());
            expected -= std::abs(geometry::signed_area(loop));
        }
        EXPECT_EQ(triangles->size(), all.size() + 2 * loops.size() - 4);
        double area = 0;
        for (const auto& [a, b, c] : *triangles)
            area += std::max(geometry::orient2d(all[a], all[b], all[c]) *
                                 std::copysign(0.5, geometry::signed_area(loops[0])),
                             0.0);
        EXPECT_NEAR(area, expected, 1e-9 * expected);
    }

    static geometry::Facets block(const Bounds& box) {
        const Vec3 size = box.high - box.low;
        geometry::Facets facets = geometry::facets_of(geometry::BoxSource{size}.build().as<TriangleMesh>());
        facets.transform(translation(box.centre()));
        return facets;
    }

private:
    std::mt19937 random_{7};  // NOLINT(cert-msc51-cpp)
};

TEST_F(GrowingGeometry, TheSweepFillsGearsStarsAndPlatesWithManyHoles) {
    expect_swept({star(2000, Vec2(0), [](int i) { return 1 + 0.3 * (i % 2); })});
    for (int round = 0; round < 20; ++round) {
        std::vector<geometry::Loop> loops{star(300, Vec2(0), [&](int) { return chance(8, 20); })};
        for (int hole = 0; hole < 36; ++hole)
            loops.push_back(star(3 + hole, Vec2(glm::ivec2(hole % 6, hole / 6)) - 3.0,
                                 [&](int) { return chance(0.1, 0.49); }));
        if (round % 2 == 0) std::ranges::reverse(loops[0]);
        if (round % 3 == 0) loops[0].push_back(Vec2(loops[0][0]));
        expect_swept(loops);
    }
    // Here many corners are in line.
    std::vector<geometry::Loop> plate{{{0, 0}, {10, 0}, {21, 0}, {21, 5}, {21, 21}, {0, 21}, {0, 9}, {0, 3}}};
    for (int hole = 0; hole < 100; ++hole) {
        const Vec2 at = Vec2(glm::ivec2(hole % 10, hole / 10)) * 2.0 + 1.0;
        plate.push_back({at, at + Vec2(1, 0), at + Vec2(1, 1), at + Vec2(0, 1)});
    }
    expect_swept(plate);
}

TEST_F(GrowingGeometry, CrossingsAreThoseThatTryingAllPairsFinds) {
    int crossed = 0;
    for (int round = 0; round < 60; ++round) {
        geometry::Loop loop = star(80, Vec2(0), [&](int) { return chance(1, 2); });
        loop[round] += Vec2(chance_point(-0.5, 0.5));
        bool expected = false;
        for (std::size_t pair = 0; pair < loop.size() * loop.size(); ++pair) {
            const auto at = [&](std::size_t i) { return loop[i % loop.size()]; };
            const auto parts = [&](std::size_t i, std::size_t j) {
                return geometry::orient2d(at(i), at(i + 1), at(j)) *
                           geometry::orient2d(at(i), at(i + 1), at(j + 1)) <
                       -1e-18;
            };
            expected = expected || (parts(pair, pair / loop.size()) && parts(pair / loop.size(), pair));
        }
        EXPECT_EQ(geometry::do_loops_cross({loop}), expected) << round;
        crossed += expected ? 1 : 0;
    }
    EXPECT_GT(crossed, 10);
    EXPECT_LT(crossed, 50);
}

TEST_F(GrowingGeometry, TheSweepGivesUpOnAFigureOfEight) {
    geometry::Loop loop = star(300, Vec2(0), [](int) { return 1.0; });
    std::reverse(loop.begin(), loop.begin() + 100);
    EXPECT_FALSE(geometry::fill_by_sweep({loop}));
    EXPECT_EQ(geometry::fill_polygon({loop}).size(), 298U);
}

TEST_F(GrowingGeometry, SetOperationsOnManyBlocksAgreeWithCountingCells) {
    constexpr int side = 8;
    for (int round = 0; round < 12; ++round) {
        const auto operation = static_cast<geometry::SetOperation>(round % 3);
        // Their corners are whole numbers, so many faces lie in each other.
        std::vector<Bounds> boxes{{Vec3(0), Vec3(side, side, side - 1)}};
        while (boxes.size() < 14) {
            const bool is_large = operation == geometry::SetOperation::intersect;
            const Vec3 low = glm::floor(chance_point(0, is_large ? 3 : side - 1));
            boxes.push_back(
                {low,
                 glm::min(low + glm::floor(is_large ? chance_point(5, 9) : chance_point(1, 4)), Vec3(side))});
        }
        if (operation == geometry::SetOperation::unite) boxes[0].high.y = 1;
        const auto is_solid = [&](const Vec3& point) {
            const auto holds = [&](const Bounds& box) {
                return glm::clamp(point, box.low, box.high) == point;
            };
            const auto holders = std::ranges::count_if(boxes, holds);
            if (operation == geometry::SetOperation::subtract) return holders == 1 && holds(boxes[0]);
            return holders >= (operation == geometry::SetOperation::intersect ? std::ssize(boxes) : 1);
        };
        int volume = 0;
        int area = 0;
        for (int cell = 0; cell < side * side * side; ++cell) {
            const Vec3 middle = Vec3(glm::ivec3(cell % side, cell / side % side, cell / side / side)) + 0.5;
            if (!is_solid(middle)) continue;
            ++volume;
            for (int face = 0; face < 6; ++face)
                area += is_solid(middle + Mat3(face < 3 ? 1 : -1)[face % 3]) ? 0 : 1;
        }
        std::vector<geometry::Facets> solids(boxes.size());
        std::ranges::transform(boxes, solids.begin(), block);
        const geometry::Facets result = geometry::combined(operation, solids);
        EXPECT_NEAR(result.volume().value_or(-1), volume, 1e-6) << round;
        EXPECT_NEAR(result.area(), area, 1e-6) << round;
    }
}

TEST_F(GrowingGeometry, APlateWithManyHolesHasTrianglesInProportion) {
    const auto drilled = [](int rows) {
        std::vector<geometry::Facets> solids{block({Vec3(0), Vec3(rows, rows, 1)})};
        for (int hole = 0; hole < rows * rows; ++hole) {
            geometry::Facets& drill =
                solids.emplace_back(block({Vec3(-0.25, -0.25, -1), Vec3(0.25, 0.25, 2)}));
            drill.transform(translation(Vec3(glm::ivec3(hole % rows, hole / rows, 0)) + 0.5) *
                            glm::mat4_cast(rotation_about({0, 0, 1}, 7.0 * hole)));
        }
        const geometry::Facets plate = geometry::combined(geometry::SetOperation::subtract, solids);
        EXPECT_NEAR(plate.volume().value_or(-1), 0.75 * rows * rows, 1e-5);
        return plate.triangles.size();
    };
    EXPECT_LT(drilled(16), 20 * drilled(4));
}

TEST_F(GrowingGeometry, ARowOfSpheresHasTheVolumeOfTheory) {
    const std::vector<double> found = numbers_in(printed(
        "let ball = [SPHERE new! radius= 0.7];"
        "print([UNION new! of= map(range(3), |i| [PIECE new! modeler= ball position= (i, 0, 0)])].volume);"));
    const double lens = pi * (4 * 0.7 + 1) * 0.4 * 0.4 / 12;
    EXPECT_NEAR(found.at(0), 4 * pi * std::pow(0.7, 3) - 2 * lens, 0.005);
}

TEST_F(GrowingGeometry, AVicinityHoldsWhatTryingAllImagesFinds) {
    std::vector<Vec3> points(150);
    for (Vec3& point : points) point = chance_point(-6, 16);
    ParticleSet atoms;
    atoms.cell = PeriodicCell{{1, -2, 0}, Mat3(10, 0, 0, 3, 9, 0, -2, 1, 11), {true, true, false}};
    atoms.set_points(points);
    const std::vector<std::uint32_t> group{3, 14, 15, 92};
    for (const double distance : {0.0, 2.0, 4.5, 7.0, 30.0}) {
        const std::vector<char> vicinity = geometry::vicinity_of(atoms, group, distance);
        for (std::size_t i = 0; i < points.size(); ++i) {
            double nearest = infinity;
            for (int image = 0; image < 81; ++image) {
                const Vec3 shift = atoms.cell->edges * Vec3(glm::ivec3(image % 9 - 4, image / 9 - 4, 0));
                for (const std::uint32_t member : group)
                    nearest =
                        std::min(nearest, glm::distance(atoms.position(member) + shift, atoms.position(i)));
            }
            EXPECT_EQ(vicinity[i] != 0, nearest <= distance) << i << " at " << distance;
        }
    }
}

TEST_F(GrowingGeometry, ManyRoundShapesAreCutAsFinelyAsTheyAreLarge) {
    const std::vector<std::function<ShapeSource(double)>> kinds{
        [](double r) { return geometry::RevolutionSource{geometry::TorusProfile{r, 0.1}}; },
        [](double r) { return geometry::RevolutionSource{geometry::ParaboloidProfile{r, 1}}; },
        [](double r) { return geometry::TubeSource{{Vec3(0), Vec3(1)}, {r, r}}; },
        [](double r) { return geometry::CapsuleSource{r, 1}; },
        [](double r) { return geometry::CylinderSource{r, 1}; }};
    Notices notices;
    formats::DataLibrary library("", notices);
    const auto triangles = [&](const Instance& one) {
        return library.geometry.build(one.geometry)->as<TriangleMesh>().triangles.size();
    };
    for (const auto& kind : kinds) {
        Shot shot{.settings = {.size = {640, 360}}, .camera = {.position = {0, 0, 200}}};
        for (int i = 0; i < 40; ++i) shot.instances.push_back({.geometry = {kind(0.3)}});
        EXPECT_FALSE(geometry::with_less_detail(shot));
        for (int i = 0; i < 40; ++i) shot.instances[i].geometry.source = kind(0.3 + i * 1e-3);
        shot.instances[0].transform = translation({0, 0, 199});
        const Shot coarse = geometry::with_less_detail(shot).value();
        EXPECT_EQ(triangles(coarse.instances[0]), triangles(shot.instances[0]));
        EXPECT_LE(3 * triangles(coarse.instances[1]), triangles(shot.instances[1]));
    }
}

TEST_F(GrowingGeometry, ManyDifferentToriLookLikeManyEqualOnes) {
    const auto tori = [&](const char* difference) {
        return still(
            fmt::format("for i in range(30) {{ ACTOR new! modeler= [TORUS new! radius= 0.3 + i * {}] "
                        "position= (i % 6, 0, floor(i / 6)); }} {}",
                        difference, on_white));
    };
    EXPECT_LT(mean_difference(tori("1e-9"), tori("0")), 1);
}

TEST_F(GrowingGeometry, TinyThingsLookAsLargeOnesDo) {
    for (const char* renderer : {"RAYTRACER new!", "RAYTRACER new! quality= 'final' samples= 4"}) {
        const auto picture = [&](const std::string& unit) {
            write("points.csv", fmt::format("id,x,y,z\n1,0,0,0\n2,1{0},0,0\n3,0,1{0},2{0}\n", unit));
            return still(
                fmt::format("ACTOR new! modeler= [PARTICLES new! file= 'points.csv' radius= 0.4{0}];"
                            "ACTOR new! modeler= [BOX new! size= 1{0}] position= (2{0}, 0, 0);"
                            "SCENE new! background= 'white' renderers= [{1}] start!;",
                            unit, renderer));
        };
        const Image usual = picture("");
        for (const char* unit : {"e-12", "e-20", "e-30"})
            EXPECT_LT(mean_difference(picture(unit), usual), 1) << unit;
    }
}

}  // namespace
}  // namespace oscar::test
