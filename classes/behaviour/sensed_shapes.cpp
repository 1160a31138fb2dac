#include "classes/behaviour/sensed_shapes.hpp"

#include <map>
#include <typeinfo>

#include "classes/scene/scene.hpp"
#include "geometry/store/geometry_store.hpp"

namespace oscar::classes {
namespace {

/// A mesh keeps its tree from tick to tick, for as long as some sensor's last look has it.
struct SearchedShapes {
    std::map<Digest, std::weak_ptr<const geometry::ProximityShape>> by_key;
    std::size_t size_to_prune = 0;
};

}  // namespace

bool SensedShapes::add(const Actor& actor, std::uint32_t object, geometry::ProximityIndex& index) {
    if (actor.modeler().is_unresolved()) return false;
    if (const Modeler* modeler = actor.modeler().get(); modeler != nullptr && !actor.is_ground()) {
        if (!actor.is_split()) add_pieces(pieces_of(*modeler), actor.world_transform(), object, index);
        return true;
    }
    if (typeid(actor) != typeid(Actor)) {
        // A floor, an arrow or a trail draws itself.
        const Scene* scene = Scene::running(director_);
        std::vector<Instance> drawn;
        actor.add_instances({scene != nullptr ? scene->up().unit : Vec3(0, 1, 0), Quality::standard}, drawn);
        add_pieces(pieces_.emplace(&actor, pieces_from(std::move(drawn))).first->second, Mat4(1), object,
                   index);
        return true;
    }
    const std::vector<Part> parts = actor.body().is_unresolved() ? std::vector<Part>() : actor.parts();
    for (const Part& part : parts)
        add_pieces(pieces_of(*part.modeler), actor.world_transform() * part.placement, object, index);
    return !parts.empty();
}

SensedShapes::Pieces& SensedShapes::pieces_of(const Modeler& modeler) {
    if (last_.first == &modeler) return *last_.second;
    const auto [entry, is_new] = pieces_.try_emplace(&modeler);
    if (is_new) {
        std::vector<Instance> drawn;
        modeler.draw({}, true, drawn);
        entry->second = pieces_from(std::move(drawn));
        if (entry->second.size() > 1 && dynamic_cast<const Shape*>(&modeler) != nullptr)
            join_open_meshes(entry->second);
    }
    last_ = {&modeler, &entry->second};
    return entry->second;
}

SensedShapes::Pieces SensedShapes::pieces_from(std::vector<Instance> instances) {
    Pieces pieces;
    for (Instance& one : instances) {
        geometry::ProximityShapePtr exact =
            one.is_ground ? geometry::half_space() : geometry::exact_shape(one.geometry);
        pieces.push_back({std::move(one.geometry),
                          one.transform != Mat4(1) ? std::optional(one.transform) : std::nullopt,
                          std::move(exact)});
    }
    return pieces;
}

const geometry::ProximityShape& SensedShapes::searched(Piece& piece) const {
    if (piece.searched) return *piece.searched;
    auto& store = director_.service<geometry::GeometryStore>();
    auto& known = director_.class_state<SearchedShapes>();
    if (known.by_key.size() > known.size_to_prune) {
        std::erase_if(known.by_key, [](const auto& entry) { return entry.second.expired(); });
        known.size_to_prune = 2 * known.by_key.size();
    }
    auto& shared = known.by_key[store.key(piece.recipe)];
    piece.searched = shared.lock();
    if (!piece.searched) shared = piece.searched = geometry::searched_shape(*store.build(piece.recipe));
    return *piece.searched;
}

/// A model has a mesh for each material, and those may be closed only together.
void SensedShapes::join_open_meshes(Pieces& pieces) const {
    CompoundSource whole;
    for (Piece& piece : pieces) {
        if (!piece.exact && searched(piece).is_open_mesh())
            whole.operands.push_back({piece.recipe, piece.transform.value_or(Mat4(1))});
    }
    if (whole.operands.size() < 2) return;
    for (Piece& piece : pieces) piece.is_joined = !piece.exact && piece.searched->is_open_mesh();
    pieces.push_back({.recipe = {.source = std::move(whole)}});
}

void SensedShapes::add_pieces(Pieces& pieces, const Mat4& transform, std::uint32_t object,
                              geometry::ProximityIndex& index) const {
    for (Piece& piece : pieces) {
        if (piece.is_joined) continue;
        geometry::Placement placement(piece.transform ? transform * *piece.transform : transform);
        const geometry::ProximityShape& shape =
            piece.exact && piece.exact->allows(placement) ? *piece.exact : searched(piece);
        index.add_shape(object, shape, std::move(placement));
    }
}

}  // namespace oscar::classes
