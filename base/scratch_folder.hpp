#pragma once

// A temporary folder that is removed, with its contents, by the destructor.

#include <optional>
#include <string>

#include "base/leftovers.hpp"

namespace oscar {

class ScratchFolder {
public:
    ScratchFolder();
    ScratchFolder(const ScratchFolder&) = delete;
    ScratchFolder& operator=(const ScratchFolder&) = delete;
    ~ScratchFolder();

    const std::string& path() const { return path_; }

private:
    std::string path_;
    std::optional<Leftover> leftover_;
};

}  // namespace oscar
