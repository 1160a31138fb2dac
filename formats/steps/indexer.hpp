#pragma once

#include "formats/steps/open_files.hpp"
#include "formats/steps/step_series.hpp"

namespace oscar {

class KeyedStore;

/// Finds and hashes the steps of each file. What is found is kept under `key`, and trusted in later runs for
/// each file whose stamps are still the same; so in a series that has grown, only the new files are read.
std::vector<ScannedFile> index_files(const Format& format, const std::vector<std::string>& paths,
                                     OpenFiles& files, KeyedStore& store, const Digest& key);

/// Fills in the scanner's part, once it has ended.
void note_findings(const Scanner& scanner, const DataFile& file, ScannedFile& scanned);

}  // namespace oscar
