#include <fmt/core.h>

#include "base/file.hpp"
#include "tests/support/long_runs.hpp"

namespace oscar::test {
namespace {

class ManyMachines : public LongRuns {
protected:
    static std::string mpirun(int ranks) {
        // Open MPI frees little of what it takes.
        return fmt::format(
            "ASAN_OPTIONS=detect_leaks=0 timeout 300 mpirun --allow-run-as-root --oversubscribe --bind-to "
            "none -n {}",
            ranks);
    }

    /// The frames of `ranks` ranks must be those of one process. Gives what they have said.
    static Outcome expect_same(const std::string& arguments, int ranks) {
        EXPECT_EQ(shell("rm -rf one many; oscar --quiet --no-cache -o one/%d.png " + arguments).status, 0);
        Outcome outcome = shell(mpirun(ranks) + " oscar --quiet --no-cache -o many/%d.png " + arguments);
        EXPECT_EQ(shell("diff -r one many").status, 0) << outcome.messages;
        return outcome;
    }
};

TEST_F(ManyMachines, TwoAndThreeRanksGiveTheFramesOfOne) {
    write("b.osc", "! echo ran >>runs\nprint('once');\n< a.osc\n");
    for (const int ranks : {2, 3}) {
        const Outcome outcome = expect_same("b.osc", ranks);
        EXPECT_EQ(outcome.printed + outcome.messages, "once\n");
    }
    EXPECT_EQ(read_file("runs"), "ran\nran\nran\nran\n");
    EXPECT_EQ(drawn_by("a.osc --threads 1", mpirun(3)), frames);
    drawn_by("a.osc --threads 1 --no-cache -o cold.mp4");
    EXPECT_EQ(hash_of_file("a.mp4"), hash_of_file("cold.mp4"));
    EXPECT_EQ(drawn_by("a.osc --threads 1 -D tint=blue", mpirun(2)), 24);
}

TEST_F(ManyMachines, FindDataModelsAndTakes) {
    for (const char* film : {"melt", "arm", "cantilever", "replay"})
        EXPECT_EQ(
            expect_same(fmt::format("'{}/{}.osc' --size 48x32 --fps 2", source_path("scripts"), film), 2)
                .messages,
            "")
            << film;
}

TEST_F(ManyMachines, TheOtherRanksReallyDraw) {
    // The renderer's program notes who has called it.
    write("povray", "#!/bin/sh\necho $PPID >>" + std::string(shell("printf %s \"$PWD\"").printed) +
                        "/callers\nexec povray \"$@\"\n");
    write("b.osc",
          "ACTOR new! modeler= [BOX new!]; SCENE new! cues= [ORBIT new! duration= 0.25] renderers= [POVRAY "
          "new! program= './povray' size= (16, 12)] start!;");
    shell("chmod +x povray");
    EXPECT_EQ(drawn_by("b.osc", mpirun(2)), 6);
    EXPECT_EQ(shell("sort callers | uniq -c | awk '$1 > 1' | wc -l").printed, "2\n");
}

TEST_F(ManyMachines, LeaveAPipesFramesToRankZero) {
    write("b.osc",
          "PARTICLES new: p file= [ANALYST new! command= ('cat', 'run.xyz')]; ACTOR new! modeler= p; SCENE "
          "new! cues= ([PLAY new! liaison= p duration= 4], [ORBIT new!]) start!;");
    write("run.xyz", "1\n\nC 0 0 0\n1\n\nC 4 0 0\n");
    EXPECT_EQ(expect_same("b.osc --size 48x32", 2).status, 0);
}

TEST_F(ManyMachines, EndTogetherOnAnError) {
    write("b.osc", "nobody sing!;");
    const Outcome outcome = shell(mpirun(3) + " oscar b.osc");
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.messages, HasSubstr("b.osc:1:1: error: unknown name `nobody`"));
}

TEST_F(ManyMachines, AfterARankIsKilledOnlyWhatIsMissingIsDrawn) {
    const std::string film = " a.osc -D side=200 -D seconds=30 -o %d.png --quiet";
    write("rank.sh", "echo $$ >pid$OMPI_COMM_WORLD_RANK; exec oscar" + film);
    EXPECT_NE(shell(mpirun(2) + " sh rank.sh & " + until_cached(12) + "kill -9 $(cat pid1); wait $!").status,
              0);
    const auto kept =
        static_cast<int>(numbers_in(shell("oscar clerk list | awk 'NR == 2 { print $3 }'").printed).at(0));
    EXPECT_GE(kept, 12);
    EXPECT_LT(kept, 720);
    const std::string shorter = " a.osc -D side=200 -D seconds=6 --quiet -o ";
    const int missing = static_cast<int>(numbers_in(shell("sqlite3 cache/oscar/*.sqlite 'SELECT count(*) "
                                                          "FROM frames WHERE frame < 144 AND path IS NULL'")
                                                        .printed)
                                             .at(0));
    EXPECT_EQ(drawn_by(shorter + "many/%d.png", mpirun(2)), missing);
    drawn_by(shorter + "one/%d.png --no-cache");
    EXPECT_EQ(shell("diff -r one many").status, 0);
}

TEST_F(ManyMachines, ThreeShardsLeaveNothingToDraw) {
    for (const int shard : {2, 0, 1})
        EXPECT_EQ(drawn_by(fmt::format("a.osc --shard {}/3", shard)), frames / 3);
    EXPECT_EQ(shell("ls *.mp4").printed, "");
    EXPECT_EQ(drawn_by("a.osc -o many/%d.png"), 0);
    drawn_by("a.osc --no-cache -o one/%d.png");
    EXPECT_EQ(shell("diff -r one many").status, 0);
}

TEST_F(ManyMachines, OneProcessLoadsNoMpi) {
    const std::string loaded = shell("LD_DEBUG=files oscar a.osc -D seconds=0.1").messages;
    EXPECT_THAT(loaded, HasSubstr("libavcodec"));
    EXPECT_THAT(loaded, Not(HasSubstr("libmpi")));
}

}  // namespace
}  // namespace oscar::test
