#include <filesystem>

#include "base/file.hpp"
#include "base/late_library.hpp"
#include "base/png_encoder.hpp"
#include "base/text.hpp"
#include "recorder/media.hpp"
#include "stage/pictures/picture_decoder.hpp"
#include "tests/support/workspace.hpp"

// What some writers of pictures do, beyond the files in tests/real.

namespace oscar::test {
namespace {

class PictureHabits : public Workspace {
protected:
    /// Its size, a hundred times over so that no tolerance hides it, and the colours of its quarters.
    static std::vector<double> quarters(const Image& image) {
        std::vector<double> found{100.0 * image.size.width, 100.0 * image.size.height};
        for (const int y : {1, 3}) {
            for (const int x : {1, 3})
                std::copy_n(image.pixel(x * image.size.width / 4, y * image.size.height / 4), 3,
                            std::back_inserter(found));
        }
        return found;
    }
    static Image as_clip(const std::string& path, std::optional<Size> size = {}) {
        const auto reader = OSCAR_LATE("video", recorder::open_media_file)(path);
        return reader->picture(0, size.value_or(reader->size()));
    }
    static Image as_texture(const std::string& path) {
        return OSCAR_LATE("video", decode_picture)(read_file(path));
    }
    static void bring_in() { std::filesystem::copy(source_path("tests/real/pictures"), "."); }
};

using RealPictures = PictureHabits;
using HostilePictures = PictureHabits;

TEST_F(RealPictures, LookAsPillowAndFfmpegShowThem) {
    bring_in();
    const std::string table = read_file("expected.txt");
    int files = 0;
    for (std::string_view rest = table; !rest.empty(); ++files) {
        std::string_view line = take_line(rest);
        const std::string name(take_word(line));
        const std::vector<double> wanted = numbers_in(std::string(line));
        const auto is_near = testing::Pointwise(testing::DoubleNear(3), wanted);
        EXPECT_THAT(quarters(as_clip(name)), is_near) << name;
        if (!name.starts_with("video")) {
            EXPECT_THAT(quarters(as_texture(name)), is_near) << name;
        }
    }
    EXPECT_GE(files, 45);
}

TEST_F(PictureHabits, ClearPixelsLendNoColourToAScaledEdge) {
    Image image({8, 2});
    for (int i = 0; i < 16; ++i)
        std::ranges::copy(i % 8 < 4 ? std::array<std::uint8_t, 4>{0, 0, 255, 255}
                                    : std::array<std::uint8_t, 4>{255, 0, 0, 0},
                          image.pixel(i % 8, i / 8));
    write("a.png", png_of(image.pixels, image.size.width, true));
    const Image scaled = as_clip("a.png", Size{33, 4});
    EXPECT_NEAR(scaled.pixel(16, 1)[3], 128, 10);
    EXPECT_LE(difference(rgb_at(scaled, 16, 1), {0, 0, scaled.pixel(16, 1)[3]}), 2);
}

TEST_F(HostilePictures, TooLargeAndDamagedGetDifferentErrors) {
    const auto claiming = [](const std::string& sides) {
        write("a.png", png_of(Image({2, 2}).pixels, 2).replace(16, 8, sides));
    };
    for (const char* user : {"MATERIAL new! texture= 'a.png';", "CLIP new! file= 'a.png';"}) {
        claiming(std::string("\0\0\x40\0\0\0\x40\0", 8));
        EXPECT_THAT(run(user).messages, HasSubstr("a.png: error: this picture is 16384 by 16384 pixels"));
        claiming(std::string("\0\0\x3e\0\0\0\x3e\0", 8));
        const Outcome outcome = run(user);
        EXPECT_THAT(outcome.messages, testing::StartsWith("a.png: error: "));
        EXPECT_THAT(outcome.messages, Not(HasSubstr("pixels")));
    }
}

}  // namespace
}  // namespace oscar::test
