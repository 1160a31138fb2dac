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

/// A flat body of 0.17 kg slides along x into another, which is at the origin.
struct FlatHit {
    std::string striker;  ///< Its modeler and other slots, as is `target`.
    std::string target;
    double offset;        ///< The striker's z.
    double sine;          ///< The z of the normal that pushes the target.
    double mass = 0.4;    ///< The target's, or 0 if it is static.
    double lever = 0;     ///< Of the impulse, about the target's y axis.
    double gyration = 1;  ///< The square of the target's radius of gyration.
    double height = 0.02;
    double bounce = 1;
};

std::string puck(double radius) {
    return fmt::format("[CYLINDER new! radius= {} height= H]", radius);
}

std::string slab(double x, double z) {
    return fmt::format("[BOX new! size= ({}, H, {})]", x, z);
}

class PhysicsOfPucks : public Physics {
protected:
    void expect_theory(const FlatHit& hit) const {
        for (const char* table : {"FLOOR new!;", R"(ACTOR new! modeler= [BOX new! size= (40, 0.1, 40)]
                position= (0.3, -0.05, 0.2) body= [BODY new! static= true];)"}) {
            for (const double speed : {0.5, 2.0, 6.0, 13.0, 30.0}) {
                SCOPED_TRACE(fmt::format("{} at {} m/s and z= {} on {}, bounce {}, height {}, {:.5}",
                                         hit.striker, speed, hit.offset, hit.target, hit.bounce, hit.height,
                                         table));
                expect_theory(hit, table, speed);
            }
        }
    }

private:
    void expect_theory(const FlatHit& hit, const std::string& table, double speed) const {
        const std::vector<double> found =
            figures(R"(let H = $0; let v = $1; $2
            ACTOR new: a modeler= $3 position= (-0.2137 - 0.05 * v, H / 2, $4)
                body= [BODY new! mass= 0.17 friction= 0 bounce= $5 velocity= (v, 0, 0)];
            ACTOR new: b modeler= $6 position.y= H / 2 body= [BODY new! $7 friction= 0 bounce= $5];
            let lift = 0; let rocking = 0;
            SCENE new! fps= 120 duration= 0.25 + 0.25 / v tick_actions= { for one in (a, b) {
                lift = max(lift, abs(one.position.y - H / 2));
                rocking = max(rocking, hypot(one.body.angular_velocity.x, one.body.angular_velocity.z)); } } start!;
            print(a.body.velocity / v, b.body.velocity / v, 0.05 * radians(a.body.angular_velocity.y) / v,
                0.05 * radians(b.body.angular_velocity.y) / v, lift, rocking);)",
                    {text(hit.height), text(speed), table, hit.striker, text(hit.offset), text(hit.bounce),
                     hit.target, hit.mass > 0 ? "mass= " + text(hit.mass) : "static= true"});
        const double cosine = std::sqrt(1 - hit.sine * hit.sine);
        const double give = hit.mass > 0 ? 1 / hit.mass : 0;
        const double impulse =
            (1 + hit.bounce) * cosine / (1 / 0.17 + give * (1 + hit.lever * hit.lever / hit.gyration));
        ASSERT_EQ(found.size(), 10);
        EXPECT_THAT(std::vector(found.begin(), found.begin() + 8),
                    near({1 - impulse * cosine / 0.17, 0, -impulse * hit.sine / 0.17, impulse * cosine * give,
                          0, impulse * hit.sine * give, 0, 0.05 * impulse * give * hit.lever / hit.gyration},
                         0.003));
        EXPECT_LT(found[8], 2e-4) << "metres up or down";
        EXPECT_LT(found[9], 5) << "degrees a second of rocking";
    }
};

TEST_F(PhysicsOfPucks, PucksPartAlongTheLineOfCentres) {
    for (const double sine : {0.0, 0.23, 0.5, -0.8, 0.97, 0.998}) {
        expect_theory({puck(0.04), puck(0.06), -0.1 * sine, sine});
        expect_theory({puck(0.04), puck(0.04), -0.08 * sine, sine, 0.17});
    }
    for (const double bounce : {0.0, 0.6})
        expect_theory(
            {.striker = puck(0.04), .target = puck(0.06), .offset = -0.05, .sine = 0.5, .bounce = bounce});
    for (const double height : {0.002, 0.05})
        expect_theory(
            {.striker = puck(0.04), .target = puck(0.06), .offset = -0.05, .sine = 0.5, .height = height});
}

TEST_F(PhysicsOfPucks, APuckOrABoxIsMirroredByAWall) {
    expect_theory({puck(0.04), "[BOX new! size= (0.02, 0.3, 2)] rotate_y: -30", 0.013, 0.5, 0});
    expect_theory({puck(0.04), slab(0.05, 2) + " rotate_y: 45", 0.013, -std::sqrt(0.5), 0});
    expect_theory({puck(0.04), "[CYLINDER new! radius= 0.01 height= 0.4]", -0.03, 0.6, 0});
    expect_theory({slab(0.08, 0.06), "[BOX new! size= (0.02, 0.3, 2)]", 0.013, 0, 0});
}

TEST_F(PhysicsOfPucks, APuckTurnsABoxThatItHitsOffCentre) {
    constexpr double gyration = (0.1 * 0.1 + 0.14 * 0.14) / 12;
    for (const double offset : {0.0, 0.02})
        expect_theory({puck(0.04), slab(0.1, 0.14), offset, 0, 0.4, offset, gyration});
    for (const double sine : {0.8, 0.99}) {
        const double lever = 0.05 * sine - 0.07 * std::sqrt(1 - sine * sine);
        expect_theory({puck(0.04), slab(0.1, 0.14), -0.07 - 0.04 * sine, sine, 0.4, lever, gyration});
    }
}

TEST_F(PhysicsOfPucks, BoxesMeetAtAFaceOrACorner) {
    constexpr double gyration = (0.1 * 0.1 + 0.14 * 0.14) / 12;
    const std::string diamond = slab(0.06, 0.06) + " rotate_y: 45";
    for (const double height : {0.004, 0.02}) {
        expect_theory({slab(0.08, 0.06), slab(0.1, 0.14), 0, 0, 0.4, 0, gyration, height});
        expect_theory({diamond, slab(0.1, 0.14), 0.02, 0, 0.4, 0.02, gyration, height});
        expect_theory({diamond, puck(0.06), 0, 0, 0.4, 0, 1, height});
    }
}

TEST_F(Physics, FlatBodiesThatTouchJustAsAStepEndsMeetWithTheirWholeSides) {
    for (const std::string& shape : {puck(0.05), slab(0.1, 0.14)}) {
        for (const char* table : {"FLOOR new!;", R"(ACTOR new! modeler= [BOX new! size= (60, 0.1, 60)]
                position.y= -0.05 body= [BODY new! static= true];)"}) {
            for (const char* speed : {"0.5", "0.6", "1", "2", "6"}) {
                // The last three touch from the start, as in a cradle.
                EXPECT_THAT(figures(R"(let H = 0.02; $1
                    let row = map((-0.3, 0, 0.1, 0.2), |x| [ACTOR new! modeler= $0 position= (x, H / 2, 0)
                        body= [BODY new! mass= 0.17 friction= 0 bounce= 1 velocity.x= if x < 0 then $2 else 0]]);
                    SCENE new! duration= 0.5 start!;
                    print(map(row, |one| one.body.velocity.x / $2), map(row, |one| length(one.body.angular_velocity) / 1000));)",
                                    {shape, table, speed}),
                            near({0, 0, 0, 1, 0, 0, 0, 0}, 0.003))
                    << shape << table << speed;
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
