#pragma once

// A temporary folder that is removed, with its contents, by the destructor.

#include <optional>
#include <string>

#include "base/exit_cleanup.hpp"

namespace oscar::inline base {

class ScratchFolder {
public:
    ScratchFolder();
    ScratchFolder(const ScratchFolder&) = delete;
    ScratchFolder& operator=(const ScratchFolder&) = delete;
    ~ScratchFolder();

    const std::string& path() const { return path_; }

private:
    std::string path_;
    std::optional<CleanupPath> cleanup_;
};

}  // namespace oscar::inline base
