#pragma once

// The SQLite catalogue of a cache. It is derived from the cache's files, which remain the truth. Changes are
// made to a copy that then replaces it, so it needs no locks.

#include "frameclerk/film_record.hpp"

// The SQLite catalogue of a cache. It is made from the files, and never the other way round. It is changed in
// a copy that then replaces it, so it needs no locks.

namespace oscar::frameclerk {

struct FilmSummary {
    std::string id;  ///< The first eight hex digits of the film's id.
    std::string script;
    std::string output;
    std::string archive;
    std::int64_t frames = 0;
    std::int64_t cached = 0;    ///< Frames with all their pictures in the cache.
    std::int64_t archived = 0;  ///< Frames that are complete only with the archive's pictures.
    bool is_recorded = false;
};

std::string short_id(const FilmRecord& film);

std::vector<FilmSummary> rebuild_catalogue(const std::string& cache);
/// Adds or replaces the film's rows. A missing or damaged catalogue is rebuilt.
void enter_in_catalogue(const std::string& cache, const FilmRecord& film);
bool has_catalogue(const std::string& cache);

}  // namespace oscar::frameclerk
