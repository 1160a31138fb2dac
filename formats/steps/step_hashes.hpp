#pragma once

// Hashes the bytes of a run's steps when they are first needed, so that a still reads one step of a long run,
// and a film only the fields that it shows. Hashes are remembered between runs by their files' stamps. Any
// thread may call it.

#include <map>
#include <mutex>

#include "formats/steps/open_files.hpp"
#include "formats/steps/step_series.hpp"

namespace oscar::inline base {
class KeyedStore;
}

namespace oscar::formats {

class StepHashes {
public:
    StepHashes(const Format& format, KeyedStore& store, Notices& notices)
        : format_(format), store_(store), notices_(notices) {}
    StepHashes(const StepHashes&) = delete;
    StepHashes& operator=(const StepHashes&) = delete;
    ~StepHashes();

    /// Notes which versions of the files were indexed. The hashes are stored under `key`.
    void open(const std::vector<ScannedFile>& files, const Digest& key);
    /// Fills in the hashes of a step's parts, and of the companions that are wanted.
    void fill(Step& step, const geometry::WantedFields& wanted);
    /// Stands for all of a step's bytes, without reading those that a stamp vouches for.
    Digest version_of(const Step& step);

    /// Throws if a part's bytes, which have just been read, are not those that its hash was taken of.
    void check_part(const Extent& part, std::string_view bytes) const;
    /// Warns of companions that are no longer what was hashed. Readers open those themselves, so it is called
    /// before and after.
    void check_companions(const Extent& part);

    /// The name of a stream, whose bytes cannot change.
    std::string stream;

private:
    struct Range {
        std::string path;
        std::uint64_t offset;
        std::uint64_t length;
        const Extent* part;  ///< Null for a companion.
        bool is_as_stored = false;

        static Range of(const Extent& part) { return {part.path, part.offset, part.length, &part}; }
        static Range of(const Companion& file) {
            return {file.path, file.offset, file.length, nullptr, file.is_as_stored};
        }
    };
    struct Known {
        Digest stamp;
        Digest range;
        Digest hash;

        void fields(auto& visit) { visit(stamp, range, hash); }
    };
    using Key = std::pair<Digest, Digest>;

    static std::vector<Range> ranges_of(const Step& step);
    static Key key_of(const FileStamp& stamp, const Range& range);
    /// Null if the file was not indexed, or was too new then for its stamp to be trusted.
    const FileStamp* trusted_stamp(const std::string& path) const;
    std::optional<Digest> find(const Key& key);
    void remember(const Key& key, const Digest& hash, bool outlasts_run);
    /// The hash of what the range holds now.
    Digest current_hash(const Range& range);
    /// The hash of what the range held when it was indexed.
    Digest indexed_hash(const Range& range);
    bool has_only_grown(const FileStamp& indexed);

    const Format& format_;
    KeyedStore& store_;
    Notices& notices_;
    std::optional<Digest> store_key_;
    std::map<std::string, FileStamp> stamps_;
    /// The last step of each file that has several, which shows whether it was added to or written anew.
    std::map<std::string, Extent> last_parts_;

    std::mutex mutex_;
    std::map<Key, Digest> known_;
    bool has_unsaved_ = false;
};

}  // namespace oscar::formats
