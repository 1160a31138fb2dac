#include "base/atomic_file.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <filesystem>

#include "base/error.hpp"
#include "base/file.hpp"

namespace oscar {
namespace {

namespace fs = std::filesystem;

/// Unique among threads, processes, and machines that share a folder.
std::string draft_name() {
    static std::atomic<std::uint64_t> drafts{0};
    static const std::uint64_t run = [] {
        std::uint64_t entropy = getpid();
        return getentropy(&entropy, sizeof entropy) == 0 ? entropy : getpid();
    }();
    return fmt::format(".oscar-{:x}-{}.part", run, drafts++);
}

}  // namespace

AtomicFile::AtomicFile(const std::string& destination) : name_(destination) {
    std::error_code failure;
    // Write through a link, not over it.
    fs::path path = fs::is_symlink(destination, failure) ? fs::canonical(destination, failure) : "";
    if (path.empty()) path = destination;
    if (const fs::file_status status = fs::status(path, failure); fs::exists(status)) {
        if (fs::is_directory(status)) throw Error("cannot write here: it is a folder").in_file(name_);
        if (!fs::is_regular_file(status))
            throw Error("cannot write here: it is no regular file").in_file(name_);
        if (access(path.c_str(), W_OK) != 0) throw system_error("cannot write here").in_file(name_);
    }
    if (path.has_parent_path() && (fs::create_directories(path.parent_path(), failure), failure)) {
        throw Error("cannot make its folder: " + failure.message()).in_file(name_);
    }
    destination_ = path;
    draft_ = path.parent_path() / draft_name();
    write("");
}

AtomicFile::~AtomicFile() {
    if (!draft_.empty()) unlink(draft_.c_str());
}

void AtomicFile::write(std::string_view bytes) {
    try {
        File::create(draft_).append(bytes);
    } catch (Error& error) {
        error.location.file = name_;
        throw;
    }
}

void AtomicFile::publish() {
    if (std::rename(draft_.c_str(), destination_.c_str()) != 0) {
        throw system_error("cannot write here").in_file(name_);
    }
    draft_.clear();
}

void write_file(const std::string& path, std::string_view bytes) {
    AtomicFile file(path);
    file.write(bytes);
    file.publish();
}

}  // namespace oscar
