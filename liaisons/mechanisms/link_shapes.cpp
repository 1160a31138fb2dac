#include "liaisons/mechanisms/link_shapes.hpp"

#include <fmt/core.h>

#include "base/notices.hpp"
#include "base/text.hpp"
#include "classes/shapes/compounds.hpp"
#include "director/class.hpp"
#include "director/director.hpp"
#include "liaisons/models/model.hpp"

namespace oscar::liaisons {
namespace {

using Visual = formats::Mechanism::Visual;

Model& mesh_of(Director& director, const Visual& visual, const std::string& link, const std::string& urdf) {
    std::vector<std::string> searched;
    const std::optional<std::string> path = formats::find_robot_file(visual.mesh, urdf, searched);
    if (!path) {
        throw Error(fmt::format("the mesh of the link \"{}\" is missing: `{}`", link, visual.mesh))
            .at(visual.span)
            .hint("it is not at any of:\n    " + joined(searched, "\n    "))
            .hint(visual.mesh.find("://") != std::string::npos
                      ? "ROS_PACKAGE_PATH can name the folder that holds its package"
                      : "");
    }
    auto& model = director.make<Model>();
    try {
        model.open({visual.mesh, *path});
    } catch (Error& error) {
        error.add_context(fmt::format("in the mesh of the link \"{}\"", link), visual.span.locate());
        throw;
    }
    return model;
}

/// As in RViz, a mesh that was made with colours keeps them. One colour in an OBJ file is its exporter's
/// default.
bool has_own_material(const formats::ModelOutline& model) {
    return std::ranges::any_of(model.meshes, [&](const formats::ModelOutline::Mesh& mesh) {
        return mesh.has_colors || mesh.material != model.meshes[0].material ||
               (mesh.material.color && model.info.format != "OBJ");
    });
}

void apply_material(Director& director, classes::Piece& piece, const Visual& visual,
                    const std::string& urdf) {
    if (!visual.color && visual.texture.empty()) return;
    auto& material = director.make<classes::SurfaceMaterial>();
    material.color.set(visual.color);
    material.opacity.set(visual.opacity);
    piece.material.set(classes::MaterialChoice(&material));
    if (visual.texture.empty()) return;
    std::vector<std::string> searched;
    const std::optional<std::string> path = formats::find_robot_file(visual.texture, urdf, searched);
    if (path) return material.set_texture(FileName{visual.texture, *path});
    director.notices.warn(
        Diagnostic("the texture `" + visual.texture + "` is missing, so its faces are plain")
            .at(visual.span));
}

classes::Piece& piece_of(Director& director, const Visual& visual, const std::string& link,
                         const std::string& urdf) {
    auto& piece = director.make<classes::Piece>();
    piece.is_from_file = true;
    piece.position.set(visual.origin.position);
    // A URDF's cylinder lies along z, and ours along y.
    const bool is_cylinder = visual.kind == Visual::Kind::cylinder;
    piece.orientation.set(
        angles_of(visual.origin.rotation *
                  rotation_about({1, 0, 0}, is_cylinder || visual.kind == Visual::Kind::capsule ? 90 : 0)));
    if (visual.kind == Visual::Kind::mesh) {
        Model& model = mesh_of(director, visual, link, urdf);
        piece.modeler.set(Ref<classes::Modeler>(&model));
        piece.scale.set({visual.size});
        if (has_own_material(model.outline())) return piece;
    } else if (visual.kind == Visual::Kind::capsule) {
        auto& capsule = director.make<Object>("CAPSULE");
        piece.modeler.set(Ref<classes::Modeler>(&capsule));
        for (const auto& [slot, size] : {std::pair("radius", visual.size.x), {"height", visual.size.y}})
            capsule.type().find(director.symbols.intern(slot))->slot->write(capsule, std::abs(size));
    } else {
        // These shapes are 1 unit across by default.
        piece.modeler.set(Ref<classes::Modeler>(&director.make<Object>(
            is_cylinder ? "CYLINDER" : (visual.kind == Visual::Kind::box ? "BOX" : "SPHERE"))));
        piece.scale.set({is_cylinder ? Vec3(2 * visual.size.x, visual.size.y, 2 * visual.size.x)
                                     : visual.size * (visual.kind == Visual::Kind::box ? 1.0 : 2.0)});
    }
    apply_material(director, piece, visual, urdf);
    return piece;
}

}  // namespace

std::vector<Object*> shapes_of_links(Director& director, const formats::Mechanism& mechanism,
                                     const std::string& urdf) {
    std::vector<Object*> shapes;
    for (const formats::Mechanism::Link& link : mechanism.links) {
        std::vector<Value> pieces(link.visuals.size());
        std::ranges::transform(link.visuals, pieces.begin(), [&](const Visual& visual) {
            return &piece_of(director, visual, link.name, urdf);
        });
        classes::Assembly* assembly = pieces.empty() ? nullptr : &director.make<classes::Assembly>();
        if (assembly != nullptr) assembly->of.set(Refs<Object>(director.heap.list(std::move(pieces))));
        shapes.push_back(assembly);
    }
    return shapes;
}

}  // namespace oscar::liaisons
