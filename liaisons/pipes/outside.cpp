#include "liaisons/pipes/outside.hpp"

#include <filesystem>

#include "director/director.hpp"
#include "director/guests.hpp"
#include "liaisons/pipes/pipe.hpp"
#include "stage/production.hpp"

namespace oscar {

void Outside::forbid_if_shut() const {
    if (is_shut)
        throw Error("a check reads no pipes, runs no programs and writes no files", Error::Kind::not_run);
}

BytesPtr Outside::pipe(const std::string& path) {
    forbid_to_guests("read a pipe");
    forbid_if_shut();
    if (is_standard_input(path) && !standard_input_holds.empty())
        throw Error("standard input holds " + standard_input_holds + ", so it cannot hold data too")
            .hint("use a named pipe, or an ANALYST");
    BytesPtr& opened =
        pipes_[is_standard_input(path) ? "-" : std::filesystem::absolute(path).lexically_normal().string()];
    if (!opened) opened = open_pipe(path);
    return opened;
}

std::shared_ptr<GrowingFile> Outside::growing_file(const std::string& path) {
    forbid_to_guests("follow a growing file");
    forbid_if_shut();
    Notices& notices = Director::current().service<Production>().geometry.notices();
    std::shared_ptr<GrowingFile>& opened = growing_files_[path];
    if (!opened) opened = std::make_shared<GrowingFile>(path, notices, [this] { check_programs(); });
    return opened;
}

std::shared_ptr<Conversation> Outside::start(const ProgramCall& call, bool is_replay) {
    forbid_if_shut();
    Runs& runs = programs_[call];
    if (!is_replay || runs.next == runs.all.size()) {
        auto started = std::make_shared<Conversation>(call);
        runs.all.resize(std::max(runs.all.size(), runs.next + 1));
        runs.all[runs.next] = std::move(started);
    }
    runs.all[runs.next]->rewind();
    return runs.all[runs.next++];
}

void Outside::rewind() {
    for (auto& [call, runs] : programs_) runs.next = 0;
}

void Outside::check_programs() {
    for (const auto& [call, runs] : programs_) {
        for (std::size_t i = 0; i < runs.next; ++i) {
            if (auto failure = runs.all[i]->take_unreported_failure()) throw std::move(*failure);
        }
    }
}

}  // namespace oscar
