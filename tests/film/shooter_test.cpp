// Shoots through the engine alone, as a binding would: no command line, and no console.
#include "engine/shooting/shooter.hpp"

#include <filesystem>
#include <sstream>

#include "base/run_files.hpp"
#include "engine/run.hpp"
#include "tests/support/workspace.hpp"

namespace oscar::test {
namespace {

using testing::ElementsAre;

class EventLog final : public engine::ShootingObserver {
public:
    void on_start(std::int64_t total) override { totals.push_back(total); }
    void on_progress(std::int64_t done) override { progress.push_back(done); }
    void on_film_finished(const engine::FinishedFilm& film) override { films.push_back(film); }
    void on_scene_exported(const std::string& path, std::int64_t) override { exports.push_back(path); }

    std::vector<std::int64_t> totals;
    std::vector<std::int64_t> progress;
    std::vector<engine::FinishedFilm> films;
    std::vector<std::string> exports;
};

/// Has a film of three different frames.
class EngineShooting : public Workspace {
protected:
    void SetUp() override {
        Workspace::SetUp();
        run.execute(engine::Statement::script(std::make_shared<Source>(Source{
            "box.osc",
            "ACTOR new: a modeler= [BOX new!]; SCENE new: s cues= [ORBIT new! duration= 1] start!;"})));
    }

    recorder::Cut cut() { return {run.results(), notices}; }
    engine::Shooter shooter(engine::ShootingOptions options = {}) {
        return {std::move(options), run.geometry(), notices, events};
    }
    engine::FrameCounts write_film(const engine::Shooter& with) {
        return with.write_films(run.results(), {}, {"%d.png"});
    }

    RunFiles files;
    std::ostringstream unread;
    Output output{unread};
    Notices notices{[](const std::string& text) { ADD_FAILURE() << text; }};
    engine::Run run{output, notices, {.film = {{.size = Size{16, 12}, .fps = 3, .quality = Quality::draft}}}};
    EventLog events;
};

TEST_F(EngineShooting, TheObserverHearsOfEachFrameAndOfTheFinishedFilm) {
    EXPECT_EQ(write_film(shooter()).rendered, 3);
    EXPECT_THAT(events.totals, ElementsAre(3));
    EXPECT_THAT(events.progress, ElementsAre(1, 2, 3));
    ASSERT_EQ(events.films.size(), 1U);
    EXPECT_THAT(events.films[0].paths, ElementsAre("%d.png"));
    EXPECT_TRUE(std::filesystem::exists("2.png"));
}

TEST_F(EngineShooting, AStillIsAPictureOrASceneFile) {
    EXPECT_TRUE(cut().contains(1));
    EXPECT_FALSE(cut().contains(1.01));
    EXPECT_EQ(shooter().write_still(cut(), 0.5, {"still.png"}).rendered, 1);
    EXPECT_EQ(decode("still.png").at(0).size, (Size{16, 12}));
    EXPECT_EQ(shooter().write_still(cut(), 0.5, {"still.glb"}).rendered, 0);
    EXPECT_THAT(events.exports, ElementsAre("still.glb"));
    EXPECT_THAT(events.progress, testing::IsEmpty());
}

TEST_F(EngineShooting, ShardsWriteNoFileAndLeaveNothingToDraw) {
    for (const std::size_t index : {0, 1})
        write_film(shooter({.cache_folder = "cache", .shard = engine::Shard{index, 2}}));
    EXPECT_FALSE(std::filesystem::exists("0.png"));
    EXPECT_EQ(write_film(shooter({.cache_folder = "cache"})).reused, 3);
}

TEST_F(EngineShooting, APipelineCanPassTheCacheBy) {
    engine::FramePipeline pipeline(run.geometry(), notices, "cache");
    const Composition frame = cut().frame(1);
    const Image uncached = pipeline.draw(frame, engine::CacheUse::none);
    pipeline.draw(frame);
    EXPECT_EQ(pipeline.drawn_pictures.size(), 1U) << "the first picture was not kept";
    EXPECT_TRUE(pipeline.draw(frame) == uncached);
    EXPECT_EQ(pipeline.drawn_pictures.size(), 0U) << "the second was";
    pipeline.draw(frame, engine::CacheUse::none);
    EXPECT_EQ(pipeline.drawn_pictures.size(), 1U);
}

}  // namespace
}  // namespace oscar::test
