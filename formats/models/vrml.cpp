#include <fmt/core.h>

#include <set>

#include "base/scoped_value.hpp"
#include "base/text.hpp"
#include "formats/models/model_formats.hpp"
#include "formats/models/vrml_shapes.hpp"

namespace oscar::formats {
namespace {

Mat4 transform_of(const VrmlNode& node) {
    const Vec3 centre = node.vector<3>("center", Vec3(0));
    const Mat4 axes = vrml_rotation(node.vector<4>("scaleOrientation", glm::dvec4(0)));
    return translation(node.vector<3>("translation", Vec3(0)) + centre) *
           vrml_rotation(node.vector<4>("rotation", glm::dvec4(0))) * axes *
           scaling(node.vector<3>("scale", Vec3(1))) * glm::transpose(axes) * translation(-centre);
}

void transform_uvs(geometry::Facets& facets, const VrmlNode& texture_transform) {
    const Vec2 centre = texture_transform.vector<2>("center", Vec2(0));
    const double angle = texture_transform.number("rotation", 0);
    const glm::dmat2 rotation(std::cos(angle), std::sin(angle), -std::sin(angle), std::cos(angle));
    for (Vec2f& uv : facets.uvs)
        uv = rotation * (Vec2(uv) + texture_transform.vector<2>("translation", Vec2(0)) + centre) *
                 texture_transform.vector<2>("scale", Vec2(1)) -
             centre;
}

/// The standard's default mapping: a projection along the two longest sides of the bounding box.
void generate_planar_uvs(geometry::Facets& facets) {
    const Bounds box = facets.bounds();
    const Vec3 size = box.high - box.low;
    std::array axes{0, 1, 2};
    std::ranges::stable_sort(axes, std::greater(), [&](int axis) { return size[axis]; });
    for (const Triangle& triangle : facets.triangles) {
        for (const std::uint32_t corner : triangle) {
            const Vec3 at = (facets.points[corner] - box.low) / size[axes[0]];
            facets.uvs.emplace_back(at[axes[0]], at[axes[1]]);
        }
    }
}

/// Adds one file to a model.
class VrmlWalker {
public:
    VrmlWalker(const ModelFile& file, ModelData& model, int depth)
        : file_(file), text_(file.bytes), model_(model), depth_(depth) {
        if (text_.starts_with("#VRML V1"))
            throw Error("this is VRML 1.0, and OSCAR reads VRML97")
                .in_file(file.path)
                .hint("`tovrmlx3d` converts it");
        tree_.emplace(text_, file.path);
    }

    void add_all(int parent) {
        for (const VrmlNode* root : tree().roots) add(*root, parent);
        if (tree().has_routes)
            model_.note(file_, "the model is shown at rest, without what its routes animate");
    }

private:
    const VrmlTree& tree() const { return tree_.value(); }

    void add(const VrmlNode& node, int parent) {
        static const std::set<std::string> groups{"Transform", "Group", "Anchor", "Billboard", "Collision",
                                                  "Switch",    "LOD",   "Inline", "Shape"};
        const ScopedValue depth_guard(depth_, depth_ + 1);
        if (depth_ > 200)
            throw tree().error("nodes are nested more than 200 deep, or a file is inside itself", node);
        if (!groups.contains(node.type)) return warn_if_unsupported(node);
        const int index =
            model_.add_node({node.name, parent, node.type == "Transform" ? transform_of(node) : Mat4(1)});
        if (node.type == "Shape") return add_shape(node, index);
        if (node.type == "Inline") return add_file(node, index);
        for (const VrmlNode* child : node["children"].nodes) add(*child, index);
        if (const VrmlNode* finest = node.node("level")) add(*finest, index);
        const double choice = node.number("whichChoice", -1);
        if (choice >= 0 && choice < static_cast<double>(node["choice"].nodes.size()))
            add(*node["choice"].nodes[static_cast<std::size_t>(choice)], index);
    }

    void warn_if_unsupported(const VrmlNode& node) {
        for (const char* suffix :
             {"Light", "Sensor", "Interpolator", "Info", "Viewpoint", "Background", "Fog", "Sound", "Script",
              "Material", "Appearance", "Coordinate", "Texture"}) {
            if (node.type.ends_with(suffix)) return;
        }
        if (unknown_.insert(node.type).second)
            model_.warn(
                tree().warning(fmt::format("nodes of the type `{:.60}` are left out", node.type), node));
    }

    void add_file(const VrmlNode& node, int index) {
        const std::vector<std::string>& names = node["url"].strings;
        for (const std::string& name : names) {
            if (const auto other = file_.find_relative(name))
                return VrmlWalker(*other, model_, depth_ + 10).add_all(index);
        }
        if (!names.empty())
            model_.warn(tree().warning("`" + names[0] + "` is missing, so that part is left out", node));
    }

    void add_shape(const VrmlNode& shape, int index) {
        const VrmlNode* geometry = shape.node("geometry");
        if (geometry == nullptr) return;
        if (model_.nodes[index].name.empty()) model_.nodes[index].name = geometry->name;
        if (const auto known = meshes_.find(&shape); known != meshes_.end()) {
            model_.nodes[index].meshes = known->second;
            return;
        }
        std::optional<geometry::Facets> facets;
        try {
            facets = vrml_shape(*geometry);
        } catch (const Error& error) {
            if (error.kind != Error::Kind::plain) throw;
            throw tree().error("in this " + geometry->type + ", " + error.message, *geometry);
        }
        if (!facets) return warn_if_unsupported(*geometry);
        const std::vector<double>& corners = (*geometry)["coordIndex"].numbers;
        for (std::size_t i = 0; i < corners.size(); ++i)
            model_.info.cells += corners[i] >= 0 && (i == 0 || corners[i - 1] < 0) ? 1 : 0;
        ModelMesh mesh{std::move(*facets)};
        if (const VrmlNode* appearance = shape.node("appearance")) apply_appearance(mesh, *appearance);
        model_.add_mesh(index, std::move(mesh));
        meshes_[&shape] = model_.nodes[index].meshes;
    }

    void apply_appearance(ModelMesh& mesh, const VrmlNode& appearance) {
        if (const VrmlNode* material = appearance.node("material")) {
            const Vec3 emissive = material->vector<3>("emissiveColor", Vec3(0));
            mesh.material.color = Color{glm::clamp(
                glm::max(material->vector<3>("diffuseColor", Vec3(emissive == Vec3(0) ? 0.8 : 0)), emissive),
                0.0, 1.0)};
            mesh.material.opacity = std::clamp(1 - material->number("transparency", 0), 0.0, 1.0);
        }
        const VrmlNode* texture = appearance.node("texture");
        if (texture != nullptr && texture->type == "PixelTexture")
            model_.warn(tree().warning("nodes of the type `PixelTexture` are left out", *texture));
        if (texture == nullptr || (*texture)["url"].strings.empty()) return;
        const std::vector<std::string>& names = (*texture)["url"].strings;
        const auto present = std::ranges::find_if(
            names, [&](const std::string& name) { return names.size() > 1 && file_.find_relative(name); });
        mesh.material.texture = add_picture(model_, file_, present != names.end() ? *present : names[0]);
        if (mesh.material.texture < 0) return;
        mesh.material.uses_alpha = true;
        mesh.material.color.reset();
        if (mesh.facets.uvs.empty()) generate_planar_uvs(mesh.facets);
        if (const VrmlNode* texture_transform = appearance.node("textureTransform"))
            transform_uvs(mesh.facets, *texture_transform);
    }

    const ModelFile& file_;
    std::string text_;
    std::optional<VrmlTree> tree_;
    ModelData& model_;
    int depth_;
    std::map<const VrmlNode*, std::vector<std::uint32_t>> meshes_;
    std::set<std::string> unknown_;
};

}  // namespace

ModelData read_vrml(const ModelFile& file) {
    ModelData model{{.format = "VRML97"}};
    VrmlWalker(file, model, 0).add_all(-1);
    return model;
}

}  // namespace oscar::formats
