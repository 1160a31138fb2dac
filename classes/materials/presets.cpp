#include "classes/materials/material.hpp"

namespace oscar::classes {

namespace {

struct PresetSlots {
    const char* name;
    std::optional<std::uint32_t> color;  ///< If unset, the actor's colour is used.
    double roughness = Finish().roughness;
    double metal = 0;
    double gloss = 1;
    double glass = 0;
    double ior = Finish().ior;
    double emission = 0;
    Pattern pattern = Pattern::none;
    std::optional<std::uint32_t> pattern_color;
    bool wireframe = false;
};

// The colours of metals are their measured reflectances, head on.
constexpr auto presets = std::to_array<PresetSlots>({
    {"plain"},
    {.name = "matte", .roughness = 1, .gloss = 0},
    {.name = "plastic", .roughness = 0.28},
    {.name = "paint", .roughness = 0.06, .ior = 1.6},
    {.name = "rubber", .color = 0x2e3033, .roughness = 0.6, .gloss = 0.6},
    {.name = "ceramic", .color = 0xf1efe8, .roughness = 0.1},
    {.name = "metal", .roughness = 0.3, .metal = 1},
    {.name = "steel", .color = 0xc4c7c9, .roughness = 0.34, .metal = 1},
    {.name = "aluminium", .color = 0xf1f2f3, .roughness = 0.45, .metal = 1},
    {.name = "chrome", .color = 0xd4d6d8, .roughness = 0.04, .metal = 1},
    {.name = "silver", .color = 0xfcfaf5, .roughness = 0.16, .metal = 1},
    {.name = "gold", .color = 0xffd97f, .roughness = 0.18, .metal = 1},
    {.name = "copper", .color = 0xf7b79a, .roughness = 0.26, .metal = 1},
    {.name = "brass", .color = 0xe6cf8a, .roughness = 0.3, .metal = 1},
    {.name = "mirror", .color = 0xffffff, .roughness = 0, .metal = 1},
    {.name = "glass", .color = 0xf4fcfa, .roughness = 0, .glass = 1},
    {.name = "frosted_glass", .color = 0xf4fcfa, .roughness = 0.35, .glass = 1},
    {.name = "water", .color = 0xd8f0fa, .roughness = 0, .glass = 1, .ior = 1.333},
    {.name = "diamond", .color = 0xffffff, .roughness = 0, .glass = 1, .ior = 2.42},
    {.name = "glow", .roughness = 1, .gloss = 0, .emission = 1},
    {.name = "checker", .roughness = 0.6, .gloss = 0.3, .pattern = Pattern::checker},
    {.name = "brick",
     .color = 0xb0533c,
     .roughness = 0.9,
     .gloss = 0.3,
     .pattern = Pattern::brick,
     .pattern_color = 0xd8d2c6},
    {.name = "wood",
     .color = 0xd2a26a,
     .roughness = 0.4,
     .pattern = Pattern::wood,
     .pattern_color = 0x8a5a30},
    {.name = "marble",
     .color = 0xf0eee9,
     .roughness = 0.12,
     .pattern = Pattern::marble,
     .pattern_color = 0x56606e},
    {.name = "granite",
     .color = 0xb9aea8,
     .roughness = 0.3,
     .pattern = Pattern::granite,
     .pattern_color = 0x3b393c},
    {.name = "dented_metal", .color = 0xc9ccd0, .roughness = 0.22, .metal = 1, .pattern = Pattern::dents},
    {.name = "wireframe", .wireframe = true},
});

std::optional<Color> color_of(std::optional<std::uint32_t> hex) {
    return hex ? std::optional(Color::from_hex(*hex)) : std::nullopt;
}

}  // namespace

std::vector<std::string> names_of(Preset /*tag*/) {
    std::vector<std::string> names(presets.size());
    std::ranges::transform(presets, names.begin(), &PresetSlots::name);
    return names;
}

void SurfaceMaterial::set_preset(Preset chosen) {
    const PresetSlots& from = presets.at(static_cast<std::size_t>(preset()));
    const PresetSlots& to = presets.at(static_cast<std::size_t>(chosen));
    const auto change = [](auto& slot, const auto& before, const auto& after) {
        if (slot() == before && before != after) slot.set(after);
    };
    change(color, color_of(from.color), color_of(to.color));
    change(roughness, from.roughness, to.roughness);
    change(metal, from.metal, to.metal);
    change(gloss, from.gloss, to.gloss);
    change(glass, from.glass, to.glass);
    change(ior, from.ior, to.ior);
    change(emission, from.emission, to.emission);
    change(pattern, from.pattern, to.pattern);
    change(pattern_color, color_of(from.pattern_color), color_of(to.pattern_color));
    change(wireframe, from.wireframe, to.wireframe);
    preset.set(chosen);
}

}  // namespace oscar::classes
