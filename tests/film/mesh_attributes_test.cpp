// A MESH's colours, normals and texture coordinates, in each renderer and through each way of keeping it.

#include "tests/support/rendering.hpp"

namespace oscar::test {
namespace {

class MeshAttributes : public Rendering {
protected:
    void SetUp() override {
        Rendering::SetUp();
        overrides.size = Size{160, 80};
        // Red and lime above blue and white.
        ASSERT_EQ(
            shell("ffmpeg -v error -f lavfi -i color=red:32x32,format=rgb24,drawbox=16:0:16:16:lime:fill,"
                  "drawbox=0:16:16:16:blue:fill,drawbox=16:16:16:16:white:fill -frames:v 1 four.png")
                .status,
            0);
    }

    /// Eight units of space fill the picture's width.
    const std::string view = "CAMERA new! position= (0, 0, 20) orthographic= true view_angle= 11.42;";
    const std::string squares = R"(
        let square = ((0, 0, 0), (2, 0, 0), (2, 2, 0), (0, 2, 0));
        let halves = ((0, 1, 2), (0, 2, 3));
        let leaning = ((-5, 0, 1), (1, 0, 3), (1, 0, 3), (-5, 0, 1));
        MATERIAL new: picture texture= "four.png" preset= "matte";
        ACTOR new! position= (-4, 0, 0) material= picture
            modeler= [MESH new! points= square faces= halves uvs= ((1, 0), (1, 1), (0, 1), (0, 0))];
        ACTOR new! position= (-2, 0, 0) material= picture modeler= [MESH new! points= square faces= halves
            uvs= ((0.2, 0.8), (0.2, 0.8), (0.2, 0.8), (0.8, 0.8), (0.8, 0.8), (0.8, 0.8))];
        ACTOR new! position= (-4, -2, 0) material= "matte"
            modeler= [MESH new! points= square faces= halves colors= ("blue", "blue", "blue", "red", "red", "red")];
        ACTOR new! position= (-2, -2, 0) material= "matte"
            modeler= [MESH new! points= square faces= halves colors= ("red", "lime", "red", "blue")];
        ACTOR new! position= (1, 0, 0) color= "white" material= "matte"
            modeler= [MESH new! points= square faces= halves normals= leaning];
        ACTOR new! position= (1, -2, 0) color= "white" material= "matte"
            modeler= [MESH new! points= square faces= ((2, 1, 0), (3, 2, 0)) normals= leaning];)";
    const std::string lit =
        "LIGHT new! position= (0, 0, 1000); SCENE new: s ambient= 0 background= 'black' duration= 0.05 ";

    static void expect_squares(const Image& image) {
        const auto at = [&](double x, double y) {
            return rgb_at(image, static_cast<int>(80 + 20 * x), static_cast<int>(40 - 20 * y));
        };
        for (const auto& [x, y, channel] : std::vector<std::tuple<double, double, int>>{{-3.5, 1.5, 2},
                                                                                        {-2.5, 1.5, 0},
                                                                                        {-2.5, 0.5, 1},
                                                                                        {-0.5, 0.5, 0},
                                                                                        {-1.5, 1.5, 1},
                                                                                        {-2.5, -1.5, 2},
                                                                                        {-3.5, -0.5, 0},
                                                                                        {-0.15, -1.85, 1},
                                                                                        {-1.85, -0.15, 2},
                                                                                        {-1, -1, 0}}) {
            const Rgb color = at(x, y);
            EXPECT_GT(color.at(channel),
                      50 + std::max(color.at((channel + 1) % 3), color.at((channel + 2) % 3)))
                << x << ' ' << y;
        }
        // The left edge leans away from the light, however the faces are wound.
        for (const double y : {1.0, -1.0}) EXPECT_LT(at(1.15, y)[0] + 40, at(2.6, y)[0]) << y;
    }
};

TEST_F(MeshAttributes, ShowInEveryRenderer) {
    for (const char* renderer : {"RAYTRACER", "VTK", "POVRAY", "GLTF"}) {
        SCOPED_TRACE(renderer);
        overrides.renderer = renderer;
        expect_squares(still(squares + view + lit + "start!;", testing::_));
    }
}

TEST_F(MeshAttributes, LastThroughTakesSavedObjectsAndSceneFiles) {
    write("film.osc", squares + "DIRECTOR new! save: 'saved.osc';" + view + lit +
                          "take= [TAKE new! file= 'a.take'] start!;");
    ASSERT_EQ(shell("oscar still film.osc -o a.glb && oscar still film.osc -o a.rib").status, 0);
    for (const std::string kept : {"ACTOR new! modeler= [TAKE new! file= 'a.take' time= 0];", "< saved.osc\n",
                                   "ACTOR new! modeler= [MODEL new! file= 'a.glb'];",
                                   "ACTOR new! modeler= [MODEL new! file= 'a.rib'];"}) {
        SCOPED_TRACE(kept);
        expect_squares(still(kept + view + lit + "start!;", testing::_));
    }
}

TEST_F(MeshAttributes, WrongCountsAreErrors) {
    for (const auto& [setting, message] : std::vector<std::pair<std::string, std::string>>{
             {"uvs= ((0, 0), (1, 1))",
              "`uvs=` for each point (4) or for each corner of a face (6), but has 2"},
             {"normals= (0, 0, 1)", "`normals=` for each point (4), for each face (2) or for each corner"},
             {"colors= ('red', 'red', 'red')", "`colors=` for each point (4)"},
             {"normals= ((0, 0, 1), (0, 0, 0))", "length 0"}})
        EXPECT_THAT(
            run("MESH new: m points= ((0, 0), (1, 0), (1, 1), (0, 1)) faces= ((0, 1, 2), (0, 2, 3)) " +
                setting + ";\nprint(m.area);")
                .messages,
            testing::AllOf(testing::StartsWith("test.osc:1:"), HasSubstr(message)));
}

}  // namespace
}  // namespace oscar::test
