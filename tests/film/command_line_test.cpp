#include <sstream>

#include "app/common/terminal.hpp"
#include "tests/support/workspace.hpp"

namespace oscar::test {
namespace {

using Program = Workspace;

TEST_F(Program, AWrongCommandLineEndsWithStatus2) {
    write("film.osc", "let n = 1; FLOOR new!; SCENE new: s duration= 1 start!;");
    for (const std::string arguments :
         {"film.osc --size 12", "film.osc --size 99999x1", "film.osc --fps 0", "film.osc --quality best",
          "film.osc --renderer crayon", "film.osc --threads 0", "film.osc -D m=2", "film.osc -D n",
          "film.osc -o x.doc", "film.osc -o x.png", "film.osc --fast", "still film.osc --at 2", "help ACTR",
          "help ACTOR colr", "check", "fmt", "film.osc --max-steps 0"}) {
        const Outcome outcome = shell("oscar " + arguments);
        EXPECT_EQ(outcome.status, 2) << arguments;
        EXPECT_THAT(outcome.messages, testing::StartsWith("oscar: error: ")) << arguments;
    }
}

TEST_F(Program, StandardOutputCarriesOnlyWhatTheScriptPrints) {
    write("in",
          "let v = (1, 2); let t = 'a'; let on = false; print(v, t, on); FLOOR new!; SCENE new: s duration= "
          "0.5 start!;");
    const Outcome outcome =
        shell("oscar - -D v=3,4 -D t=007 -D on=true --size 32x32 --threads 1 --stats stats.json < in");
    EXPECT_EQ(outcome.printed, "(3, 4) 007 true\n");
    EXPECT_THAT(outcome.messages, testing::StartsWith("wrote film.mp4: 12 frames (1 drawn, 11 reused)"));
    EXPECT_THAT(read_file("stats.json"), HasSubstr("\"frames\": 12,\n  \"rendered\": 1,\n  \"reused\": 11"));
    EXPECT_EQ(shell("rm film.mp4; oscar - --no-film < in >/dev/null; ls").printed, "cache\nin\nstats.json\n");
}

TEST_F(Program, AStillIsTheFilmsFrame) {
    write("film.osc",
          "ACTOR new: a modeler= [BOX new!]; SCENE new: one duration= 0.5 fps= 4 start!;"
          "SCENE new: two fps= 4 cues= [MOVE new! target= a slot= 'position.x' to= 2] start!;");
    ASSERT_EQ(shell("oscar film.osc --size 48x32 -o f/%d.png && oscar still film.osc --at 1 --size 48x32 "
                    "--no-cache -o at.png && "
                    "oscar still film.osc --at 1.1 --size 48x32")
                  .status,
              0);
    EXPECT_TRUE(read_file("at.png") == read_file("f/4.png"));
    EXPECT_FALSE(read_file("film.png") == read_file("f/4.png") ||
                 read_file("film.png") == read_file("f/5.png"));
}

TEST_F(Program, DirectivesRunBesideTheirScriptUnlessSafe) {
    write("work/film.osc", "> log.txt\n: one\n>\n>> log.txt\nprint(2);\n>\n! cat log.txt\n");
    EXPECT_EQ(shell("oscar work/film.osc --no-film").printed, "one\n2\n");
    for (const std::string directive : {"> made", "! touch made"}) {
        write("film.osc", directive);
        EXPECT_THAT(shell("oscar film.osc --safe").messages, HasSubstr("--safe allows no"));
        EXPECT_EQ(shell("ls").printed, "film.osc\nwork\n");
    }
}

TEST_F(Program, HelpKnowsAScriptsClassesAndItsComments) {
    write("lib.osc",
          "-- A soft ball.\nclass BLOB : ACTOR {\n    slot squash = 1 / 2;  -- How flat it is.\n    slot "
          "opacity = 0.25;\n"
          "    -- Makes it flatter.\n    method press: amount { }\n}\n! touch made\nprint('noise');");
    EXPECT_THAT(shell("oscar help lib.osc BLOB").printed,
                testing::StartsWith(
                    "BLOB: A soft ball.\n\n  squash=\n      How flat it is. Takes any value; default 1 / 2.\n"
                    "  press: amount\n      Makes it flatter.\n\nFrom ACTOR:"));
    EXPECT_THAT(shell("oscar help lib.osc blob opacity").printed, HasSubstr("default 0.25."));
    EXPECT_THAT(shell("oscar help lib.osc").printed, HasSubstr("BLOB        A soft ball."));
    EXPECT_THAT(shell("oscar help noise").printed, testing::StartsWith("noise(x, y, z)\n      Perlin"));
    EXPECT_EQ(shell("ls").printed, "lib.osc\n");
    EXPECT_THAT(printed("< lib.osc\nBLOB describe!;"), HasSubstr("Makes it flatter."));
}

TEST(Progress, OfWorkOnDataShowsOnlyOnceThatTakesLong) {
    const auto show = [](int columns, int seconds) {
        std::ostringstream stream;
        app::Console console(stream, columns);
        for (int tenth = 0; tenth <= 10; ++tenth)
            console.show_work(
                "reading a.xtc", tenth / 10.0,
                app::Console::Clock::time_point(std::chrono::milliseconds(100 * tenth * seconds)));
        return stream.str();
    };
    EXPECT_EQ(show(60, 1) + show(0, 10), "");
    EXPECT_EQ(show(0, 20), "reading a.xtc: 50%, 0:10 left\n");
    EXPECT_THAT(show(60, 2), testing::EndsWith("[####### ] reading a.xtc: 90%, 0:01 left\r\x1b[K"));
}

TEST(Progress, IsABarOnATerminalAndRareLinesElsewhere) {
    const auto show = [](int columns) {
        std::ostringstream stream;
        app::Console console(stream, columns);
        console.start_progress(100, {});
        for (int done = 1; done <= 25; ++done)
            console.show_progress(done, app::Console::Clock::time_point(std::chrono::seconds(done)));
        return stream.str();
    };
    EXPECT_EQ(show(0),
              "frame 10 of 100, 1.0 a second, 1:30 left\nframe 20 of 100, 1.0 a second, 1:20 left\n");
    EXPECT_THAT(show(60), testing::EndsWith("\r\x1b[K[##      ] frame 25 of 100, 1.0 a second, 1:15 left"));
}

}  // namespace
}  // namespace oscar::test
