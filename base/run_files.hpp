#pragma once

#include <string>

#include "base/file.hpp"
#include "base/temporarily.hpp"

// The files that a run reads and writes. `File::open` and `stamp_of` report every input, and `AtomicFile` and
// `File::create` ask before every output, so no output can replace an input. Files are told apart as the file
// system does, not by their names. A reader that hands a path to a library takes its stamp first.
// Safe for many threads.

namespace oscar {

class Notices;

/// A run lasts as long as this lives. Outside one, nothing is noted and nothing refused.
class RunFiles {
public:
    RunFiles();
    RunFiles(const RunFiles&) = delete;
    RunFiles& operator=(const RunFiles&) = delete;
    ~RunFiles();

    /// Forgets all so far, for a script that starts afresh.
    static void begin_again();
};

/// While one lives, what this thread reads is no input. It is for a look at what an output would replace.
class UnnotedReads {
public:
    UnnotedReads();

private:
    Temporarily<bool> is_unnoted_;
};

void note_read(const std::string& path);
/// Whether the run has read this file, and did not write it itself.
bool is_input(const std::string& path);
/// The run has written this file itself, or means to change what it has read there, as the formatter does.
void allow_rewrite(const std::string& path);

/// An error if the file is an input.
void check_output(const std::string& path);
/// Also an error if another kind of output has claimed it. `what` is a kind, as in "the film".
void claim_output(const std::string& path, const char* what);

/// The same for all names that lead to one place, whether there is a file or not.
std::string real_path(const std::string& path);

/// A file no longer holds what keys were made of, so this run adds nothing more to the cache.
void note_changed_file(const std::string& path, Notices& notices);
bool has_changed_file();
/// A key has been made of this version of a file, which is read later.
void rely_on(const FileStamp& stamp);
/// Notes any of those that has changed.
void check_relied_files(Notices& notices);

}  // namespace oscar
