#include "base/leftovers.hpp"

#include <filesystem>
#include <mutex>
#include <set>
#include <thread>

#include "base/dying.hpp"
#include "base/interrupt.hpp"

namespace oscar {

namespace {

struct Leftovers {
    std::mutex mutex;
    std::set<std::string> paths;
};

/// Never destroyed, because the watchdog thread outlives static destructors.
Leftovers& leftovers() {
    static auto& all = *new Leftovers;
    return all;
}

}  // namespace

Leftover::Leftover(std::string path) : path_(std::move(path)) {
    const std::scoped_lock lock(leftovers().mutex);
    leftovers().paths.insert(path_);
}

Leftover::~Leftover() {
    const std::scoped_lock lock(leftovers().mutex);
    leftovers().paths.erase(path_);
}

void hasten_stops() {
    using namespace std::chrono_literals;
    std::thread([] {
        while (interrupting_signal <= 0) std::this_thread::sleep_for(100ms);
        const int signal = interrupting_signal;
        std::this_thread::sleep_for(1400ms);
        // The next run removes any drafts that there is no time for.
        const auto deadline = std::chrono::steady_clock::now() + 200ms;
        leftovers().mutex.lock();
        std::error_code ignored;
        for (const std::string& path : leftovers().paths) {
            if (std::chrono::steady_clock::now() < deadline) std::filesystem::remove_all(path, ignored);
        }
        die_of(signal);
    }).detach();
}

}  // namespace oscar
