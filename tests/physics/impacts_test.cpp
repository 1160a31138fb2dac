#include "tests/physics/physics.hpp"

// Impacts and heavy loads, against theory.

namespace oscar::test {
namespace {

const std::string pool_balls = R"(let R = 0.028575;
    function ball(p, v) { return [ACTOR new! modeler= [SPHERE new! radius= R] position= p
        body= [BODY new! mass= 0.17 bounce= 1 friction= 0 velocity= v]]; })";

TEST_F(Physics, AStruckBallLeavesAlongTheLineOfCentresAtAnySpeed) {
    for (const double speed : {0.3, 2.0, 6.0, 40.0}) {
        for (const double offset : {0.5, 0.97}) {
            for (const char* table : {"film.world gravity= 0;", "FLOOR new! position.y= -R;"}) {
                const std::vector<double> left = figures(pool_balls + R"(SCENE new: film duration= 0.5; $2
                    ball((-0.1137, 0, 0), ($0, 0, 0)); let b = ball((0, 0, 2 * R * $1), (0, 0, 0));
                    film start!; print(b.body.velocity / $0);)",
                                                         {text(speed), text(offset), table});
                const double cosine = std::sqrt(1 - offset * offset);
                EXPECT_THAT(left, near({cosine * cosine, 0, cosine * offset}, 1e-3))
                    << speed << offset << table;
            }
        }
    }
}

TEST_F(Physics, SpheresMeetTrulyInAWorldTooLargeToStopForEach) {
    EXPECT_THAT(figures(pool_balls + R"(let struck = map(range(400), |i| {
            ball((-0.1 - 0.0003 * i, i, 0), (3, 0, 0)); return ball((0, i, R), (0, 0, 0)); });
        SCENE new! duration= 0.125 world.gravity= 0 start!;
        print(map(struck, |b| degrees(atan2(b.body.velocity.z, b.body.velocity.x))));)"),
                testing::Each(Within(0.01, 30)));
}

TEST_F(Physics, ACradleOnStringsSendsOutAsManyBallsAsCameIn) {
    for (const char* joint : {"HINGE", "BALL"}) {
        for (const int raised : {1, 2}) {
            for (const std::string& fps : frame_rates) {
                const std::vector<double> heights = figures(R"(let balls = map(range(5), |i| {
                        let top = (0.04 * i, 0, 0); let tilt = if i < $1 then radians(30) else 0;
                        let ball = [ACTOR new! modeler= [SPHERE new! radius= 0.02] position= top - 0.5 * (sin(tilt), cos(tilt), 0)
                            body= [BODY new! bounce= 1 friction= 0]];
                        $2 new! between= ball anchor= top; return ball; });
                    SCENE new! fps= $0 duration= 1 world.time_scale= 0.7217 * 3 start!;
                    print(map(balls, |b| (b.position.y + 0.5) / (0.5 - 0.5 * cos(radians(30)))));)",
                                                            {fps, text(raised), joint});
                EXPECT_THAT(heights, near({0, 0, 0, raised - 1.0, 1}, 0.01)) << joint << raised << fps;
            }
        }
    }
}

TEST_F(Physics, ABreakKeepsItsEnergyAndMomentum) {
    for (const char* gap : {"0", "1e-4", "-1e-7"}) {
        EXPECT_THAT(figures(pool_balls + R"(FLOOR new! position.y= -R; let d = 2 * R + $0;
            for row in range(5) { for i in range(row + 1) { ball((d * row * sqrt(0.75), 0, d * (i - row / 2)), (0, 0, 0)); } }
            ball((-0.5, 0, 0.004), (8, 0, 0));
            SCENE new: film duration= 0.5 start!;
            print(film.world.energy / (0.17 * 32), film.world.momentum / (0.17 * 8));)",
                            {gap}),
                    near({1, 1, 0, 0}, 1e-3))
            << gap;
    }
}

TEST_F(Physics, NoShapeGainsEnergyByBouncing) {
    for (const char* shape : {"BOX new! size= (0.3, 0.2, 0.1)", "CYLINDER new! radius= 0.1 height= 0.3",
                              "CAPSULE new! radius= 0.05 height= 0.3", "CONE new! radius= 0.1 height= 0.3",
                              "TORUS new! radius= 0.15 tube_radius= 0.04", "SPHERE new! radius= 0.1",
                              "HULL new! points= ((0, 0, 0), (0.3, 0, 0), (0, 0.2, 0), (0, 0, 0.25))"}) {
        for (const char* ground : {"FLOOR new!",
                                   "ACTOR new! modeler= [BOX new! size= (99, 1, 99)] position.y= -0.5 body= "
                                   "[BODY new! static= true]"}) {
            for (const std::string friction : {"0", "0.6"}) {
                const std::vector<double> energies = figures(R"($1; ACTOR new: a modeler= [$0] position.y= 1
                        orientation= (20, 30, 40) body= [BODY new! mass= 1 bounce= 1 friction= $2]; let first = a.body.energy;
                    SCENE new! duration= 15 fps= 4 tick_actions= { print(a.body.energy / first); } start!;)",
                                                             {shape, ground, friction});
                EXPECT_LT(std::ranges::max(energies), 1.001) << shape << ground << friction;
                if (friction == "0") {
                    EXPECT_GT(energies.back(), 0.99) << shape << ground;
                }
            }
        }
    }
}

TEST_F(Physics, ACrateThatIsPushedSquarelyDoesNotTurn) {
    EXPECT_THAT(figures(R"(FLOOR new!;
        ACTOR new: paddle modeler= [BOX new!] position.y= 0.5 body= [BODY new! kinematic= true velocity= (2, 0, 0)];
        ACTOR new: crate modeler= [BOX new!] position= (1.5, 0.5, 0) body= [BODY new!];
        SCENE new! duration= 2 start!; print(crate.position - paddle.position, radians(crate.orientation.y));)"),
                near({1, 0, 0, 0}, 0.01));
}

TEST_F(Physics, ALightChainSwingsAHeavyLoadAsAStringDoes) {
    const double quarter = std::sqrt(1.0 / g) * std::comp_ellint_1(std::sin(std::numbers::pi / 6));
    for (const char* joint : {"BALL", "HINGE"}) {
        for (const char* mass : {"5", "500", "50000"}) {
            EXPECT_THAT(
                figures(
                    R"(FLOOR new! position.y= -3; ACTOR new! modeler= [BOX new!] position= (3, -2.5, 0) body= [BODY new! may_sleep= false];
                let way = (sin(radians(60)), -0.5, 0);
                let parts = map(range(10), |i| [ACTOR new! modeler= [BOX new! size= (0.01, 0.1, 0.01)] orientation.z= 60
                    position= way * (0.05 + 0.1 * i) body= [BODY new! mass= 0.005]]);
                ACTOR new: load modeler= [SPHERE new! radius= 0.02] position= way body= [BODY new! mass= $1 group= "load"];
                parts = concat(parts, (load,));
                $0 new! between= parts[0] anchor= (0, 0, 0);
                for i in range(10) { $0 new! between= (parts[i], parts[i + 1]) anchor= way * 0.1 * (i + 1); }
                let longest = 0;
                SCENE new! duration= 1 world.time_scale= 4 * $2 tick_actions= { longest = max(longest, length(load.position)); } start!;
                print(longest, load.position / way.x);)",
                    {joint, mass, text(quarter)}),
                near({1, 1, -1 / std::sqrt(3.0), 0}, 0.005))
                << joint << mass;
        }
    }
}

TEST_F(Physics, AHeavyBoxDoesNotSinkIntoLightOnes) {
    for (const char* mass : {"100", "1e4", "1e6"}) {
        for (const char* drop : {"0", "0.3"}) {
            for (const int layers : {1, 3}) {
                EXPECT_THAT(figures(R"(FLOOR new: ground body= [BODY new! static= true];
                    for i in range($2) { ACTOR new! modeler= [BOX new! size= (0.4, 0.1, 0.4)] position.y= 0.05 + 0.1 * i body= [BODY new! mass= 0.1]; }
                    ACTOR new: load modeler= [BOX new! size= 0.3] position= (0.03, 0.1 * $2 + 0.15 + $1, 0.01) body= [BODY new! mass= $0];
                    SCENE new! duration= 1 start!;
                    print(load.position - (0.03, 0.1 * $2 + 0.15, 0.01), -0.1 * ground.body.normal_force.y / (9.81 * ($0 + 0.1 * $2)));)",
                                    {mass, drop, text(layers)}),
                            near({0, 0, 0, 0.1}, 0.001))
                    << mass << ' ' << drop << ' ' << layers;
            }
        }
    }
}

}  // namespace
}  // namespace oscar::test
