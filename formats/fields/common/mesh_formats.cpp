#include "formats/fields/common/mesh_formats.hpp"

#include <algorithm>
#include <filesystem>

namespace oscar::formats {

std::pair<std::string, std::string> split_context(const std::string& context) {
    const std::size_t space = context.find(' ');
    return {context.substr(0, space), space != std::string::npos ? context.substr(space + 1) : ""};
}

std::string resolve_relative_path(const std::string& referring_file, std::string name) {
    namespace fs = std::filesystem;
    std::replace(name.begin(), name.end(), '\\', '/');
    const fs::path folder = fs::path(referring_file).parent_path();
    std::error_code unknown;
    if ((name.starts_with('/') || name.find(":/") == 1) && !fs::exists(name, unknown)) {
        // Use the longest tail of the path that leads to a file from here.
        for (std::size_t at = name.find('/'); at != std::string::npos; at = name.find('/', at + 1)) {
            if (fs::is_regular_file(folder / name.substr(at + 1), unknown))
                return folder / name.substr(at + 1);
        }
    }
    return folder / name;
}

}  // namespace oscar::formats
