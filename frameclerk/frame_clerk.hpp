#pragma once

// Keeps finished pictures, and encoded segments of film, on disk by key. It is safe for many threads and
// processes. The keys are worked out above it, in engine/shooting.

#include <map>
#include <optional>
#include <string>

#include "base/cache_pruning.hpp"
#include "base/keyed_store.hpp"
#include "base/notices.hpp"
#include "frameclerk/film_record.hpp"
#include "stage/image.hpp"

namespace oscar::frameclerk {

/// The width and the height, each as 32 bits, then the pixels as one zstd frame.
std::string packed_image(const Image& image);
/// Returns nothing if the bytes are damaged.
std::optional<Image> unpacked_image(std::string_view bytes);

class FrameClerk {
public:
    /// With an empty `cache`, nothing is stored. Lookups also search the archives that the cache knows of.
    FrameClerk(const std::string& cache, Notices& notices);

    /// Adds an archive to search. Call this before any lookup.
    void add_archive(const std::string& archive);

    /// Returns nothing if the picture is missing or damaged.
    std::optional<Image> find(const Digest& key) const;
    /// Marks the picture as recently used, without reading it.
    bool has(const Digest& key) const;
    void keep(const Digest& key, const Image& image);
    void keep_packed(const Digest& key, std::string_view packed);

    std::optional<std::string> find_segment(const Digest& key) const;
    bool has_segment(const Digest& key) const { return has_on(&Shelves::segments, key); }
    void keep_segment(const Digest& key, std::string_view bytes) { shelves_.segments.store(key, bytes); }

    /// The indexes of the film's pictures that will have to be drawn, each key once.
    std::vector<std::size_t> missing_from(const FilmRecord& film) const;

private:
    struct Shelves {
        Shelves(const std::string& cache, Notices& notices)
            : frames(cache, cache_section::frames, notices),
              segments(cache, cache_section::segments, notices) {}

        KeyedStore frames;
        KeyedStore segments;
    };

    std::optional<std::string> find_on(KeyedStore Shelves::* shelf, const Digest& key) const;
    bool has_on(KeyedStore Shelves::* shelf, const Digest& key) const;

    Shelves shelves_;
    std::map<std::string, Shelves> archives_;
    Notices& notices_;
};

}  // namespace oscar::frameclerk
