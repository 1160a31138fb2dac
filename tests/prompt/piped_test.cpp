#include "tests/support/sample_files.hpp"
#include "tests/support/workspace.hpp"

namespace oscar::test {
namespace {

class PipedPrompt : public Workspace {
protected:
    static Outcome type(const std::string& lines, const std::string& arguments = "") {
        write(".typed", lines);
        return shell("oscar " + arguments + " --quiet --size 48x32 < .typed");
    }

    const std::string film_ =
        "ACTOR new: ball modeler= [SPHERE new!];\nCAMERA new: eye position= (0, 0, 20);\n"
        "MOVE new: slide target= ball slot= 'position.x' to= 4 duration= 2;\nSCENE new: film fps= 10 cues= "
        "slide start!;\n";
};

TEST_F(PipedPrompt, PrintsQueriesAndNoPrompts) {
    const Outcome outcome = type(
        "ACTOR new: a\n  position= (1, 2, 3);\na position?\na.position.y * 2\nlet n = 1; n\nn + 1\nn + "
        "1;\nn;\n2 * 4;\n"
        "a on!; a parent?; sqrt(9); print('p');\nif n > 5 { print('big'); }\nelse { print('small'); "
        "}\nprint(\n'last')");
    EXPECT_EQ(outcome.printed, "(1, 2, 3)\n4\n1\n2\n2\n8\nnil\n3\np\nsmall\nlast\n");
    EXPECT_EQ(outcome.messages, "");
    EXPECT_EQ(outcome.status, 0);
}

TEST_F(PipedPrompt, AStatementThatFailsLeavesNoTrace) {
    const Outcome outcome = type(
        "ACTOR new: a position= (1, 2, 3);\n! echo ran >> log\n>> printed\n: once\n>\n"
        "a position.x+ 5 colr= 1; a position?;\nACTOR new: a opacity= 7;\nACTOR new: b opacity= 7;\n"
        "while true {\n  print(1;\n  print('body');\n}\na position?\nb\n");
    EXPECT_EQ(outcome.printed, "(1, 2, 3)\n(1, 2, 3)\n");
    EXPECT_THAT(outcome.messages,
                testing::StartsWith("<stdin>:6:17: error: the ACTOR `a` has no selector `colr=`"));
    EXPECT_THAT(outcome.messages, HasSubstr("<stdin>:14:1: error: unknown name `b`"));
    EXPECT_EQ(outcome.status, 1);
    EXPECT_EQ(read_file("log") + read_file("printed"), "ran\nonce\n");
}

TEST_F(PipedPrompt, GoesBackEvenIfAnEarlierStatementWorksNoLonger) {
    write("t.csv", "t,a\n0,1\n1,2\n");
    const Outcome outcome =
        type("TABLE new: t file= 't.csv';\n" + film_ + "! rm t.csv\n.at 1\n.at 0\nball.position.x\n");
    EXPECT_EQ(outcome.printed, "0\n");
    EXPECT_THAT(outcome.messages, HasSubstr("works no longer"));
}

TEST_F(PipedPrompt, ASecondObjectOrClassReplacesTheFirst) {
    const std::string run =
        "SPHERE new: shape radius= 1;\nACTOR new: a modeler= shape;\nSPHERE new: shape radius= "
        "3;\nprint(a.bounds[1]);\n"
        "class A : OBJECT { method n? { return 1; } }\nA new: x;\nclass A : OBJECT { method n? { return 2; } "
        "}\nprint(x.n);\n";
    const Outcome outcome = type(run + ".save saved.osc\n");
    EXPECT_EQ(outcome.printed + outcome.messages, "3\n2\n");
    EXPECT_EQ(shell("oscar saved.osc --no-film").printed, "3\n2\n");
}

TEST_F(PipedPrompt, GoesToATimeStepsBothWaysAndKeepsChanges) {
    write("film.osc", film_);
    const Outcome outcome = type(
        "ball.position.x\n.at 1\nball.position.x\n.step\nfilm.frame\n.step -6\nball.position.x\nslide to= "
        "8;\nball.position.x\n"
        "film duration= 3;\n.at 50\nfilm.frame\n.undo\n.undo\n.at "
        "1\nball.position.x\n.end\nball.position.x\n",
        "repl film.osc");
    EXPECT_EQ(outcome.printed, "4\n2\n11\n1\n2\n29\n2\n4\n");
    EXPECT_EQ(outcome.messages, "oscar: note: the scene's last frame is at 2.9 s, not 50\n");
}

TEST_F(PipedPrompt, LinesWithoutSemicolonsStayApart) {
    const Outcome outcome = type("SCALAR new: n;\nif true { n = 2; }\nn\nn\n[n value?]\nn.value + 1\n");
    EXPECT_EQ(outcome.printed + outcome.messages, "2\n2\n2\n3\n");
}

TEST_F(PipedPrompt, AnIncludedFilmTakesChangesFromBeforeAndAfterGoingIntoIt) {
    write("film.osc", film_);
    const Outcome outcome = type(
        "< film.osc\nslide to= 8;\n.at 1\nball.position.x + 0 * random()\nslide to= 6;\nball describe!;\n"
        ".save saved.osc\n");
    EXPECT_THAT(outcome.printed,
                testing::AllOf(testing::StartsWith("4\n"), HasSubstr("position= (3, 0, 0)")));
    EXPECT_EQ(outcome.messages,
              "oscar: note: moved 1 statement from after the scene's `start!` to before it\n");
    EXPECT_THAT(read_file("saved.osc"),
                testing::EndsWith("slide;\nslide to= 8;\nslide to= 6;\nfilm start!;\n"));
}

TEST_F(PipedPrompt, ASceneThatIsTypedAgainReplacesTheFirstInTheFilm) {
    const std::string again =
        "SCENE new: film fps= 10 cues= slide duration= 3 start_actions= { print(ball.position.x); } "
        "start!;\n";
    EXPECT_EQ(type(film_ + again + "SCENE new: film oops!;\n.film a/%d.png\n.undo\n.film b/%d.png\n").printed,
              "0\n");
    EXPECT_EQ(shell("ls a | wc -l; ls b | wc -l").printed, "30\n20\n");
}

TEST_F(PipedPrompt, ThePictureAndTheFilmAreThoseOfTheSavedScript) {
    const Outcome outcome =
        type(film_ + ".at 0.7\nball color= 'tomato';\n.show shown.png\n.film typed/%d.png\n.save film.osc\n");
    ASSERT_EQ(outcome.messages, "");
    ASSERT_EQ(shell("oscar film.osc --size 48x32 --no-cache -o saved/%d.png").status, 0);
    EXPECT_TRUE(decode("typed/%d.png") == decode("saved/%d.png"));
    EXPECT_TRUE(decode("shown.png").at(0) == decode("saved/7.png").at(0));
    EXPECT_FALSE(read_file("shown.png") == read_file("saved/8.png"));
    EXPECT_THAT(read_file("film.osc"),
                testing::EndsWith("cues= slide;\nball color= 'tomato';\nfilm start!;\n"));
}

TEST_F(PipedPrompt, ShowsObjectsWithNoSceneAndLeavesThemAlone) {
    const Outcome outcome =
        type("ACTOR new: a modeler= [BOX new!] color= 'red';\n.show a.png\nDIRECTOR new: d objects?\n");
    EXPECT_EQ(outcome.printed + outcome.messages, "(a, d)\n");
    const Rgb middle = rgb_at(decode("a.png").at(0), 24, 16);
    EXPECT_GT(middle[0], middle[2] + 80);
}

TEST_F(PipedPrompt, SavesCommentsAdjustsPathsAndSparesOtherFiles) {
    write("data/run.dump", dump_step(0, {"1 1 0 0 0"}));
    write("lib.osc", "let two = 2;");
    write("mine.osc", "precious");
    const Outcome outcome = type(
        "< lib.osc\n-- The data.\nlet name = 'data/run.dump';  -- one step\nPARTICLES new: p file= name\n"
        "p steps?\nnonsense!\nSCENE new: s;\n.save mine.osc\n.save out/film.osc\n");
    EXPECT_THAT(outcome.messages, HasSubstr("`mine.osc` exists already"));
    EXPECT_EQ(read_file("mine.osc"), "precious");
    EXPECT_EQ(read_file("out/film.osc"),
              "< \"../lib.osc\"\n-- The data.\nlet name = \"../data/run.dump\";  -- one step\n"
              "PARTICLES new: p file= name;\nSCENE new: s;\ns start!;\n");
    EXPECT_EQ(shell("oscar out/film.osc --no-film").status, 0);
    EXPECT_THAT(type("! touch x\n.save y.osc\n", "--safe").messages,
                testing::ContainsRegex("no commands(.|\n)*no writing"));
}

}  // namespace
}  // namespace oscar::test
