#pragma once

// The base test fixture: a temporary folder, and ways to run scripts in this process or through the real
// program.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "engine/shooting/pipeline.hpp"
#include "stage/film_settings.hpp"

namespace oscar::test {

using testing::HasSubstr;
using testing::Not;

std::string source_path(const std::string& relative);
std::string shared_path(const std::string& relative);
/// Whether ../shared exists. Always true in CI, so that its absence fails tests instead of skipping them.
bool has_shared();

#define NEED_SHARED() \
    if (!has_shared()) GTEST_SKIP() << "../shared is absent"

inline constexpr const char* vtk_note = "oscar: note: the VTK renderer leaves out shadows\n";

struct Outcome {
    int status = 0;
    std::string printed;
    std::string messages;  ///< Warnings, and any error.
    std::vector<Image> frames;
    engine::FrameCounts counts;
};

/// A test in a temporary folder of its own, which is the current one.
class Workspace : public testing::Test {
protected:
    void SetUp() override;
    void TearDown() override;

    static void write(const std::string& path, const std::string& bytes);
    /// Runs a script as `test.osc` in this process, without a film.
    Outcome run(const std::string& script, const std::string& name = "test.osc") const;
    /// Runs a script and returns what it prints. Any warning or error fails the test.
    std::string printed(const std::string& script) const;
    /// Runs a script and draws its frames, with the cache in `cache/`.
    Outcome shoot(const std::string& script) const;
    /// Runs a shell command in which `oscar` is the real program, with the cache in `cache/`.
    static Outcome shell(const std::string& command);
    /// The frames of a film or a picture, by ffmpeg.
    static std::vector<Image> decode(const std::string& path);

    /// What the chosen renderer says of any film with shadows.
    std::string usual_notes() const { return overrides.renderer == "VTK" ? vtk_note : ""; }

    FilmOverrides overrides{.size = Size{96, 64}};
    bool uses_cache = true;
    bool stresses_collector = false;

private:
    Outcome execute(const std::string& script, const std::string& name, bool makes_film) const;

    std::string folder_;
};

using Rgb = std::array<int, 3>;
Rgb rgb_at(const Image& image, int x, int y);
/// The largest difference in any channel.
int difference(const Rgb& a, const Rgb& b);
/// The numbers in printed text.
std::vector<double> numbers_in(const std::string& text);

}  // namespace oscar::test
