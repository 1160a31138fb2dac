#include "tests/support/workspace.hpp"

namespace oscar::test {
namespace {

using Analysts = Workspace;

TEST_F(Analysts, ArgumentsReachTheProgramAsTheyAre) {
    EXPECT_EQ(printed("print([ANALYST new! command= ('printf', '%s|', '$HOME; ls *', 0.1, 'a b')].output);"),
              "$HOME; ls *|0.1|a b|");
    EXPECT_THAT(run("ANALYST new: a command= 'echo hello' run!;").messages, HasSubstr("there is no shell"));
}

TEST_F(Analysts, AFailureShowsTheStatusAndStandardError) {
    const std::string failing = "ANALYST new: a command= ('sh', '-c', 'echo no potential file >&2; exit 3');";
    for (const char* use : {"a run!;", "print([a ask: 1]);", "TABLE new: t file= a; print(t.rows);"}) {
        const Outcome outcome = run(failing + use);
        EXPECT_EQ(outcome.status, 1) << use;
        EXPECT_THAT(outcome.messages, testing::AllOf(HasSubstr("status 3"), HasSubstr("no potential file")))
            << use;
    }
    EXPECT_EQ(printed(failing + "try { a run!; } catch e { print(a.status); }"), "3");
}

TEST_F(Analysts, ASilentProgramIsStoppedAtItsTimeOut) {
    EXPECT_THAT(run("ANALYST new: a command= ('sleep', 100) timeout= 0.2; a ask: 1;").messages,
                HasSubstr("has kept OSCAR waiting for 0.2 s, so it was stopped"));
}

TEST_F(Analysts, AScriptAndASolverDriveEachOther) {
    EXPECT_EQ(printed("ANALYST new: solver command= ('sh', '-c', 'while read x y z; do echo $((x + 1)) $((2 "
                      "* y)) $z; done') question~ a.position;"
                      "ACTOR new: a position= (0, 1, 0);"
                      "SCENE new: s fps= 3 duration= 1 cues= solver tick_actions= { a position= "
                      "solver.answer; print(a.position); } start!;"),
              "(1, 2, 0)\n(2, 4, 0)\n(3, 8, 0)");
}

TEST_F(Analysts, NoChildOutlivesOscarHoweverItEnds) {
    const std::string start =
        "ANALYST new: a command= ('sh', '-c', 'trap \"\" TERM HUP; sleep 500 & echo $! >child; echo up; "
        "wait'); a listen!;";
    const std::string is_gone =
        "for i in $(seq 100); do grep -qs '^State:.[^Z]' /proc/$(cat child)/status || { echo gone; break; }; "
        "sleep 0.1; done";
    write("ends.osc", start);
    write("waits.osc", start + "a run!;");
    EXPECT_EQ(shell("oscar ends.osc --quiet; " + is_gone).printed, "gone\n");
    EXPECT_EQ(shell("rm child; oscar waits.osc & until test -s child; do sleep 0.05; done; kill -KILL $!; " +
                    is_gone)
                  .printed,
              "gone\n");
}

TEST_F(Analysts, NeitherACheckNorSafeModeRunsOne) {
    write("film.osc",
          "ANALYST new: a command= ('touch', 'made.xyz') run!; PARTICLES new: p file= 'made.xyz';");
    EXPECT_EQ(shell("oscar check film.osc").status, 0);
    EXPECT_THAT(shell("oscar film.osc --safe").messages, HasSubstr("--safe allows no commands"));
    EXPECT_NE(shell("ls made.xyz").status, 0);
}

TEST_F(Analysts, ThePromptDoesNotRunOneAgainToUndo) {
    write("typed",
          "ANALYST new: a command= ('sh', '-c', 'echo run >>runs; cat');\nlet x = [a ask: 4];\nlet y = "
          "1;\n.undo\nprint(x, [a ask: 5]);\n");
    const Outcome outcome = shell("oscar <typed; cat runs");
    EXPECT_EQ(outcome.printed, "4 5\nrun\n") << outcome.messages;
}

TEST_F(Analysts, ALammpsLogThatStopsBeforeItsFirstRowIsAnError) {
    write("log.lammps",
          "LAMMPS (29 Aug 2024)\nunits lj\nERROR: Unknown command: rnu 100 (src/input.cpp:314)\n");
    EXPECT_THAT(run("TABLE new: t file= 'log.lammps'; print(t.rows);").messages,
                HasSubstr("log.lammps:3: error: LAMMPS has stopped with ERROR: Unknown command"));
}

TEST_F(Analysts, RealLammpsFeedsParticlesAndItsLogATable) {
    write("in.gas",
          "lattice fcc 0.8\nregion box block 0 2 0 2 0 2\ncreate_box 1 box\ncreate_atoms 1 box\nmass 1 "
          "1\nvelocity all create 3 1\n"
          "pair_style lj/cut 2.5\npair_coeff * * 1 1\nfix 1 all nve\nthermo 10\ndump 1 all custom 10 "
          "/dev/stdout id type x y z\nrun ${steps}\n");
    const Outcome outcome = shoot(
        "ANALYST new: lmp command= ('lmp', '-in', 'in.gas', '-var', 'steps', 30);"
        "PARTICLES new: p file= lmp box= true; ACTOR new: a modeler= p; SCENE new: s cues= [PLAY new! "
        "liaison= p] start!;"
        "TABLE new: log file= 'log.lammps'; print(p.times, p.count, lmp.status, log.times, [log column: "
        "'Temp']);");
    EXPECT_EQ(outcome.printed + outcome.messages, "(0, 10, 20, 30) 32 0 (0, 10, 20, 30) 3\n");
    ASSERT_EQ(outcome.frames.size(), 4U);
    EXPECT_NE(outcome.frames[0], outcome.frames[3]);

    write("in.bad", "no_such_command\n");
    EXPECT_THAT(run("ANALYST new: lmp command= ('lmp', '-in', 'in.bad') run!;").messages,
                HasSubstr("Unknown command"));
}

}  // namespace
}  // namespace oscar::test
