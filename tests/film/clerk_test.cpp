#include <filesystem>
#include <thread>

#include "base/archive.hpp"
#include "base/cache_pruning.hpp"
#include "base/notices.hpp"
#include "frameclerk/film_record.hpp"
#include "tests/support/sample_files.hpp"
#include "tests/support/workspace.hpp"

namespace oscar::test {
namespace {

namespace fs = std::filesystem;

class Clerk : public Workspace {
protected:
    void SetUp() override {
        Workspace::SetUp();
        write("run.dump", steps);
    }
    static std::string film(const std::string& before = "", const std::string& radius = "1") {
        return before + "PARTICLES new: p file= 'run.dump' radius= " + radius +
               "; ACTOR new: a modeler= p; CAMERA new: c position= (5, 5, 30); SCENE new: s cues= [PLAY new! "
               "liaison= p] start!;";
    }

    const std::string steps =
        dump_step(0, {"1 1 1 1 1"}) + dump_step(1, {"1 1 2 1 1"}) + dump_step(2, {"1 1 3 1 1"});
};

TEST_F(Clerk, ASecondRunDrawsNothingAndGivesTheSameFrames) {
    const Outcome cold = shoot(film());
    const Outcome warm = shoot(film("-- other text, and other serial numbers\nSCALAR new!;"));
    EXPECT_EQ(cold.counts.rendered, 3);
    EXPECT_EQ(warm.counts.rendered, 0);
    EXPECT_EQ(warm.counts.reused, 3);
    EXPECT_TRUE(warm.frames == cold.frames);
    EXPECT_EQ(shoot(film("", "1.1")).counts.rendered, 3);
}

TEST_F(Clerk, ALabelChangesThePictureAndDrawsNothing) {
    const Outcome plain = shoot(film());
    const Outcome labelled = shoot(film("LABEL new: l text= '<b>&' height= 0.3;"));
    EXPECT_EQ(labelled.counts.rendered, 0);
    EXPECT_FALSE(labelled.frames[0] == plain.frames[0]);
}

TEST_F(Clerk, ARunThatGrowsKeepsItsOldFrames) {
    shoot(film());
    write("run.dump", steps + dump_step(3, {"1 1 4 1 1"}));
    const Outcome grown = shoot(film());
    EXPECT_EQ(grown.counts.rendered, 1);
    EXPECT_EQ(grown.counts.reused, 3);
}

TEST_F(Clerk, OneChangedValueIsSeenThoughSizeAndDateAreTheSame) {
    std::this_thread::sleep_for(std::chrono::milliseconds(50));  // old enough for its index to be trusted
    shoot(film());
    ASSERT_EQ(shell("cp -p run.dump before && sed 's/^1 1 2 1 1/1 1 2 4 1/' before > run.dump && touch -r "
                    "before run.dump")
                  .status,
              0);
    const Outcome cached = shoot(film());
    EXPECT_EQ(cached.counts.rendered, 1);
    uses_cache = false;
    EXPECT_TRUE(cached.frames == shoot(film()).frames);
}

TEST_F(Clerk, DamagedEntriesAreDrawnAgain) {
    const Outcome cold = shoot(film());
    std::size_t damaged = 0;
    for (const auto& entry : std::vector(fs::recursive_directory_iterator("cache"), {})) {
        if (!entry.is_regular_file()) continue;
        std::string bytes = read_file(entry.path());
        ++damaged % 2 == 0 ? bytes.resize(bytes.size() / 2) : static_cast<void>(bytes[bytes.size() - 9] ^= 1);
        write(entry.path(), bytes);
    }
    EXPECT_EQ(damaged, 5U);  // three frames, the index and the summaries
    const Outcome again = shoot(film());
    EXPECT_EQ(again.counts.rendered, 3);
    EXPECT_TRUE(again.frames == cold.frames);
    EXPECT_EQ(shoot(film()).counts.rendered, 0);
}

TEST_F(Clerk, ARecordTooLongToHoldIsStoredAsAShortOneIs) {
    Notices unheard;
    KeyedStore records("cache", cache_section::films, unheard);
    for (const std::uint32_t count : {0U, 7U, 2048U, 5001U}) {
        frameclerk::FilmRecord film{
            .script = "a.osc", .frames = count, .segments = {{0, count}}, .names = {"ball"}};
        std::vector<frameclerk::FilmRecord::Picture> all;
        for (std::uint32_t i = 0; i < count; ++i)
            film.pictures.push_back(
                all.emplace_back(frameclerk::FilmRecord::Picture{i / 2, hash_of(i), {{i}}}));
        film.store_in(records);
        EXPECT_TRUE(records.find(film.id()) == to_bytes(std::uint32_t{1}, film.script, film.output,
                                                        film.script_hash, film.size, film.fps, film.frames,
                                                        film.is_recorded, all, film.segments, film.names,
                                                        film.auto_fit))
            << count;

        const frameclerk::FilmRecord read = frameclerk::FilmRecord::from(records.open(film.id())).value();
        EXPECT_EQ(read.hash(), film.hash());
        ASSERT_EQ(read.pictures.size(), count);
        for (std::uint32_t i = 0; i < count; ++i) {
            ASSERT_EQ(read.pictures[i].key, hash_of(i));
            ASSERT_EQ(film.first_picture_of(i / 2), i - i % 2);
        }
        EXPECT_EQ(read.first_picture_of(count), count);
    }
}

TEST_F(Clerk, AStillSceneIsDrawnOnceEvenWithNoCache) {
    uses_cache = false;
    const Outcome outcome = shoot("ACTOR new: a modeler= [BOX new!]; SCENE new: s duration= 1 start!;");
    EXPECT_EQ(outcome.counts.rendered, 1);
    EXPECT_EQ(outcome.counts.reused, 23);
    EXPECT_FALSE(fs::exists("cache"));
}

TEST_F(Clerk, ACacheThatCannotBeWrittenIsOnlyAWarning) {
    write("cache", "a file in its way");
    const Outcome outcome = shoot(film());
    EXPECT_EQ(outcome.frames.size(), 3U);
    EXPECT_THAT(outcome.messages, HasSubstr("warning: going on without this cache"));
}

}  // namespace
}  // namespace oscar::test
