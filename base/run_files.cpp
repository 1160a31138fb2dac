#include "base/run_files.hpp"

#include <fmt/core.h>
#include <sys/stat.h>

#include <atomic>
#include <filesystem>
#include <map>
#include <mutex>
#include <set>

#include "base/error.hpp"
#include "base/notices.hpp"

namespace oscar {

namespace {

namespace fs = std::filesystem;

using FileIdentity = std::pair<dev_t, ino_t>;

struct Ledger {
    std::map<FileIdentity, std::string> inputs;  ///< Each with a path, since an inode may be used again.
    std::set<std::string> input_paths;           ///< For one that has been replaced since it was read.
    std::set<std::string> rewritable;            ///< By real path, like the next.
    std::map<std::string, std::string_view> claims;
    std::map<std::string, FileStamp> relied;
};

std::mutex ledger_mutex;
Ledger ledger;
std::atomic<bool> is_in_run = false;
std::atomic<bool> has_seen_change = false;
thread_local bool are_reads_unnoted = false;

std::optional<FileIdentity> identity_of_file(const std::string& path) {
    struct stat status{};
    if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
    return FileIdentity(status.st_dev, status.st_ino);
}

fs::path from_root(const std::string& path) {
    std::error_code unknown;
    return fs::absolute(path, unknown);
}

/// Drafts and the files of a cache go by their names, since a cache may share a folder with the user's data.
bool is_in_ledgers_care(const std::string& path) {
    if (!is_in_run) return false;
    const std::string name = fs::path(path).filename();
    const bool is_entry = name.size() == 32 &&
                          name.find_first_not_of("0123456789abcdef") == std::string::npos &&
                          fs::path(path).parent_path().filename() == name.substr(0, 2);
    return !is_entry && name != "oscar-limit.txt" &&
           !(name.starts_with(".oscar-") && name.ends_with(".part"));
}

void refuse_input(const std::string& path, const char* what) {
    if (is_input(path))
        throw Error(fmt::format("the film is made from this file, and {} would replace it", what))
            .in_file(path)
            .hint("choose another name");
}

}  // namespace

RunFiles::RunFiles() {
    is_in_run = true;
}

RunFiles::~RunFiles() {
    is_in_run = false;
    begin_again();
}

void RunFiles::begin_again() {
    const std::scoped_lock lock(ledger_mutex);
    ledger = {};
    has_seen_change = false;
}

UnnotedReads::UnnotedReads() : is_unnoted_(are_reads_unnoted, true) {}

void note_read(const std::string& path) {
    if (are_reads_unnoted || !is_in_ledgers_care(path)) return;
    const std::optional<FileIdentity> identity = identity_of_file(path);
    if (!identity) return;
    const fs::path whole = from_root(path);
    const std::scoped_lock lock(ledger_mutex);
    ledger.inputs[*identity] = whole;
    ledger.input_paths.insert(whole.lexically_normal());
}

bool is_input(const std::string& path) {
    const std::optional<FileIdentity> identity =
        is_in_ledgers_care(path) ? identity_of_file(path) : std::nullopt;
    if (!identity) return false;
    const std::string real = real_path(path);
    const std::scoped_lock lock(ledger_mutex);
    if (ledger.rewritable.contains(real)) return false;
    const auto read = ledger.inputs.find(*identity);
    return (read != ledger.inputs.end() && identity_of_file(read->second) == identity) ||
           ledger.input_paths.contains(real);
}

void allow_rewrite(const std::string& path) {
    if (!is_in_ledgers_care(path)) return;
    std::string real = real_path(path);
    const std::scoped_lock lock(ledger_mutex);
    ledger.rewritable.insert(std::move(real));
}

void check_output(const std::string& path) {
    refuse_input(path, "an output");
}

void claim_output(const std::string& path, const char* what) {
    if (!is_in_run) return;
    refuse_input(path, what);
    std::string real = real_path(path);
    const std::scoped_lock lock(ledger_mutex);
    if (const std::string_view first = ledger.claims.emplace(std::move(real), what).first->second;
        first != what)
        throw Error(fmt::format("{} goes to this file, and {} would replace it", first, what))
            .in_file(path)
            .hint("give each a name of its own");
}

std::string real_path(const std::string& path) {
    constexpr int most_links = 40;
    std::error_code failure;
    fs::path target = from_root(path);
    // A link to a file that is still to be made would be left as it is.
    for (int links = 0; links < most_links && fs::is_symlink(target, failure); ++links)
        target = target.parent_path() / fs::read_symlink(target, failure);
    const fs::path real = fs::weakly_canonical(target, failure);
    return failure ? target.lexically_normal() : real;
}

void note_changed_file(const std::string& path, Notices& notices) {
    if (!is_in_run || has_seen_change.exchange(true)) return;
    notices.warn(Diagnostic("this file changed during the run, so frames may show the wrong version of it")
                     .in_file(path)
                     .hint("nothing more goes into the cache; run the script again"));
}

bool has_changed_file() {
    return has_seen_change;
}

void rely_on(const FileStamp& stamp) {
    const std::scoped_lock lock(ledger_mutex);
    if (is_in_run) ledger.relied[stamp.path] = stamp;
}

void check_relied_files(Notices& notices) {
    std::unique_lock lock(ledger_mutex);
    const std::map<std::string, FileStamp> relied = ledger.relied;
    lock.unlock();
    for (const auto& [path, stamp] : relied) {
        if (stamp_of(path) != stamp) note_changed_file(path, notices);
    }
}

}  // namespace oscar
