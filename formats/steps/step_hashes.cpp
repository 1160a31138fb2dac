#include "formats/steps/step_hashes.hpp"

#include <set>

#include "base/archive.hpp"
#include "base/for_each_index.hpp"
#include "base/interrupt.hpp"
#include "base/keyed_store.hpp"
#include "base/run_files.hpp"

namespace oscar::formats {
namespace {

Error changed_file_error(const Extent& part) {
    return Error("this file changed while it was being read")
        .at(part.location())
        .hint("run the script again");
}

}  // namespace

StepHashes::~StepHashes() {
    if (!has_unsaved_ || !store_key_ || !store_.is_writable()) return;
    std::set<Digest> current;
    for (const auto& [path, stamp] : stamps_) current.insert(hash_of(stamp));
    std::vector<Known> entries;
    for (const auto& [key, hash] : known_) {
        if (current.contains(key.first)) entries.push_back({key.first, key.second, hash});
    }
    store_.store(*store_key_, to_bytes(entries));
}

std::vector<StepHashes::Range> StepHashes::ranges_of(const Step& step) {
    std::vector<Range> ranges;
    for (const Extent& part : step.parts) {
        if (part.hash == Digest()) ranges.push_back(Range::of(part));
        for (const Companion& one : part.companions) ranges.push_back(Range::of(one));
    }
    return ranges;
}

StepHashes::Key StepHashes::key_of(const FileStamp& stamp, const Range& range) {
    const Extent* part = range.part;
    return {hash_of(stamp),
            hash_of(range.offset, range.length, range.is_as_stored,
                    part != nullptr ? hash_of(part->header_offset, part->header_length, part->context)
                                    : Digest())};
}

void StepHashes::open(const std::vector<ScannedFile>& files, const Digest& key) {
    store_key_ = key;
    if (const auto stored = store_.find(key)) {
        for (const Known& one : from_bytes<std::vector<Known>>(*stored))
            known_[{one.stamp, one.range}] = one.hash;
    }
    for (const ScannedFile& file : files) {
        for (const FileStamp& stamp : file.stamps) {
            if (stamp.changed_ns != 0) stamps_.emplace(stamp.path, stamp);
        }
        if (file.steps.size() > 1 && file.steps.back().parts[0].path == file.path)
            last_parts_[file.path] = file.steps.back().parts[0];
    }
    // A later change to a new file might not show in its stamp, so it is hashed at once. So is a small run,
    // on all cores.
    constexpr std::uint64_t max_small_run = 32 << 20;
    std::set<Key> seen;
    std::vector<Range> ranges;
    std::uint64_t total = 0;
    for (const ScannedFile& file : files) {
        for (const Step& step : file.steps) {
            for (Range& range : ranges_of(step)) {
                const bool is_needed = total <= max_small_run || trusted_stamp(range.path) == nullptr;
                if (!is_needed || !seen.insert(key_of({.path = range.path}, range)).second) continue;
                total += range.length;
                ranges.push_back(std::move(range));
            }
        }
    }
    if (total > max_small_run)
        std::erase_if(ranges, [&](const Range& range) { return trusted_stamp(range.path) != nullptr; });
    for_each_index(ranges.size(), [&](std::size_t i) { indexed_hash(ranges[i]); });
}

const FileStamp* StepHashes::trusted_stamp(const std::string& path) const {
    const auto found = stamps_.find(path);
    return found != stamps_.end() ? &found->second : nullptr;
}

std::optional<Digest> StepHashes::find(const Key& key) {
    const std::scoped_lock lock(mutex_);
    const auto found = known_.find(key);
    return found != known_.end() ? std::optional(found->second) : std::nullopt;
}

void StepHashes::remember(const Key& key, const Digest& hash, bool outlasts_run) {
    const std::scoped_lock lock(mutex_);
    known_.emplace(key, hash);
    has_unsaved_ = has_unsaved_ || outlasts_run;
}

Digest StepHashes::current_hash(const Range& range) {
    check_interrupt();
    const FileStamp stamp = stamp_of(range.path).value_or(FileStamp{.path = range.path});
    if (const std::optional<Digest> known = stamp.changed_ns != 0 ? find(key_of(stamp, range)) : std::nullopt)
        return *known;
    const bool is_settled = !is_too_fresh_to_trust(stamp);
    // A file that is open already may have been replaced since.
    const DataFile file(range.path, format_.may_be_text && !range.is_as_stored);
    const Digest hash = range.part != nullptr ? hash_of_extent(*range.part, file)
                                              : hash_in_blocks(file.map(range.offset, range.length).view);
    if (is_settled && stamp_of(range.path) == stamp) remember(key_of(stamp, range), hash, true);
    return hash;
}

bool StepHashes::has_only_grown(const FileStamp& indexed) {
    const auto last = last_parts_.find(indexed.path);
    if (last == last_parts_.end()) return false;
    const Extent& part = last->second;
    const std::optional<FileStamp> now = stamp_of(indexed.path);
    return now && now->size > indexed.size && current_hash(Range::of(part)) == part.hash;
}

Digest StepHashes::indexed_hash(const Range& range) {
    const FileStamp* indexed = trusted_stamp(range.path);
    const Key key = key_of(indexed != nullptr ? *indexed : FileStamp{.path = range.path}, range);
    if (const std::optional<Digest> known = find(key)) return *known;
    const Digest hash = current_hash(range);
    if (indexed == nullptr) {
        remember(key, hash, false);
    } else if (stamp_of(range.path) != *indexed && !has_only_grown(*indexed)) {
        if (range.part != nullptr) throw changed_file_error(*range.part);
        note_changed_file(range.path, notices_);
    }
    return hash;
}

void StepHashes::fill(Step& step, const geometry::WantedFields& wanted) {
    for (Extent& part : step.parts) {
        if (part.hash == Digest()) part.hash = indexed_hash(Range::of(part));
        for (Companion& one : part.companions) {
            if (one.hash == Digest() && (one.field.empty() || is_wanted(wanted, one.field)))
                one.hash = indexed_hash(Range::of(one));
        }
    }
}

Digest StepHashes::version_of(const Step& step) {
    ArchiveWriter version;
    version(step);
    for (const Range& range : ranges_of(step)) {
        const FileStamp* stamp = trusted_stamp(range.path);
        version(stamp != nullptr ? hash_of(*stamp) : indexed_hash(range));
    }
    return hash_bytes(version.bytes);
}

void StepHashes::check_part(const Extent& part, std::string_view bytes) const {
    const FileStamp* indexed = trusted_stamp(part.path);
    if (part.path == stream || (indexed != nullptr && stamp_of(part.path) == *indexed)) return;
    // Without this check, a frame of the new data would be cached under the key of the old.
    if (hash_of_extent(part, bytes) != part.hash) throw changed_file_error(part);
}

void StepHashes::check_companions(const Extent& part) {
    for (const Companion& one : part.companions) {
        if (one.path == stream || one.hash == Digest() || has_changed_file()) continue;
        if (current_hash(Range::of(one)) != one.hash) note_changed_file(one.path, notices_);
    }
}

}  // namespace oscar::formats
