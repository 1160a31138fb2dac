#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "formats/fields/common/mesh_formats.hpp"
#include "formats/fields/foam/foam_field.hpp"

namespace oscar::formats {
namespace {

/// The fields that have been read of one step.
struct FoamStepMemo {
    mutable Memo memo;

    static std::size_t bytes() { return sizeof(FoamStepMemo); }
};

ShownPatches requested_patches(const FoamBoundary& boundary, const geometry::WantedFields& wanted) {
    const std::set<std::string> names =
        wanted ? std::set(wanted->begin(), wanted->end()) : std::set<std::string>();
    ShownPatches shown;
    for (const FoamBoundary::Patch& patch : boundary.patches)
        shown.push_back(names.contains(part_request(patch.name)) ? 1 : 0);
    return shown;
}

/// Gives fields with no values.
std::shared_ptr<const FoamField> list_foam_field(const FoamStepFiles& files, const std::string& name,
                                                 const FoamTopology& topology, const ShownPatches& shown) {
    FoamFieldEntries entries = open_foam_field(files, name, topology, shown, true);
    FoamField listed{.omissions = std::move(entries.omissions)};
    for (const bool on_cells : {false, true}) {
        if (entries.kind.width > 0 && (!on_cells || entries.kind.on_cells))
            listed.fields.push_back(
                {{.name = name, .on_cells = on_cells, .components = std::vector<Range>(entries.kind.width)}});
    }
    return std::make_shared<const FoamField>(std::move(listed));
}

/// Joins the first few omissions into one message, and counts the rest.
std::string summarize_omissions(std::vector<FoamOmission> omissions) {
    constexpr std::size_t max_listed = 8;
    std::ranges::stable_sort(omissions, {}, &FoamOmission::first);
    std::vector<std::string> texts;
    for (std::size_t i = 0; i < std::min(omissions.size(), max_listed); ++i)
        texts.push_back(omissions[i].second);
    if (omissions.size() > max_listed)
        texts.push_back(fmt::format("and {} more of the kind", omissions.size() - max_listed));
    return joined(texts, "; ");
}

}  // namespace

CellMesh read_foam(const Extent& extent, std::string_view /*bytes*/, const geometry::WantedFields& wanted) {
    // A frame between steps needs two.
    constexpr std::size_t steps_held = 2;
    const std::shared_ptr<Memo> memo = extent.memo ? extent.memo : std::make_shared<Memo>();
    const FoamStepFiles files(extent);
    const auto mesh = FoamMesh::of(files, *memo);
    const auto shown = mesh->with_patches(requested_patches(mesh->topology().boundary, wanted));
    const auto step =
        memo->cache("foam steps", steps_held).get(files.paths_hash, [] { return FoamStepMemo(); });

    std::vector<std::string> names;
    for (const auto& [name, own] : files.fields) {
        if (extent.lists_unread_fields || is_wanted(wanted, name)) names.push_back(name);
    }
    std::vector<std::shared_ptr<const FoamField>> found(names.size());
    for_each_index(names.size(), [&](std::size_t i) {
        found[i] = is_wanted(wanted, names[i])
                       ? read_foam_field(files, names[i], *mesh, *shown, step->memo)
                       : list_foam_field(files, names[i], mesh->topology(), shown->patches);
    });

    CellMesh whole = shown->mesh;
    std::vector<FoamOmission> omissions;
    for (std::size_t i = 0; i < names.size(); ++i) {
        for (const Field& field : found[i]->fields) {
            if (is_wanted(wanted, names[i])) {
                whole.fields.insert(whole.fields.end() - 1, field);
            } else {
                whole.unread_fields.push_back(field.info);
            }
        }
        omissions.insert(omissions.end(), found[i]->omissions.begin(), found[i]->omissions.end());
    }
    std::ranges::stable_sort(whole.unread_fields, {}, &FieldInfo::on_cells);
    whole.left_out = summarize_omissions(std::move(omissions));
    return whole;
}

}  // namespace oscar::formats
