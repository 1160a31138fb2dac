#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "base/file.hpp"
#include "base/text.hpp"
#include "formats/mechanisms/mechanism.hpp"

namespace oscar {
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
    std::vector<fs::path> below;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
        if (entry.is_directory(ignored) && !entry.path().filename().string().starts_with('.'))
            below.push_back(entry);
    }
    std::ranges::sort(below);
    for (const fs::path& one : below) add_packages_below(one, package, depth - 1, found);
}

std::vector<fs::path> homes_of(const std::string& package, const fs::path& folder) {
    std::vector<fs::path> homes;
    for (fs::path above = fs::weakly_canonical(fs::absolute(folder / ".")); above.has_relative_path();
         above = above.parent_path()) {
        if (!above.has_filename()) continue;
        homes.push_back(is_package(above, package) ? above : above / package);
    }
    for (const char* variable : {"ROS_PACKAGE_PATH", "GZ_SIM_RESOURCE_PATH", "GAZEBO_MODEL_PATH"}) {
        for (const fs::path& root : folders_in(variable)) {
            homes.push_back(root / package);
            add_packages_below(root, package, 4, homes);
        }
    }
    for (const char* variable : {"AMENT_PREFIX_PATH", "COLCON_PREFIX_PATH", "CMAKE_PREFIX_PATH"}) {
        for (const fs::path& prefix : folders_in(variable))
            homes.insert(homes.end(), {prefix / "share" / package, prefix / package / "share" / package});
    }
    // A package that was downloaded by itself, under another name.
    homes.insert(homes.end(), {folder, folder / ".."});
    return homes;
}

}  // namespace

std::optional<std::string> find_robot_file(const std::string& name, const std::string& urdf,
                                           std::vector<std::string>& searched) {
    const fs::path folder = fs::path(urdf).parent_path();
    std::string rest(trimmed(name));
    std::ranges::replace(rest, '\\', '/');
    if (rest.starts_with("file://")) rest.erase(0, 7);
    std::vector<fs::path> homes{folder, folder / ".."};
    for (const std::string_view scheme : {"package://", "model://", "$(find "}) {
        if (!rest.starts_with(scheme)) continue;
        const std::size_t end = std::min(rest.find_first_of("/)", scheme.size()), rest.size());
        homes = homes_of(rest.substr(scheme.size(), end - scheme.size()), folder);
        rest.erase(0, rest.find_first_not_of("/)", end));
    }
    for (const fs::path& home : homes) {
        const fs::path path = home / rest;

        if (std::string twin = in_any_case(path); !twin.empty()) return twin;
        if (std::ranges::count(searched, path.lexically_normal().string()) == 0)
            searched.push_back(path.lexically_normal());
    }
    return fs::is_symlink(urdf) ? find_robot_file(name, fs::canonical(urdf), searched) : std::nullopt;
}

bool holds_robot(const DataFile& file) {
    const std::string start = file.read_some(0, 16384);
    return trimmed(start).starts_with('<') &&
           std::ranges::any_of(std::string_view(" \t\r\n>/"), [&](char after) {
               return start.find(std::string("<robot") + after) != std::string::npos;
           });
}

}  // namespace oscar
