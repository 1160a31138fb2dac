#include <filesystem>
#include <nlohmann/json.hpp>

#include "base/file.hpp"
#include "tests/support/rendering.hpp"
#include "tests/support/sample_files.hpp"

namespace oscar::test {
namespace {

namespace fs = std::filesystem;

class ExternalRenderers : public Rendering {
protected:
    void SetUp() override {
        Rendering::SetUp();
        write("run.dump", dump_step(0, {"1 1 1 1 1", "2 1 3 1 2", "3 1 2 2.5 0"}));
        write("sheet.vtp", square_vtp("0 1 2 3", 1));
    }

    static void film(const std::string& script, const std::string& options) {
        write("film.osc", script);
        const Outcome outcome = shell("oscar film.osc --quiet --size 96x64 " + options);
        ASSERT_EQ(outcome.status, 0) << outcome.messages;
    }

    static nlohmann::json json_of_glb(const std::string& path) {
        const std::string bytes = read_file(path);
        return nlohmann::json::parse(bytes.substr(20, bytes.find(std::string("BIN\0", 4)) - 24));
    }
};

const std::string cast = unlit + R"(
    ACTOR new: box modeler= [BOX new! size= (1, 2, 0.5)] position= (-2, 1, 0) orientation= (20, 30, 40) skew= (10, 0, 0);
    ACTOR new: rod modeler= [TORUS new!] parent= box position= (0, -2, 0) rotate_x: 70;
    ACTOR new: egg modeler= [SPHERE new!] scale= (-2, 1, 1) position= (3.5, -1.5, 1);
    ACTOR new: atoms modeler= [PARTICLES new! file= 'run.dump' radius= 0.5] scale= 0.8;
    ACTOR new: sheet modeler= [FIELD new! file= 'sheet.vtp'] position= (1, -1.5, -1) rotate_y: 40;
    (box, rod, egg, atoms, sheet) color= 'black' material= 'matte';
    CAMERA new: eye position= (1, 2, 9) view_angle= 42 roll: 5;)";

TEST_F(ExternalRenderers, SilhouettesOfAllOverlapBy98Percent) {
    overrides.size = Size{480, 320};
    for (const std::string lens : {"", "eye orthographic= true;",
                                   "ACTOR new: all scale= 1e-9; (box, egg, atoms, sheet) parent= all; eye "
                                   "position= eye.position * 1e-9;"}) {
        overrides.renderer = "RAYTRACER";
        const Image traced = still(cast + lens + on_white);
        for (const char* renderer : {"VTK", "POVRAY", "GLTF"}) {
            overrides.renderer = renderer;
            EXPECT_GT(overlap(still(cast + lens + on_white, testing::_), traced), 0.98) << renderer << lens;
        }
    }
}

TEST_F(ExternalRenderers, PovRayAndBlenderLightAsTheRayTracerDoes) {
    for (const std::string lamp :
         {"LIGHT new! position= (1, 2, 3);", "POINT_LIGHT new! position= (1, 1, 3) intensity= 0.5;"}) {
        const std::string script =
            lamp +
            "ACTOR new! modeler= [SPHERE new! radius= 1] color= '#cc8844' material= 'matte';"
            "CAMERA new! position= (0, 0, 4); SCENE new! ambient= 0 start!;";
        overrides.renderer = "RAYTRACER";
        const Image traced = still(script);
        for (const char* renderer : {"POVRAY", "GLTF"}) {
            overrides.renderer = renderer;
            EXPECT_LT(mean_difference(still(script), traced), 2.5) << renderer << lamp;
        }
    }
}

TEST_F(ExternalRenderers, BlenderKeepsToItsOwnPython) {
    write("a.osc", "ACTOR new! modeler= [SPHERE new!]; SCENE new! start!;");
    const auto outcome = shell(
        "v=$(basename $(readlink -f /usr/bin/python3)); mkdir -p env/bin env/lib/$v; cp /usr/bin/$v env/bin; "
        "touch env/lib/$v/os.py; PATH=$PWD/env/bin:$PATH oscar still a.osc --size 32x18 --renderer gltf -o "
        "a.png");
    EXPECT_EQ(outcome.status, 0) << outcome.messages;
}

TEST_F(ExternalRenderers, AProgramsFramesGoToTheClerkAndItsFilesRenderLater) {
    const std::string script = cast +
                               "box position.x~ s.time; SCENE new: s fps= 2 duration= 1 background= 'white' "
                               "renderers= [POVRAY new! file= 'pov/%03d.pov'] start!;";
    film(script, "-o %d.png");
    film(script, "-o %d.png --stats stats.json");
    EXPECT_EQ(nlohmann::json::parse(read_file("stats.json"))["rendered"], 0);
    ASSERT_EQ(shell("cd pov && povray +W96 +H64 +A0.05 +AM2 -D 001.pov").status, 0);
    EXPECT_LT(mean_difference(decode("pov/001.png").at(0), decode("1.png").at(0)), 1);
    EXPECT_GT(mean_difference(decode("0.png").at(0), decode("1.png").at(0)), 2);
}

TEST_F(ExternalRenderers, ARibReadBackIsTheSameScene) {
    film(cast + on_white, "-o scene.rib");
    overrides.size = Size{480, 320};
    EXPECT_GT(overlap(still(unlit +
                            "ACTOR new! modeler= [MODEL new! file= 'scene.rib'] color= 'black';"
                            "CAMERA new: eye position= (1, 2, 9) view_angle= 42 roll: 5;" +
                            on_white),
                      still(cast + on_white)),
              0.98);
}

TEST_F(ExternalRenderers, ARibHasMotionBlocksForActorsCamerasAndMeshes) {
    film(
        "ACTOR new! modeler= [BOX new!] position.x~ 4 * s.time;"
        "ACTOR new! modeler= [FIELD new! file= 'sheet.vtp' warp_by= 'shift' warp_scale~ s.time];"
        "CAMERA new! position~ (0, 0, 9 + s.time) shutter= 0.5; SCENE new: s fps= 1 duration= 2 start!;",
        "-o %d.rib");
    EXPECT_THAT(read_file("0.rib"), Not(HasSubstr("MotionBegin")));
    const std::string rib = read_file("1.rib");
    EXPECT_THAT(rib, HasSubstr("Shutter 0 1\n"));
    EXPECT_THAT(rib, HasSubstr("MotionBegin [0 1]\nConcatTransform [1 0 0 0 0 1 0 0 0 0 1 0 2 0 0 1]\n"
                               "ConcatTransform [1 0 0 0 0 1 0 0 0 0 1 0 4 0 0 1]\nMotionEnd\n"));
    EXPECT_THAT(
        rib,
        HasSubstr("0 0 -9.5 1]\nConcatTransform [1 0 0 0 0 1 0 0 0 0 1 0 0 0 -10 1]\nMotionEnd\nWorldBegin"));
    EXPECT_EQ(shell("grep -A1 -rh MotionBegin --include=*.rib . | grep -c ^PointsPolygons").printed, "1\n");
}

TEST_F(ExternalRenderers, AnyRenderManProgramCanBeRunAndItsFailureIsShown) {
    const auto with_program = [&](const std::string& commands) {
        write("renderer", "#!/bin/sh\n" + commands);
        fs::permissions("renderer", fs::perms::owner_all);
        return shoot(
            "ACTOR new! modeler= [BOX new!]; SCENE new! renderers= [RENDERMAN new! program= './renderer' "
            "shadows= false] start!;");
    };
    const Outcome drawn = with_program(
        "grep -q WorldBegin $1 && ffmpeg -v error -f lavfi -i color=blue:96x64,format=rgb24 -frames 1 "
        "frame.png");
    EXPECT_LE(difference(middle_of(drawn.frames.at(0)), blue), 2);
    EXPECT_THAT(with_program("echo no licence >&2; exit 3").messages,
                testing::AllOf(HasSubstr("status 3"), HasSubstr("no licence")));
    EXPECT_THAT(shoot("ACTOR new! modeler= [BOX new!]; SCENE new! renderers= [POVRAY new! program= "
                      "'no-such-povray'] start!;")
                    .messages,
                HasSubstr("cannot find the program `no-such-povray`"));
}

TEST_F(ExternalRenderers, CheckDoesNotLookForFilesThatAreToBeWritten) {
    write("film.osc",
          "POVRAY new! file= 'pov/%05d.pov'; GLTF new! file= 'a.glb'; RECORDER new! file= 'a.mp4';");
    EXPECT_EQ(shell("oscar check film.osc").status, 0);
}

TEST_F(ExternalRenderers, SafeRefusesTheirProgramsAndFiles) {
    for (const std::string renderer : {"POVRAY new!", "GLTF new! file= 'a.glb'"}) {
        write("film.osc", "ACTOR new! modeler= [BOX new!]; SCENE new! renderers= [" + renderer + "] start!;");
        EXPECT_THAT(shell("oscar film.osc --safe").messages, HasSubstr("with --safe"));
    }
    EXPECT_FALSE(fs::exists("a.glb"));
}

const std::string animated = R"(
    FLOOR new!; SPOT_LIGHT new! position= (2, 4, 2); LIGHT new!;
    ACTOR new: mover modeler= [BOX new!] material= 'wood' position~ (2 * s.time, 1, 0) orientation.y~ 700 * s.time;
    ACTOR new! modeler= [SPHERE new!] material= 'glass' opacity~ 1 - s.time / 2 skew= (20, 0, 0);
    ACTOR new! modeler= [FIELD new! file= 'sheet.vtp' color_by= 'heat' warp_by= 'shift' warp_scale~ s.time];
    ACTOR new! modeler= [PARTICLES new! file= 'run.dump' color_by= 'type'] visible~ s.time > 0.4;
    SCENE new: s fps= 4 duration= 1.25 start!;)";

TEST_F(ExternalRenderers, AGlbSatisfiesTheKhronosValidator) {
    for (const std::string& script : {animated, cast + "SCENE new! up= 'z' start!;"}) {
        film(script, "-o film.glb");
        const Outcome outcome = shell(
            "NODE_PATH='" + source_path("build/node/node_modules") +
            "' node -e \""
            "require('gltf-validator').validateBytes(new Uint8Array(fs.readFileSync('film.glb'))).then(r => "
            "console.log(JSON.stringify(r.issues)))\"");
        ASSERT_EQ(outcome.status, 0) << outcome.messages;
        const auto issues = nlohmann::json::parse(outcome.printed);
        EXPECT_EQ(issues["numErrors"].get<int>() + issues["numWarnings"].get<int>(), 0) << outcome.printed;
    }
}

TEST_F(ExternalRenderers, BlenderImportsAGlbWithItsAnimation) {
    film(animated, "-o film.glb");
    write("look.py", R"(
import bpy, math, numpy
numpy.bool = bool
bpy.ops.wm.read_factory_settings(use_empty=True)
bpy.ops.import_scene.gltf(filepath="film.glb")
with open("seen.txt", "w") as seen:
    for frame in (6, 24):
        bpy.context.scene.frame_set(frame)
        placed = bpy.data.objects["mover"].matrix_world
        print(*placed.translation, math.degrees(placed.to_euler().z), file=seen)
)");
    const Outcome outcome = shell(
        "PATH=/usr/bin:$PATH blender --background --factory-startup -noaudio --python-exit-code 1 --python "
        "look.py");
    ASSERT_EQ(outcome.status, 0) << outcome.printed << outcome.messages;
    // In Blender, z is up.
    EXPECT_THAT(numbers_in(read_file("seen.txt")),
                testing::Pointwise(testing::DoubleNear(1e-3), {0.5, 0.0, 1.0, 175.0, 2.0, 0.0, 1.0, -20.0}));
}

TEST_F(ExternalRenderers, SpecialCharactersInNamesAreEscaped) {
    write("odd.obj", "o a\"]\\<b>&é*/WorldEnd\nv -1 -1 0\nv 1 -1 0\nv 0 1 0\nf 1 2 3\n");
    const std::string script =
        "MODEL new: m file= 'odd.obj'; ACTOR new: a modeler= m color= 'black'; a part: m.parts[0];" + unlit +
        on_white;
    film(script, "-o a.glb");
    EXPECT_THAT(json_of_glb("a.glb")["nodes"].dump(), HasSubstr(R"(a\"]\\<b>&é*/WorldEnd)"));
    film(script, "-o a.rib");
    EXPECT_THAT(read_file("a.rib"), HasSubstr(R"(a\"]\\<b>&é*/WorldEnd)"));
    EXPECT_EQ(printed("print([MODEL new! file= 'a.rib'].area);"), "2");
    film(script, "-o a.svg");
    EXPECT_THAT(read_file("a.svg"), HasSubstr("&#60;b&#62;&#38;é"));
    overrides.renderer = "POVRAY";
    EXPECT_GT(coverage(still(script), 48, 32), 0.9);
}

TEST_F(ExternalRenderers, AnSvgHasTheLinesThatCanBeSeenAndNoOthers) {
    // Head on, a box is a square of 32 pixels, which hides half of the outline of the one behind it.
    film(
        "ACTOR new! modeler= [BOX new! size= 4]; ACTOR new! modeler= [BOX new! size= 2] position= (2, 0, -5);"
        "CAMERA new! position= (0, 0, 4) view_angle= 90 orthographic= true; SCENE new! start!;",
        "-o a.svg");
    const std::string svg = read_file("a.svg");
    std::string second = svg.substr(svg.rfind("<path d=\""));
    std::ranges::replace_if(second, [](char sign) { return sign == 'M' || sign == 'L' || sign == '"'; }, ' ');
    const std::vector<double> numbers = numbers_in(second);
    Bounds lines;
    for (std::size_t i = 0; i + 1 < numbers.size(); i += 2) lines.add(Vec3(numbers[i], numbers[i + 1], 0));
    EXPECT_LT(glm::distance(lines.low, Vec3(64, 24, 0)), 0.6) << svg;
    EXPECT_LT(glm::distance(lines.high, Vec3(72, 40, 0)), 0.1) << svg;
}

}  // namespace
}  // namespace oscar::test
