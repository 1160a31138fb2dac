// Moments between ticks, against closed forms and against the same scene with a tick at each of them.

#include <fmt/core.h>

#include "stage/shutter.hpp"
#include "tests/support/shot_run.hpp"
#include "tests/support/workspace.hpp"

namespace oscar::test {
namespace {

class Moments : public Workspace {
protected:
    static std::string slowed(const std::string& scene, const std::string& clip = "speed= 0.1") {
        return scene + "EDITOR new: film cues= [CLIP new! scene= run " + clip + "] start!;";
    }

    static void write_log_with_spike() {
        std::string log = "time,fz\n";
        for (int ms = 0; ms <= 1000; ++ms)
            log += fmt::format("{},{}\n", ms / 1000.0, ms >= 510 && ms <= 530 ? 1000 : 100);
        write("log.csv", log);
    }

    /// Each frame of a tenth of the speed shows what the scene does with ten times as many ticks.
    static void expect_as_with_finer_ticks(const std::string& objects, const std::string& settings) {
        const auto scene = [&](int fps) {
            return objects + fmt::format("SCENE new: run duration= 1 fps= {} {};", fps, settings);
        };
        const ShotRun slow(slowed(scene(10)));
        const ShotRun fine(scene(100) + "run start!;");
        EXPECT_EQ(slow.messages, "");
        ASSERT_EQ(slow.frames(), fine.frames());
        for (int frame = 0; frame < slow.frames(); ++frame) {
            const Shot got = slow.shot(frame);
            const Shot wanted = fine.shot(frame);
            EXPECT_LT(glm::distance(position_in(got, "a"), position_in(wanted, "a")), 1e-9) << frame;
            if (wanted.camera.identity == 0 || objects.find("CAMERA") == std::string::npos) continue;
            EXPECT_LT(glm::distance(got.camera.position, wanted.camera.position), 1e-6) << frame;
        }
    }
};

constexpr const char* box = "ACTOR new: a modeler= [BOX new!];";

TEST_F(Moments, BindingsAreEvaluatedAndNotBlended) {
    const ShotRun film(slowed(
        std::string(box) + "a position~ (sin(40 * run.time), run.time ^ 2, 0); SCENE new: run duration= 1;"));
    ASSERT_EQ(film.frames(), 240);
    for (int frame = 0; frame < film.frames(); ++frame) {
        const double time = frame / 240.0;
        EXPECT_LT(
            glm::distance(position_in(film.shot(frame), "a"), Vec3(std::sin(40 * time), time * time, 0)),
            1e-9);
    }
}

TEST_F(Moments, CuesBeginAndEndBetweenTicks) {
    expect_as_with_finer_ticks(std::string(box) + R"(
        MOVE new: one target= a slot= "position.x" to= 3 start= 0.13 duration= 0.21 ease= "smooth";
        MOVE new: two target= a slot= "position.x" to= -1 duration= 0.33 after: one;
        SEQUENCE new: both start= 0.02 cues= ([MOVE new! target= a slot= "position.y" to= 2 duration= 0.04], 0.03,
            [SEQUENCE new! cues= [KEYFRAMES new! target= a slot= "position.y" key: (0, 2) key: (0.05, 7) key: (0.5, 0)]]);
        CAMERA new: eye position= (0, 1, 9);)",
                               "cues= (two, one, both, [ORBIT new! angle= 700 start= 0.05 duration= 0.8])");
}

TEST_F(Moments, ACueWithAResolutionHoldsBetweenItsOwnTicks) {
    for (const char* resolution : {"3", "37"})
        expect_as_with_finer_ticks(
            box, fmt::format("cues= [MOVE new! target= a slot= 'position.x' to= 3 start= 0.13 "
                             "duration= 0.7 resolution= {}]",
                             resolution));
}

TEST_F(Moments, OneElementOfASlotMovesBetweenTicks) {
    expect_as_with_finer_ticks(
        std::string(box) + "CURVE new: c points= ((0, 0), (1, 0), (2, 0)); a position.x~ c.points[1].y;",
        "cues= [MOVE new! target= c slot= 'points[1]' to= (1, 5) duration= 0.55 ease= 'smooth']");
}

TEST_F(Moments, RebuiltPartsStayInTheCastOfTheirBuilder) {
    const ShotRun film(R"(
        class ROW : ACTOR {
            slot count = 1;
            parts { for i in range(self.count) { ACTOR new! parent= self modeler= [BOX new!] position.x= i; } }
        }
        ROW new: shown count~ 1 + run.frame;
        shown new: other count~ 1 + run.frame;
        SCENE new: run cast= shown fps= 3 duration= 1 start!;)");
    ASSERT_EQ(film.frames(), 3) << film.messages;
    for (int frame = 0; frame < 3; ++frame) EXPECT_EQ(film.shot(frame).instances.size(), 1 + frame);
}

TEST_F(Moments, AFirstFilmOfDataIsEvaluatedBetweenItsTicksToo) {
    write("log.csv", "time,x,y,z\n0,0,0,0\n1,1,2,0\n2,4,1,0\n");
    const Outcome outcome = shell("oscar still log.csv --at 0.51 --size 64x48 -o a.png --quiet");
    EXPECT_EQ(outcome.status, 0);
    EXPECT_EQ(outcome.messages, "");
}

TEST_F(Moments, SplinesAgentsAndScriptSettersFollow) {
    expect_as_with_finer_ticks(
        std::string(box) + "SPLINE new: path points= (0, 5, -3, 8, 1, 9, 2); a position.x~ path.value;",
        "cues= path");
    expect_as_with_finer_ticks(
        std::string(box) + "a position.y~ if run.time < 0.345 then run.time else a.position.x + 4;", "");
}

TEST_F(Moments, ALabelAndAPlotShowTheSpikeThatLiesBetweenTwoFrames) {
    write_log_with_spike();
    for (const char* drive : {"cues= [PLAY new! liaison= log speed= 1]", "duration= 1 cues= log",
                              "duration= 1 tick_actions= { log time= run.time; }"}) {
        const ShotRun film(slowed(R"(TABLE new: log file= "log.csv";
            ACTOR new: a modeler= [BOX new!] position.y~ [log column: "fz"];
            LABEL new! text~ format("{:.0f} N", [log column: "fz"]);
            PLOT new! y~ [log column: "fz"];
            SCENE new: run )" + std::string(drive) +
                                      ";",
                                  "from= 0.5 to= 0.6 speed= 0.25"));
        EXPECT_EQ(film.messages, "");
        const Shot shot = film.shot(2);
        EXPECT_EQ(position_in(shot, "a").y, 1000) << drive;
        EXPECT_EQ(overlay_in<overlay::Label>(shot).words.text, "1000 N");
        const auto plot = overlay_in<overlay::Plot>(shot);
        const std::vector<Chart::Sample>& curve = plot.chart->series.at(0).samples;
        const auto cursor =
            std::ranges::lower_bound(curve, plot.times.at(0) - 1e-9, {}, &Chart::Sample::time);
        EXPECT_EQ(cursor->position.y, 1000);
        EXPECT_EQ(position_in(film.shot(4), "a").y, 100);
    }
}

TEST_F(Moments, ActionsRunOnlyAtTicksAndTheStoryStaysTheSame) {
    const ShotRun film(slowed(std::string(box) + R"(let n = 0;
        SCENE new: run duration= 1 tick_actions= { n + 1; a position.x + 1; } end_actions= { print(n); };)"));
    EXPECT_EQ(film.printed(), "24\n");
    EXPECT_NEAR(position_in(film.shot(53), "a").x, 6.3, 1e-9);
}

TEST_F(Moments, AJumpByAnActionIsNoGlide) {
    const ShotRun film(slowed(std::string(box) + R"(a position.y~ run.time ^ 2;
        SCENE new: run duration= 1 run= { wait(0.5); a position.x= 10; };)"));
    EXPECT_EQ(position_in(film.shot(119), "a").x, 0);
    EXPECT_NEAR(position_in(film.shot(119), "a").y, std::pow(119 / 240.0, 2), 1e-9);
    EXPECT_EQ(position_in(film.shot(120), "a").x, 10);
}

TEST_F(Moments, MotionByActionsAddsToWhatIsEvaluated) {
    const ShotRun film(slowed(std::string(box) + R"(a position.y~ sin(50 * run.time);
        SCENE new: run duration= 1 tick_actions= { a position.x= 24 * run.time; };)"));
    EXPECT_LT(glm::distance(position_in(film.shot(57), "a"), Vec3(5.7, std::sin(50 * 57 / 240.0), 0)), 1e-9);
}

TEST_F(Moments, AStillAndAShutterAreEvaluated) {
    const std::string script = std::string(box) + R"(a position.x~ sin(60 * run.time);
        CAMERA new: eye position= (0, 0, 9) shutter= 1 / 30; SCENE new: run duration= 1 start!;)";
    const Shot shot = ShotRun(script, 0.52).shot(0.52 * 24);
    EXPECT_NEAR(position_in(shot, "a").x, std::sin(60 * 0.52), 1e-9);
    for (const double fraction : {0.0, 0.25, 0.5, 0.875})
        EXPECT_NEAR(position_in(shot_within_shutter(shot, fraction), "a").x,
                    std::sin(60 * (0.52 - (1 - fraction) / 30)), 1e-9);
}

TEST_F(Moments, ABallTurnsRoundAtTheFloor) {
    const ShotRun film(slowed(R"(FLOOR new: ground;
        ACTOR new: a modeler= [SPHERE new! radius= 0.05] position.y= 2.05 body= [BODY new! bounce= 0.8];
        SCENE new: run duration= 1;)",
                              "from= 0.62 to= 0.66 speed= 0.01"));
    EXPECT_EQ(film.messages, "");
    const double landing = std::sqrt(2 * 2 / 9.81);
    for (int frame = 0; frame < film.frames(); ++frame) {
        const double since = 0.62 + frame / 2400.0 - landing;
        const double height = 9.81 * since * ((since < 0 ? -1 : 0.8) * landing - since / 2);
        EXPECT_NEAR(position_in(film.shot(frame), "a").y, 0.05 + height, 0.001) << frame;
    }
}

TEST_F(Moments, EachSceneOfAnEditorIsEvaluatedAtAnyRate) {
    const ShotRun film(std::string(box) + R"(
        SCENE new: one duration= 1 start_actions= { a position.x~ sin(30 * one.time); };
        SCENE new: two duration= 1 start_actions= { a position.x~ cos(30 * two.time); };
        EDITOR new: film fps= 30 cues= ([CLIP new! scene= one], [CLIP new! scene= two reverse= true]) start!;)");
    EXPECT_EQ(film.messages, "");
    EXPECT_NEAR(position_in(film.shot(7), "a").x, std::sin(7), 1e-9);
    EXPECT_NEAR(position_in(film.shot(52), "a").x, std::cos(7), 1e-9);
}

TEST_F(Moments, ABindingThatFailsBetweenTicksIsBlendedWithAWarning) {
    const ShotRun film(
        slowed(std::string(box) +
               "a position.x~ (0, 2, 4, 6, 8)[run.time * 4]; SCENE new: run fps= 4 duration= 1;"));
    EXPECT_THAT(film.messages, HasSubstr("between its ticks, the SCENE `run` is blended and not evaluated"));
    EXPECT_NEAR(position_in(film.shot(15), "a").x, 3, 1e-9);
}

TEST_F(Moments, TheReplayRunsNoCommandAndPrintsNothing) {
    write(
        "a.osc",
        slowed(
            std::string(box) +
            "a position.x~ run.time;\n! echo once >> said\nprint(\"hello\"); SCENE new: run duration= 0.1;"));
    EXPECT_EQ(shell("oscar a.osc --size 32x18 --quiet -o a.mkv && cat said").printed, "hello\nonce\n");
}

}  // namespace
}  // namespace oscar::test
