#include <nlohmann/json.hpp>

#include "base/file.hpp"
#include "tests/support/workspace.hpp"

namespace oscar::test {
namespace {

using NoScript = Workspace;

const std::vector<std::pair<std::string, std::string>> kinds{
    {"scripts/data/melt.lammpstrj", "particles"},
    {"scripts/data/protein.pdb.gz", "particles"},
    {"tests/samples/particles/water.csv", "particles"},
    {"scripts/data/membrane.pvd", "field"},
    {"scripts/data/dart.stl", "model"},
    {"scripts/data/flight.txt", "poses"},
    {"tests/samples/tables/energy.xvg", "table"},
    {"tests/samples/tables/log.lammps", "table"}};

TEST_F(NoScript, EachKindOfDataMakesAFilmThatMovesAndTheScriptOfIt) {
    for (const auto& [file, kind] : kinds) {
        SCOPED_TRACE(file);
        const std::string path = source_path(file);
        EXPECT_EQ(nlohmann::json::parse(shell("oscar inspect --json " + path).printed)["kind"], kind);
        const std::string options = " --size 160x90 --fps 1 --quiet";
        EXPECT_EQ(shell("oscar " + path + options + " -o data.mp4").messages, "");
        const Outcome edited =
            shell("oscar new " + path +
                  " >film.osc && oscar fmt --check film.osc && oscar film.osc --stats stats.json" + options);
        EXPECT_EQ(edited.messages, "");
        EXPECT_THAT(read_file("stats.json"), HasSubstr("\"rendered\": 0"));
        const std::vector<Image> frames = decode("data.mp4");
        ASSERT_GT(frames.size(), 1U);
        EXPECT_NE(frames.front(), frames.back());
    }
}

TEST_F(NoScript, InspectDescribesTheChosenStep) {
    write("run.xyz",
          "1\nTime=0.5\nC 0 0 0\n2\nTime=2 Properties=species:S:1:pos:R:3:v:R:3\nC 1 2 3 3 4 0\nO -1.1 2 3 0 "
          "0 0\n");
    const auto found = nlohmann::json::parse(shell("oscar inspect run.xyz --json --step -1").printed);
    EXPECT_EQ(found["times"].dump() + found["points"].dump() + found["bounds"].dump(),
              "[0.5,2.0]2[-1.1,1.0,2.0,2.0,3.0,3.0]");
    EXPECT_THAT(found["fields"].dump(),
                HasSubstr(R"({"components":3,"name":"v","on":"point","range":[0.0,5.0]})"));
    EXPECT_THAT(shell("oscar inspect run.xyz --step 2").messages, HasSubstr("there is no step 2"));
    EXPECT_THAT(shell("cat run.xyz | oscar inspect -").printed,
                HasSubstr("steps       2, at times 0.5 to 2"));
}

TEST_F(NoScript, AGapInTheStepsIsNotPassedOffAsData) {
    const auto write_steps = [](const std::vector<std::string>& times) {
        std::string text;
        for (const std::string& time : times) text += "1\nTime=" + time + "\nC " + time + " 0 0\n";
        write("run.xyz", text);
    };
    const auto messages = [&](const std::string& data, const std::string& play) {
        return run("PARTICLES new: p file= 'run.xyz' " + data +
                   "; ACTOR new! modeler= p; PLAY new: run liaison= p " + play +
                   "; SCENE new! cues= run start!;")
            .messages;
    };
    write_steps({"0", "38", "39", "40"});
    EXPECT_THAT(messages("", "duration= 1"), HasSubstr("no step between 0 and 38, so 95% of"));
    EXPECT_THAT(messages("", "speed= -40"), HasSubstr("95%"));
    EXPECT_THAT(messages("", "from= 36 duration= 1"), HasSubstr("50%"));
    EXPECT_EQ(messages("", "from= 38 duration= 1"), "");
    EXPECT_EQ(messages("", ""), "");
    EXPECT_EQ(messages("interpolate= false", "duration= 1"), "");
    EXPECT_THAT(shell("oscar new run.xyz").printed, HasSubstr("from= 38 "));
    EXPECT_EQ(shell("oscar run.xyz --size 64x48 --fps 1 --quiet").messages, "");

    write_steps({"0.001", "0.01", "0.1", "1", "10"});
    EXPECT_EQ(messages("", "duration= 1"), "");
    EXPECT_THAT(shell("oscar new run.xyz").printed, Not(HasSubstr("from=")));
}

TEST_F(NoScript, NamesInFilesStayTextInTheScript) {
    write("a \"b\"\n.csv", "t [{x}],\"v\"\"); print(1); --\"\n0,1\n1,2\n");
    const Outcome outcome =
        shell("oscar new a*.csv >film.osc && oscar film.osc --size 64x48 --fps 1 --quiet");
    EXPECT_EQ(outcome.printed + outcome.messages, "");
    EXPECT_EQ(outcome.status, 0);
}

TEST_F(NoScript, AScriptUnderAnyNameStillRunsAndStrangeDataIsRefused) {
    write("script.txt", "print(\n1, 2, 3, 4\n);");
    EXPECT_EQ(shell("oscar script.txt --no-film").printed, "1 2 3 4\n");
    write("noise.bin", std::string("\x7F\0\1\2", 4));
    const Outcome refused = shell("oscar inspect noise.bin");
    EXPECT_EQ(refused.status, 1);
    EXPECT_THAT(refused.messages, HasSubstr("noise.bin: error: this is in no format that OSCAR reads"));
    EXPECT_EQ(shell("oscar new").status, 2);
}

}  // namespace
}  // namespace oscar::test
