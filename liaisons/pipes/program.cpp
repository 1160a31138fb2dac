#include "liaisons/pipes/program.hpp"

#include <fmt/core.h>
#include <sys/wait.h>

#include <csignal>
#include <cstring>
#include <deque>
#include <thread>
#include <utility>  // before Asio, which forgets it
// clang-format off
#include <boost/asio/io_context.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/write.hpp>
// clang-format on

#include "base/child_process.hpp"
#include "base/text.hpp"

namespace oscar::liaisons {
namespace {

namespace asio = boost::asio;
using boost::system::error_code;
using namespace std::chrono_literals;

/// A shell that leads the program's process group, and kills the group once its own input closes. Only OSCAR
/// holds the other end of that pipe, so it closes however OSCAR dies.
const std::vector<std::string> watchdog_command{
    "/bin/sh", "-c", "trap '' HUP INT TERM; read -r _; kill -TERM 0; sleep 0.5; kill -KILL 0"};

/// The last lines of some output, with no control characters to upset a terminal.
std::vector<std::string> last_lines(std::string_view text) {
    constexpr std::size_t max_lines = 12;
    std::vector<std::string> lines;
    while (!text.empty()) {
        std::string line(trimmed(take_line(text)).substr(0, 300));
        std::replace_if(
            line.begin(), line.end(), [](unsigned char byte) { return byte < ' ' || byte == 0x7F; }, ' ');
        if (!line.empty()) lines.push_back(std::move(line));
    }
    lines.erase(lines.begin(), lines.end() - static_cast<std::ptrdiff_t>(std::min(lines.size(), max_lines)));
    return lines;
}

}  // namespace

class Program::State {
public:
    explicit State(const ProgramCall& call) : name_(call.arguments.at(0)) {
        group_ = spawn(watchdog_command, {.input = watchdog_pipe_.read_end(),
                                          .output = ChildStreams::dev_null,
                                          .errors = ChildStreams::dev_null,
                                          .group = 0});
        try {
            ChildPipe in;
            ChildPipe out;
            ChildPipe errors;
            child_ = spawn(call.arguments,
                           {in.read_end(), out.write_end(), errors.write_end(), call.folder, group_});
            input_.assign(in.take_write_end());
            streams_[0].pipe.assign(out.take_read_end());
            streams_[1].pipe.assign(errors.take_read_end());
        } catch (...) {
            end_group();
            throw;
        }
        for (Stream& stream : streams_) read_next(stream);
        watch();
        thread_ = std::thread([this] {
            // Writing to a program that has ended is then an error code, rather than a fatal SIGPIPE.
            sigset_t blocked;
            sigfillset(&blocked);
            pthread_sigmask(SIG_BLOCK, &blocked, nullptr);
            context_.run();
        });
    }
    State(const State&) = delete;
    State& operator=(const State&) = delete;
    ~State() { stop(); }

    void stop() {
        if (!thread_.joinable()) return;
        asio::post(context_, [this] {
            was_stopped_ = true;
            kill(-group_, SIGTERM);
            deadline_ = Spool::Clock::now() + 1s;
        });
        thread_.join();
        end_group();
    }

    /// An empty string closes the program's input.
    void send(std::string bytes) {
        asio::post(context_, [this, bytes = std::move(bytes)]() mutable {
            unsent_.push_back(std::move(bytes));
            if (unsent_.size() == 1) write_next();
        });
    }

    Error error_with_output(const std::string& what) const {
        const std::scoped_lock lock(mutex_);
        Error error(fmt::format("`{}` {}", name_, what));
        // Some programs, LAMMPS among them, complain on their standard output.
        const bool has_errors = !trimmed(streams_[1].tail).empty();
        for (const std::size_t which : {0, 1}) {
            const std::string& tail = streams_[which].tail;
            const std::vector<std::string> lines = last_lines(tail);
            if (lines.empty() ||
                (which == 0 && has_errors && lower_case(tail).find("error") == std::string::npos))
                continue;
            error.chain.push_back(
                fmt::format("the end of its standard {}:", which == 1 ? "error" : "output"));
            for (const std::string& line : lines) error.chain.push_back("  " + line);
        }
        return error;
    }

    std::optional<Error> failure() const {
        const int code = status;
        if (code <= 0 || was_stopped_) return std::nullopt;
        return error_with_output(
            code > 128 && code < 128 + NSIG
                ? fmt::format("ended with status {} ({})", code, lower_case(strsignal(code - 128)))
                : fmt::format("ended with status {}", code));
    }

    Spool output;
    std::atomic<int> status = -1;

private:
    struct Stream {
        asio::posix::stream_descriptor pipe;
        std::vector<char> buffer = std::vector<char>(1 << 16);
        std::string tail;
    };

    void take(Stream& stream, std::size_t count) {
        constexpr std::size_t max_tail_bytes = 4000;
        if (&stream == streams_.data()) output.append({stream.buffer.data(), count});
        const std::scoped_lock lock(mutex_);
        stream.tail.append(stream.buffer.data(), count);
        stream.tail.erase(0, stream.tail.size() - std::min(stream.tail.size(), max_tail_bytes));
    }

    void read_next(Stream& stream) {
        stream.pipe.async_read_some(asio::buffer(stream.buffer),
                                    [this, &stream](error_code failed, std::size_t count) {
                                        take(stream, count);
                                        if (!failed && stream.pipe.is_open()) return read_next(stream);
                                        std::ignore = stream.pipe.close(failed);
                                    });
    }

    void write_next() {
        error_code ignored;
        if (unsent_.front().empty()) std::ignore = input_.close(ignored);
        asio::async_write(input_, asio::buffer(unsent_.front()), [this](error_code, std::size_t) {
            unsent_.pop_front();
            if (!unsent_.empty()) write_next();
        });
    }

    /// Polls until the program has exited and its pipes are drained. Its children may hold the pipes open.
    void watch() {
        const auto now = Spool::Clock::now();
        if (int raw = 0; !exit_code_ && waitpid(child_, &raw, WNOHANG) != 0) {
            exit_code_ = exit_status_of(raw);
            deadline_ = std::min(deadline_, now + 1s);
        }
        if (now >= deadline_) kill(-group_, SIGKILL);
        const bool is_drained = !streams_[0].pipe.is_open() && !streams_[1].pipe.is_open();
        if (exit_code_ && (is_drained || now >= deadline_ + 200ms)) {
            status = *exit_code_;
            output.finish(failure());
            return context_.stop();
        }
        timer_.expires_after(5ms);
        timer_.async_wait([this](error_code) { watch(); });
    }

    void end_group() const {
        kill(-group_, SIGKILL);
        while (waitpid(group_, nullptr, 0) < 0 && errno == EINTR) {
        }
    }

    std::string name_;
    ChildPipe watchdog_pipe_;
    pid_t group_ = 0;
    pid_t child_ = 0;
    asio::io_context context_;
    asio::posix::stream_descriptor input_{context_};
    std::array<Stream, 2> streams_{Stream{asio::posix::stream_descriptor(context_)},
                                   Stream{asio::posix::stream_descriptor(context_)}};
    asio::steady_timer timer_{context_};
    std::deque<std::string> unsent_;
    std::optional<int> exit_code_;
    Spool::Clock::time_point deadline_ = Spool::Clock::now() + std::chrono::years(100);
    std::atomic<bool> was_stopped_ = false;
    mutable std::mutex mutex_;  ///< Guards each stream's `tail`.
    std::thread thread_;
};

Program::Program(const ProgramCall& call) : state_(std::make_unique<State>(call)) {}

Program::~Program() = default;

void Program::send(std::string bytes) {
    if (!bytes.empty()) state_->send(std::move(bytes));
}

void Program::close_input() {
    state_->send("");
}

Spool& Program::output() {
    return state_->output;
}

std::optional<int> Program::status() const {
    const int code = state_->status;
    return code >= 0 ? std::optional(code) : std::nullopt;
}

std::optional<Error> Program::failure() const {
    return state_->failure();
}

Error Program::error_with_output(const std::string& what) const {
    return state_->error_with_output(what);
}

void Program::stop() {
    state_->stop();
}

}  // namespace oscar::liaisons
