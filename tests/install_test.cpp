#include <fmt/core.h>

#include "app/command_line/arguments/grammar.hpp"
#include "base/text.hpp"
#include "tests/support/workspace.hpp"

namespace oscar::test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;

using Installed = Workspace;

TEST_F(Installed, ItMakesAFilmFromItsOwnFiles) {
    ASSERT_EQ(
        shell("cmake --install \"$(dirname \"$(command -v oscar)\")\" --prefix \"$PWD/my place\"").status, 0);
    const std::string film =
        "'my place/bin/oscar' 'my place/share/doc/oscar-animator/scripts/membrane.osc' "
        "--size 96x54 --fps 2 --quiet";
    EXPECT_EQ(shell(film).messages, "");
    EXPECT_GT(decode("membrane.mp4").size(), 2U);
    EXPECT_EQ(shell("cd 'my place/share' && ls man/man1/oscar.1.gz bash-completion/completions/oscar "
                    "zsh/site-functions/_oscar fish/vendor_completions.d/oscar.fish oscar/editors/vim/syntax "
                    "doc/oscar-animator/LICENSE")
                  .messages,
              "");
    // So the film above did not borrow them from the build folder.
    EXPECT_THAT(shell("rm 'my place/lib/oscar/video.so'; " + film + " --no-cache").messages,
                HasSubstr("my place/lib/oscar/video.so"));
}

TEST_F(Installed, ABuildWithoutGecodeSaysSoAtASolver) {
    ASSERT_EQ(shell("cmake --install \"$(dirname \"$(command -v oscar)\")\" --prefix here && rm "
                    "here/lib/oscar/solver.so")
                  .status,
              0);
    const Outcome outcome = shell("here/bin/oscar --no-film '" + source_path("scripts/queens.osc") + "'");
    EXPECT_THAT(outcome.messages, AllOf(HasSubstr("queens.osc:"), HasSubstr("built without Gecode")));
}

TEST_F(Installed, ItCanBeMovedAndLinkedToButNotPartedFromItsLibraries) {
    write("words.osc", "TEXT new: words text= 'a' font= 'Inter';");
    const Outcome moved = shell(
        "cmake --install \"$(dirname \"$(command -v oscar)\")\" --prefix first >/dev/null && mv first second "
        "&& ln -s second/bin/oscar linked && PATH=$PWD linked --no-film --quiet words.osc");
    EXPECT_EQ(moved.status, 0) << moved.messages;
    EXPECT_THAT(shell("rm -r second/lib && ./linked --no-film words.osc").messages,
                HasSubstr("its folder lib/oscar is missing"));
}

using Doctor = Workspace;

TEST_F(Doctor, TellsWhatWorksFromWhatIsMissing) {
    const Outcome outcome = shell("program=$(command -v oscar); PATH=/nowhere \"$program\" doctor");
    EXPECT_EQ(outcome.status, 0);
    for (const char* working :
         {"raytracer", "vtk", "h264 in .mp4", "vp9 in .webm", "gif in .gif", "Inter, the usual face", "URDF"})
        EXPECT_THAT(outcome.printed, ContainsRegex(fmt::format("  {} +works", working)));
    EXPECT_THAT(outcome.printed, ContainsRegex("  povray +missing: [^\n]*povray"));
}

TEST_F(Doctor, FailsWithNoFonts) {
    write("fonts.conf", "<fontconfig><cachedir>fonts</cachedir></fontconfig>");
    const Outcome outcome = shell(
        "program=$(command -v oscar); FONTCONFIG_FILE=$PWD/fonts.conf PATH=/nowhere \"$program\" doctor");
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.printed, ContainsRegex("  Latin +FAILS: "));
}

using Usages = Workspace;

TEST_F(Usages, TheVersionNamesTheLibraries) {
    const std::string printed = shell("oscar --version").printed;
    EXPECT_THAT(printed, ContainsRegex("^oscar [0-9]+\\.[0-9]+\\.[0-9]+\n"));
    for (const char* library :
         {"Boost", "Embree", "libavcodec", "gemmi", "Gecode", "HDF5", "ODE", "Pango", "VTK"})
        EXPECT_THAT(printed, ContainsRegex(fmt::format("{} [0-9]+\\.[0-9]", library)));
}

TEST_F(Usages, TheManPageHasEveryCommandAndOption) {
    const Outcome page = shell("oscar help --man | MANWIDTH=200 LC_ALL=C man --warnings -l -");
    EXPECT_EQ(page.messages, "");
    const app::Usage program = app::program_usage();
    EXPECT_GT(program.options.size(), 20U);
    for (const app::Usage::Option& option : program.options)
        EXPECT_THAT(page.printed, HasSubstr(joined(option.names)));
    for (const app::Usage& command : program.commands) EXPECT_THAT(page.printed, HasSubstr(command.summary));
}

/// Types at a real shell, presses Tab, and runs the line with an `oscar` that only shows its arguments.
class Completion : public Workspace, public testing::WithParamInterface<const char*> {};

TEST_P(Completion, FinishesCommandsOptionsChoicesClassesAndFiles) {
    const std::string name = GetParam();
    write("my film.osc", "");
    ASSERT_EQ(shell(fmt::format("oscar help --completion {} > _oscar; mkdir bin", name)).status, 0);
    write("bin/oscar", "#!/bin/sh\necho \"$*\" >> heard\n");
    write(".zshrc", "fpath=($PWD $fpath); autoload compinit; compinit -u -D; PS1=ready");
    const std::string start =
        name == "bash"  ? "echo PS1=ready >> _oscar; bash --noprofile --rcfile _oscar"
        : name == "zsh" ? "zsh -d"
                        : "fish --no-config -C 'source _oscar; function fish_prompt; echo ready; end'";
    write("start", "export HOME=$PWD ZDOTDIR=$PWD PATH=$PWD/bin:/usr/bin:/bin\n" + start);
    const Outcome outcome = shell(R"(
        chmod +x bin/oscar; touch heard
        t() { tmux -S socket "$@"; }
        await() { for try in $(seq 600); do eval "$1" && return; sleep 0.1; done; t capture-pane -p; }
        t -f /dev/null new-session -d 'sh start'
        await 't capture-pane -p | grep -q ready'
        count=0
        for typed in doc '--qual' '--quality dr' 'still --she' 'help ISOS' 'clerk ver' 'check my'; do
            t send-keys "oscar $typed" Tab Enter
            count=$((count + 1))
            await '[ $(wc -l < heard) = $count ]'
        done
        t send-keys exit Enter
        await '! t has-session'
        cat heard)");
    EXPECT_EQ(outcome.printed,
              "doctor\n--quality\n--quality draft\nstill --sheet\nhelp ISOSURFACE\nclerk verify\ncheck my "
              "film.osc\n");
}

INSTANTIATE_TEST_SUITE_P(Shells, Completion, testing::Values("bash", "zsh", "fish"),
                         [](const auto& one) { return one.param; });

}  // namespace
}  // namespace oscar::test
