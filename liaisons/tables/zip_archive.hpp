#pragma once

#include <string>
#include <vector>

namespace oscar {

struct ZipMember {
    std::string name;
    std::string bytes;
};

/// In the late library `zip`. `path` is for errors.
std::vector<ZipMember> unzip(const std::string& bytes, const std::string& path);

}  // namespace oscar
