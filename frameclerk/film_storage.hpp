#pragma once

// Archives, restores and drops the cached frames of whole films. An archive is a folder laid out like a
// cache.

#include "base/cache_pruning.hpp"
#include "frameclerk/film_record.hpp"

namespace oscar::frameclerk {

struct TransferResult {
    CacheUsage frames;
    std::uint64_t shared = 0;   ///< Pictures that stay for another film.
    std::uint64_t missing = 0;  ///< Pictures that were not there, or damaged.
};

/// Copies the film's entries to the archive. Once the copies are on disk, it removes from the cache those
/// that no other film needs.
TransferResult archive_film(const std::string& cache, const FilmRecord& film, const std::string& archive);
/// Copies the film's entries back into the cache, and leaves the archive unchanged.
TransferResult restore_film(const std::string& cache, const FilmRecord& film, const std::string& archive);
/// Removes the film's record, and the entries that no other film needs.
CacheUsage drop_film(const std::string& cache, const FilmRecord& film);

}  // namespace oscar::frameclerk
