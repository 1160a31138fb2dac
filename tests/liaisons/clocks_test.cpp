#include <fmt/core.h>

#include <cmath>

#include "base/file.hpp"
#include "base/text.hpp"
#include "tests/support/workspace.hpp"

// Logs that were stamped by one clock keep it, and liaisons that follow others keep up with them.

namespace oscar::test {
namespace {

using testing::DoubleNear;
using testing::Pointwise;

/// Both logs say that x is the seconds since one moment. `late` starts 4.0004 s after `early`.
class Clocks : public Workspace {
protected:
    void SetUp() override {
        Workspace::SetUp();
        write("early.txt", rows("{0} {2} 0 0 0 0 0 1\n", 0, 10));
        write("late.txt", rows("{0}.0004 {2}.0004 0 0 0 0 0 1\n", 4, 12));
    }

    /// In `row`, {0} is a Unix time, {1} its seconds in the minute, and {2} the seconds since the moment.
    static std::string rows(const std::string& row, int first, int last) {
        std::string text;
        for (int t = first; t <= last; ++t)
            text += fmt::format(fmt::runtime(row), 1'700'000'000 + t, 20 + t, t);
        return text;
    }

    /// The largest difference between the two logs while both have rows, and the number of such ticks.
    std::vector<double> compared(const std::string& scene) const {
        return numbers_in(printed(
            logs + "let worst = 0; let count = 0; SCENE new: film fps= 10 " + scene +
            " tick_actions= { if a.position.x > 4.1 and a.position.x < 9.9 { count + 1; "
            "worst = max(worst, abs(a.position.x - b.position.x)); } } start!; print(worst, count);"));
    }

    const std::string logs = "POSES new: b file= 'late.txt'; POSES new: a file= 'early.txt';";
};

TEST_F(Clocks, AFollowerIsAtItsLeadersStampInWhateverOrderTheyAreMade) {
    for (const char* made :
         {"POSES new: a file= 'early.txt'; POSES new: b file= 'late.txt' follows= a;",
          "POSES new: b follows= a file= 'late.txt'; POSES new: a file= 'early.txt';",
          "POSES new: a; POSES new: b follows= a; b file= 'late.txt'; a file= 'early.txt';"})
        EXPECT_THAT(numbers_in(printed(made + std::string("a time= 5.5; print(b.position.x, b.time);"))),
                    Pointwise(DoubleNear(1e-8), {5.5, 1.4996}))
            << made;
    EXPECT_EQ(printed(logs + "a follows= b; b time= 1; print(a.position.x);"), "5.0004");
}

TEST_F(Clocks, AFollowerOfOneThatIsMadeLaterMovesItsActorAtOnce) {
    const std::string follower = "ACTOR new: dot; POSES new! file= 'late.txt' actor= dot follows= a;";
    EXPECT_EQ(printed(follower + "POSES new: a file= 'early.txt' time= 7; print(dot.position.x);"), "7");
    EXPECT_THAT(run(follower + "SCENE new! start!;").messages, HasSubstr("unknown name `a`"));
}

TEST_F(Clocks, OnePlayOrTwoOrTheSceneKeepThemTogether) {
    const char* const in_turn = R"(cues= [SEQUENCE new! cues= ([PLAY new! liaison= (b, a) to= 6 speed= 3],
        [PLAY new! liaison= (a, b) speed= 2])])";
    for (const char* scene :
         {"cues= [PLAY new! liaison= (a, b) speed= 3]", "cues= [PLAY new! liaison= (b, a) duration= 2]",
          "cues= [PLAY new! liaison= (b, a)]", "duration= 12 cues= (b, a)",
          "cues= ([PLAY new! liaison= b speed= 3], [PLAY new! liaison= a speed= 3])",
          "cues= ([PLAY new! liaison= a duration= 2], [PLAY new! liaison= b duration= 2])",
          "cues= ([PLAY new! liaison= a], [PLAY new! liaison= b])", in_turn}) {
        const std::vector<double> found = compared(scene);
        EXPECT_LT(found.at(0), 1e-8) << scene;
        EXPECT_GE(found.at(1), 5) << scene;
    }
}

TEST_F(Clocks, WhatAScriptLinesUpItselfStaysSo) {
    EXPECT_EQ(printed(logs + "b follows= a time_offset= 0; a time= 1; print(b.time);"), "1");
    EXPECT_EQ(printed(logs + "b follows= a time_offset= -4; a time= 5; print(b.time);"), "1");
    EXPECT_LT(
        compared("cues= ([PLAY new! liaison= a speed= 1], [PLAY new! liaison= b speed= 1 start= 4.0004])")
            .at(0),
        1e-8);
    EXPECT_EQ(
        printed(logs + "PLAY new: one liaison= a speed= 1; PLAY new: two liaison= b speed= 1 after: one; "
                       "SCENE new: film cues= (one, two) start!; print(film.time);"),
        "18");
}

TEST_F(Clocks, LogsOfAnotherDayOrWithNoStampsStartTogether) {
    write("next_day.txt", rows("{0} 0 0 0 0 0 0 1\n", 86400, 86410));
    write("plain.txt", rows("{2} 0 0 0 0 0 0 1\n", 0, 10));
    for (const std::string file : {"next_day.txt", "plain.txt"}) {
        const std::string both = logs + "POSES new: c file= '" + file + "'";
        EXPECT_EQ(printed(both + " follows= b; b time= 2; print(c.time);"), "2");
        EXPECT_EQ(printed(both + "; SCENE new! cues= [PLAY new! liaison= (c, b, a) to= 6 speed= 6] start!; "
                                 "print(a.time, b.time, c.time);"),
                  "6 1.9996 6");
    }
}

TEST_F(Clocks, DatesNanosecondsJointLogsAndParticlesShareOne) {
    write("dates.csv", "date,x\n" + rows("2023-11-14T22:13:{1}Z,{2}\n", 2, 9));
    write("nanos.csv", "stamp,x\n" + rows("{0}000000250,{2}.00000025\n", 3, 9));
    write("newest_first.csv", "time,x\n1700000009,9\n1700000006,6\n1700000001,1\n");
    write("by_joint.csv", "time,joint,position\n" + rows("{0},lift,{2}\n", 4, 9) + "1700000001,lift,1\n");
    write("tracks.csv", "time,id,x,y,z\n" + rows("{0},1,{2},0,0\n", 3, 9) + rows("{0},2,{2},1,0\n", 2, 9));
    write("r.urdf",
          "<robot name='r'><link name='a'/><link name='b'/><joint name='lift' type='prismatic'><parent "
          "link='a'/><child link='b'/><limit lower='0' upper='20'/></joint></robot>");
    const auto found = numbers_in(printed(
        logs +
        "for file in ('dates.csv', 'nanos.csv', 'newest_first.csv') { let log = [TABLE new! file= file "
        "follows= b]; "
        "b time= 1.5; print([log column: 'x']); } print([[ROBOT new! file= 'r.urdf' motion= 'by_joint.csv' "
        "follows= b] "
        "joint: 'lift'].value, round([[PARTICLES new! file= 'tracks.csv' follows= b] point: 1].x, 5));"));
    EXPECT_THAT(found, Pointwise(DoubleNear(1e-8), std::vector(5, 5.5004)));
}

TEST_F(Clocks, AStreamKeepsItToo) {
    write(
        "a.osc",
        "POSES new: a file= 'early.txt'; POSES new: b file= '-' follows= a; a time= 7; print(b.position.x);");
    EXPECT_EQ(trimmed(shell("cat late.txt | oscar a.osc --no-film --quiet").printed), "7");
}

TEST_F(Clocks, TablesArePlottedOnOneAxis) {
    write("a.csv", "time [s],x\n" + rows("{0},{2}\n", 0, 10));
    write("b.csv", "time [s],x\n" + rows("{0},{2}\n", 4, 12));
    write("c.csv", "time [s],x\n" + rows("{2},{2}\n", 0, 10));
    write("d.csv", "time [s],x\n" + rows("{2},{2}\n", 4, 12));
    const auto plotted = [&](const char* first, const char* second) {
        return shoot(fmt::format(
                         "TABLE new: b file= '{1}'; TABLE new: a file= '{0}'; PLOT new! table= (b, a) y= 'x' "
                         "size= (1, 1); SCENE new! start!;",
                         first, second))
            .frames.at(0)
            .pixels;
    };
    EXPECT_TRUE(plotted("a.csv", "b.csv") == plotted("c.csv", "d.csv"));
}

TEST_F(Clocks, TheErrorOfAnEstimateOfARealTrajectoryIsWhatWasPutIn) {
    NEED_SHARED();
    // EuRoC's stamps are nanoseconds near 0, and its estimate has them as plain seconds.
    for (const auto& [file, per_second] :
         {std::pair("tum/freiburg1_xyz-groundtruth.txt", 1.0L), {"euroc/data.csv", 1e9L}}) {
        const std::string path = shared_path("data/mechanisms/" + std::string(file));
        std::string text = read_file(path);
        std::ranges::replace(text, ',', ' ');
        std::string estimate;
        int row = 0;
        for (std::string_view rest = text; !rest.empty();) {
            const std::vector<std::string_view> cells = split_words(take_line(rest));
            ++row;
            if (row < 400 || row % 7 != 0 || cells.size() < 4) continue;
            estimate += fmt::format("{:.6f} {} {} {}\n", std::stold(std::string(cells[0])) / per_second,
                                    cells[1], cells[2], std::stod(std::string(cells[3])) + 0.092);
        }
        write("estimate.txt", estimate);
        EXPECT_THAT(
            numbers_in(printed(
                "POSES new: guess file= 'estimate.txt'; POSES new: truth follows= guess file= '" + path +
                "'; let sum = 0; for t in guess.times { guess time= t; sum + distance(guess.position, "
                "truth.position) ^ 2; } print(sqrt(sum / guess.steps));")),
            Pointwise(DoubleNear(1e-7), {0.092}))
            << file;
    }
}

TEST_F(Clocks, AFollowerThatWasSetAsideIsBackOnTheFirstFrame) {
    EXPECT_EQ(printed("POSES new: a file= 'early.txt'; a new: b follows= a; a new: c follows= b; c time= 7; "
                      "SCENE new! fps= 2 cues= [PLAY new! liaison= a duration= 1] tick_actions= { "
                      "print(c.time); } start!;"),
              "0\n10");
}

class WalkingRobots : public Workspace {
protected:
    void SetUp() override {
        Workspace::SetUp();
        const std::string links =
            "<link name='trunk'><visual><geometry><box size='0.2 0.2 0.2'/></geometry></visual></link><link "
            "name='leg'/>"
            "<joint name='hip' type='continuous'><parent link='trunk'/><child link='leg'/></joint>";
        write("r.urdf", "<robot name='r'>" + links + "</robot>");
        write("floating.urdf", "<robot name='r'><link name='world'/>" + links +
                                   "<joint name='free' type='floating'><parent link='world'/><child "
                                   "link='trunk'/></joint></robot>");
        write("log.csv",
              "time,base_x,base_y,base_z,base_qx,base_qy,base_qz,base_qw,hip\n0,0,0,1,0,0,0,1,0\n2,4,2,1,0,0,"
              "0.6,0.8,2\n");
    }

    const std::string robot = "TABLE new: log file= 'log.csv'; ROBOT new: bot file= 'r.urdf' motion= log;";
};

TEST_F(WalkingRobots, PlayingARobotOrItsTablePlaysBothWhateverCameBefore) {
    const auto play = [](const char* which, double to) {
        return fmt::format(
            "SCENE new! cues= [PLAY new! liaison= {} from= 0 to= {} duration= 0.2] start!; "
            "print([bot joint: 'hip'].value, [log column: 'hip']);",
            which, to);
    };
    EXPECT_EQ(printed(robot + "bot time= 0.5;" + play("log", 1) + "log step= 0;" + play("bot", 2) +
                      "bot step= 0;" + play("log", 1.5)),
              "1 1\n2 2\n1.5 1.5");
    EXPECT_EQ(printed(robot + "bot time= 0.1; SCENE new! run= { wait(0.1); wait([PLAY new! liaison= log "
                              "duration= 0.2 start!]); } "
                              "start!; print(bot.time);"),
              "2");
    EXPECT_EQ(
        printed(robot + "bot time= 2; SCENE new! fps= 4 duration= 1 cues= log start!; print(bot.time);"),
        "0.75");
}

TEST_F(WalkingRobots, GhostsKeepTheirOwnTimes) {
    EXPECT_EQ(printed("TABLE new: log file= 'log.csv'; ROBOT new: behind file= 'r.urdf' motion= log follows= "
                      "bot time_offset= -1; "
                      "ROBOT new: bot file= 'r.urdf' motion= log; bot new: still time= 0.5; SCENE new! cues= "
                      "[PLAY new! "
                      "liaison= bot duration= 0.2] start!; print(log.time, behind.time, still.time);"),
              "2 1 0.5");
}

TEST_F(WalkingRobots, AreWhereTheirLogHasTakenThem) {
    for (const std::string file : {"r.urdf", "floating.urdf"}) {
        EXPECT_EQ(printed("ROBOT new: bot; VECTOR new: place value~ bot.world_position; bot file= '" + file +
                          "' motion= 'log.csv' position= (5, 0, 0); CAMERA new: eye position= (0, -9, 0); "
                          "SCENE new! up= 'z' cues= ([PLAY new! "
                          "liaison= bot duration= 0.2], [FOLLOW new! target= bot smoothing= 0]) start!; "
                          "print(place.value, "
                          "round(eye.focal_point, 6), round(bot.world_quaternion, 6), [bot "
                          "new!].world_position, bot.position);"),
                  "(9, 2, 1) (9, 2, 1) (0.8, 0, 0, 0.6) (9, 2, 1) (5, 0, 0)")
            << file;
    }
}

TEST_F(WalkingRobots, SoIsASkeleton) {
    write("a.bvh",
          "HIERARCHY\nROOT hips\n{\nOFFSET 0 0 0\nCHANNELS 3 Xposition Yposition Zposition\nEnd "
          "Site\n{\nOFFSET 0 1 0\n}\n}\n"
          "MOTION\nFrames: 2\nFrame Time: 1\n0 9 0\n4 9 2\n");
    EXPECT_EQ(printed("print([MOCAP new! file= 'a.bvh' scale= 0.5 time= 0.5].world_position);"),
              "(1, 4.5, 0.5)");
}

}  // namespace
}  // namespace oscar::test
