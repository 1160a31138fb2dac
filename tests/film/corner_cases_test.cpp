#include <fmt/core.h>

#include "base/file.hpp"
#include "tests/support/workspace.hpp"

namespace oscar::test {
namespace {

class FilmCorners : public Workspace {
protected:
    const std::string box = "ACTOR new: a modeler= [BOX new!];";
    const std::string head_on = "CAMERA new! position= (0, 0, 4) focal_point= (0, 0, 0);";
};

TEST_F(FilmCorners, CuesMayEndEarly) {
    EXPECT_EQ(
        printed(
            box +
            "SCENE new! cues= [SOUND new! start_actions= { self exit!; }] duration= 0.2 start!; print(1);"),
        "1");
    EXPECT_EQ(
        printed(box +
                "CUE new: c duration= 5; SEQUENCE new: q cues= c;"
                "SCENE new! cues= q duration= 1 run= { wait(0.5); c delete!; q exit!; } start!; print(1);"),
        "1");
    write("a.osc",
          box + "SCENE new! duration= 4 cues= [SUBTITLE new! text= 'hi' at: (0.5, { self exit!; })] start!;");
    EXPECT_THAT(
        shell("oscar a.osc --size 32x32 --fps 4 --quiet && ffmpeg -v error -i a.mp4 -f srt -").printed,
        HasSubstr("00:00:00,000 --> 00:00:00,500"));
}

TEST_F(FilmCorners, AMoveStaysWithinWhatItsSlotTakes) {
    for (const char* move : {"[STROBE new! of= a count= 50] slot= 'count' to= 1 ease= 'back'",
                             "[LABEL new! clock= film decimals= 0] slot= 'decimals' to= 3",
                             "[CAMERA new! frame: a] slot= 'view_angle' to= 1 ease= 'back'"})
        EXPECT_EQ(run(fmt::format("{} SCENE new: film; film cues= [MOVE new! target= {}] start!;", box, move))
                      .messages,
                  "")
            << move;
}

TEST_F(FilmCorners, ACameraFliesAlongACurveAndNotItsControls) {
    EXPECT_EQ(printed(box + "CAMERA new: eye; FLY new: trip camera= eye target= a duration= 1 path= [CURVE "
                            "new! circle: ((0, 0), 5)];"
                            "let off = 0; SCENE new! cues= trip tick_actions= { off = max(off, "
                            "abs(length(eye.position) - 5)); } start!;"
                            "print(off < 0.02);"),
              "true");
}

TEST_F(FilmCorners, WhatIsGoneLeavesNothingBehind) {
    EXPECT_EQ(printed(box + "a add_mount: ('h', (0, 0, 0)); ACTOR new: b; [a mount: 'h'] hold: b; b new: "
                            "twin; print(a.contents);"),
              "(twin,)");
    EXPECT_EQ(printed(box + "ACTOR new: b modeler= [BOX new!] body= [BODY new! mass= 1]; SPRING new: s "
                            "between= b anchor= (0, 2, 0) rest= 1;"
                            "SCENE new! duration= 0.1 start!; let pulled = length(s.force) > 0; b off!; "
                            "SCENE new! duration= 0.1 start!;"
                            "print(pulled, s.energy, s.force);"),
              "true 0 (0, 0, 0)");
    EXPECT_THAT(run("ANALYST new! command= ('sh', '-c', 'exit 255') run!;").messages,
                Not(HasSubstr("signal")));
}

TEST_F(FilmCorners, NoOutputTakesAnotherFileWithIt) {
    write("a.osc", box + "SCENE new! duration= 1 start!;");
    for (const char* pattern : {"f/%02d.png", "f/%02d.pov"})
        EXPECT_EQ(shell(fmt::format("rm -rf f; o='a.osc --size 32x32 --fps 3 --quiet -o {}'; oscar $o; oscar "
                                    "still $o; ls f/0?.p?? | wc -l",
                                    pattern))
                      .printed,
                  "3\n");
    EXPECT_EQ(shell("oscar still a.osc --size 32x32 --quiet -o my%20data/a.png; ls my*").printed, "a.png\n");
    ASSERT_EQ(shell("printf '< a.osc\\n.film in.glb\\n' | oscar repl").status, 0);
    const std::string model = read_file("in.glb");
    EXPECT_THAT(shell("oscar still in.glb -o in.glb").messages, HasSubstr("would replace it"));
    EXPECT_EQ(read_file("in.glb"), model);
}

TEST_F(FilmCorners, ASurfaceSeesItsMaterialEverywhere) {
    const auto width_of = [&](const char* color) {
        const Image frame = shoot(fmt::format("ACTOR new! modeler= [SPHERE new! radius= 0.3] material= "
                                              "[MATERIAL new! color= '{}' displacement= 0.5 "
                                              "surface= |at| {{ for i in range(2 / 2) {{ at.height= "
                                              "at.color.x; }} }}]; {} SCENE new! background= 'white' start!;",
                                              color, head_on))
                                .frames.at(0);
        int width = 0;
        for (int x = 0; x < frame.size.width; ++x)
            width += static_cast<int>(rgb_at(frame, x, frame.size.height / 2)[1] < 200);
        return width;
    };
    EXPECT_NEAR(static_cast<double>(width_of("red")) / width_of("blue"), 0.8 / 0.3, 0.3);

    overrides.renderer = "VTK";
    const Image pair = shoot(
                           "MATERIAL new: m roughness= 1 surface= |at| { at.color= (at.roughness, 0, 1 - "
                           "at.roughness); }; BOX new: b;"
                           "ACTOR new! modeler= b material= m position.x= -0.6; ACTOR new! modeler= b "
                           "material= [m new! roughness= 0.1] position.x= 0.6;" +
                           head_on + "SCENE new! start!;")
                           .frames.at(0);
    EXPECT_GT(rgb_at(pair, 28, 32)[0], rgb_at(pair, 28, 32)[2] + 80);
    EXPECT_GT(rgb_at(pair, 68, 32)[2], rgb_at(pair, 68, 32)[0] + 80);
}

TEST_F(FilmCorners, OpenGlKeepsTheColoursOfLinesAndTheClearnessOfFog) {
    overrides.renderer = "VTK";
    const Image foggy =
        shoot(box + head_on + "SCENE new! background= 'transparent' fog= 3 start!;").frames.at(0);
    overrides.renderer = "RAYTRACER";
    const Image traced =
        shoot(box + head_on + "SCENE new! background= 'transparent' fog= 3 start!;").frames.at(0);
    EXPECT_LT(foggy.pixel(48, 32)[3], 200);
    EXPECT_LT(traced.pixel(48, 32)[3], 200);

    overrides = {.size = Size{400, 400}, .renderer = "VTK"};
    write("line.ply",
          "ply\nformat ascii 1.0\nelement vertex 2\nproperty float x\nproperty float y\nproperty float "
          "z\nproperty uchar red\n"
          "property uchar green\nproperty uchar blue\nelement edge 1\nproperty int vertex1\nproperty int "
          "vertex2\nend_header\n"
          "-9 0 0 255 0 0\n9 0 0 255 0 0\n0 1\n");
    const Image line =
        shoot("ACTOR new! modeler= [MODEL new! file= 'line.ply'];" + head_on + "SCENE new! start!;")
            .frames.at(0);
    EXPECT_GT(rgb_at(line, 200, 200)[0], rgb_at(line, 200, 200)[2] + 80);
}

TEST_F(FilmCorners, PovRaySaysThatItDoesNotClip) {
    write("a.osc", box + "CAMERA new! frame: a clipping_range= (1, 9); SCENE new! start!;");
    EXPECT_THAT(shell("oscar still a.osc -o a.pov").messages, HasSubstr("`clipping_range`"));
}

}  // namespace
}  // namespace oscar::test
