#pragma once

// MATERIAL, a surface's appearance as scripts see it, and how actors and pieces apply it to instances.

#include "classes/common/conversions.hpp"
#include "classes/common/modeler.hpp"
#include "director/references.hpp"

namespace oscar::classes {

enum class Pattern : std::uint8_t { none, checker, stripes, grid, brick, wood, marble, granite, dents };
inline std::vector<std::string> names_of(Pattern /*tag*/) {
    return {"none", "checker", "stripes", "grid", "brick", "wood", "marble", "granite", "dents"};
}

/// An index into the table in presets.cpp.
enum class Preset : std::uint8_t { plain };
std::vector<std::string> names_of(Preset tag);

class SurfaceMaterial final : public Object {
public:
    static constexpr const char* class_name = "MATERIAL";

    void set_texture(const std::optional<FileName>& name);
    void set_bump_map(const std::optional<FileName>& name);
    void set_surface(const Value& block);
    /// Slots that the script has changed since the last preset keep their values.
    void set_preset(Preset chosen);

    /// The shading parameters, or nothing if the material is plain. The ground has no texture coordinates, so
    /// its texture goes into the program.
    const std::optional<Finish>& finish(bool for_ground) const;

    Slot<Preset> preset;
    Slot<std::optional<Color>> color;
    Slot<double> opacity{1};
    Slot<double> metal;
    Slot<double> roughness{Finish().roughness};
    Slot<double> gloss{1};
    Slot<double> glass;
    Slot<double> ior{Finish().ior};
    Slot<double> emission;
    Slot<std::optional<FileName>> texture;
    Slot<Vec2> repeats{Vec2(1)};
    Slot<Pattern> pattern;
    Slot<std::optional<Color>> pattern_color;
    Slot<double> pattern_size{0.25};
    Slot<Direction> pattern_axis;
    Slot<Value> surface;
    Slot<std::optional<FileName>> bump_map;
    Slot<std::optional<double>> bump;
    Slot<double> displacement;
    Slot<bool> wireframe;
    Slot<std::optional<double>> wire_radius;

private:
    std::optional<Finish> compute_finish(bool for_ground) const;

    /// The finish is cached until any slot changes, so that thousands of actors can share it.
    struct FinishCache {
        std::optional<std::uint64_t> changes;
        std::optional<Finish> finish;
    };
    mutable std::array<FinishCache, 2> finish_cache_;
};

/// A material, which a script may give as a preset's name.
struct MaterialChoice : Ref<SurfaceMaterial> {
    using Ref::Ref;
};
}  // namespace oscar::classes

namespace oscar::inline director {

OSCAR_CONVERTIBLE(classes::MaterialChoice, "a MATERIAL or a preset's name");

}  // namespace oscar::inline director

namespace oscar::classes {

/// The colour, opacity and material that an actor or a piece applies to a modeler.
struct MaterialOverride {
    std::optional<Color> color;  ///< It wins over the material's.
    double opacity = 1;
    const SurfaceMaterial* material = nullptr;
    Identity ghost = 0;  ///< The actor that it shows one see-through layer with. 0 to show all layers.

    /// Applies the colour, opacity and finish to `drawn`. False if it has no colour to give.
    bool apply_to(Material& drawn, bool is_ground = false) const;
    /// See Modeler::draw.
    void draw(const Modeler& modeler, Instance base, bool has_color, std::vector<Instance>& instances) const;
};

}  // namespace oscar::classes
