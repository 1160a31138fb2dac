#include "app/studio/recording_job.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "app/common/json.hpp"
#include "app/studio/studio.hpp"
#include "base/child_process.hpp"
#include "base/linux/processes.hpp"
#include "base/numbers.hpp"
#include "base/text.hpp"

namespace oscar::app {

RecordingJob::RecordingJob(const StudioOptions& options, std::function<void(std::string)> report)
    : report_(std::move(report)) {
    std::vector<std::string> arguments{program_path(), options.script, "--progress"};
    arguments.insert(arguments.end(), options.film_options.begin(), options.film_options.end());
    ChildPipe pipe;
    process_ = spawn(std::move(arguments), {.errors = pipe.write_end()});
    report_(dumped({{"topic", "recording"}, {"state", "running"}, {"text", "starting"}, {"share", 0}}));
    reader_ = std::thread([this, messages = pipe.take_read_end()] { read_progress(messages); });
}

RecordingJob::~RecordingJob() {
    stop();
    reader_.join();
    waitpid(process_, nullptr, 0);
}

void RecordingJob::stop() {
    was_stopped_ = true;
    kill(process_, SIGTERM);  // it has not been reaped, so the number is still its own
}

void RecordingJob::read_progress(int messages) {
    constexpr std::size_t max_kept_bytes = 8 << 10;
    std::string unread;
    std::string output;
    std::array<char, 4096> buffer{};
    for (ssize_t count = 0;
         (count = ::read(messages, buffer.data(), buffer.size())) > 0 || (count < 0 && errno == EINTR);) {
        unread.append(buffer.data(), std::max<ssize_t>(count, 0));
        const std::size_t whole = unread.rfind('\n') + 1;  // npos + 1 is 0
        for (std::string_view rest(unread.data(), whole); !rest.empty();) {
            const std::string line(take_line(rest));
            const std::vector<std::string_view> words = split_words(line);
            if (words.size() < 4 || words[0] != "frame") {
                (output += line) += '\n';
                continue;
            }
            const auto total =
                words[2] == "of" ? parse_number(words[3].substr(0, words[3].size() - 1)) : std::nullopt;
            report_(dumped({{"topic", "recording"},
                            {"state", "running"},
                            {"text", line},
                            {"share", total ? parse_number(words[1]).value_or(0) / *total : 0}}));
        }
        unread.erase(0, whole);
        output.erase(0, output.size() - std::min(output.size(), max_kept_bytes));
    }
    close(messages);
    siginfo_t exit_info{};
    while (waitid(P_PID, process_, &exit_info, WEXITED | WNOWAIT) != 0 && errno == EINTR) {
    }
    const bool is_done = exit_info.si_code == CLD_EXITED && exit_info.si_status == 0;
    is_over_ = true;
    if (is_done) output.erase(0, output.rfind('\n', output.size() - 2) + 1);
    if (!is_done && was_stopped_) output = "stopped; the frames so far are kept";
    report_(dumped({{"topic", "recording"},
                    {"state", is_done || was_stopped_ ? "done" : "failed"},
                    {"text", trimmed(output)},
                    {"share", 1}}));
}

}  // namespace oscar::app
