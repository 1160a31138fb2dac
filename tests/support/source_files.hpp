#pragma once

// For tests that read OSCAR's own sources and docs.

#include <filesystem>
#include <string>
#include <vector>

#include "tests/support/workspace.hpp"

namespace oscar::test {

/// The full paths of the files at any depth of one of the project's folders.
inline std::vector<std::string> files_in(const std::string& folder, const std::string& extension) {
    std::vector<std::string> paths;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(source_path(folder))) {
        if (entry.path().extension() == extension) paths.push_back(entry.path());
    }
    return paths;
}

/// What follows each `opener`, up to the next `closer`.
inline std::vector<std::string> between(const std::string& text, const std::string& opener,
                                        const std::string& closer) {
    std::vector<std::string> found;
    for (std::size_t at = text.find(opener); at != std::string::npos; at = text.find(opener, at + 1)) {
        const std::size_t begin = at + opener.size();
        found.push_back(text.substr(begin, text.find(closer, begin) - begin));
    }
    return found;
}

}  // namespace oscar::test
