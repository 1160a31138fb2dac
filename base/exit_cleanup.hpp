#pragma once

// Removes temporary files when a signal ends the process before destructors can run.

#include <string>

namespace oscar::inline base {

/// Registers a file or folder, for this object's lifetime, to be removed if the watchdog ends the process.
class CleanupPath {
public:
    explicit CleanupPath(std::string path);
    CleanupPath(const CleanupPath&) = delete;
    CleanupPath& operator=(const CleanupPath&) = delete;
    ~CleanupPath();

private:
    std::string path_;
};

/// From now on, a signal that has asked for a stop ends the process after a second and a half at most, even
/// from inside a library that cannot be interrupted.
void start_stop_watchdog();

}  // namespace oscar::inline base
