#include <fmt/core.h>

#include "base/archive.hpp"
#include "formats/models/model_formats.hpp"
#include "tests/support/workspace.hpp"

// What some writers of models do, beyond the files in tests/real.

namespace oscar::test {
namespace {

using testing::ElementsAre;

class ModelHabits : public Workspace {
protected:
    /// With one other file beside it, under any name.
    static formats::ModelData read(const std::string& name, const std::string& bytes,
                                   const std::string& other = "") {
        formats::ModelFile file{name, bytes};
        file.find = [&](const std::string& asked, const std::string& /*from*/) {
            return std::optional(formats::ModelFile{asked, other, file.find});
        };
        return formats::read_model(file);
    }

    /// Its buffer has four points of shorts, four of texture coordinates in bytes, an index and another
    /// point.
    static formats::ModelData gltf(const std::string& primitive, const std::string& more = "",
                                   const std::string& node = R"({"mesh":0})",
                                   const std::string& count = "4") {
        using Shorts = glm::vec<4, std::int16_t>;
        std::string buffer;
        for (const Shorts& point :
             {Shorts(0), Shorts(32767, 0, 0, 0), Shorts(0, -32768, 0, 0), Shorts(0, 0, 32767, 0)})
            buffer.append(reinterpret_cast<const char*>(&point), sizeof point);
        buffer += std::string("\0\0\xff\0\0\xff\xff\xff\3\0\0\0\1\0\2\0\3\0", 18);
        return read(
            "a.gltf",
            fmt::format(R"({{"asset":{{"version":"2.0"}},"nodes":[{}],"meshes":[{{"primitives":[{}]}}],{}
            "accessors":[{{"bufferView":0,"componentType":5122,"normalized":true,"count":{},"type":"VEC3"}},
                {{"bufferView":1,"componentType":5121,"normalized":true,"count":4,"type":"VEC2"}},
                {{"componentType":5122,"count":{},"type":"VEC3","sparse":{{"count":1,
                    "indices":{{"bufferView":1,"byteOffset":8,"componentType":5121}},"values":{{"bufferView":1,"byteOffset":12}}}}}}],
            "bufferViews":[{{"buffer":0,"byteLength":32,"byteStride":8}},{{"buffer":0,"byteOffset":32,"byteLength":18}}],
            "buffers":[{{"uri":"a.bin","byteLength":50}}]}})",
                        node, primitive, more, count, count),
            buffer);
    }
};

TEST_F(ModelHabits, GltfAccessorsMayBeNormalisedOrSparse) {
    EXPECT_THAT(gltf(R"({"attributes":{"POSITION":0},"mode":0})").meshes.at(0).facets.points,
                ElementsAre(Vec3(0), Vec3(1, 0, 0), Vec3(0, -1, 0), Vec3(0, 0, 1)));
    EXPECT_THAT(gltf(R"({"attributes":{"POSITION":2},"mode":0})").meshes.at(0).facets.points,
                ElementsAre(Vec3(0), Vec3(0), Vec3(0), Vec3(1, 2, 3)));
}

TEST_F(ModelHabits, GltfHasEveryMode) {
    const auto shapes = [](int mode) {
        return gltf(fmt::format(R"({{"attributes":{{"POSITION":0}},"mode":{}}})", mode)).meshes.at(0).facets;
    };
    EXPECT_EQ(shapes(1).lines, (std::vector<Bond>{{0, 1}, {2, 3}}));
    EXPECT_EQ(shapes(2).lines, (std::vector<Bond>{{0, 1}, {1, 2}, {2, 3}, {3, 0}}));
    EXPECT_EQ(shapes(3).lines, (std::vector<Bond>{{0, 1}, {1, 2}, {2, 3}}));
    EXPECT_THROW(shapes(4), Error);
    EXPECT_EQ(shapes(5).triangles, (std::vector<Triangle>{{0, 1, 2}, {2, 1, 3}}));
    EXPECT_EQ(shapes(6).triangles, (std::vector<Triangle>{{0, 1, 2}, {0, 2, 3}}));
}

TEST_F(ModelHabits, GltfTexturesAreTransformedAndCopiesPlaced) {
    const formats::ModelData model = gltf(
        R"({"attributes":{"POSITION":0,"TEXCOORD_0":1},"mode":6,"material":0})",
        R"("images":[{"uri":"data:image/png;base64,YWJjZA=="}],"textures":[{"source":0}],"animations":[{}],
           "materials":[{"pbrMetallicRoughness":{"baseColorTexture":{"index":0,
               "extensions":{"KHR_texture_transform":{"offset":[0.5,0.25],"scale":[2,4]}}}}}],)",
        R"({"mesh":0,"extensions":{"EXT_mesh_gpu_instancing":{"attributes":{"TRANSLATION":2}}}})");
    const std::vector<Vec2f>& uvs = model.meshes.at(0).facets.uvs;
    EXPECT_THAT(std::vector(uvs.begin(), uvs.begin() + 3),
                ElementsAre(Vec2f(0.5, 0.75), Vec2f(2.5, 0.75), Vec2f(0.5, -3.25)));
    EXPECT_EQ(model.pictures.at(0).bytes, "abcd");
    ASSERT_EQ(model.nodes.size(), 5U);
    EXPECT_EQ(model.nodes[4].transform, translation({1, 2, 3}));
    EXPECT_THAT(model.info.remarks.at(0).text, HasSubstr("without its 1 animation"));
}

using HostileGltf = ModelHabits;

TEST_F(HostileGltf, CountsAndLoopsAreRefused) {
    for (const char* primitive :
         {R"({"attributes":{"POSITION":0},"mode":0})", R"({"attributes":{"POSITION":2},"mode":0})"}) {
        for (const char* count : {"4000000000", "-1", "1e300", "\"4\""}) {
            EXPECT_THROW(gltf(primitive, "", R"({"mesh":0})", count), Error) << primitive << count;
        }
        for (const char* node :
             {R"({"mesh":1})", R"({"children":[0]})", R"({"mesh":0,"matrix":[1]})", R"({"mesh":0,"skin":0})"})
            EXPECT_THROW(gltf(primitive, R"("scenes":[{"nodes":[0]}],)", node), Error) << node;
    }
    EXPECT_THROW(read("a.gltf", R"({"asset":{},"nodes":)" + std::string(100'000, '[')), Error);
}

TEST_F(ModelHabits, StlFacetsHaveColoursInEitherConvention) {
    const auto colors = [](std::string header, std::uint16_t first, std::uint16_t second) {
        header.resize(80);
        const std::string facet = to_bytes(Vec3f(0), Vec3f(0), Vec3f(1, 0, 0), Vec3f(0, 1, 0));
        const std::vector<Rgba> all =
            read("a.stl", header + to_bytes(2U) + facet + to_bytes(first) + facet + to_bytes(second))
                .meshes.at(0)
                .facets.colors;
        return all.empty() ? all : std::vector{all.front(), all.back()};
    };
    EXPECT_THAT(colors("", 0xFC00, 0x801F), ElementsAre(Rgba(255, 0, 0, 255), Rgba(0, 0, 255, 255)));
    EXPECT_THAT(colors("COLOR=\1\2\xf0\xff", 0x001F, 0x8000),
                ElementsAre(Rgba(255, 0, 0, 255), Rgba(1, 2, 240, 255)));
    EXPECT_THAT(colors("", 0x2020, 0x801F), ElementsAre());
}

TEST_F(ModelHabits, PointsEdgesAndPolygonsBesideTheFacesAreKept) {
    const formats::ModelData obj =
        read("a.obj", "mtllib a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nv 5 6 7\nvt 1 1\nusemtl m\nf 1/1 2/1 3/1\np 4\n",
             "newmtl m\nmap_Kd -s 2 3 1 -o 0.5 -1 0 old wood.png\n");
    EXPECT_EQ(obj.meshes.at(0).facets.uvs.at(0), Vec2f(2.5, 2));
    EXPECT_EQ(obj.pictures.at(0).name, "old wood.png");
    EXPECT_THAT(obj.meshes.at(1).facets.points, ElementsAre(Vec3(5, 6, 7)));

    const formats::ModelData ply =
        read("a.ply",
             "ply\nformat ascii 1.0\nelement vertex 4\nproperty float x\nproperty float y\nproperty float z\n"
             "property float heat\nelement face 1\nproperty list uchar int vertex_indices\nelement edge 1\n"
             "property int vertex1\nproperty int vertex2\nend_header\n0 0 0 1\n1 0 0 1\n0 1 0 1\n5 6 7 1\n3 "
             "0 1 2\n0 3\n");
    EXPECT_THAT(ply.meshes.at(1).facets.points, ElementsAre(Vec3(0), Vec3(5, 6, 7)));
    EXPECT_EQ(ply.info.remarks.at(0).text, "these properties are left out: vertex heat");

    write("a.g", "1 4 2 6\n1 1\n0 0 0 1 0 0 0 1 0 0 0 4\n1 2 -3 1 2 -4\n");
    EXPECT_EQ(printed("MODEL new: m file= 'a.g'; print(m.area, m.parts);"), "2.5 (1,)");
}

TEST_F(ModelHabits, EachFaceOfAPlyFileHasTheTextureThatItNames) {
    const formats::ModelData model = read(
        "a.ply",
        "ply\nformat ascii 1.0\ncomment TextureFile a.png\ncomment TextureFile b.png\nelement vertex 4\n"
        "property float x\nproperty float y\nproperty float z\nelement face 2\n"
        "property list uchar int vertex_indices\nproperty list uchar float texcoord\nproperty int texnumber\n"
        "end_header\n0 0 0\n1 0 0\n0 1 0\n5 6 7\n3 3 1 2 6 0 0 1 0 0 1 1\n3 0 1 2 6 0 0 1 0 0 1 0\n");
    ASSERT_EQ(model.meshes.size(), 2U);
    EXPECT_EQ(model.pictures.at(model.meshes[1].material.texture).name, "b.png");
    EXPECT_EQ(model.meshes[1].facets.corners(0)[0], Vec3(5, 6, 7));
    EXPECT_THAT(model.info.remarks, ElementsAre());
}

TEST_F(ModelHabits, NodesOfAUniversalFileMayBeInLocalAxes) {
    // Cylindrical axes at (1, 2, 3), whose x is the model's y.
    write("a.unv",
          "    -1\n    15\n7 4 0 1 2 90 5\n8 0 0 1 2 90 5\n    -1\n"
          "    -1\n    18\n4 1 0 1 1\ndrum\n1 2 3 1 3 3\n1 2 4\n    -1\n");
    EXPECT_EQ(printed("GEOMOD new: m file= 'a.unv'; print(round([m point: 7], 9), [m point: 8]);"),
              "(-1, 2, 8) (2, 90, 5)");
}

}  // namespace
}  // namespace oscar::test
