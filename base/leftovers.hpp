#pragma once

// Removes temporary files when a signal ends the process before destructors can run.

#include <string>

namespace oscar {

/// Registers a file or folder, for this object's lifetime, to be removed if the watchdog ends the process.
class Leftover {
public:
    explicit Leftover(std::string path);
    Leftover(const Leftover&) = delete;
    Leftover& operator=(const Leftover&) = delete;
    ~Leftover();

private:
    std::string path_;
};

/// From now on, a signal that has asked for a stop ends the process after a second and a half at most, even
/// from inside a library that cannot be interrupted.
void hasten_stops();

}  // namespace oscar
