#include "base/build_identity.hpp"

#include <link.h>
#include <sys/auxv.h>

#include <cstdlib>
#include <filesystem>
#include <set>
#include <span>

#include "base/file.hpp"
#include "base/late_library.hpp"

namespace oscar {
namespace {

/// The notes of a loaded file hold its build id, which the linker derives from its content.
int append_notes(dl_phdr_info* file, std::size_t /*size*/, void* identity) {
    const std::string_view path = file->dlpi_name;
    const std::string_view name = path.substr(path.rfind('/') + 1);
    if (!path.empty() && !name.starts_with("libembree") && !name.starts_with("libm.")) {
        return 0;
    }
    for (const auto& segment : std::span(file->dlpi_phdr, file->dlpi_phnum)) {
        if (segment.p_type != PT_NOTE) continue;
        // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as numbers
        const auto* notes = reinterpret_cast<const char*>(file->dlpi_addr + segment.p_vaddr);
        static_cast<std::string*>(identity)->append(notes, segment.p_memsz);
    }
    return 0;
}

std::string instruction_set() {
#if defined(__x86_64__)
    // The maker matters too: approximate reciprocals differ between them.
    std::string features;
    for (const int has : {__builtin_cpu_is("amd"), __builtin_cpu_supports("sse4.2"),
                          __builtin_cpu_supports("avx"), __builtin_cpu_supports("avx2"),
                          __builtin_cpu_supports("fma"), __builtin_cpu_supports("avx512vl")}) {
        features += has != 0 ? '1' : '0';
    }
    return features + (uses_wide_vectors() ? "wide" : "");
#else
    return std::to_string(getauxval(AT_HWCAP));
#endif
}

}  // namespace

bool uses_wide_vectors() {
#if defined(__x86_64__)
    return __builtin_cpu_supports("x86-64-v3") && std::getenv("OSCAR_NO_AVX2") == nullptr;
#else
    return false;
#endif
}

const Digest& build_identity() {
    static const Digest identity = [] {
        std::string facts = instruction_set();
        dl_iterate_phdr(append_notes, &facts);
        // Read and not loaded, since a run that finds all its frames never needs them.
        std::error_code missing;
        const std::filesystem::directory_iterator late(late_library_folder(), missing);
        for (const auto& library : std::set(begin(late), end(late))) facts += read_file(library.path());
        return hash_bytes(facts);
    }();
    return identity;
}

}  // namespace oscar
