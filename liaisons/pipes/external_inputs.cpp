#include "liaisons/pipes/external_inputs.hpp"

#include <filesystem>

#include "director/client_code.hpp"
#include "director/director.hpp"
#include "geometry/store/geometry_store.hpp"
#include "liaisons/pipes/pipe.hpp"

namespace oscar::liaisons {

void ExternalInputs::throw_if_disabled() const {
    if (is_disabled)
        throw Error("a check reads no pipes, runs no programs and writes no files", Error::Kind::not_run);
}

formats::ByteSourcePtr ExternalInputs::pipe(const Director& director, const std::string& path) {
    forbid_client_call(director, "read a pipe");
    throw_if_disabled();
    if (is_standard_input(path) && !standard_input_use.empty())
        throw Error("standard input holds " + standard_input_use + ", so it cannot hold data too")
            .hint("use a named pipe, or an ANALYST");
    formats::ByteSourcePtr& opened =
        pipes_[is_standard_input(path) ? "-" : std::filesystem::absolute(path).lexically_normal().string()];
    if (!opened) opened = open_pipe(path);
    return opened;
}

std::shared_ptr<GrowingFile> ExternalInputs::growing_file(const Director& director, const std::string& path) {
    forbid_client_call(director, "follow a growing file");
    throw_if_disabled();
    Notices& notices = director.service<geometry::GeometryStore>().notices();
    std::shared_ptr<GrowingFile>& opened = growing_files_[path];
    if (!opened) opened = std::make_shared<GrowingFile>(path, notices, [this] { check_programs(); });
    return opened;
}

std::shared_ptr<ProgramSession> ExternalInputs::start(const ProgramCall& call, bool is_replay) {
    throw_if_disabled();
    Runs& runs = programs_[call];
    if (!is_replay || runs.next == runs.all.size()) {
        auto started = std::make_shared<ProgramSession>(call);
        runs.all.resize(std::max(runs.all.size(), runs.next + 1));
        runs.all[runs.next] = std::move(started);
    }
    runs.all[runs.next]->rewind();
    return runs.all[runs.next++];
}

void ExternalInputs::rewind() {
    for (auto& [call, runs] : programs_) runs.next = 0;
}

void ExternalInputs::check_programs() {
    for (const auto& [call, runs] : programs_) {
        for (std::size_t i = 0; i < runs.next; ++i) {
            if (auto failure = runs.all[i]->take_unreported_failure()) throw std::move(*failure);
        }
    }
}

}  // namespace oscar::liaisons
