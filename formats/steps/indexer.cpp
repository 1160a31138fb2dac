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

/// Hashes the parts that lie in other files, reusing the old hashes of unchanged files.
void hash_steps(ScannedFile& scanned, const ScannedFile& old, OpenFiles& files) {
    std::map<std::string, FileStamp> old_stamps;
    for (const FileStamp& stamp : old.stamps) old_stamps[stamp.path] = stamp;
    // A part's hash covers more than its bytes, such as the name that its collection gives it.
    const auto key_of = [](const Extent& part) {
        return hash_of(part.path, part.offset, part.length, part.header_length, part.context);
    };
    std::map<Digest, Digest> old_hashes;
    for (const Step& step : old.steps) {
        for (const Extent& part : step.parts) {
            if (part.path != old.path) old_hashes[key_of(part)] = part.hash;
        }
    }
    std::vector<Extent*> unknown;
    for (Step& step : scanned.steps) {
        for (Extent& part : step.parts) {
            if (part.path == scanned.path) continue;
            scanned.stamps.push_back(trusted_stamp(part.path));
            const auto known = old_hashes.find(key_of(part));
            if (known != old_hashes.end() && stamp_of(part.path) == old_stamps[part.path]) {
                part.hash = known->second;
            } else {
                unknown.push_back(&part);
            }
        }
    }
    for_each_index(unknown.size(), [&](std::size_t i) {
        Extent& part = *unknown[i];
        part.hash = hash_of_extent(part, files.get(part.path, part.is_rearranged));
    });
}

/// Hashes each distinct companion once, however many steps share it.
void hash_companions(ScannedFile& scanned, const ScannedFile& old, OpenFiles& files) {
    using FileRange = std::tuple<std::string, std::uint64_t, std::uint64_t>;
    std::map<std::string, FileStamp> old_stamps;
    for (const FileStamp& stamp : old.stamps) old_stamps[stamp.path] = stamp;
    std::map<FileRange, Digest> hashes;
    for (const Step& step : old.steps) {
        for (const Extent& part : step.parts) {
            for (const Companion& companion : part.companions) {
                if (stamp_of(companion.path) == old_stamps[companion.path])
                    hashes[{companion.path, companion.offset, companion.length}] = companion.hash;
            }
        }
    }
    std::set<std::string> stamped;
    for (Step& step : scanned.steps) {
        for (Extent& part : step.parts) {
            for (Companion& companion : part.companions) {
                check_interrupt();
                if (stamped.insert(companion.path).second)
                    scanned.stamps.push_back(trusted_stamp(companion.path));
                const auto [hash, is_new] =
                    hashes.try_emplace({companion.path, companion.offset, companion.length});
                if (is_new) hash->second = hash_of_companion(companion, files.get(companion.path));
                companion.hash = hash->second;
            }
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

ScannedFile scan_file(const Format& format, const std::string& path, const ScannedFile& old,
                      OpenFiles& files) {
    const auto began = std::chrono::system_clock::now();
    ScannedFile scanned{.path = path, .stamps = {trusted_stamp(path)}};  // before anything is read
    const DataFile file = files.get(path);
    if (!file.has_at_least(1)) {
        scanned.truncated_at_line = 0;

        return scanned;
    }
    const ScannerPtr scanner = format.scan(file);
    while (std::optional<Step> step = scanner->next()) {
        // Hash now, while the step's bytes are still in the processor's cache.
        for (Extent& part : step->parts) {
            if (part.path == path) part.hash = hash_of_extent(part, files.get(path, part.is_rearranged));
        }
        scanned.steps.push_back(std::move(*step));
    }
    copy_scan_results(*scanner, file, scanned);
    for (const Remark& remark : scanned.remarks) {
        if (remark.file != path) scanned.stamps.push_back({.path = remark.file});
    }
    for (const std::string& watched : scanner->watched) scanned.stamps.push_back(trusted_stamp(watched));
    hash_steps(scanned, old, files);
    hash_companions(scanned, old, files);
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
                                     OpenFiles& files, KeyedStore& store, const Digest& key) {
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
    for_each_index(changed.size(), [&](std::size_t i) {
        scanned[changed[i]] = scan_file(format, paths[changed[i]], scanned[changed[i]], files);
    });
    if (!changed.empty() && store.is_writable()) store.store(key, to_bytes(scanned));
    return scanned;
}

}  // namespace oscar::formats
