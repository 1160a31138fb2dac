#pragma once

// The ledger of the files that one run reads and writes. `File::open` and `stamp_of` report every input, and
// `AtomicFile` and `File::create` ask before every output, so no output can replace an input. Files are
// identified by device and inode, so links are seen through. A reader that hands a path to a library must
// call `stamp_of` first, so that the file counts as an input. Thread-safe.
//
// The free functions act on the calling thread's current run, which `RunFiles::Active` sets. On a thread with
// none, such as a library's worker, they act on every run in the process. So a run may record files that are
// not its own, but it misses none. With no run at all, nothing is recorded and nothing refused.

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "base/file.hpp"
#include "base/hash.hpp"
#include "base/scoped_value.hpp"

namespace oscar::inline base {

class Notices;
class StreamEnding;
class WatchedInputs;

/// It must outlive the directors that are made, and the threads that are started, while it is active.
class RunFiles {
public:
    /// Makes the given run current on this thread for the guard's lifetime. Work that is handed to another
    /// thread must carry `current()` along and activate it there.
    class Active {
    public:
        explicit Active(const RunFiles* files);

    private:
        ScopedValue<const RunFiles*> scope_;
    };
    struct Ledger;

    RunFiles();
    RunFiles(const RunFiles&) = delete;
    RunFiles& operator=(const RunFiles&) = delete;
    ~RunFiles();

    /// Null if this thread has no current run.
    static const RunFiles* current();

    /// Forgets the inputs, outputs and changes so far, for a script that starts afresh.
    void reset() const;
    WatchedInputs& watched() const;
    StreamEnding& stream_ending() const;
    /// For the free functions below.
    Ledger& ledger() const { return *ledger_; }

private:
    std::unique_ptr<Ledger> ledger_;
};

/// For this object's lifetime, this thread's reads do not count as inputs. It is for inspecting a file that
/// an output would replace.
class UntrackedReads {
public:
    /// Whether such a file is still watched for changes.
    enum class Watching : std::uint8_t { on, off };

    explicit UntrackedReads(Watching watching = Watching::on);

private:
    ScopedValue<bool> is_untracked_;
    ScopedValue<bool> is_unwatched_;
};

/// No output may replace this file, and it is watched for changes. It need not exist.
void note_input(const std::string& path);
/// Like `note_input`, for a file that cannot be watched, such as standard input.
void note_unwatched_input(const std::string& path);
/// Watches an input, such as the files that match a pattern. `probe` returns a hash of its current state.
void watch_input(const std::string& name, const std::function<Digest()>& probe);
/// Records a file or a folder that the run itself writes, so that it is not watched for changes.
void note_output(const std::string& path);
/// Whether the run has read this file, and did not write it itself.
bool is_input(const std::string& path);
/// Lets an output replace this file even if it was read: the run wrote it, or edits it as the formatter does.
void allow_rewrite(const std::string& path);

/// Throws if the file is an input.
void check_output(const std::string& path);
/// Like `check_output`, and also throws if another kind of output has claimed the path. `what` names the
/// kind, as in "the film".
void claim_output(const std::string& path, const char* what);

/// The canonical path, with links followed, whether or not the file exists.
std::string real_path(const std::string& path);

/// Warns that a file changed after it went into a cache key. The run then adds nothing to the cache.
void note_changed_file(const std::string& path, Notices& notices);
bool has_changed_file();
/// Records that a cache key depends on this version of a file, which will be read later.
void note_keyed_file(const FileStamp& stamp);
/// Calls `note_changed_file` for each file from `note_keyed_file` that has changed.
void check_keyed_files(Notices& notices);

/// Records that an input stream is open, so that Ctrl-C can end the stream instead of the run.
void note_open_stream();
/// Whether Ctrl-C may end the input streams. False where it has another use, as at the interactive prompt.
bool can_end_streams();
/// Whether Ctrl-C has ended the input streams, so that the film is made from the data received so far.
bool are_streams_ended();

}  // namespace oscar::inline base
