#include <fmt/core.h>

#include "tests/support/sample_files.hpp"
#include "tests/support/workspace.hpp"

namespace oscar::test {
namespace {

using testing::DoubleNear;
using testing::Pointwise;

using Series = Workspace;

std::string one_atom_xyz(double x) {
    return fmt::format("1\n\nC {} 0 0\n", x);
}

const std::string print_xs = "for t in p.times { p time= t; print([p point: 1].x); }";

TEST_F(Series, FilesPlayInTheOrderOfTheirNumbers) {
    for (const std::vector<std::string>& numbers :
         {std::vector<std::string>{"2", "10", "1100", "9999", "10000"},
          {"5e-05", "0.0005", "0.001", "0.01"}}) {
        shell("rm -f run_*");
        std::vector<double> order;
        for (const std::string& number : numbers) {
            order.push_back(static_cast<double>(order.size()));
            write("run_" + number + ".xyz", one_atom_xyz(order.back()));
        }
        EXPECT_EQ(numbers_in(printed("PARTICLES new: p file= 'run_*.xyz';" + print_xs)), order);
        // As a shell lists them, which is by the alphabet.
        EXPECT_THAT(shell("oscar inspect run_*.xyz --step -1").printed,
                    HasSubstr(fmt::format("x           {}\n", order.back())));
    }
}

TEST_F(Series, OverlappingRunsJoinAndTheLaterWins) {
    const auto steps = [](std::initializer_list<int> times, int x) {
        std::string text;
        for (const int time : times) text += dump_step(time, {fmt::format("1 1 {} 1 1", x)});
        return text;
    };
    write("first.dump", steps({0, 10, 20}, 1));
    write("second.dump", steps({10, 20, 30}, 2));
    const Outcome outcome =
        run("PARTICLES new: p file= ('first.dump', 'second.dump'); print(p.times);" + print_xs);
    EXPECT_EQ(outcome.printed, "(0, 10, 20, 30)\n1\n2\n2\n2\n");
    EXPECT_THAT(outcome.messages, HasSubstr("the later steps win, which leaves out 2 steps"));
}

TEST_F(Series, FilesOfOneTimeWithOtherAtomsAreParts) {
    write("run.0.dump", dump_step(0, {"1 1 1 1 1"}) + dump_step(5, {"2 1 3 3 3"}));
    write("run.1.dump", dump_step(0, {"2 1 2 2 2"}) + dump_step(5, {"1 1 4 4 4"}));
    EXPECT_EQ(printed("PARTICLES new: p file= 'run.*.dump' step= 1; print(p.times, p.points);"),
              "(0, 5) ((4, 4, 4), (3, 3, 3))");
}

TEST_F(Series, ALastStepThatLacksAPartIsLeftOut) {
    write("q.0.0.dump", dump_step(0, {"1 1 1 1 1"}));
    write("q.0.1.dump", dump_step(0, {"2 1 2 2 2"}));
    write("q.5.0.dump", dump_step(5, {"1 1 1 1 1"}));
    const Outcome outcome = run("PARTICLES new: p file= 'q.*.dump'; print(p.steps, p.count);");
    EXPECT_EQ(outcome.printed, "1 2\n");
    EXPECT_THAT(outcome.messages, HasSubstr("the last step has 1 of 2 parts"));
    EXPECT_THAT(run("PARTICLES new: p growing_file= 'q.*.dump' patience= 0; print(p.steps);").messages,
                HasSubstr("a run in parts cannot be followed"));
}

TEST_F(Series, TimesThatNeverAdvanceFallBackToStepNumbers) {
    const std::string time = "ITEM: TIME\n7\n";
    write("run.dump", time + dump_step(100, {"1 1 1 1 1"}) + time + dump_step(200, {"1 1 2 1 1"}));
    EXPECT_EQ(run("PARTICLES new: p file= 'run.dump'; print(p.times, p.time_unit);").printed,
              "(100, 200) step\n");
}

TEST_F(Series, LeftoversOfAnOlderRunGetAWarning) {
    for (const int step : {0, 1, 2, 3}) write(fmt::format("run_{}.xyz", step), one_atom_xyz(step));
    EXPECT_EQ(run("PARTICLES new: p file= 'run_*.xyz';").messages, "");
    shell("touch -d '2 days ago' run_2.xyz run_3.xyz");
    EXPECT_THAT(run("PARTICLES new: p file= 'run_*.xyz';").messages,
                testing::StartsWith("run_2.xyz: warning:"));
}

TEST_F(Series, AStatedSpeedKeepsTimeAtAnyRate) {
    std::string fall = "t,y\n";
    for (int i = 0; i <= 200; ++i) fall += fmt::format("{},{}\n", i / 100.0, -4.9 * i * i / 1e4);
    write("fall.csv", fall);
    const auto heights = [&](int fps) {
        return numbers_in(
            printed(fmt::format("TABLE new: t file= 'fall.csv'; SCENE new: s fps= {} cues= [PLAY new! "
                                "liaison= t speed= 1] tick_actions= {{ print([t column: 'y']); }} start!;",
                                fps)));
    };
    const std::vector<double> slow = heights(24);
    const std::vector<double> quick = heights(60);
    ASSERT_EQ(slow.size(), 48U);
    ASSERT_EQ(quick.size(), 120U);
    for (std::size_t i = 0; i < 24; ++i) EXPECT_NEAR(slow[2 * i], quick[5 * i], 1e-8);
    EXPECT_NEAR(slow[24], -4.9, 1e-8);
}

TEST_F(Series, EachSourceHasItsOwnOffsetScaleAndEndRule) {
    write("lead.csv", "t,v\n0,0\n8,8\n");
    write("short.csv", "t,v\n0,0\n2,20\n");
    const auto seen = [&](const std::string& settings) {
        return printed("TABLE new: lead file= 'lead.csv'; TABLE new: t file= 'short.csv' follows= lead " +
                       settings +
                       "; print(map((0, 1, 2, 3, 6), |when| { lead time= when; return [t column: 'v']; }));");
    };
    EXPECT_EQ(seen(""), "(0, 10, 20, 20, 20)");
    EXPECT_EQ(seen("at_end= 'loop' time_offset= 0.5"), "(5, 15, 5, 15, 5)");
    EXPECT_EQ(seen("at_end= 'hide' time_scale= 0.5 time_offset= -0.5"), "(nil, 0, 5, 10, nil)");
}

TEST_F(Series, HiddenDataIsNotDrawn) {
    write("run.dump", dump_step(0, {"1 1 5 5 5"}) + dump_step(1, {"1 1 5 5 5"}));
    const Outcome outcome = shoot(
        "PARTICLES new: p file= 'run.dump' at_end= 'hide'; ACTOR new: a modeler= p; SCENE new: s fps= 3 "
        "background= 'black' "
        "cues= [PLAY new! liaison= p from= 0 to= 2 duration= 1] start!;");
    ASSERT_EQ(outcome.frames.size(), 3U) << outcome.messages;
    EXPECT_NE(rgb_at(outcome.frames[1], 48, 32), Rgb());
    EXPECT_EQ(rgb_at(outcome.frames[2], 48, 32), Rgb());
}

TEST_F(Series, LogsAtDifferentRatesKeepTheirSeparation) {
    for (const int rate : {100, 7}) {
        std::string log;
        for (int i = 0; i <= 2 * rate; ++i)
            log += fmt::format("{0} {1} {2} 0\n", 1.0 * i / rate, 3.0 * i / rate, rate == 7 ? 1 : 0);
        write(fmt::format("{}.txt", rate), log);
    }
    const auto gaps =
        numbers_in(printed("POSES new: a file= '100.txt'; POSES new: b file= '7.txt'; SCENE new: s cues= "
                           "[PLAY new! liaison= (a, b) speed= 1] "
                           "tick_actions= { print(length(a.position - b.position)); } start!;"));
    EXPECT_THAT(gaps, Pointwise(DoubleNear(1e-9), std::vector(48, 1.0)));
}

TEST_F(Series, AnEmptyStepIsLegalAndTheOthersAreFramed) {
    const std::string full = dump_step(1, {"1 1 2 2 2 5", "2 1 8 8 8 9"}, "id type x y z q");
    const std::string film =
        "PARTICLES new: p file= 'run.dump' color_by= 'q'; print(p.color_range); ACTOR new: a modeler= p; "
        "SCENE new: s cues= [PLAY new! liaison= p] start!;";
    write("run.dump", full);
    const Outcome alone = shoot(film);
    write("run.dump", dump_step(0, {}, "id type x y z q") + full + dump_step(2, {}, "id type x y z q"));
    const Outcome outcome = shoot(film);
    ASSERT_EQ(outcome.frames.size(), 3U) << outcome.messages;
    EXPECT_EQ(outcome.printed, "(5, 9)\n");
    EXPECT_TRUE(outcome.frames[1] == alone.frames.at(0));
    EXPECT_TRUE(outcome.frames[0] == outcome.frames[2] && outcome.frames[0] != outcome.frames[1]);
}

TEST_F(Series, CompressedCopiesReadLikeThePlainFileWhateverTheirNames) {
    write("run.dump", dump_step(0, {"1 1 1 1 1"}) + dump_step(5, {"1 1 2 2 2"}));
    shell(
        "gzip <run.dump >a.gz; zstd -q <run.dump >b.xyz; (head -10 run.dump | gzip; tail -10 run.dump | "
        "gzip) >c");
    for (const std::string name : {"a.gz", "b.xyz", "c"})
        EXPECT_EQ(printed("PARTICLES new: p file= '" + name + "' step= 1; print(p.times, p.points);"),
                  "(0, 5) ((2, 2, 2),)")
            << name;
}

}  // namespace
}  // namespace oscar::test
