#include <fmt/core.h>

#include "base/file.hpp"
#include "base/late_library.hpp"
#include "stage/pictures/picture_decoder.hpp"
#include "tests/support/workspace.hpp"

namespace oscar::test {
namespace {

using PictureFiles = Workspace;

TEST_F(PictureFiles, OfEveryFormatAreReadUprightAndRefusedWhenCut) {
    for (const std::string ending : {"png", "jpg", "webp", "tif", "bmp", "tga", "gif"}) {
        ASSERT_EQ(
            shell("ffmpeg -v error -f lavfi -i color=blue:s=63x48,format=rgb24,drawbox=0:0:32:16:red:fill,"
                  "noise=alls=3 -frames 1 t." +
                  ending)
                .status,
            0);
        const std::string bytes = read_file("t." + ending);
        const Image image = OSCAR_LATE("video", decode_picture)(bytes);
        ASSERT_EQ(image.size.height, 48) << ending;
        EXPECT_LT(difference(rgb_at(image, 5, 5), {255, 0, 0}), 12) << ending;
        EXPECT_LT(difference(rgb_at(image, 5, 40), {0, 0, 255}), 12) << ending;
        EXPECT_EQ(image.pixel(5, 5)[3], 255) << ending;
        EXPECT_THROW(OSCAR_LATE("video", decode_picture)(bytes.substr(0, bytes.size() * 2 / 3)), Error)
            << ending;
    }
}

TEST_F(PictureFiles, KeepTheirLevelsWhateverTheKindOfPng) {
    for (const char* kind : {"rgba", "rgba64be", "gray", "gray16be", "ya8", "rgb48be"}) {
        const bool has_alpha = std::string_view(kind).starts_with("rgba") || kind[0] == 'y';
        ASSERT_EQ(
            shell(fmt::format("ffmpeg -v error -y -f lavfi -i color=0x20202080:s=8x8,format=rgba -pix_fmt {} "
                              "-frames 1 t.png",
                              kind))
                .status,
            0);
        const Image image = OSCAR_LATE("video", decode_picture)(read_file("t.png"));
        EXPECT_LE(difference(rgb_at(image, 3, 3), {32, 32, 32}), 1) << kind;
        EXPECT_NEAR(image.pixel(3, 3)[3], has_alpha ? 128 : 255, 1) << kind;
    }
}

}  // namespace
}  // namespace oscar::test
