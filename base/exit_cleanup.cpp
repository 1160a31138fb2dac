#include "base/exit_cleanup.hpp"

#include <filesystem>
#include <mutex>
#include <set>
#include <thread>

#include "base/die_by_signal.hpp"
#include "base/interrupt.hpp"

namespace oscar::inline base {

namespace {

struct CleanupRegistry {
    std::mutex mutex;
    std::set<std::string> paths;
};

/// Never destroyed, because the watchdog thread outlives static destructors.
CleanupRegistry& cleanup_registry() {
    static auto& all = *new CleanupRegistry;
    return all;
}

}  // namespace

CleanupPath::CleanupPath(std::string path) : path_(std::move(path)) {
    const std::scoped_lock lock(cleanup_registry().mutex);
    cleanup_registry().paths.insert(path_);
}

CleanupPath::~CleanupPath() {
    const std::scoped_lock lock(cleanup_registry().mutex);
    cleanup_registry().paths.erase(path_);
}

void start_stop_watchdog() {
    using namespace std::chrono_literals;
    std::thread([] {
        while (interrupting_signal <= 0) std::this_thread::sleep_for(100ms);
        const int signal = interrupting_signal;
        std::this_thread::sleep_for(1400ms);
        // The next run removes any drafts that there is no time for.
        const auto deadline = std::chrono::steady_clock::now() + 200ms;
        cleanup_registry().mutex.lock();
        std::error_code ignored;
        for (const std::string& path : cleanup_registry().paths) {
            if (std::chrono::steady_clock::now() < deadline) std::filesystem::remove_all(path, ignored);
        }
        die_by_signal(signal);
    }).detach();
}

}  // namespace oscar::inline base
