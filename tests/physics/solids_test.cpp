#include "tests/physics/physics.hpp"

// Round, hollow and overlapping shapes.

namespace oscar::test {
namespace {

const std::vector<std::string> level_grounds{
    "FLOOR new!;",
    "ACTOR new! modeler= [BOX new! size= (40, 1, 40)] position.y= -0.5 body= [BODY new! static= true];",
    "ACTOR new! modeler= [EXTRUSION new! outline= ((-20, 0), (20, 0), (0, -3)) depth= 9] body= [BODY new! "
    "static= true];"};

TEST_F(Physics, RoundSolidsRollStraightAsTheirInertiaSays) {
    // Each has a radius of 0.2, and this inertia over m r².
    for (const auto& [shape, inertia] :
         {std::pair("[TORUS new! radius= 0.16 tube_radius= 0.04]", (0.16 * 0.16 + 0.75 * 0.04 * 0.04) / 0.04),
          {"[SPHERE new! radius= 0.2] scale= (1, 1.7, 1)", 0.4},
          {"[CONE new! radius= 0.2 top_radius= 0.2]", 0.5},
          {"[REVOLUTION new! profile= ((0, -0.1), (0.2, -0.1), (0, 0), (0.2, 0.1), (0, 0.1))]", 0.3}}) {
        for (const std::string& ground : level_grounds) {
            const double gain = 2 * 2 / (1 + inertia);
            EXPECT_THAT(
                figures(
                    ground +
                        R"(ACTOR new: a modeler= $0 orientation.x= 90 position= (0, 0.2, 0.3) body= [BODY new!];
                SCENE new! duration= 2 world.gravity= (2, -9.81, 0) start!; print(a.body.velocity, a.position.y);)",
                    {shape}),
                near({gain, 0, 0, 0.2}, 0.002 * gain))
                << shape << ground;
        }
    }
}

TEST_F(Physics, AConeRollsRoundItsTipAndAnEggRocksWithoutLoss) {
    EXPECT_THAT(figures(R"(FLOOR new!; let half = atan2(0.1, 0.3);
        ACTOR new: a modeler= [CONE new! radius= 0.1 height= 0.3] orientation.z= 90 + degrees(half)
            position= 0.15 * (cos(half), sin(half), 0) body= [BODY new! angular_velocity= (200, 0, 0)];
        a.body velocity= (0, 0, radians(200) * 0.225 * sin(half)); let first = a.body.kinetic_energy;
        SCENE new! duration= 5 start!;
        print(a.body.kinetic_energy / first, length(a.position) / 0.15);)"),
                near({1, 1}, 0.01));
    EXPECT_THAT(
        figures(
            R"(FLOOR new!; ACTOR new: a modeler= [SPHERE new! radius= 0.1] scale= (1.5, 1, 1.2) position.y= 0.1
            body= [BODY new! angular_velocity= (0, 0, 200) velocity= (-0.1 * radians(200), 0, 0)];
        let first = a.body.energy; let swing = a.body.kinetic_energy;
        -- Like all that rests, it sinks in by up to a thousandth of its radius.
        first = first - 0.5e-4 * 9.81 * a.body.mass;
        SCENE new! duration= 1.5 fps= 6 tick_actions= { print((a.body.energy - first) / swing); } start!;)"),
        testing::Each(testing::DoubleNear(0, 0.01)));
}

TEST_F(Physics, ADynamicVesselHoldsWhatIsDroppedIntoIt) {
    std::size_t trials = 0;
    // The bottom of each is 1 cm thick.
    for (const char* vessel :
         {"REVOLUTION new! profile= ((0, 0), (0.08, 0), (0.15, 0.1), (0.14, 0.1), (0.075, 0.01), (0, 0.01))",
          "DIFFERENCE new! of= ([PIECE new! modeler= [BOX new! size= 0.2] position.y= 0.1],"
          "  [PIECE new! modeler= [BOX new! size= (0.18, 0.2, 0.18)] position.y= 0.11])",
          "DIFFERENCE new! of= ([PIECE new! modeler= [CYLINDER new! radius= 0.06 height= 0.2] position.y= "
          "0.1],"
          "  [PIECE new! modeler= [CYLINDER new! radius= 0.055 height= 0.2] position.y= 0.11])"}) {
        for (const char* thing : {"SPHERE new! radius= 0.02", "BOX new! size= 0.04",
                                  "TORUS new! radius= 0.025 tube_radius= 0.02"}) {
            const std::string& ground = level_grounds.at(trials++ % 4 % 3);
            EXPECT_THAT(figures(ground + R"(ACTOR new: cup modeler= [$0] body= [BODY new! mass= 1];
                    ACTOR new: a modeler= [$1] position= (0.005, 0.5, 0) body= [BODY new! mass= 0.05];
                    SCENE new! duration= 1 start!; print(a.position.y, cup.position);)",
                                {vessel, thing}),
                        near({0.03, 0, 0, 0}, 0.001))
                << vessel << thing << ground;
        }
    }
}

TEST_F(Physics, ARingDropsOverAPegAndABallSitsInItsHole) {
    const std::string ring =
        "ACTOR new: a modeler= [TORUS new! radius= 0.1 tube_radius= 0.02] body= [BODY new!]";
    for (const char* peg : {"CYLINDER new! radius= 0.02 height= 0.4", "CONE new! radius= 0.04 height= 0.4"}) {
        EXPECT_THAT(
            figures("FLOOR new!; ACTOR new! modeler= [$0] position.y= 0.2 body= [BODY new! static= true];" +
                        ring +
                        " position= (0.02, 0.6, 0) orientation.x= 8; SCENE new! duration= 2 start!; "
                        "print(a.position.y);",
                    {peg}),
            near({0.02}, 2e-4))
            << peg;
    }
    EXPECT_THAT(
        figures("FLOOR new!;" + ring +
                R"( position.y= 0.5 body.static= true; a new: b position= (1, 0.02, 0) body.static= false;
        let balls = map((0, 1), |x| [ACTOR new! modeler= [SPHERE new! radius= 0.2] position= (x + 0.01, 0.72 - 0.48 * x, 0) body= [BODY new! mass= 1]]);
        SCENE new! duration= 4 start!; print(balls[0].position.y - 0.5, balls[1].position.y - 0.02);)"),
        testing::Each(Within(0.01, std::sqrt(0.22 * 0.22 - 0.1 * 0.1))));
    EXPECT_THAT(figures("FLOOR new!;" + ring + R"( position.y= 0.02 body.stand_in= "hull";
        ACTOR new: b modeler= [SPHERE new! radius= 0.03] position.y= 0.2 body= [BODY new!];
        SCENE new! duration= 1 start!; print(b.position.y);)"),
                near({0.07}, 0.001));
}

TEST_F(Physics, OverlappingShapesWeighOnce) {
    const auto of = [&](const std::string& actor) {
        return figures("ACTOR new: a body= [BODY new! density= 1] " + actor +
                       "; print(a.body.mass, a.body.center_of_mass, a.body.inertia);");
    };
    const std::string boxes =
        "([BOX new! size= (1, 2, 3)], [PIECE new! modeler= [BOX new! size= (1, 2, 3)] position.x= 0.3],"
        "[PIECE new! modeler= [BOX new! size= (1, 2, 3)] position.x= 0.5], [SPHERE new! radius= 0.4])";
    const std::vector<double> whole{9, 0.25, 0, 0, 9.75, 8.4375, 4.6875};
    EXPECT_THAT(of("body.shapes= " + boxes), near(whole, 0.01));
    EXPECT_THAT(of("modeler= [ASSEMBLY new! of= " + boxes + "]"), near(whole, 0.01));
    // Two spheres of radius 1, each through the other's centre.
    EXPECT_THAT(of("body.shapes= map((0, 1), |x| [PIECE new! modeler= [SPHERE new! radius= 1] position= x * "
                   "(0.6, 0, 0.8)])")
                    .at(0),
                Within(0.001, 2.25 * std::numbers::pi));
}

}  // namespace
}  // namespace oscar::test
