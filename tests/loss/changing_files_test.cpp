#include <fmt/core.h>

#include "tests/support/workspace.hpp"

namespace oscar::test {
namespace {

class ChangingFiles : public Workspace {
protected:
    static void make_pictures() {
        shell(
            "for c in red:old blue:new; do ffmpeg -v error -f lavfi -i color=${c%:*}:s=8x8 -frames:v 1 -f "
            "apng ${c#*:}; done");
    }

    /// The script's `! sh change.sh` puts `new` in the place of `file`, which holds `old`.
    static void expect_sound_cache(const std::string& script, const std::string& file) {
        write("film.osc", script);
        write("change.sh", "cp new " + file);
        const std::string film = fmt::format("cp old {} && oscar film.osc --size 32x18 --quiet ", file);
        EXPECT_THAT(shell(film + "-o first.mkv").messages, HasSubstr(file + ": warning: this file changed"));
        write("change.sh", "");
        EXPECT_EQ(shell(film + "-o cached.mkv").messages, "");
        EXPECT_EQ(shell(film + "-o cold.mkv --no-cache").messages, "");
        EXPECT_TRUE(decode("cached.mkv") == decode("cold.mkv"));
        EXPECT_FALSE(decode("first.mkv") == decode("cold.mkv"));
    }
};

TEST_F(ChangingFiles, ASurfacesPictureThatChangesDoesNotSpoilTheCache) {
    make_pictures();
    expect_sound_cache(
        R"(ACTOR new! modeler= [BOX new!] material= [MATERIAL new! surface= |at| picture("skin.png", at.uv)];
        SCENE new: film duration= 0.5 fps= 4 tick_actions= { if film.frame == 1 {
! sh change.sh
        } } start!;)",
        "skin.png");
}

TEST_F(ChangingFiles, XdmfHeavyDataThatChangesDoesNotSpoilTheCache) {
    for (const auto& [name, side] : {std::pair("old", 1.0F), {"new", 3.0F}}) {
        const std::array<float, 12> points{0, 0, 0, side, 0, 0, 0, side, 0, 0, 0, side};
        write(name, std::string(reinterpret_cast<const char*>(points.data()), sizeof points));
    }
    write("part.xdmf",
          R"(<Xdmf Version="3.0"><Domain><Grid><Topology TopologyType="Tetrahedron" NumberOfElements="1">
        <DataItem Dimensions="1 4" NumberType="Int" Format="XML">0 1 2 3</DataItem></Topology><Geometry GeometryType="XYZ">
        <DataItem Dimensions="4 3" NumberType="Float" Precision="4" Format="Binary">points.raw</DataItem>
        </Geometry><Attribute Name="u" AttributeType="Vector" Center="Node">
        <DataItem Dimensions="4 3" NumberType="Float" Precision="4" Format="Binary">points.raw</DataItem>
        </Attribute></Grid></Domain></Xdmf>)");
    expect_sound_cache(
        "ACTOR new! modeler= [FIELD new! file= 'part.xdmf' color_by= 'u' color_range= (0, 3)]; CAMERA new! "
        "position= (3, 3, 6);"
        "SCENE new! duration= 0.25 fps= 4 start!;\n! sh change.sh\n",
        "points.raw");
}

TEST_F(ChangingFiles, APictureThatChangesAfterPlanningDoesNotSpoilTheCache) {
    make_pictures();
    // The renderer's program runs between the plan and the compositor.
    write("draw", "#!/bin/sh\ncd \"${0%/*}\" && sh change.sh && cp blank.png \"$OLDPWD/frame.png\"\n");
    shell("chmod +x draw; ffmpeg -v error -f lavfi -i color=gray:s=32x18 -frames:v 1 blank.png");
    write("film.osc",
          "FLOOR new!; IMAGE new! file= 'logo.png' height= 0.5; SCENE new! duration= 0.25 fps= 4 renderers= "
          "[RENDERMAN new! program= './draw'] start!;");
    write("change.sh", "cp new logo.png");
    const std::string film = "cp old logo.png && oscar film.osc --size 32x18 ";
    EXPECT_THAT(shell(film).messages, HasSubstr("logo.png: warning: this file changed"));
    write("change.sh", "");
    ASSERT_EQ(shell(film + "&& " + film + "--no-cache -o cold.mp4").status, 0);
    EXPECT_TRUE(decode("film.mp4") == decode("cold.mp4"));
}

}  // namespace
}  // namespace oscar::test
