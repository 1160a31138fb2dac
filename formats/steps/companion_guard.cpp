#include "formats/steps/companion_guard.hpp"

#include <map>
#include <mutex>
#include <set>

#include "base/archive.hpp"
#include "base/run_files.hpp"
#include "formats/steps/open_files.hpp"

namespace oscar::formats {
namespace {

/// The pairs of file stamp and content hash known to match. They never go stale, so all runs share them.
class KnownVersions {
public:
    void add(const FileStamp& stamp, const Companion& companion) {
        const std::scoped_lock lock(mutex_);
        known_.insert(hash_of(stamp, companion.hash));
    }
    bool has(const FileStamp& stamp, const Companion& companion) {
        const std::scoped_lock lock(mutex_);
        return known_.contains(hash_of(stamp, companion.hash));
    }

private:
    std::mutex mutex_;
    std::set<Digest> known_;
} known_versions;

bool holds_companion(const FileStamp& stamp, const Companion& companion, const Format& format) {
    if (known_versions.has(stamp, companion)) return true;
    const bool is_settled = !is_too_fresh_to_trust(stamp);
    if (hash_of_companion(companion, OpenFiles(format).get(companion.path)) != companion.hash) return false;
    if (is_settled && stamp_of(stamp.path) == stamp) known_versions.add(stamp, companion);
    return true;
}

}  // namespace

void trust_companions(const ScannedFile& file) {
    std::map<std::string_view, const FileStamp*> stamps;
    for (const FileStamp& stamp : file.stamps) stamps.emplace(stamp.path, &stamp);
    for (const Step& step : file.steps) {
        for (const Extent& part : step.parts) {
            for (const Companion& companion : part.companions) {
                if (stamps.contains(companion.path)) known_versions.add(*stamps[companion.path], companion);
            }
        }
    }
}

CompanionGuard::CompanionGuard(const Extent& extent, const Format& format, const std::string& stream,
                               Notices& notices)
    : notices_(notices) {
    for (const Companion& companion : extent.companions) {
        if (companion.path == stream || has_changed_file()) continue;
        stamps_.push_back(stamp_of(companion.path).value_or(FileStamp{.path = companion.path}));
        if (!holds_companion(stamps_.back(), companion, format)) note_changed_file(companion.path, notices);
    }
}

void CompanionGuard::check() const {
    for (const FileStamp& stamp : stamps_) {
        if (stamp_of(stamp.path) != stamp) note_changed_file(stamp.path, notices_);
    }
}

}  // namespace oscar::formats
