#include "formats/fields/foam/foam_case.hpp"

#include <algorithm>

#include "formats/fields/foam/foam_tokenizer.hpp"

namespace oscar::formats {

namespace fs = std::filesystem;

std::string file_of_foam_case(const fs::path& folder) {
    std::error_code unknown;
    if (fs::exists(folder / "system/controlDict", unknown)) return folder / "system/controlDict";
    if (!fs::is_directory(folder.empty() ? "." : folder, unknown)) return "";
    std::vector<fs::path> bases{folder};
    for (const fs::path& path : sorted_entries_of(folder)) {
        if (path.filename().string().starts_with("processor")) bases.push_back(path);
    }
    for (const fs::path& base : bases) {
        std::vector<fs::path> regions = sorted_entries_of(base / "constant");
        regions.insert(regions.begin(), base / "constant");
        for (const fs::path& region : regions) {
            for (const char* name : {"polyMesh/boundary", "polyMesh/boundary.gz"}) {
                if (fs::exists(region / name, unknown)) return region / name;
            }
        }
    }
    return "";
}

bool stands_for_foam_case(const fs::path& file) {
    return file.filename() == "controlDict" ||
           (file.stem() == "boundary" && file.parent_path().filename() == "polyMesh");
}

fs::path folder_of_foam_case(const std::string& path) {
    const auto above = [](const fs::path& folder) { return (folder / "..").lexically_normal(); };
    const auto name_of = [](const fs::path& folder) { return folder.parent_path().filename().string(); };
    fs::path folder = above(fs::path(path).parent_path());
    if (fs::path(path).filename() == "controlDict") return folder;
    if (name_of(folder) != "constant") folder = above(folder);
    folder = above(folder);
    return name_of(folder).starts_with("processor") ? above(folder) : folder;
}

std::vector<fs::path> sorted_entries_of(const fs::path& folder) {
    std::error_code missing;
    std::vector<fs::path> paths(fs::directory_iterator(folder.empty() ? "." : folder, missing), {});
    for (fs::path& path : paths) path = folder / path.filename();
    std::sort(paths.begin(), paths.end());
    return paths;
}

std::string included_by_foam(const fs::path& root, const std::string& including, std::string name) {
    for (const auto& [mark, folder] : {std::pair<std::string, const char*>("$FOAM_CASE/", "."),
                                       {"${FOAM_CASE}/", "."},
                                       {"<case>/", "."},
                                       {"<constant>/", "constant"},
                                       {"<system>/", "system"}}) {
        if (name.starts_with(mark)) return (root / folder / name.erase(0, mark.size())).lexically_normal();
    }
    return (fs::path(including).parent_path() / name).lexically_normal();
}

FoamClass foam_class_named(std::string_view name) {
    const bool on_cells = name.starts_with("vol");
    const std::size_t end = name.find("Field");
    if ((!on_cells && !name.starts_with("point")) || end == std::string_view::npos) return {};
    return {width_of_foam_type(name.substr(0, end).substr(on_cells ? 3 : 5)), on_cells};
}

}  // namespace oscar::formats
