#pragma once

#include <cerrno>
#include <csignal>
#include <fstream>
#include <string>

namespace oscar {

inline bool has_process_ended(int process) {
    if (kill(process, 0) != 0) return errno == ESRCH;
    // In a container, nobody may collect the dead.
    std::string status;
    std::getline(std::ifstream("/proc/" + std::to_string(process) + "/stat"), status);
    return status.find(") Z ") != std::string::npos;
}

}  // namespace oscar
