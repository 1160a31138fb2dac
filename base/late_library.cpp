#include "base/late_library.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include <filesystem>

#include "base/error.hpp"

namespace oscar {
namespace {

Error loading_failure() {
    return Error(fmt::format("a part of OSCAR cannot be loaded: {}", dlerror()))
        .hint("build or install it again");
}

void* handle_of(const char* library) {
    const std::string path = fmt::format("{}/{}.so", late_library_folder(), library);
    if (void* handle = dlopen(path.c_str(), RTLD_NOW)) return handle;
    // It is the one that a build may leave out.
    if (std::error_code unknown;
        std::string_view(library) == "solver" && !std::filesystem::exists(path, unknown))
        throw Error("this OSCAR was built without Gecode, which a SOLVER needs")
            .hint("install Gecode, and build it again");
    throw loading_failure();
}

}  // namespace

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

void load_late_library(const char* library) {
    handle_of(library);
}

const void* late_symbol(const char* library, const char* name) {
    const void* symbol = dlsym(handle_of(library), name);
    if (symbol == nullptr) throw loading_failure();
    return symbol;
}

}  // namespace oscar
