#pragma once

#include <optional>
#include <string>

#include "base/leftovers.hpp"

namespace oscar {

/// A new folder among the temporary files, which goes with all that it holds.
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
