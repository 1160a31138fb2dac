#pragma once

#include "frameclerk/film_record.hpp"

// The SQLite catalogue of a cache. It is made from the files, and never the other way round. It is changed in
// a copy that then replaces it, so it needs no locks.

namespace oscar {

struct FilmSummary {
    std::string id;  ///< The first eight digits.
    std::string script;
    std::string output;
    std::string archive;
    std::int64_t frames = 0;
    std::int64_t cached = 0;    ///< Frames with all their pictures in the cache.
    std::int64_t archived = 0;  ///< The other frames that are whole with the archive.
    bool is_recorded = false;
};

std::string short_id(const FilmRecord& film);

std::vector<FilmSummary> rebuild_catalogue(const std::string& cache);
/// One that is missing or damaged is rebuilt.
void enter_in_catalogue(const std::string& cache, const FilmRecord& film);
bool has_catalogue(const std::string& cache);

}  // namespace oscar
