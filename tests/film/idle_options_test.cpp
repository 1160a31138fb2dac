#include <algorithm>
#include <map>
#include <regex>

#include "app/command_line/arguments/grammar.hpp"
#include "app/command_line/arguments/ineffective_options.hpp"
#include "base/text.hpp"
#include "tests/support/workspace.hpp"

// Each option of the grammar, beside each kind of command line, changes what comes of it, or gets a message.

namespace oscar::test {
namespace {

/// With the command that owns its own options first.
const std::vector<std::pair<std::string, std::string>> command_lines{
    {"", "film.osc"},
    {"", "film.osc -o scene.glb"},
    {"", "film.osc --no-film"},
    {"still", "still film.osc"},
    {"still", "still film.osc --no-film"},
    {"check", "check film.osc"},
    {"repl", "repl film.osc"},
    {"new", "new atoms.xyz"},
    {"inspect", "inspect atoms.xyz"},
    {"fmt", "fmt film.osc"},
    {"help", "help"},
    {"help", "help --man"},
    {"clerk", "clerk list"},
    {"lsp", "lsp"},
};

const std::map<std::string, std::string> sample_values{
    {"--output", "other.gif"}, {"--size", "20x30"}, {"--fps", "8"},      {"--quality", "draft"},
    {"--renderer", "vtk"},     {"-D", "n=-1"},      {"--threads", "1"},  {"--cache", "elsewhere"},
    {"--cache-limit", "1G"},   {"--shard", "0/2"},  {"--listen", "./s"}, {"--max-steps", "2"},
    {"--stats", "stats.json"}, {"--at", "0.25"},    {"--step", "1"},     {"--completion", "bash"},
    {"--memory", "1M"}};

/// What a short run cannot show, and the command lines that may take it in silence. With none, all may.
struct Unseen {
    const char* reason;
    std::vector<std::string> lines;
};

const std::map<std::string, Unseen> unseen{
    {"--help", {"it is answered before all else"}},
    {"--version", {"it is answered before all else"}},
    {"--quiet", {"it only forbids"}},
    {"--safe", {"it only forbids"}},
    {"--no-cache", {"it only forbids"}},
    {"--no-film", {"it only forbids"}},
    {"--stdio", {"it names what the server does anyway"}},
    {"--threads",
     {"the result must not depend on it",
      {"film.osc", "film.osc -o scene.glb", "film.osc --no-film", "still film.osc",
       "still film.osc --no-film", "check film.osc", "repl film.osc", "new atoms.xyz", "inspect atoms.xyz"}}},
    {"--memory",
     {"the result must not depend on it",
      {"film.osc", "film.osc -o scene.glb", "film.osc --no-film", "still film.osc",
       "still film.osc --no-film", "check film.osc", "repl film.osc", "new atoms.xyz", "inspect atoms.xyz"}}},
    {"--cache",
     {"it may only be read",
      {"film.osc -o scene.glb", "film.osc --no-film", "still film.osc --no-film", "check film.osc",
       "repl film.osc", "new atoms.xyz", "inspect atoms.xyz", "lsp"}}},
    {"--watch",
     {"it never ends",
      {"film.osc", "film.osc -o scene.glb", "film.osc --no-film", "still film.osc",
       "still film.osc --no-film"}}},
    {"--window", {"it needs a display", {"film.osc", "still film.osc"}}},
    {"--listen", {"it needs a console", {"film.osc", "film.osc -o scene.glb", "film.osc --no-film"}}},
    {"--realtime", {"it only takes time", {"film.osc", "film.osc -o scene.glb", "film.osc --no-film"}}},
    {"--progress", {"it goes by the clock", {"film.osc", "repl film.osc"}}},
    {"--follow", {"it waits for the file's end", {"inspect atoms.xyz", "new atoms.xyz"}}},
    {"--quality",
     {"it goes into shots, of which none is kept",
      {"film.osc --no-film", "still film.osc --no-film", "check film.osc", "repl film.osc"}}},
    {"--renderer", {"it is for the pictures that are asked for later", {"repl film.osc"}}},
};

class Options : public Workspace {
protected:
    /// Its warnings, or its error.
    static std::string objections_to(const std::string& arguments) {
        std::vector<std::string> words{"oscar"};
        for (const std::string_view word : split_words(arguments)) words.emplace_back(word);
        std::vector<const char*> pointers(words.size());
        std::ranges::transform(words, pointers.begin(), &std::string::c_str);
        try {
            std::string all;
            for (const Diagnostic& warning : app::ineffective_option_warnings(
                     app::CommandLine::parse(static_cast<int>(pointers.size()), pointers.data())))
                all += warning.message + '\n';
            return all;
        } catch (const Error& error) {
            return error.message;
        }
    }

    void SetUp() override {
        Workspace::SetUp();
        // Whatever an override changes is also told by a warning, which `check` does not silence.
        write("given/film.osc",
              "let n = 1; SCALAR new: told range= (-1e9, -1e8) out_of_range= 'warn';\n"
              "ACTOR new: box modeler= [BOX new! size= (9, 1, 1)] draft_modeler= [BOX new!] position.y~ "
              "film.time;\n"
              "CAMERA new: eye; SCENE new: film duration= 0.5 fps= 4 renderers= [RAYTRACER new! size= (32, "
              "18)] start!;\n"
              "told = n + film.frame + length(eye.position);\n");
        write("given/atoms.xyz", "1\n\nC 0 0 0\n1\n\nC 1 0 0\n");
    }

    /// Its status, its messages without their seconds, its printing, and all that it leaves behind.
    static std::string result_of(const std::string& arguments) {
        const Outcome outcome =
            shell("rm -rf cache run; cp -r given run; cd run; oscar " + arguments +
                  " </dev/null; echo $?; ls . ../cache ../cache/oscar 2>&1; cksum *.* 2>&1");
        return outcome.printed + std::regex_replace(outcome.messages, std::regex(" in [0-9.]+ s"), "");
    }
};

TEST_F(Options, EachHasAnEffectOrAWarning) {
    const app::Usage program = app::program_usage();
    for (const auto& [command, line] : command_lines) {
        std::vector<app::Usage::Option> options = program.options;
        for (const app::Usage& own : program.commands) {
            if (own.name == command) options.insert(options.end(), own.options.begin(), own.options.end());
        }
        ASSERT_EQ(objections_to(line), "") << line;
        const std::string plain = result_of(line);
        ASSERT_EQ(result_of(line), plain) << line;
        for (const app::Usage::Option& option : options) {
            const std::string name = option.names.back();
            if (line.find(name) != std::string::npos) continue;
            const std::string arguments =
                line + " " + name + (option.value.empty() ? "" : " " + sample_values.at(name));
            const auto excuse = unseen.find(name);
            if (excuse != unseen.end() && excuse->second.lines.empty()) continue;
            const bool is_excused =
                excuse != unseen.end() && std::ranges::count(excuse->second.lines, line) > 0;
            const bool is_objected_to = !objections_to(arguments).empty();
            EXPECT_FALSE(is_excused && is_objected_to)
                << arguments << ": no need to say that " << excuse->second.reason;
            if (!is_excused && !is_objected_to) {
                EXPECT_NE(result_of(arguments), plain) << arguments;
            }
        }
    }
}

TEST_F(Options, ThatDoNothingGetAWarningAndTheRunGoesOn) {
    write("film.osc", "print(1); FLOOR new!; SCENE new: film duration= 0.1 start!;");
    for (const auto& [arguments, warning] :
         {std::pair("-o a.mp4 --no-film", "-o has no effect: with --no-film nothing is drawn or written"),
          {"-o a.glb --renderer povray",
           "--renderer has no effect: `a.glb` holds the scene itself, and nothing is drawn for it"},
          {"-o a.glb --quality draft", "--quality has no effect: `a.glb` holds the scene itself"},
          {"--no-film --follow",
           "--follow has no effect: it is for a data file, and a script follows one with `growing_file=`"},
          {"--no-film --cache c --no-cache", "--cache has no effect: --no-cache overrides it"}}) {
        const Outcome outcome = shell(std::string("oscar film.osc --quiet ") + arguments);
        EXPECT_EQ(outcome.status, 0);
        EXPECT_EQ(outcome.printed, "1\n");
        EXPECT_THAT(outcome.messages, testing::StartsWith(std::string("oscar: warning: ") + warning));
    }
    EXPECT_THAT(objections_to("doctor --size 4x4"), HasSubstr("--size has no effect"));
    EXPECT_THAT(objections_to("studio film.osc --stats s.json"), HasSubstr("--stats has no effect"));
    EXPECT_THAT(objections_to("help ACTOR --markdown"), HasSubstr("`ACTOR` has no effect"));
    EXPECT_EQ(objections_to("clerk export film -o a%d.png --threads 1"), "");
}

}  // namespace
}  // namespace oscar::test
