#include "base/linux/descriptors.hpp"

#include <fcntl.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>

namespace oscar::inline base {

bool open_private_pipe(std::array<int, 2>& ends) {
    return pipe2(ends.data(), O_CLOEXEC) == 0;
}

int open_unique_file(std::string& pattern) {
    return mkostemp(pattern.data(), O_CLOEXEC);
}

bool is_open_for_writing(const std::string& path) {
    // Linux grants a lease for reading only on a file that nobody is writing.
    const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0) return false;
    fcntl(descriptor, F_SETSIG, SIGURG);  // the usual signal, for a writer that comes just now, would end us
    const bool is_written = fcntl(descriptor, F_SETLEASE, F_RDLCK) != 0 && errno == EAGAIN;
    close(descriptor);
    return is_written;
}

PollWaker::PollWaker() : descriptor_(eventfd(0, EFD_CLOEXEC)) {}

PollWaker::~PollWaker() {
    close(descriptor_);
}

void PollWaker::wake() const {
    eventfd_write(descriptor_, 1);
}

}  // namespace oscar::inline base
