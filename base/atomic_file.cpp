#include "base/atomic_file.hpp"

#include <fmt/core.h>
#include <fnmatch.h>
#include <unistd.h>

#include <atomic>
#include <charconv>
#include <cstdio>
#include <filesystem>

#include "base/error.hpp"
#include "base/file.hpp"
#include "base/hash.hpp"
#include "base/linux/processes.hpp"
#include "base/run_files.hpp"

namespace oscar::inline base {
namespace {

namespace fs = std::filesystem;

/// The prefix identifies the host, boot and PID namespace, so a draft that has it holds a PID we can check.
const std::string& draft_prefix() {
    static const std::string prefix = fmt::format(".oscar-{:016x}-", hash_bytes(process_id_scope()).low);
    return prefix;
}

std::string draft_name() {
    static std::atomic<std::uint64_t> drafts{0};
    return fmt::format("{}{}-{}.part", draft_prefix(), getpid(), drafts++);
}

}  // namespace

AtomicFile::AtomicFile(const std::string& destination) : name_(destination) {
    std::error_code failure;
    // Write through a link, not over it.
    fs::path path = destination;
    constexpr int max_links = 40;
    for (int links = 0; fs::is_symlink(path, failure); ++links) {
        if (links == max_links) throw Error("cannot write here: its links go in a circle").in_file(name_);
        path = path.parent_path() / fs::read_symlink(path, failure);
    }
    if (const fs::file_status status = fs::status(path, failure); fs::exists(status)) {
        if (fs::is_directory(status)) throw Error("cannot write here: it is a folder").in_file(name_);
        if (!fs::is_regular_file(status))
            throw Error("cannot write here: it is no regular file").in_file(name_);
        if (access(path.c_str(), W_OK) != 0) throw system_error("cannot write here").in_file(name_);
    }
    check_output(destination);
    if (path.has_parent_path()) {
        fs::create_directories(path.parent_path(), failure);
        if (failure) throw Error("cannot make its folder: " + failure.message()).in_file(name_);
    }
    destination_ = path;
    draft_ = path.parent_path() / draft_name();
    cleanup_.emplace(draft_);
    note_output(destination);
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
    check_output(name_);  // it may have become an input since the constructor checked
    std::error_code missing;
    if (const fs::file_status replaced = fs::status(destination_, missing); !missing)
        fs::permissions(draft_, replaced.permissions(), missing);
    if (std::rename(draft_.c_str(), destination_.c_str()) != 0) {
        throw system_error("cannot write here").in_file(name_);
    }
    draft_.clear();
    allow_rewrite(name_);
}

void remove_if_abandoned(const std::string& path, bool drafts_are_short_lived) {
    const std::string name = fs::path(path).filename();
    if (fnmatch(".oscar-[0-9a-f]*-[0-9]*-[0-9]*.part", name.c_str(), 0) != 0) return;
    int process = 0;
    if (name.starts_with(draft_prefix()))
        std::from_chars(&name[draft_prefix().size()], &name.back(), process);
    std::error_code unknown;
    const auto written = fs::last_write_time(path, unknown);
    const bool is_old = drafts_are_short_lived && !unknown &&
                        fs::file_time_type::clock::now() - written > std::chrono::hours(1);
    if (is_old || (process > 0 && has_process_ended(process))) unlink(path.c_str());
}

void remove_abandoned_drafts(const std::string& destination) {
    std::error_code failure;
    for (fs::directory_iterator entry(fs::absolute(destination).parent_path(), failure);
         !failure && entry != fs::directory_iterator(); entry.increment(failure))
        remove_if_abandoned(entry->path(), false);
}

void write_file(const std::string& path, std::string_view bytes) {
    AtomicFile file(path);
    file.write(bytes);
    file.publish();
}

}  // namespace oscar::inline base
