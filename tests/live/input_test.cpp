#include "base/file.hpp"
#include "engine/moments.hpp"
#include "tests/support/live_session.hpp"
#include "tests/support/shot_run.hpp"
#include "tests/support/workspace.hpp"

// Keys and the pointer as a script sees them, and what is kept of them. tests/film/window_test.cpp has the
// window itself.

namespace oscar::test {
namespace {

using LiveInput = Workspace;
using User = LiveSession::Kind;

const std::string two_boxes = R"(
    ACTOR new: front modeler= [BOX new!] position= (1, 0.5, 2);
    ACTOR new: back modeler= [BOX new! size= (6, 4, 1)] position= (0, 0, -1);
    CAMERA new: eye position= (3, 2, 12) focal_point= (0.5, 0, 0);)";

TEST_F(LiveInput, AScriptThatWaitsGetsEachKeyOnce) {
    LiveSession user(R"(
        KEYBOARD new: keys;
        SCRIPT new! run= { while true { wait(keys.released); print("up", keys.key, keys.held); } } start!;
        SCENE new: film run= { while true { wait(keys.pressed); print("down", keys.key, film.frame); } } start!;)");
    user.act(User::key_down, "w");
    user.act(User::key_repeat, "w");
    user.act(User::key_down, "ArrowLeft");
    EXPECT_EQ(user.ask("count(keys.held), [keys holds: 'w'], [keys holds: 'W'], keys.live"),
              "2 true false true");
    user.act(User::key_up, "x");
    user.act(User::key_up, "ArrowLeft");
    user.act(User::key_up, "w");
    EXPECT_EQ(user.printed(), "down w 1\ndown ArrowLeft 3\nup ArrowLeft (w,)\nup w ()\n");
}

TEST_F(LiveInput, StateMachinesAndBindingsFollowChosenKeys) {
    LiveSession user(R"(
        KEYBOARD new: jump keys= (" ", "ArrowUp");
        SCALAR new: thrust value~ if [jump holds: " "] then 5 else 0;
        STATE new: standing on: (jump.pressed, flying);
        STATE new: flying on: (jump.released, standing);
        STATE_MACHINE new: mind states= (standing, flying);
        SCENE new! cues= mind start!;)");
    user.act(User::key_down, "a");
    EXPECT_EQ(user.ask("mind.state, thrust.value"), "standing 0");
    user.act(User::key_down, " ");
    user.act(User::key_up, "a");
    EXPECT_EQ(user.ask("mind.state, thrust.value"), "flying 5");
    user.act(User::key_up, " ");
    user.ask("[jump off!]");
    user.act(User::key_down, " ");
    EXPECT_EQ(user.ask("mind.state, thrust.value"), "standing 0");
}

TEST_F(LiveInput, AWrongNameOfAKeyIsPointedOut) {
    EXPECT_THAT(run("KEYBOARD new! keys= 'Left';").messages, HasSubstr("write \"ArrowLeft\""));
    EXPECT_THAT(run("print([KEYBOARD new! holds: 'jump']);").messages,
                HasSubstr("no key is called \"jump\""));
    EXPECT_THAT(run("KEYMAP new! key: ('space', { });").messages, HasSubstr("write \" \""));
}

TEST_F(LiveInput, ThePointerKnowsWhatIsUnderIt) {
    LiveSession user(two_boxes + R"(
        POINTER new: mouse;
        front color~ if mouse.actor == front then "red" else "blue";
        SCRIPT new! run= { while true { wait(mouse.clicked); print(mouse.actor); } } start!;
        SCENE new! duration= 9 renderers= [RAYTRACER new! size= (200, 100)] start!;)");
    EXPECT_EQ(user.ask("mouse.place, mouse.actor, mouse.point"), "nil nil nil");
    user.press_at({1.25, 0.75, 2.5});
    EXPECT_EQ(user.ask("round(mouse.point, 6), mouse.down, front.color"), "(1.25, 0.75, 2.5) true (1, 0, 0)");
    user.act(User::release);
    user.drag({1.25, 0.75, 2.5}, {-2, 1.5, -0.5});  // no click
    EXPECT_EQ(user.ask("round(mouse.point, 6), mouse.down, front.color"), "(-2, 1.5, -0.5) false (0, 0, 1)");
    user.click_at({-2, 1.5, -0.5});
    EXPECT_EQ(user.printed(), "front\nback\n");

    // The actor goes from under a pointer that rests.
    user.ask("[back position.x= 20]");
    user.wait(1);
    EXPECT_EQ(user.ask("mouse.actor"), "nil");
    user.pointer->position = {0.5, -0.25};
    user.wait(1);
    EXPECT_EQ(user.ask("mouse.place"), "(0.75, 0.25)");
}

TEST_F(LiveInput, KeymapsActAsInTheStudio) {
    LiveSession user(two_boxes + R"(
        KEYMAP new! of= ACTOR key: ("w", "position.y + 1");
        KEYMAP new! key: ("w", "opacity= 1") key: ("p", { print("no self needed"); });
        KEYMAP new! mode= "Paint" shortcut= "m" focus= back
            drag= |by| { self opacity- by.y; } click= |point| { print(self, round(point, 6)); };
        SCENE new! start!;)");
    user.type("p");
    user.type("w");
    EXPECT_THAT(user.messages, HasSubstr("click on an actor to select it"));
    user.click_at({1, 0.5, 2.5});
    user.act(User::key_down, "w");
    user.act(User::key_repeat, "w");
    EXPECT_EQ(user.ask("front.position.y, back.position.y"), "2.5 0");

    user.click_at({9, 9, 0});
    user.type("m");
    user.click_at({-2, 1, -0.5});
    user.act(User::press);
    user.pointer->position.y -= 0.25;
    user.act(User::release);
    user.type("m");
    user.click_at({-2, 1, -0.5});
    EXPECT_EQ(user.ask("round(back.opacity, 6)"), "0.75");
    EXPECT_EQ(user.printed(), "no self needed\nback (-2, 1, -0.5)\n");
}

TEST_F(LiveInput, ASceneWaitsForTheUserAsLongAsItTakes) {
    for (const std::string scene :
         {"SCENE new: film fps= 1", "SCENE new: film fps= 1 run= { wait(keys.pressed); }"}) {
        LiveSession user("KEYBOARD new: keys;" + scene +
                             " end_actions= { print(film.time, keys.live); } start!; SCENE new! duration= 2 "
                             "start!; print(1);",
                         {.film = {.shots = ShotPolicy::skip}});
        user.wait(1000);
        user.act(User::quit);
        EXPECT_FALSE(user.is_playing);
        EXPECT_EQ(user.printed(), "1001 false\n1\n");
        EXPECT_EQ(user.messages, "");
    }
}

TEST_F(LiveInput, AScenesOwnEndStillHolds) {
    for (const std::string length : {"duration= 2", "run= { wait(2); }", "cues= [CUE new! duration= 2]"}) {
        LiveSession user("POINTER new!; SCENE new: film " + length + " start!; print(film.time);");
        user.wait(100);
        EXPECT_EQ(user.printed(), "2\n") << length;
    }
}

TEST_F(LiveInput, WithNoWindowASceneThatCanOnlyWaitEndsAndSaysWhy) {
    const std::string inputs = two_boxes + "POINTER new: mouse; KEYBOARD new: keys;\n";
    const Outcome stuck = run(inputs + R"(
        SCENE new: film cues= [CUE new! duration= 2] run= {
            print(mouse.live, wait(mouse.clicked, 0.5), wait_any((keys.pressed, 0.5)));
            wait_any((mouse.clicked, keys.pressed));
            print("never");
        } start!;
        print(film.time);)");
    EXPECT_EQ(stuck.status, 0);
    EXPECT_EQ(stuck.printed, "false false true\n2\n");
    EXPECT_THAT(stuck.messages, testing::ContainsRegex("test.osc:8:.*note: this waits for the user"));

    const Outcome idle = run(inputs + "SCENE new! start!;");
    EXPECT_EQ(idle.status, 0);
    const Outcome polling = run(inputs + "SCENE new! fps= 1 run= { wait(|| mouse.down); } start!;");
    EXPECT_EQ(polling.status, 1);
    for (const Outcome* outcome : {&stuck, &idle, &polling})
        EXPECT_THAT(outcome->messages, HasSubstr("--window --realtime"));
}

TEST_F(LiveInput, ASceneThatAnActionStartsCannotBeShownAndDoesNotHang) {
    LiveSession user(
        "KEYBOARD new: keys; CUE new! start_actions= { SCENE new! run= { wait(keys.pressed); } start!; } "
        "tick!;");
    EXPECT_FALSE(user.is_playing);
    EXPECT_THAT(user.messages, HasSubstr("this waits for the user"));
}

TEST_F(LiveInput, ItsEventsAreSavedWithTheStatesThatTakeThem) {
    printed(R"(KEYBOARD new: keys keys= "a"; STATE new: one on: (keys.pressed, two); STATE new: two;
        STATE_MACHINE new: mind states= (one, two); DIRECTOR new! save: "saved.osc"; SCENE new! cues= mind duration= 1 start!;)");
    LiveSession user("< saved.osc\nSCENE new! cues= mind start!;");
    user.type("a");
    EXPECT_EQ(user.ask("mind.state"), "two");
}

const std::string thrown_ball = R"(
    FLOOR new!;
    ACTOR new: ball modeler= [SPHERE new! radius= 0.2] position= (0, 0.2, 0) body= [BODY new! bounce= 0.7];
    CAMERA new! position= (1, 2, 9) focal_point= (1, 1, 0);
    DRAGGER new! plane= "z";
    KEYMAP new! focus= ball key: ("k", { self.body velocity= (0, 3, 1); });)";

/// Gives where the ball has been at each tick. The scene must last 2 s.
std::vector<Vec3> throw_ball(LiveSession& user) {
    std::vector<Vec3> places;
    for (int tick = 0; tick < 48; ++tick) {
        places.push_back(position_in(user.run.snapshot(), "ball"));
        if (tick < 9) user.aim_at(Vec3(0, 0.2, 0.2) + 0.12 * tick * Vec3(0.5, 1, 0));
        if (tick == 30) {
            user.act(User::key_down, "k");
        } else {
            user.act(tick == 0 ? User::press : (tick == 9 ? User::release : User::none));
        }
    }
    EXPECT_GT(places[12].y, 1);
    return places;
}

TEST_F(LiveInput, AReplayDoesWhatTheUserDid) {
    LiveSession user(thrown_ball + "SCENE new! duration= 2 start!;");
    const std::vector<Vec3> places = throw_ball(user);
    // In free flight, the moment between two ticks lies g t² / 8 above their mean.
    engine::evaluate_moments(user.run, 13.5 / 24);
    const Vec3 between = position_in(user.run.results().reels.at(0).timeline.at(13.5 / 24), "ball");
    EXPECT_NEAR(between.y - (places[13].y + places[14].y) / 2, 9.81 / 24 / 24 / 8, 1e-6);
    EXPECT_EQ(user.messages, "");

    user.run.restart();
    for (const Vec3& place : places) {
        ASSERT_TRUE(user.run.advance());
        EXPECT_EQ(position_in(user.run.snapshot(), "ball"), place);
    }
}

TEST_F(LiveInput, AnEditorsScenesAreEachPlayedOnceAndFilmedInSlowMotion) {
    LiveSession user(thrown_ball + R"(
        SCENE new: first duration= 2;
        SCENE new: second duration= 1 continues= first;
        EDITOR new! cues= ([CLIP new! scene= first speed= 0.5], [CLIP new! scene= second]) start!;)");
    const std::vector<Vec3> places = throw_ball(user);
    EXPECT_EQ(user.run.playing_scene()->name(), "second");
    EXPECT_LT(glm::distance(position_in(user.run.snapshot(), "ball"), places.back()), 0.3);
    user.wait(24);
    ASSERT_FALSE(user.is_playing);
    engine::evaluate_moments(user.run, std::nullopt);
    Notices silent;
    const recorder::Cut cut(user.run.results(), silent);
    for (int tick = 0; tick < 48; ++tick)
        EXPECT_EQ(position_in(*cut.frame(2 * tick).main_shot(), "ball"), places[tick]);
    EXPECT_NEAR(position_in(*cut.frame(27).main_shot(), "ball").y - (places[13].y + places[14].y) / 2,
                9.81 / 24 / 24 / 8, 1e-6);
    EXPECT_EQ(user.messages, "");
}

TEST_F(LiveInput, OnlyATakeThatWasPlayedLiveIsSpared) {
    const std::string script =
        "ACTOR new: a modeler= [BOX new!]; KEYMAP new! focus= a key: ('w', 'position.y + 1');"
        "SCENE new! duration= 0.2 take= [TAKE new! file= 'game.take'] start!;";
    EXPECT_EQ(printed(script) + printed(script), "");
    LiveSession user(script);
    user.wait(10);
    EXPECT_THAT(run(script).messages, HasSubstr("the take that is there is not replaced"));
}

TEST_F(LiveInput, ATakeHasTheSameMotionAndSurvivesARunWithNoWindow) {
    const std::string script =
        thrown_ball + "SCENE new! duration= 2 take= [TAKE new! file= 'game.take'] start!;";
    LiveSession user(script);
    const std::vector<Vec3> places = throw_ball(user);
    EXPECT_THAT(run(script).messages, HasSubstr("the take that is there is not replaced"));

    const ShotRun replay(
        "TAKE new: game file= 'game.take'; ACTOR new! modeler= game; SCENE new! cues= [PLAY new! liaison= "
        "game] start!;");
    ASSERT_GE(replay.frames(), 48);
    for (int tick = 0; tick < 48; ++tick)
        EXPECT_LT(glm::distance(position_in(replay.shot(tick), "ball"), places[tick]), 1e-3) << tick;
}

}  // namespace
}  // namespace oscar::test
