#include "tests/physics/physics.hpp"

// Each holds the default settings to what a textbook says.

namespace oscar::test {
namespace {

using std::numbers::pi;
using testing::ElementsAre;

TEST_F(Physics, FreeFallIsExact) {
    EXPECT_THAT(figures("ACTOR new: a modeler= [SPHERE new!] body= [BODY new! velocity= (2, 0, 0)];"
                        "SCENE new: s duration= 1 start!; print(a.position, a.body.velocity);"),
                near({2, -g / 2, 0, 2, -g, 0}, 1e-9));
    EXPECT_THAT(figures("ACTOR new: a modeler= [BOX new!] body= [BODY new!];"
                        "SCENE new: s up= 'z' world.gravity= 1.62 duration= 2 start!; print(a.position);"),
                near({0, 0, -3.24}, 1e-9));
}

TEST_F(Physics, AFallLastsAsLongAtAnyFrameRate) {
    const std::string script =
        "FLOOR new: f; ACTOR new: a modeler= [BOX new!] position= (0, 20.12, 0) body= [BODY new! bounce= "
        "0.4];"
        "ACTOR new: b modeler= [BOX new!] position= (3, 2, 0) orientation= (10, 20, 30) body= [BODY new! "
        "bounce= 0.5];"
        "CONTACT new: c between= (a, f) actions= { if self.count == 1 { print(self.touch.time); } };"
        "SCENE new: s fps= $0 duration= 4 run= { while true { wait(1 / 12);"
        "  print(format('{:.17g}', concat(a.position, b.position, b.quaternion))); } } start!;";
    const std::vector<double> slow = figures(script, {"24"});
    EXPECT_EQ(slow, figures(script, {"60"}));
    EXPECT_THAT(slow, testing::Contains(testing::DoubleNear(2, 0.005)).Times(testing::Ge(1)));
    // Between its steps, at a rate that does not divide them.
    EXPECT_THAT(figures("ACTOR new: a modeler= [BOX new!] body= [BODY new!];"
                        "SCENE new: s fps= 29 duration= 7 / 29 start!; print(a.position.y);"),
                near({-g / 2 * 49 / 841}, 3e-5));
}

const char* const pendulum =
    "ACTOR new: bob modeler= [SPHERE new! radius= 0.02] body= [BODY new! mass= 1]"
    "  position= $1 * (sin(radians($0)), -cos(radians($0)), 0);"
    "HINGE new: pivot between= bob anchor= (0, 0, 0) axis= 'z';";

TEST_F(Physics, APendulumHasItsPeriod) {
    for (const auto& [degrees, length] : {std::pair(5.0, 1.0), {60.0, 1.0}, {30.0, 0.1}}) {
        const double swing = 4 * std::sqrt((length + 0.4 * 0.02 * 0.02 / length) / g) *
                             std::comp_ellint_1(std::sin(degrees * pi / 360));
        EXPECT_THAT(
            figures(std::string(pendulum) +
                        "SCENE new: s fps= 240 run= { for i in range(10) {"
                        "wait(|| pivot.rate > 0); wait(|| pivot.rate < 0); } print(s.time / 10); } start!;",
                    {text(degrees), text(length)}),
            ElementsAre(Within(0.005, swing)));
    }
}

TEST_F(Physics, APendulumKeepsItsEnergyForAMinute) {
    for (const auto& [degrees, length] : {std::pair(10.0, 1.0), {90.0, 1.0}, {150.0, 0.5}, {60.0, 0.2}}) {
        const double energy = g * length * (1 - std::cos(degrees * pi / 180));
        EXPECT_THAT(figures(std::string(pendulum) + "SCENE new: s duration= 60 fps= 5 tick_actions= {"
                                                    "print(bob.body.energy + 9.81 * $1); } start!;",
                            {text(degrees), text(length)}),
                    testing::Each(Within(0.01, energy)))
            << degrees;
    }
}

const char* const tilted_floor = "FLOOR new: slope;";
const char* const tilted_box =
    "ACTOR new: slope modeler= [BOX new! size= (40, 1, 40)] origin= (0, 0.5, 0) position= (0, -0.5, 0) body= "
    "[BODY new! static= true];";

TEST_F(Physics, ABallADiscAndARingRollAsTheirInertiaSays) {
    for (const char* slope : {tilted_floor, tilted_box}) {
        for (const auto& [shape, inertia] :
             {std::pair("SPHERE new!", 0.4),
              {"CYLINDER new! height= 0.05", 0.5},
              {"CYLINDER new! height= 0.05 inner_radius= 0.095", (1 + 0.95 * 0.95) / 2}}) {
            EXPECT_THAT(
                figures("$0 slope rotate_y: 25 rotate_z: -20;"
                        "ACTOR new: a modeler= [$1 radius= 0.1] body= [BODY new!] rotate_y: 25 rotate_x: 90"
                        "  position= [MATRIX new! rotate_y: 25 rotate_z: -20 transform: (0, 0.1, 0)]; let "
                        "from = a.position;"
                        "SCENE new: s duration= 2 start!; print(length(a.body.velocity) / 2, "
                        "distance(a.position, from) / 2);",
                        {slope, shape}),
                testing::Each(Within(0.01, g * std::sin(20 * pi / 180) / (1 + inertia))))
                << slope << shape;
        }
    }
}

TEST_F(Physics, ABlockSlidesOnlyAboveItsFrictionAngleWhicheverWayTheSlopeFaces) {
    const double critical = std::atan(0.5);
    for (const char* slope : {tilted_floor, tilted_box}) {
        for (const char* facing : {"0", "30", "45", "200"}) {
            const auto slide = [&](double angle) {
                return figures(
                           "$0 slope rotate_y: $1 rotate_z: $2;"
                           "ACTOR new: a modeler= [BOX new! size= (0.3, 0.1, 0.3)] body= [BODY new! "
                           "friction= 0.5] rotate_y: $1"
                           "  rotate_z: $2 position= [MATRIX new! rotate_y: $1 rotate_z: $2 transform: (0, "
                           "0.05, 0)];"
                           "let from = a.position; SCENE new: s duration= 3 start!; "
                           "print(distance(a.position, from));",
                           {slope, facing, text(angle * 180 / pi)})
                    .at(0);
            };
            EXPECT_LT(slide(critical - 0.01), 0.003) << slope << facing;
            EXPECT_GT(slide(critical + 0.01), 0.3) << slope << facing;
            const double steep = critical + 0.1;
            EXPECT_THAT(slide(steep), Within(0.02, 4.5 * g * (std::sin(steep) - 0.5 * std::cos(steep))))
                << slope << facing;
        }
    }
}

TEST_F(Physics, ACollisionKeepsMomentumAndAnElasticOneEnergy) {
    const std::string script =
        "ACTOR new: a modeler= [SPHERE new!] body= [BODY new! mass= 1 bounce= $0 friction= 0 velocity= (4, "
        "0, 0)];"
        "ACTOR new: b modeler= [SPHERE new!] position= (3, $1, 0) body= [BODY new! mass= 3];"
        "SCENE new: s world.gravity= 0 duration= 2 start!; print(s.world.momentum, s.world.energy, "
        "a.body.velocity.x);";
    EXPECT_THAT(figures(script, {"1", "0"}), near({4, 0, 0, 8, -2}, 1e-4));
    EXPECT_THAT(figures(script, {"0", "0"}), near({4, 0, 0, 2, 1}, 1e-3));
    const std::vector<double> glancing = figures(script, {"1", "0.6"});
    EXPECT_THAT(std::vector(glancing.begin(), glancing.end() - 1), near({4, 0, 0, 8}, 1e-4));
}

TEST_F(Physics, ABounceReachesTheFractionOfTheHeightThatTheorySays) {
    for (const char* shape : {"SPHERE new! radius= 0.05", "BOX new! size= 0.1"}) {
        for (const double height : {0.1, 0.37, 1.0, 5.0}) {
            for (const char* ground : {tilted_floor, tilted_box}) {
                EXPECT_THAT(figures("$2 ACTOR new: a modeler= [$0] position= (0, $1 + 0.05, 0) body= [BODY "
                                    "new! bounce= 0.8];"
                                    "SCENE new: s fps= 240 run= { wait(|| a.body.velocity.y > 0); wait(|| "
                                    "a.body.velocity.y < 0);"
                                    "print((a.position.y - 0.05) / $1); } start!;",
                                    {shape, text(height), ground}),
                            ElementsAre(Within(0.01, 0.64)))
                    << shape << height << ground;
            }
        }
    }
}

TEST_F(Physics, AStackOfTenSmallBoxesStandsForAMinute) {
    // One that may not sleep creeps, since the solver leaves a little trembling.
    for (const auto& [may_sleep, drift] : {std::pair("true", 0.005), {"false", 0.025}}) {
        EXPECT_THAT(
            figures("FLOOR new: f; let boxes = map(range(10), |i| [ACTOR new! modeler= [BOX new! size= 0.1]"
                    "position= (0, 0.05 + 0.1 * i, 0) body= [BODY new! may_sleep= $0]]);"
                    "SCENE new: s duration= 60 fps= 2 start!; print(boxes[9].position);",
                    {may_sleep}),
            near({0, 0.95, 0}, drift))
            << may_sleep;
    }
}

TEST_F(Physics, ABulletDoesNotPassThroughAThinWall) {
    write("sheet.stl",
          "solid\nfacet normal 0 0 0\nouter loop\nvertex 0 -9 -9\nvertex 0 -9 9\nvertex 0 9 "
          "0\nendloop\nendfacet\nendsolid\n");
    for (const char* wall : {"BOX new! size= (0.02, 9, 9)", "MODEL new! file= 'sheet.stl'"}) {
        EXPECT_THAT(figures("ACTOR new: wall modeler= [$0] body= [BODY new! static= true];"
                            "let balls = map(range(40), |i| [ACTOR new! modeler= [SPHERE new! radius= 0.01]"
                            "position= (-1 - 0.0131 * i, 0, 0.05 * i - 1) body= [BODY new! velocity= (50 + 5 "
                            "* (i % 3), 0, 0)]]);"
                            "SCENE new: s duration= 0.25 start!; print(map(balls, |b| b.position.x));",
                            {wall}),
                    testing::Each(testing::Lt(-0.009)))
            << wall;
    }
}

TEST_F(Physics, RunsAreBitIdenticalAlsoAfterAnotherWorld) {
    const std::string heap =
        "FLOOR new: f; function heap() { seed(1); return map(range(20), |i| [ACTOR new! modeler= [BOX new!] "
        "body= [BODY new!]"
        "  position= (random(), 1 + 1.2 * i, random()) orientation= random((90, 90, 90))]); }"
        "function drop() { let all = heap(); SCENE new! cast= (f, all) duration= 3 start!;"
        "  print(format('{:.17g}', map(all, |a| concat(a.position, a.quaternion)))); }";
    const std::string once = printed(heap + "drop();");
    EXPECT_EQ(printed(heap + "drop(); drop();"), once + "\n" + once);
    write("heap.osc", heap + "drop();");
    EXPECT_EQ(shell("oscar heap.osc --no-film").printed, once + "\n");
}

TEST_F(Physics, SpringsAndDampersFollowTheOscillatorsEquation) {
    const std::string mass =
        "ACTOR new: a modeler= [SPHERE new! radius= 0.1] position= (1, 0, 0) body= [BODY new! mass= 2 "
        "velocity= (1, 0, 0)];";
    const std::string scene = "SCENE new: s world.gravity= 0 duration= 10 start!; print(a.position.x - 1);";
    for (const char* joint :
         {"SPRING new: j between= a anchor= (0, 0, 0)", "SLIDER new: j between= a axis= 'x'"}) {
        for (const double damping : {0.0, 0.4}) {
            const double rate = std::sqrt(25 - damping * damping / 16);
            EXPECT_THAT(figures(mass + joint + " stiffness= 50 damping= $0;" + scene, {text(damping)}),
                        near({std::exp(-damping / 4 * 10) * std::sin(rate * 10) / rate}, 1e-3))
                << joint << damping;
        }
    }
}

TEST_F(Physics, MassAndInertiaComeFromTheShapes) {
    const auto of = [&](const std::string& actor) {
        return figures("ACTOR new: a body= [BODY new! density= 1] " + actor +
                       "; print(a.body.mass, a.body.center_of_mass, a.body.inertia);");
    };
    const std::vector<double> box{6, 0, 0, 0, 6.5, 5, 2.5};
    EXPECT_THAT(of("modeler= [BOX new!] scale= (1, 2, 3)"), near(box, 1e-6));
    EXPECT_THAT(
        of("modeler= [HULL new! points= map(range(8), |i| (i % 2, floor(i / 2) % 2 * 2, floor(i / 4) * 3))]"),
        near({6, 0.5, 1, 1.5, 6.5, 5, 2.5}, 1e-5));
    EXPECT_THAT(of("body.shapes= map((0, 1, 2), |z| [PIECE new! modeler= [BOX new! size= (2, 1, 1)] "
                   "orientation= (0, 0, 90) position= (0, 0, z - 1)])"),
                near(box, 1e-6));
    // A stretch too small to matter makes each go by its triangles.
    for (const std::string shape :
         {"CAPSULE new! radius= 0.5 height= 1", "SPHERE new! radius= 0.7", "CYLINDER new! inner_radius= 0.3"})
        EXPECT_THAT(of("modeler= [" + shape + "] scale= (1.00001, 1, 1)"),
                    near(of("modeler= [" + shape + "]"), 0.006))
            << shape;
}

TEST_F(Physics, ForcesImpulsesAndDampingDoWhatNewtonSays) {
    const auto after = [&](const std::string& body, const std::string& scene = "") {
        return figures("ACTOR new: a modeler= [SPHERE new!] body= [BODY new! mass= 2 inertia= 4]; a.body " +
                       body + "; SCENE new: s world.gravity= 0 fps= 50 duration= 1 " + scene +
                       " start!; print(a.body.velocity.x, radians(a.body.angular_velocity.z));");
    };
    EXPECT_THAT(after("force= (6, 0, 0) torque= (0, 0, 2)"), near({3, 0.5}, 1e-6));
    EXPECT_THAT(after("add_impulse_at: ((6, 0, 0), (0, 2, 0))"), near({3, -3}, 1e-6));
    EXPECT_THAT(after("add_force: (100, 0, 0) add_angular_impulse: (0, 0, 2)"), near({1, 0.5}, 1e-6));
    EXPECT_THAT(after("mass= 2", "tick_actions= { a.body add_force: (6, 0, 0) add_torque: (0, 0, 2); }"),
                near({3, 0.5}, 1e-6));
    EXPECT_THAT(after("mass= 2",
                      "run= { wait(0.14); a.body add_impulse: (2, 0, 0) add_impulse: (2, 0, 0); "
                      "assert(a.body.velocity.x == 2); }"),
                near({2, 0}, 1e-6));
    EXPECT_THAT(
        after("velocity= (1, 0, 0) damping= 2 angular_velocity= (0, 0, degrees(1)) angular_damping= 1"),
        near({std::exp(-2), std::exp(-1)}, 1e-6));
    EXPECT_THAT(figures("ACTOR new: a body= [BODY new! add_impulse: (4, 0, 0) mass= 2] modeler= [BOX new!];"
                        "SCENE new: s duration= 1 start!; print(a.position.x);"),
                near({2}, 1e-6));
}

TEST_F(Physics, ATumblingBodyKeepsItsEnergyAndMomentumAndAGyroscopeStaysLevel) {
    for (const char* body : {"[BOX new! size= (0.3, 0.2, 0.05)] body.angular_velocity= (10, 720, 10)",
                             "[CYLINDER new! height= 0.05] body.angular_velocity= (600, 3600, 0)",
                             "[BOX new! size= (2, 0.01, 0.02)] body.angular_velocity= (300, 500, 400)"}) {
        EXPECT_THAT(figures("ACTOR new: a body= [BODY new!] modeler= $0; let energy = a.body.kinetic_energy; "
                            "let spin = a.body.angular_momentum;"
                            "SCENE new! world.gravity= 0 duration= 20 start!;"
                            "print(a.body.kinetic_energy / energy, distance(a.body.angular_momentum, spin) / "
                            "length(spin));",
                            {body}),
                    near({1, 0}, 1e-3))
            << body;
    }
    EXPECT_THAT(
        figures("ACTOR new: a modeler= [CYLINDER new! radius= 0.1 height= 0.02] orientation= (0, 0, 90) "
                "position= (0.1, 0, 0)"
                "body= [BODY new! angular_velocity= (12000, 0, 0)]; BALL new! between= a anchor= (0, 0, 0);"
                "SCENE new! duration= 8 fps= 4 tick_actions= { print(a.position.y); } start!;"),
        testing::Each(testing::DoubleNear(0, 0.006)));
}

TEST_F(Physics, ALightBodyBearsAHeavyOneAndAGentleSlopeIsNoPlaceToSleep) {
    EXPECT_THAT(
        figures("FLOOR new!; ACTOR new! modeler= [BOX new! size= 0.1] position.y= 0.05 body= [BODY new!];"
                "ACTOR new: b modeler= [BOX new!] position.y= 0.6 body= [BODY new!]; SCENE new! duration= 2 "
                "start!; print(b.position);"),
        near({0, 0.6, 0}, 0.003));
    EXPECT_THAT(
        figures("FLOOR new!; ACTOR new: a modeler= [SPHERE new!] position.y= 0.5 body= [BODY new!];"
                "SCENE new! world.gravity= (0.03, -9.81, 0) duration= 10 start!; print(a.position.x);"),
        ElementsAre(Within(0.01, 0.03 / 1.4 * 50)));
}

TEST_F(Physics, RollingFrictionSlowsABallEvenlyWhicheverWayItRolls) {
    for (const char* way : {"(1, 0, 0)", "(0.6, 0, 0.8)"}) {
        EXPECT_THAT(
            figures("FLOOR new: f; ACTOR new: a modeler= [SPHERE new! radius= 0.1] position= (0, 0.1, 0)"
                    "body= [BODY new! rolling_friction= 0.05 velocity= 2 * $0 angular_velocity= degrees(20 * "
                    "cross((0, 1, 0), $0))];"
                    "SCENE new: s duration= 2 start!; print(2 - length(a.body.velocity));",
                    {way}),
            ElementsAre(Within(0.02, 2 * 0.05 * g / 1.4)));
    }
}

}  // namespace
}  // namespace oscar::test
