#include <sstream>

#include "classes/scene/scene.hpp"
#include "director/interpreter.hpp"
#include "engine/run.hpp"
#include "tests/physics/physics.hpp"

// Moments between ticks, and between steps.

namespace oscar::test {
namespace {

/// Advances the world of the scene `film` by ticks of 1/24 s, with some stops in each. Gives what the
/// script's `look()` prints at the stops, and what its `tick()` and its CONTACTs print at the ticks.
std::array<std::string, 2> printed_with_stops(const std::string& script, int ticks, int stops_in_tick) {
    const std::string text = "let on_look = || look(); let on_tick = || tick();" + script;
    std::ostringstream printed;
    Output output{printed};
    Notices notices;
    engine::Run run{output, notices};
    run.load(engine::Statement::script(std::make_shared<Source>(Source{"test.osc", text})));
    run.advance();
    Director& director = run.playing_director();
    const Director::Active active(director);
    std::array<std::string, 2> texts;
    const auto call = [&](const char* name, std::string& kept) {
        director.interpreter().call(*director.globals[name].value().as<Block>(), {}, {});
        kept += printed.str();
        printed.str("");
    };
    classes::Stops stops{.look = [&](double /*fraction*/) { call("on_look", texts[0]); }};
    for (int i = 1; i <= stops_in_tick; ++i) stops.fractions.push_back(i / (stops_in_tick + 1.0));
    classes::ScenePhysics& world = *classes::Scene::running(director)->world().get();
    for (int tick = 0; tick < ticks; ++tick) {
        world.advance(1.0 / 24, stops);
        world.announce();
        call("on_tick", texts[1]);
    }
    return texts;
}

TEST_F(Physics, BetweenStepsABallReachesTheFloorAndTurnsThere) {
    const std::string ball = R"(FLOOR new!; function tick() {}
        ACTOR new: a modeler= [SPHERE new! radius= 0.1] position.y= 0.1 + height body= [BODY new! bounce= 0.5 velocity= (0, -4, 0)];
        function look() {
            let hit = (sqrt(16 + 2 * 9.81 * height) - 4) / 9.81; let t = film.world.time;
            let speed = if t < hit then -4 - 9.81 * t else (4 + 9.81 * hit) / 2 - 9.81 * (t - hit);
            let y = if t < hit then height - 4 * t - 4.905 * t ^ 2 else (t - hit) * (speed + 4.905 * (t - hit));
            print(a.position.y - 0.1 - y, if abs(t - hit) < 1e-6 then 0 else a.body.velocity.y - speed);
        }
        SCENE new: film duration= 9 world.time_scale= scale start!;)";
    for (const char* start : {"let scale = 1; let height = 0.33;", "let scale = 0.01; let height = 0.007;"}) {
        const std::vector<double> errors = numbers_in(printed_with_stops(start + ball, 6, 200)[0]);
        EXPECT_EQ(errors.size(), 2400);
        EXPECT_THAT(errors, testing::Each(testing::DoubleNear(0, 2e-5))) << start;
    }
}

TEST_F(Physics, AStopShowsKinematicBodiesJointsAndForcesAtItsMoment) {
    const std::vector<double> errors = numbers_in(printed_with_stops(R"(FLOOR new!; function tick() {}
        ACTOR new: lift modeler= [BOX new!] position= (5, 1, 0) body= [BODY new! kinematic= true velocity= (0, 3, 0)];
        ACTOR new: wheel modeler= [BOX new!] position= (9, 1, 0) body= [BODY new! angular_velocity= (0, 0, 100)];
        HINGE new: axle between= wheel;
        ACTOR new: crate modeler= [BOX new!] position.y= 0.5 body= [BODY new! mass= 1];
        SCENE new: film duration= 9;
        crate.body force~ (0, -20 * film.world.time, 0);
        function look() {
            let t = film.world.time;
            print(lift.position.y - 1 - 3 * t, axle.angle - 100 * t, crate.body.normal_force.y / (9.81 + 20 * t) - 1);
        }
        film start!;)",
                                                                     4, 7)[0]);
    EXPECT_EQ(errors.size(), 84);
    EXPECT_THAT(errors, testing::Each(testing::DoubleNear(0, 0.002)));
}

TEST_F(Physics, StopsChangeNeitherTheSimulationNorItsEvents) {
    const std::string heap = R"(FLOOR new!; seed(3);
        let all = map(range(12), |i| [ACTOR new! modeler= if i % 2 == 0 then [BOX new! size= 0.3] else [SPHERE new! radius= 0.15]
            position= (random(0.3), 0.3 + 0.4 * i, random(0.3)) orientation= random((90, 90, 90)) body= [BODY new! bounce= 0.2 * (i % 3)]]);
        ACTOR new: blade modeler= [BOX new! size= 0.3] position= (-1, 0.2, 0) body= [BODY new! kinematic= true velocity= (1, 0, 0) angular_velocity= (0, 70, 0)];
        HINGE new: j between= all[11] anchor= (1, 5, 0);
        SCENE new: film duration= 9;
        all[3].body force~ -20 * all[3].position;
        CONTACT new! actions= { print(format("{:.17g}", (self.touch.time, self.touch.impulse))); };
        function look() { print(count(film.world.contacts), film.world.energy, all[3].body.force); }
        function tick() { print(format("{:.17g}", (all.position, all.quaternion, blade.position, blade.quaternion, j.force, film.world.energy))); }
        film.world time_scale= scale; film start!;)";
    for (const char* scale : {"let scale = 1.3;", "let scale = 0.04;"}) {
        const std::string plain = printed_with_stops(scale + heap, 24, 0)[1];
        EXPECT_GT(numbers_in(plain).size(), 24 * 90);
        EXPECT_TRUE(plain == printed_with_stops(scale + heap, 24, 13)[1]) << scale;
    }
}

}  // namespace
}  // namespace oscar::test
