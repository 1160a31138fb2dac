#include "tests/support/workspace.hpp"

namespace oscar::test {
namespace {

class IdleSlots : public Workspace {
protected:
    IdleSlots() { uses_cache = false; }

    /// The messages of these statements in a film of a box.
    std::string told(const std::string& statements, const std::string& scene_slots = "") const {
        const Outcome outcome =
            run(box + statements + "SCENE new: film duration= 1 fps= 4 " + scene_slots + " start!;");
        EXPECT_EQ(outcome.status, 0) << outcome.messages;
        return outcome.messages;
    }

    std::vector<Image> frames_of(const std::string& script) const {
        const Outcome outcome = shoot(script);
        EXPECT_EQ(outcome.messages, "");
        return outcome.frames;
    }

    const std::string box = "ACTOR new: box modeler= [BOX new!] position.x~ 3 * film.time;\n";
    const std::string eye = "CAMERA new! position= (2, 3, 8) focal_point= (1, 0, 0);";
};

TEST_F(IdleSlots, GetAWarningWhereTheyWereSet) {
    EXPECT_THAT(
        told("", "\nfog_start= 2"),
        testing::StartsWith(
            "test.osc:3:1: warning: `fog_start=` has no effect on the SCENE `film`: it has no `fog=`"));
    EXPECT_THAT(told("CAMERA new: eye; eye focus~ 3 + film.time;"),
                HasSubstr("test.osc:2:22: warning: `focus=` has no effect"));
    EXPECT_THAT(told("CAMERA new: eye;\nMOVE new! target= eye slot= 'focus' from= 2 to= 3 start!;"),
                HasSubstr("test.osc:3:6: warning: `focus=` has no effect"));
    EXPECT_THAT(told("CUE new! delay= 0.5 start!;"), HasSubstr("`start!` starts it at once"));
    EXPECT_THAT(told("ARROW new! material= 'wireframe';"), HasSubstr("`material=` has no effect"));
    EXPECT_THAT(told("box color= 'red' material= [MATERIAL new! color= 'blue'];"),
                HasSubstr("`color=` has no effect on an unnamed MATERIAL"));
    EXPECT_THAT(told("ACTOR new: group color= 'red'; box parent= group;"), HasSubstr("`inherits= true`"));
    EXPECT_THAT(told("box body= [BODY new! group= 'boxes' ignores= ('boxes', 'boxs')];"),
                HasSubstr("no body is in the group \"boxs\""));
}

TEST_F(IdleSlots, GetNoneIfTheyEverAct) {
    EXPECT_EQ(told("", "fog_start= 2 run= { wait(0.25); film fog= 9; wait(0.25); film fog= nil; }"), "");
    EXPECT_EQ(told("for i in range(2) { ACTOR new! modeler= [BOX new!] position.y= 2 * i body= [BODY new! "
                   "mass= 2 static= i == 0]; }"),
              "");
    EXPECT_EQ(told("LABEL new: model text= 'a' unit= 'ms'; model new! clock= film;"), "");
    EXPECT_EQ(told("LABEL new: note text= 'a' decimals= 2; print(note.decimals);"), "");
    EXPECT_EQ(told("", "fog_start= 0 fog_color= nil"), "");
    EXPECT_EQ(told("try { box inherits= 'yes'; } catch problem { }"), "");
}

TEST_F(IdleSlots, AreJudgedInEveryRunThatAnEditorMakes) {
    const Outcome outcome =
        run("ACTOR new: box modeler= [BOX new!] body= [BODY new! static= true mass= 2];\n"
            "SCENE new: one duration= 0.2 start_actions= { box.body static= false; box inherits= true; };\n"
            "SCENE new: two duration= 0.2; EDITOR new! cues= ([CLIP new! scene= one], [CLIP new! scene= "
            "two]) start!;");
    EXPECT_THAT(outcome.messages, HasSubstr("`inherits=` has no effect"));
    EXPECT_THAT(outcome.messages, Not(HasSubstr("`mass=`")));
}

TEST_F(IdleSlots, ObjectsThatNothingCanReachGetAWarning) {
    stresses_collector = true;
    for (const std::string statement :
         {"RAYTRACER new: spare exposure= 3;", "RAYTRACER new! exposure= 3;",
          "SOUND new: spare; spare gain= 2;", "TAKE new: spare file= 'a.take';", "MATERIAL new: spare;",
          "BOX new: spare;", "BODY new: spare;", "STATE new: spare;", "CAMERA new: spare; CAMERA new: eye;",
          "LABEL new: spare text= 'a' start= 1;"})
        EXPECT_THAT(told(statement), testing::ContainsRegex("test.osc:2:[0-9]+: warning: .* is never used: "))
            << statement;
    EXPECT_THAT(told("LIGHT new: spare;", "cast= box"), HasSubstr("the LIGHT `spare` is never used"));
    EXPECT_THAT(told("", "renderers= ([RAYTRACER new!], [VTK new!])"),
                HasSubstr("only a scene's first renderer draws"));
}

TEST_F(IdleSlots, ObjectsThatAreThereToChooseFromGetNone) {
    EXPECT_EQ(
        told("MATERIAL new: a; MATERIAL new: b; if true { box material= a; } else { box material= b; }"), "");
    EXPECT_EQ(told("SOUND new: knock;", "tick_actions= \"if film.time > 9 { knock play!; }\""), "");
    EXPECT_EQ(told("SOUND new! start!; box material= [MATERIAL new: named];"), "");
    write("looks.osc", "MATERIAL new: a;");
    EXPECT_EQ(told("< looks.osc\n"), "");
}

TEST_F(IdleSlots, AClipsRateIsThatOfItsWholeClock) {
    const std::string scene = box + eye + "SCENE new: film duration= 1 fps= 4; EDITOR new! cues= ";
    const std::vector<Image> quick = frames_of(scene + "[CLIP new! scene= film speed= 2] start!;");
    ASSERT_EQ(quick.size(), 2U);
    EXPECT_TRUE(frames_of(scene + "[CLIP new! scene= film rate= 2] start!;") == quick);
    EXPECT_TRUE(frames_of(scene + "[PANELS new! clips= [CLIP new! scene= film] rate= 2] start!;") == quick);
    EXPECT_EQ(printed("EDITOR new: film fps= 4 cues= ([TITLE new! duration= 1],"
                      "[TITLE new! duration= 2 rate= 2 start_actions= { print(film.time); }]) start!; "
                      "print(film.time);"),
              "1\n2");
}

TEST_F(IdleSlots, ATrailIsPlacedAsAnActorIs) {
    const std::string scene = "SCENE new: film duration= 0.5 fps= 4 start!;";
    const std::string trail = box + eye + "TRAIL new! of= box radius= 0.25 ";
    EXPECT_TRUE(frames_of(trail + "point= (0, 1, 0) position= (0, 1, 0);" + scene) ==
                frames_of(trail + "point= (0, 2, 0);" + scene));
}

TEST_F(IdleSlots, AnImagesColourMultipliesIt) {
    ASSERT_EQ(shell("ffmpeg -v error -f lavfi -i color=white:8x8,format=rgb24 -frames:v 1 logo.png").status,
              0);
    const std::vector<Image> frames = frames_of(
        "IMAGE new! file= 'logo.png' corner= 'center' height= 0.5 color= '#20c060'; SCENE new! duration= 0 "
        "start!;");
    EXPECT_LE(difference(rgb_at(frames.at(0), 48, 32), {0x20, 0xc0, 0x60}), 1);
}

TEST_F(IdleSlots, WhatComesAfterTheLastSceneIsSaidToBeTooLate) {
    const std::string film = "ACTOR new: a modeler= [BOX new!]; SCENE new! fps= 1 duration= 1 start!;\n";
    for (const std::string late :
         {"a color= 'red';", "LIGHT new! position= (1, 2, 3);", "ACTOR new: b modeler= [SPHERE new!];"})
        EXPECT_THAT(shoot(film + late).messages,
                    HasSubstr("test.osc:2:1: warning: this comes after the last scene"))
            << late;
    for (const std::string sound : {"a position.x= 2; print(a.position);", "RECORDER new! file= 'a.gif';"})
        EXPECT_EQ(shoot(film + sound).messages, "") << sound;
}

TEST_F(IdleSlots, AKinematicBodyKeepsItsVelocityAndCarriesWhatLiesOnIt) {
    const std::vector<double> found = numbers_in(printed(
        "ACTOR new: belt modeler= [BOX new! size= (20, 0.2, 2)] body= [BODY new! kinematic= true velocity= "
        "(2, 0, 0)];"
        "ACTOR new: box modeler= [BOX new!] position= (0, 0.6, 0) body= [BODY new!];"
        "ACTOR new: wheel modeler= [BOX new!] position= (0, 9, 0) body= [BODY new! kinematic= true "
        "angular_velocity= (0, 30, 0)];"
        "SCENE new! duration= 0.5 fps= 10 start!; SCENE new! duration= 0.5 fps= 10 start!;"
        "print(belt.position.x, box.body.velocity.x, box.position.x, wheel.orientation.y);"
        "belt.body velocity= (0, 0, 0); SCENE new! duration= 0.5 fps= 10 start!; print(belt.position.x);"));
    ASSERT_EQ(found.size(), 5U);
    EXPECT_NEAR(found[0], 2, 1e-6);
    EXPECT_NEAR(found[1], 2, 0.01);
    // It slips until friction has brought it up to speed.
    EXPECT_NEAR(found[2], 2 - 2.0 * 2 / (2 * 0.6 * 9.81), 0.03);
    EXPECT_NEAR(found[3], 30, 1e-4);
    EXPECT_NEAR(found[4], 2, 1e-6);
}

TEST_F(IdleSlots, ASavedKinematicBodyMovesAsItDidWhenItWasSaved) {
    const std::string ram =
        "ACTOR new: ram modeler= [BOX new!] body= [BODY new! kinematic= true velocity= (2, 0, 0)];\n";
    const std::string load =
        "< saved.osc\nSCENE new! fps= 4 duration= 1 start!; print(round(ram.position.x, 6));";
    printed(ram + "DIRECTOR new! save: 'saved.osc';");
    EXPECT_EQ(printed(load), "2");
    write("saved.osc", "-- Objects saved by OSCAR. Run this, or read it with `<`, to restore them.\n" + ram);
    EXPECT_EQ(printed(load), "0");
}

TEST_F(IdleSlots, AKinematicBodyThatACueHasMovedStopsWithTheCue) {
    EXPECT_EQ(printed("ACTOR new: ram modeler= [BOX new!] body= [BODY new! kinematic= true];"
                      "SCENE new! fps= 4 cues= [MOVE new! target= ram slot= 'position.x' to= 2] start!;"
                      "SCENE new! fps= 4 duration= 1 start!; print(ram.position.x);"),
              "2");
}

}  // namespace
}  // namespace oscar::test
