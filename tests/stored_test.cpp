#include <filesystem>

#include "tests/support/workspace.hpp"

// What users stored with each release: a folder of tests/stored/ that is named after it, and never changes.

namespace oscar::test {
namespace {

class Stored : public Workspace, public testing::WithParamInterface<const char*> {
protected:
    void SetUp() override {
        Workspace::SetUp();
        std::filesystem::copy(source_path("tests/stored/") + GetParam(), ".",
                              std::filesystem::copy_options::recursive);
    }

    /// Another processor rounds differently, so `tolerance` is a mean difference in levels.
    static void expect_the_stored_frames(const std::string& pattern, double tolerance) {
        const std::vector<Image> stored = decode("frames/%d.png");
        const std::vector<Image> made = decode(pattern);
        ASSERT_EQ(stored.size(), 4U);
        ASSERT_GE(made.size(), stored.size());
        for (std::size_t i = 0; i < stored.size(); ++i) {
            ASSERT_EQ(made[i].size, stored[i].size);
            double sum = 0;
            for (std::size_t at = 0; at < made[i].pixels.size(); ++at)
                sum += std::abs(made[i].pixels[at] - stored[i].pixels[at]);
            EXPECT_LE(sum / static_cast<double>(made[i].pixels.size()), tolerance) << "frame " << i;
        }
    }
};

TEST_P(Stored, ItsScriptRunsOverItsCache) {
    const Outcome outcome = shell("oscar film.osc --cache cache --quiet -o made/%d.png");
    EXPECT_EQ(outcome.printed + outcome.messages, "0.25 (0, 0.5, 0) (1, 0, 0)\n");
    expect_the_stored_frames("made/%d.png", 0.5);
}

TEST_P(Stored, ItsTakePlays) {
    write("play.osc",
          "TAKE new: old file= 'film.take'; ACTOR new! modeler= old; SCENE new! cues= [PLAY new! liaison= "
          "old] start!;");
    EXPECT_EQ(shell("oscar play.osc --size 48x32 --fps 4 --quiet -o made/%d.png").messages, "");
    expect_the_stored_frames("made/%d.png", 0.5);
}

TEST_P(Stored, ItsSavedObjectsLive) {
    EXPECT_EQ(
        printed("< saved.osc\nheight value= 1; lamp dim!; print(lamp.glow, lamp.position.y, crate.color);"),
        "0.125 2 (0, 0, 1)");
}

TEST_P(Stored, ItsCacheGivesUpItsFrames) {
    EXPECT_EQ(shell("oscar clerk verify --cache cache").status, 0);
    EXPECT_EQ(shell("oscar clerk export film.osc --cache cache -o made/%d.png").messages, "");
    expect_the_stored_frames("made/%d.png", 0);
}

INSTANTIATE_TEST_SUITE_P(Releases, Stored, testing::Values("0.1.0"));

}  // namespace
}  // namespace oscar::test
