#include "base/build_identity.hpp"

#include <filesystem>
#include <set>

#include "base/file.hpp"
#include "base/late_library.hpp"
#include "base/linux/loader.hpp"
#include "base/vector_targets.hpp"

namespace oscar::inline base {
namespace {

std::string instruction_set() {
#if defined(__x86_64__)
    // The maker matters too: approximate reciprocals differ between them.
    std::string features;
    for (const int has : {__builtin_cpu_is("amd"), __builtin_cpu_supports("sse4.2"),
                          __builtin_cpu_supports("avx"), __builtin_cpu_supports("avx2"),
                          __builtin_cpu_supports("fma"), __builtin_cpu_supports("avx512vl")}) {
        features += has != 0 ? '1' : '0';
    }
    return features;
#else
    return std::to_string(processor_capabilities());
#endif
}

}  // namespace

const Digest& build_identity() {
    static const Digest identity = [] {
        std::string facts = instruction_set() + vector_target() + build_notes({"libembree", "libm."});
        // Read and not loaded, since a run that finds all its frames never needs them.
        std::error_code missing;
        const std::filesystem::directory_iterator late(late_library_folder(), missing);
        for (const auto& library : std::set(begin(late), end(late))) facts += read_file(library.path());
        return hash_bytes(facts);
    }();
    return identity;
}

}  // namespace oscar::inline base
