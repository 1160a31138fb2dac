#include "base/linux/mapping.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <mutex>

namespace oscar::inline base {
namespace {

/// A signal handler may take no lock, so the mappings are listed in atomics.
struct MappedRange {
    std::atomic<char*> begin;
    std::atomic<char*> end;
};

std::array<MappedRange, 256> mapped_ranges;
struct sigaction earlier_bus_action;
const auto page_size = static_cast<std::uintptr_t>(sysconf(_SC_PAGESIZE));

MappedRange* range_with(const char* address) {
    for (MappedRange& range : mapped_ranges) {
        const char* begin = range.begin;
        if (begin != nullptr && address >= begin && address < range.end && begin == range.begin)
            return &range;
    }
    return nullptr;
}

char* start_of_page(const char* address) {
    return const_cast<char*>(address) - reinterpret_cast<std::uintptr_t>(address) % page_size;
}

void on_bus_error(int /*signal*/, siginfo_t* info, void* /*context*/) {
    char* const page = start_of_page(static_cast<char*>(info->si_addr));
    const MappedRange* range = range_with(page);
    // For a fault that is not ours, the instruction runs again and meets the earlier handler.
    if (range == nullptr || mmap(page, static_cast<std::size_t>(range->end - page), PROT_READ,
                                 MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == MAP_FAILED)
        sigaction(SIGBUS, &earlier_bus_action, nullptr);
}

void catch_bus_errors() {
    struct sigaction action{};
    action.sa_sigaction = on_bus_error;
    action.sa_flags = SA_SIGINFO;
    sigaction(SIGBUS, &action, &earlier_bus_action);
}

}  // namespace

std::shared_ptr<const char> map_file(int descriptor, std::uint64_t offset, std::uint64_t length) {
    static std::once_flag catching;
    std::call_once(catching, catch_bus_errors);
    const std::size_t lead = offset % page_size;
    const std::size_t size = lead + length;
    auto* const begin = static_cast<char*>(
        mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor, static_cast<off_t>(offset - lead)));
    if (begin == MAP_FAILED) return nullptr;
    for (MappedRange& range : mapped_ranges) {
        if (char* unused = nullptr; !range.begin.compare_exchange_strong(unused, begin)) continue;
        range.end = begin + size;
        const auto unmap = [&range, size](char* start) {
            range.end = nullptr;
            range.begin = nullptr;
            munmap(start, size);
        };
        return {std::shared_ptr<char>(begin, unmap), begin + lead};
    }
    munmap(begin, size);
    return nullptr;
}

void release_mapped(std::string_view bytes) {
    if (bytes.size() < page_size || range_with(&bytes.front()) == nullptr) return;
    char* const first = start_of_page(&bytes.front());
    madvise(first, static_cast<std::size_t>(start_of_page(bytes.data() + bytes.size()) - first),
            MADV_DONTNEED);
}

}  // namespace oscar::inline base
