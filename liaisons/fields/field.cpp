#include <fmt/core.h>

#include "director/objects/class_builder.hpp"
#include "liaisons/data_modeler.hpp"
#include "liaisons/fields/pvd.hpp"
#include "parser/spelling.hpp"
#include "stage/production.hpp"

namespace oscar {
namespace {

class FieldLiaison final : public DataModeler {
public:
    static constexpr const char* class_name = "FIELD";

    void dress(Instance& instance, bool /*actor_has_color*/) const override {
        instance.geometry = placed();
        if (const std::optional<Word>& field = color_by()) add_colors(instance, *field);
        instance.geometry.operations.push_back({"smooth", {crease_angle()}});
    }
    Bounds extent() const override { return point_bounds(); }
    Inspection inspect() const override { return inspect_step("field"); }
    Starter starter() const override {
        Starter script{.name = "mesh", .up = "z"};
        const std::vector<FieldInfo>& fields = first_summary().field_infos;
        const auto varies = [&](const FieldInfo& field) {
            const Range range = field_named({field.name}, true).range;
            return range.high > range.low && field.kinds.empty();
        };
        if (const auto shown = std::find_if(fields.begin(), fields.end(), varies); shown != fields.end())
            script.settings = "color_by= " + quote(shown->name);
        script.remark_on_fields(field_names(), "`color_by=` and `warp_by=`");
        script.lines.emplace_back("ACTOR new: body modeler= mesh;");
        script.play(*this, time_unit());
        return script;
    }

    /// The bounds of the steps, widened by the largest warp each way.
    Bounds reach() const override {
        note_if_framed_by_start();
        const Summary& played = played_summary();
        const std::optional<Word>& name = warp_by();
        const std::optional<FieldInfo> warp =
            name ? played.field_named(warp_field(*name).name) : std::nullopt;
        if (!warp || warp->range.empty()) return played.bounds;
        if (warp->components.size() == 1) {
            return played.bounds.grown(std::abs(warp_scale()) * std::max(-warp->range.low, warp->range.high));
        }
        Bounds bounds = played.bounds;
        for (int axis = 0; axis < std::min<int>(static_cast<int>(warp->components.size()), 3); ++axis) {
            const Range& shift = warp->components[axis];
            bounds.low[axis] += std::min({shift.low * warp_scale(), shift.high * warp_scale(), 0.0});
            bounds.high[axis] += std::max({shift.low * warp_scale(), shift.high * warp_scale(), 0.0});
        }
        return bounds;
    }

    Slot<std::optional<Word>> warp_by;
    Slot<double> warp_scale{1};
    Slot<double> crease_angle{40};

private:
    const Format& format() const override { return pvd_format; }
    Recipe placed() const override {
        Recipe recipe = DataModeler::placed();
        if (const std::optional<Word>& name = warp_by()) {
            add_wanted_field(recipe, warp_field(*name).name);
            recipe.operations.push_back({"warp", {warp_scale()}, {name->text}});
        }
        return recipe;
    }

    FieldInfo warp_field(const Word& name) const {
        FieldInfo field = field_named(name);
        if (!field.on_cells && field.components.size() <= 3) return field;
        throw Error(
            fmt::format("cannot warp by \"{}\": it must be a number or a vector on each point", name.text))
            .at(name.place);
    }
};

}  // namespace

void declare_field(Director& director) {
    director.service<Production>().geometry.add_format(pvd_format);
    ClassBuilder<FieldLiaison>(director, "DATA_MODELER",
                               "A mesh and its fields over time, from a .pvd series or one VTK XML file.")
        .slot("warp_by", &FieldLiaison::warp_by,
              "A vector field that moves its points, or a scalar one that moves them along their normals.")
        .slot("warp_scale", &FieldLiaison::warp_scale, "How much the warp is exaggerated.")
        .slot("crease_angle", &FieldLiaison::crease_angle,
              "Faces that meet at less than this are shaded as one smooth surface.",
              {"degrees", Limits{0, 180}});
}

}  // namespace oscar
