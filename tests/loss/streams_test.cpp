#include <fmt/core.h>

#include "tests/support/sample_files.hpp"
#include "tests/support/workspace.hpp"

namespace oscar::test {
namespace {

class EndedStreams : public Workspace {
protected:
    void SetUp() override {
        Workspace::SetUp();
        for (int step = 0; step < 3; ++step)
            write(fmt::format("s{}.dump", step), dump_step(step, {fmt::format("1 1 {} 5 5", 2 + step)}));
        shell("cat s?.dump >run.dump");
    }

    /// Starts the film, which makes the file `begun` at its first tick. `until_said TEXT` waits for a
    /// message.
    static Outcome while_filming(const std::string& source, const std::string& commands) {
        write("film.osc",
              "PARTICLES new: p " + source +
                  "; ACTOR new! modeler= p; CAMERA new! position= (5, 5, 30);"
                  "SCENE new! fps= 4 cues= [PLAY new! liaison= p] tick_actions= {\n! touch begun\n} start!;");
        // A shell's background job would ignore Ctrl-C.
        return shell(
            R"sh(rm -f begun film.mp4; env --default-signal=INT oscar film.osc --size 16x16 2>said & film=$!
            until_said() { while kill -0 $film && ! grep -q "$1" said; do sleep 0.05; done; }
            while kill -0 $film && ! test -e begun; do sleep 0.05; done; sleep 0.3
            )sh" +
            commands + "; wait $film; status=$?; cat said >&2; exit $status");
    }
};

TEST_F(EndedStreams, CtrlCKeepsTheFilmSoFar) {
    for (const char* source : {"growing_file= 'run.dump'", "growing_file= 's*.dump'",
                               "file= [ANALYST new! command= ('sh', '-c', 'cat run.dump; sleep 600')]"}) {
        const Outcome outcome = while_filming(source, "kill -INT $film");
        EXPECT_EQ(outcome.status, 0) << outcome.messages;
        EXPECT_EQ(decode("film.mp4").size(), 3U) << source;
    }
    shell(
        "mkfifo pipe; sh -c 'exec >pipe; cat run.dump; head -c 40 s0.dump; exec sleep 600' >/dev/null & echo "
        "$! >writer");
    const Outcome outcome = while_filming("file= 'pipe'", "kill -INT $film");
    shell("kill $(cat writer)");
    EXPECT_EQ(outcome.status, 0) << outcome.messages;
    EXPECT_EQ(decode("film.mp4").size(), 3U);
}

TEST_F(EndedStreams, OtherSignalsStillAbandonIt) {
    EXPECT_EQ(while_filming("growing_file= 'run.dump'", "kill $film").status, 143);
    EXPECT_EQ(shell("test -e film.mp4").status, 1);
}

TEST_F(EndedStreams, QuietIsNoEndUntilTheWriterHasGone) {
    write("late", dump_step(3, {"1 1 7 5 5"}));
    const Outcome outcome = while_filming(
        "growing_file= 'run.dump'", "until_said 'waiting for more'; { cat late; sleep 3; } >>run.dump & :");
    EXPECT_THAT(outcome.messages, HasSubstr("the program that wrote this has ended"));
    EXPECT_EQ(decode("film.mp4").size(), 4U);
}

class ConsoleLimits : public Workspace {};

TEST_F(ConsoleLimits, NoSlotOrMessageStartsAProgramOrWritesAFile) {
    write("program", "#!/bin/sh\ntouch \"${0%/*}/made-by-console\"\n");
    write("film.osc", R"(FLAG new: done; SCALAR new: n; ACTOR new: box modeler= [BOX new!];
        RENDERMAN new: spare program= "./program"; RENDERMAN new: plain file= "own/%d.rib"; RECORDER new: tape;
        ANALYST new: idle command= "./program"; TABLE new: notes columns= ("t",) add_row: 1; TABLE new: reader;
        TAKE new: kept file= "made-by-console.take"; CUE new: cue duration= 1000;
        SCENE new: second fps= 2 duration= 0.5 renderers= plain; SCENE new: third fps= 2 duration= 0.5;
        SCENE new: film fps= 4 cues= cue run= { wait({ return done.value; }, 300); cue exit!; } start!;
        second start!; third start!;)");
    const std::vector<std::string> refused{R"(RENDERMAN new! program= "./program";)",
                                           "POVRAY new!;",
                                           "spare new!;",
                                           R"(plain program= "./program";)",
                                           R"(plain file= "made-by-console%d.rib";)",
                                           R"(tape file= "made-by-console.mp4";)",
                                           "RECORDER new!;",
                                           R"(idle command= "./program";)",
                                           "idle start!;",
                                           "idle run!;",
                                           "idle output?",
                                           "reader file= idle;",
                                           R"(notes save: "made-by-console.csv";)",
                                           R"(DIRECTOR new! save: "made-by-console.osc";)"};
    std::string statements;
    for (const std::string& statement : refused) statements += statement + "\n";
    write("refused", statements);
    write("later", R"(function when_due(now, soon) { if n.value > 0 { return soon; } return now; }
cue tick_actions~ when_due("", "! ./" + "program");
KEYFRAMES new! target= plain slot= "program" key: (0, "./program") start!;
third renderers= spare cues= idle take= kept;
MOVE new! target= n to= 1 duration= 0.1 start!;
)");
    const Outcome outcome = shell(R"sh(chmod +x program
        oscar film.osc --size 8x8 --realtime --listen film.sock 2>said & film=$!
        while kill -0 $film && ! test -S film.sock; do sleep 0.05; done
        oscar console film.sock <refused 2>&1 | grep -c 'error: a console may not'
        oscar console film.sock <later
        while kill -0 $film && [ "$(echo 'n?' | oscar console film.sock)" != 1 ]; do sleep 0.1; done
        echo 'done= true;' | oscar console film.sock >/dev/null
        wait $film; echo $? made-* film.mp*; cat said >&2)sh");
    EXPECT_EQ(outcome.printed, fmt::format("{}\n0 made-* film.mp4\n", refused.size())) << outcome.messages;
    EXPECT_THAT(outcome.messages, Not(HasSubstr("error: expected")));
}

}  // namespace
}  // namespace oscar::test
