#include <filesystem>

#include "base/file.hpp"
#include "formats/takes/take_file.hpp"
#include "tests/support/workspace.hpp"

namespace oscar::test {
namespace {

class Takes : public Workspace {
protected:
    static std::string player(const std::string& file, const std::string& more = "") {
        return "TAKE new: t file= \"" + file +
               "\"; ACTOR new: replay modeler= t; PLAY new: run liaison= t;\n" + more +
               "\nSCENE new: film cues= run fps= 4 start!;";
    }

    static double mean_difference(const Image& a, const Image& b) {
        double sum = 0;
        for (std::size_t i = 0; i < a.pixels.size(); ++i) sum += std::abs(a.pixels[i] - b.pixels.at(i));
        return sum / static_cast<double>(a.pixels.size());
    }

    static void expect_alike(const Outcome& live, const Outcome& replay, double most = 0.1) {
        EXPECT_EQ(live.messages + replay.messages, "");
        ASSERT_EQ(replay.frames.size(), live.frames.size());
        EXPECT_GT(mean_difference(live.frames.at(0), live.frames.back()), 5 * most);
        for (std::size_t i = 0; i < live.frames.size(); ++i)
            EXPECT_LE(mean_difference(live.frames[i], replay.frames[i]), most) << i;
    }

    const std::string fall_ = R"(
        FLOOR new: ground;
        ACTOR new: die modeler= [BOX new!] color= "tomato" position= (0, 3, 0) body= [BODY new! angular_velocity= (90, 0, 400)];
        CAMERA new: eye position= (0, 3, 9) focal_point= (0, 1.5, 0);
        TAKE new: t file= "fall.take";
        SCENE new: film duration= 2 fps= 4 ticks_per_frame= 6 take= t)";
};

TEST_F(Takes, PlayPhysicsAsItWas) {
    const Outcome live = shoot(fall_ + " start!;");
    expect_alike(live, shoot(player("fall.take")));
}

TEST_F(Takes, HoldAllThatTheirSceneShowed) {
    ASSERT_EQ(shell("mkdir in && ffmpeg -v error -f lavfi -i testsrc=32x32 -frames:v 1 in/card.png").status,
              0);
    write("in/run.xyz", "2\n\nC 0 0 0\nO 1.2 0 0\n2\n\nC 0 2 0\nO 1.2 2 1\n");
    write("in/a.stl", read_file(source_path("tests/samples/triangle.stl")));
    overrides.size = Size{240, 160};
    const Outcome live = shoot(R"(
        PARTICLES new: atoms file= "in/run.xyz" color_by= "y"; ACTOR new! modeler= atoms;
        ACTOR new! modeler= [MODEL new! file= "in/a.stl"] position= (-3, 0, 0);
        ACTOR new: crate modeler= [BOX new!] position= (3, 0, 0) material= [MATERIAL new! texture= "in/card.png"];
        TRAIL new! of= crate;
        MOVE new: grow target= crate slot= "scale" to= (1, 2, 1);
        MOVE new: rise target= crate slot= "position.z" to= 2;
        ENVIRONMENT new! file= "in/card.png"; POINT_LIGHT new! position= (0, 4, 4);
        IMAGE new! file= "in/card.png"; LEGEND new!; LABEL new! text= "kept"; PLOT new! y~ crate.position.z;
        PLAY new: run liaison= atoms duration= 1;
        TAKE new: t file= "all.take";
        SCENE new: film fps= 4 up= "z" background_image= "in/card.png" fog= 40 cues= (run, grow, rise) take= t start!;)");
    std::filesystem::remove_all("in");
    expect_alike(live, shoot(player("all.take")));
    EXPECT_EQ(shoot(player("all.take")).counts.rendered, 0);
    // A take of a take stands on its own too.
    run("TAKE new: t file= \"all.take\"; ACTOR new! modeler= t; SCENE new! fps= 4 cues= [PLAY new! liaison= "
        "t] take= [TAKE new! file= \"copy.take\"] start!;");
    std::filesystem::remove("all.take");
    expect_alike(live, shoot(player("copy.take")));
}

TEST_F(Takes, MoveParticlesAndMeshesBetweenTheirShots) {
    write("run.xyz", "1\n\nC 0 0 0\n1\n\nC 4 0 0\n");
    const std::string script = R"(
        PARTICLES new: atoms file= "run.xyz" radius= 0.6; ACTOR new! modeler= atoms;
        BOX new: bar; ACTOR new! modeler= bar position= (2, 2, 0);
        CAMERA new: eye position= (2, 1, 12) focal_point= (2, 1, 0);
        SCENE new: film duration= 1 cues= ([PLAY new! liaison= atoms speed= 1], [MOVE new! target= bar slot= "size" to= (5, 1, 1)]))";
    run(script + " fps= 1 take= [TAKE new! file= \"coarse.take\"] start!;");
    expect_alike(shoot(script + " fps= 4 start!;"), shoot(player("coarse.take")));
}

TEST_F(Takes, PlayAtAnySpeedThroughANewCameraWithBlur) {
    const std::string wheel = R"(
        ACTOR new: bar modeler= [BOX new! size= (4, 0.3, 0.3)] color= "black";
        MOVE new: spin target= bar slot= "orientation.z" to= 700 duration= 2;)";
    const std::string camera = "CAMERA new: eye position= (2, 1, 9) shutter= 0.2;";
    run(wheel +
        "CAMERA new: top from: \"top\"; SCENE new! fps= 3 cues= spin take= [TAKE new! file= \"w.take\"] "
        "start!;");
    const Outcome sharp = shoot(player("w.take", "run speed= 2; CAMERA new: eye position= (2, 1, 9);"));
    const Outcome blurred = shoot(player("w.take", "run speed= 2;" + camera));
    expect_alike(shoot(wheel + camera + "spin duration= 1; SCENE new! fps= 4 cues= spin start!;"), blurred,
                 0.3);
    EXPECT_GT(mean_difference(sharp.frames.at(2), blurred.frames.at(2)), 1);
}

TEST_F(Takes, KeepPosesFarFromTheOrigin) {
    const auto errors = numbers_in(printed(R"(
        let things = map((0.001, 1, 1000), |size| [ACTOR new! modeler= [BOX new! size= size] position= (1e6, 0, 0)]);
        DICTIONARY new: truth;
        TAKE new: t;
        SCENE new: film duration= 3 take= t tick_actions= {
            for one in things { one position+ one.modeler.size * random(-1, 1) rotate_x: random(0, 90) rotate_y: 7; }
            truth put: (film.time, things.position);
        } start!;
        for i in range(3) {
            print(max(map(truth.keys, |time| distance([t time= time places?][i], truth[time][i]))) / things[i].modeler.size.x);
        })"));
    EXPECT_THAT(errors, testing::AllOf(testing::SizeIs(3), testing::Each(testing::Lt(5e-4))));
}

TEST_F(Takes, ThatAreCutShortPlayAsFarAsTheyGo) {
    run(fall_ + " start!;");
    const std::string bytes = read_file("fall.take");
    const formats::TakeFile whole("fall.take");
    std::size_t shots = 0;
    for (std::size_t length = 0; length < bytes.size(); length += 37) {
        // After a power cut, the rest may be zeros.
        write("cut.take", bytes.substr(0, length) + std::string(length % 2 * 100, '\0'));
        try {
            const formats::TakeFile cut("cut.take");
            EXPECT_FALSE(cut.is_complete());
            EXPECT_GE(cut.times().size(), std::exchange(shots, cut.times().size()));
            EXPECT_EQ(cut.at(99).shot.instances.at(1).transform,
                      whole.at(cut.times().back()).shot.instances.at(1).transform);
        } catch (const Error&) {
            EXPECT_EQ(shots, 0) << length;
        }
    }
    EXPECT_GE(shots, whole.times().size() - 1);
}

TEST_F(Takes, OutliveAKillAndKeepTheOneBefore) {
    run(fall_ + " start!;");
    const std::string before = read_file("fall.take");
    write("dies.osc", fall_ +
                          " tick_actions= { if film.time == 1 { ANALYST new! command= (\"sh\", \"-c\", "
                          "\"kill -9 $PPID\") run!; } } start!;");
    for (int round = 0; round < 2; ++round) EXPECT_NE(shell("oscar --no-film dies.osc").status, 0);
    const Outcome outcome = shoot(player("fall.take"));
    EXPECT_THAT(outcome.messages,
                HasSubstr("fall.take: warning: this take was cut short, and plays as far as 0.958333 s"));
    EXPECT_EQ(outcome.frames.size(), 4);
    EXPECT_EQ(read_file("fall.take.old"), before);
    run(fall_ + " start!;");
    EXPECT_FALSE(std::filesystem::exists("fall.take.old"));
}

TEST_F(Takes, RefuseDamageAndLaterVersions) {
    run(fall_ + " start!;");
    const std::string bytes = read_file("fall.take");
    for (std::size_t at = 0; at < bytes.size() - 16; at += 23) {
        write("bad.take", bytes.substr(0, at) + static_cast<char>(bytes[at] ^ 4) + bytes.substr(at + 1));
        EXPECT_THROW(formats::TakeFile("bad.take"), Error) << at;
    }
    EXPECT_THAT(run(player("bad.take")).messages,
                HasSubstr("bad.take: error: this take is damaged, in the record at byte"));
    write("new.take", bytes.substr(0, formats::take_magic.size()) + '\x09' +
                          bytes.substr(formats::take_magic.size() + 1));
    EXPECT_THAT(run(player("new.take")).messages, HasSubstr("this take has version 9"));
}

TEST_F(Takes, ReplaceNoOtherFileAndAreNotWrittenByCheckOrSafeMode) {
    write("a.osc", fall_ + " start!; assert(t.steps == 49);");
    EXPECT_EQ(shell("oscar check a.osc && oscar --safe --no-film a.osc").status, 0);
    EXPECT_FALSE(std::filesystem::exists("fall.take"));
    write("fall.take", "my thesis");
    EXPECT_THAT(run(fall_ + " start!;").messages,
                HasSubstr("this is not a take, and a take would replace it"));
    EXPECT_EQ(read_file("fall.take"), "my thesis");
}

TEST_F(Takes, AreNotReplacedByAPreviewOrTheirOwnPlayback) {
    run(fall_ + " start!;");
    const std::string before = read_file("fall.take");
    write("a.osc", fall_ + " start!;");
    EXPECT_THAT(shell("oscar --no-film --fps 2 a.osc").messages, HasSubstr("is not replaced"));
    EXPECT_THAT(
        run("TAKE new: t file= 'fall.take'; ACTOR new! modeler= t; SCENE new! take= t start!;").messages,
        HasSubstr("would record over"));
    EXPECT_EQ(read_file("fall.take"), before);
}

TEST_F(Takes, PlayWithNoScript) {
    run(fall_ + " start!;");
    EXPECT_THAT(shell("oscar inspect fall.take").printed, HasSubstr("die"));
    EXPECT_EQ(shell("oscar fall.take --fps 10 --size 64x48 -o a.mp4").status, 0);
    EXPECT_EQ(decode("a.mp4").size(), 20);
}

TEST_F(Takes, OfVersion1StillPlay) {
    overrides.size = Size{240, 160};
    const std::string sample = source_path("tests/samples/version1");
    const Outcome replay = shoot(player(sample + ".take"));
    expect_alike(shoot(read_file(sample + ".osc")), replay, 0.2);
}

}  // namespace
}  // namespace oscar::test
