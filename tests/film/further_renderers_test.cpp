// A scene's renderers after the first, and those that a script writes itself.

#include <fmt/core.h>

#include <filesystem>

#include "base/file.hpp"
#include "tests/support/rendering.hpp"

namespace oscar::test {
namespace {

namespace fs = std::filesystem;

class SecondRenderer : public Rendering {
protected:
    static std::string film(const std::string& second, const std::string& more = "") {
        return "ACTOR new: wall modeler= [BOX new!] color= 'blue' material= 'glow';"
               "ACTOR new: mark modeler= [SPHERE new! radius= 0.2] color= 'red' material= 'glow' "
               "position~ (s.time, 0, -2); CAMERA new: eye position= (0, 0, 5);"
               "SCENE new: s duration= 1 fps= 2 background= 'white' camera= eye "
               "renderers= ([RAYTRACER new! actors= wall], " +
               second + ") " + (more.empty() ? "start!;" : more);
    }
    static bool is_red(const Rgb& color) { return color[0] > 200 && color[2] < 90; }
};

TEST_F(SecondRenderer, DrawsItsOwnActorsOverTheFirstsPicture) {
    const Image image = still(film("[RAYTRACER new! actors= mark]"));
    EXPECT_TRUE(is_red(middle_of(image)));
    EXPECT_GT(Patch(image, blue, 90).count, 400);
    EXPECT_EQ(rgb_at(image, 1, 1), white);
}

TEST_F(SecondRenderer, HasItsOwnCameraAndFollowsSlowMotionAndTakes) {
    const std::string second =
        "[RAYTRACER new! actors= mark cameras= [CAMERA new! position= (0, 5, 3) focal_point= (0, 0, -2)]]";
    const std::vector<Image> frames = shoot(film(second,
                                                 "take= [TAKE new! file= 'a.take']; EDITOR new! cues= [CLIP "
                                                 "new! scene= s speed= 0.5] start!;"))
                                          .frames;
    const double pixels_per_unit = 32 / std::tan(glm::radians(15.0)) / std::hypot(5, 5);
    for (int i = 0; i < 3; ++i)
        EXPECT_NEAR(Patch(frames.at(i), red, 90).middle().x, 48 + i * 0.25 * pixels_per_unit, 1);
    EXPECT_LT(
        mean_difference(frames[2],
                        frame("TAKE new: t file= 'a.take'; ACTOR new! modeler= t;"
                              "SCENE new! fps= 2 duration= 1 cues= [PLAY new! liaison= t speed= 1] start!;",
                              1)),
        0.1);
}

TEST_F(SecondRenderer, LooksThroughItsOwnCameraThoughThatIsOff) {
    const auto with = [](const std::string& message) {
        return film("[RAYTRACER new! actors= mark cameras= [CAMERA new! position= (0, 5, 3) " + message +
                    "]]");
    };
    EXPECT_EQ(mean_difference(still(with("off!")), still(with("on!"))), 0);
}

TEST_F(SecondRenderer, WithAFileWritesItsOwnActorsThereAndIsNotDrawn) {
    write("a.osc", film("[GLTF new! actors= mark file= 'mark.glb']"));
    EXPECT_EQ(shell("oscar a.osc --quiet --size 96x64 -o a.mkv").status, 0);
    EXPECT_THAT(read_file("mark.glb"), testing::AllOf(HasSubstr("\"mark\""), Not(HasSubstr("\"wall\""))));
    EXPECT_EQ(Patch(decode("a.mkv").at(0), red, 90).count, 0);
    write("a.osc", film("[RAYTRACER new! actors= mark]"));
    EXPECT_EQ(shell("oscar a.osc --quiet -o both.glb").status, 0);
    EXPECT_THAT(read_file("both.glb"), testing::AllOf(HasSubstr("\"mark\""), HasSubstr("\"wall\"")));
}

class OwnRenderer : public Workspace {
protected:
    static Outcome film(const std::string& script, const std::string& options = "") {
        write("a.osc", script);
        return shell("oscar a.osc --quiet --size 48x32 -o a.mkv " + options);
    }
    static std::string log_to(const std::string& file, double seconds = 1) {
        return fmt::format(R"(
            class LOG : RENDERER {{
                method begin! {{ self write: "head"; }}
                method draw: actors {{
                    for one in actors {{ self write: format("{{}} {{}}", one.name, one.world_position.x); }}
                }}
                method end! {{ self write: "foot"; }}
            }}
            ACTOR new: a modeler= [BOX new!] position.x~ 3 * s.time; ACTOR new: hidden off!;
            SCENE new: s fps= 2 ticks_per_frame= 3 duration= {} renderers= [LOG new! file= "{}"];)",
                           seconds, file);
    }
};

TEST_F(OwnRenderer, GetsEachFramesActorsAndTheFilmIsStillDrawn) {
    EXPECT_EQ(film(log_to("log.txt") + "s start!;").messages, "");
    EXPECT_EQ(read_file("log.txt"), "head\na 0\na 1.5\nfoot\n");
    const std::vector<Image> frames = decode("a.mkv");
    film(log_to("log.txt") + "s renderers= () start!;");
    EXPECT_TRUE(frames == decode("a.mkv"));
    stresses_collector = true;
    EXPECT_EQ(printed(log_to("log.txt") + "s start!;"), "");
}

TEST_F(OwnRenderer, WritesOnceFromAScenePlayedInABranchOrReplayedForSlowMotion) {
    EXPECT_EQ(film(log_to("log.txt") + "SCENE new: other duration= 1; EDITOR new! cues= ([CLIP new! scene= s "
                                       "speed= 0.5], [CLIP new! scene= other]) start!;")
                  .messages,
              "");
    EXPECT_EQ(read_file("log.txt"), "head\na 0\na 1.5\nfoot\n");
}

TEST_F(OwnRenderer, ScenesThatShareAFileGiveItOneHeadAndOneEnd) {
    const std::string script = R"(
        class LOG : RENDERER {
            method begin! { self write: "head"; }
            method draw: actors { self write: self.scene.name; }
            method end! { self write: "foot"; }
        }
        ACTOR new! modeler= [BOX new!];
        LOG new: log file= "a.txt";)";
    EXPECT_EQ(
        film(script + "SCENE new: one renderers= log start!; SCENE new: two renderers= log start!;").messages,
        "");
    EXPECT_EQ(read_file("a.txt"), "head\none\ntwo\nfoot\n");
    EXPECT_THAT(film(script + "SCENE new: one start!;").messages, HasSubstr("no scene lists it"));
}

TEST_F(OwnRenderer, NumberedFilesReplaceOnlyItsOwn) {
    EXPECT_EQ(film(log_to("out/%d.txt", 2) + "s start!;").messages, "");
    EXPECT_EQ(read_file("out/0.txt") + "|" + read_file("out/3.txt"), "head\na 0\n|a 4.5\nfoot\n");
    EXPECT_EQ(film(log_to("out/%d.txt", 1) + "s start!;").messages, "");
    EXPECT_EQ(read_file("out/1.txt"), "a 1.5\nfoot\n");
    EXPECT_FALSE(fs::exists("out/2.txt") || fs::exists("out/3.txt"));
    write("out/1.txt", "my notes");
    EXPECT_THAT(film(log_to("out/%d.txt") + "s start!;").messages,
                HasSubstr("OSCAR did not write this file"));
    EXPECT_EQ(read_file("out/1.txt"), "my notes");
}

TEST_F(OwnRenderer, LeavesFilesAloneWhenItMayNotWriteOrTheRunFails) {
    write("log.txt", "old");
    EXPECT_THAT(film(log_to("log.txt") + "s start!;", "--safe").messages, HasSubstr("cannot write its file"));
    EXPECT_NE(film(log_to("log.txt") + "s start!; a nonsense!;").status, 0);
    write("a.osc", log_to("log.txt") + "s start!;");
    EXPECT_EQ(shell("oscar check a.osc && oscar still a.osc --size 48x32").status, 0);
    EXPECT_EQ(read_file("log.txt"), "old");
    EXPECT_NE(film(log_to("a.osc") + "s start!;").status, 0);
    EXPECT_THAT(read_file("a.osc"), HasSubstr("class LOG"));
}

TEST_F(OwnRenderer, MistakesArePointedOut) {
    const std::string box = "ACTOR new: a modeler= [BOX new!]; ";
    EXPECT_THAT(
        run(box +
            "RENDERER new: r method: ('draw:', |all| { self write: 1; }); SCENE new! renderers= r start!;")
            .messages,
        HasSubstr("has no file to write to"));
    EXPECT_THAT(run(box + "SCENE new! renderers= [RAYTRACER new! file= 'a.mp4'] start!;").messages,
                HasSubstr("it has no `draw:` method"));
    EXPECT_THAT(run(box + "RENDERER new! points_of: a;").messages, HasSubstr("only while a scene runs"));
}

TEST_F(OwnRenderer, MeshesEncloseTheirVolumesInTheWorld) {
    const std::vector<double> said = numbers_in(printed(R"(
        class VOLUMES : RENDERER {
            method draw: actors {
                print(self.camera.position);
                for one in actors {
                    let points = [self points_of: one];
                    let volume = 0;
                    let middle = (0, 0, 0);
                    for face in [self faces_of: one] {
                        volume = volume + dot(points[face[0]], cross(points[face[1]], points[face[2]])) / 6;
                    }
                    for point in points { middle = middle + point / count(points); }
                    print(volume, middle, [self colors_of: one][0]);
                }
            }
        }
        ACTOR new: crate modeler= [BOX new!] scale= (1, -2, 3) position= (5, 6, 7) orientation= (10, 20, 30) color= "red";
        ACTOR new: ball modeler= [SPHERE new! radius= 2] position= (-1, 2, 0) color= (0.2, 0.4, 0.6);
        CAMERA new! position= (1, 2, 30);
        SCENE new! renderers= [VOLUMES new!] start!;)"));
    const std::vector<double> theory{1, 2, 30, 6, 5, 6, 7, 1, 0, 0, 33.51, -1, 2, 0, 0.2, 0.4, 0.6};
    ASSERT_EQ(said.size(), theory.size());
    for (std::size_t i = 0; i < said.size(); ++i) EXPECT_NEAR(said[i], theory[i], i == 10 ? 0.3 : 0.04) << i;
}

}  // namespace
}  // namespace oscar::test
