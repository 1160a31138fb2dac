#include "liaisons/fields/instance_cutter.hpp"

#include "base/archive.hpp"
#include "geometry/caps/caps.hpp"
#include "geometry/caps/shells.hpp"
#include "geometry/store/geometry_store.hpp"
#include "geometry/store/operations.hpp"

namespace oscar::liaisons {
namespace {

std::vector<Operation>::iterator material_operations_of(Recipe& recipe) {
    return std::ranges::find_if(recipe.operations,
                                [](const Operation& one) { return one.type().traits.is_from_material; });
}

/// Open meshes that may close a solid between them.
struct OpenMeshes {
    std::vector<std::size_t> members;  ///< Places among the chosen instances.
    CompoundSource joined;
};

}  // namespace

void InstanceCutter::add_cut(Recipe& recipe, Operation operation) {
    recipe.operations.insert(material_operations_of(recipe),
                             {geometry::CachePointOp(), std::move(operation)});
}

InstanceCutter::ShapeFacts InstanceCutter::facts_of(const Instance& instance,
                                                    geometry::GeometryStore& store) {
    constexpr std::size_t max_known = 100000;
    if (instance.geometry.run() != nullptr) return {};
    // As it is before any cut, so that a plane which moves builds nothing here.
    Recipe uncut = instance.geometry;
    uncut.operations.erase(material_operations_of(uncut), uncut.operations.end());
    const auto first_cut = std::ranges::find_if(uncut.operations, &Operation::is<geometry::CachePointOp>);
    uncut.operations.erase(first_cut, uncut.operations.end());
    const Digest key = hash_of(store.key(uncut), instance.material.color);
    if (const auto found = known_.find(key); found != known_.end()) return found->second;
    if (known_.size() == max_known) known_.clear();
    const GeometryPtr shape = store.build(uncut);
    const auto* mesh = shape->get_if<TriangleMesh>();
    return known_[key] = {.bounds = shape->common().bounds().grown(shape->sphere_radius()),
                          .may_have_particles = mesh == nullptr && shape->common().points.size() > 1,
                          .is_open = mesh != nullptr && !geometry::is_closed(*mesh),
                          .plain_color = mesh != nullptr
                                             ? geometry::plain_color_of(*mesh, instance.material.color)
                                             : Vec3(0)};
}

std::vector<std::size_t> InstanceCutter::cut(std::vector<Instance>& instances,
                                             std::span<const std::size_t> chosen, const Mat4& placement,
                                             const geometry::Clip& clip, geometry::GeometryStore& store) {
    const Mat4 to_plane = glm::inverse(placement);
    std::vector<ShapeFacts> facts;
    std::vector<Mat4> transforms;
    std::vector<Bounds> boxes;
    std::vector<OpenMeshes> groups;
    for (const std::size_t index : chosen) {
        const Instance& instance = instances[index];
        const ShapeFacts& own = facts.emplace_back(facts_of(instance, store));
        // Rounding would give a cut that moves with its actor a new key at each frame.
        transforms.push_back(instance.transform == placement ? Mat4(1) : to_plane * instance.transform);
        boxes.push_back(own.bounds.transformed(transforms.back()));
        if (!own.is_open || !clip.has_caps) continue;
        if (groups.empty() ||
            !geometry::may_share_caps(instances[chosen[groups.back().members[0]]], instance))
            groups.emplace_back();
        groups.back().members.push_back(facts.size() - 1);
        groups.back().joined.operands.push_back({instance.geometry, Mat4(1), own.plain_color});
    }
    const std::vector<double> depths = geometry::stacking_depths(boxes);
    std::vector<geometry::Clip> clips(chosen.size(), clip);
    for (std::size_t i = 0; i < chosen.size(); ++i)
        clips[i].plane =
            geometry::CutPlane{clip.plane.normal, clip.plane.offset - depths[i]}.before(transforms[i]);

    std::vector<std::size_t> sources;
    const auto add_copy = [&](std::size_t place) -> Instance& {
        Instance copy = instances[sources.emplace_back(chosen[place])];
        if (copy.identity != 0) copy.identity = hash_of(copy.identity, copy.geometry.operations.size()).low;
        return instances.emplace_back(std::move(copy));
    };
    for (OpenMeshes& group : groups) {
        if (group.members.size() < 2) continue;
        const auto opacity_of = [&](std::size_t place) { return instances[chosen[place]].material.opacity; };
        const std::size_t lead = std::ranges::max(group.members, {}, opacity_of);
        // They must all end in the very plane of their caps.
        geometry::Clip shared{clips[lead].plane, false};
        Recipe& recipe = add_copy(lead).geometry = {.source = std::move(group.joined)};
        add_cut(recipe, geometry::CapsOp{shared});
        for (const std::size_t member : group.members) clips[member] = shared;
    }
    for (std::size_t i = 0; i < chosen.size(); ++i) {
        if (instances[chosen[i]].is_ground) continue;
        const bool draws_lines = instances[chosen[i]].material.pixel_width > 0;
        if (facts[i].may_have_particles && !draws_lines)
            add_cut(add_copy(i).geometry, geometry::CutParticlesOp{clips[i]});
        add_cut(instances[chosen[i]].geometry, geometry::ClipOp{clips[i], draws_lines});
    }
    return sources;
}

}  // namespace oscar::liaisons
