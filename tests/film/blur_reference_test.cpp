// The ray tracer's reconstructed blur, against the mean of many sharp pictures.

#include <fmt/core.h>

#include <numbers>

#include "geometry/store/geometry_store.hpp"
#include "renderers/common/exposure.hpp"
#include "renderers/common/srgb_pixels.hpp"
#include "renderers/renderers.hpp"
#include "tests/support/rendering.hpp"
#include "tests/support/sample_files.hpp"
#include "tests/support/shot_run.hpp"

namespace oscar::test {
namespace {

using renderers::Exposure;
using renderers::Scenery;

/// Draws a scenery with no blur, by shearing the instances as its lens sample does.
Image draw_sharp(Renderer& renderer, const Scenery& scenery, Quality quality) {
    Shot shot = scenery.shot;
    shot.settings.quality = quality;
    shot.camera.aperture = 0;
    shot.shutter_samples.clear();
    shot.instances.clear();
    const Mat4 to_world =
        translation(shot.camera.position) * Mat4(shot.camera.axes() * shot.camera.distance());
    std::vector<GeometryPtr> geometry;
    for (const auto* objects : {&scenery.instances, &scenery.volumes}) {
        for (const Scenery::SceneInstance& object : *objects) {
            shot.instances.push_back(*object.instance);
            shot.instances.back().transform = to_world * glm::inverse(object.to_local);
            geometry.push_back(object.geometry);
        }
    }
    return renderer.draw(shot, geometry);
}

Image converged(Renderer& renderer, const Exposure& exposure) {
    const int count = exposure.measure_defocus() > 0 ? 144 : 55;
    Image image;
    std::vector<glm::vec4> sums;
    for (int i = 0; i < count; ++i) {
        const double angle = 2 * std::numbers::pi * std::numbers::phi * i;
        const double radius = std::sqrt((i * 59 % count + 0.5) / count);
        exposure.with_scenery_at(
            (i + 0.5) / count, {radius * Vec2(std::cos(angle), std::sin(angle))},
            [&](const Scenery& scenery) { image = draw_sharp(renderer, scenery, Quality::standard); });
        sums.resize(image.pixels.size() / Image::channels, glm::vec4(0));
        for (std::size_t at = 0; at < sums.size(); ++at)
            sums[at] +=
                renderers::decode_pixel(&image.pixels[at * Image::channels]) / static_cast<float>(count);
    }
    for (std::size_t at = 0; at < sums.size(); ++at)
        renderers::encode_pixel(&image.pixels[at * Image::channels], sums[at]);
    return image;
}

/// In 8-bit levels, over all four channels.
double rms_error(const Image& image, const Image& truth) {
    double sum = 0;
    for (std::size_t i = 0; i < image.pixels.size(); ++i)
        sum += std::pow(image.pixels[i] - truth.pixels[i], 2);
    return std::sqrt(sum / static_cast<double>(image.pixels.size()));
}

struct Case {
    const char* name;
    std::string cast;
};

const std::string rings = R"(
    for i in range(5) {
        let turn = 1.3 * i;
        ACTOR new! modeler= [TORUS new! radius= 0.6 tube_radius= 0.2] color= 'tomato'
            position~ (2 * cos(turn + 0.3 * s.time), 1 + 0.1 * i, 2 * sin(turn + 0.3 * s.time))
            orientation~ (50 * turn + 30 * s.time, 0, 20 * turn);
    }
    ACTOR new: slab modeler= [BOX new! size= (8, 0.1, 8)] color= 'lightgray';)";
const std::string ball =
    "ACTOR new: ball modeler= [SPHERE new! radius= 0.7] color= 'navy' "
    "position~ (3 * s.time - 3, 1.1, s.time - 1);";
const std::string checker = "FLOOR new! material= 'checker';";
const std::string shutter = "eye shutter= 0.3;";
const std::string lens = "eye aperture= 0.7;";

class BlurReference : public Rendering, public testing::WithParamInterface<Case> {
protected:
    void SetUp() override {
        Rendering::SetUp();
        write("sheet.vtp", square_vtp("0 1 2 3", 1));
        std::array<std::vector<std::string>, 2> atoms;
        for (int i = 0; i < 120; ++i) {
            const int step = i % 2;
            atoms[step].push_back(fmt::format(
                "{} {} {} {} {}", i / 2 + 1, i / 2 % 2 + 1, 5 + 2 * std::sin(0.9 * (i - step) + 0.5 * step),
                2 + std::cos(1.7 * (i - step) + step), 5 + 2 * std::sin(0.23 * (i - step))));
        }
        write("run.dump", dump_step(0, atoms[0]) + dump_step(1, atoms[1]));
        std::string grid =
            "# vtk DataFile Version 3.0\n\nASCII\nDATASET STRUCTURED_POINTS\nDIMENSIONS 6 6 6\nORIGIN -1 0 "
            "-1\n"
            "SPACING 0.4 0.4 0.4\nPOINT_DATA 216\nSCALARS v float\nLOOKUP_TABLE default\n";
        for (int i = 0; i < 216; ++i) grid += fmt::format("{}\n", std::sin(0.37 * i * i));
        write("grid.vtk", grid);
    }
};

TEST_P(BlurReference, ItIsAsNearTheTruthAsTheMeanOfElevenToThirtyOneDrafts) {
    const ShotRun film(
        "SCENE new: s fps= 1 duration= 2 background= 'white' renderers= [RAYTRACER new! size= (150, 87)];"
        "CAMERA new: eye position= (0.5, 3.5, 7) focal_point= (0, 1, 0);" +
        GetParam().cast + "s start!;");
    const Shot shot = film.shot(1);
    std::vector<GeometryPtr> geometry;
    for (const Instance& instance : shot.instances) geometry.push_back(film.store().build(instance.geometry));
    const auto renderer = renderers::make_renderer("RAYTRACER", film.store());
    const Exposure exposure(shot, geometry, film.store());

    const Image truth = converged(*renderer, exposure);
    const double averaged = rms_error(exposure.integrate([&](const Scenery& scenery, bool) {
        return draw_sharp(*renderer, scenery, Quality::draft);
    }),
                                      truth);
    // Rounding to eight bits alone makes two pictures differ by 0.4.
    EXPECT_LT(rms_error(renderer->draw(shot, geometry), truth), std::max(averaged, 0.4));
    // The case is worth having only if the blur matters.
    exposure.with_scenery_at(1, {}, [&](const Scenery& scenery) {
        EXPECT_GT(rms_error(draw_sharp(*renderer, scenery, Quality::standard), truth), 2 * averaged);
    });
}

INSTANTIATE_TEST_SUITE_P(
    With, BlurReference,
    testing::Values(
        Case{"shutter", rings + shutter}, Case{"lens", rings + lens}, Case{"both", rings + shutter + lens},
        Case{"no_perspective", rings + lens + "eye orthographic= true;"},
        Case{"no_background", ball + shutter + lens + "s background= 'transparent';"},
        Case{"uncovered_detail", checker + ball + shutter},
        Case{"pan_and_zoom",
             checker + rings + shutter + "eye focal_point.x~ s.time view_angle~ 34 - 4 * s.time;"},
        Case{"moving_shadow", rings + shutter + "LIGHT new! position~ (6 * s.time - 5, 5, 2) angle= 1;"},
        Case{"mirror", rings + shutter + "slab material= [MATERIAL new! metal= 1 roughness= 0];"},
        Case{"glass", checker + ball + lens + "ball material= 'glass' color= 'white';"},
        Case{"see_through", checker + ball + shutter + "ball opacity= 0.4;"},
        Case{"wheel", shutter + "ACTOR new! modeler= [BOX new! size= (3, 0.2, 0.2)] position.y= 1 "
                                "orientation.z~ 400 * s.time;"},
        Case{"atoms", shutter + "PARTICLES new: p file= 'run.dump' radius= 0.2 color_by= 'type';"
                                "ACTOR new! modeler= p position= (-5, -1, -5);"
                                "s cues= [PLAY new! liaison= p speed= 1];"},
        Case{"warp", shutter + "ACTOR new! rotate_y: 60 modeler= [FIELD new! file= 'sheet.vtp' "
                               "warp_by= 'shift' warp_scale~ 4 * s.time - 4];"},
        Case{"volume", lens + "eye focus= 5; ACTOR new! scale= 0.6 modeler= [VOLUME new! file= 'grid.vtk' "
                              "color_by= 'v'];"}),
    [](const auto& one) { return one.param.name; });

class Reconstruction : public Rendering {
protected:
    void SetUp() override {
        Rendering::SetUp();
        overrides.size = {320, 128};
    }
    Image second_frame(const std::string& cast) const {
        return frame("SCENE new: s fps= 1 duration= 2 renderers= [RAYTRACER new! shadows= false];" + cast +
                         "s start!;",
                     1);
    }
};

TEST_F(Reconstruction, WhatStandsStillKeepsItsPixels) {
    const std::string cast =
        "CAMERA new: eye position= (0, 0, 9); ACTOR new! modeler= [TORUS new!] material= 'checker' "
        "rotate_x: 50 position.x= -3; ACTOR new! modeler= [SPHERE new!] position~ (3, s.time - 1, 0);";
    const Image sharp = second_frame(cast);
    const Image blurred = second_frame(cast + "eye shutter= 0.1;");
    EXPECT_GT(mean_difference(blurred, sharp), 0.05);
    EXPECT_EQ(
        mean_over(sharp,
                  [&](int x, int y) { return x < 192 && rgb_at(sharp, x, y) != rgb_at(blurred, x, y); }),
        0);
}

TEST_F(Reconstruction, RaysGiveTheMotionThatTheRasteriserDoes) {
    const ShotRun film(
        "SCENE new: s fps= 1 duration= 2 renderers= [RAYTRACER new! size= (150, 87) shadows= false];"
        "CAMERA new: eye position= (0.5, 3.5, 7) focal_point= (0, 1, 0);" +
        ball + shutter + lens + "s start!;");
    const Shot shot = film.shot(1);
    const std::array geometry{film.store().build(shot.instances.at(0).geometry)};
    EXPECT_LT(rms_error(renderers::make_reference_tracer(film.store())->draw(shot, geometry),
                        renderers::make_renderer("RAYTRACER", film.store())->draw(shot, geometry)),
              0.5);
}

TEST_F(Reconstruction, ASharpForegroundHasNoHalo) {
    const Image image = second_frame(
        "CAMERA new! position= (0, 0, 4) aperture= 0.4; s background= 'white';"
        "ACTOR new! modeler= [BOX new! size= (1, 1, 0.001)] color= 'black' material= [MATERIAL new! gloss= "
        "0];"
        "ACTOR new! modeler= [BOX new! size= (99, 99, 1)] color= 'yellow' position.z= -20;");
    // The square reaches 29.86 pixels from the middle.
    for (int y = 36; y < 92; ++y) {
        EXPECT_LE(difference(rgb_at(image, 160 + 28, y), rgb_at(image, 160, y)), 1) << y;
        EXPECT_LE(difference(rgb_at(image, 160 + 30, y), rgb_at(image, 160 + 60, y)), 2) << y;
    }
}

TEST_F(Reconstruction, ASmallLightBecomesAnEvenDiscAndKeepsItsLight) {
    const std::string cast =
        unlit +
        "CAMERA new: eye position= (0, 0, 10); s background= 'black';"
        "ACTOR new! modeler= [SPHERE new! radius= 0.1] color= 'white' material= [MATERIAL new! emission= 1];";
    const auto light_in = [](const Image& image) {
        return 320 * 128 * mean_over(image, [&](int x, int y) { return light_at(image, x, y); });
    };
    const double light = light_in(second_frame(cast));
    const Image image = second_frame(cast + "eye aperture= 1.4 focus= 5;");
    EXPECT_NEAR(light_in(image), light, 0.03 * light);
    const double radius = 0.7 * (1.0 / 5 - 1.0 / 10) * 64 / std::tan(glm::radians(15.0));
    const double level = light / (std::numbers::pi * radius * radius);
    for (int y = 0; y < 128; ++y) {
        for (int x = 0; x < 320; ++x) {
            const double distance = glm::distance(Vec2(x, y) + 0.5, Vec2(160, 64)) / radius;
            if (distance > 0.7 && distance < 1.35) continue;
            ASSERT_NEAR(light_at(image, x, y), distance < 1 ? level : 0, 0.15 * level) << x << ", " << y;
        }
    }
}

}  // namespace
}  // namespace oscar::test
