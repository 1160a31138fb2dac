#include "base/late_library.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include <filesystem>

#include "base/error.hpp"
#include "base/linux/loader.hpp"

namespace oscar::inline base {
namespace {

Error loading_failure() {
    return Error(fmt::format("a part of OSCAR cannot be loaded: {}", dlerror()))
        .hint("build or install it again");
}

void* handle_of(const char* library) {
    if (*late_library_folder() == '\0')
        throw Error("a part of OSCAR cannot be loaded: its folder lib/oscar is missing")
            .hint("build or install it again");
    [[maybe_unused]] static const bool is_exported = (export_module_symbols(), true);
    // A bare name would not do, since the sanitizers call `dlopen` for us and have no run path of ours.
    const std::string path = fmt::format("{}/{}.so", late_library_folder(), library);
    if (void* handle = dlopen(path.c_str(), RTLD_NOW)) return handle;
    // The solver is the only library that a build may leave out.
    if (std::error_code unknown;
        std::string_view(library) == "solver" && !std::filesystem::exists(path, unknown))
        throw Error("this OSCAR was built without Gecode, which a SOLVER needs")
            .hint("install Gecode, and build it again");
    throw loading_failure();
}

}  // namespace

const char* late_library_folder() {
    static const std::string folder = [] {
        for (const std::string& entry : library_search_path()) {
            const std::filesystem::path path = std::filesystem::path(entry).lexically_normal();
            if (std::error_code missing; entry.ends_with("/lib/oscar") && is_directory(path, missing))
                return path.string();
        }
        return std::string();
    }();
    return folder.c_str();
}

void load_late_library(const char* library) {
    handle_of(library);
}

const void* late_symbol(const char* library, std::string_view function) {
    const std::string name = fmt::format("oscar_{}", function.substr(function.rfind(':') + 1));
    const void* symbol = dlsym(handle_of(library), name.c_str());
    if (symbol == nullptr) throw loading_failure();
    return symbol;
}

}  // namespace oscar::inline base
