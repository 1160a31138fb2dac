#include <fmt/core.h>

#include <numbers>

#include "base/archive.hpp"
#include "base/file.hpp"
#include "base/notices.hpp"
#include "formats/library/data_library.hpp"
#include "formats/models/model_library.hpp"
#include "formats/models/model_mesh_source.hpp"
#include "geometry/store/operations.hpp"
#include "tests/support/pictures.hpp"

namespace oscar::test {
namespace {

using std::numbers::pi;
using testing::DoubleNear;
using testing::Pointwise;

const std::string triangle_bytes = to_bytes(Vec3f(0), Vec3f(1, 0, 0), Vec3f(0, 1, 0));

std::string gltf_of(const std::string& buffer, int points = 3) {
    return fmt::format(R"({{"asset":{{"version":"2.0"}},"scenes":[{{"nodes":[0]}}],
        "nodes":[{{"name":"body","translation":[10,0,0],"children":[1,2]}},{{"name":"fin","mesh":0,"scale":[2,2,2]}},{{"name":"fin","mesh":0,"translation":[0,0,5]}}],
        "meshes":[{{"primitives":[{{"attributes":{{"POSITION":0}}}}]}}],
        "accessors":[{{"bufferView":0,"componentType":5126,"count":{},"type":"VEC3"}}],
        "bufferViews":[{{"buffer":0,"byteLength":36}}],"buffers":[{{{}"byteLength":36}}]}})",
                       points, buffer);
}

std::string glb() {
    std::string json = gltf_of("");
    json.resize((json.size() + 3) / 4 * 4, ' ');
    const auto length = static_cast<std::uint32_t>(json.size());
    return "glTF" + to_bytes(2U, 64 + length, length) + "JSON" + json + to_bytes(36U, 0x004E4942U) +
           triangle_bytes;
}

class Models : public Workspace {
protected:
    static std::string sample(const std::string& name) {
        return read_file(source_path("tests/samples/" + name));
    }

    std::vector<double> asked(const std::string& file, const std::string& question,
                              const std::string& settings = "") const {
        const Outcome outcome =
            run(fmt::format("MODEL new: m file= '{}' {}; print({});", file, settings, question));
        EXPECT_EQ(outcome.messages, notes_on(file));
        return numbers_in(outcome.printed);
    }

    static std::string notes_on(const std::string& file) {
        return read_file(file).find("ROUTE") == std::string::npos
                   ? ""
                   : file + ": note: the model is shown at rest, without what its routes animate\n";
    }

    void expect_areas(const std::string& name,
                      const std::vector<std::pair<std::string, double>>& areas) const {
        write("model", sample(name));
        for (const auto& [part, area] : areas)
            EXPECT_NEAR(asked("model", "m.area", "object= '" + part + "'").at(0), area, area / 100) << part;
    }
};

TEST_F(Models, RibHasEveryQuadricPatchAndArchive) {
    expect_areas("shapes.rib", {{"dome", 4 * pi},
                                {"cone", 15 * pi},
                                {"pipe", 1.5 * pi},
                                {"ring", 4 * pi * pi},
                                {"bowl", pi / 6 * (std::pow(5, 1.5) - 1)},
                                {"shade", 25 * pi},
                                {"frame", 3.5},
                                {"copies", 6 + pi / 4},
                                {"coin", pi},
                                {"spline", 2}});
    EXPECT_THAT(asked("model", "m.bounds", "object= dome"), Pointwise(DoubleNear(1e-6), {-2, 2, 0, 2, 0, 2}));
}

TEST_F(Models, RibSolidsNeedNotFaceOutwards) {
    write("a.rib",
          "SolidBegin \"difference\" SolidBegin \"primitive\" Cylinder 1 0 2 360 Disk 0 1 360 Disk 2 1 360 "
          "SolidEnd\n"
          "SolidBegin \"primitive\" Sphere 0.5 -1 1 360 SolidEnd SolidEnd\n");
    EXPECT_THAT(asked("a.rib", "m.area, m.volume"),
                Pointwise(DoubleNear(0.02), {6.25 * pi, 2 * pi - pi / 12}));
}

TEST_F(Models, RibRunsNoProgram) {
    write("a.rib",
          "System \"touch ran\"\nProcedural \"RunProgram\" [\"touch ran\" \"\"] [0 1 0 1 0 1]\nSphere 1 -1 1 "
          "360\n");
    EXPECT_THAT(run("MODEL new: m file= a.rib;").messages,
                HasSubstr("a.rib:2: warning: `Procedural` requests are left out"));
    EXPECT_FALSE(stamp_of("ran"));
}

TEST_F(Models, VrmlHasEveryShapeAndPrototypes) {
    expect_areas("shapes.wrl", {{"slab", 22},
                                {"ball", 16 * pi},
                                {"cone", 15 * pi},
                                {"drum", 6 * pi},
                                {"bar", 32},
                                {"field", 4},
                                {"chosen", 0.5}});
    EXPECT_THAT(asked("model", "m.bounds", "object= moved"),
                Pointwise(DoubleNear(1e-6), {5.0, 7.0, -1.5, -0.5, -1.5, 1.5}));
}

TEST_F(Models, ByuAndUniversalFilesNameTheirPartsAndGroups) {
    write("pair", sample("pair.byu"));
    write("bracket.geo", sample("bracket.unv"));
    EXPECT_EQ(printed("MOVIE_BYU new: m file= pair; print(m.area); m object= 2; print(m.bounds);"),
              "3\n(1, 3, -1, 0, 0, 0)");
    EXPECT_EQ(
        printed(
            "GEOMOD new: g object= solid universal= bracket.geo; print(g.volume, g.triangles, [g point: 50]);"
            "g object= 'tip'; print(g.bounds);"),
        "0.5 6 (0, 0, -2)\n(0, 1, 0, 1, 0, 1)");
    EXPECT_THAT(run("GEOMOD new: g universal= bracket.geo object= tipp;").messages,
                HasSubstr("did you mean `tip`?"));
}

TEST_F(Models, ColoursComeFromTheFileUnlessTheActorHasOneAndAreInTheKey) {
    write("square.ply", sample("square.ply"));
    write("a.obj", "mtllib C:\\work\\A.MTL\nv 0 0 0\nv 2 0 0\nv 2 1 0\nv 0 1 0\nusemtl paint\nf 1 2 3 4\n");
    const auto color_of = [&](const std::string& file, const std::string& settings = "") {
        const Outcome outcome =
            shoot("ACTOR new: a modeler= [MODEL new! file= '" + file + "'] " + settings +
                  "; CAMERA new: c position= (1, 0.5, 3) focal_point= (1, 0.5, 0); SCENE new: s start!;");
        EXPECT_EQ(outcome.messages, usual_notes());
        return middle_of(outcome.frames.at(0));
    };
    for (const char* renderer : {"RAYTRACER", "VTK"}) {
        overrides.renderer = renderer;
        EXPECT_LT(difference(color_of("square.ply"), red), 60);
        EXPECT_LT(difference(color_of("square.ply", "color= 'blue'"), blue), 60);
        write("a.mtl", "newmtl paint\nKd 0 1 0\n");
        EXPECT_LT(difference(color_of("a.obj"), lime), 60);
        write("a.mtl", "newmtl paint\nKd 0 0 1\n");
        EXPECT_LT(difference(color_of("a.obj"), blue), 60);
    }
}

TEST_F(Models, PartsMoveOneByOneWithWhatHangsFromThem) {
    stresses_collector = true;
    write("a.glb", glb());
    EXPECT_EQ(printed("ACTOR new: a modeler= [MODEL new! file= 'a.glb']; a new: b; print(a.parts, a.bounds);"
                      "let fin = [a part: 'fin 2']; print(a.bounds, fin.world_position);"
                      "[a part: 'body'] rotate_y: 90; print(round(fin.world_position, 9));"
                      "a new: c; [c part: 'fin'] off!; print(round(c.bounds, 9)); c delete!;"
                      "fin off!; print(round(a.bounds, 9), b.bounds); a delete!; print(count([DIRECTOR new! "
                      "instances: ACTOR]));"),
              "(body, fin, fin 2) (10, 12, 0, 2, 0, 5)\n(10, 12, 0, 2, 0, 5) (10, 0, 5)\n(15, 0, 0)\n(15, "
              "15, 0, 1, -1, 0)\n"
              "(10, 10, 0, 2, -2, 0) (10, 12, 0, 2, 0, 5)\n1");
}

TEST_F(Models, ACutFileIsAnErrorOrAtLeastWarns) {
    const std::string binary_ply =
        "ply\nformat binary_little_endian 1.0\nelement vertex 3\nproperty float x\nproperty float "
        "y\nproperty float z\n"
        "element face 1\nproperty list uchar int vertex_indices\nend_header\n" +
        triangle_bytes + "\3" + to_bytes(0, 1, 2);
    write("t.bin", triangle_bytes);
    for (const auto& [name, whole] : std::vector<std::pair<std::string, std::string>>{
             {"a.ply", sample("square.ply")},
             {"b.ply", binary_ply},
             {"a.g", sample("pair.byu")},
             {"a.rib", sample("shapes.rib")},
             {"a.glb", glb()},
             {"a.gltf", gltf_of(R"("uri":"t.bin",)")},
             {"a.dae", sample("inches.dae")},
             {"a.unv", sample("bracket.unv").substr(0, sample("bracket.unv").find("    -1\n    -1") + 7)},
             {"a.wrl", "#VRML V2.0 utf8\nGroup { children [" + sample("shapes.wrl") + "] }"},
             {"a.obj", "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nv 0 2 0\nf 1 2 3\nf 1 3 4\nf 3 4 5\n"}}) {
        const std::string script = "MODEL new: m file= '" + name + "';";
        write(name, whole);
        EXPECT_EQ(run(script).messages, notes_on(name));
        for (std::size_t length = 1; length + 2 < whole.size(); length += whole.size() / 23) {
            write(name, whole.substr(0, length));
            const Outcome outcome = run(script);
            EXPECT_THAT(outcome.messages, testing::StartsWith(name)) << length;
            EXPECT_TRUE(outcome.status == 1 || (name == "a.obj" && whole[length - 1] == '\n'))
                << name << length;
        }
    }
}

TEST_F(Models, DamageNamesItsPlace) {
    write("t.bin", triangle_bytes);
    for (const auto& [name, bytes, message] : std::vector<std::array<std::string, 3>>{
             {"a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 9\n", "a.obj:4:7: error: there is no point 9"},
             {"a.wrl", "#VRML V2.0 utf8\nShape { geometry IndexedFaceSet { coordIndex [ 0 1 2 ] } }",
              "a.wrl:2:18: error: in this IndexedFaceSet, there is no point 0"},
             {"a.rib", "WorldBegin\nSphere 1 2\nWorldEnd",
              "a.rib:2:1: error: in this Sphere, it takes 4 numbers, not 2"},
             {"a.dae", sample("inches.dae").replace(sample("inches.dae").find("0 1 2"), 5, "0 e 2"),
              "a.dae:10:"},
             {"b.rib", "ReadArchive \"b.rib\"",
              "b.rib:1:1: error: in this ReadArchive, archives or objects are inside themselves"},
             {"a.gltf", gltf_of(R"("uri":"t.bin",)", 300), "a.gltf: error: this glTF file"},
             {"a.gltf", gltf_of(R"("uri":"gone.bin",)"), "a.gltf: error: this glTF file cannot be read"}}) {
        write(name, bytes);
        EXPECT_THAT(run("MODEL new: m file= '" + name + "';").messages, testing::StartsWith(message));
    }
}

TEST_F(Models, ManyActorsHoldOneCopy) {
    write("a.ply", sample("square.ply"));
    Notices notices;
    formats::DataLibrary library("", notices);
    geometry::GeometryStore& store = library.geometry;
    library.models().open("a.ply", "");
    const Recipe recipe{.source = formats::ModelMeshSource{"a.ply", 0},
                        .operations = {geometry::SmoothOp{35}}};
    const GeometryPtr first = store.build(recipe);
    library.models().open("a.ply", "");
    EXPECT_EQ(store.build(recipe), first);
    EXPECT_EQ(store.build({recipe.source})->common().points.data(), first->common().points.data());
}

}  // namespace
}  // namespace oscar::test
