// Sensors' distances, against closed forms and against a search of every triangle that is drawn.

#include <fmt/core.h>

#include <numbers>
#include <random>

#include "geometry/proximity/wide_box_tree.hpp"
#include "geometry/shapes/procedural_shapes.hpp"
#include "geometry/store/geometry_store.hpp"
#include "tests/support/shot_run.hpp"
#include "tests/support/workspace.hpp"

namespace oscar::test {
namespace {

/// The least of the distances to the triangle's plane, where that is met inside it, and to its edges.
double distance_to_triangle(const Vec3& point, const std::array<Vec3, 3>& corners) {
    const auto [a, b, c] = corners;
    double least = infinity;
    for (const auto& [from, to] : {std::pair(a, b), {b, c}, {c, a}}) {
        const double along = glm::dot(point - from, to - from) / glm::dot(to - from, to - from);
        least = std::min(least, glm::distance(point, glm::mix(from, to, std::clamp(along, 0.0, 1.0))));
    }
    const Vec3 solved =
        glm::inverse(Mat3(b - a, c - a, glm::normalize(glm::cross(b - a, c - a)))) * (point - a);
    return solved.x >= 0 && solved.y >= 0 && solved.x + solved.y <= 1 ? std::abs(solved.z) : least;
}

/// By Van Oosterom and Strackee's formula.
double solid_angle_of(const Vec3& point, const std::array<Vec3, 3>& corners) {
    const Vec3 a = glm::normalize(corners[0] - point);
    const Vec3 b = glm::normalize(corners[1] - point);
    const Vec3 c = glm::normalize(corners[2] - point);
    return 2 *
           std::atan2(glm::dot(a, glm::cross(b, c)), 1 + glm::dot(a, b) + glm::dot(b, c) + glm::dot(c, a));
}

struct DrawnSurface {
    geometry::Facets facets;

    /// To the surface, also from inside.
    double distance(const Vec3& point) const {
        double least = infinity;
        for (std::size_t i = 0; i < facets.triangles.size(); ++i) {
            if (glm::distance(point, facets.corners(i)[0]) - reaches[i] < least)
                least = std::min(least, distance_to_triangle(point, facets.corners(i)));
        }
        return least;
    }
    bool winds_round(const Vec3& point) const {
        double angle = 0;
        for (std::size_t i = 0; i < facets.triangles.size(); ++i)
            angle += solid_angle_of(point, facets.corners(i));
        return std::abs(angle) > 2 * std::numbers::pi;
    }

    std::vector<double> reaches;  ///< From each triangle's first corner to its others.
};

class Sensors : public Workspace {
protected:
    /// What a sensor at the position says of everything else.
    std::string sensed(const std::string& objects, const std::string& position,
                       const std::string& questions) const {
        return printed(objects + "; ACTOR new: probe position= " + position +
                       "; SENSOR new: s actor= probe radius= 50; print(" + questions + ");");
    }

    static DrawnSurface surface_in(const ShotRun& film) {
        DrawnSurface drawn;
        for (const Instance& one : film.shot(0).instances) {
            geometry::Facets facets = geometry::surface_of(*film.store().build(one.geometry));
            facets.transform(one.transform);
            drawn.facets.append(std::move(facets));
        }
        for (std::size_t i = 0; i < drawn.facets.triangles.size(); ++i) {
            const auto [a, b, c] = drawn.facets.corners(i);
            drawn.reaches.push_back(std::max(glm::distance(a, b), glm::distance(a, c)));
        }
        return drawn;
    }

    /// Returns how many of the probes were inside.
    static int compare_with_triangles(const std::string& shape, const std::string& placed, bool is_solid) {
        SCOPED_TRACE(shape + " " + placed);
        // The triangles of a round shape lie this far within it.
        constexpr double tolerance = 2e-3;
        const ShotRun film("ACTOR new: above; ACTOR new: a parent= above modeler= [" + shape + "]; " +
                           placed + R"(;
            ACTOR new: probe; SENSOR new: s actor= probe of= a radius= 99;
            for i in range(14) {
                let own = (if i < 10 then 0.6 else 3) * random((-1, -1, -1), (1, 1, 1));
                probe position= [[MATRIX new! value= a.world_matrix] transform: own];
                print(probe.position, s.distance, s.toward);
            }
            SCENE new! duration= 0.01 start!;)");
        const DrawnSurface drawn = surface_in(film);
        const std::vector<double> said = numbers_in(film.printed());
        EXPECT_EQ(said.size(), 14U * 7);
        int inside = 0;
        for (std::size_t at = 0; at < said.size(); at += 7) {
            const Vec3 point(said[at], said[at + 1], said[at + 2]);
            const Vec3 toward(said[at + 4], said[at + 5], said[at + 6]);
            const bool is_inside = is_solid && drawn.winds_round(point);
            inside += is_inside ? 1 : 0;
            EXPECT_NEAR(said[at + 3], is_inside ? 0 : drawn.distance(point), tolerance);
            EXPECT_NEAR(glm::length(toward), said[at + 3], 1e-6);
            EXPECT_LT(is_inside ? 0 : drawn.distance(point + toward), tolerance);
        }
        return inside;
    }
};

TEST_F(Sensors, MeasureToWhatIsDrawnHoweverItIsPlaced) {
    const std::vector<std::pair<std::string, bool>> shapes{
        {"BOX new! size= (1.5, 0.7, 0.9)", true},
        {"SPHERE new! radius= 0.6", true},
        {"CAPSULE new! radius= 0.4", true},
        {"CYLINDER new! radius= 0.7 inner_radius= 0.3", true},
        {"CYLINDER new! radius= 0.7", true},
        {"CONE new! radius= 0.9 height= 1.4", true},
        {"CONE new! top_radius= 0.2 capped= false", false},
        {"TORUS new! tube_radius= 0.3", true},
        {"DISK new! inner_radius= 0.2", false},
        {"CYLINDER new! radius= 0.8 sweep= 250", true},
        {"REVOLUTION new! profile= ((0.3, -0.6), (0.9, -0.3), (0.4, 0), (0.8, 0.6), (0.2, 0.2))", true},
        {"EXTRUSION new! outline= ((-1, -1), (1, -1), (1, 1), (0, -0.2), (-1, 0.7))", true},
        {"POLYGON new! points= ((0, 0, 0), (1, 0, 0.5), (0, 1, 0))", false},
        {"DIFFERENCE new! of= ([BOX new! size= 1.4], [BOX new! size= (0.5, 0.9, 0.7)])", true},
        {"ASSEMBLY new! of= ([BOX new! size= (1, 0.3, 1)], [PIECE new! modeler= [CONE new!] position= (0.2, "
         "0.3, 0)"
         " orientation= (0, 20, 70) scale= (1, 2, 1)])",
         true}};
    for (const auto& [shape, is_solid] : shapes) {
        int inside = 0;
        for (const char* placed :
             {"a position= (3, -2, 1) orientation= (20, 35, 50) scale= 1.3; above rotate_x: 15 position.y= 4",
              "a orientation= (-70, 10, 25) scale= (0.8, -1.7, 0.8) origin= (0.3, 0.1, 0)",
              "a orientation= (40, -20, 5) scale= (1.6, 0.5, 1.1)",
              "a orientation= (10, 60, 30) skew= (20, 0, -10); above scale= (0.6, 1.5, 1) rotate_z: 33"})
            inside += compare_with_triangles(shape, placed, is_solid);
        EXPECT_EQ(inside > 0, is_solid) << shape;
    }
}

TEST_F(Sensors, AHoleOrAnEmptyCornerIsNoContact) {
    EXPECT_EQ(
        sensed("ACTOR new: ring modeler= [TORUS new! radius= 10 tube_radius= 1]", "(0, 0, 0)", "s.distance"),
        "9");
    EXPECT_EQ(sensed("ACTOR new: wall modeler= [BOX new! size= (20, 5, 1)] rotate_y: 45", "(6, 0, 6)",
                     "round(s.distance - 6 * sqrt(2), 9), [s count: 7]"),
              "-0.5 0");
    EXPECT_EQ(sensed("ACTOR new: flat modeler= [SPHERE new! radius= 2] scale= (1, 0, 1)", "(5, 4, 0)",
                     "s.distance"),
              "5");
    EXPECT_EQ(sensed("ACTOR new: dot modeler= [BOX new!] scale= 0", "(3, 4, 0)", "s.distance"), "5");
    EXPECT_EQ(sensed("ACTOR new: far modeler= [BOX new! size= 2] position= (1e12, 0, 0); ACTOR new: dot",
                     "(1e12 + 4, 0, 0)", "s.distances"),
              "(3,)");
}

TEST_F(Sensors, InsideASolidThePushIsTheShortestWayOut) {
    for (const std::string shape : {"BOX new! size= (20, 5, 1)", "CYLINDER new! radius= 0.5 height= 9",
                                    "SPHERE new!", "EXTRUSION new! outline= ((-9, -2), (9, -2), (0, 5))"})
        EXPECT_EQ(
            sensed("ACTOR new: a modeler= [" + shape + "]", "(0, 0, -0.3)", "s.distance, s.toward, s.away"),
            "0 (0, 0, 0) (0, 0, -1)")
            << shape;
    EXPECT_EQ(sensed("ACTOR new: a modeler= [BOX new! size= 20]", "(20, 3, 1)", "s.toward, s.away"),
              "(-10, 0, 0) (0.8, 0, 0)");
}

TEST_F(Sensors, AMeshIsSolidIfItIsClosedHoweverItsFacesAreWoundOrShared) {
    const std::string points = "points= ((0, 0, 0), (4, 0, 0), (0, 4, 0), (0, 0, 4)) ";
    const auto distance_in = [&](const std::string& shape) {
        return sensed("ACTOR new: a modeler= [" + shape + "]", "(0.5, 1, 1)", "s.distance");
    };
    EXPECT_EQ(distance_in("MESH new! " + points + "faces= ((0, 1, 2), (0, 3, 1), (1, 3, 2), (2, 3, 0))"),
              "0");
    EXPECT_EQ(distance_in("MESH new! " + points + "faces= ((0, 1, 2), (0, 1, 3), (1, 2, 3), (2, 3, 0))"),
              "0");
    EXPECT_EQ(distance_in("MESH new! " + points + "faces= ((0, 1, 2), (1, 3, 2), (2, 3, 0))"), "0.5");
    write("two.mtl", "newmtl a\nKd 1 0 0\nnewmtl b\nKd 0 1 0\n");
    write("two.obj",
          "mtllib two.mtl\nv 0 0 0\nv 4 0 0\nv 0 4 0\nv 0 0 4\nusemtl a\nf 1 3 2\nf 1 2 4\nusemtl b\nf 2 3 "
          "4\nf 3 1 4\n");
    EXPECT_EQ(distance_in("MODEL new! file= 'two.obj'"), "0");
}

TEST_F(Sensors, SeePlanesParticlesBodiesArrowsAndTheLinksOfRobots) {
    EXPECT_EQ(
        sensed("ACTOR new: a modeler= [PLANE new!] rotate_z: -90", "(7, 1e6, 3)", "round(s.distance, 6)"),
        "7");
    EXPECT_EQ(sensed("FLOOR new: f position.y= -1", "(90, 2, 3)", "s.count, [s of= f].distance"), "0 3");
    EXPECT_EQ(
        sensed("ACTOR new: a body= [BODY new! shapes= [PIECE new! modeler= [SPHERE new!] position.x= 3]]",
               "(7, 0, 0)", "s.distance"),
        "3.5");
    EXPECT_EQ(sensed("ARROW new! vector= (9, 0, 0) radius= 0.1", "(4, 3, 0)", "round(s.distance, 2)"), "2.9");
    write("pair.xyz", "2\n\nC 0 0 0\nC 10 0 0\n");
    EXPECT_EQ(
        sensed("ACTOR new! modeler= [PARTICLES new! file= 'pair.xyz' radius= 1]", "(6, 3, 0)", "s.distance"),
        "4");
    const std::string rod =
        "ACTOR new! modeler= [ASSEMBLY new! of= [PIECE new! modeler= [POLYGON new! points= ((0, 0), "
        "(8, 0), (8, -5))] material= [MATERIAL new! wireframe= true wire_radius= 0.25]]]";
    EXPECT_EQ(sensed(rod, "(3, 2, 0)", "s.distance"), "1.75");
    EXPECT_EQ(sensed(rod + " scale= (1, 2, 1)", "(3, 2, 0)", "round(s.distance, 6)"), "1.5");
    write("arm.urdf",
          R"(<robot name="r"><link name="a"/><link name="b"><visual><geometry><box size="1 1 1"/></geometry>
        </visual></link><joint name="j" type="fixed"><parent link="a"/><child link="b"/><origin xyz="6 0 0"/></joint></robot>)");
    EXPECT_EQ(sensed("ROBOT new: arm file= 'arm.urdf'", "(9, 0, 0)", "s.inside, s.distance"), "(arm,) 2.5");
}

TEST_F(Sensors, APartOfAModelCountsWhereItHasBeenMoved) {
    const std::string model =
        "ACTOR new: a modeler= [MODEL new! file= '" + source_path("tests/samples/pair.byu") + "']";
    EXPECT_EQ(sensed(model, "(2.5, -0.5, 6)", "s.distance"), "6");
    EXPECT_EQ(sensed(model + "; [a part: 2] position.z= 4", "(2.5, -0.5, 6)", "s.inside, s.distance"),
              "(a,) 2");
}

TEST_F(Sensors, WhatAClassMadeCountsAsItsShape) {
    EXPECT_EQ(printed(R"(
        class WALL : ACTOR {
            init { ACTOR new! parent= self modeler= [SPHERE new!] position.z= 6; }
            parts { for i in range(4) { ACTOR new! parent= self modeler= [BOX new!] position.x= i; } }
        }
        WALL new: wall;
        ACTOR new: robot position= (3, 0, 4);
        ACTOR new! parent= wall modeler= [BOX new!] position= (3, 0, 3);
        SENSOR new: s actor= robot radius= 9 of= WALL;
        print(s.inside, round(s.distance, 3));
        robot position.z= -2;
        print(s.distance, [s of= nil count?], round([s of= WALL shapes= false distance?] ^ 2));)"),
              "(wall,) 3.106\n1.5 7 13");
}

TEST_F(Sensors, EventsAndBindingsFollowAShapeThatChanges) {
    stresses_collector = true;
    EXPECT_EQ(printed(R"(
        SPHERE new: ball radius= 1;
        ACTOR new: balloon modeler= ball;
        ACTOR new: pin position= (10, 0, 0);
        SENSOR new: s actor= pin range: ("near", 2) range: ("far", 20)
            on_enter: ("near", { print(film.time, "near"); }) on_leave: ("near", { print(film.time, "gone"); });
        SCALAR new: gap value~ s.distance;
        ball radius= 3;
        print(gap.value);
        ball radius~ 12 - abs(3 * film.time - 11.5);
        SCENE new: film fps= 1 duration= 7 start!;)"),
              "7\n3 near\n6 gone");
}

TEST_F(Sensors, TheTreeFindsHugeBoxesAmongSmallOnes) {
    std::mt19937 random(1);  // NOLINT(cert-msc32-c, cert-msc51-cpp): the test must repeat
    std::uniform_real_distribution<double> within(0, 60);
    const auto somewhere = [&] { return Vec3{within(random), within(random), within(random)}; };
    std::vector<Bounds> boxes{{{-1e6, -1e6, 29}, {1e6, 1e6, 31}}, {Vec3(-1e30), Vec3(1e30)}};
    while (boxes.size() < 20'000) {
        const Vec3 centre = somewhere();
        boxes.push_back(Bounds{centre, centre}.grown(0.3));
    }
    geometry::WideBoxTree tree(boxes);
    for (int query = 0; query < 100; ++query) {
        const Vec3 point = somewhere();
        const std::span<const std::uint32_t> found = tree.find_near(point, 3);
        std::vector<std::uint32_t> expected;
        for (std::uint32_t i = 0; i < boxes.size(); ++i) {
            if (glm::distance(point, glm::clamp(point, boxes[i].low, boxes[i].high)) <= 3)
                expected.push_back(i);
        }
        std::vector<std::uint32_t> indices;
        for (const std::uint32_t place : found) indices.push_back(tree.order()[place]);
        EXPECT_THAT(indices, testing::UnorderedElementsAreArray(expected));
    }
}

TEST_F(Sensors, AFlockOfSearchedShapesIsMeasuredToATwentiethOfTheirSize) {
    for (const char* shape : {"CONE new: shape radius= 0.3 height= 1",
                              "TORUS new: shape radius= 0.4 tube_radius= 0.1 sweep= 250"}) {
        // A sensor that has its actors to itself searches them.
        const std::vector<double> errors = numbers_in(printed(std::string(shape) + R"(;
            function any() { return (random(-1, 1), random(-1, 1), random(-1, 1)); }
            let birds = map(range(200), |i| [ACTOR new! modeler= shape position= i / 100 * any()
                orientation= 180 * any() scale= (1, 1, random(0.2, 0.6))]);
            let eyes = map(range(16), |i| [ACTOR new! position= 0.3 * any()]);
            let flock = map(eyes, |eye| [SENSOR new! actor= eye of= birds radius= 5]);
            let alone = map(eyes, |eye| [SENSOR new! actor= eye of= map(birds, |one| one) radius= 5]);
            SCENE new! run= {
                for i in range(16) {
                    for bird in birds { print([flock[i] distance: bird] - [alone[i] distance: bird]); }
                }
            } start!;)"));
        ASSERT_EQ(errors.size(), 3200U);
        EXPECT_GT(std::ranges::min(errors), -0.05);
        EXPECT_GT(std::ranges::max(errors), 1e-6);
        EXPECT_LT(std::ranges::max(errors), 0.05);
    }
}

}  // namespace
}  // namespace oscar::test
