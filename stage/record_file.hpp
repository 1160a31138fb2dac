#pragma once

// Numbered records in a temporary file, so that a long film takes no more memory than a short one.

#include <optional>
#include <string>
#include <vector>

#include "base/file.hpp"

namespace oscar::inline stage {

class RecordFile {
public:
    void add(std::string_view bytes) {
        if (!file_) file_.emplace(File::scratch());
        file_->append(bytes);
        offsets_.push_back(offsets_.back() + bytes.size());
    }
    std::size_t size() const { return offsets_.size() - 1; }
    /// Reads a record. This is thread-safe.
    std::string operator[](std::size_t index) const {
        return file_ ? file_->read(offsets_[index], offsets_[index + 1] - offsets_[index]) : "";
    }

private:
    std::optional<File> file_;
    std::vector<std::uint64_t> offsets_{0};
};

}  // namespace oscar::inline stage
