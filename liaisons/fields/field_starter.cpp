#include <fmt/core.h>

#include "base/text.hpp"
#include "liaisons/fields/field.hpp"
#include "parser/spelling.hpp"
#include "stage/geometry/mesh.hpp"

namespace oscar {
namespace {

/// What the fields of a run seem to be, by their names and shapes.
struct Roles {
    explicit Roles(const std::vector<FieldInfo>& fields) {
        const auto first = [&](const auto& fits) -> const FieldInfo* {
            const auto found = std::find_if(fields.begin(), fields.end(), [&](const FieldInfo& field) {
                const bool varies = field.range.high > field.range.low && field.kinds.empty();
                return varies && fits(lower_case(field.name), field.components.size());
            });
            return found != fields.end() ? &*found : nullptr;
        };
        const auto has = [](const std::string& name, const char* part) {
            return name.find(part) != std::string::npos;
        };
        stress = first([&](const std::string& name, std::size_t width) {
            return (width == 4 || width == 6 || width == 9) &&
                   (has(name, "stress") || name == "s" || name.starts_with("sig"));
        });
        displacement = first([&](const std::string& name, std::size_t width) {
            return (width == 2 || width == 3) && (name.starts_with("disp") || has(name, "displacement") ||
                                                  (name == "u" && stress != nullptr));
        });
        velocity = first([&](const std::string& name, std::size_t width) {
            return (width == 2 || width == 3) && displacement == nullptr &&
                   (name == "u" || name.starts_with("vel"));
        });
        const FieldInfo* mises = first([&](const std::string& name, std::size_t width) {
            return width == 1 && (has(name, "mises") || has(name, "stress"));
        });
        const auto is_result = [&](const std::string& name) {
            return !name.ends_with("id") && !name.ends_with("ids") && !has(name, "normal") && name != "error";
        };
        const FieldInfo* other = first([&](const std::string& name, std::size_t) { return is_result(name); });
        // A warp shows the displacement already.
        const FieldInfo* scalar = displacement != nullptr
                                      ? first([&](const std::string& name, std::size_t width) {
                                            return width == 1 && is_result(name);
                                        })
                                      : nullptr;
        for (const FieldInfo* field : {other, displacement, scalar, velocity, mises, stress}) {
            if (field != nullptr) color = field->name + (field == stress ? ".mises" : "");
        }
    }

    const FieldInfo* stress;
    const FieldInfo* displacement;
    const FieldInfo* velocity;
    std::string color;
};

/// 1, 2 or 5 times a power of ten, and no more than it.
double rounded_down(double number) {
    const double power = std::pow(10, std::floor(std::log10(number)));
    return power * (number >= 5 * power ? 5 : (number >= 2 * power ? 2 : 1));
}

void show_modes(Starter& script, const std::string& shape, std::size_t count) {
    constexpr std::size_t most = 6;
    script.remarks.emplace_back(
        "A mode has no size of its own, so each is scaled to the mesh, and coloured from 0 to its largest.");
    script.settings = fmt::format(
        "warp_by= {0} warp_share= 0.08 ghost= true color_by= {0} color_range~ (0, [mesh maximum: {0}])",
        quote(shape));
    script.lines.emplace_back(
        "LABEL new: mode text~ format(\"mode {}: {:.4g} Hz\", mesh.step + 1, mesh.time);");
    script.lines.push_back(
        fmt::format("SEQUENCE new: modes cues= map(range({}), |i| [SWING new! target= mesh step= i cycles= 2 "
                    "duration= 2]);",
                    std::min(count, most)));
    script.cues.emplace_back("modes");
}

}  // namespace

Starter FieldModeler::starter() const {
    constexpr std::uint64_t most_cells_with_edges = 3000;
    const Summary first = first_summary();
    Summary ends = first;
    const std::size_t last = known_times().size() - 1;
    ends.add(data().summary(last, last));
    const Roles roles(ends.field_infos);
    const Vec3 size = first.bounds.high - first.bounds.low;
    const bool is_solid = first.dimensions >= 8;
    const bool is_flat =
        size.z <= (is_solid && roles.velocity != nullptr ? 0.15 : 1e-6) * std::min(size.x, size.y);

    Starter script{.name = "mesh", .up = is_flat ? "" : "z"};
    script.remark_on_fields(field_names(), "`color_by=` and `warp_by=`");
    if (time_unit() == "Hz" && roles.displacement != nullptr) {
        script.lines.emplace_back("ACTOR new: body modeler= mesh;");
        show_modes(script, roles.displacement->name, last + 1);
        return script;
    }
    std::vector<std::string> settings;
    std::string caption = roles.color;
    if (!roles.color.empty()) settings.push_back("color_by= " + quote(roles.color));
    // Some solvers move the points themselves.
    if (roles.displacement != nullptr && ends.bounds.low == first.bounds.low &&
        ends.bounds.high == first.bounds.high) {
        const double largest = measured({roles.displacement->name}, false).range.high;
        const double plain_to_see = rounded_down(0.25 * first.bounds.radius() / largest);
        const double scale = plain_to_see >= 5 ? plain_to_see : 1;
        settings.push_back(fmt::format("warp_by= {} warp_scale= {}", quote(roles.displacement->name), scale));
        if (scale > 1) caption += fmt::format("; deformation drawn {} times as large", scale);
    }

    const bool looks_inside = is_solid && roles.displacement == nullptr && roles.stress == nullptr &&
                              !roles.color.empty() && (roles.velocity != nullptr || mesh()->mesh->is_grid());
    if (looks_inside) {
        const bool is_along_z = is_flat || size.z < size.y / 2;
        script.lines.emplace_back(
            "-- The outside would hide the rest, so it is a frame round a slice. CUTAWAY and ISOSURFACE work "
            "alike.");
        if (!is_flat)
            script.lines.emplace_back("ACTOR new: outline modeler= [FIELD new! of= mesh surface= false];");
        script.lines.push_back(
            fmt::format("SLICE new: middle of= mesh normal= \"{}\";", is_along_z ? "z" : "y"));
    } else if (first.in_file.cells <= most_cells_with_edges && roles.velocity == nullptr) {
        settings.emplace_back("edges= \"all\"");
    }
    const char* shown = looks_inside ? "middle" : "mesh";
    script.lines.push_back(fmt::format("ACTOR new: body modeler= {};", shown));
    if (roles.velocity != nullptr && (looks_inside || is_flat)) {
        script.lines.push_back(fmt::format("ACTOR new: flow modeler= [STREAMLINES new! of= {} field= {}]{};",
                                           is_flat ? shown : "mesh", quote(roles.velocity->name),
                                           is_flat ? " color= \"white\"" : ""));
    }
    if (is_flat) script.lines.emplace_back("CAMERA new: eye position= (0, 0, 1) frame: body;");
    script.settings = joined(settings, " ");
    if (!roles.color.empty()) {
        script.lines.push_back(fmt::format(
            "LABEL new: key corner= \"bottom_left\" height= 0.032\n    text= format(\"{{}} from {{:.3g}} "
            "(dark) to {{:.3g}} (yellow){{}}\", {}, mesh.color_range[0], mesh.color_range[1], {});",
            quote(roles.color), quote(caption.substr(roles.color.size()))));
    }
    if (!script.play(*this, time_unit()) && !is_flat) script.turn_all_round();
    return script;
}

}  // namespace oscar
