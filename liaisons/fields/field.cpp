#include <fmt/core.h>

#include "director/objects/class_builder.hpp"
#include "liaisons/data_modeler.hpp"
#include "liaisons/fields/pvd.hpp"
#include "stage/production.hpp"

namespace oscar {
namespace {

class FieldLiaison final : public DataModeler {
public:
    static constexpr const char* class_name = "FIELD";

    /// The bounds of the steps, widened by the largest warp each way.
    Bounds reach() const override {
        const Summary& played = played_summary();
        const std::optional<Word>& name = warp_by();
        const FieldInfo* warp = name ? played.find_field(warp_field(*name).name) : nullptr;
        if (warp == nullptr || warp->range.empty()) return played.bounds;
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
    Operation finish() const override { return {"smooth", {crease_angle()}}; }

    std::vector<Operation> deformations() const override {
        const std::optional<Word>& name = warp_by();
        if (!name) return {};
        return {{"warp", {warp_scale()}, {warp_field(*name).name}}};
    }

    const FieldInfo& warp_field(const Word& name) const {
        const FieldInfo& field = field_named(name);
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
