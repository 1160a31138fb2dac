#include <fmt/core.h>

#include <filesystem>

#include "base/file.hpp"
#include "base/name_pattern.hpp"
#include "tests/support/sample_files.hpp"
#include "tests/support/workspace.hpp"

namespace oscar::test {
namespace {

class UsersFiles : public Workspace {
protected:
    void SetUp() override {
        Workspace::SetUp();
        write("run.csv", "# measured\nt,a\n0,1\n1,2\n");
        write("film.osc", "let n = 2; SCENE new! fps= 1 duration= n start!;");
    }

    static std::string make_picture(const std::string& path) {
        shell("ffmpeg -v error -f lavfi -i testsrc=8x8 -frames:v 1 -update 1 " + path);
        return read_file(path);
    }
    static Outcome oscar(const std::string& arguments) { return shell("oscar " + arguments + " --size 8x8"); }
    static std::string listing(const std::string& pattern) { return shell("echo " + pattern).printed; }
};

TEST_F(UsersFiles, NoOutputOfAScriptReplacesAnInputUnderAnyName) {
    const std::string data = read_file("run.csv");
    shell("mkdir sub; ln -s run.csv soft.csv; ln run.csv hard.csv; ln -s . here");
    for (const char* name : {"run.csv", "./sub/../run.csv", "soft.csv", "hard.csv", "here/run.csv"}) {
        for (const char* script : {"TABLE new: t file= 'run.csv'; t save: '{}';",
                                   "TABLE new: t file= 'run.csv';\n> {}\nprint(t.steps);",
                                   "> {}\nTABLE new: t file= 'run.csv'; print(t.steps);"}) {
            EXPECT_THAT(run(fmt::format(fmt::runtime(script), name)).messages, HasSubstr("would replace it"))
                << script << name;
            EXPECT_EQ(read_file(name), data);
        }
    }
}

TEST_F(UsersFiles, ScriptsAndIncludesAreInputs) {
    write("part.osc", "let a = 1;");
    for (const char* name : {"part.osc", "main.osc"}) {
        const std::string script = fmt::format("< part.osc\n> {}\nprint(a);", name);
        write("main.osc", script);
        EXPECT_THAT(shell("oscar main.osc --no-film").messages, HasSubstr("would replace it"));
        EXPECT_EQ(read_file("part.osc") + read_file("main.osc"), "let a = 1;" + script);
    }
}

TEST_F(UsersFiles, AStepThatOnlyTheIndexKnowsIsAnInput) {
    for (int step = 0; step < 3; ++step) write(fmt::format("s{}.dump", step), dump_step(step, {"1 1 5 5 5"}));
    shell("sleep 0.1");  // until their stamps can be trusted
    printed("PARTICLES new! file= 's*.dump';");
    EXPECT_THAT(run("PARTICLES new! file= 's*.dump';\n> s1.dump\n").messages, HasSubstr("would replace it"));
}

TEST_F(UsersFiles, WhatARunHasWrittenItMayReadAndWriteAgain) {
    EXPECT_EQ(printed(R"(TABLE new: t columns= ("t", "x");
        for i in range(2) { t add_row: (i, 5 + i) save: "own.csv"; print([[TABLE new! file= "own.csv"] values: "x"].count); })"),
              "1\n2");
    printed("TABLE new! file= 'run.csv';\n>> run.csv\n: 2,3\n");
    EXPECT_EQ(read_file("run.csv"), "# measured\nt,a\n0,1\n1,2\n2,3\n");
    printed("SCALAR new: n value= 1; DIRECTOR new! save: 'kept.osc';");
    printed("< kept.osc\nn + 1; DIRECTOR new! save: 'kept.osc';");
    EXPECT_EQ(printed("< kept.osc\nprint(n.value);"), "2");
    write("kept.osc", read_file("kept.osc") + "DIRECTOR new! save: 'kept.osc';");
    EXPECT_EQ(shell("oscar kept.osc --no-film").status, 1);
}

TEST_F(UsersFiles, TwoKindsOfOutputCannotShareAFile) {
    EXPECT_THAT(oscar("film.osc -o a.mp4 --stats ./a.mp4").messages, HasSubstr("--stats goes to this file"));
    EXPECT_THAT(run("> a.csv\nTABLE new! columns= ('t',) add_row: 1 save: 'a.csv';").messages,
                HasSubstr("printing goes to this file"));
}

TEST_F(UsersFiles, StatsReplaceOnlyStats) {
    for (int i = 0; i < 2; ++i) EXPECT_EQ(oscar("film.osc --no-film --stats s.json").status, 0);
    EXPECT_EQ(oscar("film.osc --no-film --stats run.csv").status, 1);
    EXPECT_THAT(read_file("run.csv"), HasSubstr("measured"));
}

TEST_F(UsersFiles, ADefaultNameGivesWayAndAChosenOneIsRefused) {
    const std::string texture = make_picture("earth.png");
    write("earth.osc", "SCENE new! background_image= 'earth.png' duration= 0.1 start!;");
    write("earth.mp4", "mine");
    for (int i = 0; i < 2; ++i) {
        EXPECT_THAT(oscar("still earth.osc").messages, HasSubstr("wrote earth-2.png"));
        EXPECT_THAT(oscar("earth.osc").messages, HasSubstr("wrote earth-2.mp4"));
    }
    EXPECT_THAT(oscar("still earth.osc -o earth.png").messages, HasSubstr("would replace it"));
    EXPECT_EQ(read_file("earth.png") + read_file("earth.mp4"), texture + "mine");
    shell("ffmpeg -v error -y -i earth-2.mp4 -c copy -movflags +faststart film.mp4");
    EXPECT_THAT(oscar("film.osc").messages, HasSubstr("wrote film-2.mp4"));
}

TEST_F(UsersFiles, OnlyTheFramesOfTheReplacedFilmAreRemoved) {
    ASSERT_EQ(oscar("film.osc -D n=6 -o f%d.png").status, 0);
    shell("rm f3.png; touch f4.png");
    const std::string mine = make_picture("f3.png");
    ASSERT_EQ(oscar("still film.osc -o f6.png").status, 0);
    EXPECT_EQ(oscar("film.osc -o f%d.png").status, 0);
    EXPECT_EQ(listing("f?.png"), "f0.png f1.png f3.png f4.png f6.png\n");
    EXPECT_THAT(oscar("film.osc -D n=3 -o f%d.png").messages,
                HasSubstr("f3.png: warning: this file is no frame"));
    EXPECT_THAT(oscar("film.osc -D n=4 -o f%d.png").messages,
                HasSubstr("f3.png: error: OSCAR did not write"));
    EXPECT_EQ(read_file("f3.png"), mine);
}

TEST_F(UsersFiles, OnlyTheSceneFilesOfTheReplacedFilmAreRemoved) {
    for (const std::string ending : {"svg", "pov", "rib"}) {
        write("f4." + ending, "mine");
        ASSERT_EQ(oscar("film.osc -D n=4 -o f%d." + ending).status, 0);
        ASSERT_EQ(oscar("film.osc -o f%d." + ending).status, 0);
        EXPECT_EQ(listing("f?." + ending), fmt::format("f0.{0} f1.{0} f4.{0}\n", ending));
    }
}

TEST_F(UsersFiles, APercentSignInADerivedNameIsNoNumber) {
    write("50%done/5%d.osc", "RECORDER new! file= 'one.png'; SCENE new! fps= 1 duration= 1 start!;");
    EXPECT_THAT(oscar("still 50%done/5%d.osc").messages, HasSubstr("wrote 5%d.png"));
    EXPECT_EQ(oscar("50%done/5%d.osc").status, 0);
    EXPECT_EQ(listing("*.png */*.png"), "5%d.png 50%done/one.png\n");
    EXPECT_EQ(NamePattern("my%20data.png").name(3), "my%20data.png");
    EXPECT_EQ(NamePattern("9%%d/%03d%%.png").name(3), "9%d/003%.png");
}

TEST_F(UsersFiles, ATakeLeavesWhatLiesBesideItAndWhatIsPlayed) {
    const std::string script =
        "FLOOR new!; SCENE new! duration= 0.1 take= [TAKE new! file= 'a.take'] start!;";
    printed(script);
    write("a.take.old", "my notes");
    write("a.take.old2", read_file("a.take"));
    printed(script);
    EXPECT_EQ(listing("a.take*"), "a.take a.take.old a.take.old2\n");
    EXPECT_EQ(read_file("a.take.old"), "my notes");
    EXPECT_THAT(run("ACTOR new! modeler= [TAKE new! file= './a.take'];" + script).messages,
                HasSubstr("would record over"));
    EXPECT_THAT(run("print([TAKE new! file= 'a.take'].steps);" + script).messages,
                HasSubstr("would replace it"));
}

TEST_F(UsersFiles, PruningACacheInTheirFolderDeletesNoneOfThem) {
    write("frames/ab/.oscar-notes.part", "mine");
    write("frames/ab/ab" + std::string(30, '0'), "mine, and named as an entry is, by some chance or other");
    shell("touch -d yesterday frames/ab/.oscar-notes.part");
    EXPECT_EQ(shell("oscar clerk prune --to 0 --cache .").status, 0);
    EXPECT_EQ(shell("ls -A frames/ab | wc -l").printed, "2\n");
    write("a.osc", "TABLE new! file= 'run.csv' save: 'run.csv';");
    EXPECT_THAT(oscar("a.osc --cache .").messages, HasSubstr("would replace it"));
}

}  // namespace
}  // namespace oscar::test
