#include <fmt/core.h>

#include <filesystem>

#include "base/file.hpp"
#include "engine/shooting/film_plan.hpp"
#include "tests/support/long_runs.hpp"
#include "tests/support/sample_files.hpp"

namespace oscar::test {
namespace {

namespace fs = std::filesystem;

using Edits = LongRuns;

TEST_F(Edits, CopyTheStretchesThatTheyDoNotTouch) {
    EXPECT_EQ(drawn_by("a.osc"), frames);
    EXPECT_EQ(entries_on("stretches"), 3);
    EXPECT_EQ(drawn_by("a.osc -D tint=blue"), 24);
    EXPECT_EQ(entries_on("stretches"), 4);
    drawn_by("a.osc -D tint=blue --no-cache -o cold.mp4");
    EXPECT_EQ(hash_of_file("a.mp4"), hash_of_file("cold.mp4"));
    fs::remove_all("cache/oscar/frames");
    EXPECT_EQ(counts_of("a.osc -D tint=blue"), std::pair(0, frames));
    EXPECT_EQ(hash_of_file("a.mp4"), hash_of_file("cold.mp4"));
}

TEST_F(Edits, JoinInEveryFormatWithSoundAndSeveralRecorders) {
    ASSERT_EQ(shell("ffmpeg -v error -f lavfi -i sine=d=3 tone.wav").status, 0);
    write("b.osc",
          "SOUND new: tone file= 'tone.wav'; CUE new! start_actions= { tone play!; } start!; RECORDER new! "
          "file= 'x.mp4' codec= 'h265'; RECORDER new! file= "
          "'x.webm';\n"
          "RECORDER new! file= 'x.mkv' codec= 'h264' every= 5;\n< a.osc\n");
    drawn_by("b.osc -D seconds=4.7");
    shell("mkdir cold && mv x.* cold && rm -r cache/oscar/frames");
    EXPECT_EQ(drawn_by("b.osc -D seconds=4.7"), 0);
    for (const auto& [name, count] : {std::pair("x.mp4", 113), {"x.webm", 113}, {"x.mkv", 23}}) {
        EXPECT_EQ(decode(name).size(), count) << name;
        EXPECT_EQ(hash_of_file(name), hash_of_file("cold/" + std::string(name))) << name;
        const auto times = numbers_in(
            shell(fmt::format(
                      "ffprobe -v error -select_streams v -show_entries frame=pts_time -of csv=p=0 {}", name))
                .printed);
        for (std::size_t i = 1; i < times.size(); ++i)
            EXPECT_NEAR(times[i] - times[i - 1], (count == 23 ? 5 : 1) / 24.0, 0.002) << name << i;
    }
}

TEST_F(Edits, OfATitlesLengthLeaveTheStretchesAfterIt) {
    const auto starts = [](std::int64_t cut) {
        std::vector<std::int64_t> all;
        for (const frameclerk::FilmRecord::EncodedSegment& one :
             engine::segments_of(cut + 100, 24, {0, 3, cut}))
            all.push_back(one.first - cut);
        return all;
    };
    EXPECT_THAT(starts(30), testing::ElementsAre(-30, 0, 48));
    EXPECT_THAT(starts(70), testing::ElementsAre(-70, -22, 0, 48));
}

TEST_F(Edits, AFontAPictureOrAnIncludeIsSeenThoughSizeAndDateAreTheSame) {
    ASSERT_EQ(shell("mkdir fonts; cp \"$(fc-match -f '%{file}' Inter)\" fonts/a.otf; ffmpeg -v error -f "
                    "lavfi -i color=red:8x8 -frames:v 1 red.bmp; "
                    "ffmpeg -v error -f lavfi -i color=blue:8x8 -frames:v 1 blue.bmp; cp red.bmp logo.bmp; "
                    "cp red.bmp skin.bmp")
                  .status,
              0);
    write("fonts.conf",
          "<fontconfig><dir prefix='cwd'>fonts</dir><cachedir prefix='cwd'>fc</cachedir></fontconfig>");
    write("part.osc", "LABEL new! text= 'Ag' height= 0.4;");
    write("b.osc",
          "< part.osc\nIMAGE new! file= 'logo.bmp' height= 0.3; ACTOR new! modeler= [BOX new!] material= "
          "[MATERIAL new! texture= 'skin.bmp']; SCENE new! duration= 0.1 start!;");
    const auto film = [](const char* options) {
        counts_of(fmt::format("b.osc --size 64x48 {}", options), "FONTCONFIG_FILE=$PWD/fonts.conf");
        return hash_of_file("b.mp4");
    };
    std::string before = film("");
    for (const char* change :
         {"cp blue.bmp logo.bmp", "cp blue.bmp skin.bmp", "sed s/Ag/Ox/ part.osc >t; cat t >part.osc",
          "cp \"$(fc-match -f '%{file}' Inter:black:italic)\" fonts/a.otf; rm -r fc"}) {
        ASSERT_EQ(
            shell(fmt::format("{}; touch -r red.bmp logo.bmp skin.bmp part.osc fonts/a.otf", change)).status,
            0);
        const std::string cached = film("");
        EXPECT_NE(cached, std::exchange(before, cached)) << change;
        EXPECT_EQ(cached, film("--no-cache")) << change;
    }
}

TEST_F(Edits, OfTheCameraUseCostlyGeometryFromDisk) {
    write("b.osc", R"(let turn = 0;
        ACTOR new! modeler= [DIFFERENCE new! of= map(range(8), |i| if i == 0 then [SPHERE new!] else [TORUS new! radius= 0.07 * i tube_radius= 0.02 + 0.04 * i])];
        CAMERA new! position= (1, 1, 3) azimuth: turn; SCENE new! start!;)");
    drawn_by("b.osc --size 64x48 -o a.mkv");
    const int kept = entries_on("geometry");
    EXPECT_GT(kept, 0);
    const std::string files = shell("stat -c %i cache/oscar/geometry/*/*").printed;
    EXPECT_EQ(drawn_by("b.osc --size 64x48 -D turn=40 -o warm%d.png"), 1);
    EXPECT_EQ(shell("stat -c %i cache/oscar/geometry/*/*").printed, files);
    drawn_by("b.osc --size 64x48 -D turn=40 --no-cache -o cold%d.png");
    EXPECT_EQ(hash_of_file("warm0.png"), hash_of_file("cold0.png"));
}

TEST_F(Edits, ExplainSaysWhyFramesAreDrawnAgain) {
    const auto explained = [](const std::string& options) {
        return shell("oscar a.osc --quiet --explain " + options).messages;
    };
    EXPECT_EQ(explained(""),
              "frames 0 to 143 (0.00 to 5.96 s): the cache knows no earlier run of this script\n");
    EXPECT_EQ(explained("-D title=new"), "no frame was drawn: the cache had them all\n");
    EXPECT_THAT(
        explained("-D tint=blue"),
        testing::StartsWith("frames 60 to 83 (2.50 to 3.46 s): a change in colours or materials (`die`"));
    EXPECT_THAT(explained("-D seconds=7"),
                testing::EndsWith("to 167 (6.00 to 6.96 s): the last run had no such picture there\n"));
    EXPECT_THAT(explained("-D side=32"), HasSubstr("a change in the size or the renderer's settings\n"));
    shell("rm -r cache/oscar/frames cache/oscar/stretches");
    EXPECT_THAT(explained("-D side=32"), HasSubstr("they were pruned from the cache, or damaged"));
}

TEST_F(Edits, GrowthThatChangesOldFramesIsReportedWithTheValuesToPin) {
    const std::string steps =
        dump_step(0, {"1 1 1 1 1", "2 1 2 2 2"}) + dump_step(1, {"1 1 1 1 1", "2 1 3 2 2"});
    const auto script = [](const std::string& range, const std::string& camera) {
        write("b.osc", "PARTICLES new: p file= 'run.dump' radius= 0.4 color_by= 'x' " + range +
                           "; ACTOR new: atoms modeler= p;" + camera +
                           "SCENE new! cues= [PLAY new! liaison= p] start!;");
    };
    write("run.dump", steps);
    script("", "");
    drawn_by("b.osc --size 64x48");
    write("run.dump", steps + dump_step(2, {"1 1 1 1 1", "2 1 9 2 2"}));
    const std::string told = shell("oscar b.osc --size 64x48 --quiet").messages;
    EXPECT_THAT(told, HasSubstr("the data has grown from 2 steps to 3"));
    EXPECT_THAT(told, HasSubstr("to keep the colours of `atoms`, give the modeler `color_range= (1, 3)`"));
    const std::size_t pin = told.find("position=");
    ASSERT_NE(pin, std::string::npos);
    script("color_range= (1, 3)", "CAMERA new! " + told.substr(pin, told.find('`', pin) - pin) + ";");
    EXPECT_EQ(counts_of("b.osc --size 64x48"), std::pair(1, 2));
}

TEST_F(Edits, WatchingRunsAgainWhenAScriptOrItsDataChanges) {
    write("run_1.dump", dump_step(1, {"1 1 1 1 1"}));
    write("second", dump_step(2, {"1 1 2 1 1"}));
    write("part.osc", "print('one');");
    write("b.osc",
          "< part.osc\nPARTICLES new: p file= 'run_*.dump'; ACTOR new! modeler= p; print(p.steps); TAKE new: "
          "t file= 'b.take';"
          "SCENE new! cues= [PLAY new! liaison= p] take= t start!; t steps?;");
    const Outcome outcome = shell(R"sh(
        oscar b.osc --watch --size 32x24 2>log & run=$!
        idle() { for i in $(seq 1500); do [ $(grep -c watching log) -lt $1 ] || break; sleep 0.02; done; }
        idle 1; echo "print('two');" >part.osc
        idle 2; mv second run_2.dump
        idle 3; echo "print(" >part.osc
        idle 4; echo "print('three');" >part.osc
        idle 5; sleep 0.6; kill $run; wait $run; cat log >&2)sh");
    EXPECT_EQ(outcome.printed, "one\n1\ntwo\n1\ntwo\n2\nthree\n2\n") << outcome.messages;
    EXPECT_THAT(outcome.messages, HasSubstr("part.osc:1:"));
    EXPECT_EQ(decode("b.mp4").size(), 2);
}

}  // namespace
}  // namespace oscar::test
