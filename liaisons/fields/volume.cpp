#include "base/text.hpp"
#include "director/native/class_builder.hpp"
#include "director/native/idle_rules.hpp"
#include "geometry/store/operations.hpp"
#include "geometry/tracing/flow_operations.hpp"
#include "liaisons/fields/field.hpp"

namespace oscar::liaisons {

namespace {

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
            std::move(stops), thickness().value_or(std::min({sides.x, sides.y, sides.z}) / 5)};
    }

    std::vector<Instance> extra_instances(const Instance& main, bool actor_has_color) const override {
        return edges() != EdgeStyle::none || ghost() ? FieldModeler::extra_instances(main, actor_has_color)
                                                     : std::vector<Instance>();
    }

    std::optional<classes::ColorKey> color_key(bool /*actor_has_color*/) const override {
        return FieldModeler::color_key(false);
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

private:
    bool averages_cell_values() const override { return root_is_lattice(); }

    std::vector<Vec2> opacities(const ColorMap& map) const {
        std::vector<std::vector<double>> stops = opacity_map();
        if (stops.empty() && inherited(&DataModeler::color_scale) == ColorScale::symmetric)
            stops = {{0.9}, {0.35}, {0}, {0.35}, {0.9}};
        if (stops.empty()) stops = {{0}, {0.08}, {0.3}, {0.6}, {0.9}};
        std::vector<Vec2> points;
        for (const std::vector<double>& stop : stops) {
            const double fraction =
                static_cast<double>(points.size()) / std::max(static_cast<double>(stops.size()) - 1, 1.0);
            const auto [low, high] = map.range;
            const double spread =
                map.is_logarithmic ? low * std::pow(high / low, fraction) : std::lerp(low, high, fraction);
            points.emplace_back(stop.size() == 2 ? stop[0] : spread, stop.back());
        }
        return points;
    }
};

}  // namespace

void declare_volume(Director& director) {
    ClassBuilder<Volume>(director, "FIELD",
                         "The inside of a solid mesh as a coloured haze. It shows its `color_by`.")
        .slot("opacity_map", &Volume::opacity_map, &Volume::opacity_map, &Volume::set_opacity_map,
              "Opacities spread over the colour range, or pairs (value, opacity). Unless set, they rise with "
              "the value.")
        .slot("thickness", &Volume::thickness,
              "That of a layer which has those opacities. With nil, a fifth of the mesh's shortest side.",
              {.limits = positive})
        .slot("resolution", &Volume::resolution,
              "A mesh that is no even grid is sampled at so many points along its longest side.",
              {.limits = Limits{2, 1024}});
    const auto has_creases = [](Volume& one) { return one.edges() == EdgeStyle::feature || one.ghost(); };
    IdleRules<Volume>(director)
        .only_if(
            {"surface"}, [](Volume& one) { return one.edges() != EdgeStyle::none; }, "it has no surface")
        .only_if({"crease_angle"}, has_creases, "it has no surface");
}

}  // namespace oscar::liaisons
