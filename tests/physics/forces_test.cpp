#include "tests/physics/physics.hpp"

// Forces that change within a step, against theory.

namespace oscar::test {
namespace {

const std::string planet = "ACTOR new: a modeler= [SPHERE new! radius= 0.01] body= [BODY new! mass= 2];";
constexpr double turn = 2 * std::numbers::pi;

TEST_F(Physics, ABoundInverseSquareForceKeepsACircleForAHundredTurns) {
    for (const std::string& fps : frame_rates) {
        EXPECT_THAT(figures(planet + R"(a position.x= 1 body.velocity= (0, $1, 0);
            a.body force~ -2 * $1 ^ 2 * a.position / length(a.position) ^ 3;
            SCENE new! fps= $0 duration= 10 world.gravity= 0 start!; print(a.position);)",
                            {fps, text(10 * turn)}),
                    near({1, 0, 0}, 1e-3))
            << fps;
    }
}

TEST_F(Physics, AnEllipseOfEccentricityNineTenthsCloses) {
    // Its period is 1 s, and its semi-major axis 1 m.
    const double mu = turn * turn;
    for (const char* force :
         {"function pull(p) { return -2 * mu * p / length(p) ^ 3; } VECTOR new: way value~ a.position;"
          "a.body force~ pull(way.value);",
          "FORCE_FIELD new! per_mass= true potential= |p| -mu / length(p);",
          "FORCE_FIELD new! force= |p| -2 * mu * p / length(p) ^ 3;",
          "ACTOR new! modeler= [SPHERE new! radius= 0.01] body= [BODY new! static= true mass= mu];"
          "GRAVITATION new! constant= 1;"}) {
        for (const std::string& fps : frame_rates) {
            EXPECT_THAT(
                figures(planet + R"(let mu = $1; a position.x= 1.9 body.velocity= (0, sqrt(mu / 19), 0); $2
                SCENE new! fps= $0 duration= 3 world.gravity= 0 start!; print(a.position);)",
                        {fps, text(mu), force}),
                near({1.9, 0, 0}, 1e-3))
                << force << fps;
        }
    }
}

TEST_F(Physics, AShakerThatIsBoundToAClockDrivesASpringAsTheoryHas) {
    // From rest, with damping 0: x = A (sin wt - r sin w0 t) / (1 - r^2), where r = w / w0.
    const double drive = 2.5 * turn;
    const double ratio = drive / 10;
    const double expected = 0.1 * (std::sin(drive * 1.5) - ratio * std::sin(15)) / (1 - ratio * ratio);
    for (const char* clock : {"s.time", "s.world.time"}) {
        for (const std::string& fps : frame_rates) {
            EXPECT_THAT(figures(planet + R"(SCENE new: s fps= $0 duration= 1.5 world.gravity= 0;
                ACTOR new: shaker position~ (0.1 * sin(5 * pi * $1) - 1, 0, 0) body= [BODY new! kinematic= true];
                SPRING new! between= (a, shaker) stiffness= 200; s start!; print(a.position.x);)",
                                {fps, clock}),
                        near({expected}, 0.01 * std::abs(expected)))
                << clock << fps;
        }
    }
}

TEST_F(Physics, ALiftThatSpeedsUpPressesHarderOnItsLoad) {
    // Both go up by 1.5 m/s^2.
    for (const char* drive :
         {"lift position.y~ 1 + 0.75 * s.time ^ 2;",
          "s cues= [MOVE new! target= lift slot= 'position.y' to= 4 duration= 2 ease= 'in'];"}) {
        for (const char* fps : {"10", "24", "37", "144"}) {
            EXPECT_THAT(figures(R"(SCENE new: s fps= $0 duration= 0.9;
                ACTOR new: lift modeler= [BOX new!] position.y= 1 body= [BODY new! kinematic= true]; $1
                ACTOR new: load modeler= [BOX new! size= 0.2] position.y= 1.6 body= [BODY new! mass= 2];
                s start!; print(load.body.normal_force.y);)",
                                {fps, drive}),
                        near({2 * (9.81 + 1.5)}, 0.1))
                << drive << fps;
        }
    }
}

TEST_F(Physics, APaddleThatStartsAndStopsAtOnceGoesNoFasterThanItIsTold) {
    for (int i = 0; i < 20; ++i) {
        EXPECT_THAT(figures(R"(SCENE new: s fps= 25 duration= 1 world.gravity= 0;
            ACTOR new: paddle modeler= [BOX new!] position.x~ 2 * clamp(s.time - $0, 0, 0.31) body= [BODY new! kinematic= true];
            ACTOR new: ball modeler= [SPHERE new! radius= 0.1] position.x= 0.6 body= [BODY new! bounce= 0];
            s start!; print(ball.body.velocity.x);)",
                            {text(0.2 + 0.0021 * i)}),
                    near({2}, 0.02))
            << i;
    }
}

TEST_F(Physics, ABoundBodyThatJumpsTakesATickOverIt) {
    EXPECT_THAT(figures(R"(SCENE new: s fps= 10 duration= 1 world.gravity= 0; let fastest = 0;
        ACTOR new: ram position~ (floor(s.time / 0.45), 0, 0) body= [BODY new! kinematic= true];
        s tick_actions= { fastest = max(fastest, ram.body.velocity.x); } start!; print(fastest);)"),
                near({10}, 1e-6));
}

TEST_F(Physics, AChargeCirclesInAMagneticField) {
    for (const char* force : {"a.body force~ cross(a.body.velocity, (0, 0, 2 * $1));",
                              "FORCE_FIELD new! force= |p, v| cross(v, (0, 0, 2 * $1));"}) {
        for (const std::string& fps : frame_rates) {
            EXPECT_THAT(figures(planet + force + R"(a position.x= 1 body.velocity= (0, -$1, 0);
                SCENE new! fps= $0 duration= 2 world.gravity= 0 start!; print(a.position, length(a.body.velocity) / $1);)",
                                {fps, text(10 * turn)}),
                        near({1, 0, 0, 1}, 1e-4))
                << force << fps;
        }
    }
}

TEST_F(Physics, AnOscillatorIsDrivenByEitherClock) {
    // x'' + 25 x = sin(7 t), from rest.
    const double x = (std::sin(7 * 3.0) - 7.0 / 5 * std::sin(5 * 3.0)) / (25 - 49);
    for (const char* force : {"a.body force~ (2 * sin(7 * film.time) - 50 * a.position.x, 0, 0);",
                              "a.body force~ (2 * sin(7 * film.world.time) - 50 * a.position.x, 0, 0);",
                              "ACTOR new: hand position.x~ sin(7 * film.time) / 25; a.body force.x~ 50 * "
                              "(hand.position.x - a.position.x);",
                              "FORCE_FIELD new! force= |p, v, t| (2 * sin(7 * t) - 50 * p.x, 0, 0);"}) {
        for (const std::string& fps : frame_rates) {
            EXPECT_THAT(figures(planet + "SCENE new: film fps= $0 duration= 3 world.gravity= 0;" + force +
                                    "film start!; print(a.position.x, film.time);",
                                {fps}),
                        near({x, 3}, 1e-6))
                << force << fps;
        }
    }
}

TEST_F(Physics, ABoundForceActsOnABodyThatIsHeld) {
    for (const char* holder : {"FLOOR new! position.y= -0.1;", "SLIDER new! between= a;"}) {
        for (const std::string& fps : frame_rates) {
            EXPECT_THAT(figures(R"(ACTOR new: a modeler= [BOX new! size= 0.2] position.x= 0.1
                    body= [BODY new! mass= 1 friction= 0]; $1 a.body force~ (-100 * a.position.x, 0, 0);
                SCENE new! fps= $0 duration= 3 start!; print(10 * a.position.x, a.body.velocity.x);)",
                                {fps, holder}),
                        near({std::cos(30.0), -std::sin(30.0)}, 0.01))
                << holder << fps;
        }
    }
    EXPECT_THAT(figures(R"(FLOOR new!; ACTOR new: a modeler= [BOX new! size= 0.2] position= (0.5, 0.1, 0)
            body= [BODY new! mass= 1 friction= 0 velocity= (0, 0, 3)]; a.body force~ cross(a.body.velocity, (0, 6, 0));
        SCENE new! duration= 5 start!; print(2 * hypot(a.position.x, a.position.z), length(a.body.velocity) / 3);)"),
                near({1, 1}, 0.01));
}

TEST_F(Physics, ABoundTorqueFollowsOrientationsAndJoints) {
    for (const char* torque : {"a.body torque~ (0, 0, -18 * radians(a.orientation.z));",
                               "HINGE new: j between= a; a.body torque~ (0, 0, -18 * radians(j.angle));"}) {
        for (const std::string& fps : frame_rates) {
            EXPECT_THAT(figures(R"(ACTOR new: a modeler= [BOX new!] body= [BODY new! mass= 1 inertia= 2
                    angular_velocity= (0, 0, 90)]; $1
                SCENE new! fps= $0 duration= 4 world.gravity= 0 start!; print(a.orientation.z);)",
                                {fps, torque}),
                        near({30 * std::sin(12.0)}, 0.1))
                << torque << fps;
        }
    }
}

TEST_F(Physics, AForceThatJumpsDoesNotStallTheWorld) {
    EXPECT_THAT(figures(planet + R"(a.body velocity= (1, 0, 0) force~ (-4 * sign(a.body.velocity.x), 0, 0);
        SCENE new! duration= 1 world.gravity= 0 start!; print(a.position.x);)"),
                near({0.25}, 1e-3));
}

TEST_F(Physics, ThreeBodiesKeepTheirFigureOfEight) {
    // Chenciner and Montgomery's orbit, with Simó's figures.
    EXPECT_THAT(figures(R"(let p = (0.97000436, -0.24308753, 0); let v = (-0.93240737, -0.86473146, 0);
        let stars = map(((p, -v / 2), (-p, -v / 2), ((0, 0, 0), v)), |s| [ACTOR new! modeler= [SPHERE new! radius= 0.01]
            position= s[0] body= [BODY new! mass= 1 velocity= s[1]]]);
        GRAVITATION new: pull constant= 1;
        SCENE new: film fps= 10 duration= 1 world.gravity= 0 world.time_scale= 6.32591398 start!;
        print(stars[0].position - p, film.world.energy, film.world.momentum, [pull force_on: stars[2]]);)"),
                near({0, 0, 0, -1.28714, 0, 0, 0, 0, 0, 0}, 1e-4));
}

TEST_F(Physics, DragGivesItsTerminalSpeedsAndTheWindCarries) {
    for (const std::string& fps : frame_rates) {
        const auto after = [&](const char* drag) {
            return figures(
                planet + "DRAG new! $1; SCENE new! fps= $0 duration= 1 start!; print(a.body.velocity);",
                {fps, drag});
        };
        const double part = 1 - std::exp(-1.5);
        EXPECT_THAT(after("linear= 3 wind= (4, 0, 0)"), near({4 * part, -g / 1.5 * part, 0}, 1e-6));
        const double terminal = std::sqrt(2 * g / 0.5);
        EXPECT_THAT(after("quadratic= 0.5"), near({0, -terminal * std::tanh(g / terminal), 0}, 1e-6));
        EXPECT_THAT(
            after("linear= 3 actors= [ACTOR new! modeler= [BOX new!] position.x= 9 body= [BODY new!]]"),
            near({0, -g, 0}, 1e-6));
    }
}

TEST_F(Physics, AFieldsPotentialCountsInTheEnergyThroughBounces) {
    EXPECT_THAT(figures(planet + R"(FLOOR new!; a position= (1, 1, 0) body.bounce= 1 body.friction= 0;
        FORCE_FIELD new! potential= |p| 5 * p.x ^ 4 force= (0, -1, 0);
        SCENE new: film duration= 4 fps= 5 tick_actions= { print(film.world.energy); } start!;)"),
                testing::Each(Within(1e-4, 2 * g + 5 + 1)));
}

TEST_F(Physics, AFieldThatCannotBeWorkedOutSaysWhy) {
    for (const auto& [field, reason] : {std::pair("force= 3", "wants a vector, or a block"),
                                        {"force= |p| 3", "wants three numbers"},
                                        {"force= |p| p / 0", "finite"},
                                        {"potential= |p| p", "wants a number"},
                                        {"force= |p| { a position= p; return p; }", "may not set a slot"}}) {
        const Outcome outcome =
            run(planet + "FORCE_FIELD new! " + field + "; SCENE new! duration= 1 start!;");
        EXPECT_EQ(outcome.status, 1) << field;
        EXPECT_THAT(outcome.messages, testing::AllOf(testing::StartsWith("test.osc:"), HasSubstr(reason)))
            << field;
    }
}

/// A 2 kg block on a slope of 20 degrees, and a pendulum of 3 kg that hangs still.
const std::string block_on_slope = R"(let n = (sin(radians(20)), cos(radians(20)), 0);
    ACTOR new: slope modeler= [BOX new! size= (40, 1, 4)] orientation.z= -20 position= -0.5 * n body= [BODY new! static= true];
    ACTOR new: a modeler= [BOX new! size= (0.3, 0.1, 0.2)] orientation.z= -20 position= 0.05 * n body= [BODY new! mass= 2];
    function report() { print(length(a.body.normal_force), length(a.body.friction_force)); })";

TEST_F(Physics, NormalAndFrictionForcesCanBeReadAtRestSlidingAndFrozen) {
    const double normal = 2 * g * std::cos(turn / 18);
    for (const auto& [friction, expected] :
         {std::pair("0.6", 2 * g * std::sin(turn / 18)), {"0.2", 0.2 * normal}}) {
        for (const char* script :
             {"report();", "film.world time_scale= 0; wait(0.5); report();", "wait(2); report();",
              "wait(0.5); film.world time_scale= 0; wait(0.5); report();",
              "wait(0.5); film.world time_scale= 0.001; wait(0.5); report();"}) {
            for (const std::string& fps : frame_rates) {
                EXPECT_THAT(figures(block_on_slope +
                                        "a.body friction= $1; SCENE new: film fps= $0 run= { $2 } start!;",
                                    {fps, friction, script}),
                            testing::ElementsAre(Within(0.01, normal), Within(0.01, expected)))
                    << friction << script << fps;
            }
        }
    }
}

TEST_F(Physics, AFrozenLoadOnALightPlankHasItsReactions) {
    for (const double mass : {2, 3, 8, 10, 14, 50, 200}) {
        EXPECT_THAT(figures(R"(let trestles = map((-1, 1), |x|
                [ACTOR new! modeler= [BOX new! size= (0.002, 0.3, 0.4)] position= (x, 0.15, 0) body= [BODY new! static= true]]);
            ACTOR new: plank modeler= [BOX new! size= (2.2, 0.02, 0.3)] position.y= 0.31 body= [BODY new! mass= 0.5];
            ACTOR new: load modeler= [BOX new! size= 0.2] position= (0.5, 0.42, 0) body= [BODY new! mass= $0];
            SCENE new: film duration= 0.1 world.time_scale= 0 start!;
            print(load.body.normal_force.y, map(trestles, |one| -one.body.normal_force.y));)",
                            {text(mass)}),
                    testing::ElementsAre(Within(0.01, mass * g), Within(0.01, (0.25 + 0.25 * mass) * g),
                                         Within(0.01, (0.25 + 0.75 * mass) * g)))
            << mass;
    }
}

TEST_F(Physics, AJointsForceIsThatOfTheMomentAtAnyFrameRate) {
    for (const std::string& fps : frame_rates) {
        const std::vector<double> got = figures(R"(
            ACTOR new: bob modeler= [SPHERE new! radius= 0.01] position.x= 1 body= [BODY new! mass= 1];
            HINGE new: string between= bob anchor= (0, 0, 0);
            SCENE new: film fps= $0 duration= 0.4 start!;
            print(length(string.force), -bob.position.y);)",
                                                {fps});
        EXPECT_THAT(got.at(0), Within(0.01, 3 * g * got.at(1))) << fps;
    }
}

TEST_F(Physics, AFrozenWorldShowsTheForcesOfWhatIsChangedInIt) {
    EXPECT_THAT(figures(R"(FLOOR new: ground;
        let boxes = map(range(3), |i| [ACTOR new! modeler= [BOX new! size= 0.1] position.y= 0.05 + 0.1 * i body= [BODY new! mass= 1]]);
        ACTOR new: bob modeler= [SPHERE new! radius= 0.01] position= (3, 1, 0) body= [BODY new! mass= 3 velocity= (2, 0, 0) angular_velocity= (0, 0, degrees(2))];
        HINGE new: string between= bob anchor= (3, 2, 0);
        VECTOR new: shown value~ ground_force();
        function ground_force() { return sum(concat(((0, 0, 0),), map(filter(film.world.contacts, |t| t.actors[0] == ground), |t| t.force))); }
        SCENE new: film world.time_scale= 0 run= {
            print(shown.value.y, string.force.y); wait(0.2);
            boxes[2].body mass= 5 force= (1, 0, 0); wait(0.2);
            print(shown.value.y, shown.value.x, boxes[2].body.friction_force.x, boxes[2].position.y);
        } start!;)"),
                testing::ElementsAre(Within(0.01, -3 * g), Within(0.01, 3 * g + 12), Within(0.01, -7 * g),
                                     Within(0.01, 1), Within(0.01, -1), Within(1e-9, 0.25)));
}

}  // namespace
}  // namespace oscar::test
