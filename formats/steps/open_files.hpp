#pragma once

// A thread-safe cache of the most recently read files, so that a compressed file is not decompressed again
// for each step.

#include <list>
#include <mutex>

#include "formats/steps/format.hpp"

namespace oscar::formats {

class OpenFiles {
public:
    explicit OpenFiles(const Format& format) : format_(format) {}

    DataFile get(const std::string& path, bool is_rearranged = false);

private:
    struct Entry {
        DataFile file;
        bool is_rearranged;
    };

    const Format& format_;
    std::mutex mutex_;
    std::list<Entry> recent_;  ///< Newest first.
};

}  // namespace oscar::formats
