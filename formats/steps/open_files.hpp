#pragma once

#include <list>
#include <mutex>

#include "formats/steps/format.hpp"

namespace oscar {

/// The files of a run that were last read, kept open so that a compressed one is not unpacked for each step.
/// Safe for many threads.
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

}  // namespace oscar
