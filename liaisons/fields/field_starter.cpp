#include <fmt/core.h>

#include "base/round_numbers.hpp"
#include "base/text.hpp"
#include "formats/steps/data_source.hpp"
#include "liaisons/fields/field.hpp"
#include "parser/lexical.hpp"

namespace oscar::liaisons {
namespace {

/// What the fields of a run seem to be, by their names and shapes.
struct FieldRoles {
    explicit FieldRoles(const std::vector<FieldInfo>& fields) {
        const auto first = [&](const auto& matches) -> const FieldInfo* {
            const auto found = std::find_if(fields.begin(), fields.end(), [&](const FieldInfo& field) {
                const bool varies = field.range.high > field.range.low && field.categories.empty();
                return varies && matches(lower_case(field.name), field.components.size());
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
        const auto scalar_of = [&](const char* part) {
            return first(
                [&](const std::string& name, std::size_t width) { return width == 1 && has(name, part); });
        };
        const FieldInfo* mises = scalar_of("mises") != nullptr ? scalar_of("mises") : scalar_of("stress");
        displacement = first([&](const std::string& name, std::size_t width) {
            // Abaqus calls it U, which is OpenFOAM's name for velocity.
            const bool is_structural =
                mises != nullptr ||
                std::ranges::any_of(fields,
                                    [](const FieldInfo& field) {
                                        return field.name == "S" && field.components.size() > 3;
                                    }) ||
                stress != nullptr;
            // These say how OpenFOAM has moved its mesh.
            if (name == "pointdisplacement" || name == "celldisplacement") return false;
            return (width == 2 || width == 3) &&
                   (name.starts_with("disp") || has(name, "displacement") || (name == "u" && is_structural));
        });
        velocity = first([&](const std::string& name, std::size_t width) {
            return (width == 2 || width == 3) && displacement == nullptr &&
                   (name == "u" || name.starts_with("vel"));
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

/// Some solvers move the points themselves, and VTK's reader of Exodus does so unless it is told not to.
bool may_be_deformed(formats::DataSource& data, const Summary& ends, const std::string& displacement) {
    if (data.format_name().starts_with("CalculiX")) return false;
    const std::size_t begin = data.first_nonempty_step();
    const std::size_t last = data.step_count() - 1;
    if (begin == last) {
        const bool is_from_exodus = ends.find_field("ObjectId") != nullptr ||
                                    ends.find_field("PedigreeNodeId") != nullptr ||
                                    ends.find_field("object_id") != nullptr;
        return is_from_exodus && lower_case(displacement).starts_with("dis");
    }
    const CellMesh first = data.read_step(begin, std::vector<std::string>()).as<CellMesh>();
    // The bounds alone would miss a body that moves inside others, and the last step a whole cycle.
    return std::ranges::any_of(std::array{last, (begin + last) / 2}, [&](std::size_t step) {
        const CellMesh later = data.read_step(step, std::vector<std::string>()).as<CellMesh>();
        const bool has_same_bounds =
            later.bounds().low == first.bounds().low && later.bounds().high == first.bounds().high;
        return !has_same_bounds || (later.cells == first.cells && !same_items(later.points, first.points));
    });
}

void show_modes(Starter& script, const std::string& shape, std::size_t count, const std::string& unit) {
    constexpr std::size_t max_modes = 6;
    script.comments.emplace_back(
        "A mode has no size of its own, so each is scaled to the mesh, and coloured from 0 to its largest.");
    script.settings = fmt::format(
        "warp_by= {0} warp_share= 0.08 ghost= true color_by= {0} color_range~ (0, [mesh maximum: {0}])",
        quote(shape));
    script.lines.emplace_back(unit == "mode" ? "LABEL new: mode text~ format(\"mode {}\", mesh.step + 1);"
                                             : "LABEL new: mode text~ format(\"mode {}: {:.4g} " + unit +
                                                   "\", mesh.step + 1, round(mesh.time, 6));");
    script.lines.push_back(
        fmt::format("SEQUENCE new: modes cues= map(range({}), |i| [SWING new! target= mesh step= i cycles= 2 "
                    "duration= 2]);",
                    std::min(count, max_modes)));
    script.lines.emplace_back("LEGEND new: key;");
    script.cues.emplace_back("modes");
}

}  // namespace

Starter FieldModeler::starter() const {
    constexpr std::uint64_t max_cells_with_edges = 3000;
    const Summary first = data().summary(data().first_nonempty_step(), data().first_nonempty_step());
    Summary ends = first;
    const std::size_t last = known_times().size() - 1;
    ends.add(data().summary(last, last));
    const FieldRoles roles(ends.field_infos);
    const Vec3 size = first.bounds.high - first.bounds.low;
    const bool is_solid = first.dimensions >= 8;
    // A plate that bends is not seen face on.
    const auto component_span = [](const FieldInfo* vector, std::size_t axis) {
        return vector != nullptr && axis < vector->components.size()
                   ? vector->components[axis].high - vector->components[axis].low
                   : 0;
    };
    const bool is_flat =
        !(component_span(roles.displacement, 2) >
          0.1 * (component_span(roles.displacement, 0) + component_span(roles.displacement, 1))) &&
        size.z <= (is_solid && roles.velocity != nullptr ? 0.15 : 1e-6) * std::min(size.x, size.y);

    Starter script{.name = "mesh", .up = is_flat ? "" : "z"};
    script.add_field_list_comment(field_names(), "`color_by=` and `warp_by=`");
    if (data().format_name().ends_with("modes") && roles.displacement != nullptr) {
        script.lines.emplace_back("ACTOR new: body modeler= mesh;");
        show_modes(script, roles.displacement->name, last + 1, time_unit());
        return script;
    }
    std::vector<std::string> settings;

    if (!roles.color.empty()) settings.push_back("color_by= " + quote(roles.color));
    if (roles.displacement != nullptr && may_be_deformed(data(), ends, roles.displacement->name)) {
        script.comments.push_back(
            fmt::format("The points seem to hold {0} already, so it is not added twice. If they do not, set "
                        "`warp_by= {0}`.",
                        quote(roles.displacement->name)));
    } else if (roles.displacement != nullptr) {
        const double largest = measure_quantity({roles.displacement->name}, false).range.high;
        const double visible_scale = floor_to_nice_number(0.25 * first.bounds.radius() / largest);
        const double scale = visible_scale >= 5 ? visible_scale : 1;
        settings.push_back(fmt::format("warp_by= {} warp_scale= {}", quote(roles.displacement->name), scale));
    }

    const bool looks_inside = is_solid && roles.displacement == nullptr && roles.stress == nullptr &&
                              !roles.color.empty() && (roles.velocity != nullptr || mesh()->cells->is_grid());
    if (looks_inside) {
        // The plane that holds most of the flow is the one that it crosses least.
        const bool is_along_z = is_flat || size.z < size.y / 2 ||
                                component_span(roles.velocity, 2) < component_span(roles.velocity, 1) / 2;
        if (is_along_z && size.z >= size.y / 2) script.up.clear();
        script.lines.emplace_back(
            "-- The outside would hide the rest, so it is a frame round a slice. CUTAWAY and ISOSURFACE work "
            "alike.");
        if (!is_flat)
            script.lines.emplace_back("ACTOR new: outline modeler= [FIELD new! of= mesh surface= false];");
        script.lines.push_back(
            fmt::format("SLICE new: middle of= mesh normal= \"{}\";", is_along_z ? "z" : "y"));
    } else if (first.in_file.cells <= max_cells_with_edges && roles.velocity == nullptr) {
        settings.emplace_back("edges= \"all\"");
    }
    const char* shown = looks_inside ? "middle" : "mesh";
    script.lines.push_back(fmt::format("ACTOR new: body modeler= {};", shown));
    if (roles.velocity != nullptr && (looks_inside || is_flat)) {
        script.lines.push_back(fmt::format("ACTOR new: flow modeler= [STREAMLINES new! of= {} field= {}]{};",
                                           is_flat ? shown : "mesh", quote(roles.velocity->name),
                                           is_flat ? " color= \"white\"" : " color= \"#aab3c2\""));
    }
    if (is_flat) script.lines.emplace_back("CAMERA new: eye position= (0, 0, 1) frame: body;");
    script.settings = joined(settings, " ");
    if (!roles.color.empty()) script.lines.emplace_back("LEGEND new: key;");
    if (!script.play(*this, time_unit()) && !is_flat) script.add_orbit();
    return script;
}

}  // namespace oscar::liaisons
