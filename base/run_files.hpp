#pragma once

// The ledger of the files that one run reads and writes. `File::open` and `stamp_of` report every input, and
// `AtomicFile` and `File::create` ask before every output, so no output can replace an input. Files are told
// apart as the file system does, not by their names. A reader that hands a path to a library takes its stamp
// first. Safe for many threads.
//
// The free functions act on the run that their thread works for, which `RunFiles::Active` names. A thread
// that names none, such as a library's worker, counts as working for every run in the process. So a run may
// see too much, but it misses nothing. With no run at all, nothing is noted and nothing refused.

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
    /// For this object's lifetime, the thread works for the given run. Work that is handed to another thread
    /// takes `current()` along.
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

    /// Null if this thread names no run.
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
void note_read(const std::string& path);
/// Watches something whose state is told by `probe`, such as the files that fit a pattern.
void watch_input(const std::string& name, const std::function<Digest()>& probe);
/// A file or a folder that the run itself writes, and so does not watch.
void note_output(const std::string& path);
/// Whether the run has read this file, and did not write it itself.
bool is_input(const std::string& path);
/// The run has written this file itself, or means to change what it has read there, as the formatter does.
void allow_rewrite(const std::string& path);

/// An error if the file is an input.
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

void note_open_stream();
/// False where Ctrl-C has another use, as at the prompt.
bool can_end_streams();
/// Whether Ctrl-C has asked for the film so far.
bool are_streams_ended();

}  // namespace oscar::inline base
