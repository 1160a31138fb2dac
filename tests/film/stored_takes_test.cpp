// The takes in tests/stored/takes/, one for each version, against what everything.osc there says.

#include <set>

#include "base/archive.hpp"
#include "formats/takes/take_file.hpp"
#include "stage/pictures/texture.hpp"
#include "tests/support/workspace.hpp"

namespace oscar::test {
namespace {

std::string stored_take_path(int version) {
    return source_path("tests/stored/takes/version" + std::to_string(version) + ".take");
}

std::string first_shot_bytes(int version) {
    const File file = File::open(stored_take_path(version));
    const std::vector<formats::Record> records = formats::read_log(file);
    return formats::unpack_record(
        file, *std::ranges::find(records, formats::RecordKind::key_shot, &formats::Record::kind));
}

class StoredTakes : public testing::TestWithParam<int> {
protected:
    std::size_t index_of(const std::string& name) const {
        return std::ranges::find(first.shot.instances, name, &Instance::name) - first.shot.instances.begin();
    }
    const Instance& instance(const std::string& name) const {
        return first.shot.instances.at(index_of(name));
    }
    Geometry geometry(const std::string& name) const {
        return take.geometry(first.geometry.at(index_of(name)));
    }
    template <class Kind>
    const Kind& mark(std::size_t index) const {
        return std::get<Kind>(first.shot.overlays.at(index).content);
    }

    const formats::TakeFile take{stored_take_path(GetParam())};
    const formats::StoredShot first = take.at(0);
    const Color red{{1, 0, 0}};
    const Color blue{{0, 0, 1}};
};

TEST_P(StoredTakes, KeepTheirTimesAndMotion) {
    EXPECT_EQ(take.version(), GetParam());
    EXPECT_THAT(take.times(), testing::ElementsAre(0, 0.5, 1));
    EXPECT_EQ(take.ending().fps, 2);
    EXPECT_EQ(instance("crate").transform[3], glm::dvec4(3, 0.5, 0, 1));
    EXPECT_NEAR(take.at(1).shot.instances.at(index_of("crate")).transform[3].z, 2, 1e-3);
    EXPECT_NEAR(take.at(1).shot.instances.at(index_of("bar")).transform[0].x, std::cos(glm::radians(700.0)),
                1e-3);
    EXPECT_GT(take.segments_between(0, 0.5), 1);
    EXPECT_NEAR(take.bounds(0, 2).high.z, 2.5, 1e-6);
}

TEST_P(StoredTakes, KeepTheirCamerasAndSurroundings) {
    const Shot& shot = first.shot;
    EXPECT_EQ(shot.settings.size, (Size{96, 64}));
    const Camera& eye = shot.camera;
    EXPECT_EQ(std::tuple(eye.position, eye.focal_point, eye.view_angle, eye.clipping),
              std::tuple(Vec3(0, 3, 14), Vec3(0, 2, 0), 35, Range{1, 99}));
    EXPECT_EQ(std::tuple(eye.shutter, eye.aperture, eye.focus), std::tuple(0.125, 0.05, 12));
    EXPECT_TRUE(shot.other_cameras.at(1).is_orthographic);
    EXPECT_EQ(take.bytes_of(shot.background_picture.value().path),
              read_file(source_path("tests/stored/takes/card.png")));
    EXPECT_EQ(std::tuple(shot.ambient, shot.fog.value().start, shot.fog.value().color),
              std::tuple(0.3, 5, red));
    const Environment& sky = shot.environment.value();
    EXPECT_EQ(std::tuple(sky.rotation, sky.intensity, sky.color.rgb, sky.is_backdrop),
              std::tuple(40, 0.25, Vec3(0, 1, 1), false));
    EXPECT_TRUE(take.contains(sky.panorama.value().path));
}

TEST_P(StoredTakes, KeepTheirLights) {
    const std::vector<stage::Light>& lights = first.shot.lights;
    ASSERT_EQ(lights.size(), 4);
    EXPECT_EQ(std::tuple(lights[0].kind, lights[0].to_light, lights[0].intensity, lights[0].color.rgb),
              std::tuple(LightKind::distant, Vec3(0, 1, 0), 0.5, Vec3(1, 1, 0)));
    EXPECT_EQ(std::tuple(lights[1].kind, lights[1].position, lights[1].reference_distance),
              std::tuple(LightKind::point, Vec3(0, 4, 4), 6));
    EXPECT_EQ(std::tuple(lights[2].kind, lights[2].cone.y), std::tuple(LightKind::spot, 50));
    EXPECT_EQ(std::tuple(lights[3].kind, lights[3].size), std::tuple(LightKind::area, Vec2(2, 3)));
}

TEST_P(StoredTakes, KeepTheirMaterials) {
    EXPECT_TRUE(instance("ground").is_ground && instance("ground").shows_only_shadows);
    const Material& bar = instance("bar").material;
    const Finish& finish = bar.finish.value();
    EXPECT_EQ(std::tuple(bar.color.rgb, bar.opacity), std::tuple(Vec3(0.25, 0.5, 1), 0.75));
    EXPECT_EQ(
        std::tuple(finish.metal, finish.roughness, finish.gloss, finish.glass, finish.ior, finish.emission),
        std::tuple(0.1, 0.2, 0.3, 0.4, 1.6, 0.7));
    const Material& cloud = instance("cloud").material;
    const ColorMap& map = cloud.color_map.value();
    EXPECT_EQ(std::tuple(map.range, map.is_logarithmic, map.bands, map.below, map.above, map.missing.rgb),
              std::tuple(Range{2, 11}, true, 5U, blue, red, Vec3(0, 1, 0)));
    EXPECT_EQ(cloud.transfer_function.value().thickness, 0.3);
    EXPECT_EQ(cloud.transfer_function.value().opacities.back(), Vec2(11, 0.5));
}

TEST_P(StoredTakes, KeepTheirSurfacePrograms) {
    using Op = Formula::Op;
    const Finish& finish = instance("painted").material.finish.value();
    const SurfaceProgram& program = finish.program.value();
    const auto step_for = [&](Formula::Index value) { return program.formula.steps.at(value); };
    EXPECT_EQ(finish.bump, 0.01);
    EXPECT_EQ(step_for(program.results[SurfaceProgram::height]).op, Op::sin);
    const Formula::Step mix = step_for(program.results[SurfaceProgram::color]);
    EXPECT_EQ(std::tuple(mix.op, mix.b), std::tuple(Op::lerp, SurfaceProgram::color));
    EXPECT_EQ(std::tuple(step_for(mix.a).op, step_for(mix.a).a), std::tuple(Op::picture, SurfaceProgram::uv));
    EXPECT_EQ(program.formula.numbers.at(step_for(mix.c).a), Vec3(0.25));
    EXPECT_TRUE(take.contains(program.formula.pictures.at(0).path));
    std::set<Op> used;
    for (const Formula::Step& step : std::span(program.formula.steps).subspan(SurfaceProgram::input_count))
        used.insert(step.op);
    EXPECT_EQ(used.size(), 45) << "It uses every operation that there was.";
}

TEST_P(StoredTakes, KeepTheirOverlaysAndCharts) {
    const Overlay& note = first.shot.overlays.at(0);
    EXPECT_EQ(std::tuple(note.corner, note.position, note.height, note.font),
              std::tuple(Anchor::bottom, Vec2(0.5, 0.75), 0.06, "DejaVu Sans"));
    EXPECT_EQ(std::tuple(note.color, note.plate_color, note.has_plate, note.opacity),
              std::tuple(red, blue, true, 0.5));
    const auto& label = mark<overlay::Label>(0);
    EXPECT_EQ(std::tuple(label.words.text, label.words.has_markup, label.clock.value().decimals),
              std::tuple("CO_2", true, 2));
    EXPECT_EQ(mark<overlay::Label>(1).target, Vec3(1, 2, 3));
    const auto& legend = mark<overlay::Legend>(2);
    EXPECT_EQ(std::tuple(legend.title.text, legend.categories.at(1), legend.length),
              std::tuple("elements", "O", 0.4));
    const auto& plot = mark<overlay::Plot>(3);
    EXPECT_EQ(std::tuple(plot.title.text, plot.x_title.text, plot.colors.at(0), plot.x_range, plot.y_range),
              std::tuple("crate", "when", red, Range{0, 2}, Range{0.5, 4}));
    EXPECT_EQ(std::tuple(plot.size, plot.shows_future, plot.is_logarithmic),
              std::tuple(Vec2(0.25, 0.5), false, true));
    EXPECT_EQ(mark<overlay::Plot>(4).style, overlay::Plot::Style::bars);
    const auto& bar = mark<overlay::ScaleBar>(5);
    EXPECT_EQ(std::tuple(bar.length, bar.factor, bar.unit), std::tuple(2, 10, "nm"));
    EXPECT_THAT(mark<overlay::Axes>(6).names, testing::ElementsAre("a", "b", "c"));
    EXPECT_TRUE(take.contains(mark<overlay::Picture>(7).path));

    const std::vector<Chart>& charts = take.ending().charts;
    ASSERT_EQ(charts.size(), 2);
    EXPECT_EQ(charts[0].plot, first.shot.overlays.at(3).identity);
    EXPECT_EQ(charts[0].series.at(0).name, "depth");
    EXPECT_EQ(charts[0].series.at(0).samples.back().position, Vec2(1, 2));
    EXPECT_THAT(charts[1].categories, testing::ElementsAre("apple", "pear"));
}

TEST_P(StoredTakes, KeepTheirMeshesAndTextures) {
    EXPECT_EQ(geometry("bar").common().bounds().high, Vec3(1, 0.25, 0.125));
    EXPECT_EQ(geometry("tile").as<TriangleMesh>().colors.to_vector().at(2), Rgba(0, 0, 255, 255));
    EXPECT_GT(geometry("wall").as<TriangleMesh>().triangles.size(), 100) << "It was divided to be displaced.";
    const auto crate = geometry("crate").as<TriangleMesh>();
    EXPECT_EQ(crate.uvs.size(), 36);
    EXPECT_EQ(crate.texture->picture().size, (Size{8, 8}));
    EXPECT_FALSE(crate.texture->has_transparency());
    EXPECT_TRUE(geometry("veil").as<TriangleMesh>().texture->has_transparency());
}

TEST_P(StoredTakes, KeepTheirParticlesAndVolumes) {
    const auto pair = geometry("pair").as<ParticleSet>();
    EXPECT_EQ(pair.position(1), Vec3(2.25, 1, 1));
    EXPECT_THAT(pair.ids, testing::ElementsAre(7, 9));
    EXPECT_EQ(pair.tracking, Tracking::by_id);
    EXPECT_EQ(pair.stick_count(), 1);
    EXPECT_EQ(pair.cell.value().lengths(), Vec3(8, 9, 10));
    EXPECT_THAT(pair.cell.value().wraps, testing::ElementsAre(true, true, false));
    const auto cloud = geometry("cloud").as<CellMesh>();
    EXPECT_THAT(cloud.cells->grid, testing::ElementsAre(3, 2, 2));
    EXPECT_TRUE(cloud.cells->is_lattice);
    EXPECT_EQ(cloud.fields.at(0).info.range, (Range{1, 12}));
    EXPECT_EQ(cloud.fields.at(0).values.to_vector().at(4), 5);
}

/// Checksums keep such records from a file's reader, unless someone has made them match.
TEST_P(StoredTakes, HaveShotsThatAreRefusedOrHarmlessWithAByteChanged) {
    const std::string whole = first_shot_bytes(GetParam());
    int refused = 0;
    for (std::size_t at = 0; at < whole.size(); at += 29) {
        std::string bytes = whole;
        bytes[at] = static_cast<char>(~bytes[at]);
        try {
            formats::decode_fields<formats::StoredShot>(
                GetParam() == 1 ? formats::migrate_version1(formats::TakeContent::shot, bytes) : bytes);
        } catch (const Error&) {
            ++refused;
        }
    }
    EXPECT_GT(refused, 10);
}

INSTANTIATE_TEST_SUITE_P(Versions, StoredTakes, testing::Values(1, 2));

TEST(TakeMigration, GivesTheShotsThatVersion2Holds) {
    const formats::TakeFile old(stored_take_path(1));
    const formats::TakeFile recent(stored_take_path(2));
    for (const double time : {0.0, 0.25, 1.0}) {
        std::array stored{old.at(time), recent.at(time)};
        // The name of a geometry is a hash of its bytes, which differ.
        for (formats::StoredShot& one : stored) {
            for (Instance& instance : one.shot.instances) instance.geometry = {};
        }
        EXPECT_TRUE(to_bytes(stored[0].shot, stored[0].bounds) == to_bytes(stored[1].shot, stored[1].bounds))
            << time;
    }
}

TEST(TakeMigration, RefusesRecordsThatAreCutShort) {
    const std::string bytes = first_shot_bytes(1);
    EXPECT_NO_THROW(formats::migrate_version1(formats::TakeContent::shot, bytes));
    for (std::size_t length = 0; length < bytes.size(); length += 97)
        EXPECT_THROW(formats::migrate_version1(formats::TakeContent::shot, bytes.substr(0, length)), Error)
            << length;
}

}  // namespace
}  // namespace oscar::test
