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

namespace oscar {

using FileIdentity = std::pair<dev_t, ino_t>;

struct RunFiles::Ledger {
    std::mutex mutex;                            ///< Guards the five containers.
    std::map<FileIdentity, std::string> inputs;  ///< Each with a path, since an inode may be used again.
    std::set<std::string> input_paths;           ///< Catches an input that was replaced after it was read.
    std::set<std::string> rewritable;            ///< By real path, as is `claims`.
    std::map<std::string, std::string_view> claims;
    std::map<std::string, FileStamp> relied;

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
    bool are_reads_unnoted = false;
    bool are_reads_unwatched = false;
} this_reader;

std::shared_mutex living_runs_mutex;
std::vector<const RunFiles*> living_runs;

/// Visits the ledger of this thread's run, or all ledgers if it names none.
void for_each_ledger(const auto& visit) {
    if (this_reader.files != nullptr) return visit(this_reader.files->ledger());
    const std::shared_lock lock(living_runs_mutex);
    for (const RunFiles* files : living_runs) visit(files->ledger());
}

bool any_ledger(const auto& test) {
    bool holds = false;
    for_each_ledger([&](Ledger& ledger) { holds = test(ledger) || holds; });
    return holds;
}

bool is_living_run(const RunFiles* files) {
    const std::shared_lock lock(living_runs_mutex);
    return std::ranges::count(living_runs, files) > 0;
}

std::optional<FileIdentity> identity_of_file(const std::string& path) {
    struct stat status{};
    if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
    return FileIdentity(status.st_dev, status.st_ino);
}

fs::path from_root(const std::string& path) {
    std::error_code unknown;
    return fs::absolute(path, unknown);
}

/// False for drafts and cache files. They are told by name, since a cache may share a folder with user data.
bool is_in_ledgers_care(const std::string& path) {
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

RunFiles::Active::Active(const RunFiles* files) : scope_(this_reader.files, files) {
    OSCAR_ASSERT(files == nullptr || is_living_run(files), "a run's ledger outlives all work for that run");
}

RunFiles::RunFiles() : ledger_(std::make_unique<Ledger>()) {
    const std::scoped_lock lock(living_runs_mutex);
    living_runs.push_back(this);
}

RunFiles::~RunFiles() {
    OSCAR_ASSERT(this_reader.files != this, "a run's ledger outlives all work for that run");
    const std::scoped_lock lock(living_runs_mutex);
    std::erase(living_runs, this);
}

const RunFiles* RunFiles::current() {
    return this_reader.files;
}

void RunFiles::begin_again() const {
    const std::scoped_lock lock(ledger_->mutex);
    ledger_->inputs.clear();
    ledger_->input_paths.clear();
    ledger_->rewritable.clear();
    ledger_->claims.clear();
    ledger_->relied.clear();
    ledger_->has_seen_change = false;
}

WatchedInputs& RunFiles::watched() const {
    return ledger_->watched;
}

StreamEnding& RunFiles::stream_ending() const {
    return ledger_->stream_ending;
}

UnnotedReads::UnnotedReads(Watching watching)
    : is_unnoted_(this_reader.are_reads_unnoted, true),
      is_unwatched_(this_reader.are_reads_unwatched,
                    this_reader.are_reads_unwatched || watching == Watching::off) {}

void note_input(const std::string& path) {
    note_read(path);
    watch_input(path, [path] { return hash_of(stamp_of(path)); });
}

void note_read(const std::string& path) {
    if (this_reader.are_reads_unnoted || !is_in_ledgers_care(path)) return;
    for_each_ledger([&](Ledger& ledger) {
        const std::optional<FileIdentity> identity = identity_of_file(path);
        if (!identity) return;
        const fs::path whole = from_root(path);
        const std::scoped_lock lock(ledger.mutex);
        ledger.inputs[*identity] = whole;
        ledger.input_paths.insert(whole.lexically_normal());
    });
}

void watch_input(const std::string& name, const std::function<Digest()>& probe) {
    if (this_reader.are_reads_unwatched) return;
    const WatchedInputs::Probe unnoted_probe = [probe] {
        const UnnotedReads unnoted(UnnotedReads::Watching::off);
        return probe();
    };
    for_each_ledger([&](Ledger& ledger) { ledger.watched.add_input(name, unnoted_probe); });
}

void note_output(const std::string& path) {
    for_each_ledger([&](Ledger& ledger) { ledger.watched.add_output(path); });
}

bool is_input(const std::string& path) {
    return is_in_ledgers_care(path) && any_ledger([&](Ledger& ledger) {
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
    if (!is_in_ledgers_care(path)) return;
    for_each_ledger([&](Ledger& ledger) {
        // This lifts a protection, so it must not reach a run that did not ask for it.
        if (this_reader.files == nullptr && living_runs.size() > 1) return;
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
    if (!any_ledger([](Ledger& ledger) { return !ledger.has_seen_change.exchange(true); })) return;
    notices.warn(Diagnostic("this file changed during the run, so frames may show the wrong version of it")
                     .in_file(path)
                     .hint("nothing more goes into the cache; run the script again"));
}

bool has_changed_file() {
    return any_ledger([](const Ledger& ledger) { return ledger.has_seen_change.load(); });
}

void rely_on(const FileStamp& stamp) {
    for_each_ledger([&](Ledger& ledger) {
        const std::scoped_lock lock(ledger.mutex);
        ledger.relied[stamp.path] = stamp;
    });
}

void check_relied_files(Notices& notices) {
    std::vector<FileStamp> relied;
    for_each_ledger([&](Ledger& ledger) {
        const std::scoped_lock lock(ledger.mutex);
        for (const auto& [path, stamp] : ledger.relied) relied.push_back(stamp);
    });
    for (const FileStamp& stamp : relied) {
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

}  // namespace oscar
