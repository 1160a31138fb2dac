#include "tests/support/workspace.hpp"

#include <fmt/core.h>

#include <cstdlib>
#include <filesystem>
#include <sstream>

#include "base/assert.hpp"
#include "base/atomic_file.hpp"
#include "base/child_process.hpp"
#include "base/numbers.hpp"
#include "base/run_files.hpp"
#include "base/text.hpp"
#include "engine/moments.hpp"
#include "engine/run.hpp"
#include "recorder/cut.hpp"

namespace oscar::test {
namespace {

namespace fs = std::filesystem;

class NoSkipsInCi final : public testing::Environment {
    void TearDown() override {
        if (std::getenv("CI") == nullptr) return;
        EXPECT_EQ(testing::UnitTest::GetInstance()->skipped_test_count(), 0) << "in CI, every test must run";
    }
};

const testing::Environment* const no_skips_in_ci = testing::AddGlobalTestEnvironment(new NoSkipsInCi);

/// Turns assertions on, in this process and in those that the tests start.
class WithAssertions final : public testing::Environment {
    void SetUp() override {
        are_assertions_on = true;
        setenv("OSCAR_ASSERT", "1", 1);
    }
};

const testing::Environment* const with_assertions = testing::AddGlobalTestEnvironment(new WithAssertions);

}  // namespace

std::string source_path(const std::string& relative) {
    return OSCAR_SOURCE_FOLDER "/" + relative;
}

std::string shared_path(const std::string& relative) {
    return source_path("../shared/" + relative);
}

bool has_shared() {
    return std::getenv("CI") != nullptr || fs::exists(shared_path("contract"));
}

void Workspace::SetUp() {
    folder_ = fs::temp_directory_path() / "oscar-test-XXXXXX";
    ASSERT_NE(mkdtemp(folder_.data()), nullptr);
    fs::current_path(folder_);
}

void Workspace::TearDown() {
    fs::current_path(fs::temp_directory_path());
    fs::remove_all(folder_);
}

void Workspace::write(const std::string& path, const std::string& bytes) {
    write_file(path, bytes);
}

Outcome Workspace::execute(const std::string& script, const std::string& name, bool makes_film) const {
    Outcome outcome;
    std::ostringstream output;
    Notices notices([&](const std::string& text) { outcome.messages += text; });
    try {
        const RunFiles files;
        const RunFiles::Active for_run(&files);
        Output printing(output);
        engine::Run script_run(printing, notices,
                               {.film = {overrides, makes_film ? ShotPolicy::keep : ShotPolicy::skip},
                                .cache_folder = uses_cache ? "cache" : ""});
        if (stresses_collector) script_run.director().heap.stress();
        script_run.execute(engine::Statement::script(std::make_shared<Source>(Source{name, script})));
        if (makes_film && script_run.results().has_film()) {
            engine::evaluate_moments(script_run);
            const recorder::Cut cut(script_run.results(), notices);
            engine::FramePipeline pipeline(script_run.geometry(), notices, uses_cache ? "cache" : "");
            outcome.counts =
                pipeline.draw_frames(cut.frames(), engine::frames_of(cut),
                                     [&](const Image& frame) { outcome.frames.push_back(frame); });
        }
    } catch (const Error& error) {
        outcome.status = 1;
        outcome.messages += error.report();
    }
    outcome.printed = output.str();
    return outcome;
}

Outcome Workspace::run(const std::string& script, const std::string& name) const {
    return execute(script, name, false);
}

std::string Workspace::printed(const std::string& script) const {
    const Outcome outcome = run(script);
    EXPECT_EQ(outcome.messages, "") << script;
    return std::string(trimmed(outcome.printed));
}

Outcome Workspace::shoot(const std::string& script) const {
    return execute(script, "test.osc", true);
}

Outcome Workspace::shell(const std::string& command) {
    const std::string prelude = fmt::format(
        "PATH='{}':$PATH; export XDG_CACHE_HOME=$PWD/cache; exec 2>.messages; ", OSCAR_BUILD_FOLDER);
    const ChildResult result = run_shell(prelude + command, "");
    Outcome outcome{result.status, result.output, read_file(".messages")};
    fs::remove(".messages");
    return outcome;
}

std::vector<Image> Workspace::decode(const std::string& path) {
    const auto sides =
        numbers_in(shell("ffprobe -v error -show_entries stream=width,height -of csv=p=0 " + path).printed);
    // No matrix is named, so ffmpeg goes by the file's own tags, as a player does.
    const std::string bytes =
        shell("ffmpeg -v error -i " + path +
              " -vf scale=flags=accurate_rnd+full_chroma_int -vsync passthrough -f rawvideo -pix_fmt rgba -")
            .printed;
    std::vector<Image> frames;
    for (std::size_t at = 0; at < bytes.size(); at += frames.back().pixels.size()) {
        Image& frame =
            frames.emplace_back(Size{static_cast<int>(sides.at(0)), static_cast<int>(sides.at(1))});
        std::copy_n(&bytes[at], frame.pixels.size(), frame.pixels.begin());
    }
    return frames;
}

Rgb rgb_at(const Image& image, int x, int y) {
    const std::uint8_t* pixel = image.pixel(x, y);
    return {pixel[0], pixel[1], pixel[2]};
}

int difference(const Rgb& a, const Rgb& b) {
    return std::max({std::abs(a[0] - b[0]), std::abs(a[1] - b[1]), std::abs(a[2] - b[2])});
}

std::vector<double> numbers_in(const std::string& text) {
    std::string spaced = text;
    std::replace_if(
        spaced.begin(), spaced.end(), [](char sign) { return sign == '(' || sign == ')' || sign == ','; },
        ' ');
    std::vector<double> numbers;
    for (const std::string_view word : split_words(spaced)) {
        if (const auto number = parse_number(word)) numbers.push_back(*number);
    }
    return numbers;
}

}  // namespace oscar::test
