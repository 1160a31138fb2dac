#include <chrono>
#include <thread>

#include "base/text.hpp"
#include "tests/support/workspace.hpp"

namespace oscar::test {
namespace {

/// The real program in a real terminal: a tmux of the test's own.
class Terminal : public Workspace {
protected:
    void start(const std::string& arguments = "") {
        tmux("-f /dev/null new-session -d -x 100 -y 60 \"XDG_STATE_HOME=$PWD/state oscar " + arguments +
             "; echo ended with \\$?; sleep 60\"");
        wait_for("oscar>");
    }
    void TearDown() override {
        tmux("kill-server");
        Workspace::TearDown();
    }

    static std::string tmux(const std::string& arguments) {
        return shell("tmux -u -S ./socket " + arguments).printed;
    }
    static void press(const std::string& keys) { tmux("send-keys " + keys); }
    static void type(const std::string& text) { tmux("send-keys -l '" + text + " ' \\; send-keys BSpace"); }

    /// Until the screen ends with `text`.
    static void wait_for(const std::string& text) {
        std::string screen;
        for (int tries = 0; tries < 1500 && !trimmed(screen).ends_with(text); ++tries) {
            std::this_thread::sleep_for(std::chrono::milliseconds(20));
            screen = tmux("capture-pane -p");
        }
        ASSERT_THAT(std::string(trimmed(screen)), testing::EndsWith(text));
    }
    static void enter(const std::string& line, const std::string& answer) {
        type(line);
        press("Enter");
        wait_for(line + "\n" + answer);
    }
};

TEST_F(Terminal, TakesStatementsOverSeveralLinesAndRemembersThem) {
    start();
    enter("ACTOR new: gr\u00F6\u00DFe", "  ...>");
    enter("position= (1, 2, 3);", "oscar>");
    enter("gr\u00F6\u00DFe position?", "(1, 2, 3)\noscar>");
    enter("for i in range(2) {", "  ...>");
    enter("print(i); }", "0\n1\noscar>");
    press("Up Up Up Enter");
    wait_for("oscar> gr\u00F6\u00DFe position?\n(1, 2, 3)\noscar>");
    press("C-d");
    wait_for("ended with 0");

    tmux("kill-server");
    shell("rm -f socket");
    start();
    press("Up");
    wait_for("oscar> gr\u00F6\u00DFe position?");
}

TEST_F(Terminal, CompletesObjectsSelectorsAndFiles) {
    write("models/turbine.stl", "");
    start();
    enter("ACTOR new: propeller;", "oscar>");
    press("p r o Tab Space o p a Tab '?' Enter");
    wait_for("oscar> propeller opacity?\n1\noscar>");
    type("propeller rot");
    press("Tab Tab");
    wait_for("rotate_x:  rotate_y:  rotate_z:\noscar> propeller rotate_");
    press("C-u");
    type("MODEL new: m file= \"mod");
    press("Tab Tab");
    wait_for("file= \"models/turbine.stl");
}

TEST_F(Terminal, CtrlCStopsTheStatementAndNothingElse) {
    start();
    enter("SCALAR new: n;", "oscar>");
    for (int round = 0; round < 2; ++round) {
        enter("while true { if n == 0 { print(\"on\"); } n + 1; try { } catch e { } }", "on");
        press("C-c");
        wait_for("^\noscar>");
        enter("n > 0", "true\noscar>");
        enter("n = 0;", "oscar>");
    }
    enter("ACTOR new: half", "  ...>");
    press("C-c");
    wait_for("oscar>");
    enter("n", "0\noscar>");
    enter(".quit", "ended with 0");
}

TEST_F(Terminal, ShowsTheSceneInHalfBlocksAsItIsStepped) {
    write("film.osc",
          "ACTOR new: a modeler= [BOX new!]; SCENE new: film duration= 1 fps= 10 background= 'red' start!;");
    start("repl film.osc --size 20x4");
    enter(".at 0.5", "film 0.5 s>");
    std::string picture;
    for (int i = 1; i <= 40; ++i) picture += i % 20 == 0 ? "\u2580\n" : "\u2580";
    enter(".show", picture + "film 0.5 s>");
    EXPECT_THAT(tmux("capture-pane -p -e"), HasSubstr("38;2;255;0;0m"));
    enter(".step", picture + "film 0.6 s>");
}

}  // namespace
}  // namespace oscar::test
