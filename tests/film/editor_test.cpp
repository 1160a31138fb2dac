#include <fmt/core.h>

#include <set>

#include "base/file.hpp"
#include "tests/support/pictures.hpp"

namespace oscar::test {
namespace {

class Editor : public Workspace {
protected:
    std::vector<Image> edit(const std::string& messages, const std::string& before = "") const {
        const Outcome outcome = shoot(before + "EDITOR new: e fps= 4 " + messages + " start!;");
        EXPECT_EQ(outcome.messages, "");
        return outcome.frames;
    }

    /// Where the ball is in each frame. It goes from 0 to 8 in 2 s.
    std::vector<double> places(const std::string& clip) const {
        std::vector<double> found;
        for (const Image& frame : edit("cues= [CLIP new! scene= s " + clip + "]", ball))
            found.push_back(std::round((Patch(frame, red, 110).middle().x - 16) / 4) / 2);
        return found;
    }

    const std::string ball =
        "ACTOR new: a modeler= [BOX new!] color= 'red' position.x~ 4 * s.time; CAMERA new: eye position= (4, "
        "0, 4) focal_point= (4, 0, 0) view_angle= 90 orthographic= true;"
        "SCENE new: s duration= 2 fps= 4 background= 'white';";
    const std::string cards =
        "TITLE new: r background= 'red' duration= 1; TITLE new: b background= 'blue' duration= 1;";
};

TEST_F(Editor, ClipsTakePartsAtAnySpeedHeldReversedAndAgain) {
    using Places = std::vector<double>;
    EXPECT_EQ(places("from= 0.5 to= 1.25"), (Places{2, 3, 4}));
    EXPECT_EQ(places("speed= 2"), (Places{0, 2, 4, 6}));
    EXPECT_EQ(places("to= 0.5 speed= 0.5"), (Places{0, 0.5, 1, 1.5}));
    EXPECT_EQ(places("to= 0.5 duration= 1"), (Places{0, 0.5, 1, 1.5}));
    EXPECT_EQ(places("to= 0.75 reverse= true hold= 0.5"), (Places{2, 1, 0, 0, 0}));
    EXPECT_EQ(places("from= 0.75 speed= -1"), (Places{2, 1, 0}));
    EXPECT_EQ(places("from= 1.5 repeat= 2"), (Places{6, 7, 6, 7}));
    EXPECT_EQ(places("from= 1 speed= 0 duration= 0.5"), (Places{4, 4}));
}

TEST_F(Editor, AQuarterSpeedClipHasFramesThatAllDiffer) {
    write("a.osc", ball + "EDITOR new! cues= [CLIP new! scene= s speed= 0.25] start!;");
    EXPECT_EQ(shell("oscar a.osc --quiet --size 96x64 -o a.mkv").messages, "");
    std::set<std::vector<std::uint8_t>> different;
    for (const Image& frame : decode("a.mkv")) different.insert(frame.pixels);
    EXPECT_EQ(different.size(), 32);
}

TEST_F(Editor, ChangingWordsOrLengtheningTheTitleDrawsNoPicture) {
    const auto drawn = [&](const std::string& words, double length) {
        write("a.osc",
              ball + fmt::format("LABEL new! text= '{0}'; EDITOR new! fps= 24 cues= ([TITLE new! text= '{0}' "
                                 "duration= {1}], [CLIP new! scene= s speed= 0.7 dissolve= 0.3]) start!;",
                                 words, length));
        EXPECT_EQ(shell("oscar a.osc --quiet --size 96x64 --stats stats.json").messages, "");
        const std::vector<double> numbers = numbers_in(read_file("stats.json"));
        return std::vector(numbers.begin(), numbers.begin() + 3);
    };
    EXPECT_EQ(drawn("one", 1), (std::vector<double>{86, 69, 0}));
    EXPECT_EQ(drawn("two", 1), (std::vector<double>{86, 0, 69}));
    EXPECT_EQ(drawn("two", 2.31), (std::vector<double>{118, 0, 69}));
}

TEST_F(Editor, CutsDissolvesFadesAndWipes) {
    const auto colors = [&](const std::string& messages) {
        const std::vector<Image> frames = edit("cues= (r, b)", cards + messages);
        std::vector<Rgb> all(frames.size());
        std::ranges::transform(frames, all.begin(), middle_of);
        return all;
    };
    EXPECT_EQ(colors(""), (std::vector{red, red, red, red, blue, blue, blue, blue}));
    EXPECT_EQ(colors("b dissolve= 0.5;"), (std::vector{red, red, {170, 0, 85}, {85, 0, 170}, blue, blue}));
    EXPECT_EQ(colors("r fade_in= 0.5; b fade_out= 0.5 delay= 0.25;"),
              (std::vector{black, {128, 0, 0}, red, red, black, blue, blue, {0, 0, 128}, black}));
    EXPECT_EQ(colors("b start= 0; r after: b;").at(0), blue);
    const Image halfway = edit("cues= (r, b)", cards + "b wipe= 0.25 wipe_from= 'right';").at(3);
    EXPECT_NEAR(Patch(halfway, blue).x.low, 48, 1);
    EXPECT_EQ(Patch(halfway, blue).x.high, 96);
}

TEST_F(Editor, PanelsAndInsetsShowSeveralScenesAndCameras) {
    const Image both = edit(
                           "cues= [PANELS new! gap= 0 clips= (r, b, [TITLE new! background= 'lime' inset= "
                           "'bottom_right' inset_size= 0.25])]",
                           cards)
                           .at(0);
    EXPECT_EQ(Patch(both, red).size(), Vec2(48, 64));
    EXPECT_EQ(Patch(both, blue).x.low, 48);
    EXPECT_EQ(Patch(both, lime).size(), Vec2(24, 16));
    const Image views =
        edit(
            "cues= [PANELS new! clips= ([CLIP new! scene= s from= 1 camera= eye], [CLIP new! scene= s from= "
            "1 camera= other])]",
            ball +
                "ACTOR new! modeler= [BOX new!] color= 'blue' position= (4, 0, -3); CAMERA new: other frame: "
                "a from: 'back' orthographic= true pan: (-4, 0) dolly: 0.1;")
            .at(0);
    EXPECT_LT(Patch(views, red, 110).x.high, 48);
    EXPECT_GT(Patch(views, blue, 110).x.low, 48);
}

TEST_F(Editor, EachSceneStartsFromTheStateAtItsStartUnlessItContinues) {
    const std::string scenes =
        "! echo once >> ran\nlet n = 0; print('begin'); ACTOR new: a modeler= [BOX new!];"
        "function take(name) { return [SCENE new! duration= 1 cues= [MOVE new! target= a slot= 'position.x' "
        "to= 1] start_actions= { n = n + 1; print(name, n, a.position.x); }]; }"
        "let one = take('one'); let two = take('two'); let three = [take('three') continues= one];";
    stresses_collector = true;
    const Outcome outcome =
        shoot(scenes + "EDITOR new! fps= 2 cues= map((one, two, three), |s| [CLIP new! scene= s]) start!;");
    EXPECT_EQ(outcome.messages, "");
    EXPECT_EQ(outcome.printed, "begin\ntwo 1 0\none 1 0\nthree 2 1\n");
    EXPECT_EQ(outcome.frames.size(), 6);
    EXPECT_EQ(outcome.frames.at(1), outcome.frames.at(3));
    EXPECT_EQ(read_file("ran"), "once\n");
}

TEST_F(Editor, WorksAtThePromptAndInACheck) {
    write("a.osc",
          "ACTOR new: a modeler= [BOX new!];\nSCENE new: one duration= 1 end_actions= { a color= 'red'; "
          "};\nSCENE new: two duration= 1;\n"
          "EDITOR new: e fps= 1 cues= ([CLIP new! scene= one], [CLIP new! scene= two]) start!;\n");
    EXPECT_EQ(shell("oscar check a.osc --quiet").messages, "");
    EXPECT_EQ(shell("(cat a.osc; echo '.film f/%d.png') | oscar --quiet --size 48x32").messages, "");
    const std::vector<Image> frames = decode("f/%d.png");
    ASSERT_EQ(frames.size(), 2);
    EXPECT_EQ(frames[0], frames[1]);
}

TEST_F(Editor, TicksItsCuesRecordsAndShowsOverlaysTheClipsTime) {
    write("t.csv", "time,v\n0,0\n10,1\n");
    EXPECT_EQ(
        printed(
            ball +
            "TABLE new: t file= 't.csv'; s cues= [PLAY new! liaison= t speed= 4]; RECORDER new: r;"
            "EDITOR new: e recorders= r cues= ([TITLE new! duration= 0.5], [CLIP new! scene= s from= 1 to= "
            "1.25 speed= 0.5 tick_actions= { print(e.time, s.time, t.time); }]) start!; print(r.frames);"),
        "0.5 1 4\n0.75 1.125 4.5\n4");
}

TEST_F(Editor, VideosPlaySeekAndFollowALiaison) {
    shell(
        "ffmpeg -v error -f lavfi -i \"color=s=48x32:r=10:d=3,format=rgb24,geq=r=8*N:g=0:b=0\" -c:v "
        "libx264rgb -crf 0 -g 7 v.mkv");
    const auto numbers = [&](const std::string& cues, const std::string& before = "") {
        std::vector<int> found;
        for (const Image& frame : edit("cues= " + cues, before))
            found.push_back((rgb_at(frame, 70, 32)[0] + 4) / 8);
        return found;
    };
    EXPECT_EQ(numbers("[CLIP new! file= 'v.mkv' from= 1 to= 2]"), (std::vector{10, 12, 15, 17}));
    EXPECT_EQ(numbers("[CLIP new! file= 'v.mkv' speed= -3]"), (std::vector{22, 15, 7, 0}));
    write("t.csv", "time,v\n0,0\n100,1\n");
    EXPECT_EQ(
        numbers("[PANELS new! clips= ([CLIP new! scene= s to= 1], [CLIP new! file= 'v.mkv' follows= t "
                "time_scale= 0.1 time_offset= 0.5])]",
                ball + "TABLE new: t file= 't.csv'; s cues= [PLAY new! liaison= t speed= 16 duration= 2];"),
        (std::vector{5, 9, 13, 17}));
}

TEST_F(Editor, CreditsRollAndASheetShowsItAll) {
    write("a.osc", cards +
                       "EDITOR new! fps= 4 cues= (r, b, [CREDITS new! text= (('role', 'name'),) color= "
                       "'lime' height= 0.2 duration= 2]) start!;");
    shell("oscar a.osc -o a.mkv --size 320x180 && oscar still a.osc --sheet");
    const std::vector<Image> frames = decode("a.mkv");
    EXPECT_NEAR(Patch(frames.at(10), lime).y.low - Patch(frames.at(11), lime).y.low,
                Patch(frames.at(12), lime).y.low - Patch(frames.at(13), lime).y.low, 1.5);
    EXPECT_GT(Patch(frames.at(10), lime).y.low, Patch(frames.at(13), lime).y.low + 60);
    const Image sheet = decode("a.png").at(0);
    EXPECT_EQ(Patch(sheet, red, 0).count, 3 * 480 * 270);
    EXPECT_EQ(Patch(sheet, blue, 0).count, 3 * 480 * 270);
}

TEST_F(Editor, NeverReplacesItsSourceAndShapesAnInsetLikeIt) {
    shell("ffmpeg -v error -f lavfi -i color=blue:s=32x64:d=1 a.mp4");
    const std::string video = read_file("a.mp4");
    write("a.osc", "EDITOR new! cues= [CLIP new! file= 'a.mp4'] start!;");
    EXPECT_THAT(shell("oscar a.osc -o a.mp4").messages,
                HasSubstr("a.mp4: error: the film is made from this file"));
    EXPECT_EQ(read_file("a.mp4"), video);
    const Image frame = edit("cues= (r, [CLIP new! file= 'a.mp4' inset= 'top_left' inset_size= 0.4])",
                             "TITLE new: r background= 'red';")
                            .at(0);
    EXPECT_NEAR(Patch(frame, blue).size().y, 2 * Patch(frame, blue).size().x, 2);
    EXPECT_EQ(Patch(frame, black).count, 0);
}

TEST_F(Editor, WarnsOfAnOverlayThatCannotFollowItsScene) {
    const std::string falling =
        "ACTOR new: a modeler= [BOX new!] body= [BODY new!]; SCENE new: s duration= 1; EDITOR new! cues= "
        "[CLIP new! scene= s] cast= ";
    for (const char* overlay : {"[PLOT new! y~ a.position.y]", "[LABEL new! text~ a.position.y]"})
        EXPECT_THAT(run(falling + overlay + " start!;").messages, HasSubstr("never changes"));
    EXPECT_EQ(run(falling + "[LABEL new! text~ s.time] start!;").messages, "");
    EXPECT_THAT(run(falling + "[LEGEND new!] start!;").messages, HasSubstr("must be told what it explains"));
}

TEST_F(Editor, EveryClassHasItsHelp) {
    EXPECT_EQ(shell("for name in $(sed -n 's/^## \\([A-Z_]*\\)$/\\1/p' " + source_path("docs/reference.md") +
                    "); do oscar help $name; done")
                  .messages,
              "");
}

TEST_F(Editor, MistakesAreNamed) {
    for (const auto& [script, message] : std::vector<std::pair<std::string, std::string>>{
             {"EDITOR new! cues= s start!;", "show it with `[CLIP new! scene= s]`"},
             {"EDITOR new! cues= [CLIP new! scene= s to= 5] start!;", "but its scene lasts 2 s"},
             {"EDITOR new! cues= [CLIP new!] start!;", "wants either a `scene=` or a `file=`"},
             {"s cues= [TITLE new!] start!;", "belongs among the `cues` of an EDITOR"},
             {"s continues= s; EDITOR new! cues= [CLIP new! scene= s] start!;",
              "continue each other in a circle"},
             {"CAMERA new: c off!; s start!; EDITOR new! cues= [CLIP new! scene= s camera= c] start!;",
              "was not ready"},
             {"CLIP new! file= 'gone.mp4';", "cannot open `gone.mp4`"},
             {"RECORDER new! file= 'a.mp4' codec= 'vp9'; s start!;", "a .mp4 file cannot hold vp9"},
             {"EDITOR new! cues= [TITLE new! font= 'Nonesuch'] start!;", "no font called"}}) {
        const Outcome outcome = run(ball + "\n" + script);
        EXPECT_EQ(outcome.status, 1) << script;
        EXPECT_THAT(outcome.messages, testing::AllOf(testing::StartsWith("test.osc:"), HasSubstr(message)));
    }
}

}  // namespace
}  // namespace oscar::test
