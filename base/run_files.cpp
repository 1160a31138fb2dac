#include "base/run_files.hpp"

#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <atomic>
#include <filesystem>
#include <map>
#include <mutex>
#include <set>
#include <shared_mutex>

#include "base/archive.hpp"
#include "base/assert.hpp"
#include "base/error.hpp"
#include "base/notices.hpp"
#include "base/stream_ending.hpp"
#include "base/watched_inputs.hpp"

namespace oscar::inline base {

using FileIdentity = std::pair<dev_t, ino_t>;

struct RunFiles::Ledger {
    std::mutex mutex;                            ///< Guards the five containers.
    std::map<FileIdentity, std::string> inputs;  ///< Each with a path, since an inode may be used again.
    std::set<std::string> input_paths;           ///< Catches an input that was replaced after it was read.
    std::set<std::string> rewritable;            ///< By real path, as is `claims`.
    std::map<std::string, std::string_view> claims;
    std::map<std::string, FileStamp> keyed_files;

    std::atomic<bool> has_seen_change = false;
    WatchedInputs watched;
    StreamEnding stream_ending;
};

namespace {

namespace fs = std::filesystem;

using Ledger = RunFiles::Ledger;

/// The run that this thread works for, and how its reads count. Only scope guards change it.
thread_local struct {
    const RunFiles* files = nullptr;
    bool are_reads_untracked = false;
    bool are_reads_unwatched = false;
} thread_state;

std::shared_mutex live_runs_mutex;
std::vector<const RunFiles*> live_runs;

/// Visits the ledger of this thread's run, or all ledgers if it names none.
void for_each_ledger(const auto& visit) {
    if (thread_state.files != nullptr) return visit(thread_state.files->ledger());
    const std::shared_lock lock(live_runs_mutex);
    for (const RunFiles* files : live_runs) visit(files->ledger());
}

bool any_ledger(const auto& test) {
    bool holds = false;
    for_each_ledger([&](Ledger& ledger) { holds = test(ledger) || holds; });
    return holds;
}

bool is_live_run(const RunFiles* files) {
    const std::shared_lock lock(live_runs_mutex);
    return std::ranges::count(live_runs, files) > 0;
}

std::optional<FileIdentity> identity_of_file(const std::string& path) {
    struct stat status{};
    if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
    return FileIdentity(status.st_dev, status.st_ino);
}

fs::path absolute_path(const std::string& path) {
    std::error_code unknown;
    return fs::absolute(path, unknown);
}

/// False for drafts and cache files. They are told by name, since a cache may share a folder with user data.
bool is_tracked_path(const std::string& path) {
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

RunFiles::Active::Active(const RunFiles* files) : scope_(thread_state.files, files) {
    OSCAR_ASSERT(files == nullptr || is_live_run(files), "a run's ledger outlives all work for that run");
}

RunFiles::RunFiles() : ledger_(std::make_unique<Ledger>()) {
    const std::scoped_lock lock(live_runs_mutex);
    live_runs.push_back(this);
}

RunFiles::~RunFiles() {
    OSCAR_ASSERT(thread_state.files != this, "a run's ledger outlives all work for that run");
    const std::scoped_lock lock(live_runs_mutex);
    std::erase(live_runs, this);
}

const RunFiles* RunFiles::current() {
    return thread_state.files;
}

void RunFiles::reset() const {
    const std::scoped_lock lock(ledger_->mutex);
    ledger_->inputs.clear();
    ledger_->input_paths.clear();
    ledger_->rewritable.clear();
    ledger_->claims.clear();
    ledger_->keyed_files.clear();
    ledger_->has_seen_change = false;
}

WatchedInputs& RunFiles::watched() const {
    return ledger_->watched;
}

StreamEnding& RunFiles::stream_ending() const {
    return ledger_->stream_ending;
}

UntrackedReads::UntrackedReads(Watching watching)
    : is_untracked_(thread_state.are_reads_untracked, true),
      is_unwatched_(thread_state.are_reads_unwatched,
                    thread_state.are_reads_unwatched || watching == Watching::off) {}

void note_input(const std::string& path) {
    note_unwatched_input(path);
    watch_input(path, [path] { return hash_of(stamp_of(path)); });
}

void note_unwatched_input(const std::string& path) {
    if (thread_state.are_reads_untracked || !is_tracked_path(path)) return;
    for_each_ledger([&](Ledger& ledger) {
        const std::optional<FileIdentity> identity = identity_of_file(path);
        if (!identity) return;
        const fs::path full_path = absolute_path(path);
        const std::scoped_lock lock(ledger.mutex);
        ledger.inputs[*identity] = full_path;
        ledger.input_paths.insert(full_path.lexically_normal());
    });
}

void watch_input(const std::string& name, const std::function<Digest()>& probe) {
    if (thread_state.are_reads_unwatched) return;
    const WatchedInputs::Probe untracked_probe = [probe] {
        const UntrackedReads untracked(UntrackedReads::Watching::off);
        return probe();
    };
    for_each_ledger([&](Ledger& ledger) { ledger.watched.add_input(name, untracked_probe); });
}

void note_output(const std::string& path) {
    for_each_ledger([&](Ledger& ledger) { ledger.watched.add_output(path); });
}

bool is_input(const std::string& path) {
    return is_tracked_path(path) && any_ledger([&](Ledger& ledger) {
               const std::optional<FileIdentity> identity = identity_of_file(path);
               if (!identity) return false;
               const std::string real = real_path(path);
               const std::scoped_lock lock(ledger.mutex);
               if (ledger.rewritable.contains(real)) return false;
               const auto read = ledger.inputs.find(*identity);
               return (read != ledger.inputs.end() && identity_of_file(read->second) == identity) ||
                      ledger.input_paths.contains(real);
           });
}

void allow_rewrite(const std::string& path) {
    if (!is_tracked_path(path)) return;
    for_each_ledger([&](Ledger& ledger) {
        // This lifts a protection, so it must not reach a run that did not ask for it.
        if (thread_state.files == nullptr && live_runs.size() > 1) return;
        std::string real = real_path(path);
        const std::scoped_lock lock(ledger.mutex);
        ledger.rewritable.insert(std::move(real));
    });
}

void check_output(const std::string& path) {
    refuse_input(path, "an output");
}

void claim_output(const std::string& path, const char* what) {
    refuse_input(path, what);
    for_each_ledger([&](Ledger& ledger) {
        std::string real = real_path(path);
        const std::scoped_lock lock(ledger.mutex);
        const std::string_view first = ledger.claims.emplace(std::move(real), what).first->second;
        if (first == what) return;
        throw Error(fmt::format("{} goes to this file, and {} would replace it", first, what))
            .in_file(path)
            .hint("give each a name of its own");
    });
}

std::string real_path(const std::string& path) {
    constexpr int max_links = 40;
    std::error_code failure;
    fs::path target = absolute_path(path);
    // A link to a file that is still to be made would be left as it is.
    for (int links = 0; links < max_links && fs::is_symlink(target, failure); ++links)
        target = target.parent_path() / fs::read_symlink(target, failure);
    const fs::path real = fs::weakly_canonical(target, failure);
    return failure ? target.lexically_normal() : real;
}

void note_changed_file(const std::string& path, Notices& notices) {
    if (!any_ledger([](Ledger& ledger) { return !ledger.has_seen_change.exchange(true); })) return;
    notices.warn(Diagnostic("this file changed during the run, so frames may show the wrong version of it")
                     .in_file(path)
                     .hint("nothing more goes into the cache; run the script again"));
}

bool has_changed_file() {
    return any_ledger([](const Ledger& ledger) { return ledger.has_seen_change.load(); });
}

void note_keyed_file(const FileStamp& stamp) {
    for_each_ledger([&](Ledger& ledger) {
        const std::scoped_lock lock(ledger.mutex);
        ledger.keyed_files[stamp.path] = stamp;
    });
}

void check_keyed_files(Notices& notices) {
    std::vector<FileStamp> keyed_files;
    for_each_ledger([&](Ledger& ledger) {
        const std::scoped_lock lock(ledger.mutex);
        for (const auto& [path, stamp] : ledger.keyed_files) keyed_files.push_back(stamp);
    });
    for (const FileStamp& stamp : keyed_files) {
        if (stamp_of(stamp.path) != stamp) note_changed_file(stamp.path, notices);
    }
}

void note_open_stream() {
    for_each_ledger([](Ledger& ledger) { ledger.stream_ending.note_open_stream(); });
}

bool can_end_streams() {
    return any_ledger([](const Ledger& ledger) { return ledger.stream_ending.is_enabled(); });
}

bool are_streams_ended() {
    return any_ledger([](const Ledger& ledger) { return ledger.stream_ending.has_ended(); });
}

}  // namespace oscar::inline base
