#pragma once

#include <string>
#include <string_view>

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
};

void write_file(const std::string& path, std::string_view bytes);

}  // namespace oscar
