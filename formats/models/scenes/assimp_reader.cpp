#include <assimp/MemoryIOWrapper.h>
#include <assimp/config.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>

#include <assimp/DefaultLogger.hpp>
#include <assimp/Importer.hpp>
#include <filesystem>
#include <map>
#include <pugixml.hpp>
#include <utility>

#include "base/archive.hpp"
#include "base/child_process.hpp"
#include "base/text.hpp"
#include "formats/models/model_formats.hpp"
#include "formats/text/xml_file.hpp"
#include "geometry/modelling/polygons.hpp"

namespace oscar::formats {
namespace {

/// What comes back from the child process.
struct AssimpResult {
    ModelData model;
    std::vector<std::string> dependencies;
    std::string failure;

    void fields(auto& visit) { visit(model, dependencies, failure); }
};

/// Gives Assimp the model's bytes, and other files as all readers find them.
class AssimpFileSystem final : public Assimp::IOSystem {
public:
    AssimpFileSystem(const ModelFile& file, const std::string& name, std::vector<std::string>& requested)
        : file_(file), requested_(requested), known_{{name, file.bytes}} {}

    bool Exists(const char* name) const override {
        return known_.contains(name) || file_.find_relative(name);
    }
    char getOsSeparator() const override { return '/'; }
    Assimp::IOStream* Open(const char* name, const char* /*mode*/) override {
        if (!known_.contains(name)) {
            std::optional<ModelFile> other = file_.find_relative(name);
            if (!other) return nullptr;
            requested_.emplace_back(name);
            known_[name] = std::move(other->bytes);
        }
        return new Assimp::MemoryIOStream(reinterpret_cast<const std::uint8_t*>(known_[name].data()),
                                          known_[name].size());
    }
    void Close(Assimp::IOStream* stream) override { delete stream; }

private:
    const ModelFile& file_;
    std::vector<std::string>& requested_;
    std::map<std::string, std::string> known_;
};

/// Catches Assimp's errors: it drops damaged faces, and reports that only in its log.
class AssimpErrorLog final : public Assimp::LogStream {
public:
    explicit AssimpErrorLog(std::string& failure) : failure_(failure) {}
    void write(const char* message) override {
        const std::string_view text = message;
        for (const char* pattern : {"out-of-range", "out of range", "was not compatible with"}) {
            if (text.find(pattern) != std::string_view::npos)
                failure_ = trimmed(text.substr(text.find(": ") + 1));
        }
    }

private:
    std::string& failure_;
};

class Converter {
public:
    Converter(const aiScene& scene, bool is_linear, ModelData& model)
        : scene_(scene), is_linear_(is_linear), model_(model) {
        for (const aiMesh* mesh : std::span(scene.mMeshes, scene.mNumMeshes))
            model.meshes.push_back(convert_mesh(*mesh));
        add(*scene.mRootNode, -1);
        model.nodes[0].name.clear();  // the root is the scene itself
    }

private:
    Vec3 srgb_of(const aiColor4D& color) const {
        const Vec3 rgb = glm::clamp(Vec3(color.r, color.g, color.b), 0.0, 1.0);
        return is_linear_ ? Color::from_linear(rgb).rgb : rgb;
    }

    int picture_of(const aiString& name) {
        const auto known = std::ranges::find(model_.pictures, name.C_Str(), &ModelPicture::name);
        if (known != model_.pictures.end()) return static_cast<int>(known - model_.pictures.begin());
        const aiTexture* embedded = scene_.GetEmbeddedTexture(name.C_Str());
        const bool is_compressed = embedded != nullptr && embedded->mHeight == 0;
        model_.pictures.push_back(
            {name.C_Str(),
             is_compressed ? std::string(reinterpret_cast<const char*>(embedded->pcData), embedded->mWidth)
                           : ""});
        return static_cast<int>(model_.pictures.size()) - 1;
    }

    ModelMaterial convert_material(const aiMaterial& material, unsigned& uv_set) {
        ModelMaterial result;
        aiColor4D color;
        aiString word;
        if (material.GetName() == aiString(AI_DEFAULT_MATERIAL_NAME)) return result;
        if (material.Get(AI_MATKEY_COLOR_DIFFUSE, color) == AI_SUCCESS) result.color = Color{srgb_of(color)};
        if (material.GetTexture(aiTextureType_DIFFUSE, 0, &word, nullptr, &uv_set) == AI_SUCCESS) {
            result.texture = picture_of(word);
            result.color.reset();
            aiString mask;
            result.uses_alpha =
                material.GetTexture(aiTextureType_OPACITY, 0, &mask) == AI_SUCCESS && mask == word;
        }
        float opacity = 1;
        material.Get(AI_MATKEY_OPACITY, opacity);
        // Exporters disagree on whether 0 or 1 is transparent, so a wholly invisible material is ignored.
        if (opacity > 0 && opacity < 1) result.opacity = opacity;
        return result;
    }

    ModelMesh convert_mesh(const aiMesh& mesh) {
        const auto vector = [](const aiVector3D& given) { return Vec3(given.x, given.y, given.z); };
        unsigned uv_set = 0;
        ModelMesh converted{.material = convert_material(*scene_.mMaterials[mesh.mMaterialIndex], uv_set)};
        geometry::Facets& facets = converted.facets;
        std::ranges::transform(std::span(mesh.mVertices, mesh.mNumVertices),
                               std::back_inserter(facets.points), vector);
        const auto color_at = [&](unsigned point) {
            return geometry::rgba_of(srgb_of(mesh.mColors[0][point]));
        };
        std::vector<geometry::FaceCorner> corners;
        for (const aiFace& face : std::span(mesh.mFaces, mesh.mNumFaces)) {
            corners.clear();
            for (const unsigned point : std::span(face.mIndices, face.mNumIndices)) {
                geometry::FaceCorner& corner = corners.emplace_back(geometry::FaceCorner{
                    checked_point_index(std::int64_t{point}, facets.points.size(),
                                        [](const std::string& message) { return Error(message); })});
                if (mesh.HasNormals()) corner.normal = vector(mesh.mNormals[point]);
                if (mesh.HasTextureCoords(uv_set))
                    corner.uv = Vec2(vector(mesh.mTextureCoords[uv_set][point]));
                if (mesh.HasVertexColors(0)) corner.color = color_at(point);
            }
            if (corners.size() == 2) {
                facets.lines.push_back({corners[0].point, corners[1].point});
            } else {
                geometry::add_face(facets, corners);
            }
        }
        if (!facets.triangles.empty()) facets.lines.clear();
        for (unsigned point = 0;
             point < mesh.mNumVertices && facets.triangles.empty() && mesh.HasVertexColors(0); ++point)
            facets.colors.push_back(color_at(point));
        return converted;
    }

    void add(const aiNode& node, int parent) {
        ModelNode converted{
            as_utf8(node.mName.C_Str()), parent, Mat4(1), {node.mMeshes, node.mMeshes + node.mNumMeshes}};
        for (int i = 0; i < 16; ++i) converted.transform[i % 4][i / 4] = node.mTransformation[i / 4][i % 4];
        if (converted.name.starts_with("$Collada")) converted.name.clear();
        const int index = model_.add_node(std::move(converted));
        for (const aiNode* child : std::span(node.mChildren, node.mNumChildren)) add(*child, index);
    }

    const aiScene& scene_;
    bool is_linear_;
    ModelData& model_;
};

AssimpResult import_with_assimp(const ModelFile& file, const std::string& extension) {
    AssimpResult result;
    Assimp::DefaultLogger::create("", Assimp::Logger::NORMAL, 0)
        ->attachStream(new AssimpErrorLog(result.failure));
    Assimp::Importer importer;
    importer.SetIOHandler(new AssimpFileSystem(file, "model" + extension, result.dependencies));
    importer.SetPropertyBool(AI_CONFIG_IMPORT_COLLADA_IGNORE_UP_DIRECTION, true);
    importer.SetPropertyBool(AI_CONFIG_IMPORT_COLLADA_USE_COLLADA_NAMES, true);
    importer.SetPropertyBool(AI_CONFIG_IMPORT_NO_SKELETON_MESHES, true);
    try {
        const aiScene* scene = importer.ReadFile("model" + extension, aiProcess_TransformUVCoords);
        if (scene == nullptr || scene->mRootNode == nullptr) throw Error(importer.GetErrorString());
        // Colours are linear in all that Blender writes.
        const Converter converter(*scene, file.bytes.find("<authoring_tool>Blender") != std::string::npos,
                                  result.model);
        result.model.note_animations(file, scene->mNumAnimations);
    } catch (const Error& error) {
        result.failure = error.message.empty() ? "it has no scene" : error.message;
    }
    Assimp::DefaultLogger::kill();
    return result;
}

/// Also validates the XML, since Assimp accepts a truncated file and hangs on an index that is not an
/// integer.
std::string up_axis_of_collada(const ModelFile& file) {
    const XmlFile xml(DataFile(file.path, bytes_in_memory(file.bytes), false), "");
    for (const pugi::xpath_node& list :
         xml.document.select_nodes("//library_geometries//*[self::p or self::vcount]")) {
        const std::string_view text = list.node().child_value();
        const bool is_valid = std::ranges::all_of(split_words(text), [](std::string_view word) {
            return word == "-1" || std::ranges::all_of(word, is_digit);
        });
        if (!is_valid) throw Error("these indices are not all whole numbers").at(xml.locate(list.node()));
    }
    return trimmed(xml.document.document_element().child("asset").child_value("up_axis")) == "Z_UP" ? "z"
                                                                                                    : "y";
}

}  // namespace

ModelData read_with_assimp(const ModelFile& file, const std::string& extension) {
    const ModelInfo header{.format = extension == ".dae" ? "COLLADA" : "glTF",
                           .up = extension == ".dae" ? up_axis_of_collada(file) : "y"};
    // Assimp crashes on some damaged files.
    const std::optional<std::string> bytes =
        run_isolated((std::uint64_t{4} << 30U) + 40 * file.bytes.size(),
                     [&] { return to_bytes(import_with_assimp(file, extension)); });
    if (!bytes) throw Error("this " + header.format + " file is damaged");
    auto [model, dependencies, failure] = from_bytes<AssimpResult>(*bytes);
    if (!failure.empty()) throw Error("this " + header.format + " file cannot be read: " + as_utf8(failure));
    std::tie(model.info.format, model.info.up) = std::tie(header.format, header.up);
    for (const std::string& name : dependencies)
        file.find_relative(name);  // so that the model's hash covers them
    const std::vector<ModelPicture> named = std::exchange(model.pictures, {});
    std::vector<int> picture_indices;
    for (const ModelPicture& picture : named) {
        if (!picture.bytes.empty()) model.pictures.push_back(picture);
        picture_indices.push_back(picture.bytes.empty() ? add_picture(model, file, picture.name)
                                                        : static_cast<int>(model.pictures.size()) - 1);
    }
    for (ModelMesh& mesh : model.meshes)
        mesh.material.texture = mesh.material.texture < 0 ? -1 : picture_indices.at(mesh.material.texture);
    return std::move(model);
}

}  // namespace oscar::formats
