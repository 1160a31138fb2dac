#pragma once

// The record of a film in the cache: the keys of its pictures and encoded segments. The catalogue, archiving
// and the explanations of cache misses all work from these records.

#include <array>
#include <optional>

#include "base/keyed_store.hpp"
#include "frameclerk/spooled_list.hpp"
#include "stage/shot.hpp"

namespace oscar::frameclerk {

/// Short hashes of each aspect of a shot, which tell why two pictures differ.
struct ShotFingerprint {
    enum Aspect : std::uint8_t {
        program,
        settings,
        camera,
        lights,
        background,
        cast,
        poses,
        shapes,
        materials,
        blur,
        aspect_count
    };
    static constexpr std::size_t max_named_actors = 12;

    std::array<std::uint32_t, aspect_count> aspects{};
    std::array<std::uint16_t, max_named_actors> actors{};  ///< A hash for each actor in the film's `names`.

    void fields(auto& visit) { visit(aspects, actors); }
};

/// An entry on the cache's shelf of films.
struct FilmRecord {
    static constexpr std::uint32_t version = 1;

    struct Picture {
        std::int64_t frame = 0;
        Digest key;
        ShotFingerprint fingerprint;

        void fields(auto& visit) { visit(frame, key, fingerprint); }
    };

    /// A run of frames that is encoded independently.
    struct EncodedSegment {
        std::int64_t first = 0;
        std::int64_t count = 0;
        std::optional<Digest> key;  ///< Nothing if the segment cannot be cached.

        void fields(auto& visit) { visit(first, count, key); }
    };

    /// The framing and colour ranges, which may be fitted to the data, at the first picture that has data.
    struct AutoFit {
        struct ActorRange {
            std::string actor;
            Range range;

            void fields(auto& visit) { visit(actor, range); }
        };

        std::uint64_t steps = 0;
        Vec3 position{0};
        Vec3 focal_point{0};
        std::vector<ActorRange> colors;

        void fields(auto& visit) { visit(steps, position, focal_point, colors); }
    };

    std::string script;  ///< An absolute path, as is `output`.
    std::string output;
    Digest script_hash;
    Size size;
    double fps = 24;
    std::int64_t frames = 0;
    bool is_recorded = false;
    SpooledList<Picture> pictures;  ///< In the order of their frames.
    std::vector<EncodedSegment> segments;
    std::vector<std::string> names;
    AutoFit auto_fit;

    Digest id() const;
    bool has_pictures_of(const FilmRecord& other) const;
    /// The index of the frame's first picture, or of the next picture if the frame has none.
    std::size_t first_picture_of(std::int64_t frame) const;

    /// A hash of the whole stored record.
    Digest hash() const;
    void store_in(KeyedStore& records) const;
    /// Reads an open cache entry. Returns nothing if it is null or has another version.
    static std::optional<FilmRecord> from(const std::shared_ptr<File>& entry);

private:
    /// A chunk of the stored form, which is the version and then the members in order. Empty past the end.
    std::string chunk(std::size_t number) const;
};

/// The ids of the films in a cache or an archive, most recently used first. Their records may be damaged.
std::vector<Digest> films_in(const std::string& cache);
/// Reads a film's record without marking it as recently used.
std::optional<FilmRecord> film_in(const std::string& cache, const Digest& id);

/// Films come one at a time, since the record of a long one holds its file open.
using FilmVisitor = std::function<void(const FilmRecord&)>;
void for_each_film(const std::string& cache, const FilmVisitor& visit);
/// Like `for_each_film`, but includes films whose records survive only in their archives.
void for_each_known_film(const std::string& cache, const FilmVisitor& visit);

/// The folder that a film's frames were last moved to. Empty if there is none.
std::string archive_of(const std::string& cache, const Digest& film);

}  // namespace oscar::frameclerk
