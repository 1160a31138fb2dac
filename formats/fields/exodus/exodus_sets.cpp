#include "formats/fields/exodus/exodus_sets.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/late_library.hpp"
#include "base/text.hpp"
#include "formats/fields/common/mesh_formats.hpp"
#include "geometry/fields/tensors.hpp"

namespace oscar::formats {
namespace {

/// Adds a phrase such as "2 side sets (inlet, outlet)", unless there are no names.
void add_omission(std::vector<std::string>& omissions, const std::string& what,
                  std::vector<std::string> names) {
    constexpr std::size_t max_listed = 6;
    if (names.empty()) return;
    const std::size_t count = names.size();
    names.resize(std::min(count, max_listed));
    omissions.push_back(
        fmt::format("{} ({}{})", counted(count, what), joined(names), count > max_listed ? " and more" : ""));
}

std::vector<std::string> omissions_of_exodus(const NetcdfFile& file) {
    std::vector<std::string> omissions;
    for (const ExodusEntityKind* kind : {&exodus_side_sets, &exodus_node_sets}) {
        std::vector<std::string> without_results;
        std::size_t index = 0;
        for (const std::string& name : names_of_sets(file, *kind)) {
            if (!set_has_results(file, *kind, index++)) without_results.push_back(name);
        }
        add_omission(omissions, kind->title, std::move(without_results));
    }
    for (const auto& [kind, what] : {std::pair("glo", "global variable"),
                                     {"edge", "edge variable"},
                                     {"face", "face variable"},
                                     {"eset", "edge set variable"},
                                     {"fset", "face set variable"},
                                     {"elset", "element set variable"}})
        add_omission(omissions, what, file.names(fmt::format("name_{}_var", kind)));
    for (std::size_t block = file.dimension(exodus_blocks.count); block > 0; --block) {
        if (!file.has(fmt::format("attrib{}", block))) continue;
        omissions.emplace_back("the elements' attributes");
        break;
    }
    return omissions;
}

}  // namespace

std::vector<std::string> variables_of(const NetcdfFile& file, const ExodusEntityKind& kind) {
    return file.names(fmt::format("name_{}_var", kind.values));
}

std::string values_of_set(const ExodusEntityKind& kind, std::size_t variable, std::size_t set) {
    return fmt::format("vals_{}_var{}{}{}", kind.values, variable + 1, kind.prefix, set + 1);
}

bool set_has_results(const NetcdfFile& file, const ExodusEntityKind& kind, std::size_t set) {
    const std::size_t count = file.dimension(fmt::format("num_{}_var", kind.values));
    for (std::size_t variable = 0; variable < count; ++variable) {
        if (file.has(values_of_set(kind, variable, set))) return true;
    }
    return false;
}

std::vector<std::string> names_of_sets(const NetcdfFile& file, const ExodusEntityKind& kind) {
    if (file.dimension(kind.count) == 0) return {};
    const auto ids = file.read<std::int64_t>(fmt::format("{}_prop1", kind.prefix));
    std::vector<std::string> names = file.names(fmt::format("{}_names", kind.prefix));
    names.resize(ids.size());
    for (std::size_t i = 0; i < names.size(); ++i) {
        if (names[i].empty()) names[i] = fmt::format("{} {}", kind.title, ids[i]);
    }
    return names;
}

std::map<std::string, std::string> fields_of_exodus_variables(const std::string& path) {
    const NetcdfFile file(path);
    const std::size_t blocks = file.dimension(exodus_blocks.count);
    std::map<std::string, std::string> fields;
    for (const ExodusEntityKind* kind : {&exodus_nodes, &exodus_blocks}) {
        std::map<int, std::vector<std::string>> users;
        for (const geometry::CompositeField& field :
             geometry::composites_of(variables_of(file, *kind), file.dimension("num_dim") < 3)) {
            for (const int source : field.sources) users[source].push_back(field.name);
        }
        for (const auto& [source, names] : users) {
            if (source < 0 || names.size() > 1) continue;
            if (kind == &exodus_nodes) fields[fmt::format("vals_nod_var{}", source + 1)] = names[0];
            for (std::size_t block = 0;
                 kind == &exodus_blocks && block < blocks && file.has(fmt::format("connect{}", block + 1));
                 ++block)
                fields[values_of_set(*kind, source, block)] = names[0];
        }
    }
    return fields;
}
OSCAR_LATE_EXPORT(fields_of_exodus_variables);

void try_out_exodus(const std::string& path) {
    NetcdfFile::probe(path);
}
OSCAR_LATE_EXPORT(try_out_exodus);

ExodusContents contents_of_exodus(const std::string& path) {
    const NetcdfFile file(path);
    if (file.dimension("num_dim") == 0)
        throw Error("this is no Exodus file").in_file(path).hint("of HDF5 files, open the .xdmf beside one");
    ExodusContents contents;
    if (file.has("time_whole")) contents.times = file.read<double>("time_whole");
    // A solver that was stopped has made room for a step that it never wrote.
    contents.times.erase(std::ranges::find_if(contents.times, [](double time) { return std::isnan(time); }),
                         contents.times.end());
    if (const std::vector<std::string> omissions = omissions_of_exodus(file); !omissions.empty())
        contents.notes.push_back("these are not read: " + joined(omissions, "; "));
    for (const ExodusEntityKind* kind :
         {&exodus_nodes, &exodus_blocks, &exodus_side_sets, &exodus_node_sets}) {
        for (const geometry::CompositeField& field :
             geometry::composites_of(variables_of(file, *kind), file.dimension("num_dim") < 3)) {
            if (!field.missing.empty())
                contents.notes.push_back(
                    fmt::format("`{}` lacks {}, so its von Mises and principal values are NaN", field.name,
                                joined(field.missing)));
        }
    }
    return contents;
}
OSCAR_LATE_EXPORT(contents_of_exodus);

}  // namespace oscar::formats
