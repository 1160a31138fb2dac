#include <fmt/core.h>

#include <set>

#include "base/temporarily.hpp"
#include "base/text.hpp"
#include "formats/models/model_formats.hpp"
#include "formats/models/vrml_shapes.hpp"

namespace oscar {
namespace {

Mat4 transform_of(const VrmlNode& node) {
    const Vec3 centre = node.vector<3>("center", Vec3(0));
    const Mat4 axes = vrml_rotation(node.vector<4>("scaleOrientation", glm::dvec4(0)));
    return translation(node.vector<3>("translation", Vec3(0)) + centre) *
           vrml_rotation(node.vector<4>("rotation", glm::dvec4(0))) * axes *
           scaling(node.vector<3>("scale", Vec3(1))) * glm::transpose(axes) * translation(-centre);
}

void move_texture(Facets& facets, const VrmlNode& how) {
    const Vec2 centre = how.vector<2>("center", Vec2(0));
    const double angle = how.number("rotation", 0);
    const glm::dmat2 turn(std::cos(angle), std::sin(angle), -std::sin(angle), std::cos(angle));
    for (Vec2f& uv : facets.uvs)
        uv = turn * (Vec2(uv) + how.vector<2>("translation", Vec2(0)) + centre) *
                 how.vector<2>("scale", Vec2(1)) -
             centre;
}

/// The standard's default mapping: a projection along the two longest sides of the bounding box.
void lay_texture_flat(Facets& facets) {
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
        const Temporarily deeper(depth_, depth_ + 1);
        if (depth_ > 200)
            throw tree().error("nodes are nested more than 200 deep, or a file is inside itself", node);
        if (!groups.contains(node.type)) return warn_unless_unseen(node);
        const int own =
            model_.add_node({node.name, parent, node.type == "Transform" ? transform_of(node) : Mat4(1)});
        if (node.type == "Shape") return add_shape(node, own);
        if (node.type == "Inline") return add_file(node, own);
        for (const VrmlNode* child : node["children"].nodes) add(*child, own);
        if (const VrmlNode* finest = node.node("level")) add(*finest, own);
        const double choice = node.number("whichChoice", -1);
        if (choice >= 0 && choice < static_cast<double>(node["choice"].nodes.size()))
            add(*node["choice"].nodes[static_cast<std::size_t>(choice)], own);
    }

    void warn_unless_unseen(const VrmlNode& node) {
        for (const char* ending :
             {"Light", "Sensor", "Interpolator", "Info", "Viewpoint", "Background", "Fog", "Sound", "Script",
              "Material", "Appearance", "Coordinate", "Texture"}) {
            if (node.type.ends_with(ending)) return;
        }
        if (unknown_.insert(node.type).second)
            model_.warn(
                tree().warning(fmt::format("nodes of the type `{:.60}` are left out", node.type), node));
    }

    void add_file(const VrmlNode& node, int own) {
        const std::vector<std::string>& names = node["url"].words;
        for (const std::string& name : names) {
            if (const auto other = file_.beside(name))
                return VrmlWalker(*other, model_, depth_ + 10).add_all(own);
        }
        if (!names.empty())
            model_.warn(tree().warning("`" + names[0] + "` is missing, so that part is left out", node));
    }

    void add_shape(const VrmlNode& shape, int own) {
        const VrmlNode* geometry = shape.node("geometry");
        if (geometry == nullptr) return;
        if (model_.nodes[own].name.empty()) model_.nodes[own].name = geometry->name;
        if (const auto known = meshes_.find(&shape); known != meshes_.end()) {
            model_.nodes[own].meshes = known->second;
            return;
        }
        std::optional<Facets> facets;
        try {
            facets = vrml_shape(*geometry);
        } catch (const Error& error) {
            if (error.kind != Error::Kind::plain) throw;
            throw tree().error("in this " + geometry->type + ", " + error.message, *geometry);
        }
        if (!facets) return warn_unless_unseen(*geometry);
        const std::vector<double>& corners = (*geometry)["coordIndex"].numbers;
        for (std::size_t i = 0; i < corners.size(); ++i)
            model_.facts.cells += corners[i] >= 0 && (i == 0 || corners[i - 1] < 0) ? 1 : 0;
        ModelMesh mesh{std::move(*facets)};
        if (const VrmlNode* appearance = shape.node("appearance")) dress(mesh, *appearance);
        model_.add_mesh(own, std::move(mesh));
        meshes_[&shape] = model_.nodes[own].meshes;
    }

    void dress(ModelMesh& mesh, const VrmlNode& appearance) {
        if (const VrmlNode* material = appearance.node("material")) {
            const Vec3 glow = material->vector<3>("emissiveColor", Vec3(0));
            mesh.look.color = Color{glm::clamp(
                glm::max(material->vector<3>("diffuseColor", Vec3(glow == Vec3(0) ? 0.8 : 0)), glow), 0.0,
                1.0)};
            mesh.look.opacity = std::clamp(1 - material->number("transparency", 0), 0.0, 1.0);
        }
        const VrmlNode* texture = appearance.node("texture");
        if (texture != nullptr && texture->type == "PixelTexture")
            model_.warn(tree().warning("nodes of the type `PixelTexture` are left out", *texture));
        if (texture == nullptr || (*texture)["url"].words.empty()) return;
        const std::vector<std::string>& names = (*texture)["url"].words;
        const auto present = std::ranges::find_if(
            names, [&](const std::string& name) { return names.size() > 1 && file_.beside(name); });
        mesh.look.texture = add_picture(model_, file_, present != names.end() ? *present : names[0]);
        if (mesh.look.texture < 0) return;
        mesh.look.heeds_alpha = true;
        mesh.look.color.reset();
        if (mesh.facets.uvs.empty()) lay_texture_flat(mesh.facets);
        if (const VrmlNode* how = appearance.node("textureTransform")) move_texture(mesh.facets, *how);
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

}  // namespace oscar
