#include <fmt/core.h>

#include <filesystem>

#include "base/file.hpp"
#include "base/text.hpp"
#include "tests/support/pictures.hpp"

namespace oscar::test {
namespace {

class Formats : public Workspace {
protected:
    static Outcome film(const std::string& script, const std::string& options = "--size 96x64") {
        write("a.osc", script);
        return shell("oscar a.osc --quiet " + options);
    }

    static std::string probe(const std::string& file, const std::string& entries) {
        return std::string(
            trimmed(shell("ffprobe -v error -of csv=p=0 -show_entries " + entries + " " + file).printed));
    }

    /// The left channel, at 48 kHz.
    static std::vector<float> sound_of(const std::string& file) {
        shell("ffmpeg -v error -y -i " + file + " -af 'pan=mono|c0=c0' -f f32le sound.raw");
        const std::string bytes = read_file("sound.raw");
        std::vector<float> samples(bytes.size() / sizeof(float));
        bytes.copy(reinterpret_cast<char*>(samples.data()), bytes.size());
        return samples;
    }

    static std::vector<double> onsets(const std::vector<float>& samples) {
        std::vector<double> times;
        for (std::size_t i = 0; i < samples.size(); ++i) {
            if (const double time = static_cast<double>(i) / 48000;
                std::abs(samples[i]) > 0.1 && (times.empty() || time > times.back() + 0.15))
                times.push_back(time);
        }
        return times;
    }

    const std::string ball =
        "ACTOR new: a modeler= [SPHERE new!] color= 'red' position.x~ s.time; CAMERA new! position= (0, 0, "
        "12);";
};

TEST_F(Formats, OnePassFeedsThemAllWithTheirFramesColoursAndMetadata) {
    const std::vector<std::array<std::string, 3>> files{
        {"a.mp4", "", "h264"},    {"b.mp4", "codec= 'h265' quality= 90", "hevc"},
        {"a.webm", "", "vp9"},    {"a.mov", "", "prores"},
        {"a.mkv", "", "ffv1"},    {"a.gif", "", "gif"},
        {"f/%02d.png", "", "png"}};
    std::string script = ball + "SCENE new: s duration= 0.5 background= '#3377bb';";
    for (const auto& [name, settings, codec] : files)
        script += fmt::format("RECORDER new! file= '{}' {};", name, settings);
    EXPECT_EQ(film(script + "RECORDER new! file= 'small.gif' width= 48 every= 3; EDITOR new! cues= [CLIP "
                            "new! scene= s] start!;",
                   "--size 96x64 --stats stats")
                  .messages,
              "");
    EXPECT_THAT(read_file("stats"), HasSubstr("\"rendered\": 12,\n  \"reused\": 0"));
    for (const auto& [name, settings, codec] : files) {
        const std::vector<Image> frames = decode(name);
        ASSERT_EQ(frames.size(), 12) << name;
        EXPECT_EQ(probe(name, "stream=codec_name"), codec);
        EXPECT_LE(difference(rgb_at(frames[5], 5, 5), {0x33, 0x77, 0xBB}), 3) << name;
        const std::string bytes = read_file(codec == "png" ? "f/00.png" : name);
        EXPECT_TRUE(bytes.find("a.osc") != std::string::npos && bytes.find("OSCAR 0.") != std::string::npos)
            << name;
    }
    EXPECT_EQ(decode("a.mkv"), decode("f/%02d.png"));
    EXPECT_EQ(probe("small.gif", "stream=width,height,nb_frames"), "48,32,4");
}

TEST_F(Formats, TransparencySurvivesWhereAFormatHasIt) {
    for (const std::string renderer : {"raytracer", "vtk"}) {
        const Outcome outcome =
            film(ball +
                     "for name in ('a.mov', 'a.mkv', 'a.webm', 'a.gif', 'a.png', 'a.mp4') { RECORDER new! "
                     "file= name; }"
                     "ACTOR new! modeler= [BOX new! size= (2, 2, 0)] position= (-3, 0, 0) color= 'blue' "
                     "opacity= 0.6 all_layers= true; SCENE new: s background= 'transparent' start!;",
                 "--size 96x64 --renderer " + renderer);
        EXPECT_EQ(
            outcome.messages,
            std::string("a.mp4: note: this format has no transparency, so the film is laid on white\n") +
                (renderer == "vtk" ? vtk_note : ""));
        for (const std::string name : {"a.mov", "a.mkv", "a.webm", "a.gif", "a.png"}) {
            shell(fmt::format("ffmpeg -v error -y {} -i {} -pix_fmt rgba -f rawvideo raw",
                              name == "a.webm" ? "-c:v libvpx-vp9" : "", name));
            Image image({96, 64});
            read_file("raw").copy(reinterpret_cast<char*>(image.pixels.data()), image.pixels.size());
            EXPECT_LE(image.pixel(90, 3)[3], 1) << name << renderer;
            EXPECT_GE(image.pixel(48, 32)[3], 253) << name << renderer;
            EXPECT_NEAR(image.pixel(18, 32)[2], 250, 10) << name << renderer;
            EXPECT_GT(image.pixel(18, 32)[3], 140) << name << renderer;
        }
        EXPECT_LE(difference(rgb_at(decode("a.mp4").at(0), 90, 3), white), 3);
    }
}

TEST_F(Formats, AGifHasOnePaletteSoALegendDoesNotShimmer) {
    film("FIELD new: f file= '" + source_path("scripts/data/membrane.pvd") +
             "' color_by= 'height'; ACTOR new! modeler= f; LEGEND new!;"
             "SCENE new! cues= [PLAY new! liaison= f duration= 0.5] start!;",
         "--size 320x180 -o a.gif");
    const std::vector<Image> frames = decode("a.gif");
    ASSERT_EQ(frames.size(), 12);
    EXPECT_NE(frames[0], frames[5]);
    for (const Image& frame : frames) {
        for (int y = 0; y < 180; ++y)
            ASSERT_TRUE(std::equal(frame.pixel(270, y), frame.pixel(319, y), frames[0].pixel(270, y))) << y;
    }
    EXPECT_GT(Patch(frames[0], {253, 231, 37}, 20).x.high, 270);
    // Each picture's descriptor follows a control block, and its last byte says whether a palette follows.
    const std::string bytes = read_file("a.gif");
    for (std::size_t at = bytes.find("\x21\xF9\x04"); at != std::string::npos;
         at = bytes.find("\x21\xF9\x04", at + 1))
        EXPECT_TRUE((bytes.at(at + 17) & 0x80) == 0 || bytes.substr(at + 18, 768) == bytes.substr(13, 768));
}

TEST_F(Formats, AFilmStaysWithinItsSizeOrTakesAQuality) {
    const std::string script = "FIELD new: f file= '" + source_path("scripts/data/membrane.pvd") +
                               "' color_by= 'height' warp_by= 'height'; ACTOR new! modeler= f;"
                               "RECORDER new! file= 'fits.mp4' megabytes= 0.02; RECORDER new! file= "
                               "'fine.mp4' quality= 100; RECORDER new! file= 'rough.mp4' quality= 20;"
                               "SCENE new! cues= [PLAY new! liaison= f duration= 2] start!;";
    EXPECT_EQ(film(script, "--size 320x180").messages, "");
    EXPECT_THAT(std::filesystem::file_size("fits.mp4"),
                testing::AllOf(testing::Gt(16'000), testing::Le(20'000)));
    EXPECT_GT(std::filesystem::file_size("fine.mp4"), 5 * std::filesystem::file_size("rough.mp4"));
    EXPECT_THAT(film("RECORDER new! file= 'b.mp4' megabytes= 0.0001;" + script).messages,
                HasSubstr("cannot be made smaller than"));
    EXPECT_FALSE(std::filesystem::exists("b.mp4"));
}

TEST_F(Formats, SoundAndPictureStayTogetherForTenMinutes) {
    const std::string script =
        "SOUND new: knock; let cues = (); for i in range(4) { cues = concat(cues, ([TITLE new! background= "
        "'black' duration= 149.9],"
        "[TITLE new! background= 'white' duration= 0.1 start_actions= { knock play!; }])); } EDITOR new! "
        "fps= 29.97 cues= cues start!;";
    EXPECT_EQ(film(script, "--size 16x16").messages, "");
    EXPECT_EQ(probe("a.mp4", "stream=r_frame_rate -select_streams v"), "30000/1001");
    const std::vector<Image> frames = decode("a.mp4");
    std::vector<double> flashes;
    for (std::size_t i = 1; i < frames.size(); ++i) {
        if (middle_of(frames[i])[0] > middle_of(frames[i - 1])[0] + 128)
            flashes.push_back(static_cast<double>(i) * 1001 / 30000);
    }
    ASSERT_EQ(flashes.size(), 4);
    EXPECT_GT(flashes.back(), 599);
    EXPECT_THAT(onsets(sound_of("a.mp4")), testing::Pointwise(testing::DoubleNear(0.005), flashes));
}

TEST_F(Formats, TracksHaveOffsetsGainsAndFadesAndContactsSoundInSlowMotion) {
    shell("ffmpeg -v error -f lavfi -i 'aevalsrc=t/10:d=8:s=44100' ramp.wav");
    EXPECT_EQ(film("EDITOR new! cues= ([TITLE new! duration= 5], [SOUND new! file= 'ramp.wav' start= 1 from= "
                   "4 gain= 0.5 fade_in= 1 fade_out= 1 duration= 3]) start!;",
                   "--size 32x32 -o a.mkv")
                  .messages,
              "");
    const std::vector<float> track = sound_of("a.mkv");
    EXPECT_EQ(track.size(), 5 * 48000);
    for (const auto& [time, level] :
         {std::pair(0.9, 0.0), {1.5, 0.1125}, {2.5, 0.275}, {3.5, 0.1625}, {4.1, 0.0}})
        EXPECT_NEAR(track.at(static_cast<std::size_t>(time * 48000)), level, 0.002) << time;

    film(
        "FLOOR new: f; ACTOR new: a modeler= [SPHERE new! radius= 0.1] position= (0, 5.005, 0) body= [BODY "
        "new!]; SOUND new: knock; CONTACT new: c between= (a, f);"
        "SCENE new: s duration= 1.5 fps= 100 run= { wait(c); knock play!; }; RECORDER new! file= 'a.webm'; "
        "RECORDER new! file= 'a.mov';"
        "EDITOR new! fps= 10 cues= ([PANELS new! clips= ([CLIP new! scene= s], [CLIP new! scene= s])], [CLIP "
        "new! scene= s from= 0.75 speed= 0.25]) "
        "start!;",
        "--size 32x32");
    for (const char* name : {"a.webm", "a.mov"})
        EXPECT_THAT(onsets(sound_of(name)), testing::Pointwise(testing::DoubleNear(0.05), {1.0, 2.5}))
            << name;
    EXPECT_LT(std::ranges::max(sound_of("a.mov")), 0.6);
}

TEST_F(Formats, SubtitlesAreATrackOrBurntIn) {
    const std::string script =
        "EDITOR new! fps= 4 cues= ([TITLE new! background= 'red'], [SUBTITLE new! file= '" +
        source_path("tests/samples/words.srt") +
        "'], [SUBTITLE new! text= 'Third' start= 2 duration= 0.5]) start!;";
    for (const std::string name : {"a.mp4", "a.mkv", "a.webm"}) {
        EXPECT_EQ(film(script, "--size 96x64 -o " + name).messages, "");
        const std::string track =
            shell("ffmpeg -v error -i " + name + " -c:s text -f srt - | tr -d '\\r'").printed;
        for (const char* part :
             {"00:00:00,500 --> 00:00:01,000\nFirst & a<b\n", "00:00:01,250 --> 00:00:01,750\nSecond\n42\n",
              "00:00:02,000 --> 00:00:02,500\nThird"})
            EXPECT_THAT(track, HasSubstr(part)) << name;
        EXPECT_EQ(Patch(decode(name).at(2), red).count, 96 * 64) << name;
    }
    film(script, "--size 96x64 -o f/%d.png");
    std::string burnt;
    for (const Image& frame : decode("f/%d.png")) burnt += Patch(frame, red).count < 96 * 64 ? '#' : '-';
    EXPECT_EQ(burnt, "--##-##-##--");
    write("bad.srt", "1\n00:00:01,000 --> soon\nx\n");
    EXPECT_THAT(run("SUBTITLE new! file= 'bad.srt';").messages,
                HasSubstr("bad.srt:2: error: these are not a subtitle's times"));
}

TEST_F(Formats, AFullDiskOrAnUnknownCodecLeavesTheEarlierFilm) {
    write("a.osc", ball + "SCENE new: s duration= 2 start!;");
    for (const std::string name : {"a.mp4", "a.mkv", "a.mov", "a.gif"}) {
        write(name, "earlier");
        const Outcome outcome =
            shell("ulimit -f 2 && oscar a.osc --no-cache --fps 1 --size 1280x720 --quiet -o " + name);
        EXPECT_EQ(outcome.status, 1) << name;
        EXPECT_THAT(outcome.messages, HasSubstr("File too large")) << name;
        EXPECT_EQ(read_file(name), "earlier");
    }
    shell("ffmpeg -v error -f lavfi -i color=s=16x16:d=0.1 -c:v mpeg4 v.avi && sed -i 's/FMP4/QQQQ/g' v.avi");
    EXPECT_THAT(run("CLIP new! file= 'v.avi';").messages, HasSubstr("error: this FFmpeg cannot decode"));
}

TEST_F(Formats, TheCommandLineAndSafeOverrideAScriptsFiles) {
    const std::string script = ball + "RECORDER new! file= 'own.webm'; SCENE new: s start!;";
    film(script, "--size 32x32 -o chosen.mp4");
    EXPECT_THAT(film(script, "--size 32x32 --safe").messages,
                HasSubstr("a script cannot choose where its film goes"));
    EXPECT_EQ(shell("ls *.mp4 *.webm").printed, "a.mp4\nchosen.mp4\n");
}

}  // namespace
}  // namespace oscar::test
