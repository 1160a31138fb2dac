#include <sstream>

#include "app/common/completion.hpp"
#include "app/prompt/terminal_picture.hpp"
#include "base/text.hpp"
#include "engine/run.hpp"
#include "tests/support/workspace.hpp"

namespace oscar::test {
namespace {

using Completing = Workspace;

TEST_F(Completing, FollowsTheReceiverAndTheSlot) {
    write("runs/one.dump", "");
    std::ostringstream printed;
    Output output(printed);
    Notices notices;
    engine::Run run(output, notices);
    run.execute(engine::Statement::script(std::make_shared<Source>(
        Source{"test.osc", "ACTOR new: ball modeler= [SPHERE new!]; let balance = 1;"})));
    for (const auto& [typed, choices] : std::vector<std::pair<std::string, std::string>>{
             {"bal", "balance ball"},
             {"print(1 + smoo", "smoothstep("},
             {"ball position= (1, 2, 3) world_p", "world_position?"},
             {"ball parent= bal", "balance ball"},
             {"CAMERA n", "new! new:"},
             {"CAMERA new: bal", ""},
             {"CAMERA new: eye\n  dol", "dolly:"},
             {"ball on!; ball modeler= [BOX new! si", "size"},
             {"if true { ball opa", "opacity"},
             {"print(ball.modeler.rad", "radius"},
             {"ball position.", "x y z"},
             {"ball color= \"toma", "tomato\""},
             {"LABEL new! corner= \"bottom_", "bottom_left\" bottom_right\""},
             {"PARTICLES new! file= runs/o", "one.dump"},
             {"x := ACTOR { opa", "opacity"},
             {"CUE new! tick_actions= \"ball opa", "opacity"},
             {"MOVE new! slot= \"opa", "opacity\" opacity_map\""},
             {"< ru", "runs/"},
         }) {
        EXPECT_EQ(joined(app::complete_statement(run.director(), typed).choices, " "), choices) << typed;
    }
}

Image two_by_seven() {
    Image picture(Size{2, 7});
    for (int y = 0; y < 7; ++y) {
        for (int x = 0; x < 2; ++x)
            picture.pixel(x, y)[x == 1 && y > 0 ? 2 : 0] = picture.pixel(x, y)[3] = 255;
    }
    return picture;
}

TEST(TerminalPicture, SixelHasAPaletteAndBandsOfSix) {
    // `?` plus a column's bits, the top pixel lowest.
    EXPECT_EQ(app::as_graphics(app::Graphics::sixel, two_by_seven()),
              "\x1bP0;1q\"1;1;2;7#0;2;100;0;0#1;2;0;0;100#0~@$#1?}$-#0@?$#1?@$\x1b\\\n");
}

using Kitty = Workspace;

TEST_F(Kitty, CarriesThePixelsInPiecesOfBase64) {
    Image picture(Size{40, 30});
    for (std::size_t i = 0; i < picture.pixels.size(); ++i)
        picture.pixels[i] = static_cast<std::uint8_t>(i * 7);
    const std::string text = app::as_graphics(app::Graphics::kitty, picture);
    EXPECT_THAT(text, testing::MatchesRegex(
                          "\x1b_Ga=T,q=2,f=32,s=40,v=30,m=1;[^\x1b]+\x1b.\x1b_Gm=0;[^\x1b]+\x1b.\n"));
    write("text", text);
    EXPECT_TRUE(shell("sed 's/\x1b_G[^;]*;//g; s/\x1b.//g' text | base64 -d").printed ==
                std::string(picture.pixels.begin(), picture.pixels.end()));
}

TEST(TerminalPicture, KeepsTheFilmsShapeAndLeavesRoomForThePrompt) {
    EXPECT_EQ(app::size_to_show(app::Graphics::blocks, {1280, 720}, {80, 50}), (Size{80, 45}));
    EXPECT_EQ(app::size_to_show(app::Graphics::blocks, {1280, 720}, {200, 21}), (Size{64, 36}));
    EXPECT_EQ(app::size_to_show(app::Graphics::kitty, {1280, 720}, {100, 21, 1000, 420}), (Size{640, 360}));
}

}  // namespace
}  // namespace oscar::test
