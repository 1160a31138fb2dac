#include "base/linux/memory_limit.hpp"

#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>

namespace oscar::inline base {

std::uint64_t memory_limit(const std::string& root) {
    namespace fs = std::filesystem;
    auto limit = static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
    std::ifstream groups(fs::path(root) / "proc/self/cgroup");
    // A line is `number:controllers:path`. Version 2 of cgroups names no controllers.
    std::string number;
    std::string controllers;
    for (std::string path; std::getline(groups, number, ':') && std::getline(groups, controllers, ':') &&
                           std::getline(groups, path);) {
        if (!controllers.empty() && controllers != "memory") continue;
        const char* name = controllers.empty() ? "memory.max" : "memory.limit_in_bytes";
        for (fs::path group = fs::path(path).relative_path();; group = group.parent_path()) {
            if (std::uint64_t own = 0;
                std::ifstream(fs::path(root) / "sys/fs/cgroup" / controllers / group / name) >> own)
                limit = std::min(limit, own);
            if (group.empty()) break;
        }
    }
    return limit;
}

}  // namespace oscar::inline base
