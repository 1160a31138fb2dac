#include "base/archive.hpp"
#include "base/cache.hpp"
#include "base/numbers.hpp"
#include "engine/run.hpp"
#include "geometry/cuts/cut_operations.hpp"
#include "tests/support/workspace.hpp"

namespace oscar::test {
namespace {

TEST(Numbers, FortranSpellingsAreNumbersAndTouchingColumnsAreNot) {
    EXPECT_EQ(parse_number("1.0D+03"), 1000.0);
    EXPECT_EQ(parse_number("0.25-104"), 0.25e-104);
    EXPECT_EQ(parse_number("+2"), 2.0);
    for (const char* word : {"", "-", "1.5-2.5", "12-345", "1e", "*****", "1,5"})
        EXPECT_FALSE(parse_number(word)) << word;
}

Shot shot_at(double time, double degrees, double data_time) {
    Shot shot{.time = time};
    shot.camera = {.identity = 1, .position = rotation_about({0, 1, 0}, degrees) * Vec3(0, 0, 5)};
    shot.instances.push_back(
        {.identity = 7,
         .transform = translation({time, 0, 0}) * glm::mat4_cast(rotation_about({0, 0, 1}, degrees)) *
                      scaling({2, 3, 4}),
         .geometry = {.source = RunSource{.format = "pvd", .data = {{"a.pvd"}}, .time = data_time},
                      .operations = {geometry::WarpOp{time}}},
         .material = {.color_map = ColorMap{distinct_colors(2), {0, 1}}}});
    shot.overlays.push_back({.content = overlay::Label{{"t"}}});
    return shot;
}

using Timelines = Workspace;

TEST_F(Timelines, AreSampledAtAnyTime) {
    Timeline timeline;
    timeline.add(shot_at(0, 0, 100));
    timeline.add(shot_at(1, 90, 200));
    timeline.add(shot_at(1.25, 0, 0));
    const Shot between = timeline.at(0.5);
    const Shot expected = shot_at(0.5, 45, 150);
    EXPECT_LT(glm::distance(between.camera.position, expected.camera.position), 1e-12);
    for (int column = 0; column < 4; ++column) {
        EXPECT_LT(
            glm::distance(between.instances[0].transform[column], expected.instances[0].transform[column]),
            1e-12);
    }
    EXPECT_EQ(to_bytes(between.instances[0].geometry), to_bytes(expected.instances[0].geometry));
    EXPECT_EQ(timeline.at(1.125).instances[0].geometry.run()->time, 100);
    EXPECT_EQ(to_bytes(timeline.at(9)), to_bytes(shot_at(1.25, 0, 0)));
}

TEST_F(Timelines, DoNotBlendAcrossACut) {
    Shot other = shot_at(1, 90, 0);
    other.camera.identity = 2;
    EXPECT_EQ(blend_shots(shot_at(0, 0, 0), other, 0.9).camera.position, Vec3(0, 0, 5));
}

TEST(GeometryCaches, KeepToTheirBudgetButFindWhatIsStillHeld) {
    Cache cache({3, 96, 10'000});
    int made = 0;
    const auto get = [&](int key) {
        return cache.get(hash_of(key),
                         [&] { return ++made, Geometry(ParticleSet{{.points = std::vector<Vec3f>(1000)}}); });
    };
    const GeometryPtr held = get(0);
    for (int key = 1; key <= 20; ++key) get(key);
    EXPECT_EQ(get(0), held);
    get(20);
    EXPECT_EQ(made, 21);
    get(1);
    EXPECT_EQ(made, 22);
}

TEST(Collector, FreesCyclesOfBlocksAndTheirOwners) {
    std::ostringstream printed;
    Notices notices;
    Output output(printed);
    engine::Run run(output, notices);
    run.director().collect_garbage();
    const std::size_t before = run.director().heap.cell_count();
    run.execute(engine::Statement::script(std::make_shared<Source>(
        Source{"test.osc", "for i in range(1000) { let o = [SCALAR new!]; o method: ('me?', || o); }"})));
    run.director().collect_garbage();
    EXPECT_EQ(run.director().heap.cell_count(), before);
}

TEST(Collector, RunsInASceneThatHasOnlyBindings) {
    std::ostringstream printed;
    Notices notices;
    Output output(printed);
    engine::Run run(output, notices);
    run.director().heap.stress();
    run.execute(engine::Statement::script(
        std::make_shared<Source>(Source{"test.osc",
                                        "ACTOR new! modeler= [SPHERE new!] position~ (film.time, 0, 0) * 2; "
                                        "SCENE new: film duration= 40;"})));
    const std::size_t before = run.director().heap.cell_count();
    std::size_t most = 0;
    run.load(engine::Statement::script(std::make_shared<Source>(Source{"test.osc", "film start!;"})));
    while (run.advance()) most = std::max(most, run.director().heap.cell_count());
    EXPECT_GT(most, 0);
    EXPECT_LT(most, before + 100);  // each of the 960 frames makes two lists
}

}  // namespace
}  // namespace oscar::test
