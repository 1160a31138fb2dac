#include <fmt/core.h>

#include <cmath>

#include "tests/support/rendering.hpp"
#include "tests/support/sample_files.hpp"

namespace oscar::test {
namespace {

class Materials : public Rendering {
protected:
    void SetUp() override {
        Rendering::SetUp();
        write("sheet.vtp", square_vtp("0 8 8 0"));
    }

    /// A square from -1 to 1 that glows with a surface, at 32 pixels a unit.
    static std::string glowing(const std::string& surface, const std::string& more = "") {
        return unlit +
               "SCENE new: s fps= 1 background= 'black' ambient= 0; MATERIAL new: m preset= 'glow' color= "
               "'white' surface= " +
               surface +
               "; FIELD new: f file= 'sheet.vtp'; ACTOR new: a modeler= f material= m;"
               "CAMERA new: eye position= (0, 0, 1) view_angle= 90;" +
               more + "s start!;";
    }
};

/// The point of the square at the middle of the pixel (64, 24).
const Vec2 probed(16.5 / 32, 7.5 / 32);

TEST_F(Materials, ASurfaceWorksOutWhatTheScriptWould) {
    for (const char* expression :
         {"p.x * p.y + 0.25", "fract(3 * p.x)", "abs(sin(9 * p.x))", "length(p) ^ 2",
          "0.5 + noise(p.x * 4, p.y, 0) / 2", "0.5 + fractal_noise(p * 3) / 2", "cell_noise(p.x * 4, p.y, 0)",
          "checker(p * 3 + 0.1)", "smoothstep(0, 1, p.x)", "if p.x > 0.5 and not p.y > 0.5 then 0.8 else 0.1",
          "dot(p, (1, 1, 0)) % 0.4", "twice(p.y)", "p.x / count((1, 2, 3, 4))",
          "(0.1, 0.7, 0.3, 0.9)[floor(p.x * 3)]", "series(p.x)"}) {
        const std::string script = fmt::format(
            "function twice(x) {{ if x < 0 {{ return 0; }} return 2 * x; }}"
            "function series(x) {{ let sum = 0; for i in range(1, 4) {{ sum + x ^ i / 2; }} return sum; }}"
            "let grey = |p| {}; print(grey(({}, {}, 0)));",
            expression, probed.x, probed.y);
        overrides.quality = Quality::draft;
        const Outcome outcome = shoot(script + glowing("|at| grey(at.position)"));
        ASSERT_EQ(outcome.messages, "") << expression;
        EXPECT_NEAR(rgb_at(outcome.frames.at(0), 64, 24)[0], 255 * numbers_in(outcome.printed).at(0), 1)
            << expression;
    }
}

TEST_F(Materials, ASurfaceSeesItsNormalItsWorldPositionAndAField) {
    const auto seen = [&](const std::string& surface, const std::string& more) {
        return rgb_at(still(glowing(surface, more)), 64, 24);
    };
    EXPECT_EQ(seen("|at| abs(at.normal)", ""), blue);
    EXPECT_LE(difference(seen("|at| at.world_position", "a rotate_z: 90;"), {131, 60, 0}), 1);
    EXPECT_LE(difference(seen("|at| at.value / 8", "f color_by= 'heat';"), {193, 193, 193}), 1);
}

TEST_F(Materials, TheSlotsThatASurfaceReadsCanBeAnimated) {
    const Outcome outcome =
        shoot("SCALAR new: level;" +
              glowing("|at| (level, self.roughness, 0)",
                      "level value~ s.time / 2; m roughness~ abs(1 - s.time / 2); s duration= 3;"));
    ASSERT_EQ(outcome.frames.size(), 3U) << outcome.messages;
    EXPECT_EQ(middle_of(outcome.frames[0]), lime);
    EXPECT_LE(difference(middle_of(outcome.frames[1]), {128, 128, 0}), 1);
    EXPECT_EQ(middle_of(outcome.frames[2]), red);
}

TEST_F(Materials, TheMiddleOfATextureFacesTheFrontAndAGlowKeepsItsHue) {
    for (const std::string shape : {"SPHERE", "CYLINDER"}) {
        const std::string actors =
            "CAMERA new! position= (0, 0, 4); ACTOR new: a modeler= [" + shape + " new!] material= 'glow';";
        EXPECT_NEAR(middle_of(still(actors + "a.material surface= |at| at.uv.x;" + on_white))[0], 129, 3);
        EXPECT_EQ(middle_of(still(actors + "a color= 'tomato';" + on_white)), (Rgb{255, 99, 71}));
    }
}

TEST_F(Materials, ASurfaceCanCutHoles) {
    const Image image = still(glowing("|at| { if length(at.position) < 0.5 { at.opacity= 0; } }"));
    EXPECT_EQ(middle_of(image), black);
    EXPECT_EQ(rgb_at(image, 70, 32), white);
}

/// Its left half is opaque green, and its right half red with an alpha of 64.
constexpr const char* make_leaf =
    "ffmpeg -v error -f lavfi -i \"color=s=64x64,format=rgba,geq=r='255*gte(X,32)':g='255*lt(X,32)':b=0:"
    "a='if(lt(X,32),255,64)'\" -frames 1 leaf.png";

TEST_F(Materials, ATextureIsAsOpaqueAsItsAlphaAlsoInATake) {
    ASSERT_EQ(shell(make_leaf).status, 0);
    write("leaf.obj",
          "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nf 1/1 2/2 3/3 4/4\n");
    const std::string view =
        "CAMERA new! position= (0, 0, 1) view_angle= 90; SCENE new: s fps= 1 duration= 1 background= 'blue' ";
    for (const std::string& script :
         {"ACTOR new! modeler= [MODEL new! file= 'leaf.obj'] material= [MATERIAL new! preset= 'glow' color= "
          "'white' texture= 'leaf.png'];" +
              view + "take= [TAKE new! file= 'a.take'] start!;",
          "ACTOR new! modeler= [TAKE new! file= 'a.take'];" + view + "start!;"}) {
        const Image image = still(unlit + script);
        EXPECT_EQ(rgb_at(image, 32, 32), (Rgb{0, 255, 0}));
        // A quarter of red and three quarters of blue, in linear light.
        EXPECT_LE(difference(rgb_at(image, 64, 32), {137, 0, 225}), 3) << script;
    }
}

TEST_F(Materials, AModelSaysWhatItsTexturesAlphaMeans) {
    ASSERT_EQ(shell(make_leaf).status, 0);
    write("leaf.obj",
          "mtllib leaf.mtl\nusemtl m\nv -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 "
          "1\nf 1/1 2/2 3/3 4/4\n");
    const auto script = [](const std::string& file) {
        return "ACTOR new! modeler= [MODEL new! file= '" + file +
               "']; CAMERA new! position= (0, 0, 1) view_angle= 90; SCENE new! fps= 1 duration= 1 "
               "background= 'blue' start!;";
    };
    const auto blue_behind = [&](const std::string& file) { return rgb_at(still(script(file)), 64, 32)[2]; };
    write("leaf.mtl", "newmtl m\nmap_Kd leaf.png\n");
    EXPECT_LT(blue_behind("leaf.obj"), 100);
    write("leaf.mtl", "newmtl m\nmap_Kd leaf.png\nmap_d leaf.png\n");
    EXPECT_NEAR(blue_behind("leaf.obj"), 225, 12);

    write("a.osc", script("leaf.obj"));
    ASSERT_EQ(shell("oscar a.osc -o blend.glb && LC_ALL=C sed 's/\"BLEND\"/\"MASK\" /' blend.glb > mask.glb")
                  .status,
              0);
    EXPECT_NEAR(blue_behind("blend.glb"), 225, 12);
    EXPECT_EQ(blue_behind("mask.glb"), 255);
}

TEST_F(Materials, WhatASurfaceCannotDoIsAnErrorAtItsPlace) {
    for (const auto& [surface, message] : std::vector<std::pair<std::string, std::string>>{
             {"|at| at.positon", "did you mean `position`"},
             {"|at| random()", "use `noise`"},
             {"|at| { while true { } }", "a surface cannot do this"},
             {"|at| { at.normal= (0, 1, 0); }", "cannot change `normal`"},
             {"|at| { at.roughness= at.position; }", "`roughness` wants one number"},
             {"|at| picture('none.png', at.uv)", "none.png"},
             {"|| 1", "a block with one parameter"}}) {
        const Outcome outcome = shoot(glowing("\n" + surface));
        EXPECT_EQ(outcome.status, 1) << surface;
        EXPECT_THAT(outcome.messages, HasSubstr(message));
        EXPECT_THAT(outcome.messages,
                    testing::ContainsRegex(surface[1] == '|' ? "test.osc:[12]:" : "test.osc:2:"));
    }
}

TEST_F(Materials, APresetFillsInOnlyTheSlotsThatWereLeftAlone) {
    EXPECT_EQ(printed("MATERIAL new: m roughness= 0.7 preset= 'gold'; print(m.metal, m.roughness); m preset= "
                      "'glass'; print(m.metal, m.glass);"),
              "1 0.7\n0 1");
    EXPECT_THAT(run("ACTOR new! material= 'glod';").messages, HasSubstr("gold"));
}

TEST_F(Materials, AMirrorShowsWhatIsBehindTheCameraAndGlassBendsBySnellsLaw) {
    const std::string stage = unlit +
                              "CAMERA new! position= (0, 0, 4) view_angle= 90 orthographic= true;"
                              "ACTOR new: mark modeler= [BOX new! size= 0.5] color= 'red' material= 'glow';";
    const std::string scene = "SCENE new! background= 'black' ambient= 0 start!;";
    for (const Quality quality : {Quality::standard, Quality::final}) {
        overrides.quality = quality;
        const Image mirrored = still(stage +
                                     "mark position= (20, 1, 0); ACTOR new! modeler= [BOX new! size= (5, 5, "
                                     "0.01)] material= 'mirror' rotate_y: 45;" +
                                     scene);
        EXPECT_LT(glm::distance(Patch(mirrored, red).middle(), Vec2(48, 24)), 0.6);

        const Image bent = still(stage +
                                 "mark position.z= -9; ACTOR new! modeler= [BOX new! size= (8, 5, 3)] "
                                 "material= 'glass' rotate_y: 45;" +
                                 scene);
        const double inside = std::asin(std::sqrt(0.5) / 1.5);
        const double shift = 3 * std::sin(glm::radians(45.0) - inside) / std::cos(inside);
        EXPECT_NEAR(Patch(bent, red, 60).middle().x, 48 + 8 * shift, 0.6);
    }
}

TEST_F(Materials, DisplacementMovesTheOutlineAndABumpOnlyShades) {
    const auto ball = [&](const std::string& slots) {
        return still(
            "ACTOR new! modeler= [SPHERE new! radius= 2] color= 'red' material= [MATERIAL new! preset= "
            "'matte' " +
            slots + "]; CAMERA new! position= (0, 0, 4) view_angle= 90 orthographic= true;" + on_white);
    };
    const auto area = [](const Image& image) { return 96 * 64 - Patch(image, white, 120).count; };
    const Image smooth = ball("");
    const Image bumpy = ball("surface= |at| { at.height= sin(6 * at.position.x); } bump= 0.3");
    EXPECT_NEAR(area(bumpy), area(smooth), 8);
    EXPECT_GT(mean_difference(bumpy, smooth), 1);
    EXPECT_NEAR(area(ball("surface= |at| { at.height= 1; } displacement= 1")), area(smooth) * 9 / 4.0, 40);
}

TEST_F(Materials, AWireframeLeavesTheFacesOpen) {
    const Image image = still(unlit +
                              "ACTOR new! modeler= [BOX new! size= 4] color= 'black' material= [MATERIAL "
                              "new! wireframe= true wire_radius= 0.125];"
                              "CAMERA new! position= (0, 0, 4) view_angle= 90 orthographic= true;" +
                              on_white);
    EXPECT_EQ(middle_of(image), white);
    EXPECT_NEAR(Patch(image, black).count, 34 * 34 - 30 * 30, 12);
}

TEST_F(Materials, TheWireframeOfACurvedShapeIsAnOpenNet) {
    const Image image =
        still(unlit +
              "ACTOR new! modeler= [SPHERE new! radius= 3] color= 'black' material= 'wireframe';"
              "CAMERA new! position= (0, 0, 4) view_angle= 90 orthographic= true;" +
              on_white);
    // The equator and a meridian cross in the middle, and the next lines are nine pixels away.
    EXPECT_GT(coverage(image, 52, 31) + coverage(image, 52, 32), 0.4);
    for (int i = 2; i < 7; ++i) EXPECT_EQ(rgb_at(image, 48 + i, 32 + i), white) << i;
}

TEST_F(Materials, AVolumeHidesAsMuchAsItsOpacityMapSaysInTheColourOfItsMap) {
    write("cube.vtk",
          "# vtk DataFile Version 3.0\ncube\nASCII\nDATASET STRUCTURED_POINTS\nDIMENSIONS 2 2 2\nORIGIN -2 "
          "-2 -1\nSPACING 4 4 2\n"
          "POINT_DATA 8\nSCALARS heat float\nLOOKUP_TABLE default\n0 1 0 1 0 1 0 1\n");
    for (const auto& [renderer, quality] : {std::pair("RAYTRACER", Quality::standard),
                                            {"RAYTRACER", Quality::final},
                                            {"VTK", Quality::standard}}) {
        overrides.renderer = renderer;
        overrides.quality = quality;
        const Image image = still(
            "ACTOR new! modeler= [VOLUME new! file= 'cube.vtk' color_by= 'heat' color_map= ('red', 'red') "
            "thickness= 1 lighting= 'none' "
            "opacity_map= ((0.25, 0), (0.5, 0.5), (1, 0.5))];"
            "CAMERA new! position= (0, 0, 4) view_angle= 90 orthographic= true;" +
                on_white,
            testing::_);
        EXPECT_EQ(rgb_at(image, 35, 32), white) << renderer;
        EXPECT_NEAR(light_at(image, 56, 32, 0), 1, 0.01) << renderer;
        EXPECT_NEAR(light_at(image, 56, 32, 1), 0.25, 0.015) << renderer;
    }
}

TEST_F(Materials, VtkSaysOnceWhatItLeavesOut) {
    overrides.renderer = "VTK";
    const Outcome outcome = shoot(
        "ACTOR new! modeler= [SPHERE new!] material= 'glass' position.x~ s.time; SCENE new: s fps= 3 "
        "duration= 1 start!;");
    EXPECT_EQ(outcome.frames.size(), 3U);
    EXPECT_THAT(outcome.messages, HasSubstr("leaves out shadows, reflections, refraction"));
    EXPECT_EQ(outcome.messages.find("leaves out"), outcome.messages.rfind("leaves out"));
}

}  // namespace
}  // namespace oscar::test
