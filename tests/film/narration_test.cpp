#include "base/file.hpp"
#include "tests/support/workspace.hpp"

// Sounds have durations, and a film waits for its words but not for its music.

namespace oscar::test {
namespace {

class Narration : public Workspace {
protected:
    void SetUp() override {
        Workspace::SetUp();
        shell(
            "ffmpeg -v error -f lavfi -i sine=d=2:r=8000 line.wav -f lavfi -i sine=d=40:r=8000 -map 1 "
            "long.wav");
    }

    /// The time at which `film` ends, and whether anything was said.
    std::string length_of(const std::string& setup, const std::string& film) const {
        const Outcome outcome =
            run("SOUND new: one file= 'line.wav';" + setup + film + " fps= 10 start!; print(film.time);");
        EXPECT_EQ(outcome.status, 0) << outcome.messages;
        return outcome.printed.substr(0, outcome.printed.size() - 1) +
               (outcome.messages.empty() ? "" : " and a message");
    }

    const std::string scene = "SCENE new: film cues= ([CUE new! duration= 1], cues)";
    const std::string editor = "EDITOR new: film cues= ([TITLE new! duration= 1], cues)";
};

TEST_F(Narration, ASoundLastsAsLongAsWhatItPlays) {
    // An AAC file with no container states no length, and this one's bit rate tells nothing of it.
    shell(
        "ffmpeg -v error -f lavfi -i 'aevalsrc=gt(t\\,4)*random(0):d=5' -q:a 2 a.aac -i line.wav -map 1 "
        "a.ogg");
    EXPECT_THAT(numbers_in(run("for file in ('line.wav', 'a.ogg', 'a.aac') { print([SOUND new! file= file "
                               "from= 0.5].duration); }")
                               .printed),
                testing::Pointwise(testing::DoubleNear(0.06), {1.5, 1.5, 4.5}));
}

TEST_F(Narration, AFilmWaitsForItsWords) {
    for (const std::string& film : {scene, editor}) {
        EXPECT_EQ(length_of("let cues = [one start= 0.5];", film), "2.5");
        EXPECT_EQ(length_of("let cues = ([one new! after: one delay= 0.3], one);", film), "4.3");
        EXPECT_EQ(length_of("let cues = [SEQUENCE new! cues= (one, 0.5, [one new!])];", film), "4.5");
        EXPECT_EQ(length_of("let cues = [one fade_out= 0.05];", film), "2");
        EXPECT_EQ(length_of("let cues = [one file= 'long.wav' music= false];", film), "40");
    }
    EXPECT_EQ(length_of("", "SCENE new: film run= { wait(1); one start!; wait(one); wait(1); }"), "4.1");
    EXPECT_EQ(length_of("", "SCENE new: film run= { wait(1); one play!; }"), "3");
    EXPECT_EQ(length_of("one file= 'long.wav';", "SCENE new: film cues= one"), "40");
}

TEST_F(Narration, MusicDoesNotStretchIt) {
    for (const std::string& film : {scene, editor}) {
        for (const std::string music :
             {"loop= true", "fade_out= 1", "music= true", "file= 'long.wav' fade_out= 2"})
            EXPECT_EQ(length_of("let cues = [one " + music + "];", film), "1") << music;
        EXPECT_EQ(length_of("let cues = [one file= 'long.wav'];", film), "1 and a message");
        EXPECT_EQ(length_of("let cues = one;", film + " duration= 1.5"), "1.5 and a message");
        EXPECT_EQ(length_of("let cues = [one duration= 0.5];", film), "1");
    }
    EXPECT_EQ(length_of("one file= 'long.wav';", "SCENE new: film cues= one run= { wait(3); }"),
              "3 and a message");
    EXPECT_EQ(length_of("", "SCENE new: film cues= (one, [ORBIT new!])"), "8");
}

TEST_F(Narration, PicturesAndLinesTakeTurnsAndTheLastPictureIsHeld) {
    write("a.osc",
          "TITLE new: first duration= 1 background= 'blue'; SOUND new: one file= 'line.wav' after: first; "
          "TITLE new: second "
          "duration= 1 background= 'red' after: one; SOUND new: two file= 'line.wav' after: second; EDITOR "
          "new! fps= 4 "
          "cues= (two, first, second, one) start!;");
    EXPECT_EQ(shell("oscar a.osc --quiet --size 32x32 -o a.mkv && ffmpeg -v error -i a.mkv -ac 1 -ar 8000 -f "
                    "u8 a.raw")
                  .messages,
              "");
    const std::vector<Image> frames = decode("a.mkv");
    ASSERT_EQ(frames.size(), 24);
    EXPECT_LT(difference(rgb_at(frames[12], 1, 1), {255, 0, 0}), 9);
    EXPECT_LT(difference(rgb_at(frames[23], 1, 1), {255, 0, 0}), 9);
    const std::string samples = read_file("a.raw");
    std::string heard;
    for (std::size_t at = 0; at + 4000 <= samples.size(); at += 4000) {
        const auto is_loud = [](char sample) { return static_cast<unsigned char>(sample) > 136; };
        heard += std::ranges::any_of(samples.substr(at + 100, 3800), is_loud) ? '#' : '.';
    }
    EXPECT_EQ(heard, "..####..####");
}

}  // namespace
}  // namespace oscar::test
