#include "base/linux/loader.hpp"

#include <dlfcn.h>
#include <link.h>
#include <sys/auxv.h>

#include <algorithm>
#include <span>

namespace oscar::inline base {
namespace {

/// In glibc this is also the module's handle. The main program's has an empty name.
link_map* our_module() {
    static const char somewhere_inside = 0;
    Dl_info unused{};
    void* module = nullptr;
    dladdr1(&somewhere_inside, &unused, &module, RTLD_DL_LINKMAP);
    return static_cast<link_map*>(module);
}

struct NoteSearch {
    std::string_view our_path;
    const std::vector<std::string_view>& prefixes;
    std::string notes;
};

int append_notes(dl_phdr_info* file, std::size_t /*size*/, void* data) {
    NoteSearch& search = *static_cast<NoteSearch*>(data);
    const std::string_view path = file->dlpi_name;
    const std::string_view name = path.substr(path.rfind('/') + 1);
    const auto begins_name = [&](std::string_view prefix) { return name.starts_with(prefix); };
    if (path != search.our_path && std::ranges::none_of(search.prefixes, begins_name)) return 0;
    for (const auto& segment : std::span(file->dlpi_phdr, file->dlpi_phnum)) {
        if (segment.p_type != PT_NOTE) continue;
        // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as numbers
        search.notes.append(reinterpret_cast<const char*>(file->dlpi_addr + segment.p_vaddr),
                            segment.p_memsz);
    }
    return 0;
}

}  // namespace

std::vector<std::string> library_search_path() {
    link_map* module = our_module();
    Dl_serinfo sizes{};
    if (dlinfo(module, RTLD_DI_SERINFOSIZE, &sizes) != 0) return {};
    // The entries and their names follow the header in one block.
    std::vector<Dl_serinfo> block(sizes.dls_size / sizeof(Dl_serinfo) + 1);
    block[0] = sizes;
    if (dlinfo(module, RTLD_DI_SERINFO, block.data()) != 0) return {};
    std::vector<std::string> folders;
    for (const Dl_serpath& entry : std::span(&block[0].dls_serpath[0], sizes.dls_cnt))
        folders.emplace_back(entry.dls_name);
    return folders;
}

void export_module_symbols() {
    if (const char* path = our_module()->l_name; *path != '\0')
        dlopen(path, RTLD_LAZY | RTLD_NOLOAD | RTLD_GLOBAL);
}

std::string build_notes(const std::vector<std::string_view>& prefixes) {
    NoteSearch search{our_module()->l_name, prefixes};
    dl_iterate_phdr(append_notes, &search);
    return search.notes;
}

std::uint64_t processor_capabilities() {
    return getauxval(AT_HWCAP);
}

}  // namespace oscar::inline base
