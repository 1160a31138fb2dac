#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/leftovers.hpp"

namespace oscar {

/// A file that appears whole or not at all. It is written under a hidden name beside its destination,
/// and removed unless `publish` is reached.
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
    std::optional<Leftover> leftover_;
};

void write_file(const std::string& path, std::string_view bytes);

/// If it is the draft of an AtomicFile whose process has died. Where drafts are `brief`, also one from
/// another machine that is an hour old.
void remove_if_abandoned(const std::string& path, bool brief);
/// Of those beside a destination.
void remove_abandoned_drafts(const std::string& destination);

}  // namespace oscar
