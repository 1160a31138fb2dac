#include "liaisons/pipes/pipe.hpp"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <array>
#include <filesystem>
#include <thread>
#include <vector>

#include "base/linux/descriptors.hpp"
#include "base/run_files.hpp"
#include "liaisons/pipes/spool.hpp"

namespace oscar::liaisons {
namespace {

/// Plain `poll`, since Asio would make standard input non-blocking for the shell that shares it too.
class Pipe final : public formats::ByteSource {
public:
    Pipe(int descriptor, const std::string& name)
        : descriptor_(descriptor), thread_([this, name] { drain(name); }) {
        spool_.treat_as_stream();
    }
    Pipe(const Pipe&) = delete;
    Pipe& operator=(const Pipe&) = delete;
    ~Pipe() override {
        stop_.wake();
        thread_.join();
        close(descriptor_);
    }

    std::uint64_t await(std::uint64_t wanted) override { return spool_.await(wanted); }
    std::string read(std::uint64_t offset, std::uint64_t length) override {
        return spool_.read(offset, length);
    }

private:
    void drain(const std::string& name) {
        std::vector<char> buffer(1 << 18);
        for (std::array<pollfd, 2> watched{{{descriptor_, POLLIN, 0}, {stop_.descriptor(), POLLIN, 0}}};;) {
            if (poll(watched.data(), watched.size(), -1) < 0) continue;
            const ssize_t count =
                watched[1].revents != 0 ? 0 : ::read(descriptor_, buffer.data(), buffer.size());
            if (count == 0) return spool_.finish();
            if (count > 0) spool_.append({buffer.data(), static_cast<std::size_t>(count)});
            if (count < 0 && errno != EINTR && errno != EAGAIN)
                return spool_.finish(system_error("cannot read").in_file(name));
        }
    }

    int descriptor_;
    PollWaker stop_;
    Spool spool_;
    std::thread thread_;
};

}  // namespace

bool is_standard_input(const std::string& path) {
    return path == "-" || path == "/dev/stdin";
}

bool is_pipe(const std::string& path) {
    std::error_code ignored;
    return is_standard_input(path) || std::filesystem::is_fifo(path, ignored);
}

formats::ByteSourcePtr open_pipe(const std::string& path) {
    if (is_standard_input(path) && isatty(STDIN_FILENO) != 0)
        throw Error("nothing is piped into standard input").hint("run it as in `simulate | oscar film.osc`");
    // With O_NONBLOCK, opening a named pipe does not wait for its writer; `poll` waits instead.
    const int descriptor = is_standard_input(path) ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                                   : open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0) throw system_error("cannot open `" + path + "`");
    if (is_standard_input(path)) note_unwatched_input("/dev/stdin");  // it may be a file
    return std::make_shared<Pipe>(descriptor, path);
}

}  // namespace oscar::liaisons
