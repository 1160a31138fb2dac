#include "base/scratch_folder.hpp"

#include <cstdlib>
#include <filesystem>

#include "base/error.hpp"
#include "base/file.hpp"
#include "base/run_files.hpp"

namespace oscar::inline base {

ScratchFolder::ScratchFolder() : path_(temporary_pattern()) {
    if (mkdtemp(path_.data()) == nullptr) throw system_error("cannot make a temporary folder");
    cleanup_.emplace(path_);
    note_output(path_);
}

ScratchFolder::~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
}

}  // namespace oscar::inline base
