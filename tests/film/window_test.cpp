#include "base/file.hpp"
#include "tests/support/rendering.hpp"

namespace oscar::test {
namespace {

using Window = Workspace;

const std::string red_box =
    "ACTOR new! modeler= [BOX new!] color= 'red' material= 'glow';"
    "CAMERA new! position= (0, 0, 5); LIGHT new! off!; SCENE new! duration= 1 background= 'blue' start!;";

TEST_F(Window, ShowsTheSceneAndPrintsTheCameraThatTheMouseHasMoved) {
    write("film.osc", red_box);
    // A drag of half the window's height is a quarter of a turn.
    write("steer", R"(
        timeout 100 oscar film.osc --window --size 300x200 --quiet >cameras &
        window=$(timeout 100 xdotool search --sync --name 'film.osc .* s')
        xdotool mousemove --window "$window" 150 100 windowfocus --sync "$window" key c
        ffmpeg -v error -f x11grab -draw_mouse 0 -window_id "$window" -i "$DISPLAY" -frames 1 seen.png
        xdotool mousedown 1 mousemove --window "$window" 50 100 mouseup 1 click 4 key c r c q
        wait $!)");
    const Outcome outcome = shell("xvfb-run -a -s '-screen 0 640x480x24' sh steer");
    ASSERT_EQ(outcome.status, 0) << outcome.messages;
    const Image seen = decode("seen.png").at(0);
    EXPECT_EQ(middle_of(seen), red);
    EXPECT_EQ(rgb_at(seen, 5, 5), blue);

    const std::string first = "CAMERA new! position= (0, 0, 5) focal_point= (0, 0, 0) view_angle= 30;\n";
    const std::string moved = "CAMERA new! position= (4.3478, 0, 0) focal_point= (0, 0, 0) view_angle= 30;\n";
    EXPECT_EQ(read_file("cameras"), first + moved + first);
    EXPECT_EQ(printed(moved), "");
}

TEST_F(Window, WithNoDisplayIsAClearError) {
    write("film.osc", red_box);
    const Outcome outcome = shell("env -u DISPLAY oscar film.osc --window");
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.messages, HasSubstr("display"));
}

}  // namespace
}  // namespace oscar::test
