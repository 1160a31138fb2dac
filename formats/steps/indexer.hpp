#pragma once

// Builds the index of a simulation's files, which says where each step lies, and caches it between runs.

#include "formats/steps/open_files.hpp"
#include "formats/steps/step_series.hpp"

namespace oscar::inline base {
class KeyedStore;
}

namespace oscar::formats {

/// Finds the steps of each file. The index is stored under `key`, and later runs reuse the entry
/// of each file whose stamps are unchanged; so in a series that has grown, only the new files are read.
std::vector<ScannedFile> index_files(const Format& format, const std::vector<std::string>& paths,
                                     OpenFiles& files, KeyedStore& store, const Digest& key,
                                     Notices& notices);

/// Copies the format, time unit, remarks and truncation from a scanner that has reached its end.
void copy_scan_results(const Scanner& scanner, const DataFile& file, ScannedFile& scanned);

}  // namespace oscar::formats
