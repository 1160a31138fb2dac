#include "base/text.hpp"
#include "tests/support/sample_files.hpp"
#include "tests/support/workspace.hpp"

namespace oscar::test {
namespace {

using testing::DoubleNear;
using testing::Pointwise;

const std::string open_run = "PARTICLES new: p file= 'run.dump';";
const std::string film_of_run =
    open_run +
    "ACTOR new: a modeler= p; SCENE new: s fps= 4 cues= [PLAY new! liaison= p duration= 1] start!;";

using Particles = Workspace;

TEST_F(Particles, ShuffledRowsGiveIdenticalFrames) {
    // Sparse ids, two atoms in one place, one that leaves and one that comes.
    std::vector<std::string> first{"3 1 2 2 2", "70 2 5 5 5", "71 1 5 5 5", "900 2 8 2 6"};
    std::vector<std::string> second{"3 1 4 3 2", "70 2 5 7 5", "71 1 5 7 5", "1000 3 2 8 3"};
    write("run.dump", dump_step(0, first) + dump_step(10, second));
    const Outcome sorted = shoot(film_of_run);
    ASSERT_EQ(sorted.frames.size(), 4U) << sorted.messages;
    EXPECT_NE(sorted.frames[0], sorted.frames[1]);
    std::reverse(first.begin(), first.end());
    std::rotate(second.begin(), second.begin() + 2, second.end());
    write("run.dump", dump_step(0, first) + dump_step(10, second));
    const Outcome shuffled = shoot(film_of_run);
    EXPECT_EQ(shuffled.counts.rendered, 4);
    EXPECT_TRUE(shuffled.frames == sorted.frames);
    EXPECT_EQ(
        printed(open_run +
                "p time= 2.5; print([p point: 3], [p point: 900]); p time= 7.5; print([p point: 1000]);"),
        "(2.5, 2.25, 2) (8, 2, 6)\n(2, 8, 3)");
}

TEST_F(Particles, AnAtomPassesThroughAPeriodicWall) {
    const std::string ask = open_run + "for t in (7.5, 2.5) { p time= t; print([p point: 1].x); }";
    write("run.dump",
          dump_step(0, {"1 1 9.9 5 5", "2 1 1 1 1"}) + dump_step(10, {"1 1 0.1 5 5", "2 1 1 1 1"}));
    EXPECT_THAT(numbers_in(printed(ask)), Pointwise(DoubleNear(1e-5), {0.05, 9.95}));
    write("run.dump",
          dump_step(0, {"1 9.9 5 5"}, "id xu yu zu") + dump_step(10, {"1 0.1 5 5"}, "id xu yu zu"));
    EXPECT_THAT(numbers_in(printed(ask)), Pointwise(DoubleNear(1e-5), {2.55, 7.45}));
}

TEST_F(Particles, ALastStepCutAtAnyByteIsLeftOutWithOneWarning) {
    const std::vector<std::string> rows{"1 1 1.25 2.25 3.25", "2 1 4.25 5.25 6.25", "3 2 7.25 8.25 9.25"};
    const std::string whole = dump_step(0, rows) + dump_step(5, rows);
    const std::string last = dump_step(10, rows);
    for (std::size_t length = 1; length + 1 < last.size(); ++length) {
        write("run.dump", whole + last.substr(0, length));
        const Outcome outcome = run(open_run + "print(p.times);");
        EXPECT_EQ(outcome.printed, "(0, 5)\n") << length;
        EXPECT_EQ(
            outcome.messages,
            "run.dump:25: warning: the last step is cut short, so it is left out, after 2 whole steps\n");
    }
    write("run.dump", whole + last.substr(0, last.size() - 1));
    EXPECT_EQ(printed(open_run + "print(p.times);"), "(0, 5, 10)");
}

TEST_F(Particles, DamageNamesItsLine) {
    const std::string good = dump_step(0, {"1 1 1 1 1", "2 1 2 2 2"});
    const std::string after = dump_step(9, {"1 1 1 1 1"});
    const std::string short_of_a_row = good.substr(0, good.size() - 10);
    const std::vector<std::pair<std::string, std::string>> cases{
        {good + dump_step(1, {"1 1 1 ***** 1"}) + after, "run.dump:21:7: error: `*****` is not a number"},
        {dump_step(0, {"1 1 1 1 1"}, "id type x y z\x01") + after,
         "run.dump:9: error: this line is damaged: it holds a control character"},
        {good + dump_step(1, {"1 1 nan 1 1"}) + after, "run.dump:21:5: error: `nan` is not a finite number"},
        {good + dump_step(1, {"1 1 1 1"}) + after, "run.dump:21: error: this row has 4 columns"},
        {good + dump_step(1, {"4 1 1 1 1", "4 1 2 2 2"}),
         "run.dump:12: error: two atoms of this step have the id 4"},
        {good + dump_step(1, {"1 1 1e15 1 1", "2 1 1 1 1"}),
         "run.dump:12: error: this step spans more than 1e13"},
        {good + dump_step(1, {"1 1 1e300 1 1", "2 1 1 1 1"}),
         "run.dump:12: error: this step spans more than 1e13"},
        {good + dump_step(1, {"1 1 1e8 1 1"}), "run.dump: warning: the data grows to"},
        {short_of_a_row + after,
         "run.dump:11: error: the step before this line announces 2 atoms, but has 1"},
        {"ITEM: TIMESTEP\n0\nITEM: NUMBER OF ATOMS\n2000000000\nITEM: ATOMS x y z\n1 1 1\n",
         "run.dump:4: error: this claims 2000000000 atoms"},
        {"some words\n", "run.dump:1: error: this is not a LAMMPS text dump"},
    };
    for (const auto& [text, message] : cases) {
        write("run.dump", text);
        EXPECT_THAT(shoot(film_of_run).messages, testing::StartsWith(message));
    }
}

TEST_F(Particles, UntidyFilesReadLikeTheCleanOne) {
    const std::string clean =
        dump_step(0, {"1 1 1 2 3", "2 1 4 5 6"}) + dump_step(1, {"1 1 2 2 3", "2 1 4 5 7"});
    std::string windows = "\uFEFF";
    std::string utf16 = "\xFF\xFE";
    std::string airy = "# melt\n";
    for (const char byte : clean) {
        windows += byte == '\n' ? std::string("\r\n") : std::string(1, byte);
        utf16 += {byte, '\0'};
        airy += byte == '\n' ? std::string(" \n\n") : std::string(1, byte == ' ' ? '\t' : byte);
    }
    for (const std::string& text : {clean, windows, utf16, airy, lower_case(clean)}) {
        write("run.dump", text);
        EXPECT_EQ(printed(open_run + "p step= 1; print(p.steps, p.bounds);"), "2 (2, 4, 2, 5, 3, 7)");
    }
}

TEST_F(Particles, AfterARestartTheLaterStepsWin) {
    write("run.dump", dump_step(0, {"1 1 1 1 1"}) + dump_step(10, {"1 1 2 2 2"}) +
                          dump_step(10, {"1 1 3 3 3"}) + dump_step(20, {}));
    const Outcome outcome = run(open_run + "p time= 10; print(p.times, [p point: 1]);");
    EXPECT_EQ(outcome.printed, "(0, 10, 20) (3, 3, 3)\n");
    EXPECT_THAT(outcome.messages, HasSubstr("the later steps win, which leaves out 1 step"));
}

TEST_F(Particles, RealFilesGiveTheirKnownPositions) {
    NEED_SHARED();
    const auto check = [&](const std::string& file, const std::string& question,
                           const std::vector<double>& answer) {
        const Outcome outcome =
            run("PARTICLES new: p file= '" + shared_path("data/particles/lammps/" + file) + "';" + question);
        EXPECT_THAT(numbers_in(outcome.printed), Pointwise(DoubleNear(1e-4), answer))
            << file << outcome.messages;
    };
    check("melt/melt.atom.lammpstrj", "p step= 19; print(p.time, [p point: 334]);",
          {950, 4.9521382, 2.1656965, 6.7267156});
    check("melt/melt.custom.lammpstrj", "p step= 19; print([p point: 176]);", {3.44787, 0.236428, 2.30574});
    check("albite_triclinic.dump", "print(p.count, [p point: 193]);",
          {17, 3.5376224, 3.6714039, -0.020207299});
    check("nacl.lammpstrj", "p step= 5; print(p.bounds);",
          {-0.29645563, 19.916878, -0.24924715, 19.94711, -0.17131087, 19.892422});
    check("detect_best_pos_repr.lammpstrj", "p step= 4; print(p.time, p.count, [p point: 571]);",
          {104000, 856, 10.8, 6, 0});
}

}  // namespace
}  // namespace oscar::test
