#include "classes/materials/material.hpp"

#include "classes/materials/surface_compiler.hpp"
#include "director/bytecode/code.hpp"
#include "director/native/class_builder.hpp"
#include "director/native/idle_rules.hpp"
#include "geometry/store/geometry_store.hpp"

namespace oscar::classes {

void SurfaceMaterial::set_texture(const std::optional<FileName>& name) {
    if (name) director().service<geometry::GeometryStore>().file_shapes->open_texture(name->path);
    texture.set(name);
}

void SurfaceMaterial::set_bump_map(const std::optional<FileName>& name) {
    if (name) director().service<geometry::GeometryStore>().file_shapes->open_texture(name->path);
    bump_map.set(name);
}

void SurfaceMaterial::set_surface(const Value& block) {
    const Block* given = block.as<Block>();
    if (!block.is_nil() && (given == nullptr || given->code == nullptr || given->code->parameters != 1))
        throw Error("`surface=` wants a block with one parameter")
            .hint("as in `|at| { at.roughness= fract(at.position.y); }`");
    surface.set(block);
}

const std::optional<Finish>& SurfaceMaterial::finish(bool for_ground) const {
    FinishCache& cache = finish_cache_[for_ground ? 1 : 0];
    if (cache.changes != director().execution.changes) {
        cache.finish = compute_finish(for_ground);
        cache.changes = director().execution.changes;
    }
    return cache.finish;
}

std::optional<Finish> SurfaceMaterial::compute_finish(bool for_ground) const {
    const bool only_shades = displacement() == 0 || for_ground;
    const Finish finish{
        metal(),
        roughness(),
        gloss(),
        glass(),
        ior(),
        emission(),
        bump().value_or(only_shades ? (displacement() != 0 ? displacement() : 0.04 * pattern_size()) : 0),
        compile_surface(*this, for_ground)};
    const bool has_finish_slots = std::ranges::any_of(
        std::array{&metal, &roughness, &gloss, &glass, &ior, &emission}, &SlotBase::is_set);
    return has_finish_slots || finish.program || preset() != Preset::plain ? std::optional(finish)
                                                                           : std::nullopt;
}

}  // namespace oscar::classes

namespace oscar::inline director {

std::optional<classes::MaterialChoice> Convert<classes::MaterialChoice>::from(const Value& value) {
    if (!value.is(Type::text))
        return Convert<Ref<classes::SurfaceMaterial>>::from(value)
                   ? std::optional(classes::MaterialChoice(value))
                   : std::nullopt;
    const auto preset = from_value<classes::Preset>(value, "`material=`");
    auto& made = Director::current().make<classes::SurfaceMaterial>();
    made.set_preset(preset);
    return classes::MaterialChoice(&made);
}

Value Convert<classes::MaterialChoice>::to(Heap& heap, const classes::MaterialChoice& item) {
    return to_value(heap, item.get());
}

}  // namespace oscar::inline director

namespace oscar::classes {

void declare_material(Director& director) {
    using M = SurfaceMaterial;
    ClassBuilder<M>(director, "OBJECT", "A look that actors can share. It takes the place of a model's own.")
        .slot("preset", &M::preset, &M::preset, &M::set_preset,
              "It fills in the slots that have not been changed.")
        .slot("color", &M::color, "An actor's own `color` wins over it. It multiplies the texture.",
              {.blend = Blend::color})
        .slot("opacity", &M::opacity, "It multiplies the actor's.", {.limits = zero_to_one})
        .slot("metal", &M::metal, "At 1 it only reflects, in its own colour.", {.limits = zero_to_one})
        .slot("roughness", &M::roughness, "How blurred its reflections are: 0 is a mirror.",
              {.limits = zero_to_one})
        .slot("gloss", &M::gloss, "How much it reflects where it is no metal: 0 is matte.",
              {.limits = zero_to_one})
        .slot("glass", &M::glass, "At 1 it lets light through and bends it. The shape should be closed.",
              {.limits = zero_to_one})
        .slot("ior", &M::ior, "Its index of refraction.", {.limits = Limits{1, 5}})
        .slot("emission", &M::emission,
              "At 1 it shows its colour in the dark. At final quality it lights what is near.",
              {.limits = Limits{0, 1e6}})
        .slot("texture", &M::texture, &M::texture, &M::set_texture,
              "A PNG, JPEG, WebP, TIFF, BMP, TGA or GIF picture to lay over the surface.")
        .slot("repeats", &M::repeats,
              "How often the texture and the bump map fit, across and up. On a floor, in each unit.",
              {.limits = Limits{-1e6, 1e6}})
        .slot("pattern", &M::pattern, "One that fills space, so that it needs no texture coordinates.")
        .slot("pattern_color", &M::pattern_color,
              "The pattern's second colour. With nil, a darker first one.", {.blend = Blend::color})
        .slot("pattern_size", &M::pattern_size, "The size of its features, in the modeler's units.",
              {.limits = positive})
        .slot("pattern_axis", &M::pattern_axis,
              "Up for bricks, along the trunk for wood, and across stripes.")
        .slot("surface", &M::surface, &M::surface, &M::set_surface,
              "A block `|at|` that gives a colour or changes `at`, for each point that is drawn.")
        .slot("bump_map", &M::bump_map, &M::bump_map, &M::set_bump_map, "A picture whose greys are heights.")
        .slot("bump", &M::bump, "How high a height of 1 looks. With nil, 4% of `pattern_size`.")
        .slot("displacement", &M::displacement, "How far a height of 1 really moves the surface.")
        .slot("wireframe", &M::wireframe, "Whether only the edges of its faces are drawn.")
        .slot("wire_radius", &M::wire_radius,
              "Makes tubes of them. With nil, they are lines 1.5 pixels wide.", {.limits = positive});
    const auto has_pattern = [](M& one) { return one.pattern() != Pattern::none; };
    const auto has_heights = [](M& one) {
        const std::optional<Finish>& finish = one.finish(false);
        return finish && finish->program && finish->program->sets(SurfaceProgram::height);
    };
    IdleRules<M>(director)
        .used_by_others("nothing has it as its `material=`", "")
        .only_if({"pattern_color", "pattern_axis"}, has_pattern, "it has no `pattern=`")
        .only_if(
            {"pattern_size"}, [=](M& one) { return has_pattern(one) || (has_heights(one) && !one.bump()); },
            "it has no `pattern=`")
        .only_if({"bump", "displacement"}, has_heights, "it has no heights",
                 "those come from a `bump_map=`, a `surface=`, or a `pattern=` such as \"dents\"")
        .only_with({"repeats"}, {"texture", "bump_map"})
        .only_with({"wire_radius"}, {"wireframe"});
}

}  // namespace oscar::classes
