#include "classes/cast/material.hpp"

#include "director/objects/class_builder.hpp"
#include "stage/production.hpp"

namespace oscar {

void SurfaceMaterial::set_texture(const std::optional<FileName>& name) {
    if (name) director().service<Production>().geometry.file_shapes->open_texture(name->path);
    texture.set(name);
}

bool Coat::tint(Material& drawn) const {
    std::optional<Color> chosen = color;
    if (material != nullptr && !chosen) chosen = material->color();
    if (material != nullptr && !chosen && material->texture()) chosen = Color{Vec3(1)};
    drawn.color = chosen.value_or(drawn.color);
    drawn.opacity *= opacity * (material != nullptr ? material->opacity() : 1);
    return chosen.has_value();
}

void Coat::draw(const Modeler& modeler, Instance base, bool has_color,
                std::vector<Instance>& instances) const {
    const std::size_t first = instances.size();
    has_color = tint(base.material) || has_color;
    modeler.draw(std::move(base), has_color, instances);
    if (material == nullptr || !material->texture()) return;
    for (Instance& drawn : std::span(instances).subspan(first)) {
        std::vector<Operation>& operations = drawn.geometry.operations;
        if (drawn.material.color_map || drawn.is_ground ||
            (!operations.empty() && operations.back().name == "texture"))
            continue;
        operations.push_back(
            {"texture", {material->repeats().x, material->repeats().y}, {material->texture()->path}});
    }
}

void declare_material(Director& director) {
    using M = SurfaceMaterial;
    ClassBuilder<M>(director, "OBJECT", "A look that actors can share. It takes the place of a model's own.")
        .slot("color", &M::color, "An actor's own `color` wins over it. It multiplies the texture.",
              {.blend = Blend::color})
        .slot("opacity", &M::opacity, "It multiplies the actor's.", {.limits = zero_to_one})
        .slot("texture", &M::texture, &M::texture, &M::set_texture,
              "A PNG, JPEG, BMP, TGA or GIF picture to lay over the surface.")
        .slot("repeats", &M::repeats, "How often the texture fits, across and up.",
              {.limits = Limits{-1e6, 1e6}});
}

}  // namespace oscar
