#include <fmt/core.h>

#include <chrono>
#include <filesystem>

#include "base/cache_pruning.hpp"
#include "base/file.hpp"
#include "base/noise.hpp"
#include "tests/support/long_runs.hpp"
#include "tests/support/sample_files.hpp"

namespace oscar::test {
namespace {

namespace fs = std::filesystem;

class Endurance : public LongRuns {
protected:
    static std::string undisturbed(const std::string& options = "") {
        drawn_by("a.osc --no-cache -o cold.mp4 " + options);
        return hash_of_file("cold.mp4");
    }
};

TEST_F(Endurance, FiftyKillsLoseNothingFinished) {
    const auto began = std::chrono::steady_clock::now();
    const std::string expected = undisturbed("-D side=32");
    const std::chrono::duration<double> whole = std::chrono::steady_clock::now() - began;
    RandomNumbers moments{1989};
    int broken_off = 0;
    for (int round = 0; round < 25; ++round) {
        fs::remove_all("cache");
        fs::remove("a.mp4");
        // The second kill hits a run that is resuming.
        for (const double most : {1.0, 0.5})
            shell(fmt::format("timeout -s KILL {:.4f} oscar a.osc -D side=32 --quiet",
                              0.001 + most * moments.fraction() * whole.count()));
        EXPECT_TRUE(!fs::exists("a.mp4") || hash_of_file("a.mp4") == expected);
        const int kept = entries_on("frames");
        broken_off += kept > 0 && kept < frames ? 1 : 0;
        EXPECT_EQ(drawn_by("a.osc -D side=32"), frames - kept);
        ASSERT_EQ(hash_of_file("a.mp4"), expected) << round;
    }
    EXPECT_GT(broken_off, 0);
    EXPECT_EQ(shell("oscar clerk verify >/dev/null && find . -name '*.part'").printed, "");
}

TEST_F(Endurance, AFrameIsTheSameAloneInSequenceAndAfterAKill) {
    drawn_by("a.osc --no-cache -o cold/%d.png");
    drawn_by("still a.osc --at 4 --no-cache -o alone.png");
    shell("oscar a.osc --quiet -o warm/%d.png & " + until_cached(20) + "kill -9 $!; wait");
    drawn_by("a.osc -o warm/%d.png");
    EXPECT_EQ(hash_of_file("alone.png"), hash_of_file("cold/96.png"));
    EXPECT_EQ(shell("diff -r cold warm").status, 0);
}

TEST_F(Endurance, MemoryDoesNotGrowWithTheRun) {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
    GTEST_SKIP() << "the sanitizer keeps freed memory";
#endif
    const auto peak_for = [](int steps) {
        std::string dump;
        for (int step = 0; step < steps; ++step)
            dump += dump_step(step, {fmt::format("1 1 {} 1 1", 1 + 8.0 * step / steps), "2 1 5 5 5"});
        write("run.dump", dump);
        write("b.osc",
              "PARTICLES new: p file= 'run.dump'; ACTOR new! modeler= p; SCENE new! cues= [PLAY new! "
              "liaison= p] start!;");
        return numbers_in(shell("python3 -c \"import os, resource; assert os.system('oscar b.osc --size "
                                "400x224 --quality draft --quiet') == 0; "
                                "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)\"")
                              .printed)
            .at(0);
    };
    const double short_run = peak_for(500);
    EXPECT_LT(peak_for(5000), 1.1 * short_run);
}

TEST_F(Endurance, ASignalLeavesNoDraftsAndKeepsTheFrames) {
    for (const char* signal : {"INT", "TERM"}) {
        fs::remove_all("cache");
        const Outcome outcome = shell("timeout 600 oscar a.osc -D seconds=600 --quiet & " + until_cached(5) +
                                      "kill -" + signal + " $!; wait $!");
        EXPECT_EQ(outcome.messages.substr(0, 26), "oscar: error: interrupted\n") << signal;
        EXPECT_EQ(shell("find . -name '*.part' -o -name '*.mp4'").printed, "");
        EXPECT_LE(drawn_by("a.osc -D seconds=1 -o b.mkv"), 24 - 5 + 3);
    }
}

TEST_F(Endurance, FlippedBytesAreNoticedDroppedAndMended) {
    const std::string expected = undisturbed();
    drawn_by("a.osc");
    RandomNumbers chance{7};
    for (int round = 0; round < 3; ++round) {
        for (const auto& entry : fs::recursive_directory_iterator("cache")) {
            if (!entry.is_regular_file() ||
                (entry.path().string().find("/frames/") != std::string::npos && chance.fraction() < 0.8))
                continue;
            std::string bytes = read_file(entry.path());
            bytes[chance.bits() % (round == 0 ? 40 : bytes.size())] ^= 0x10;
            write(entry.path(), round == 2 ? bytes.substr(0, bytes.size() / 2) : bytes);
        }
        const Outcome outcome = shell("oscar a.osc --quiet");
        EXPECT_EQ(outcome.messages,
                  fs::current_path().string() +
                      "/cache/oscar: note: damaged entries of this cache are dropped, and made again\n");
        EXPECT_EQ(hash_of_file("a.mp4"), expected);
        EXPECT_EQ(shell("oscar clerk verify").status, 0);
    }
}

TEST_F(Endurance, AFullDiskLosesNoFinishedFrame) {
    if (shell("mkdir disk && unshare -Urm mount -t tmpfs none disk").status != 0)
        GTEST_SKIP() << "no small disk can be mounted here";
    const std::string expected = undisturbed();
    write("steps.sh", R"sh(
        mount -t tmpfs -o size=200k none disk
        oscar a.osc --quiet --cache disk/c -o elsewhere.mp4 || exit 3
        oscar a.osc --quiet --cache disk/c -o disk/a.mp4 && exit 4
        ls disk/c/frames/*/* | wc -l
        mount -o remount,size=9m disk
        oscar a.osc --quiet --cache disk/c -o disk/a.mp4 --stats stats.json && cp disk/a.mp4 . && grep rendered stats.json && find disk -name '*.part')sh");
    const Outcome outcome = shell("unshare -Urm sh steps.sh");
    EXPECT_EQ(outcome.status, 0);
    EXPECT_THAT(outcome.messages,
                HasSubstr("warning: going on without this cache: cannot write: No space left on device"));
    EXPECT_THAT(outcome.messages, HasSubstr("disk/a.mp4: error: cannot write"));
    const auto kept_and_drawn = numbers_in(outcome.printed);
    ASSERT_EQ(kept_and_drawn.size(), 2) << outcome.printed;
    EXPECT_GT(kept_and_drawn[0], 10);
    EXPECT_EQ(kept_and_drawn[0] + kept_and_drawn[1], frames);
    EXPECT_THAT(outcome.printed, Not(HasSubstr(".part")));
    EXPECT_EQ(hash_of_file("elsewhere.mp4"), expected);
    EXPECT_EQ(hash_of_file("a.mp4"), expected);
}

TEST_F(Endurance, FourJobsShareACacheEvenWhileItIsPruned) {
    const std::string plain = undisturbed();
    const std::string blue = undisturbed("-D tint=blue");
    for (const char* limit : {"1G", "100k"}) {
        fs::remove_all("cache");
        const Outcome outcome =
            shell(fmt::format("for job in 1 2 3 4; do oscar a.osc --quiet --cache-limit {} -D tint=$([ $job "
                              "-le 2 ] && echo tomato || echo blue) -o $job.mp4 || echo failed & done; wait",
                              limit));
        EXPECT_EQ(outcome.printed + outcome.messages, "");
        for (const int job : {1, 2, 3, 4})
            EXPECT_EQ(hash_of_file(fmt::format("{}.mp4", job)), job <= 2 ? plain : blue) << job;
        EXPECT_EQ(shell("oscar clerk verify").status, 0);
    }
}

}  // namespace
}  // namespace oscar::test
