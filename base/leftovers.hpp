#pragma once

#include <string>

namespace oscar {

/// While one lives, its file or folder is removed if the process has to end in haste.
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
