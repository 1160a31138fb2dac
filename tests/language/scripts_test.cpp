#include <filesystem>

#include "base/file.hpp"
#include "base/text.hpp"
#include "tests/fuzz/script_fuzzer.hpp"
#include "tests/support/workspace.hpp"

// Each file in scripts/ carries its own expectations: `-- expect:` lines are all that it prints, in order;
// `-- warning:` lines are parts of its warnings, and without any it may give none.

namespace oscar::test {
namespace {

std::vector<std::string> marked_lines(std::string_view text, std::string_view mark) {
    std::vector<std::string> found;
    while (!text.empty()) {
        const std::string_view line = take_line(text);
        if (const std::size_t at = line.find(mark); at != std::string_view::npos)
            found.emplace_back(line.substr(at + mark.size()));
    }
    return found;
}

std::vector<std::string> script_names() {
    std::vector<std::string> names;
    for (const auto& entry : std::filesystem::directory_iterator(source_path("tests/scripts")))
        names.push_back(entry.path().stem());
    std::sort(names.begin(), names.end());
    return names;
}

class Script : public Workspace, public testing::WithParamInterface<std::string> {
protected:
    void check() const {
        const std::string text = read_file(source_path("tests/scripts/" + GetParam() + ".osc"));
        const Outcome outcome = run(text, GetParam() + ".osc");
        const std::vector<std::string> expected = marked_lines(text, "-- expect: ");
        ASSERT_FALSE(expected.empty());
        EXPECT_EQ(outcome.status, 0) << outcome.messages;
        EXPECT_EQ(outcome.printed, joined(expected, "\n") + "\n");
        const std::vector<std::string> warnings = marked_lines(text, "-- warning: ");
        for (const std::string& warning : warnings) EXPECT_THAT(outcome.messages, HasSubstr(warning));
        EXPECT_EQ(marked_lines(outcome.messages, ": warning: ").size(), warnings.size()) << outcome.messages;
    }
};

TEST_P(Script, PrintsWhatItExpects) {
    check();
}

TEST_P(Script, SurvivesACollectionAfterEveryAllocation) {
    stresses_collector = true;
    check();
}

INSTANTIATE_TEST_SUITE_P(, Script, testing::ValuesIn(script_names()),
                         [](const auto& test) { return test.param; });

using Bindings = Workspace;

TEST_F(Bindings, AChainMayBeLongerThanTheStackIsDeep) {
    EXPECT_EQ(printed("SCALAR new: first; let last = first;"
                      "for i in range(20000) { let before = last; last = [SCALAR new! value~ before + 1]; }"
                      "first = 5; print(last.value);"),
              "20005");
}

using Fuzzer = Workspace;

TEST_F(Fuzzer, FindsNothingInItsOldFindings) {
    // It runs in a process of its own, which it ends at a finding.
    const auto try_all = [] {
        for (const char* folder : {"tests/fuzz/findings", "tests/scripts"}) {
            for (const auto& entry : std::filesystem::directory_iterator(source_path(folder))) {
                const std::string bytes = read_file(entry.path());
                LLVMFuzzerTestOneInput(reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size());
            }
        }
        std::_Exit(0);
    };
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    EXPECT_EXIT(try_all(), testing::ExitedWithCode(0), "");
}

using Contract = Workspace;

TEST_F(Contract, ItsOwnCheckerPasses) {
    NEED_SHARED();
    const Outcome outcome =
        shell("cd '" + shared_path("contract") +
              "' && python3 check oscar messages.osc cues.osc control.osc sequencers.osc "
              "physics.osc bindings.osc solver.osc error_in_action.osc error_selector.osc");
    EXPECT_EQ(outcome.printed, "9 passed, 0 failed\n") << outcome.messages;
}

}  // namespace
}  // namespace oscar::test
