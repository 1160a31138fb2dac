#include "liaisons/models/model.hpp"

#include <fmt/core.h>

#include "classes/cast/actor.hpp"
#include "director/native/class_builder.hpp"
#include "director/native/idle_rules.hpp"
#include "formats/detection/file_kind.hpp"
#include "formats/library/data_library.hpp"
#include "formats/models/model_mesh_source.hpp"
#include "geometry/store/operations.hpp"
#include "liaisons/common/dot_size.hpp"

namespace oscar::liaisons {

formats::ModelLibrary& Model::library() const {
    return director().service<formats::DataLibrary>().models();
}

const formats::ModelOutline& Model::outline() const {
    if (!outline_())
        throw Error(description() + " has no file").at(made_at()).hint("give it `file= \"part.stl\"`");
    return *outline_();
}

void Model::open(const FileName& name) {
    show(formats::read_as("MODEL", name.path, [&] { return library().open(name.path, default_format()); }),
         object());
    file.set(name);
}

void Model::set_object(const std::optional<classes::PartName>& name) {
    if (outline_()) show(outline_(), name);
    object.set(name);
}

void Model::show(std::shared_ptr<const formats::ModelOutline> model,
                 const std::optional<classes::PartName>& name) {
    const std::vector<Node>& nodes = model->nodes;
    int top = -1;
    std::vector<std::string> names;
    for (int i = 0; name && i < std::ssize(nodes); ++i) {
        if (!nodes[i].name.empty() && !(i > 0 && nodes[i].name == nodes[i - 1].name))
            names.push_back(nodes[i].name);
        if (nodes[i].name == name->text && (top < 0 || nodes[i].is_hidden_by_default)) top = i;
    }
    if (name) classes::check_part_name(name->text, names, "`" + model->path + "`");
    std::vector<int> shown;
    for (int i = 0; i < std::ssize(nodes); ++i) {
        if (top < 0 ? !nodes[i].is_hidden_by_default
                    : i == top || std::ranges::binary_search(shown, nodes[i].parent))
            shown.push_back(i);
    }
    if (model != outline_() || shown != shown_()) edition_.set(edition_() + 1);
    shown_.set(std::move(shown));
    outline_.set(std::move(model));
}

void Model::for_each_mesh(const std::function<void(std::uint32_t, const Mat4&)>& visit) const {
    const formats::ModelOutline& model = outline();
    for (const int node : shown_()) {
        for (const std::uint32_t mesh : model.nodes[node].meshes)
            visit(mesh, translation(-pivot_) * model.nodes[node].world_transform);
    }
}

Recipe Model::recipe_of(std::uint32_t mesh, bool drops_colors) const {
    const formats::ModelOutline::Mesh& own = outline().meshes[mesh];
    Recipe made{.source = formats::ModelMeshSource{outline().path, mesh}};
    const double crease = crease_angle();
    if (!own.has_normals || crease_angle.is_set()) made.operations.emplace_back(geometry::SmoothOp{crease});
    if (own.has_colors && drops_colors) made.operations.emplace_back(geometry::UncolorOp());
    return made;
}

void Model::fill_instance(Instance& instance, bool actor_has_color) const {
    std::vector<Operand> operands;
    for_each_mesh([&](std::uint32_t mesh, const Mat4& placement) {
        const std::optional<Color>& color = outline().meshes[mesh].material.color;
        operands.push_back({recipe_of(mesh, actor_has_color), placement,
                            color && !actor_has_color ? std::optional(color->rgb) : std::nullopt});
    });
    if (operands.size() == 1 && operands[0].placement == Mat4(1) && !operands[0].color) {
        instance.geometry = std::move(operands[0].recipe);
    } else {
        instance.geometry = {.source = CompoundSource{.operands = std::move(operands)}};
    }
}

void Model::draw(Instance base, bool actor_has_color, std::vector<Instance>& instances) const {
    for_each_mesh([&](std::uint32_t mesh, const Mat4& placement) {
        Instance& drawn = instances.emplace_back(base);
        drawn.transform *= placement;
        drawn.geometry = recipe_of(mesh, actor_has_color);
        if (const std::uint64_t points = outline().meshes[mesh].lone_points; points > 0)
            drawn.material.pixel_width = dot_size().value_or(default_dot_size(points));
        if (actor_has_color) return;
        const formats::ModelMaterial& look = outline().meshes[mesh].material;
        drawn.material.color = look.color.value_or(look.texture >= 0 ? Color{Vec3(1)} : base.material.color);
        drawn.material.opacity *= look.opacity;
    });
}

Bounds Model::extent() const {
    const formats::ModelOutline& model = outline();
    Bounds all;
    for (const int node : shown_()) all.add(model.nodes[node].bounds);
    return {all.low - pivot_, all.high - pivot_};
}

Bounds Model::transformed_bounds(const Mat4& transform) const {
    const Mat3 linear(transform);
    if (linear == Mat3(scaling({linear[0][0], linear[1][1], linear[2][2]})))
        return extent().transformed(transform);
    Bounds all;
    for_each_mesh([&](std::uint32_t mesh, const Mat4& placement) {
        const Geometry geometry = library().mesh(outline().path, mesh);
        const Mat4 combined = transform * placement;
        for (std::size_t i = 0; i < geometry.common().points.size(); ++i)
            all.add(transform_point(combined, geometry.common().position(i)));
    });
    return all;
}

std::vector<std::string> Model::part_names() const {
    const formats::ModelOutline& model = outline();
    std::vector<std::string> names;
    for (const int node : shown_()) {
        if (!model.nodes[node].name.empty()) names.push_back(model.nodes[node].name);
    }
    return names;
}

std::vector<classes::ModelerPart> Model::split_parts() {
    const std::vector<Node>& nodes = outline().nodes;
    std::vector<Bounds> with_children(nodes.size());
    for (std::size_t i = nodes.size(); i-- > 0;) {
        with_children[i].add(nodes[i].bounds);
        if (nodes[i].parent >= 0) with_children[nodes[i].parent].add(with_children[i]);
    }
    // A node with no name stays with the nearest one above it that has one.
    std::vector<classes::ModelerPart> divisions;
    std::vector<Model*> parts;
    std::vector<int> division_of(nodes.size(), -1);
    for (const int index : shown_()) {
        const Node& node = nodes[index];
        const int above = node.parent < 0 ? -1 : division_of[node.parent];
        if (node.name.empty() && above >= 0) {
            division_of[index] = above;
            parts[above]->shown_.modify([&](std::vector<int>& own) { own.push_back(index); });
            continue;
        }
        auto& part = static_cast<Model&>(director().make(*this));
        part.shown_.set({index});
        part.pivot_ = node.transform != Mat4(1) || with_children[index].empty()
                          ? Vec3(node.world_transform[3])
                          : with_children[index].centre();
        if (node.name.empty()) part.pivot_ = pivot_;
        division_of[index] = static_cast<int>(parts.size());
        divisions.push_back(
            {node.name, above, part.pivot_ - (above < 0 ? pivot_ : parts[above]->pivot_), &part});
        parts.push_back(&part);
    }
    return divisions;
}

formats::Inspection Model::inspect() const {
    const formats::ModelInfo& facts = outline().info;
    formats::Inspection found{
        .kind = "model", .format = facts.format, .times = {0}, .bounds = extent(), .parts = part_names()};
    double area = 0;
    for_each_mesh([&](std::uint32_t index, const Mat4& placement) {
        const Geometry geometry = library().mesh(outline().path, index);
        const Mat3 linear(placement);
        found.points += geometry.common().points.size();
        if (!geometry.is<TriangleMesh>()) return;
        const auto& mesh = geometry.as<TriangleMesh>();
        found.cells += mesh.triangles.size();
        for (const auto& [a, b, c] : mesh.triangles)
            area += glm::length(glm::cross(linear * (mesh.position(b) - mesh.position(a)),
                                           linear * (mesh.position(c) - mesh.position(a)))) /
                    2;
    });
    found.measures = {{"triangles", found.cells}, {"area", area}};
    if (facts.points > 0) std::tie(found.points, found.cells) = std::pair(facts.points, facts.cells);
    return found;
}

Starter Model::starter() const {
    const formats::ModelOutline& model = outline();
    const bool has_colors = std::ranges::any_of(model.meshes, [](const formats::ModelOutline::Mesh& mesh) {
        return mesh.has_colors || mesh.material.color;
    });
    Starter script{.name = "shape", .up = model.info.up == "y" ? "" : model.info.up};
    script.add_field_list_comment(part_names(), "`object=`, or `[part part: NAME]`, which gives an actor");
    if (model.info.is_left_handed)
        script.lines.emplace_back(
            "-- The file's space is left-handed, so it is mirrored to look as it should.");
    script.lines.push_back(fmt::format("ACTOR new: part modeler= shape{}{};",
                                       has_colors ? "" : " color= \"steelblue\"",
                                       model.info.is_left_handed ? " scale= (-1, 1, 1)" : ""));
    script.add_orbit();
    return script;
}

namespace {

class MovieByu final : public Model {
public:
    static constexpr const char* class_name = "MOVIE_BYU";

private:
    std::string default_format() const override { return ".byu"; }
};

class Geomod final : public Model {
public:
    static constexpr const char* class_name = "GEOMOD";

    Vec3 point(int id) const {
        for (const glm::dvec4& numbered : library().numbered_points(outline().path)) {
            if (numbered.w == id) return numbered;
        }
        throw Error(fmt::format("{} has no node {}", description(), id));
    }

private:
    std::string default_format() const override { return ".unv"; }
};

classes::Actor* part_of_only_actor(Model& model, const classes::PartName& name) {
    std::vector<classes::Actor*> users = model.director().kept<classes::Actor>();
    std::erase_if(users, [&](const classes::Actor* actor) {
        return actor->modeler().is_unresolved() || actor->modeler().get() != &model;
    });
    if (users.size() != 1)
        throw Error(fmt::format("{} is the modeler of {} actors, and a part is one actor's",
                                model.description(), users.size()))
            .hint("send `part:` to the actor");
    return users[0]->part(name);
}

}  // namespace

void declare_model(Director& director) {
    ClassBuilder<Model>(director, "SHAPE",
                        "A model from a file, in the file's own coordinates and with its colours.")
        .slot("file", &Model::file, &Model::file, &Model::open,
              "STL, OBJ, PLY, glTF, COLLADA, VRML97, Movie.BYU, a universal file or RIB.")
        .slot("object", &Model::object, &Model::object, &Model::set_object, "The one part or group to show.")
        .slot("crease_angle", &Model::crease_angle,
              "Faces that meet at less than this are shaded as one smooth surface. Unless it is set, a "
              "file's own normals win.",
              {"degrees", Limits{0, 180}})
        .slot("dot_size", &Model::dot_size,
              "The width of a point cloud's dots in a picture 720 high. With nil, to suit their number.",
              {"pixels", Limits{0.1, 100}})
        .method("parts?", &Model::part_names, "The names of its parts.")
        .method("part: name", &part_of_only_actor, "The same as `part:` sent to the one actor that has it.")
        .gives_part();
    IdleRules<Model>(director).only_if(
        {"dot_size"},
        [](Model& one) {
            return one.file().path.empty() ||
                   std::ranges::any_of(one.outline().meshes, &formats::ModelOutline::Mesh::lone_points);
        },
        "it is no cloud of points");
    const ClassBuilder<MovieByu> byu(
        director, "MODEL", "A Movie.BYU geometry file, whatever its name. Its parts are 1, 2 and so on.");
    ClassBuilder<Geomod>(director, "MODEL", "The mesh in an I-DEAS universal file. Its groups are its parts.")
        .slot("universal", &Model::file, &Model::file, &Model::open, "The same as `file`.")
        .method("point: id", &Geomod::point, "Where the node of that number is.");
}

}  // namespace oscar::liaisons
