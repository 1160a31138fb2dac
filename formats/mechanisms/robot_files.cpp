#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "base/file.hpp"
#include "base/text.hpp"
#include "formats/mechanisms/mechanism.hpp"

namespace oscar::formats {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> folders_in(const char* variable) {
    std::vector<fs::path> folders;
    const char* value = std::getenv(variable);
    const std::string all = std::string(value != nullptr ? value : "") + ":";
    for (std::size_t at = 0; at < all.size(); at = all.find(':', at) + 1) {
        if (all[at] != ':') folders.emplace_back(all.substr(at, all.find(':', at) - at));
    }
    return folders;
}

/// A package's name is in its manifest, whatever its folder is called.
bool is_package(const fs::path& folder, const std::string& package) {
    std::error_code ignored;
    if (!fs::is_regular_file(folder / "package.xml", ignored)) return folder.filename() == package;
    return read_file(folder / "package.xml").find("<name>" + package + "</name>") != std::string::npos ||
           folder.filename() == package;
}

/// As ROS searches a workspace: downwards, but not into packages.
void add_packages_below(const fs::path& folder, const std::string& package, int depth,
                        std::vector<fs::path>& found) {
    std::error_code ignored;
    if (is_package(folder, package)) found.push_back(folder);
    if (depth == 0 || fs::exists(folder / "package.xml", ignored)) return;
    std::vector<fs::path> children;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
        if (entry.is_directory(ignored) && !entry.path().filename().string().starts_with('.'))
            children.push_back(entry);
    }
    std::ranges::sort(children);
    for (const fs::path& child : children) add_packages_below(child, package, depth - 1, found);
}

std::vector<fs::path> package_directories(const std::string& package, const fs::path& folder) {
    std::vector<fs::path> directories;
    for (fs::path ancestor = fs::weakly_canonical(fs::absolute(folder / ".")); ancestor.has_relative_path();
         ancestor = ancestor.parent_path()) {
        if (!ancestor.has_filename()) continue;
        directories.push_back(is_package(ancestor, package) ? ancestor : ancestor / package);
    }
    for (const char* variable : {"ROS_PACKAGE_PATH", "GZ_SIM_RESOURCE_PATH", "GAZEBO_MODEL_PATH"}) {
        for (const fs::path& root : folders_in(variable)) {
            directories.push_back(root / package);
            add_packages_below(root, package, 4, directories);
        }
    }
    for (const char* variable : {"AMENT_PREFIX_PATH", "COLCON_PREFIX_PATH", "CMAKE_PREFIX_PATH"}) {
        for (const fs::path& prefix : folders_in(variable))
            directories.insert(directories.end(),
                               {prefix / "share" / package, prefix / package / "share" / package});
    }
    // A package that was downloaded by itself, under another name.
    directories.insert(directories.end(), {folder, folder / ".."});
    return directories;
}

}  // namespace

std::optional<std::string> find_robot_file(const std::string& name, const std::string& urdf,
                                           std::vector<std::string>& searched) {
    const fs::path folder = fs::path(urdf).parent_path();
    std::string rest(trimmed(name));
    std::ranges::replace(rest, '\\', '/');
    if (rest.starts_with("file://")) rest.erase(0, 7);
    std::vector<fs::path> directories{folder, folder / ".."};
    for (const std::string_view scheme : {"package://", "model://", "$(find "}) {
        if (!rest.starts_with(scheme)) continue;
        const std::size_t end = std::min(rest.find_first_of("/)", scheme.size()), rest.size());
        directories = package_directories(rest.substr(scheme.size(), end - scheme.size()), folder);
        rest.erase(0, rest.find_first_not_of("/)", end));
    }
    for (const fs::path& directory : directories) {
        const fs::path path = directory / rest;

        if (std::string match = find_file_ignoring_case(path); !match.empty()) return match;
        if (std::ranges::count(searched, path.lexically_normal().string()) == 0)
            searched.push_back(path.lexically_normal());
    }
    return fs::is_symlink(urdf) ? find_robot_file(name, fs::canonical(urdf), searched) : std::nullopt;
}

bool is_urdf_file(const DataFile& file) {
    const std::string start = file.read_some(0, 16384);
    return trimmed(start).starts_with('<') &&
           std::ranges::any_of(std::string_view(" \t\r\n>/"), [&](char after) {
               return start.find(std::string("<robot") + after) != std::string::npos;
           });
}

}  // namespace oscar::formats
