#include "formats/fields/foam/foam_files.hpp"

#include "base/archive.hpp"
#include "base/text.hpp"
#include "formats/fields/foam/foam_case.hpp"

namespace oscar::formats {

FoamStepFiles::FoamStepFiles(const Extent& extent)
    : case_path(extent.path), is_initial(extent.context == "0") {
    std::vector<FoamRole> roles;
    std::map<std::pair<std::string, std::string>, std::size_t> indices;
    for (const Companion& file : extent.companions) {
        const FoamRole& role = roles.emplace_back(from_bytes<FoamRole>(file.role));
        if (role.kind == FoamRole::Kind::mesh) indices.try_emplace({role.region, role.folder});
    }
    for (auto& [names, index] : indices) {
        if (regions.empty() || regions.back() != names.first) regions.push_back(names.first);
        index = folders.size();
        folders.push_back({regions.size() - 1, names.second});
    }
    for (std::size_t i = 0; i < roles.size(); ++i) {
        const Companion& file = extent.companions[i];
        const FoamRole& role = roles[i];
        const auto add_to = [&](Digest& hash) { hash = hash_of(hash, file.hash, file.role); };
        paths_hash = hash_of(paths_hash, file.path);
        if (role.kind == FoamRole::Kind::mesh) {
            folders[indices.at({role.region, role.folder})].mesh_paths[role.name] = file.path;
            add_to(role.name == "points" ? points_hash : topology_hash);
            continue;
        }
        FoamFieldFiles& field = fields[file.field];
        add_to(field.hash);
        if (role.kind == FoamRole::Kind::included) field.included.insert(file.path);
        if (role.kind == FoamRole::Kind::field)
            field.paths[indices.at({role.region, role.folder})] = file.path;
    }
}

std::string FoamStepFiles::qualified_name(std::size_t region, const std::string& name) const {
    return regions[region].empty() ? as_utf8(name) : as_utf8(regions[region]) + '/' + as_utf8(name);
}

FoamIncludes FoamStepFiles::includes_of(const FoamFieldFiles& field) const {
    return [this, &field](const std::string& including, const std::string& name) {
        const std::string path = included_by_foam(folder_of_foam_case(case_path), including, name);
        return field.included.contains(path) ? path : "";
    };
}

}  // namespace oscar::formats
