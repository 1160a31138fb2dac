#include <oneapi/tbb/global_control.h>

#include <cmath>
#include <numbers>
#include <sstream>

#include "base/numbers.hpp"
#include "engine/run.hpp"
#include "tests/support/rendering.hpp"
#include "tests/support/sample_files.hpp"

namespace oscar::test {
namespace {

TEST_F(Rendering, ASphereIsAsLargeAsPerspectiveSaysAndItsEdgeIsSmooth) {
    const Image image = still(
        unlit +
        "ACTOR new: a modeler= [SPHERE new! radius= 1] color= 'black'; CAMERA new: c position= (0, 0, 5);" +
        on_white);
    double area = 0;
    int partly_covered = 0;
    for (int y = 0; y < 64; ++y) {
        for (int x = 0; x < 96; ++x) {
            area += coverage(image, x, y);
            partly_covered += static_cast<int>(coverage(image, x, y) > 0.1 && coverage(image, x, y) < 0.9);
        }
    }
    const double radius = 32 * std::tan(std::asin(0.2)) / std::tan(glm::radians(15.0));
    EXPECT_NEAR(area, std::numbers::pi * radius * radius, 0.005 * area);
    EXPECT_GT(partly_covered, 4 * radius);
}

TEST_F(Rendering, BothRenderersPutThingsWithinAPixelOfEachOther) {
    write("run.dump", dump_step(0, {"1 1 1 1 1", "2 1 3 1 2", "3 1 2 2.5 0"}));
    write("sheet.vtp", square_vtp("0 0 0 0"));
    const std::string script = unlit + R"(
        ACTOR new: box modeler= [BOX new! size= (1, 2, 0.5)] position= (-2, 1, 0) orientation= (20, 30, 40);
        ACTOR new: rod modeler= [CYLINDER new! radius= 0.3 height= 2] parent= box position= (0, -2, 0) rotate_z: 70;
        ACTOR new: egg modeler= [SPHERE new!] scale= (2, 1, 1) position= (3.5, -1.5, 1);
        ACTOR new: atoms modeler= [PARTICLES new! file= 'run.dump' radius= 0.4] scale= 0.8;
        ACTOR new: sheet modeler= [FIELD new! file= 'sheet.vtp'] position= (1, -1.5, -1) rotate_y: 40;
        (box, rod, egg, atoms, sheet) color= 'black';
        CAMERA new: eye position= (1, 2, 9) view_angle= 42 roll: 5;)" +
                               on_white;
    overrides = {.size = Size{240, 160}, .quality = Quality::draft};
    const Image traced = still(script);
    overrides.renderer = "VTK";
    const Image rastered = still(script, vtk_note);
    int covered = 0;
    for (int y = 1; y < 159; ++y) {
        for (int x = 1; x < 239; ++x) {
            covered += static_cast<int>(coverage(traced, x, y) > 0.5);
            int agreeing = 0;
            for (int i = 0; i < 9; ++i) {
                agreeing += static_cast<int>((coverage(rastered, x, y) > 0.5) ==
                                             (coverage(traced, x + i % 3 - 1, y + i / 3 - 1) > 0.5));
            }
            ASSERT_GT(agreeing, 0) << x << "," << y;
        }
    }
    EXPECT_GT(covered, 3000);
}

TEST_F(Rendering, ALightCastsAShadowWhereGeometrySaysUnlessShadowsAreOff) {
    const std::string scene =
        "FLOOR new: f color= 'white'; ACTOR new: a modeler= [SPHERE new!] position= (-3, 3, 0);"
        "LIGHT new: sun position= (-1, 1, 0); CAMERA new: c position= (0, 8, 0);";
    const auto only_the_shadow = HasSubstr("`c` sees nothing but the floor");
    const Image shaded = still(scene + on_white, only_the_shadow);
    EXPECT_LT(rgb_at(shaded, 48, 32)[0], 120);
    EXPECT_GT(rgb_at(shaded, 48, 10)[0], 220);
    EXPECT_GT(rgb_at(still(scene + "SCENE new: s renderers= [RAYTRACER new! shadows= false] start!;",
                           only_the_shadow),
                     48, 32)[0],
              220);
}

TEST_F(Rendering, ABackgroundRunsFromTopToBottomInBoth) {
    for (const char* renderer : {"RAYTRACER", "VTK"}) {
        overrides.renderer = renderer;
        const Image image = still(
            "ACTOR new! modeler= [BOX new!]; CAMERA new! position= (0, 0, 1e19); SCENE new! background= "
            "('red', 'blue') start!;",
            HasSubstr("too far away"));
        EXPECT_LE(difference(rgb_at(image, 0, 0), {253, 0, 2}), 1) << renderer;
        EXPECT_LE(difference(rgb_at(image, 0, 63), {2, 0, 253}), 1) << renderer;
    }
}

TEST_F(Rendering, ActorsThatShareSpheresKeepTheirOwnColoursInVtk) {
    write("pair.dump", dump_step(0, {"1 1 0 0 0", "2 1 0 2 0"}));
    overrides.renderer = "VTK";
    for (const std::string modeler : {"SPHERE new: m;", "PARTICLES new: m file= 'pair.dump' radius= 0.5;"}) {
        const Image image = frame(
            unlit + modeler +
                "ACTOR new! modeler= m material= 'glow' color= 'red' position.x= -1;"
                "ACTOR new! modeler= m material= 'glow' color~ if s.frame == 0 then 'lime' else 'blue' "
                "position.x= 1;"
                "CAMERA new! position= (0, 0, 4) view_angle= 90; SCENE new: s fps= 2 duration= 1 start!;",
            1, vtk_note);
        EXPECT_EQ(rgb_at(image, 40, 32), red) << modeler;
        EXPECT_EQ(rgb_at(image, 56, 32), blue) << modeler;
    }
}

TEST_F(Rendering, OpacityMixesInLinearLight) {
    write("sheet.vtp", square_vtp("0 0 0 0"));
    const Image image =
        still(unlit + "ACTOR new: a modeler= [FIELD new! file= 'sheet.vtp'] color= 'black' opacity= 0.5;" +
              on_white);
    EXPECT_EQ(rgb_at(image, 48, 32), (Rgb{188, 188, 188}));
}

TEST_F(Rendering, LookTheSameFarFromTheOriginAndAtAnyScale) {
    const auto scene = [&](const std::string& at, const std::string& unit) {
        return still("let at = " + at + "; let unit = " + unit + R"(;
            ACTOR new: a modeler= [BOX new! size= unit] position= at rotate_y: 20;
            ACTOR new: b modeler= [SPHERE new! radius= unit / 2] position= at + (unit, 0, 0);
            CAMERA new: c position= at + (1, 2, 5) * unit focal_point= at;)" +
                     on_white);
    };
    const Image plain = scene("(0, 0, 0)", "1");
    for (const Image& other :
         {scene("(5e6, 4e6, 100)", "1"), scene("(0, 0, 0)", "1e-9"), scene("(0, 0, 0)", "1e11")}) {
        int unlike = 0;
        for (int i = 0; i < 96 * 64; ++i)
            unlike += static_cast<int>(
                difference(rgb_at(plain, i % 96, i / 96), rgb_at(other, i % 96, i / 96)) > 8);
        EXPECT_LT(unlike, 10);
    }
}

TEST_F(Rendering, APictureDependsOnNeitherThreadsNorEarlierFrames) {
    uses_cache = false;
    write("sheet.vtp", square_vtp("0 1 2 3", 1));
    // Two things in one plane, and a mesh whose tree is refitted.
    const auto film = [](const std::string& from) {
        return "FIELD new: f file= 'sheet.vtp' warp_by= 'heat' color_by= 'heat'; ACTOR new: a modeler= f; "
               "FLOOR new: g position= (0, -1, 0);"
               "for c in ('red', 'blue') { ACTOR new! modeler= [BOX new!] color= c position= (2, 0, 0); } "
               "CAMERA new: eye position= (3, 3, 7);"
               "SCENE new: s fps= 4 duration= 1 tick_actions= { f warp_scale= (" +
               from + " + s.frame) / 8; } start!;";
    };
    const Outcome whole = shoot(film("0"));
    ASSERT_EQ(whole.counts.rendered, 4) << whole.messages;
    const tbb::global_control one_thread(tbb::global_control::max_allowed_parallelism, 1);
    EXPECT_TRUE(shoot(film("3")).frames.at(0) == whole.frames[3]);
}

TEST_F(Rendering, WithNoCameraAMovingActorStaysInThePicture) {
    const Outcome outcome = shoot(
        "ACTOR new: a modeler= [BOX new!] color= 'black'; MOVE new: m target= a slot= 'position' to= (9, 4, "
        "0);"
        "SCENE new: s fps= 3 duration= 1.3 cues= m background= 'white' start!;");
    ASSERT_EQ(outcome.frames.size(), 4U);
    for (const Image& frame : outcome.frames) {
        Bounds seen;
        for (int y = 0; y < 64; ++y) {
            for (int x = 0; x < 96; ++x) {
                if (coverage(frame, x, y) > 0.1) seen.add(Vec3(x, y, 0));
            }
        }
        EXPECT_TRUE(!seen.empty() && seen.low.x > 0 && seen.low.y > 0 && seen.high.x < 95 &&
                    seen.high.y < 63);
    }
}

/// The shots of the first scene.
std::vector<Shot> shots_of(const std::string& script, const std::string& allowed_warning = "") {
    std::ostringstream printed;
    Notices notices([&](const std::string& text) {
        if (allowed_warning.empty() || text.find(allowed_warning) == std::string::npos) ADD_FAILURE() << text;
    });
    Output output(printed);
    engine::Run run(output, notices);
    run.execute(
        engine::Statement::script(std::make_shared<Source>(Source{"test.osc", "FLOOR new!;" + script})));
    const Reel& reel = run.results().reels.at(0);
    std::vector<Shot> shots;
    for (std::int64_t frame = 0; frame <= reel.frames; ++frame)
        shots.push_back(reel.timeline.at(static_cast<double>(frame) / reel.fps));
    return shots;
}

TEST(Orbit, TurnsEvenlyOverBothPolesAnd720DegreesIsTwoTurns) {
    for (const std::string way : {"angle= 720", "angle= 720 axis= 'x'", "angle= 0 elevation= 720"}) {
        const auto shots = shots_of(
            "CAMERA new: c position= (0, 0, 5); SCENE new: s cues= [ORBIT new! camera= c duration= 2 " + way +
            "] start!;");
        ASSERT_EQ(shots.size(), 49U);
        for (std::size_t i = 1; i < shots.size(); ++i) {
            const double turn = radians_between(glm::quat_cast(shots[i - 1].camera.axes()),
                                                glm::quat_cast(shots[i].camera.axes()));
            EXPECT_NEAR(glm::degrees(turn), 15, 1e-6) << way << ", frame " << i;
        }
        EXPECT_LT(glm::distance(shots[12].camera.position, Vec3(0, 0, -5)), 1e-9) << way;
        EXPECT_LT(glm::distance(shots[48].camera.position, Vec3(0, 0, 5)), 1e-9) << way;
    }
}

TEST(Cast, HoldsListedActorsTheirChildrenAndNewcomers) {
    const auto shots = shots_of(R"(
        BOX new: box;
        ACTOR new: listed modeler= box; ACTOR new: child modeler= box parent= listed; ACTOR new: other modeler= box;
        CAMERA new: first position= (1, 0, 0); CAMERA new: second position= (2, 0, 0);
        SCENE new: s fps= 1 cast= listed run= { wait(1); ACTOR new! modeler= box; first on!; wait(1); listed off!; wait(1); } start!;)",
                                "no scene has it in its `cast=`");
    EXPECT_EQ(shots[0].instances.size(), 2U);
    EXPECT_EQ(shots[1].instances.size(), 3U);
    EXPECT_EQ(shots[2].instances.size(), 1U);
    EXPECT_EQ(shots[0].camera.position.x, 2);
    EXPECT_EQ(shots[1].camera.position.x, 1);
}

}  // namespace
}  // namespace oscar::test
