#include <filesystem>
#include <thread>

#include "engine/run.hpp"
#include "recorder/yuv.hpp"
#include "renderers/renderers.hpp"
#include "tests/support/sample_files.hpp"
#include "tests/support/workspace.hpp"

namespace oscar::test {
namespace {

class Film : public Workspace {
protected:
    static std::string probe(const std::string& entries) {
        return shell("ffprobe -v error -show_entries " + entries + " -of csv=p=0 film.mp4").printed;
    }
};

TEST_F(Film, AnOddSizeIsPaddedWithANoticeAndFullHdIsExact) {
    write("film.osc", "SCENE new: s background= 'teal' start!;");
    EXPECT_THAT(shell("oscar film.osc --size 853x481").messages, HasSubstr("853x481 is padded to 854x482"));
    EXPECT_EQ(probe("stream=width,height"), "854,482\n");
    EXPECT_LE(difference(rgb_at(decode("film.mp4").at(0), 853, 481), {0, 128, 128}), 3);
    EXPECT_EQ(shell("oscar film.osc --size 1920x1080 --quiet").messages, "");
    EXPECT_EQ(probe("stream=width,height"), "1920,1080\n");
}

TEST_F(Film, IsConstantRateH264WithItsIndexAtTheFront) {
    write("film.osc", "SCENE new: s duration= 1 start!;");
    ASSERT_EQ(shell("oscar film.osc --size 64x48").status, 0);
    EXPECT_EQ(probe("stream=codec_name,pix_fmt,r_frame_rate,avg_frame_rate,duration"),
              "h264,yuv420p,24/1,24/1,1.000000\n");
    const std::string bytes = read_file("film.mp4");
    EXPECT_LT(bytes.find("moov"), bytes.find("mdat"));
    EXPECT_NE(bytes.find("crf=18.0"), std::string::npos);
    ASSERT_EQ(shell("oscar film.osc --size 64x48 --fps 29.97").status, 0);
    EXPECT_EQ(probe("stream=r_frame_rate,avg_frame_rate,nb_frames"), "30000/1001,30000/1001,30\n");
}

TEST_F(Film, IsLimitedRangeBt709AndFlatColoursSurvive) {
    write("film.osc",
          "for c in ('red', 'lime', 'blue', 'black', 'white', '#c86432') { SCENE new! background= c "
          "duration= 0.25 start!; }");
    ASSERT_EQ(shell("oscar film.osc --size 64x48").status, 0);
    EXPECT_EQ(probe("stream=color_range,color_space,color_transfer,color_primaries"),
              "tv,bt709,bt709,bt709\n");
    const std::vector<Rgb> colors{{255, 0, 0}, {0, 255, 0},     {0, 0, 255},
                                  {0, 0, 0},   {255, 255, 255}, {200, 100, 50}};
    const std::vector<Image> frames = decode("film.mp4");
    ASSERT_EQ(frames.size(), 36U);
    for (std::size_t i = 0; i < frames.size(); ++i)
        EXPECT_LE(difference(rgb_at(frames[i], 32, 24), colors[i / 6]), 3) << i;
}

TEST(Yuv, HoldsTheLevelsThatBt709Gives) {
    constexpr int pixels = 70 * 46;
    Image picture({70, 46});
    for (std::size_t i = 0; i < picture.pixels.size(); ++i)
        picture.pixels[i] = i < 1000 ? i / 8 % 2 * 255 : i * i * 2654435761U >> 13U;
    std::vector<std::uint8_t> planes(pixels * 3 / 2);
    recorder::convert_to_yuv420(picture,
                                std::array{planes.data(), &planes[pixels], &planes[pixels * 5 / 4]}.data(),
                                std::array{70, 35, 35}.data());
    const auto color_at = [&](int x, int y) {
        return Vec3(picture.pixel(x, y)[0], picture.pixel(x, y)[1], picture.pixel(x, y)[2]) / 255.0;
    };
    const Vec3 luma(0.2126, 0.7152, 0.0722);
    for (int i = 0; i < pixels; ++i)
        ASSERT_NEAR(planes[i], 16 + 219 * glm::dot(luma, color_at(i % 70, i / 70)), 0.51) << i;
    for (int i = 0; i < pixels / 4; ++i) {
        Vec3 mean(0);
        for (int j = 0; j < 4; ++j) mean += color_at(i % 35 * 2 + j % 2, i / 35 * 2 + j / 2) / 4.0;
        ASSERT_NEAR(planes[pixels + i], 128 + 224 * (mean.b - glm::dot(luma, mean)) / 1.8556, 0.51) << i;
        ASSERT_NEAR(planes[pixels * 5 / 4 + i], 128 + 224 * (mean.r - glm::dot(luma, mean)) / 1.5748, 0.51)
            << i;
    }
}

TEST_F(Film, AStillReadsNoOtherStepsIfItsCameraAndColoursNeedNone) {
    write("run.dump", dump_step(0, {"1 1 5 5 5", "2 1 4 4 4"}) + dump_step(1, {"1 1 5 damaged 5"}) +
                          dump_step(2, {"1 1 5 5 5"}) + dump_step(3, {"1 1 6 5 5"}));
    const std::string cast =
        "PARTICLES new: p file= run.dump color_by= nil radius= 1; ACTOR new: a modeler= p;";
    const std::string scene = "SCENE new: s cues= [PLAY new! liaison= p duration= 1] start!;";
    write("placed.osc", cast + "CAMERA new! position= (5, 5, 20) focal_point= (5, 5, 5);" + scene);
    write("framed.osc", cast + scene);
    EXPECT_EQ(shell("oscar still placed.osc --at 0.95 --size 32x24 --quiet").messages, "");
    EXPECT_THAT(shell("oscar still framed.osc --at 0.95 --size 32x24 --quiet").messages,
                HasSubstr("damaged"));
}

TEST_F(Film, HasThePlannedFramesAndShowsTheFirstAndLastStep) {
    write("run.dump", dump_step(0, {"1 1 5 5 5"}) + dump_step(1, {"1 2 5 5 5"}) +
                          dump_step(2, {"1 2 5 5 5"}) + dump_step(3, {"1 3 5 5 5"}));
    write("film.osc",
          "let seconds = 1; PARTICLES new: p file= run.dump interpolate= false color_map= ('red', 'lime', "
          "'blue'); ACTOR new: a modeler= p;"
          "SCENE new: s cues= [PLAY new! liaison= p duration= seconds] start!;");
    for (const auto& [seconds, count] : {std::pair("0.0833", 2U), {"0.5", 12U}, {"1.375", 33U}}) {
        ASSERT_EQ(shell(std::string("oscar film.osc --size 64x48 -D seconds=") + seconds).status, 0);
        const std::vector<Image> frames = decode("film.mp4");
        ASSERT_EQ(frames.size(), count);
        EXPECT_LE(difference(rgb_at(frames.front(), 32, 24), {255, 0, 0}), 40);
        EXPECT_LE(difference(rgb_at(frames.back(), 32, 24), {0, 0, 255}), 40);
    }
}

TEST_F(Film, FiftyFramesOverAHundredLeaveExactlyTheNewFifty) {
    write("film.osc",
          "let n = 100; let c = 'red'; SCENE new: s fps= 10 duration= n / 10 background= c start!;");
    write("frames/notes.txt", "mine");
    ASSERT_EQ(shell("oscar film.osc --size 9x7 -o frames/%05d.png").status, 0);
    EXPECT_EQ(shell("ls -A frames | wc -l").printed, "101\n");
    ASSERT_EQ(shell("oscar film.osc --size 9x7 -o frames/%05d.png -D n=50 -D c=blue").status, 0);
    EXPECT_EQ(shell("ls -A frames | sed -n '1p;50,$p'").printed, "00000.png\n00049.png\nnotes.txt\n");
    const std::vector<Image> frames = decode("frames/%05d.png");
    ASSERT_EQ(frames.size(), 50U);
    for (const Image& frame : frames) EXPECT_EQ(rgb_at(frame, 8, 6), (Rgb{0, 0, 255}));
}

TEST_F(Film, BothRenderersWorkWithNoDisplayAndNoRoot) {
    write(
        "film.osc",
        "ACTOR new: a modeler= [BOX new!] color= 'red'; SCENE new: s cues= [ORBIT new! duration= 1] start!;");
    // Root steps down to nobody, who needs a copy of the program that it may run.
    const std::string user =
        "chmod 777 . && cp -r \"$(command -v oscar)\" \"$(dirname \"$(command -v oscar)\")/lib\" . && "
        "$([ $(id -u) = 0 ] && echo setpriv --reuid=65534 --regid=65534 --clear-groups) env -u DISPLAY "
        "HOME=$PWD ";
    for (const std::string renderer : {"raytracer", "vtk"}) {
        const Outcome outcome =
            shell(user + "ASAN_OPTIONS=detect_leaks=0 ./oscar film.osc --quiet --size 64x48 -o " + renderer +
                  ".mp4 --renderer " + renderer);
        ASSERT_EQ(outcome.status, 0) << outcome.messages;
        EXPECT_EQ(outcome.messages, renderer == "vtk" ? vtk_note : "");
        const Rgb middle = rgb_at(decode(renderer + ".mp4").at(0), 32, 24);
        EXPECT_GT(middle[0], middle[1] + 100);
    }
}

TEST_F(Film, AFailedRunLeavesTheEarlierFilmAndNothingElse) {
    const std::string good = dump_step(0, {"1 1 1 1 1"}, "id q x y z");
    write("bad.dump", good + dump_step(1, {"1 1 1 oops 1"}, "id q x y z"));
    const std::vector<std::pair<std::string, std::string>> cases{
        {"ACTOR new: a position= (1, 2;", "film.osc:1:29: error"},
        {"ACTOR new: a spin!;", "film.osc:1:14: error"},
        {"ACTOR new: a opacity= 'half';", "film.osc:1:14: error"},
        {"PARTICLES new: p file= 'gone.dump';", "film.osc:1:18: error"},
        // This damage is met only once frames are being written.
        {"PARTICLES new: p file= 'bad.dump'; ACTOR new: a modeler= p; CAMERA new: c position= (9, 9, 9);"
         "SCENE new: s cues= [PLAY new! liaison= p start= 1] start!;",
         "bad.dump:20:7: error"}};
    write("film.mp4", "earlier");
    for (const auto& [script, place] : cases) {
        write("film.osc", script);
        const Outcome outcome = shell("oscar film.osc --size 64x48 --no-cache -o film.mp4");
        EXPECT_EQ(outcome.status, 1);
        EXPECT_THAT(outcome.messages, testing::StartsWith(place));
        EXPECT_EQ(shell("cat film.mp4; ls -A").printed, "earlier.messages\nbad.dump\nfilm.mp4\nfilm.osc\n");
    }
}

TEST_F(Film, AFailedRunLetsGoOfTheFramesUnderWay) {
    struct SlowToFail final : recorder::Recorder {
        void record(const Image& /*frame*/) override {
            std::this_thread::sleep_for(std::chrono::milliseconds(100));  // for the next frames to queue up
            throw Error("the disk is full");
        }
        void finish() override {}
    } recorder;
    std::ostringstream printed;
    Notices notices;
    Output output(printed);
    engine::Run run(output, notices);
    engine::FramePipeline pipeline(run.geometry(), notices, "");
    const auto picture = std::make_shared<std::optional<Image>>(Image({8, 8}));
    const engine::FrameOf frame_of = [&](std::int64_t) {
        return Composition{.size = {8, 8}, .layers = {{.panes = {{.picture = picture}}}}};
    };
    EXPECT_THROW(pipeline.record(10, frame_of, recorder), Error);
    EXPECT_EQ(picture.use_count(), 1);
}

TEST_F(Film, AnUnwritableOutputIsNamed) {
    write("film.osc", "FLOOR new!; SCENE new: s start!;");
    write("earlier.mp4", "earlier");
    std::filesystem::create_directory("folder.mp4");
    for (const std::string output : {"earlier.mp4/film.mp4", "folder.mp4", "earlier.mp4/%d.png"}) {
        const Outcome outcome = shell("oscar film.osc -o " + output);
        EXPECT_EQ(outcome.status, 1);
        EXPECT_THAT(outcome.messages, testing::MatchesRegex(output.substr(0, 10) + ".*: error: cannot .*"));
    }
    // A limit on the size of files stands in for a disk that fills.
    const Outcome full = shell("trap '' XFSZ; ulimit -f 3; oscar film.osc --no-cache -o earlier.mp4");
    EXPECT_EQ(full.status, 1);
    EXPECT_THAT(full.messages, testing::StartsWith("earlier.mp4: error: cannot write"));
    EXPECT_EQ(read_file("earlier.mp4"), "earlier");
}

TEST_F(Film, AnInterruptedRunLeavesNoDraft) {
    write("film.osc",
          "ACTOR new: a modeler= [BOX new!]; SCENE new: s cues= [ORBIT new! duration= 300] start!;");
    const Outcome outcome = shell(
        "oscar film.osc --no-cache & while kill -0 $! && ! ls -A | grep -q part; do sleep 0.05; done; kill "
        "$!; wait $!; echo $?; ls -A");
    EXPECT_EQ(outcome.printed, "143\n.messages\nfilm.osc\n");
}

}  // namespace
}  // namespace oscar::test
