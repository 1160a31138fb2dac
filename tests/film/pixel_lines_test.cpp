// Lines and dots with a width in pixels, against the areas and colours that geometry and blending give.

#include <fmt/core.h>
#include <oneapi/tbb/global_control.h>

#include <numbers>
#include <random>

#include "tests/support/rendering.hpp"

namespace oscar::test {
namespace {

/// The picture is 720 high, so widths are in its own pixels. The flat camera has 100 of them to a unit.
class PixelLines : public Rendering {
protected:
    void SetUp() override {
        Rendering::SetUp();
        overrides.size = Size{64, 720};
        uses_cache = false;
        write_line({-1, -0.37, 0}, {1, 0.41, 0});
    }

    static void write_line(Vec3 from, Vec3 to) {
        write("line.vtk",
              fmt::format("# vtk DataFile Version 3.0\nline\nASCII\nDATASET POLYDATA\nPOINTS 2 float\n"
                          "{} {} {} {} {} {}\nLINES 1 3\n2 0 1\n",
                          from.x, from.y, from.z, to.x, to.y, to.z));
    }
    static void write_plate(int cells, double side) {
        write("plate.vtk", fmt::format("# vtk DataFile Version 3.0\nplate\nASCII\nDATASET STRUCTURED_POINTS\n"
                                       "DIMENSIONS {0} {0} 1\nORIGIN {1} {1} 0\nSPACING {2} {2} 1\n",
                                       cells + 1, -side / 2, side / cells));
    }
    static void write_cloud(const std::vector<Vec3f>& points) {
        write("cloud.ply",
              fmt::format("ply\nformat binary_little_endian 1.0\nelement vertex {}\nproperty float x\n"
                          "property float y\nproperty float z\nend_header\n",
                          points.size()) +
                  std::string(reinterpret_cast<const char*>(points.data()), points.size() * sizeof(Vec3f)));
    }

    Image view(const std::string& cast, const std::string& scene = "background= 'white'") const {
        return still(fmt::format("CAMERA new: eye position= (0, 0, 3.6) view_angle= 90 orthographic= true; {}"
                                 "SCENE new! {} start!;",
                                 cast, scene),
                     usual_notes());
    }

    static double ink_in_column(const Image& image, int x, int channel = 0) {
        double sum = 0;
        for (int y = 0; y < image.size.height; ++y) sum += 1 - light_at(image, x, y, channel);
        return sum;
    }
    static double ink_in(const Image& image) {
        return mean_over(image, [&](int x, int y) { return coverage(image, x, y); }) * image.size.width *
               image.size.height;
    }

    const std::string line =
        "ACTOR new: a modeler= [FIELD new: f file= 'line.vtk' line_width= 6] color= 'black';";
    const std::string cloud = "ACTOR new: a modeler= [MODEL new: m file= 'cloud.ply'] color= 'black';";
    /// It is plain white whatever the light.
    const std::string sheet = "MATERIAL new: paper emission= 1 gloss= 0 color= 'white';";
};

TEST_F(PixelLines, EveryColumnHasTheAreaOfTheBand) {
    for (const double slope : {0.0, 0.03, 0.39, 0.98}) {
        write_line({-1, 0.002 - slope, 0.5}, {1, 0.002 + slope, -0.3});
        for (const double width : {0.5, 1.0, 2.7}) {
            const Image image = view(line + fmt::format("f line_width= {};", width));
            for (int x = 0; x < 64; ++x)
                EXPECT_NEAR(ink_in_column(image, x), width * std::hypot(1, slope), 0.03) << slope << " " << x;
        }
    }
}

TEST_F(PixelLines, AreTheSameAtEveryQualityAndInOpenGl) {
    const Image standard = view(line);
    for (const Quality quality : {Quality::draft, Quality::final}) {
        overrides.quality = quality;
        EXPECT_TRUE(view(line).pixels == standard.pixels);
    }
    overrides.quality = Quality::standard;
    overrides.renderer = "VTK";
    EXPECT_TRUE(view(line).pixels == standard.pixels);
}

TEST_F(PixelLines, ShowWholeOnASlopeAndNotThroughAThinWall) {
    for (const char* camera : {"", "eye orthographic= false;"}) {
        for (const int tilt : {0, 55, -80}) {
            const std::string cast = line + camera + fmt::format("f line_width= 3; a rotate_x: {};", tilt);
            const auto with_wall = [&](double front) {
                return view(cast + sheet +
                            fmt::format("ACTOR new! parent= a modeler= [BOX new! size= (3, 3, 0.002)] "
                                        "position.z= {} material= paper;",
                                        front - 0.001));
            };
            const double alone = ink_in(view(cast));
            EXPECT_GT(alone, 3 * 63);
            EXPECT_NEAR(ink_in(with_wall(0)), alone, 0.5) << camera << tilt;
            EXPECT_NEAR(ink_in(with_wall(0.008)), 0, 0.5) << camera << tilt;
        }
    }
}

TEST_F(PixelLines, BehindASeeThroughSurfaceLookAsABlackSolidDoes) {
    const std::string veil =
        "ACTOR new! modeler= [BOX new! size= (3, 3, 0.01)] position.z= 1 color= 'orange' opacity= 0.6;";
    const std::string scene = "background= 'white' renderers= [RAYTRACER new! shadows= false]";
    const Image solid = view(
        veil + "ACTOR new! modeler= [BOX new!] material= [MATERIAL new! gloss= 0 color= 'black'];", scene);
    EXPECT_LE(difference(rgb_at(view(line + veil, scene), 32, 358), rgb_at(solid, 32, 358)), 10);
    EXPECT_EQ(rgb_at(view(line + veil + "a position.z= 2;", scene), 32, 358), black);
}

TEST_F(PixelLines, KeepTheirOpacityAtJointsAndOnATransparentBackground) {
    const Image image = view(line + "a opacity= 0.4;", "background= nil");
    for (int x = 0; x < 64; ++x) {
        int most = 0;
        for (int y = 0; y < 720; ++y) most = std::max<int>(most, image.pixel(x, y)[3]);
        EXPECT_EQ(most, 102) << x;
    }
    EXPECT_EQ(image.pixel(32, 100)[3], 0);
}

TEST_F(PixelLines, FadeInFog) {
    EXPECT_NEAR(light_at(view(line, "background= 'white' fog= 1.8"), 32, 358), 0.75, 0.01);
}

TEST_F(PixelLines, LookLikeABlackSolidInsideAVolume) {
    write("cube.vtk",
          "# vtk DataFile Version 3.0\ncube\nASCII\nDATASET STRUCTURED_POINTS\nDIMENSIONS 2 2 2\nORIGIN -1 "
          "-1 -1\n"
          "SPACING 2 2 2\nPOINT_DATA 8\nSCALARS heat float\nLOOKUP_TABLE default\n0 1 0 1 0 1 0 1\n");
    const std::string haze =
        "ACTOR new! modeler= [VOLUME new! file= 'cube.vtk' color_by= 'heat' opacity_map= (0.5, 0.5) "
        "thickness= 1];";
    const std::string scene = "background= 'white' renderers= [RAYTRACER new! shadows= false]";
    const Image solid = view(haze +
                                 "ACTOR new! modeler= [BOX new! size= (1, 1, 0.001)] material= [MATERIAL "
                                 "new! gloss= 0 color= 'black'];",
                             scene);
    EXPECT_GT(difference(rgb_at(solid, 32, 358), black), 40);
    EXPECT_LE(difference(rgb_at(view(line + haze, scene), 32, 358), rgb_at(solid, 32, 358)), 3);
}

TEST_F(PixelLines, EndAtTheClippingRangeAndAtTheCamera) {
    write_line({-1, 0, -10}, {1, 0, 10});
    const Patch kept(view(line + "eye clipping_range= (1.6, 4.6);"), black);
    EXPECT_NEAR(kept.x.low, 32 - 10 - 3, 1);
    EXPECT_NEAR(kept.x.high, 32 + 20 + 3, 1);
    // It passes under the camera, from a tenth of the way down to the bottom.
    write_line({0, -1, -6.4}, {0, -1, 50});
    const Patch passing(view(line + "eye orthographic= false;"), black);
    EXPECT_NEAR(passing.y.low, 360 + 36 - 3, 1);
    EXPECT_EQ(passing.y.high, 720);
}

TEST_F(PixelLines, CrowdedEdgesFadeOnlyOnASurface) {
    const std::string plate = sheet +
                              "ACTOR new! modeler= [FIELD new: f file= 'plate.vtk' edges= 'all' edge_color= "
                              "'black' edge_width= 1] material= paper;";
    const auto covered = [&](const std::string& cast) {
        const Image image = view(cast);
        return mean_over(image,
                         [&](int x, int y) {
                             return x >= 2 && x < 62 && y >= 330 && y < 390 ? coverage(image, x, y) : 0;
                         }) *
               64 * 720 / 3600;
    };
    write_plate(11, 2.2);
    EXPECT_NEAR(covered(plate), 1 - 0.95 * 0.95, 0.005);
    write_plate(150, 2.2);
    EXPECT_LT(covered(plate), 0.001);
    EXPECT_GT(
        covered(
            "ACTOR new! modeler= [FIELD new! file= 'plate.vtk' edges= 'all' surface= false] color= 'black';"),
        0.6);
}

TEST_F(PixelLines, ARadiusKeepsTubes) {
    EXPECT_NEAR(
        ink_in_column(
            view(unlit + "ACTOR new! modeler= [FIELD new! file= 'line.vtk' radius= 0.1] color= 'black';"),
            32),
        20 * std::hypot(1, 0.39), 0.3);
}

TEST_F(PixelLines, ATrailThinsOut) {
    const Image image = frame(
        "ACTOR new: a; CAMERA new! position= (0, 0, 3.6) view_angle= 90 orthographic= true;"
        "TRAIL new! of= a color= 'black' width= 10 length= 0.25;"
        "SCENE new! background= 'white' duration= 0.3 cues= [MOVE new! target= a slot= 'position.x' "
        "from= -0.3 to= 0.3 duration= 0.25 ease= 'linear'] start!;",
        6);
    EXPECT_NEAR(ink_in_column(image, 12), 10 * (0.2 + 0.8 / 6), 0.1);
    EXPECT_NEAR(ink_in_column(image, 52), 10 * (0.2 + 0.8 * 5 / 6), 0.1);
}

TEST_F(PixelLines, ADotHasItsAreaAtAnyDepth) {
    for (const float z : {3.0F, -40.0F}) {
        write_cloud({{0.003F, 0.011F, z}});
        EXPECT_NEAR(ink_in(view(cloud + "m dot_size= 9; eye orthographic= false;")),
                    std::numbers::pi * 4.5 * 4.5, 0.8);
    }
}

TEST_F(PixelLines, ACrowdedCloudIsSolidAndShadedByItsSlope) {
    std::mt19937 random(1);
    std::uniform_real_distribution<float> across(-0.25F, 0.25F);
    std::vector<Vec3f> points(40'000);
    for (Vec3f& point : points) {
        point = {across(random), across(random), 0};
        point.z = std::min(-2 * point.x, 0.0F);
    }
    write_cloud(points);
    const std::string cast = cloud + "a color= 'red'; m dot_size= 3;";
    const Image image = view(cast);
    for (int y = 340; y < 380; ++y) {
        for (int x = 10; x < 26; ++x) EXPECT_LE(difference(rgb_at(image, x, y), red), 2);
        for (int x = 40; x < 54; ++x) EXPECT_LT(rgb_at(image, x, y)[0], 225);
    }
    const tbb::global_control one(tbb::global_control::max_allowed_parallelism, 1);
    EXPECT_TRUE(view(cast).pixels == image.pixels);
}

TEST_F(PixelLines, FaintDotsInOnePixelAddUp) {
    write_cloud(std::vector(40'000, Vec3f(0)));
    EXPECT_NEAR(light_at(view(cloud + "m dot_size= 3; a opacity= 0.00002;"), 32, 360), std::exp(-0.8), 0.02);
}

TEST_F(PixelLines, OnlyALargeBareTableIsDotsUnasked) {
    const auto style_of = [&](int count, const char* column, const char* settings) {
        std::string table = fmt::format("id,x,y,z,{}\n", column);
        for (int i = 0; i < count; ++i) table += fmt::format("{},{},{},{},1\n", i, i % 23, i % 29, i % 31);
        write("points.csv", table);
        return printed(fmt::format("print([PARTICLES new! file= 'points.csv' {}].style);", settings));
    };
    EXPECT_EQ(style_of(10'000, "q", ""), "dots");
    EXPECT_EQ(style_of(10'000, "q", "radius= 1"), "spheres");
    EXPECT_EQ(style_of(10'000, "radius", ""), "spheres");
    EXPECT_EQ(style_of(50, "q", ""), "spheres");
    EXPECT_EQ(style_of(50, "q", "dot_size= 4"), "dots");
}

}  // namespace
}  // namespace oscar::test
