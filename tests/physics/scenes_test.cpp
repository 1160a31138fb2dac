#include "tests/physics/physics.hpp"

namespace oscar::test {
namespace {

const std::string cube_points = "map(range(8), |i| (i % 2, floor(i / 2) % 2, floor(i / 4)) - 0.5)";

/// A square of side 20 about the origin, facing y.
std::string sheet() {
    std::string text = "solid\n";
    for (const char* corners :
         {"-10 0 -10\nvertex -10 0 10\nvertex 10 0 10", "-10 0 -10\nvertex 10 0 10\nvertex 10 0 -10"})
        text += std::string("facet normal 0 1 0\nouter loop\nvertex ") + corners + "\nendloop\nendfacet\n";
    return text + "endsolid\n";
}

TEST_F(Physics, EveryShapeComesToRestOnEveryGround) {
    write("sheet.stl", sheet());
    const std::vector<std::string> grounds{
        "FLOOR new!",
        "ACTOR new! modeler= [PLANE new!]",
        "ACTOR new! modeler= [BOX new! size= (9, 1, 9)] position.y= -0.5",
        "ACTOR new! modeler= [CYLINDER new! radius= 5] position.y= -0.5",
        "ACTOR new! modeler= [MODEL new! file= 'sheet.stl']",
        "ACTOR new! modeler= [HULL new! points= " + cube_points + "] scale= (9, 1, 9) position.y= -0.5"};
    const std::vector<std::string> shapes{"[BOX new!]",
                                          "[SPHERE new!]",
                                          "[CYLINDER new!]",
                                          "[HULL new! points= " + cube_points + "]",
                                          "[CAPSULE new! radius= 0.5 height= 1] rotate_x: 90",
                                          "[CYLINDER new!] rotate_x: 90"};
    for (const std::string& ground : grounds) {
        for (const std::string& shape : shapes) {
            EXPECT_THAT(
                figures(
                    "$0 body= [BODY new! static= true]; ACTOR new: a rotate_z: 4 modeler= $1 position= (0.3, "
                    "1, 0.1)"
                    "body= [BODY new! rolling_friction= 0.05 may_sleep= false]; SCENE new! duration= 4 "
                    "start!;"
                    "print(a.position.y, length(a.body.velocity), radians(length(a.body.angular_velocity)));",
                    {ground, shape}),
                near({0.5, 0, 0}, 0.01))
                << ground << " and " << shape;
        }
    }
}

TEST_F(Physics, AHullThatLandsFlatOnAMeshBouncesStraightUp) {
    write("sheet.stl", sheet());
    EXPECT_THAT(
        figures(
            "ACTOR new! modeler= [MODEL new! file= 'sheet.stl'] body= [BODY new! static= true];"
            "ACTOR new: a modeler= [HULL new! points= $0] scale= 0.2 position= (0.35, 1.1, 0.3) body= [BODY "
            "new! bounce= 0.8];"
            "SCENE new! fps= 240 run= { wait(|| a.body.velocity.y > 0); wait(|| "
            "a.body.velocity.y < 0); print(a.position); } start!;",
            {cube_points}),
        near({0.35, 0.74, 0.3}, 0.01));
}

TEST_F(Physics, HullsStackWithATwist) {
    EXPECT_THAT(figures("FLOOR new!; HULL new: cube points= $0; let all = map(range(4), |i| [ACTOR new! "
                        "modeler= cube body= [BODY new!]"
                        "position.y= 0.5 + 1.01 * i rotate_y: 45 * i]); SCENE new! duration= 10 start!; "
                        "print(all[3].position);",
                        {cube_points}),
                near({0, 3.5, 0}, 0.02));
}

TEST_F(Physics, AKinematicBodyPushesAndIsDrawnWhereItPushes) {
    const std::string cast =
        "FLOOR new!; ACTOR new: paddle modeler= [BOX new!] position= (0, 0.5, 0) body= [BODY new! kinematic= "
        "true];"
        "ACTOR new: crate modeler= [BOX new!] position= (1.5, 0.5, 0) body= [BODY new!];"
        "MOVE new: push target= paddle slot= 'position.x' to= 4 duration= 2 start= 1;";
    EXPECT_THAT(
        figures(
            cast +
            "SCENE new: s fps= 50 cues= push run= { wait(2.5); print(crate.position.x - paddle.position.x,"
            "crate.body.velocity.x, paddle.body.velocity.x); } start!;"),
        near({1, 2, 2}, 0.01));
    // Seen from above with a camera that follows the crate, the two look the same at any moment of the push.
    const Outcome outcome = shoot(
        cast +
        "paddle color= 'red'; CAMERA new! position~ crate.position + (0, 9, 0) focal_point~ crate.position"
        " view_up= '-z'; SCENE new: s fps= 4 duration= 4 cues= push start!;");
    for (const int frame : {9, 11}) {
        EXPECT_GT(rgb_at(outcome.frames.at(frame), 39, 32)[0], 200) << frame;
        EXPECT_LT(rgb_at(outcome.frames.at(frame), 43, 32)[0], 200) << frame;
        EXPECT_LT(rgb_at(outcome.frames.at(frame), 29, 32)[2], 100) << frame;
    }
}

TEST_F(Physics, AFastBatMissesNoBall) {
    EXPECT_THAT(
        figures("ACTOR new: bat modeler= [BOX new! size= (0.02, 1, 3)] body= [BODY new! kinematic= true];"
                "let balls = map(range(20), |i| [ACTOR new! modeler= [SPHERE new! radius= 0.02] position= (1 "
                "+ 0.013 * i, 0, 0.1 * i - 1)"
                "body= [BODY new!]]); SCENE new! world.gravity= 0 duration= 0.5 cues= [MOVE new! target= bat "
                "slot= 'position.x' to= 20]"
                "start!; print(map(balls, |ball| ball.body.velocity.x));"),
        testing::Each(testing::DoubleNear(20, 0.3)));
}

TEST_F(Physics, ABoxSlidesOverTheEdgesInsideAMesh) {
    std::string tiles = "solid\n";
    for (int i = 0; i < 40; ++i) {
        tiles += fmt::format(
            "facet normal 0 1 0\nouter loop\nvertex {0} 0 -1\nvertex {0} 0 1\nvertex {1} 0 "
            "1\nendloop\nendfacet\n"
            "facet normal 0 1 0\nouter loop\nvertex {0} 0 -1\nvertex {1} 0 1\nvertex {1} 0 "
            "-1\nendloop\nendfacet\n",
            0.25 * i, 0.25 * (i + 1));
    }
    write("tiles.stl", tiles + "endsolid\n");
    EXPECT_THAT(figures("ACTOR new! modeler= [MODEL new! file= 'tiles.stl'] body= [BODY new! static= true];"
                        "ACTOR new: a modeler= [BOX new! size= 0.2] position= (1, 0.1, 0.07) body= [BODY "
                        "new! friction= 0 velocity= (2, 0, 0)];"
                        "SCENE new! duration= 3 start!; print(a.body.velocity);"),
                near({2, 0, 0}, 0.02));
}

TEST_F(Physics, AnOpenMeshWeighsWhatItsHullDoes) {
    std::string walls = "solid\n";
    const std::array corners{"0 0", "1 0", "1 1", "0 1", "0 0"};
    for (int i = 0; i < 4; ++i) {
        walls += fmt::format(
            "facet normal 0 0 0\nouter loop\nvertex {0} 0\nvertex {1} 0\nvertex {1} 1\nendloop\nendfacet\n"
            "facet normal 0 0 0\nouter loop\nvertex {0} 0\nvertex {1} 1\nvertex {0} 1\nendloop\nendfacet\n",
            corners.at(i), corners.at(i + 1));
    }
    write("walls.stl", walls + "endsolid\n");
    EXPECT_THAT(
        figures("print([ACTOR new! modeler= [MODEL new! file= 'walls.stl'] body= [BODY new!]].body.mass);"),
        near({1000}, 1e-3));
}

TEST_F(Physics, TimeCanRunSlowlyOrStand) {
    EXPECT_THAT(
        figures(
            "ACTOR new: a modeler= [BOX new!] body= [BODY new!]; SCENE new: s world.time_scale= 0.01 run= {"
            "wait(10); print(a.position.y); s world.time_scale= 0; wait(5); print(a.position.y, "
            "a.body.velocity.y);"
            "a position.x= 2; wait(1); print(a.position.x); s world.time_scale= 2; wait(0.5); "
            "print(a.position.y, s.world.time); } start!;"),
        near({-g * 0.005, -g * 0.005, -g * 0.1, 2, -g * 0.605, 1.1}, 1e-4));
}

TEST_F(Physics, BodiesComeAndGoMoveAndWakeWhileTheSceneRuns) {
    EXPECT_THAT(
        figures(
            "FLOOR new!; ACTOR new: low modeler= [BOX new!] position.y= 0.5 body= [BODY new!]; low new: high "
            "position.y= 1.5;"
            "SCENE new! run= { wait(2); print(if high.body.asleep and high.body != low.body then 1 else 0);"
            "low delete!; wait(2); print(high.position.y); high position= (5, 3, 0); wait(2); "
            "print(high.position);"
            "high new: late position.y= 4; wait(2); print(late.position.y);"
            "high.body delete!; wait(2); print(late.position.y); } start!;"),
        near({1, 0.5, 5, 0.5, 0, 1.5, 0.5}, 0.005));
}

TEST_F(Physics, ABodyMayHaveAParentAnOriginAndAScale) {
    EXPECT_THAT(figures("FLOOR new!; ACTOR new: frame position= (1, 2, 3) rotate_z: 90 scale= 2;"
                        "ACTOR new: a parent= frame modeler= [BOX new!] scale= 0.25 origin= (0.5, 0, 0) "
                        "body= [BODY new! density= 8];"
                        "SCENE new! duration= 3 start!; print(a.bounds, a.body.mass);"),
                near({0.75, 1.25, 0, 0.5, 2.75, 3.25, 1}, 0.002));
}

TEST_F(Physics, OnlyTheCastIsSimulatedAndGroupsPassThroughEachOther) {
    EXPECT_THAT(figures("FLOOR new: f body= [BODY new! group= 'ground']; ACTOR new: a modeler= [BOX new!] "
                        "position.y= 0.5 body= [BODY new!];"
                        "a new: ghost body.ignores= ('ground', ''); a new: absent position.y= 9; a new: "
                        "hidden position.y= 7 off!;"
                        "SCENE new! cast= (f, a, ghost, hidden) duration= 1 start!; print(map((a, ghost, "
                        "absent, hidden), |x| x.position.y));"),
                near({0.5, 0.5 - g / 2, 9, 7}, 0.002));
}

TEST_F(Physics, NoContactIsLostBetweenTicks) {
    // It crosses the gap between the walls ten times in each frame.
    EXPECT_THAT(figures("let walls = map((-1, 1), |x| [ACTOR new! modeler= [BOX new!] position.x= 1.1 * x "
                        "body= [BODY new! static= true]]);"
                        "ACTOR new: a modeler= [SPHERE new! radius= 0.1] body= [BODY new! mass= 2 bounce= 1 "
                        "velocity= (10, 0, 0)];"
                        "let impulse = 0; CONTACT new: hits between= (walls, a) actions= { impulse + "
                        "self.touch.impulse; };"
                        "SCENE new: s world.gravity= 0 fps= 1 duration= 2 run= { wait(hits); print(s.time, "
                        "count(s.world.contacts));"
                        "let t = hits.touch; print(t.point.x, t.normal.x, t.speed, if t.actors[1] == a then "
                        "1 else 0); } start!;"
                        "print(hits.count, impulse / 40);"),
                near({1, 10, 0.6, 1, 10, 1, 20, 20}, 0.01));
}

TEST_F(Physics, ARestingBodyReportsItsWeightAndOneContact) {
    EXPECT_THAT(
        figures("FLOOR new: f; ACTOR new: a modeler= [BOX new!] position.y= 0.6 body= [BODY new! mass= 3]; "
                "CONTACT new: any;"
                "SCALAR new: pairs value~ count(s.world.contacts);"
                "SCENE new: s run= { for seconds in (0.5, 3) { wait(seconds); let t = s.world.contacts[0];"
                "print(t.impulse * 24, count(t.points), pairs.value); }"
                "a.body add_impulse: (0, 3 * 4.905, 0); let from = s.time; wait([CONTACT new! between= a]); "
                "print(s.time - from);"
                "} start!; print(any.count);"),
        near({3 * g, 4, 1, 3 * g, 4, 1, 1.02, 2}, 0.03));
}

TEST_F(Physics, AnActorWithNoModelerIsDrawnFromItsShapes) {
    const Image image = shoot(
                            "ACTOR new! body= [BODY new! shapes= ([PIECE new! modeler= [BOX new!] "
                            "position.x= -2 color= 'red'],"
                            "[PIECE new! modeler= [CAPSULE new! radius= 0.5] position.x= 2])] color= 'blue';"
                            "CAMERA new! position= (0, 0, 10); SCENE new! background= 'white' start!;")
                            .frames.at(0);
    EXPECT_LT(rgb_at(image, 24, 32)[2], 100);
    EXPECT_EQ(rgb_at(image, 48, 32), (Rgb{255, 255, 255}));
    EXPECT_LT(rgb_at(image, 72, 32)[0], 100);
}

TEST_F(Physics, WhatCannotBeSimulatedNamesItsActorAndTheTime) {
    for (const auto& [deed, reason] : std::vector<std::pair<std::string, std::string>>{
             {"crate.body mass= 0;", "its mass is 0"},
             {"crate.body velocity= (0 / 0, 0, 0);", "wants finite numbers"},
             {"crate.body add_torque: (0 / 0, 0, 0);", "wants finite numbers"},
             {"crate position.x= 0 / 0;", "wants"},
             {"crate scale= 0;", "its scale is 0"},
             {"crate.modeler size= (1, 0, 1);", "one of its sizes is 0"},
             {"crate modeler= nil;", "it has no shape"},
             {"crate modeler= [PLANE new!];", "it cannot fall"},
             {"crate.body mass= 1e-300;", "out of all proportion"},
             {"crate.body angular_velocity= (1e200, 0, 0);", "too fast or too far away"},
             {"crate position.x= 1e300;", "too fast or too far away"},
             {"crate.body force= (1e300, 1e300, 0);", "blown the simulation up"},
             {"crate.body torque= (1e308, 1e308, 1e308);", "blown the simulation up"},
             {"SPRING new! between= crate anchor= (0, 9, 0) stiffness= 1e30;", "too stiff"},
             {"HINGE new! between= crate; wait(0); crate delete!;", "which has been deleted"},
             {"HINGE new! between= crate; crate.body delete!;", "has no body, or a deleted one"},
         }) {
        const Outcome outcome =
            run("FLOOR new!; ACTOR new: crate modeler= [BOX new!] position.y= 0.5 body= [BODY new!];\n"
                "SCENE new! duration= 1 run= { wait(0.5); " +
                deed + " } start!;");
        EXPECT_EQ(outcome.status, 1) << deed;
        EXPECT_THAT(outcome.messages, testing::AllOf(testing::StartsWith("test.osc:"), HasSubstr(reason),
                                                     HasSubstr("the ACTOR `crate`"), HasSubstr("at 0.5 s")))
            << deed;
    }
    EXPECT_THAT(figures("ACTOR new: a modeler= [BOX new!] body= [BODY new!]; SCENE new! duration= 1 start!; "
                        "print(a.position.y);"),
                near({-g / 2}, 1e-9))
        << "ODE still works";
}

TEST_F(Physics, BodiesMadeInOnePlaceDriftApart) {
    for (const std::string& shape :
         std::vector<std::string>{"BOX new!", "SPHERE new!", "CYLINDER new!", "CAPSULE new!",
                                  "HULL new! points= " + cube_points}) {
        EXPECT_THAT(figures("let all = map(range(3), |i| [ACTOR new! modeler= [$0] body= [BODY new!]]);"
                            "SCENE new! world.gravity= 0 duration= 1 start!; print(map(all, |a| "
                            "length(a.body.velocity)));",
                            {shape}),
                    testing::Each(testing::Lt(0.5)))
            << shape;
    }
}

TEST_F(Physics, WarnsOfAWorldInNoSceneAndAContactWithNoBody) {
    EXPECT_THAT(run("WORLD new: moon; SCENE new! start!;").messages,
                HasSubstr("the WORLD `moon` is in no scene"));
    EXPECT_THAT(run("ACTOR new: a; CONTACT new! between= a; SCENE new! start!;").messages,
                HasSubstr("the ACTOR `a` has no body"));
}

}  // namespace
}  // namespace oscar::test
