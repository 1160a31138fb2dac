// An editor's layers, against FFmpeg's overlay filter and the arithmetic of compositing.

#include <fmt/core.h>

#include "base/file.hpp"
#include "tests/support/rendering.hpp"

namespace oscar::test {
namespace {

class Compositing : public Workspace {
protected:
    std::vector<Image> edit(const std::string& cues, const std::string& before = "") const {
        const Outcome outcome = shoot(cards + before + "EDITOR new: e fps= 4 cues= " + cues + " start!;");
        EXPECT_EQ(outcome.messages, "") << cues;
        return outcome.frames;
    }

    static void ffmpeg(const std::string& arguments) {
        ASSERT_EQ(shell("ffmpeg -v error -y " + arguments).messages, "");
    }
    static void make_video() { ffmpeg("-f lavfi -i testsrc=s=96x64:d=2:r=4 -pix_fmt bgr0 -c:v ffv1 v.mkv"); }

    static int worst_difference(const Image& a, const Image& b) {
        int worst = 0;
        for (std::size_t i = 0; i < a.pixels.size(); ++i)
            worst = std::max(worst, std::abs(a.pixels[i] - b.pixels.at(i)));
        return worst;
    }

    static Rgb left_of(const Image& image) { return rgb_at(image, 10, 32); }
    static Rgb right_of(const Image& image) { return rgb_at(image, 86, 32); }

    const std::string cards =
        "function card(color) { return [TITLE new! background= color duration= 1]; }"
        "function half(color, left) { return [card(color) area= (left, 0, 0.5, 1)]; }"
        "function ground() { return [card('lime') duration= 2]; }";
    const std::string ball =
        "FLOOR new! shadows_only= true position.y= -0.5;"
        "ACTOR new! modeler= [SPHERE new!] color= 'white' opacity= 0.8 position.x~ s.time - 1;"
        "CAMERA new! position= (0, 1, 5); SCENE new: s duration= 2 fps= 4 background= 'transparent';";
};

TEST_F(Compositing, ASceneOverAVideoIsWhatFFmpegsOverlayMakes) {
    make_video();
    write("alone.osc", ball + "s start!;");
    ASSERT_EQ(shell("oscar alone.osc --quiet --size 96x64 -o ball.mkv").messages, "");
    for (const double opacity : {1.0, 0.4}) {
        ffmpeg(
            fmt::format("-i v.mkv -i ball.mkv -filter_complex '[1]format=rgba,colorchannelmixer=aa={}[top];"
                        "[0][top]overlay=format=rgb' -pix_fmt bgr0 -c:v ffv1 truth.mkv",
                        opacity));
        const std::vector<Image> truth = decode("truth.mkv");
        const std::vector<Image> frames = edit(
            fmt::format("([CLIP new! file= 'v.mkv'], [CLIP new! scene= s start= 0 opacity= {}])", opacity),
            ball);
        ASSERT_EQ(frames.size(), 8);
        for (std::size_t i = 0; i < frames.size(); ++i)
            EXPECT_LE(worst_difference(frames[i], truth.at(i)), 2);
        EXPECT_GT(worst_difference(frames[3], decode("v.mkv")[3]), 50);
    }
}

TEST_F(Compositing, ALogoSlidesInFromOutsideAsFFmpegMovesIt) {
    make_video();
    ffmpeg(
        "-f lavfi -i 'rgbtestsrc=s=24x16,format=rgba,geq=r=r(X\\,Y):g=g(X\\,Y):b=200:a=X*9+Y*2' -frames 1 "
        "a.png");
    ffmpeg(
        "-i v.mkv -i a.png -filter_complex 'overlay=x=48*t-12:y=40-32*t:format=rgb' -pix_fmt bgr0 -c:v ffv1 "
        "t.mkv");
    const std::vector<Image> truth = decode("t.mkv");
    const std::string cues = "([CLIP new! file= 'v.mkv'], logo";
    const std::string logo = "CLIP new: logo file= 'a.png' start= 0 duration= 2 ";
    for (const std::vector<Image>& frames :
         {edit(cues + ")", logo + "area~ (e.time / 2 - 0.125, 0.625 - e.time / 2, 0.25, 0.25);"),
          edit(cues + ", slide)",
               logo + "area= (-0.125, 0.625, 0.25, 0.25); MOVE new: slide target= logo "
                      "slot= 'area' to= (0.875, -0.375, 0.25, 0.25) duration= 2 ease= 'linear';")}) {
        for (std::size_t i = 0; i < truth.size(); ++i)
            EXPECT_LE(worst_difference(frames.at(i), truth[i]), 1) << i;
    }
}

TEST_F(Compositing, WordsOnNothingLeaveNoDarkFringeAndSuitWhatIsUnderThem) {
    const std::string words = "[card('transparent') start= 0 text= 'Wow' height= 0.4";
    EXPECT_EQ(Patch(edit("(card('white'), " + words + " color= 'white'])")[0], white, 1).count, 96 * 64);
    for (const auto& [video, ink] : {std::pair("black", white), {"white", black}}) {
        ffmpeg(fmt::format("-f lavfi -i color={}:s=96x64:d=1:r=4 v.mp4", video));
        const Image frame = edit("([CLIP new! file= 'v.mp4'], " + words + "])")[1];
        EXPECT_GT(Patch(frame, ink, 60).count, 100);
        EXPECT_GT(difference(rgb_at(frame, 0, 0), ink), 250);
    }
}

TEST_F(Compositing, ASmallAreaShowsWhatIsUnderItOrElseItsOwnBackground) {
    const Image over = edit("(ground(), [half('red', 0) start= 0])")[0];
    EXPECT_EQ(left_of(over), red);
    EXPECT_EQ(right_of(over), lime);
    EXPECT_EQ(right_of(edit("half('red', 0)")[0]), red);
    EXPECT_EQ(right_of(edit("(card('blue'), [half('red', 0) dissolve= 0.5])")[4]), red);
}

TEST_F(Compositing, TheLaterListedIsOnTopButNothingBeginsHidden) {
    // A logo for the whole film stays over each clip.
    const std::vector<Image> logo =
        edit("(card('red'), card('blue'), [half('lime', 0) start= 0 duration= 2])");
    EXPECT_EQ(left_of(logo[5]), lime);
    EXPECT_EQ(right_of(logo[5]), blue);
    const std::vector<Image> cutaway = edit("([card('red') start= 0.5], [ground() start= 0])");
    EXPECT_EQ(middle_of(cutaway[3]), red);
    EXPECT_EQ(middle_of(cutaway[7]), lime);
}

TEST_F(Compositing, AnAreaThatWasNeverSetMovesFromTheWholePicture) {
    const std::vector<Image> frames =
        edit("(ground(), top, [MOVE new! target= top slot= 'area' to= (0, 0, 0.2, 1)])",
             "TITLE new: top background= 'red' start= 0 duration= 2;");
    // Half-way, it is 0.6 of the 96 pixels wide.
    EXPECT_EQ(rgb_at(frames.at(2), 55, 32), red);
    EXPECT_EQ(rgb_at(frames.at(2), 60, 32), lime);
}

TEST_F(Compositing, OpacityIsAnimatedAndAFadeShowsWhatIsUnder) {
    const auto reds = [](const std::vector<Image>& frames) {
        std::vector<int> found;
        for (std::size_t i = 0; i < 4; ++i) {
            found.push_back(left_of(frames[i])[0]);
            EXPECT_EQ(left_of(frames[i])[1], 255 - found.back());
            EXPECT_EQ(right_of(frames[i]), lime);
        }
        return found;
    };
    const std::vector<int> rising{0, 64, 128, 191};
    const std::string top = "TITLE new: top background= 'red' area= (0, 0, 0.5, 1) start= 0 duration= 1";
    EXPECT_EQ(reds(edit("(ground(), top)", top + " fade_in= 1;")), rising);
    EXPECT_EQ(reds(edit("(ground(), top)", top + " opacity~ e.time;")), rising);
    EXPECT_EQ(reds(edit("(ground(), top, [KEYFRAMES new! target= top slot= 'opacity' interpolation= 'linear' "
                        "key: (0, 0) key: (1, 1)])",
                        top + ";")),
              rising);
}

TEST_F(Compositing, ALayerDissolvesOrWipesIntoTheNextWithoutThinning) {
    const std::string first = "(ground(), [half('red', 0) start= 0], ";
    const Image mixed = edit(first + "[half('blue', 0) dissolve= 0.25])")[3];
    EXPECT_EQ(left_of(mixed), (Rgb{127, 0, 128}));
    EXPECT_EQ(right_of(mixed), lime);
    const Image apart = edit(first + "[half('blue', 0.5) dissolve= 0.25])")[3];
    EXPECT_EQ(left_of(apart), (Rgb{127, 128, 0}));
    EXPECT_EQ(right_of(apart), (Rgb{0, 127, 128}));
    const Image wiped = edit(first + "[half('blue', 0.5) wipe= 0.25])")[3];
    EXPECT_EQ(left_of(wiped), lime);
    EXPECT_EQ(right_of(wiped), lime);
}

TEST_F(Compositing, PanelsAndInsetsShowWhatIsUnderTheirTransparentParts) {
    const Image panels =
        edit("(ground(), [PANELS new! start= 0 clips= (card('red'), card('transparent'))])")[0];
    EXPECT_EQ(left_of(panels), red);
    EXPECT_EQ(right_of(panels), lime);
    EXPECT_EQ(
        left_of(edit("(ground(), [PANELS new! start= 0 opacity= 0.5 clips= (card('red'), card('red'))])")[0]),
        (Rgb{128, 127, 0}));
    EXPECT_EQ(Patch(edit("(ground(), [card('transparent') inset= 'top_left'])")[0], lime, 0).count, 96 * 64);
}

TEST_F(Compositing, TheEditorsOverlaysAreDrawnOnceOverAllLayers) {
    const std::string label =
        "LABEL new: note text= 'I' height= 0.5 color= 'red' opacity= 0.5 corner= 'center';";
    EXPECT_TRUE(edit("(card('blue'), [half('blue', 0) start= 0]) cast= note", label)[0] ==
                edit("card('blue') cast= note", label)[0]);
}

TEST_F(Compositing, AFilmIsTransparentOnlyWhereNothingIsUnderIt) {
    const auto alphas = [&](const std::string& cues) {
        write("a.osc", cards + "EDITOR new! fps= 4 cues= " + cues + " start!;");
        EXPECT_EQ(shell("oscar a.osc --quiet --size 96x64 -o a.mkv").messages, "");
        const Image frame = decode("a.mkv").at(1);
        return std::pair<int, int>(frame.pixel(10, 32)[3], frame.pixel(86, 32)[3]);
    };
    EXPECT_EQ(alphas("([card('transparent') fade_in= 1], [half('red', 0) start= 0 fade_in= 0.5])"),
              std::pair(128, 0));
    EXPECT_EQ(left_of(decode("a.mkv").at(1)), red);
    EXPECT_EQ(alphas("half('red', 0) background= 'transparent'"), std::pair(255, 0));
    EXPECT_EQ(alphas("(card('red'), [card('transparent') start= 0])"), std::pair(255, 255));
    EXPECT_THAT(shell("ffprobe -v error -show_entries stream=pix_fmt a.mkv").printed, Not(HasSubstr("bgra")));
}

TEST_F(Compositing, TheSoundOfAClipUnderAnotherGoesOn) {
    ffmpeg("-f lavfi -i testsrc=s=96x64:d=2:r=4 -f lavfi -i sine=d=2 -c:v ffv1 -c:a flac v.mkv");
    const auto sound = [&](const std::string& more) {
        write("a.osc", cards + "EDITOR new! fps= 4 cues= ([CLIP new! file= 'v.mkv']," + more + ") start!;");
        return shell("oscar a.osc --quiet --size 96x64 -o a.mkv && ffmpeg -v error -i a.mkv -f s16le -")
            .printed;
    };
    const std::string alone = sound("");
    EXPECT_GT(std::ranges::count_if(alone, [](char byte) { return byte != 0; }), 300'000);
    EXPECT_TRUE(sound("[card('red') start= 0.5]") == alone);
}

TEST_F(Compositing, AStillSceneThatSlidesIsDrawnOnce) {
    const Outcome outcome = shoot(cards +
                                  "ACTOR new! modeler= [BOX new!]; SCENE new: s duration= 2;"
                                  "EDITOR new: e fps= 8 cues= (ground(), [CLIP new! scene= s start= 0 "
                                  "area~ (e.time / 3.1 - 0.1, e.time / 7, 0.37, 0.41)]) start!;");
    EXPECT_EQ(outcome.counts.rendered, 1);
    EXPECT_EQ(Patch(outcome.frames.at(9), lime, 0).count, Patch(outcome.frames.at(14), lime, 0).count);
}

TEST_F(Compositing, FootageHasTheColoursThatFFmpegGivesIt) {
    for (const char* tags : {"out_color_matrix=bt709:out_range=tv -colorspace bt709 -color_range tv",
                             "out_color_matrix=bt601:out_range=pc -colorspace smpte170m -color_range pc"}) {
        ffmpeg(
            fmt::format("-f lavfi -i testsrc2=s=96x64:d=1:r=4 -vf gblur=1,format=rgb24,scale={} "
                        "-pix_fmt yuv420p -c:v ffv1 v.mkv",
                        tags));
        ffmpeg("-i v.mkv -sws_flags bicubic+accurate_rnd+full_chroma_int -pix_fmt bgr0 -c:v ffv1 truth.mkv");
        const Image frame = edit("[CLIP new! file= 'v.mkv']").at(2);
        EXPECT_LT(mean_difference(frame, decode("truth.mkv").at(2)), 0.8) << tags;
        EXPECT_LE(worst_difference(frame, decode("truth.mkv").at(2)), 5) << tags;
    }
}

TEST_F(Compositing, OneVideoShowsTwoMomentsAtOnce) {
    make_video();
    const std::vector<Image> video = decode("v.mkv");
    const std::vector<Image> frames =
        edit("([CLIP new! file= 'v.mkv'], [CLIP new! file= 'v.mkv' from= 1 start= 0 area= (0.5, 0, 1, 1)])");
    for (int i = 0; i < 4; ++i) {
        EXPECT_EQ(rgb_at(frames[i], 20, 52), rgb_at(video[i], 20, 52));
        EXPECT_EQ(rgb_at(frames[i], 68, 52), rgb_at(video[i + 4], 20, 52));
    }
}

TEST_F(Compositing, AnAreaThatIsNeverSeenOrMakesNoSenseIsPointedOut) {
    const auto said = [&](const std::string& area) {
        return shoot("EDITOR new! cues= [TITLE new! duration= 0.1 area= " + area + "] start!;").messages;
    };
    EXPECT_THAT(said("(2, 0, 1, 1)"), HasSubstr("none of it lies in the picture"));
    EXPECT_THAT(said("(0, 0, 0, 0)"), HasSubstr("none of it lies in the picture"));
    EXPECT_THAT(said("(0, 0, 1)"), HasSubstr("must be (left, top, width, height)"));
    EXPECT_THAT(said("(0, 0, 320, 180)"), HasSubstr("error"));
}

}  // namespace
}  // namespace oscar::test
