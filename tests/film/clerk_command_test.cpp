#include <filesystem>

#include "base/cache_pruning.hpp"
#include "base/file.hpp"
#include "base/notices.hpp"
#include "frameclerk/film_record.hpp"
#include "tests/support/long_runs.hpp"

namespace oscar::test {
namespace {

namespace fs = std::filesystem;
using testing::ContainsRegex;

class ClerkCommand : public LongRuns {
protected:
    static std::string ask(const std::string& query) {
        return shell("sqlite3 cache/oscar/oscar-catalogue.sqlite \"" + query + "\"").printed;
    }

    static std::uint64_t bytes_held() {
        std::uint64_t total = 0;
        for (const CacheEntry& entry : all_cache_entries("cache/oscar")) total += entry.bytes;
        return total;
    }
};

TEST_F(ClerkCommand, KnowsWhereEachFrameIsAndRebuildsItsCatalogue) {
    const std::string counts = "SELECT count(*), count(path), sum(recorded) FROM frames";
    drawn_by("a.osc --shard 0/2");
    EXPECT_THAT(shell("oscar clerk list").printed, ContainsRegex(" 144 +72 +0 no +/.*a.osc -> /.*a.mp4"));
    EXPECT_EQ(ask(counts), "144|72|0\n");
    drawn_by("a.osc");
    EXPECT_EQ(ask(counts), "144|144|144\n");
    const std::string path = ask("SELECT path FROM frames WHERE frame = 7");
    EXPECT_TRUE(fs::remove(path.substr(0, path.size() - 1)));
    write("cache/oscar/oscar-catalogue.sqlite", "rubbish");
    EXPECT_THAT(shell("oscar clerk status").printed, ContainsRegex("frames +143 "));
    EXPECT_EQ(ask("SELECT frame FROM frames WHERE path IS NULL") + ask("PRAGMA user_version"), "7\n1\n");
}

TEST_F(ClerkCommand, VerifiesAndDropsWhatIsDamaged) {
    drawn_by("a.osc -D seconds=1");
    const std::string path = oscar::entries_in_section("cache/oscar", cache_section::frames).at(0).path;
    write(path, read_file(path) + "x");
    const Outcome outcome = shell("oscar clerk verify");
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.printed, HasSubstr(", 1 damaged"));
    EXPECT_FALSE(fs::exists(path));
    EXPECT_EQ(shell("oscar clerk verify").status, 0);
}

TEST_F(ClerkCommand, DropsWhatWasUsedLongestAgoAndNothingOfOthers) {
    for (const char* side : {"64", "68", "72", "64"})
        drawn_by(std::string("a.osc -D seconds=1 -o x") + side + ".mp4 -D side=" + side);
    const std::vector<std::string> mine{"cache/oscar/notes.txt", "cache/oscar/frames/ab/thesis.tex",
                                        "cache/oscar/frames/ab/ab" + std::string(30, '0')};
    for (const std::string& path : mine)
        write(path, "mine, and long enough to pass for the header of an entry");
    shell("oscar clerk prune --to " + std::to_string(bytes_held() * 7 / 10));
    EXPECT_EQ(drawn_by("a.osc -D seconds=1 -D side=64 -o %d.png"), 0);
    EXPECT_GT(drawn_by("a.osc -D seconds=1 -D side=68 -o %d.png"), 12);
    shell("oscar clerk prune x72.mp4");
    EXPECT_EQ(drawn_by("a.osc -D seconds=1 -D side=72"), 24);
    shell("oscar clerk verify; oscar clerk prune --to 0");
    EXPECT_EQ(entries_on("frames") + entries_on("stretches"), 1);
    for (const std::string& path : mine) EXPECT_TRUE(fs::exists(path)) << path;
}

TEST_F(ClerkCommand, MakesAFilmLargerThanItsLimitAndRemembersThat) {
    drawn_by("a.osc --no-cache -o cold.mp4");
    drawn_by("a.osc --cache-limit 60k");
    EXPECT_EQ(hash_of_file("a.mp4"), hash_of_file("cold.mp4"));
    drawn_by("a.osc --cache-limit 100k");
    for (int again = 0; again < 2; ++again) EXPECT_EQ(drawn_by("a.osc"), 0);
    drawn_by("a.osc -D side=60 --cache-limit 60k");
    EXPECT_LE(bytes_held(), 60'000);
    EXPECT_GT(bytes_held(), 30'000);
    EXPECT_THAT(shell("oscar a.osc --shard 0/1").messages, HasSubstr("it needs room for the whole film"));
}

TEST_F(ClerkCommand, ArchivesAndRestores) {
    drawn_by("a.osc");
    drawn_by("a.osc -D seconds=1 -o short.mp4");
    EXPECT_THAT(shell("oscar clerk archive a.mp4 tape").printed, HasSubstr("archived 144 pictures"));
    EXPECT_EQ(entries_on("frames"), 24);
    EXPECT_THAT(shell("oscar clerk list").printed, ContainsRegex(" 144 +24 +120 yes "));
    EXPECT_EQ(drawn_by("a.osc -D title=later"), 0);
    EXPECT_THAT(shell("oscar clerk prune --to 0 && oscar clerk restore a.mp4").printed,
                HasSubstr("restored 144 pictures"));
    EXPECT_EQ(shell("mv tape moved; rm -r cache; oscar clerk verify moved && oscar clerk restore moved && rm "
                    "-r moved")
                  .status,
              0);
    EXPECT_EQ(drawn_by("a.osc -o %d.png"), 0);
    EXPECT_THAT(shell("oscar clerk archive nothing tape").messages, HasSubstr("there is no film `nothing`"));
    EXPECT_THAT(shell("oscar clerk archive a.mp4 cache/oscar").messages,
                HasSubstr("this is the cache itself"));
    EXPECT_EQ(shell("touch file; oscar clerk archive a.mp4 file/tape").status, 1);
    EXPECT_EQ(entries_on("frames"), frames);
}

TEST_F(ClerkCommand, LosesNothingByAVagueNameOrASecondArchive) {
    shell("mkdir p q; cp a.osc p; cp a.osc q");
    drawn_by("p/a.osc -D seconds=1 -o p/a.mp4");
    drawn_by("q/a.osc -D seconds=1 -D side=60 -o q/a.mp4");
    EXPECT_THAT(shell("oscar clerk prune a.osc").messages, HasSubstr("fits films of both"));
    EXPECT_EQ(shell("cd q; oscar clerk prune a.osc && cd .. && oscar clerk archive a.osc tape").status, 0);
    EXPECT_EQ(drawn_by("still p/a.osc -D seconds=1"), 0);
    drawn_by("p/a.osc -D seconds=1 -D side=56 -o p/a.mp4");
    EXPECT_THAT(shell("oscar clerk archive a.osc tape").messages, HasSubstr("holds another version"));
    EXPECT_THAT(shell("oscar clerk export tape -o p/a.mp4").messages, HasSubstr("replaces no file"));
    EXPECT_THAT(shell("oscar clerk restore tape").printed, HasSubstr("restored 24 pictures"));
}

TEST_F(ClerkCommand, KnowsMoreLongFilmsThanItMayOpenFiles) {
    Notices unheard;
    KeyedStore records("cache/oscar", cache_section::films, unheard);
    for (int number = 0; number < 40; ++number) {
        frameclerk::FilmRecord film{
            .script = "/long.osc", .output = "/" + std::to_string(number) + ".mp4", .frames = 2048};
        for (int frame = 0; frame < film.frames; ++frame) film.pictures.push_back({frame, hash_of(number)});
        film.store_in(records);
    }
    EXPECT_EQ(shell("ulimit -n 30; oscar clerk list | grep -c long.osc").printed, "40\n");
    EXPECT_EQ(shell("ulimit -n 30; oscar clerk prune long | grep -c long.osc").printed, "40\n");
}

TEST_F(ClerkCommand, OpensAnArchiveOfVersion1) {
    const std::string archive = source_path("tests/stored/archive1");
    EXPECT_THAT(shell("oscar clerk restore '" + archive + "' && oscar clerk list").printed,
                ContainsRegex(" 2 +2 +0 yes "));
    EXPECT_EQ(shell("rm -r cache; oscar clerk export '" + archive + "' -o %d.png").status, 0);
    EXPECT_EQ(rgb_at(decode("0.png").at(0), 3, 3), (Rgb{255, 0, 0}));
    EXPECT_EQ(rgb_at(decode("1.png").at(0), 3, 3), (Rgb{0, 0, 255}));
}

TEST_F(ClerkCommand, RefusesWrongOptions) {
    for (const char* options :
         {"a.osc --shard 2/2", "a.osc --shard 1", "a.osc --shard 0/2 --no-cache", "a.osc --cache-limit much",
          "check a.osc --watch", "still a.osc --explain", "clerk archive a", "clerk export a", "clerk sing"})
        EXPECT_EQ(shell(std::string("oscar ") + options).status, 2) << options;
}

}  // namespace
}  // namespace oscar::test
