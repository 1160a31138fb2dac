#include <fmt/core.h>

#include "base/file.hpp"
#include "tests/support/sample_files.hpp"
#include "tests/support/workspace.hpp"

namespace oscar::test {
namespace {

class Pipes : public Workspace {
protected:
    void SetUp() override {
        Workspace::SetUp();
        for (int step = 0; step < 4; ++step)
            write(fmt::format("{}.part", step),
                  dump_step(10 * step, {fmt::format("1 1 {} 5 5", 2 + step), "2 2 8 8 8", "3 2 1 1 1"}));
        shell("cat ?.part >run.dump");
    }
    static void write_film(const std::string& source, const std::string& cues = "[PLAY new! liaison= p]") {
        write("film.osc",
              "PARTICLES new: p " + source +
                  "; ACTOR new: a modeler= p; CAMERA new: c position= (5, 5, 30) focal_point= (5, 5, 5);"
                  "SCENE new: s fps= 4 cues= " +
                  cues + " tick_actions= { print(p.time); } start!;");
    }

    const std::string film = "oscar film.osc --size 64x48 --quiet";
    const std::string all_steps = "0\n10\n20\n30\n";
};

TEST_F(Pipes, AStreamGivesTheFramesOfTheFileAndEndsTheFilm) {
    write_film("file= 'run.dump'");
    ASSERT_EQ(shell(film + " --no-cache -o file.mp4").printed, all_steps);
    write_film("file= '-'");
    const Outcome outcome = shell("gzip <run.dump | " + film + " --no-cache --stats stats.json");
    EXPECT_EQ(outcome.printed + outcome.messages, all_steps);
    EXPECT_TRUE(decode("film.mp4") == decode("file.mp4"));
    EXPECT_THAT(read_file("stats.json"), HasSubstr("\"rendered\": 4"));
}

TEST_F(Pipes, FramesAreDrawnBeforeTheStreamEnds) {
    write_film("file= 'pipe'");
    // The writer goes on only once it has seen a frame in the cache.
    const Outcome outcome = shell(
        "mkfifo pipe; { cat 0.part; for i in $(seq 600); do if find cache -path '*frames/*' -type f "
        "2>/dev/null | grep -q .; then cat [123].part; break; fi; sleep 0.1; done; } >pipe &" +
        film);
    EXPECT_EQ(outcome.printed + outcome.messages, all_steps);
}

TEST_F(Pipes, EachWayOfPlayingGivesTheTimesThatTheFileGives) {
    for (const char* cues :
         {"[PLAY new! liaison= p speed= 25]", "[PLAY new! liaison= p duration= 1.5]",
          "[PLAY new! liaison= p from= 5 to= 25]", "[PLAY new! liaison= p speed= -30]",
          "[PLAY new! liaison= p start= 0.5 ease= 'smooth']", "([ORBIT new!], [PLAY new! liaison= p])",
          "[SEQUENCE new! cues= ([PLAY new! liaison= p to= 10], 0.5, [PLAY new! liaison= p], 0.25)]",
          "[PLAY new! liaison= p] ticks_per_frame= 2"}) {
        write_film("file= 'run.dump'", cues);
        const std::string wanted = shell(film + " --no-film").printed;
        ASSERT_NE(wanted, "") << cues;
        write_film("file= '-'", cues);
        const Outcome outcome = shell("cat run.dump | " + film + " --no-film");
        EXPECT_EQ(outcome.printed + outcome.messages, wanted) << cues;
    }
}

TEST_F(Pipes, AGrowingFileIsFollowedWhileItsWriterHasItOpen) {
    write_film("growing_file= 'later.dump' patience= 0.3");
    const Outcome outcome =
        shell("{ cat 0.part; head -c 50 1.part; sleep 1; tail -c +51 1.part; cat [23].part; } >later.dump &" +
              film);
    EXPECT_EQ(outcome.printed + outcome.messages, all_steps);
}

TEST_F(Pipes, TablesAndPosesAreReadFromPipesToo) {
    write("film.osc",
          "TABLE new: t file= '-'; SCENE new: s cues= [PLAY new! liaison= t] tick_actions= { print([t "
          "column: 'v']); } start!;");
    EXPECT_EQ(shell("printf 't,v\\n0,5\\n1,6\\n' | oscar film.osc --no-film").printed, "5\n6\n");
    write("film.osc",
          "ACTOR new: a; POSES new: t file= '-' actor= a; SCENE new: s cues= [PLAY new! liaison= t] "
          "tick_actions= { print(a.position.x); } start!;");
    EXPECT_EQ(shell("printf '3 5 0 0\\n4 6 0 0\\n' | oscar film.osc --no-film").printed, "5\n6\n");
}

TEST_F(Pipes, AnErrorAmongWhatLammpsPrintsIsPassedOn) {
    write_film("file= '-'");
    for (const char* dump : {"cat 0.part", "printf '1\\nAtoms. Timestep: 0\\n1 5 5 5\\n'"}) {
        const Outcome outcome = shell(
            fmt::format("{{ echo 'LAMMPS (1 Jan 2022)'; {}; echo 'ERROR: Lost atoms'; }} | {}", dump, film));
        EXPECT_EQ(outcome.printed, "0\n");
        EXPECT_THAT(outcome.messages, HasSubstr("warning: LAMMPS has stopped with ERROR: Lost atoms"));
    }
}

TEST_F(Pipes, AStreamThatIsCutOrEmptyOrTakenSaysSo) {
    write_film("file= '-'");
    const Outcome cut = shell("head -c -15 run.dump | " + film);
    EXPECT_EQ(cut.printed, "0\n10\n20\n");
    EXPECT_THAT(cut.messages, HasSubstr("<stdin>:37: warning: the last step is cut short"));
    EXPECT_THAT(shell("true | " + film).messages,
                HasSubstr("<stdin>: error: this stream ended before anything had come"));
    EXPECT_THAT(shell("oscar - <film.osc").messages, HasSubstr("standard input holds the script"));
    EXPECT_EQ(shell("oscar check film.osc").messages, "film.osc: no errors, as far as it could be run\n");
}

}  // namespace
}  // namespace oscar::test
