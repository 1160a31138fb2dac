#include "formats/steps/indexer.hpp"

#include <algorithm>
#include <chrono>
#include <map>
#include <set>
#include <utility>

#include "base/archive.hpp"
#include "base/for_each_index.hpp"
#include "base/interrupt.hpp"
#include "base/keyed_store.hpp"
#include "base/progress.hpp"

namespace oscar::formats {
namespace {

/// The file's stamp or, if the file is missing or too new to trust, a stamp that matches nothing.
FileStamp trusted_stamp(const std::string& path) {
    const std::optional<FileStamp> stamp = stamp_of(path);
    return stamp && !is_too_fresh_to_trust(*stamp) ? *stamp : FileStamp{.path = path};
}

bool is_current(const ScannedFile& file) {
    return !file.stamps.empty() &&
           std::all_of(file.stamps.begin(), file.stamps.end(),
                       [](const FileStamp& stamp) { return stamp_of(stamp.path) == stamp; });
}

/// Stamps the other files that hold the steps' bytes.
void add_stamps(ScannedFile& scanned) {
    std::set<std::string> stamped{scanned.path};
    const auto add = [&](const std::string& path) {
        if (stamped.insert(path).second) scanned.stamps.push_back(trusted_stamp(path));
    };
    for (const Step& step : scanned.steps) {
        for (const Extent& part : step.parts) {
            add(part.path);
            for (const Companion& companion : part.companions) add(companion.path);
        }
    }
}

/// The stamps of other files are taken after the scan has looked at them, so they miss a change in between.
void distrust_stamps_since(std::chrono::system_clock::time_point began, ScannedFile& scanned) {
    constexpr std::chrono::milliseconds clock_lag(20);
    const std::chrono::nanoseconds limit = began.time_since_epoch() - clock_lag;
    for (FileStamp& stamp : scanned.stamps) {
        if (stamp.changed_ns >= limit.count()) stamp = FileStamp{.path = stamp.path};
    }
}

ScannedFile scan_file(const Format& format, const std::string& path, OpenFiles& files, Progress& progress) {
    constexpr std::uint64_t max_hashed_at_once = 32 << 20;
    const auto began = std::chrono::system_clock::now();
    ScannedFile scanned{.path = path, .stamps = {trusted_stamp(path)}};  // before anything is read
    const DataFile file = files.get(path);
    if (!file.has_at_least(1)) {
        scanned.truncated_at_line = 0;
        return scanned;
    }
    const ScannerPtr scanner = format.scan(file);
    const auto hash_own_parts = [&](Step& step) {
        for (Extent& part : step.parts) {
            if (part.path == path && part.hash == Digest())
                part.hash = hash_of_extent(part, files.get(path, part.is_rearranged));
        }
    };
    while (std::optional<Step> step = scanner->next()) {
        check_interrupt();
        // The scanner has just passed over text, which is still in the processor's cache. It skips other
        // bytes, and those are hashed when they are needed.
        const Extent& first = step->parts.at(0);
        if (first.first_line > 0 || first.is_rearranged || file.size() <= max_hashed_at_once)
            hash_own_parts(*step);
        if (first.path == path) progress.advance(first.length);
        scanned.steps.push_back(std::move(*step));
    }
    if (scanned.steps.size() > 1) hash_own_parts(scanned.steps.back());
    copy_scan_results(*scanner, file, scanned);
    for (const Remark& remark : scanned.remarks) {
        if (remark.file != path) scanned.stamps.push_back({.path = remark.file});
    }
    for (const std::string& watched : scanner->watched) scanned.stamps.push_back(trusted_stamp(watched));
    add_stamps(scanned);
    distrust_stamps_since(began, scanned);
    return scanned;
}

}  // namespace

void copy_scan_results(const Scanner& scanner, const DataFile& file, ScannedFile& scanned) {
    scanned.format = scanner.format;
    scanned.time_unit = scanner.time_unit;
    scanned.remarks = scanner.remarks;
    if (scanner.truncated_at) {
        scanned.truncated_at_line = scanner.truncated_at->line;
        scanned.truncation_excerpt = scanner.truncated_at->excerpt;
    } else if (file.is_truncated()) {
        scanned.remarks.push_back(
            {"the compressed data ends too early, so later steps may be missing", file.path});
    }
}

std::vector<ScannedFile> index_files(const Format& format, const std::vector<std::string>& paths,
                                     OpenFiles& files, KeyedStore& store, const Digest& key,
                                     Notices& notices) {
    std::map<std::string, ScannedFile> old;
    if (const auto stored = store.find(key)) {
        for (ScannedFile& file : from_bytes<std::vector<ScannedFile>>(*stored))
            old[std::string(file.path)] = std::move(file);
    }
    std::vector<ScannedFile> scanned(paths.size());
    std::vector<std::size_t> changed;
    for (std::size_t i = 0; i < paths.size(); ++i) {
        scanned[i] = std::exchange(old[paths[i]], {});
        if (!is_current(scanned[i])) changed.push_back(i);
    }
    std::uint64_t total = 0;
    for (const std::size_t i : changed) total += stamp_of(paths[i]).value_or(FileStamp()).size;
    Progress progress(notices, "indexing " + paths.at(0), total);
    for_each_index(changed.size(), [&](std::size_t i) {
        scanned[changed[i]] = scan_file(format, paths[changed[i]], files, progress);
    });
    if (!changed.empty() && store.is_writable()) store.store(key, to_bytes(scanned));
    return scanned;
}

}  // namespace oscar::formats
