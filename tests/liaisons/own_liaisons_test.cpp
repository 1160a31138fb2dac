// Liaisons that scripts write.

#include "tests/support/pictures.hpp"
#include "tests/support/shot_run.hpp"

namespace oscar::test {
namespace {

class OwnLiaisons : public Workspace {
protected:
    const std::string swing = R"(
        class SWAY : LIAISON {
            slot from = 2;
            slot to = 4;
            slot time_unit = "ms";
            slot bob = nil;
            method apply: t { self.bob position= (sin(20 * t), t * t, 0) on!; }
            method hide! { self.bob off!; }
        }
        ACTOR new: a modeler= [BOX new!];
        SWAY new: sway bob= a;)";

    static void expect_at(const Shot& shot, const std::string& name, double time) {
        EXPECT_LT(glm::distance(position_in(shot, name), Vec3(std::sin(20 * time), time * time, 0)), 1e-9)
            << time;
    }
};

TEST_F(OwnLiaisons, APlayGoesThroughItsRangeAndALabelShowsItsTime) {
    const ShotRun film(
        swing + "LABEL new! clock= sway; SCENE new: s fps= 10 cues= [PLAY new! liaison= sway] start!;");
    EXPECT_EQ(film.messages, "");
    ASSERT_EQ(film.frames(), 20);
    for (int frame = 0; frame < 20; ++frame) expect_at(film.shot(frame), "a", 2 + frame / 10.0);
    const overlay::Clock clock = overlay_in<overlay::Label>(film.shot(5)).clock.value();
    EXPECT_DOUBLE_EQ(clock.value, 2.5);
    EXPECT_EQ(clock.unit, "ms");

    const ShotRun timed(swing + "SCENE new: s fps= 10 cues= [PLAY new! liaison= sway duration= 0.5] start!;");
    ASSERT_EQ(timed.frames(), 5);
    expect_at(timed.shot(4), "a", 4);
}

TEST_F(OwnLiaisons, SlowMotionAndStillsAreEvaluatedBetweenTicksAlsoForAFollower) {
    const std::string both = swing + R"(
        SWAY new: echo follows= sway time_scale= 0.5 time_offset= 1.2 bob= b;
        ACTOR new: b modeler= [BOX new!];
        SCENE new: s fps= 5 cues= [PLAY new! liaison= sway];)";
    const ShotRun slow(both + "EDITOR new! cues= [CLIP new! scene= s speed= 0.25] start!;");
    EXPECT_EQ(slow.messages, "");
    ASSERT_EQ(slow.frames(), 40);
    for (int frame = 0; frame < 36; ++frame) {
        expect_at(slow.shot(frame), "a", 2 + frame / 20.0);
        expect_at(slow.shot(frame), "b", 2.2 + frame / 40.0);
    }
    expect_at(ShotRun(both + "s start!;", 0.33).shot(0.33 * 5), "a", 2.33);
}

TEST_F(OwnLiaisons, ListedTimesAreStepsAndMayChange) {
    stresses_collector = true;
    for (const std::string times : {"slot times = (1, 2, 7);", "method times? { return (1, 2, 7); }"}) {
        EXPECT_EQ(printed("class ROWS : LIAISON { " + times +
                          R"( slot shown = nil; method apply: t { self shown= (t, self.step); } }
                      ROWS new: r; print(r.time, r.steps, r.times, r.duration);
                      SCENE new: s cues= [PLAY new! liaison= r] tick_actions= { print(r.shown); } start!;)"),
                  "1 3 (1, 2, 7) 6\n(1, 0)\n(2, 1)\n(7, 2)");
    }
    EXPECT_EQ(
        printed(swing +
                "SCALAR new: span value~ sway.duration; print(span.value); sway to= 9; print(span.value);"),
        "2\n7");
}

TEST_F(OwnLiaisons, BeyondItsRangeItHoldsLoopsOrHides) {
    EXPECT_EQ(printed(swing + R"(
        sway time= 5; print(a.position.y);
        sway at_end= "loop"; print(a.position.y);
        sway at_end= "hide"; print(a.visible);
        sway time= 2; print(a.position.y, a.visible);)"),
              "16\n9\nfalse\n4 true");
}

TEST_F(OwnLiaisons, ACameraFramesAllOfTheMotionThatIsPlayed) {
    const std::string growing = R"(
        class GROWTH : LIAISON {
            slot to = 100;
            method apply: t { a position.x= t scale= 0.1 + t / 4; }
        }
        GROWTH new: growth;
        ACTOR new: a modeler= [SPHERE new!] color= "black" material= "matte";
        LIGHT new! off!;
        CAMERA new: eye frame: a;
        SCENE new: s fps= 2 background= "white" cues= [PLAY new! liaison= growth to= 20 duration= 1] start!;)";
    const Outcome outcome = shoot(growing);
    EXPECT_EQ(outcome.messages, "");
    const Patch last(outcome.frames.at(1), black, 100);
    EXPECT_GT(last.size().x, 10);
    EXPECT_GT(last.x.low, 48);
    EXPECT_LT(last.x.high, 96);
    EXPECT_NEAR(ShotRun(growing).shot(0).camera.focal_point.x, 11.25, 1);
}

TEST_F(OwnLiaisons, CopiesAndSavedOnesWork) {
    EXPECT_EQ(printed(swing + R"(
        SWAY new: model;
        model new: own bob= [ACTOR new: b];
        SCENE new: s cues= [PLAY new! liaison= (own, sway) duration= 0.2] start!;
        print(b.position.y);
        sway time= 4;
        SWAY new: echo bob= [ACTOR new: c] follows= sway;
        DIRECTOR new! save: "saved.osc";)"),
              "16");
    const Outcome again =
        run("< saved.osc\nprint(sway.time, a.position.y); sway time= 3; print(c.position.y);");
    EXPECT_EQ(again.printed, "4 16\n9\n") << again.messages;
}

TEST_F(OwnLiaisons, WhatIsMissingIsSaid) {
    const std::string apply = "method apply: t { }";
    for (const auto& [body, message] : std::vector<std::pair<std::string, std::string>>{
             {"slot to = 1;", "`it` has no method `apply:`"},
             {apply, "`it` has no range of time"},
             {"slot to = 'soon';" + apply, "the `to` of the OWN `it` wants a number"},
             {"slot from = 3; slot to = 1;" + apply, "needs its `to` after its `from`, but 1 is not after 3"},
             {"slot times = (1, 3, 2);" + apply, "needs its `times` in order"},
             {"slot times = ();" + apply, "empty list"},
             {"method to? { return self.duration; }" + apply, "from its own steps"},
             {"slot to = 1; slot at_end = 'hide';" + apply, "no method `hide!`"},
             {"slot to = 1; method apply: t { self time= 0; }", "sets its own time"},
             {"slot to = 1; method apply: t { nobody position.x= t; }", "nobody"}}) {
        const Outcome outcome = run("class OWN : LIAISON { " + body +
                                    " }\nOWN new: it; SCENE new: s cues= [PLAY new! liaison= it] start!;");
        EXPECT_NE(outcome.status, 0) << body;
        EXPECT_THAT(outcome.messages, testing::AllOf(testing::StartsWith("test.osc:"), HasSubstr(message)));
    }
    EXPECT_THAT(run(swing + "SCENE new: s duration= 1 start!;").messages, HasSubstr("`sway` never moves"));
}

}  // namespace
}  // namespace oscar::test
