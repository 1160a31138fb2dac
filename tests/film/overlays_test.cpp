#include <fmt/ranges.h>

#include "base/round_numbers.hpp"
#include "director/output.hpp"
#include "engine/run.hpp"
#include "tests/support/pictures.hpp"

namespace oscar::test {
namespace {

class Overlays : public Workspace {
protected:
    /// Through a lossless file. The camera shows y from -2 to 2.
    static std::vector<Image> film(const std::string& script, const std::string& scene = "",
                                   const std::string& size = "400x200") {
        write("a.osc", "CAMERA new: eye position= (0, 0, 2) view_angle= 90 orthographic= true;" + script +
                           "SCENE new: film background= 'white' fps= 4 " + scene + " start!;");
        const Outcome outcome = shell("oscar a.osc --quiet -o a.mkv --size " + size);
        EXPECT_EQ(outcome.messages, "");
        return decode("a.mkv");
    }

    /// What the first overlay of the first shot holds.
    template <class Content>
    static Content content_of(const std::string& script) {
        std::ostringstream printed;
        Output output(printed);
        Notices notices([](const std::string& text) { ADD_FAILURE() << text; });
        engine::Run run(output, notices);
        run.execute(engine::Statement::script(
            std::make_shared<Source>(Source{"a.osc", script + "SCENE new! start!;"})));
        return std::get<Content>(run.results().reels.at(0).timeline.at(0).overlays.at(0).content);
    }
};

TEST(RoundNumbers, TicksAreRoundAndReadWell) {
    const auto labels = [](const Ticks& ticks) {
        std::vector<std::string> all(ticks.values.size());
        std::ranges::transform(ticks.values, all.begin(), [&](double value) { return ticks.label(value); });
        return fmt::format("{}", fmt::join(all, " "));
    };
    EXPECT_EQ(labels(Ticks::within({0.76, 308}, 7)), "50 100 150 200 250 300");
    EXPECT_EQ(labels(Ticks::within({-0.3, 0.3}, 7)), "−0.3 −0.2 −0.1 0.0 0.1 0.2 0.3");
    EXPECT_EQ(labels(Ticks::within({0, 3.1e8}, 4)), "0 10⁸ 2×10⁸ 3×10⁸");
    EXPECT_EQ(labels(Ticks::within({1000.001, 1000.003}, 3)), "1000.001 1000.002 1000.003");
    EXPECT_EQ(labels(Ticks::logarithmic({3e-5, 20}, 7)), "10⁻⁴ 0.001 0.01 0.1 1 10");
    EXPECT_EQ(labels(Ticks::within({2, 2}, 5)), "");
}

TEST_F(Overlays, AClockKeepsItsSizeAndPositionFromNineToTen) {
    write("t.csv", "time [s],x\n9.9,0\n10,1\n");
    const std::vector<Image> frames = film(
        "TABLE new: t file= 't.csv'; LABEL new! clock= t decimals= 1 height= 0.2 color= 'red' corner= 'top';",
        "cues= [PLAY new! liaison= t]");
    ASSERT_EQ(frames.size(), 2);
    EXPECT_NE(frames[0], frames[1]);
    EXPECT_EQ(Patch(frames[0], red).x, Patch(frames[1], red).x);
    EXPECT_EQ(Patch(frames[0], red).y, Patch(frames[1], red).y);
    const auto clock =
        content_of<overlay::Label>("TABLE new: t file= 't.csv'; LABEL new! clock= t unit= 'ms';")
            .clock.value_or(overlay::Clock());
    EXPECT_DOUBLE_EQ(clock.value, 9900);
    EXPECT_EQ(clock.unit, "ms");
}

TEST_F(Overlays, DraftAnd4kHaveTheSameLayout) {
    const std::string script =
        "LABEL new! text= 'A line that is long enough to be broken, since it goes on and on' color= 'red' "
        "height= 0.1;"
        "PLOT new! y= 1 plate_color= 'blue'; SCALE_BAR new! color= 'lime' height= 0.08;";
    const Image small = film(script, "", "480x270 --quality draft").at(0);
    const Image large = film(script, "", "3840x2160 --quality draft").at(0);
    for (const Rgb& color : {red, blue, lime}) {
        EXPECT_LT(glm::distance(Patch(small, color, 100).middle(), Patch(large, color, 100).middle() / 8.0),
                  1);
        EXPECT_LT(glm::distance(Patch(small, color, 100).size(), Patch(large, color, 100).size() / 8.0), 2);
    }
}

TEST_F(Overlays, TextStaysTextUnlessMarkupIsAskedFor) {
    const auto size_of = [](const std::string& messages) {
        return Patch(film("LABEL new! color= 'red' height= 0.2 " + messages + ";").at(0), red, 100).size();
    };
    EXPECT_GT(size_of("text= '<b>x</b>'").x, 5 * size_of("text= 'x'").x);
    EXPECT_EQ(size_of("text= 'x_2'"), size_of("text= 'x\\_2' markup= true"));
    EXPECT_LT(size_of("text= 'x_2' markup= true").x, size_of("text= 'x2'").x);
    EXPECT_GT(size_of("text= 'X^{2}' markup= true").y, size_of("text= 'X2'").y + 2);
    EXPECT_GT(size_of("text= 'σ µ Ж'").x, 80);
}

TEST_F(Overlays, ALegendStatesTheSolversPeakAveragingAndExaggeration) {
    const std::string beam = "FIELD new: f file= '" + source_path("scripts/data/cantilever/bending.frd.gz") +
                             "' step= -1 color_by= 'STRESS.mises' unit: ('STRESS', 'MPa');"
                             "ACTOR new! modeler= f; LEGEND new! height= 0.05;";
    const auto legend = content_of<overlay::Legend>(beam + "f warp_by= 'DISP' warp_scale= 4;");
    EXPECT_EQ(legend.title.text, "von Mises STRESS (MPa)");
    EXPECT_NEAR(legend.map.range.high, numbers_in(printed(beam + "print([f peak: 'STRESS.mises']);")).at(0),
                1e-3);
    EXPECT_THAT(legend.notes, testing::ElementsAre("averaged at nodes", "deformation × 4"));
    EXPECT_THAT(content_of<overlay::Legend>(beam + "f color_by= 'DISP';").notes, testing::IsEmpty());

    // In the film, the bar runs from the map's first colour up to its last, and the notes are there.
    const std::string hidden = beam +
                               "eye position= (0, 900, 2) focal_point= (0, 900, 0); ACTOR new! modeler= [BOX "
                               "new!] position= (0, 900, 0) color= 'white'; f color_map= ('blue', 'red')";
    const Image plain = film(hidden + ";").at(0);
    EXPECT_LT(Patch(plain, red, 10).y.high + 60, Patch(plain, blue, 10).y.low);
    EXPECT_GT(Patch(plain, red, 10).x.low, 300);
    EXPECT_NE(plain, film(hidden + " warp_by= 'DISP' warp_scale= 4;").at(0));
}

TEST_F(Overlays, ALegendNamesKindsAndWarnsIfThereAreNoColours) {
    EXPECT_THAT(content_of<overlay::Legend>("ACTOR new! modeler= [PARTICLES new! file= '" +
                                            source_path("tests/samples/particles/water.xyz") +
                                            "' step= 0]; LEGEND new!;")
                    .categories,
                testing::UnorderedElementsAre("O", "H"));
    EXPECT_THAT(run("ACTOR new! modeler= [BOX new!]; LEGEND new! ; SCENE new! start!;").messages,
                HasSubstr("has no colours to explain"));
}

TEST_F(Overlays, APlotsCursorFollowsTimeAndItsAxesStandStill) {
    write("t.csv", "time,v\n0,0\n4,8\n");
    const std::string look = " colors= 'red' size= (0.9, 0.9) height= 0.06;";
    const std::string past = " future= false" + look;
    for (const std::string source : {"PLOT new! table= t y= 'v'", "PLOT new! y~ 2 * t.time"}) {
        const std::vector<Image> frames = film("TABLE new: t file= 't.csv';" + source + past,
                                               "cues= [PLAY new! liaison= t duration= 1.25]");
        std::vector<double> tips;
        for (Image frame : frames) {
            std::fill_n(frame.pixels.begin(), 36 * frame.row_bytes(), 255);  // the key
            tips.push_back(Patch(frame, red).x.high);
        }
        ASSERT_EQ(tips.size(), 5);
        EXPECT_GT(tips[1] - tips[0], 50) << source;
        EXPECT_NEAR(tips[3] - tips[2], tips[1] - tips[0], 1.5) << source;
    }
    const std::vector<Image> gauges =
        film("PLOT new! y~ 1 + 4 * film.time style= 'gauges' y_range= (0, 4)" + look, "duration= 0.75");
    EXPECT_NEAR(1.0 * Patch(gauges.at(2), red).count / Patch(gauges.at(0), red).count, 3, 0.15);
    EXPECT_GT(
        Patch(film("PLOT new! table= [TABLE new! file= 't.csv'] y= 'v' style= 'bars'" + past).at(0), red)
            .count,
        8000);
    EXPECT_THAT(run("PLOT new! table= [TABLE new! file= 't.csv'] y= 'w'; SCENE new! start!;").messages,
                HasSubstr("its columns are time, v"));
}

TEST_F(Overlays, APlotLeavesGapsAndHasLogarithmsAndCategories) {
    write("t.csv", "time,v,w,name\n0,1,1,a\n1,1,10,b\n2,,100,c\n3,1,1000,d\n4,1,10000,e\n");
    const auto curve = [](const std::string& messages) {
        Image frame =
            film("PLOT new! table= [TABLE new! file= 't.csv'] colors= 'red' size= (0.9, 0.9) height= 0.06 " +
                 messages + ";")
                .at(0);
        std::fill_n(frame.pixels.begin(), 30 * frame.row_bytes(), 255);  // the key
        return frame;
    };
    EXPECT_LT(Patch(curve("y= 'v' y_range= (0, 2)"), red).size().y, 8);
    const Patch bars(curve("x= 'name' y= 'w' style= 'bars' log_y= true"), red);
    EXPECT_NEAR(bars.count / (bars.size().x * bars.size().y), 0.8 * 2.5 / 3.8, 0.03);
}

TEST_F(Overlays, AreTimedAndTwoLegendsFitAndStateWhatIsCutOff) {
    std::string shown;
    for (const Image& frame :
         film("LABEL new! text= 'X' color= 'red' height= 0.3 start= 0.25 duration= 0.5;", "duration= 1"))
        shown += Patch(frame, red).count > 0 ? '#' : '-';
    EXPECT_EQ(shown, "-##-");
    for (const auto& [fades, expected] :
         {std::pair("fade= 0.4", "--#-"), {"fade_in= 0.4", "--##"}, {"fade= 0.4 fade_in= 0", "###-"}}) {
        shown.clear();
        for (const Image& frame :
             film(fmt::format("LABEL new! text= 'X' color= 'red' height= 0.3 duration= 1 {};", fades),
                  "duration= 1"))
            shown += Patch(frame, red).count > 0 ? '#' : '-';
        EXPECT_EQ(shown, expected) << fades;
    }
    const std::string beam = "ACTOR new! position= (0, 0, -99) modeler= [FIELD new! file= '" +
                             source_path("scripts/data/cantilever/bending.frd.gz") +
                             "' step= -1 color_by= 'STRESS.mises' warp_by= 'DISP' warp_scale= 2 color_range= "
                             "(0, 100)]; LEGEND new! color= 'red';";
    EXPECT_THAT(content_of<overlay::Legend>(beam).notes, testing::Contains("data goes up to 308"));
    const Patch both(film(beam + "LEGEND new! color= 'red';", "", "1280x720").at(0), red, 100);
    EXPECT_GT(both.y.low, 15);
    EXPECT_LT(both.y.high, 705);
}

TEST_F(Overlays, CalloutsScaleBarsAndImagesAreWhereTheyShouldBe) {
    shell("ffmpeg -v error -f lavfi -i color=blue:s=64x32 -frames 1 'a%d.png' && mv a1.png 'logo%d.png'");
    const std::vector<Image> frames = film(
        "ACTOR new: a position.x~ 4 * film.time modeler= [SPHERE new! radius= 0.3] color= 'gray';"
        "CALLOUT new! of= a text= 'here' plate_color= 'red' height= 0.1; SCALE_BAR new! length= 2 color= "
        "'lime' height= 0.08; IMAGE new! file= 'logo%d.png' height= 0.2;",
        "duration= 0.5");
    EXPECT_NEAR(Patch(frames.at(1), red).middle().x - Patch(frames.at(0), red).middle().x, 50, 0.6);
    EXPECT_NEAR(Patch(frames.at(0), red).x.low, 220, 1.5);
    EXPECT_NEAR(Patch(frames.at(0), lime).size().x, 100, 1);
    EXPECT_EQ(Patch(frames.at(0), blue).size(), Vec2(80, 40));
    EXPECT_EQ(Patch(frames.at(0), blue).x.high, 392);
}

TEST_F(Overlays, ArrowsTrailsStrobesAndGridsShowWhatHappened) {
    const std::string mover =
        "ACTOR new: a position.x~ 4 * film.time - 3 modeler= [SPHERE new! radius= 0.2] color= 'gray';";
    const auto last = [&](const std::string& guide) {
        return Patch(film(mover + guide + " color= 'red';",
                          "duration= 1.25 renderers= [RAYTRACER new! shadows= false]")
                         .at(4),
                     red, 110);
    };
    EXPECT_NEAR(last("TRAIL new! of= a radius= 0.05").x.low, 50, 1);
    EXPECT_NEAR(last("TRAIL new! point~ a.position length= 0.5 radius= 0.15").x.low, 150, 1);
    const Patch copies = last("STROBE new! of= a interval= 0.5 opacity= 1");
    EXPECT_NEAR(copies.size().x, 120, 2);
    EXPECT_NEAR(copies.count, 2 * 314, 70);
    EXPECT_NEAR(last("ARROW new! position~ a.position to= (1, 1.5, 0) radius= 0.1").y.low, 25, 2);
    EXPECT_NEAR(last("eye position= (0, 2, 0); GRID new! size= 2 spacing= 1 radius= 0.04 position= (0, 0, 0)")
                    .size()
                    .x,
                104, 1.5);
}

TEST_F(Overlays, AMissingFontOrPictureIsAnErrorBeforeAnyFrame) {
    EXPECT_THAT(
        run("LABEL new! text= 'a' font= 'Intr'; SCENE new! start!;").messages,
        testing::AllOf(HasSubstr("test.osc:1:28: error: no font called \"Intr\""), HasSubstr("`Inter`")));
    EXPECT_THAT(run("IMAGE new! file= 'gone.png';").messages,
                testing::AllOf(HasSubstr("test.osc:1:"), HasSubstr("cannot open `gone.png`")));
    EXPECT_THAT(shoot("LABEL new! text= '\U0010FFF0'; SCENE new! start!;").messages,
                HasSubstr("warning: no installed font has all the letters"));
}

using Cameras = Workspace;

TEST_F(Cameras, FrameFromANamedSideFollowAndFly) {
    const std::string framed_box = "ACTOR new: a modeler= [BOX new!]; CAMERA new: c frame: a ";
    EXPECT_EQ(printed(framed_box + "from: 'left'; SCENE new! start!; print(round(c.direction, 6));"),
              "(1, 0, 0)");
    EXPECT_EQ(printed(framed_box + "from: 'front'; SCENE new! up= 'z' start!; print(round(c.direction, 6));"),
              "(0, 1, 0)");
    EXPECT_EQ(printed(framed_box + "from: 'top'; SCENE new! up= 'z' start!; print(round(c.direction, 6));"),
              "(0, 0, -1)");
    // It lags a steady target by its smoothing.
    EXPECT_THAT(
        numbers_in(printed(framed_box +
                           "; a position.x~ s.time; SCENE new: s duration= 5 fps= 200 cues= [FOLLOW new! "
                           "target= a smoothing= 0.5] start!; print(a.position.x - c.focal_point.x);")),
        testing::ElementsAre(testing::DoubleNear(0.5, 0.01)));
    const std::vector<double> steps = numbers_in(
        printed(framed_box +
                "; let last = (0, 0, 9); SCENE new! fps= 50 cues= [FLY new! path= ((0, 0, 9), (1, 0, "
                "9), (9, 0, 5), (9, 1, -9)) target= a duration= 2]"
                "tick_actions= { print(distance(last, c.position)); last = c.position; } start!;"));
    EXPECT_THAT(
        std::vector(steps.begin() + 1, steps.end()),
        testing::AllOf(testing::SizeIs(99), testing::Each(testing::DoubleNear(steps[50], 0.01 * steps[50]))));
}

TEST_F(Cameras, AnOrthographicOneHasNoPerspectiveInEitherRenderer) {
    for (const char* renderer : {"RAYTRACER", "VTK"}) {
        overrides.renderer = renderer;
        const Image frame = shoot(
                                "CAMERA new! position= (0, 0, 2) view_angle= 90 orthographic= true; ACTOR "
                                "new! modeler= [BOX new!] color= 'red' position= (-1, 0, 3);"
                                "ACTOR new! modeler= [SPHERE new! radius= 0.5] color= 'blue' position= (1, "
                                "0, -9); SCENE new! background= 'white' start!;")
                                .frames.at(0);
        EXPECT_EQ(Patch(frame, red).size(), Vec2(16)) << renderer;
        EXPECT_NEAR(Patch(frame, blue, 125).size().x, 16, 2) << renderer;
    }
}

}  // namespace
}  // namespace oscar::test
