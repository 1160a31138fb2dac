#include "base/late_library.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include <filesystem>

#include "base/error.hpp"

namespace oscar {

const char* late_library_folder() {
    static const std::string folder = [] {
        namespace fs = std::filesystem;
        std::error_code missing;
        const fs::path program = fs::read_symlink("/proc/self/exe", missing).parent_path();
        // As built, as installed, and for a program that was copied out of its build folder.
        for (const fs::path& root : {program, program.parent_path(), fs::path(OSCAR_BUILD_FOLDER)}) {
            if (fs::is_directory(root / "lib/oscar", missing)) return (root / "lib/oscar").string();
        }
        return (program.parent_path() / "lib/oscar").string();
    }();
    return folder.c_str();
}

const void* late_symbol(const char* library, const char* name) {
    void* handle = dlopen(fmt::format("{}/{}.so", late_library_folder(), library).c_str(), RTLD_NOW);
    const void* symbol = handle != nullptr ? dlsym(handle, name) : nullptr;
    if (symbol != nullptr) return symbol;
    throw Error(fmt::format("a part of OSCAR cannot be loaded: {}", dlerror()))
        .hint("build or install it again");
}

}  // namespace oscar
