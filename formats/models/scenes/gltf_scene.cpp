#include <fmt/core.h>

#include <set>

#include "base/text.hpp"
#include "formats/models/scenes/gltf_file.hpp"
#include "geometry/modelling/polygons.hpp"

namespace oscar::formats {
namespace {

enum class GltfMode : std::uint8_t { points, lines, line_loop, line_strip, triangles, strip, fan };

const GltfJson& extension_of(const GltfJson& object, const char* name) {
    return gltf_member(gltf_member(object, "extensions"), name);
}

template <int Length>
glm::vec<Length, double> vector_in(const GltfJson& object, const char* name,
                                   glm::vec<Length, double> fallback) {
    const GltfJson& given = gltf_member(object, name);
    for (int c = 0; c < Length && !given.is_null(); ++c) fallback[c] = given.at(c).get<double>();
    return fallback;
}

Mat4 compose_trs(const Vec3& offset, const glm::dvec4& rotation, const Vec3& scale) {
    return translation(offset) *
           glm::mat4_cast(glm::normalize(Quat(rotation.w, rotation.x, rotation.y, rotation.z))) *
           scaling(scale);
}

Mat4 transform_of_node(const GltfJson& node) {
    if (!node.contains("matrix"))
        return compose_trs(vector_in(node, "translation", Vec3(0)),
                           vector_in(node, "rotation", glm::dvec4(0, 0, 0, 1)),
                           vector_in(node, "scale", Vec3(1)));
    Mat4 matrix;
    for (int i = 0; i < 16; ++i) matrix[i / 4][i % 4] = node["matrix"].at(i).get<double>();
    return matrix;
}

/// Refuses a file that requires an unknown extension. Material extensions affect no shape, and are allowed.
void check_extensions(const GltfJson& root) {
    static const std::set<std::string> known{
        "EXT_mesh_gpu_instancing", "EXT_texture_webp",   "KHR_draco_mesh_compression", "KHR_lights_punctual",
        "KHR_mesh_quantization",   "KHR_texture_basisu", "KHR_texture_transform"};
    for (const GltfJson& required : gltf_member(root, "extensionsRequired")) {
        const auto name = required.get<std::string>();
        if (!known.contains(name) && !name.starts_with("KHR_materials_"))
            throw Error(fmt::format("it needs the extension {:.60}, which OSCAR does not read", name))
                .hint(name.ends_with("meshopt_compression")
                          ? "`gltfpack -i packed.glb -o plain.glb` unpacks it"
                          : "export it without that extension");
    }
}

/// Null if the primitive lacks the attribute. Throws unless the attribute has an item for each point.
const GltfArray* attribute_of(const GltfPrimitive& primitive, const std::string& name) {
    const auto found = primitive.attributes.find(name);
    if (found == primitive.attributes.end()) return nullptr;
    const std::size_t points = primitive.attributes.at("POSITION").count();
    if (found->second.count() != points)
        throw Error(fmt::format("a mesh has {}, but {} of {}", counted(points, "point"),
                                counted(found->second.count(), "value"), name));
    return &found->second;
}

/// Assembles the vertices into points, lines or triangles, according to the primitive's mode.
void add_gltf_shapes(geometry::Facets& facets, const std::vector<geometry::FaceCorner>& corners,
                     GltfMode mode) {
    const std::size_t size = mode == GltfMode::lines ? 2 : (mode == GltfMode::triangles ? 3 : 1);
    if (corners.size() % size != 0)
        throw Error(
            fmt::format("a mesh has {}, which {} does not divide", counted(corners.size(), "corner"), size));
    for (std::size_t i = 2; mode >= GltfMode::triangles && i < corners.size(); i += size) {
        const std::size_t flip = mode == GltfMode::strip ? i % 2 : 0;
        geometry::add_face(facets, std::array{corners[mode == GltfMode::fan ? 0 : i - 2 + flip],
                                              corners[i - 1 - flip], corners[i]});
    }
    if (mode >= GltfMode::triangles) {
        if (facets.triangles.empty()) facets.points.clear();
        return;
    }
    std::vector<Vec3> points;
    for (const geometry::FaceCorner& corner : corners) {
        points.push_back(facets.points[corner.point]);
        if (corner.color) facets.colors.push_back(*corner.color);
    }
    facets.points = std::move(points);
    const auto count = static_cast<std::uint32_t>(corners.size());
    for (std::uint32_t i = 1; mode != GltfMode::points && i < count; i += size)
        facets.lines.push_back({i - 1, i});
    if (mode == GltfMode::line_loop && count > 2) facets.lines.push_back({count - 1, 0});
}

class GltfScene {
public:
    GltfScene(GltfFile& gltf, const ModelFile& file) : gltf_(gltf), file_(file) {}

    ModelData read() {
        check_extensions(gltf_.root());
        add_nodes();
        // Meshes need a second pass, since a skin's joints may come after its mesh in the node order.
        for (std::size_t node_index = 0; node_index < json_nodes_.size(); ++node_index) {
            if (json_nodes_[node_index]->contains("mesh")) add_meshes(static_cast<int>(node_index));
        }
        model_.note_animations(file_, list("animations").size());
        if (list("scenes").size() > 1)
            model_.note(
                file_, fmt::format("of its {} scenes, only the default one is shown", list("scenes").size()));
        return std::move(model_);
    }

private:
    /// A material, with what it contributes to vertex colours and texture coordinates.
    struct GltfMaterial {
        ModelMaterial material;
        Vec3 linear_color{1};
        std::string uv_name = "TEXCOORD_0";
        glm::dmat3x2 uv_transform{1};
    };

    const GltfJson& list(const char* name) const { return gltf_member(gltf_.root(), name); }

    std::vector<std::size_t> roots() const {
        if (!list("scenes").empty()) {
            const GltfJson first = 0;
            const GltfJson& scene = gltf_.entry("scenes", list("scene").is_null() ? first : list("scene"));
            return scene.value("nodes", std::vector<std::size_t>());
        }
        std::set<std::size_t> parentless;
        while (parentless.size() < list("nodes").size()) parentless.insert(parentless.size());
        for (const GltfJson& node : list("nodes")) {
            for (const GltfJson& child : gltf_member(node, "children"))
                parentless.erase(child.get<std::size_t>());
        }
        return {parentless.begin(), parentless.end()};
    }

    void add_nodes() {
        std::vector<std::pair<std::size_t, int>> stack;  // pairs of a glTF node and its parent
        const auto push_nodes = [&](const std::vector<std::size_t>& nodes, int parent) {
            for (auto node = nodes.rbegin(); node != nodes.rend(); ++node) stack.emplace_back(*node, parent);
        };
        for (push_nodes(roots(), -1); !stack.empty();) {
            const auto [index, parent] = stack.back();
            stack.pop_back();
            const GltfJson& node = gltf_.entry("nodes", index);
            const Mat4 transform = transform_of_node(node);
            if (!world_transforms_
                     .try_emplace(&node, parent < 0 ? transform : world_transform_of(parent) * transform)
                     .second)
                throw Error(fmt::format("node {} is inside itself, or has two parents", index));
            json_nodes_.push_back(&node);
            push_nodes(node.value("children", std::vector<std::size_t>()),
                       model_.add_node({name_of(node), parent, transform}));
        }
    }

    /// An unnamed node takes its mesh's name, with "-0" added if the mesh has several primitives.
    std::string name_of(const GltfJson& node) const {
        std::string name = node.value("name", "");
        if (!name.empty() || !node.contains("mesh")) return name;
        const GltfJson& mesh = gltf_.entry("meshes", node["mesh"]);
        name = mesh.value("name", "");
        return !name.empty() && gltf_member(mesh, "primitives").size() > 1 ? name + "-0" : name;
    }

    const Mat4& world_transform_of(int node_index) const {
        return world_transforms_.at(json_nodes_[node_index]);
    }

    void add_meshes(int node_index) {
        const GltfJson& node = *json_nodes_[node_index];
        const GltfJson& mesh = gltf_.entry("meshes", node["mesh"]);
        // Nodes share a mesh unless they deform it with a skin or morph weights.
        const bool is_shared = !node.contains("skin") && !node.contains("weights");
        const auto [cached, is_new] = meshes_.try_emplace(is_shared ? &mesh : &node);
        for (std::size_t i = 0; is_new && i < gltf_member(mesh, "primitives").size(); ++i) {
            ModelMesh shape = mesh_of(mesh["primitives"].at(i), node_index,
                                      gltf_member(node.contains("weights") ? node : mesh, "weights"));
            if (shape.facets.points.empty()) continue;
            cached->second.push_back(model_.meshes.size());
            model_.meshes.push_back(std::move(shape));
        }
        const GltfJson& instancing = gltf_member(extension_of(node, "EXT_mesh_gpu_instancing"), "attributes");
        if (instancing.empty()) {
            model_.nodes[node_index].meshes = cached->second;
        } else {
            add_instances(instancing, node_index, cached->second);
        }
    }

    void add_instances(const GltfJson& attributes, int parent, const std::vector<std::uint32_t>& meshes) {
        std::map<std::string, GltfArray> arrays;
        std::size_t count = 0;
        for (const auto& [name, index] : attributes.items())
            count = std::max(count, (arrays[name] = gltf_.accessor(index)).count());
        for (std::size_t i = 0; i < count; ++i) {
            const auto value = [&](const char* name, const glm::dvec4& fallback) {
                return i < arrays[name].count() ? arrays[name].at(i) : fallback;
            };
            model_.add_node({"", parent,
                             compose_trs(value("TRANSLATION", glm::dvec4(0)), value("ROTATION", {0, 0, 0, 1}),
                                         value("SCALE", glm::dvec4(1))),
                             meshes});
        }
    }

    ModelMesh mesh_of(const GltfJson& json, int node_index, const GltfJson& weights) {
        GltfPrimitive primitive = gltf_.primitive(json);
        if (!primitive.attributes.contains("POSITION")) return {};
        apply_morph_targets(primitive, gltf_member(json, "targets"), weights);
        const GltfMaterial gltf_material = read_material(gltf_member(json, "material"));
        const std::vector<Mat4> joints = joint_matrices(node_index);
        const GltfArray& positions = primitive.attributes["POSITION"];
        const GltfArray* normals = attribute_of(primitive, "NORMAL");
        const GltfArray* uvs = attribute_of(primitive, gltf_material.uv_name);
        const GltfArray* colors = attribute_of(primitive, "COLOR_0");
        ModelMesh mesh{.material = gltf_material.material};
        std::vector<geometry::FaceCorner> corners;
        for (std::uint32_t point = 0; point < positions.count(); ++point) {
            const Mat4 skinning = joints.empty() ? Mat4(1) : skin_matrix_at(primitive, point, joints);
            mesh.facets.points.push_back(transform_point(skinning, positions.at(point)));
            geometry::FaceCorner& corner = corners.emplace_back(geometry::FaceCorner{point});
            if (normals != nullptr) corner.normal = unit_or_zero(Mat3(skinning) * Vec3(normals->at(point)));
            if (uvs != nullptr)
                corner.uv =
                    gltf_material.uv_transform * Vec3(Vec2(uvs->at(point)), 1) * Vec2(1, -1) + Vec2(0, 1);
            if (colors != nullptr && std::isfinite(glm::length(colors->at(point))))
                corner.color =
                    geometry::rgba_of(srgb_of(Vec3(colors->at(point)) * gltf_material.linear_color));
            if (colors != nullptr && !corner.color) corner.color = Rgba(0);
        }
        const int mode = json.value("mode", static_cast<int>(GltfMode::triangles));
        if (mode < 0 || mode > static_cast<int>(GltfMode::fan))
            throw Error("a mesh has no `mode` that glTF knows");
        add_gltf_shapes(mesh.facets,
                        primitive.indices ? indexed_corners(corners, *primitive.indices) : corners,
                        static_cast<GltfMode>(mode));
        return mesh;
    }

    static std::vector<geometry::FaceCorner> indexed_corners(const std::vector<geometry::FaceCorner>& corners,
                                                             const GltfArray& indices) {
        std::vector<geometry::FaceCorner> ordered;
        ordered.reserve(indices.values.size());
        for (const double index : indices.values)
            ordered.push_back(
                corners[checked_point_index(std::isnan(index) ? -1 : index, corners.size(),
                                            [](const std::string& message) { return Error(message); })]);
        return ordered;
    }

    void apply_morph_targets(GltfPrimitive& primitive, const GltfJson& targets, const GltfJson& weights) {
        for (std::size_t i = 0; i < std::min(targets.size(), weights.size()); ++i) {
            const auto weight = weights.at(i).get<double>();
            for (auto& [name, array] : primitive.attributes) {
                if (weight == 0 || !targets.at(i).contains(name)) continue;
                const std::vector<double> deltas = gltf_.accessor(targets[i][name]).values;
                if (deltas.size() != array.values.size()) throw Error("a morph target does not fit its mesh");
                for (std::size_t at = 0; at < deltas.size(); ++at) array.values[at] += weight * deltas[at];
            }
        }
    }

    /// The skinning matrix of each joint, in the node's space, so that the node's own transform cancels out.
    std::vector<Mat4> joint_matrices(int node_index) {
        if (!json_nodes_[node_index]->contains("skin")) return {};
        const GltfJson& skin = gltf_.entry("skins", (*json_nodes_[node_index])["skin"]);
        const GltfArray inverse_binds =
            skin.contains("inverseBindMatrices") ? gltf_.accessor(skin["inverseBindMatrices"]) : GltfArray();
        std::vector<Mat4> joints;
        for (const GltfJson& joint : gltf_member(skin, "joints")) {
            const auto placed = world_transforms_.find(&gltf_.entry("nodes", joint));
            if (placed == world_transforms_.end()) throw Error("a joint of a skin is not in the scene");
            Mat4 bind(1);
            for (int i = 0; i < 16 && inverse_binds.values.size() >= 16 * (joints.size() + 1); ++i)
                bind[i / 4][i % 4] = inverse_binds.values[16 * joints.size() + i];
            joints.push_back(glm::inverse(world_transform_of(node_index)) * placed->second * bind);
        }
        return joints;
    }

    static Mat4 skin_matrix_at(const GltfPrimitive& primitive, std::size_t point,
                               const std::vector<Mat4>& joints) {
        Mat4 sum(0);
        for (int set = 0;; ++set) {
            const GltfArray* numbers = attribute_of(primitive, "JOINTS_" + std::to_string(set));
            const GltfArray* weights = attribute_of(primitive, "WEIGHTS_" + std::to_string(set));
            if (numbers == nullptr || weights == nullptr) return sum[3][3] > 0 ? sum / sum[3][3] : Mat4(1);
            for (int c = 0; c < 4; ++c) {
                const double joint = numbers->at(point)[c];
                if (weights->at(point)[c] == 0) continue;
                if (!(joint >= 0 && joint < static_cast<double>(joints.size())))
                    throw Error(fmt::format("a skin has no joint {}", joint));
                sum += joints[static_cast<std::size_t>(joint)] * weights->at(point)[c];
            }
        }
    }

    static Vec3 srgb_of(const Vec3& linear) { return Color::from_linear(glm::clamp(linear, 0.0, 1.0)).rgb; }

    GltfMaterial read_material(const GltfJson& index) {
        if (index.is_null()) return {};
        const GltfJson& material = gltf_.entry("materials", index);
        const GltfJson& glossy = extension_of(material, "KHR_materials_pbrSpecularGlossiness");
        const GltfJson& base = glossy.is_null() ? gltf_member(material, "pbrMetallicRoughness") : glossy;
        const glm::dvec4 color =
            vector_in(base, glossy.is_null() ? "baseColorFactor" : "diffuseFactor", glm::dvec4(1));
        const std::string alpha = material.value("alphaMode", "OPAQUE");
        GltfMaterial gltf_material{
            {Color{srgb_of(color)}, alpha == "BLEND" ? std::clamp(color.a, 0.0, 1.0) : 1}, color};
        const GltfJson& texture_info =
            gltf_member(base, glossy.is_null() ? "baseColorTexture" : "diffuseTexture");
        if (texture_info.is_null()) return gltf_material;
        gltf_material.material.texture =
            picture_of(gltf_.entry("textures", gltf_member(texture_info, "index")));
        gltf_material.material.uses_alpha = alpha != "OPAQUE";
        if (alpha == "MASK") gltf_material.material.alpha_cutoff = material.value("alphaCutoff", 0.5);
        const GltfJson& texture_transform = extension_of(texture_info, "KHR_texture_transform");
        gltf_material.uv_name =
            "TEXCOORD_" +
            std::to_string((texture_transform.contains("texCoord") ? texture_transform : texture_info)
                               .value("texCoord", 0));
        const double angle = texture_transform.is_null() ? 0 : texture_transform.value("rotation", 0.0);
        const Vec2 scale = vector_in(texture_transform, "scale", Vec2(1));
        gltf_material.uv_transform = {scale.x * Vec2(std::cos(angle), -std::sin(angle)),
                                      scale.y * Vec2(std::sin(angle), std::cos(angle)),
                                      vector_in(texture_transform, "offset", Vec2(0))};
        return gltf_material;
    }

    int picture_of(const GltfJson& texture) {
        const GltfJson& index = gltf_member(
            texture.contains("source") ? texture : extension_of(texture, "EXT_texture_webp"), "source");
        if (index.is_null()) {
            model_.warn(Diagnostic("textures in KTX or other formats of extensions are left out")
                            .in_file(file_.path));
            return -1;
        }
        const GltfJson& image = gltf_.entry("images", index);
        const auto [known, is_new] = pictures_.try_emplace(&image, static_cast<int>(model_.pictures.size()));
        if (!is_new) return known->second;
        const std::string uri = image.value("uri", "");
        std::optional<std::string> bytes =
            uri.empty() ? std::string(gltf_.view(gltf_member(image, "bufferView"))) : GltfFile::embedded(uri);
        if (!bytes) return known->second = add_picture(model_, file_, uri);
        model_.pictures.push_back({fmt::format("image {}", index.get<double>()), std::move(*bytes)});
        return known->second;
    }

    GltfFile& gltf_;
    const ModelFile& file_;
    ModelData model_{{.format = "glTF"}};
    std::vector<const GltfJson*> json_nodes_;  ///< The JSON of each model node, except GPU instances.
    std::map<const GltfJson*, Mat4> world_transforms_;
    std::map<const GltfJson*, std::vector<std::uint32_t>> meshes_;
    std::map<const GltfJson*, int> pictures_;
};

}  // namespace

ModelData read_gltf(GltfFile& gltf, const ModelFile& file) {
    return GltfScene(gltf, file).read();
}

}  // namespace oscar::formats
