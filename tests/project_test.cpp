#include <filesystem>
#include <sstream>

#include "base/child_process.hpp"
#include "base/text.hpp"
#include "director/bytecode/code.hpp"
#include "director/class.hpp"
#include "director/reflection/reference_manual.hpp"
#include "engine/run.hpp"
#include "tests/support/source_files.hpp"
#include "tests/support/workspace.hpp"

namespace oscar::test {
namespace {

namespace fs = std::filesystem;

using Building = Workspace;

TEST_F(Building, APrecompiledHeaderIsNotTakenFromTheCacheAfterAChangeOfComment) {
    if (!find_program("ccache") || !find_program("g++")) GTEST_SKIP() << "ccache or g++ is absent";
    write("all.hpp", "#include \"one.hpp\"\n");
    write("main.cpp", "#include \"one.hpp\"\n");
    for (const std::string comment : {"first", "and second"}) {
        write("one.hpp", "#pragma once\n// " + comment + "\nstruct One {};\n");
        // ccache distrusts files that have just been written.
        const Outcome outcome =
            shell("touch -d '1 minute ago' *pp && CCACHE_DIR=ccache '" + source_path("cmake/cached-compile") +
                  "' \"$PWD\" ccache g++ -x c++-header -MD -MF all.d -o all.hpp.gch -c all.hpp && g++ "
                  "-include all.hpp -c main.cpp");
        EXPECT_EQ(outcome.status, 0) << outcome.messages;
    }
}

TEST(Docs, TheReferenceIsCurrentAndEverySelectorHasHelp) {
    std::ostringstream printed;
    Notices notices;
    Output output(printed);
    engine::Run run(output, notices);
    const engine::Run::Active active(run);
    EXPECT_TRUE(reference_manual(run.director()) == read_file(source_path("docs/reference.md")))
        << "run: ./run help --markdown > docs/reference.md";
    for (const auto& global : run.director().globals.all()) {
        if (global->function == nullptr) continue;
        EXPECT_THAT(global->function->native->help, testing::EndsWith(".")) << global->name;
    }
    for (const Class* type : run.director().classes()) {
        EXPECT_THAT(type->help, testing::EndsWith(".")) << type->name();
        for (const SlotInfo& slot : type->own_slots())
            EXPECT_THAT(slot.help, testing::EndsWith(".")) << slot.name;
        for (const MethodInfo& method : type->own_methods())
            EXPECT_THAT(method.help, testing::EndsWith(".")) << method.selector;
    }
}

using Examples = Workspace;

TEST_F(Examples, InTheDocsRun) {
    std::vector<std::string> pages = files_in("docs", ".md");
    pages.push_back(source_path("README.md"));
    std::size_t examples = 0;
    // Some write files beside themselves.
    std::filesystem::create_directory_symlink(source_path("scripts/data"), "data");
    for (const std::string& page : pages) {
        for (const std::string& script : between(read_file(page), "```osc\n", "```")) {
            const Outcome outcome = run(script);
            EXPECT_EQ(outcome.messages, "") << page;
            const auto expected = between(script, "-- prints ", "\n");
            EXPECT_EQ(trimmed(outcome.printed), joined(expected, "\n")) << page;
            ++examples;
        }
    }
    EXPECT_GT(examples, 5U);
}

TEST_F(Examples, AStillOfAScriptWithNoSceneIsAnError) {
    write("a.osc", "print(1);");
    const Outcome outcome = shell("oscar still a.osc -o a.png");
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.messages, HasSubstr("a.osc: error: no scene was started"));
}

TEST(Docs, ShowTheScriptsAsTheyAre) {
    for (const auto& [page, script] : {std::pair("README", "melt"),
                                       {"docs/guides/molecules", "distance"},
                                       {"docs/guides/stress", "brackets"},
                                       {"docs/guides/flow", "vortices"},
                                       {"docs/guides/robots", "torques"},
                                       {"docs/guides/physics", "lesson"}})
        EXPECT_EQ(between(read_file(source_path(page + std::string(".md"))), "```osc\n", "```").at(0),
                  read_file(source_path("scripts/" + std::string(script) + ".osc")));
    for (const fs::path script : files_in("scripts", ".osc"))
        EXPECT_THAT(read_file(source_path("docs/gallery.md")),
                    HasSubstr("(gallery/" + script.stem().string() + ".jpg)"))
            << "run tools/gallery";
}

/// As in a link: "other-peoples-renderers".
std::string anchor_of_heading(const std::string& heading) {
    std::string anchor;
    for (const char letter : lower_case(trimmed(heading.substr(heading.find(' '))))) {
        if (std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_' || letter == '-')
            anchor += letter;
        if (letter == ' ') anchor += '-';
    }
    return anchor;
}

TEST(Docs, EveryLinkLeadsSomewhere) {
    std::vector<std::string> pages = files_in("docs", ".md");
    pages.push_back(source_path("README.md"));
    for (const fs::path page : pages) {
        for (const std::string& link : between(read_file(page), "](", ")")) {
            if (link.starts_with("https://")) continue;
            const std::size_t sign = link.find('#');
            const fs::path target = sign == 0 ? page : page.parent_path() / link.substr(0, sign);
            ASSERT_TRUE(fs::exists(target)) << page << " links to " << link;
            if (sign == std::string::npos) continue;
            std::vector<std::string> anchors = between(read_file(target), "\n##", "\n");
            std::ranges::transform(anchors, anchors.begin(), anchor_of_heading);
            EXPECT_THAT(anchors, testing::Contains(link.substr(sign + 1))) << page << " links to " << link;
        }
    }
}

TEST_F(Examples, InScriptsMakeFilmsThatMove) {
    for (const std::string& script : files_in("scripts", ".osc")) {
        const Outcome outcome = shell("oscar '" + script + "' --size 96x54 --fps 2 --quiet -o film.mp4");
        EXPECT_EQ(outcome.messages, "");
        const std::vector<Image> frames = decode("film.mp4");
        ASSERT_GT(frames.size(), 2U) << script;
        int changed = 0;
        for (int i = 0; i < 96 * 54; ++i) {
            changed += static_cast<int>(difference(rgb_at(frames[0], i % 96, i / 96),
                                                   rgb_at(frames[frames.size() / 2], i % 96, i / 96)) > 40);
        }
        EXPECT_GT(changed, 50) << script;
    }
}

}  // namespace
}  // namespace oscar::test
