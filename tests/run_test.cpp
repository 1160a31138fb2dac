#include "engine/run.hpp"

#include <sstream>

#include "base/file.hpp"
#include "classes/scene/scene.hpp"
#include "tests/support/workspace.hpp"

namespace oscar::test {
namespace {

// A ball whose x is the scene's time, with a count of the ticks.
const std::string rolling_ball = R"(
    let ticks = 0;
    ACTOR new: ball modeler= [SPHERE new!] position~ (film.time, 0, 0);
    SCENE new: film duration= 2 fps= 10 tick_actions= || { ticks = ticks + 1; };
)";

/// A run, with all that it has printed.
struct Driven {
    explicit Driven(const std::string& script) { run.load(script_of(script)); }

    static engine::Statement script_of(const std::string& text) {
        return engine::Statement::script(std::make_shared<Source>(Source{"test.osc", text}));
    }
    void finish() {
        while (run.advance()) {
        }
    }
    double ticks() const {
        Director& director = run.playing_director();
        const Director::Active active(director);
        return director.globals["ticks"].value().number();
    }
    double ball_x() const { return run.snapshot().instances.at(0).transform[3].x; }

    std::ostringstream printed;
    Output output{printed};
    Notices notices;
    engine::Run run{output, notices};
};

class Engine : public Workspace {};

TEST_F(Engine, StatementsBuildOnEachOther) {
    Driven one("let a = 2;");
    one.run.execute(Driven::script_of("print(a * 21);"));
    EXPECT_EQ(one.printed.str(), "42\n");
}

TEST_F(Engine, AScriptPausesAfterEachTickAndThenGoesOn) {
    Driven one(rolling_ball + "function go() { film start!; } go(); print('after');");
    int pauses = 0;
    while (one.run.advance()) {
        EXPECT_EQ(one.ticks(), ++pauses);
        EXPECT_EQ(one.printed.str(), "");
    }
    EXPECT_EQ(pauses, 20);
    EXPECT_EQ(one.printed.str(), "after\n");
    EXPECT_EQ(one.run.results().reels.at(0).frames, 20);
}

TEST_F(Engine, ASnapshotShowsTheTimeThatWasSought) {
    Driven one(rolling_ball + "film start!;");
    ASSERT_TRUE(one.run.advance());
    ASSERT_TRUE(one.run.seek(1.5));
    EXPECT_DOUBLE_EQ(one.ball_x(), 1.5);
    EXPECT_FALSE(one.run.seek(5));
}

TEST_F(Engine, SeekingBackRepeatsNoCommandAndNoPrinting) {
    Driven one(rolling_ball +
               "\n!echo once >> log\nprint('hello'); SCENE new! duration= 1 start!; film start!;");
    while (one.run.advance() && one.run.playing_scene()->name() != "film") {
    }
    ASSERT_TRUE(one.run.seek(1.5));
    ASSERT_TRUE(one.run.seek(0.5));
    EXPECT_EQ(one.run.playing_scene()->name(), "film");
    EXPECT_EQ(one.ticks(), 6);
    EXPECT_EQ(one.printed.str(), "hello\n");
    EXPECT_EQ(read_file("log"), "once\n");
}

TEST_F(Engine, ARestartRunsTheJournalWithoutWhatFailed) {
    Driven one("print('a');");
    EXPECT_THROW(one.run.execute(Driven::script_of("throw 'no';")), Error);
    one.run.execute(Driven::script_of("print('b');"));
    one.run.restart();
    one.finish();
    EXPECT_EQ(one.printed.str(), "a\nb\na\nb\n");
}

TEST_F(Engine, AScriptCatchesAnErrorFromALaterTick) {
    Driven one(R"(
        SCENE new: film duration= 1 tick_actions= || { if film.frame == 3 { throw 'late'; } };
        try { film start!; } catch reason { print(reason); })");
    one.finish();
    EXPECT_EQ(one.printed.str(), "late\n");
}

TEST_F(Engine, TwoPausedRunsTakeTurnsAndEndInAnyOrder) {
    auto slow = std::make_unique<Driven>(rolling_ball + "film start!;");
    Driven fast(rolling_ball + "film start!;");
    for (int turn = 0; turn < 5; ++turn) {
        ASSERT_TRUE(slow->run.advance() && fast.run.advance() && fast.run.advance());
    }
    EXPECT_DOUBLE_EQ(slow->ball_x(), 0.4);
    EXPECT_DOUBLE_EQ(fast.ball_x(), 0.9);
    slow.reset();
    fast.finish();
    EXPECT_EQ(fast.ticks(), 20);
}

TEST_F(Engine, AnEditorsBranchPausesWithObjectsOfItsOwn) {
    Driven one(rolling_ball + R"(
        film new: second;
        EDITOR new! cues= ([CLIP new! scene= film], [CLIP new! scene= second]) start!;)");
    one.run.director().heap.stress();
    ASSERT_TRUE(one.run.advance() && one.run.seek(1));
    EXPECT_NE(&one.run.playing_director(), &one.run.director());
    EXPECT_EQ(one.ticks(), 11);
    while (one.run.advance() && one.run.playing_scene()->name() != "second") {
    }
    EXPECT_EQ(one.ticks(), 1);
    one.finish();
    EXPECT_EQ(one.run.results().edits.at(0).frame_count, 40);
}

TEST_F(Engine, AnEditorThatAnActionStartsPlaysWithoutPausing) {
    Driven one(rolling_ball + R"(
        film new: second;
        EDITOR new: cut cues= ([CLIP new! scene= film], [CLIP new! scene= second]);
        CUE new! duration= 1 start_actions= || { cut start!; } tick!;
        print('after');)");
    EXPECT_FALSE(one.run.advance());
    EXPECT_EQ(one.run.results().edits.at(0).frame_count, 40);
    EXPECT_EQ(one.printed.str(), "after\n");
}

TEST_F(Engine, ABranchThatCannotPauseStillEndsAtItsEditor) {
    Driven one(rolling_ball + R"(
        film new: second; film new: third; film new: fourth;
        EDITOR new: cut cues= ([CLIP new! scene= film], [CLIP new! scene= second]);
        CUE new! duration= 1 start_actions= || { cut start!; } tick!;
        EDITOR new! cues= ([CLIP new! scene= third], [CLIP new! scene= fourth]) start!;)");
    while (one.run.advance()) {
    }
    EXPECT_EQ(one.run.results().edits.size(), 2);
}

TEST_F(Engine, AnErrorBetweenTicksIsToldWhereAndWhen) {
    Driven one("SCENE new: film fps= 4 duration= 2;\nfilm start!;");
    one.run.advance();
    one.run.seek(1.25);
    Error error("interrupted");
    one.run.locate(error);
    EXPECT_EQ(error.location.line, 2);
    EXPECT_THAT(error.report(), HasSubstr("at 1.25 s, frame 5"));
}

TEST_F(Engine, ASceneKeepsItsPaneBetweenTicks) {
    Driven one(rolling_ball + R"(
        film new: second;
        EDITOR new! size= (200, 50) cues= [PANELS new! clips= ([CLIP new! scene= film], [CLIP new! scene= second])]
            start!;)");
    one.run.advance();
    EXPECT_LE(one.run.snapshot().settings.size.width, 100);
}

}  // namespace
}  // namespace oscar::test
