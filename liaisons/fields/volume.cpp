#include "base/text.hpp"
#include "director/native/class_builder.hpp"
#include "director/native/idle_rules.hpp"
#include "geometry/store/operations.hpp"
#include "geometry/tracing/flow_operations.hpp"
#include "liaisons/fields/field.hpp"

namespace oscar::liaisons {

namespace {

enum class VolumePreset : std::uint8_t { none, ct, density, smoke };
std::vector<std::string> names_of(VolumePreset /*tag*/) {
    return {"none", "ct", "density", "smoke"};
}

/// What a preset gives the slots that are left alone.
struct PresetLook {
    /// Pairs of a value and an opacity if it has a `range`, and otherwise of a fraction of the colour range.
    std::vector<Vec2> opacities;
    double layers;  ///< How many layers of its thickness fill the mesh's shortest side.
    VolumeLighting lighting = VolumeLighting::surfaces;
    std::vector<std::uint32_t> colors;
    std::optional<Range> range;
};

PresetLook look_of(VolumePreset preset) {
    switch (preset) {
        case VolumePreset::ct:
            // In Hounsfield units air is -1000, fat -100, muscle 40, and bone above 300.
            return {
                .opacities = {{-600, 0}, {-400, 0.05}, {-200, 0.002}, {140, 0.002}, {300, 0.6}, {700, 0.98}},
                .layers = 100,
                .colors = {0xE8B796, 0xE8B796, 0xE0A37E, 0xC2574A, 0xD9A07C, 0xEBDCC0, 0xF4EDDC, 0xFAF6EC,
                           0xFFFFFF},
                .range = Range{-600, 1000}};
        case VolumePreset::density:
            return {.opacities = {{0.08, 0}, {0.14, 0.2}, {0.2, 0.01}, {0.36, 0.01}, {0.46, 0.9}, {1, 0.99}},
                    .layers = 60};
        case VolumePreset::smoke:
            // Extinction is in proportion to the value.
            return {.opacities = {{0, 0}, {0.25, 0.26}, {0.5, 0.45}, {0.75, 0.59}, {1, 0.7}},
                    .layers = 30,
                    .lighting = VolumeLighting::scattering,
                    .colors = {0xDFE1E6, 0xF6F6F8}};
        case VolumePreset::none: break;
    }
    return {.opacities = {{0, 0}, {0.25, 0.08}, {0.5, 0.3}, {0.75, 0.6}, {1, 0.9}}, .layers = 5};
}

bool is_left_alone(const SlotBase& slot) {
    return !slot.is_set() && !slot.is_bound();
}

double value_at(const ColorMap& map, double fraction) {
    const auto [low, high] = map.range;
    return map.is_logarithmic ? low * std::pow(high / low, fraction) : std::lerp(low, high, fraction);
}

class Volume final : public FieldModeler {
public:
    static constexpr const char* class_name = "VOLUME";

    void fill_instance(Instance& instance, bool /*actor_has_color*/) const override {
        const std::optional<LocatedText>& quantity = inherited(&DataModeler::color_by);
        if (!quantity)
            throw Error(description() + " has no `color_by=`")
                .at(made_at())
                .hint("its fields are " + joined(field_names()));
        if (mesh_summary().dimensions < 8)
            throw Error(description() + " needs a mesh of solid cells")
                .at(made_at())
                .hint("show a surface as a FIELD");
        instance.geometry = base_recipe();
        if (field_named(*quantity, false).categories.empty()) {
            add_colors_of_numbers(instance, *quantity);
            if (takes_preset_colors()) {
                std::vector<Color>& colors = instance.material.color_map->stops;
                colors.clear();
                for (const std::uint32_t code : look_of(preset()).colors)
                    colors.push_back(Color::from_hex(code));
            }
        } else {
            add_colors(instance, *quantity);
        }
        const ColorMap& drawn = *instance.material.color_map;
        const auto* color = instance.geometry.operations.back().as<geometry::ColorOp>();
        const ColorMap map = color != nullptr ? color->true_map(drawn) : drawn;
        std::vector<Vec2> stops = opacities(map);
        for (Vec2& stop : stops) stop.x = map.range == drawn.range ? stop.x : map.fraction_of(stop.x);
        instance.geometry.operations.emplace_back(geometry::VoxelsOp{resolution()});
        const Vec3 sides = mesh_summary().bounds.high - mesh_summary().bounds.low;
        instance.material.transfer_function = {
            std::move(stops),
            thickness().value_or(std::min({sides.x, sides.y, sides.z}) / look_of(preset()).layers),
            shown_lighting()};
    }

    std::vector<Instance> extra_instances(const Instance& main, bool actor_has_color) const override {
        return edges() != EdgeStyle::none || ghost() ? FieldModeler::extra_instances(main, actor_has_color)
                                                     : std::vector<Instance>();
    }

    std::optional<classes::ColorKey> color_key(bool /*actor_has_color*/) const override {
        return FieldModeler::color_key(false);
    }

    VolumeLighting shown_lighting() const {
        const VolumeLighting own = lighting();
        return is_left_alone(lighting) ? look_of(preset()).lighting : own;
    }
    void set_lighting(VolumeLighting chosen) { lighting.set(chosen); }

    /// Whether any slot is left for the preset to fill.
    bool takes_preset() const {
        return opacity_map().empty() || !thickness() || shown_lighting() != lighting() ||
               takes_preset_colors() || (look_of(preset()).range && !inherited(&DataModeler::color_range));
    }

    void set_opacity_map(const std::vector<std::vector<double>>& given) {
        const bool are_pairs = !given.empty() && given[0].size() == 2;
        for (std::size_t i = 0; i < given.size(); ++i) {
            if (given[i].size() != (are_pairs ? 2 : 1) || !(given[i].back() >= 0 && given[i].back() <= 1))
                throw Error(
                    "an `opacity_map` is a list of opacities from 0 to 1, or of pairs (value, opacity)");
            if (are_pairs && i > 0 && !(given[i][0] >= given[i - 1][0]))
                throw Error("the values of an `opacity_map` must ascend");
        }
        opacity_map.set(given);
    }

    Slot<std::vector<std::vector<double>>> opacity_map;
    Slot<std::optional<double>> thickness;
    Slot<int> resolution{96};
    Slot<VolumePreset> preset;
    Slot<VolumeLighting> lighting{VolumeLighting::surfaces};

private:
    bool averages_cell_values() const override { return root_is_lattice(); }

    Range range_of_colors(const LocatedText& field) const override {
        const std::optional<Range> own = look_of(preset()).range;
        return own ? *own : FieldModeler::range_of_colors(field);
    }

    bool is_symmetric() const { return inherited(&DataModeler::color_scale) == ColorScale::symmetric; }
    bool takes_preset_colors() const {
        return !look_of(preset()).colors.empty() && !inherited(&DataModeler::color_map) && !is_symmetric();
    }

    std::vector<Vec2> opacities(const ColorMap& map) const {
        const std::vector<std::vector<double>>& stops = opacity_map();
        if (stops.empty()) return preset_opacities(map);
        std::vector<Vec2> points;
        for (const std::vector<double>& stop : stops) {
            const double fraction =
                static_cast<double>(points.size()) / std::max(static_cast<double>(stops.size()) - 1, 1.0);
            points.emplace_back(stop.size() == 2 ? stop[0] : value_at(map, fraction), stop.back());
        }
        return points;
    }

    std::vector<Vec2> preset_opacities(const ColorMap& map) const {
        PresetLook look = look_of(preset());
        if (look.range) return look.opacities;
        if (is_symmetric() && preset() == VolumePreset::none)
            look.opacities = {{0, 0}, {0.5, 0.35}, {1, 0.9}};
        std::vector<Vec2> points;
        for (const Vec2& stop : look.opacities) {
            points.emplace_back(value_at(map, is_symmetric() ? 0.5 + stop.x / 2 : stop.x), stop.y);
            if (is_symmetric()) points.emplace(points.begin(), value_at(map, 0.5 - stop.x / 2), stop.y);
        }
        return points;
    }
};

}  // namespace

void declare_volume(Director& director) {
    ClassBuilder<Volume>(director, "FIELD",
                         "The inside of a solid mesh as a lit, coloured haze. It shows its `color_by`.")
        .slot("preset", &Volume::preset,
              "A look for a CT scan in Hounsfield units, a density or smoke. It fills the slots that are "
              "left alone.")
        .slot("lighting", &Volume::lighting, &Volume::shown_lighting, &Volume::set_lighting,
              "Light falls on its surfaces of equal value, or all through it. With \"none\", colours are the "
              "legend's and it casts no shadow.")
        .slot("opacity_map", &Volume::opacity_map, &Volume::opacity_map, &Volume::set_opacity_map,
              "Opacities spread over the colour range, or pairs (value, opacity). Unless set, they rise with "
              "the value.")
        .slot("thickness", &Volume::thickness,
              "That of a layer which has those opacities. With nil, the preset's, or a fifth of the mesh's "
              "shortest side.",
              {.limits = positive})
        .slot("resolution", &Volume::resolution,
              "A mesh that is no even grid is sampled at so many points along its longest side.",
              {.limits = Limits{2, 1024}});
    const auto has_creases = [](Volume& one) { return one.edges() == EdgeStyle::feature || one.ghost(); };
    IdleRules<Volume>(director)
        .only_if(
            {"surface"}, [](Volume& one) { return one.edges() != EdgeStyle::none; }, "it has no surface")
        .only_if({"crease_angle"}, has_creases, "it has no surface")
        .only_if(
            {"preset"}, [](Volume& one) { return one.preset() == VolumePreset::none || one.takes_preset(); },
            "every slot that it would fill is set");
}

}  // namespace oscar::liaisons
