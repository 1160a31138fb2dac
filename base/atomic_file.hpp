#pragma once

// Writes files atomically: to a hidden temporary file (the draft), which is then renamed.

#include <optional>
#include <string>
#include <string_view>

#include "base/exit_cleanup.hpp"

namespace oscar::inline base {

/// The file appears whole or not at all. The draft is removed unless `publish` is reached.
class AtomicFile {
public:
    /// Makes missing folders, and fails at once if the destination cannot be written.
    explicit AtomicFile(const std::string& destination);
    AtomicFile(const AtomicFile&) = delete;
    AtomicFile& operator=(const AtomicFile&) = delete;
    ~AtomicFile();

    /// Where to write. The file exists and is empty.
    const std::string& draft_path() const { return draft_; }
    /// Replaces the draft's content.
    void write(std::string_view bytes);
    void publish();

private:
    std::string name_;  ///< As the user wrote it.
    std::string destination_;
    std::string draft_;
    std::optional<CleanupPath> cleanup_;
};

void write_file(const std::string& path, std::string_view bytes);

/// Removes `path` if it is the draft of a process that has died. With `drafts_are_short_lived`, also removes
/// any draft over an hour old, which may be another machine's.
void remove_if_abandoned(const std::string& path, bool drafts_are_short_lived);
/// Removes the abandoned drafts in the folder of `destination`.
void remove_abandoned_drafts(const std::string& destination);

}  // namespace oscar::inline base
