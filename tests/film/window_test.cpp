#include <filesystem>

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
    for (const std::string options : {"--window", "--window --realtime"}) {
        const Outcome outcome = shell("env -u DISPLAY oscar film.osc " + options);
        EXPECT_EQ(outcome.status, 1);
        EXPECT_THAT(outcome.messages, HasSubstr("display"));
    }
    EXPECT_EQ(shell("oscar film.osc --window -o film.mp4").status, 2);
}

/// A scene gets the user's actions in order however late it is, so these tests wait for no time. Keys do not
/// repeat.
class LiveWindow : public Workspace {
protected:
    /// Runs `film.osc` and gives what it prints. In `steps`, `at X Y` moves the pointer, and `see FILE COLOR
    /// X Y` waits until that pixel has that colour, and leaves the picture in the file.
    static std::string play(const std::string& steps, const std::string& options = "") {
        write("play", R"sh(
            timeout 200 oscar film.osc --window --realtime --size 300x200 --quiet )sh" +
                          options + R"sh( >printed &
            window=$(timeout 100 xdotool search --sync --name 'film.osc .* s')
            at() { xdotool mousemove --window "$window" "$@"; }
            see() {
                until ffmpeg -y -v error -f x11grab -draw_mouse 0 -window_id "$window" -i "$DISPLAY" -frames 1 "$1" || exit 1
                    [ "$(ffmpeg -v error -i "$1" -vf "crop=1:1:$3:$4" -f rawvideo -pix_fmt rgb24 - | od -An -tx1 | tr -d ' ')" = "$2" ]
                do sleep 0.1; done
            }
            xdotool windowfocus --sync "$window"
            )sh" + steps + "\nwait $!");
        const Outcome outcome = shell("xvfb-run -a -s '-screen 0 640x480x24 -r' sh play");
        EXPECT_EQ(outcome.status, 0);
        EXPECT_THAT(outcome.messages, Not(testing::ContainsRegex("warning|error")));
        return read_file("printed");
    }

    /// A unit is 50 pixels.
    const std::string live_box =
        "ACTOR new: box modeler= [BOX new!] color= 'red' material= 'glow'; LIGHT new! off!;"
        "CAMERA new! position= (0, 0, 2) view_angle= 90 orthographic= true;";
};

TEST_F(LiveWindow, KeysHaveTheBrowsersNamesAndWinOverTheWindowsOwn) {
    write("film.osc", live_box + R"(
        KEYBOARD new: keys;
        KEYMAP new! focus= box key: ("ArrowUp", "position.y + 1");
        SCENE new! run= { while true { wait(keys.pressed); print("<" + keys.key + ">", count(keys.held)); } } start!;
        print(box.position.y);)");
    EXPECT_EQ(
        play("xdotool key q space Up Return F5 shift+w keydown a key 7 keyup a key Escape ctrl+q"),
        "<q> 1\n< > 1\n<ArrowUp> 1\n<Enter> 1\n<F5> 1\n<Shift> 1\n<W> 2\n<a> 1\n<7> 2\n<Escape> 1\n1\n");
}

TEST_F(LiveWindow, ADragMovesAnActorOrElseTheCameraAndIsKept) {
    write("film.osc", live_box + R"(
        DRAGGER new: hand; POINTER new: mouse;
        SCRIPT new! run= { wait(hand.dropped); print(round(box.position, 6)); wait(mouse.clicked); print(mouse.actor, round(mouse.point, 1)); } start!;
        SCENE new! background= "blue" take= [TAKE new! file= "game.take"] run= { wait(|| not hand.live); } start!;)");
    // The second drag misses the box, and so turns the camera by a quarter, to look along -x.
    EXPECT_EQ(play(R"(
        at 150 100 mousedown 1; at 250 50 mouseup 1
        see dragged.png ff0000 250 50
        at 120 180 mousedown 1; at 20 180 mouseup 1
        see turned.png ff0000 150 50
        at 150 50 click 1 key c q)",
                   "-o film.gif"),
              "(2, 1, 0)\nbox (2.5, 1, 0)\n"
              "CAMERA new! position= (2, 0, 0) focal_point= (0, 0, 0) view_angle= 90 orthographic= true;\n");
    EXPECT_EQ(middle_of(decode("dragged.png").at(0)), blue);

    ASSERT_EQ(shell("env -u DISPLAY oscar game.take --quiet -o replay.gif").status, 0);
    for (const char* name : {"film.gif", "replay.gif"}) {
        const std::vector<Image> frames = decode(name);
        EXPECT_EQ(middle_of(frames.front()), red) << name;
        EXPECT_EQ(middle_of(frames.back()), blue) << name;
        EXPECT_EQ(rgb_at(frames.back(), 250, 50), red) << name;
    }
}

TEST_F(LiveWindow, ClosingItEndsAPausedSceneCleanlyAndWritesNoFilm) {
    write("film.osc", live_box + R"(
        KEYMAP new! key: ("x", { print("x"); });
        SCENE new! end_actions= { print("ended"); } take= [TAKE new: kept file= "game.take"] start!;
        print(kept.whole);)");
    EXPECT_EQ(play(R"(
        xdotool key x space x
        timeout 100 xdotool search --sync --name paused >/dev/null
        xdotool windowclose "$window")"),
              "x\nended\ntrue\n");
    EXPECT_FALSE(std::filesystem::exists("film.mp4"));
}

TEST_F(LiveWindow, EveryTickRunsAndNoneEarly) {
    write("film.osc", live_box + R"(
        let ticks = 0; KEYBOARD new: keys;
        SCENE new! run= { wait(keys.pressed); } start!;
        SCENE new! duration= 1 fps= 240 tick_actions= { ticks + 1; box rotate_y: 1; } start!;
        print(ticks);)");
    EXPECT_EQ(play("date +%s.%N >times; xdotool key a; wait $! || exit; date +%s.%N >>times; exit"), "240\n");
    const std::vector<double> times = numbers_in(read_file("times"));
    EXPECT_GE(times.at(1) - times.at(0), 0.99);
}

}  // namespace
}  // namespace oscar::test
