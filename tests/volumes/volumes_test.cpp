// Volumes against theory. Most scenes are seen along -z with no perspective, at 32 pixels a unit.

#include <fmt/core.h>

#include <cmath>
#include <functional>
#include <sstream>

#include "engine/run.hpp"
#include "renderers/renderers.hpp"
#include "tests/support/rendering.hpp"

namespace oscar::test {
namespace {

const std::string from_front = "CAMERA new: eye position= (0, 0, 4) view_angle= 28.0725 orthographic= true;";
const std::string in_the_dark = "SCENE new: s background= 'black' ambient= 0 start!;";
/// A layer that is 1 thick lets half of the light through.
const std::string haze = "color_map= ('black', 'black') opacity_map= (0.5, 0.5) thickness= 1 ";

Vec2 seen_at(int x, int y) {
    return Vec2(x + 0.5 - 48, 32 - y - 0.5) / 32.0;
}

class Volumes : public Rendering {
protected:
    void SetUp() override {
        Rendering::SetUp();
        uses_cache = false;
        write_grid("cube.vtk", {5, 9, 4}, [](const Vec3&) { return 1; });
    }

    /// A grid from -1 to 1 each way.
    static void write_grid(const std::string& path, const glm::ivec3& counts,
                           const std::function<double(const Vec3&)>& field) {
        const Vec3 step = 2.0 / Vec3(counts - 1);
        std::string text = fmt::format(
            "# vtk DataFile Version 3.0\ngrid\nASCII\nDATASET STRUCTURED_POINTS\nDIMENSIONS {} {} {}\nORIGIN "
            "-1 -1 "
            "-1\nSPACING {} {} {}\nPOINT_DATA {}\nSCALARS v float\nLOOKUP_TABLE default\n",
            counts.x, counts.y, counts.z, step.x, step.y, step.z, counts.x * counts.y * counts.z);
        for (int i = 0; i < counts.x * counts.y * counts.z; ++i) {
            const Vec3 node(i % counts.x, i / counts.x % counts.y, i / counts.x / counts.y);
            text += fmt::format("{:.6g}\n", field(node * step - 1.0));
        }
        write(path, text);
    }

    static std::string volume(const std::string& file, const std::string& slots,
                              const std::string& actor = "") {
        return "ACTOR new! modeler= [VOLUME new! file= '" + file + "' color_by= 'v' " + slots + "] " + actor +
               ";";
    }
    static std::string cube(const std::string& slots, const std::string& actor = "") {
        return volume("cube.vtk", "color_range= (0, 2) " + slots, actor);
    }
    double middle_light(const std::string& script, int channel = 0) const {
        return light_at(still(script, testing::_), 48, 32, channel);
    }
};

TEST_F(Volumes, ACutawayOfTheActorRemovesWhatIsBeforeItsPlane) {
    write_grid("fine.vtk", {41, 33, 51}, [](const Vec3&) { return 1; });
    const Image image = still(
        "ACTOR new: a modeler= [VOLUME new! file= 'fine.vtk' color_by= 'v' color_range= (0, 2) lighting= "
        "'none' " +
        haze + "]; CUTAWAY new! of= a normal= (1, 0.5, 2);" + from_front + on_white);
    for (const glm::ivec2 at : {glm::ivec2(25, 40), glm::ivec2(48, 32), glm::ivec2(70, 15)}) {
        const double left = 1 - glm::dot(seen_at(at.x, at.y), Vec2(0.5, 0.25));
        EXPECT_NEAR(light_at(image, at.x, at.y), std::exp2(-left), 0.035) << at.x;
    }
}

TEST_F(Volumes, AbsorbAsBeerAndLambertSay) {
    for (const auto& [renderer, quality] : {std::pair("RAYTRACER", Quality::draft),
                                            {"RAYTRACER", Quality::standard},
                                            {"RAYTRACER", Quality::final},
                                            {"VTK", Quality::standard}}) {
        overrides.renderer = renderer;
        overrides.quality = quality;
        EXPECT_NEAR(middle_light(cube(haze) + from_front + on_white), 0.25, 0.006) << renderer;
    }
}

TEST_F(Volumes, AbsorbAlongTheLengthThatIsInView) {
    const auto length = [&](const std::string& script) {
        return -std::log2(middle_light(script + on_white));
    };
    EXPECT_NEAR(length(cube(haze, "rotate_y: 30") + from_front), 2 / std::cos(glm::radians(30.0)), 0.03);
    // The layer's thickness grows with the actor.
    EXPECT_NEAR(length(cube(haze, "scale= (0.3, 0.3, 0.3)") + from_front), 2, 0.03);
    EXPECT_NEAR(length(cube(haze, "scale= (2, 1, 0.5)") + from_front), 1, 0.03);
    EXPECT_NEAR(length(cube(haze, "opacity= 0.25") + from_front), 0.5, 0.03);
    EXPECT_NEAR(length(cube(haze) + from_front + "eye clipping_range= (3.4, 4.7);"), 1.3, 0.03);
    EXPECT_NEAR(length(cube(haze) + "CAMERA new! position= (0, 0, 0.4) focal_point= (0, 0, -1);"), 1.4, 0.03);
    EXPECT_NEAR(length(cube(haze) + "CAMERA new! position= (0, 0, 3000) view_angle= 0.05;"), 2, 0.03);
}

TEST_F(Volumes, ThatOverlapMixAndThoseApartLayer) {
    const auto both = [&](double z) {
        const std::string slots = "opacity_map= (0.5, 0.5) thickness= 1 lighting= 'none' color_map= ";
        return still(cube(slots + "('red', 'red')", fmt::format("position= (0, 0, {})", z)) +
                     cube(slots + "('blue', 'blue')") + from_front + in_the_dark);
    };
    // Red alone for 1, then both for 1, then blue alone for 1.
    const Image overlapping = both(1);
    EXPECT_NEAR(light_at(overlapping, 48, 32, 0), 0.5 + 0.5 * 0.375, 0.008);
    EXPECT_NEAR(light_at(overlapping, 48, 32, 2), 0.5 * 0.375 + 0.125 * 0.5, 0.008);
    const Image apart = both(-3);
    EXPECT_NEAR(light_at(apart, 48, 32, 0), 0.25 * 0.75, 0.008);
    EXPECT_NEAR(light_at(apart, 48, 32, 2), 0.75, 0.008);
}

TEST_F(Volumes, MixWithSurfacesAndTransparency) {
    const std::string wall =
        "ACTOR new: wall modeler= [BOX new!] scale= (1, 1, 0.001) position= (0, 0, 0.3) ";
    const std::string glow =
        "color_map= ('white', 'white') opacity_map= (0.5, 0.5) thickness= 1 lighting= 'none'";
    const double in_front = 1 - std::exp2(-0.7);
    const Image solid = still(unlit + cube(glow) + wall + "color= 'black';" + from_front + in_the_dark);
    EXPECT_NEAR(light_at(solid, 48, 32), in_front, 0.008);
    EXPECT_NEAR(light_at(solid, 48 + 17, 32), 0.75, 0.008);
    EXPECT_NEAR(
        middle_light(unlit + cube(glow) + wall + "color= 'black' opacity= 0.4;" + from_front + in_the_dark),
        in_front + 0.6 * (0.75 - in_front), 0.008);
    const Image clear = still(cube(glow) + from_front + "SCENE new! background= 'transparent' start!;");
    EXPECT_NEAR(clear.pixel(48, 32)[3], 0.75 * 255, 1);
    EXPECT_EQ(clear.pixel(48, 32)[0], clear.pixel(48, 32)[3]);  // premultiplied white
    EXPECT_EQ(clear.pixel(5, 32)[3], 0);
}

TEST_F(Volumes, ShowInMirrors) {
    const std::string mirror =
        "ACTOR new! modeler= [BOX new!] scale= (2, 2, 0.01) rotate_y: 45 color= 'white' "
        "material= [MATERIAL new! metal= 1 roughness= 0];" +
        from_front + in_the_dark;
    const std::string beside =
        cube("color_map= ('red', 'red') opacity_map= (0.5, 0.5) thickness= 1 lighting= 'none'",
             "position= (4, 0, 0)");
    EXPECT_NEAR(middle_light(beside + mirror) - middle_light(beside + mirror, 2), 0.75, 0.03);
}

TEST_F(Volumes, HaveNoRingsWhereAPeakIsFarThinnerThanAVoxel) {
    const Vec3 centre(0.03, -0.02, 0.05);
    write_grid("ball.vtk", {41, 37, 45}, [&](const Vec3& point) { return glm::length(point - centre); });
    const Image image =
        still(volume("ball.vtk",
                     "color_range= (0, 2) color_map= ('black', 'black') thickness= 0.01 lighting= 'none' "
                     "opacity_map= ((0.795, 0), (0.795, 0.3), (0.805, 0.3), (0.805, 0))") +
              from_front + on_white);
    for (int i = 0; i < 96 * 64; ++i) {
        const double off_centre = glm::length(seen_at(i % 96, i / 96) - Vec2(centre)) / 0.8;
        if (off_centre > 0.85) continue;
        ASSERT_NEAR(light_at(image, i % 96, i / 96),
                    std::pow(0.7, 2 / std::sqrt(1 - off_centre * off_centre)), 0.012)
            << i % 96 << ", " << i / 96;
    }
}

TEST_F(Volumes, AnOpaqueBallIsShadedByLambertsLaw) {
    write_grid("ball.vtk", {49, 31, 40}, [](const Vec3& point) { return glm::length(point); });
    const Vec3 to_light = glm::normalize(Vec3(-2, 1, 1.5));
    for (const char* shadows : {"true", "false"}) {
        const Image image = still(
            volume("ball.vtk",
                   "color_map= ('red', 'red') thickness= 0.01 opacity_map= ((0.79, 1), (0.81, 0))") +
            "LIGHT new! position= (-2, 1, 1.5) intensity= 0.7;" + from_front +
            fmt::format(
                "SCENE new! background= 'black' ambient= 0 renderers= [RAYTRACER new! shadows= {}] start!;",
                shadows));
        for (int i = 0; i < 96 * 64; ++i) {
            const Vec2 across = seen_at(i % 96, i / 96) / 0.8;
            if (glm::length(across) > 0.92) continue;
            const Vec3 normal(across, std::sqrt(1 - glm::dot(across, across)));
            // The highlight is white, so this takes it away.
            ASSERT_NEAR(light_at(image, i % 96, i / 96, 0) - light_at(image, i % 96, i / 96, 2),
                        0.7 * std::max(glm::dot(normal, to_light), 0.0), 0.012)
                << i % 96 << ", " << i / 96 << " with shadows " << shadows;
        }
    }
}

TEST_F(Volumes, ALitShellIsSmoothAcrossItsRidge) {
    write_grid("shell.vtk", {56, 56, 56},
               [](const Vec3& point) { return std::exp(-std::pow((glm::length(point) - 0.7) / 0.14, 2)); });
    const Image image =
        still(volume("shell.vtk", "color_map= ('white', 'white') opacity_map= (0, 0, 0.3, 0.9)") +
              from_front + in_the_dark);
    for (int i = 0; i < 96 * 64; ++i) {
        if (glm::length(seen_at(i % 96, i / 96)) > 0.45) continue;
        const auto level = [&](int shift) { return rgb_at(image, i % 96 + shift, i / 96)[0]; };
        ASSERT_GT(level(0), 100);
        ASSERT_LE(std::abs(level(-1) - 2 * level(0) + level(1)), 4) << i % 96 << ", " << i / 96;
    }
}

TEST_F(Volumes, CastShadowsOfTheRightDepthAndPlace) {
    // A slab that is 0.25 thick lies 2 above a wall and out of view. Light at 45 degrees puts its shadow in
    // the middle, where each ray has come through the square root of 2 times that.
    const auto wall_under = [&](const std::string& slots, const std::string& light,
                                const std::string& renderer) {
        return still(cube("color_map= ('white', 'white') opacity_map= (0.5, 0.5) thickness= 0.5 " + slots,
                          "scale= (0.5, 0.5, 0.125) position= (2.25, 0, 2)") +
                     "ACTOR new! modeler= [BOX new!] scale= (9, 9, 0.01) color= 'white' material= [MATERIAL "
                     "new! gloss= 0];"
                     "LIGHT new! position= (1, 0, 1) " +
                     light + ";" + from_front +
                     "SCENE new! background= 'black' ambient= 0 renderers= [RAYTRACER new! " + renderer +
                     "] start!;");
    };
    const double passed = std::exp2(-0.25 * std::sqrt(2.0) / (0.5 * std::cbrt(0.5 * 0.5 * 0.125)));
    for (const auto& [light, renderer] :
         {std::pair("angle= 0", ""), {"angle= 3", ""}, {"angle= 3", "quality= 'final' samples= 16"}}) {
        const Image image = wall_under("", light, renderer);
        const double lit = light_at(image, 10, 32);
        EXPECT_GT(lit, 0.6);
        EXPECT_NEAR(light_at(image, 56, 32) / lit, passed, 0.02) << light << renderer;
        for (const glm::ivec2 outside : {glm::ivec2(27, 32), {85, 32}, {56, 7}, {56, 56}})
            EXPECT_NEAR(light_at(image, outside.x, outside.y), lit, 0.03) << light << renderer;
    }
    for (const Image& image : {wall_under("lighting= 'none'", "", ""), wall_under("", "", "shadows= false")})
        EXPECT_NEAR(light_at(image, 56, 32), light_at(image, 10, 32), 0.02);
}

TEST_F(Volumes, SmokeShadesItselfAndTakesTheShadowsOfSurfaces) {
    const std::string smoke =
        cube("color_map= ('white', 'white') opacity_map= (0.5, 0.5) thickness= 1 lighting= 'scattering'") +
        "LIGHT new! position= (1, 0, 0) angle= 0;" + from_front;
    const std::string blind = "ACTOR new! modeler= [BOX new!] scale= (0.1, 2, 4) position= (3, 1.2, 0);";
    const Image open = still(smoke + in_the_dark);
    const Image shaded = still(smoke + blind + in_the_dark);
    for (int x = 20; x < 78; x += 7) {
        const double expected = 0.75 * 2 / 3 * std::exp2(seen_at(x, 0).x - 1);
        EXPECT_NEAR(light_at(open, x, 20), expected, 0.01) << x;
        EXPECT_NEAR(light_at(shaded, x, 29), expected, 0.01) << x;
        EXPECT_NEAR(light_at(shaded, x, 21), 0, 0.005) << x;
    }
}

TEST_F(Volumes, ABulbInsideFallsOffWithTheSquareOfTheDistance) {
    const Image image = still(
        cube("color_map= ('white', 'white') opacity_map= (0.1, 0.1) thickness= 1 lighting= 'scattering'") +
        "POINT_LIGHT new! position= (0, 0, 0) focal_point= (0, 0, -1) size= 0;" + from_front + in_the_dark);
    const double extinction = -std::log(0.9);
    for (const int x : {60, 66, 75}) {
        double expected = 0;
        for (int i = 0; i < 200; ++i) {
            const Vec3 point(seen_at(x, 32), 0.995 - i / 100.0);
            const double light =
                2.0 / 3 * std::exp(-extinction * glm::length(point)) / glm::dot(point, point);
            expected += std::min(light, 1.0) * extinction * std::exp(-extinction * (1 - point.z)) / 100;
        }
        EXPECT_NEAR(light_at(image, x, 32), expected, 0.04 * expected) << x;
    }
}

TEST_F(Volumes, UnlitColoursAreTheLegendsOnALogarithmicScaleWithBands) {
    write_grid("decades.vtk", {61, 2, 2}, [](const Vec3& point) {
        return point.x > 0.8 ? std::nan("") : std::pow(10.0, 2 * point.x + 2);
    });
    const Image image =
        still(volume("decades.vtk",
                     "lighting= 'none' color_scale= 'log' color_range= (10, 1000) color_bands= 2 "
                     "color_map= ('red', 'blue') color_below= 'lime' color_above= 'black' "
                     "opacity_map= (1, 1)") +
              from_front + on_white);
    for (const auto& [x, color] :
         {std::pair(30, lime), {33, red}, {46, red}, {49, blue}, {62, blue}, {66, black}, {77, white}})
        EXPECT_EQ(rgb_at(image, x, 32), color) << x;
}

TEST_F(Volumes, LabelsFillTheirCellsExactly) {
    write("labels.vtk",
          "# vtk DataFile Version 3.0\nlabels\nASCII\nDATASET STRUCTURED_POINTS\nDIMENSIONS 2 2 6\nORIGIN -1 "
          "-1 -1\n"
          "SPACING 2 2 0.37\nCELL_DATA 5\nSCALARS material int\nLOOKUP_TABLE default\n1 2 1 2 1\n");
    const std::string script =
        "ACTOR new! modeler= [VOLUME new! file= 'labels.vtk' color_by= 'material' color_range= (1, 2) "
        "color_map= ('black', 'black') opacity_map= (0, 0.75) thickness= 1];";
    EXPECT_NEAR(middle_light(script + from_front + on_white), std::pow(0.25, 2 * 0.37), 0.005);
}

TEST_F(Volumes, PresetsFillOnlyTheSlotsThatAreLeftAlone) {
    // Bone on the left and soft tissue on the right, in Hounsfield units.
    write_grid("scan.vtk", {21, 3, 3}, [](const Vec3& point) { return point.x < 0 ? 900 : 40; });
    const auto scan = [&](const std::string& slots) {
        return still(volume("scan.vtk", "preset= 'ct' lighting= 'none' " + slots) + from_front + in_the_dark);
    };
    const Image plain = scan("");
    EXPECT_GT(light_at(plain, 30, 32, 2), 0.6);
    EXPECT_LT(light_at(plain, 66, 32, 0), 0.2);
    EXPECT_EQ(rgb_at(scan("color_map= ('blue', 'blue')"), 30, 32), blue);
    EXPECT_EQ(rgb_at(scan("opacity_map= ((100, 1), (200, 0))"), 30, 32), black);
    EXPECT_GT(light_at(scan("thickness= 0.001"), 66, 32, 0), 0.4);
    EXPECT_EQ(printed("VOLUME new: v file= 'scan.vtk' color_by= 'v' preset= 'ct'; ACTOR new! modeler= v;"
                      "print(v.color_range, v.lighting); v preset= 'smoke'; print(v.color_range, v.lighting);"
                      "v lighting= 'surfaces'; print(v.lighting);"),
              "(-600, 1000) surfaces\n(40, 900) scattering\nsurfaces");
    still(volume("scan.vtk", "preset= 'density' opacity_map= (0, 1) thickness= 1") + on_white,
          testing::HasSubstr("every slot that it would fill is set"));
}

class LumpyVolumes : public Volumes {
protected:
    void SetUp() override {
        Volumes::SetUp();
        write_grid("lumps.vtk", {33, 29, 31}, [](const Vec3& p) {
            return std::max(0.0, 1 - glm::length(p) +
                                     0.2 * std::sin(7 * p.x) * std::sin(5 * p.y + 1) * std::cos(6 * p.z));
        });
    }

    const std::string scene =
        "VOLUME new: v file= 'lumps.vtk' color_by= 'v' preset= 'density'; ACTOR new! modeler= v; FLOOR new!;"
        "ACTOR new! modeler= [SPHERE new!] scale= (0.5, 0.5, 0.5) position= (0.5, 0.4, 0.3);"
        "CAMERA new! position= (1, 2, 4);";
};

TEST_F(LumpyVolumes, InterpolatedRaysMatchThoseOfEverySample) {
    std::ostringstream unread;
    Output output(unread);
    Notices notices;
    engine::Run run(output, notices, {.film = {{.size = Size{203, 131}}}});
    run.execute(engine::Statement::script(std::make_shared<Source>(
        Source{"test.osc", scene + "SCENE new! renderers= [RAYTRACER new! shadows= false] start!;"})));
    const Shot shot = run.results().reels.at(0).timeline.at(0);
    std::vector<GeometryPtr> geometry;
    for (const Instance& one : shot.instances) geometry.push_back(run.geometry().build(one.geometry));
    const Image drawn = renderers::make_renderer("RAYTRACER", run.geometry())->draw(shot, geometry);
    const Image traced = renderers::make_reference_tracer(run.geometry())->draw(shot, geometry);
    EXPECT_LT(mean_difference(drawn, traced), 0.2);
    EXPECT_LT(
        mean_over(drawn,
                  [&](int x, int y) { return difference(rgb_at(drawn, x, y), rgb_at(traced, x, y)) > 4; }),
        0.002);
}

TEST_F(LumpyVolumes, PixelsDependOnNeitherThreadsNorEarlierFrames) {
    write("film.osc", scene + "v thickness~ 0.02 + s.time / 10; SCENE new: s duration= 1 fps= 3 start!;");
    for (const char* command :
         {"oscar film.osc --threads 1 -o one.mkv", "oscar film.osc --threads 3 -o three.mkv"})
        EXPECT_EQ(shell(command + std::string(" --size 96x64 --quiet --no-cache")).messages, "");
    const std::vector<Image> one = decode("one.mkv");
    const std::vector<Image> three = decode("three.mkv");
    ASSERT_EQ(one.size(), 3U);
    for (std::size_t i = 0; i < one.size(); ++i) EXPECT_EQ(one[i].pixels, three.at(i).pixels);

    const std::string film = "SCENE new: s duration= 1 fps= 2 start!;";
    const Outcome changing = shoot(scene + "v thickness~ if s.time > 0 then 0.2 else 0.02;" + film);
    EXPECT_GT(mean_difference(changing.frames.at(0), changing.frames.at(1)), 1);
    EXPECT_EQ(changing.frames.at(1).pixels, still(scene + "v thickness= 0.2;" + film).pixels);
}

}  // namespace
}  // namespace oscar::test
