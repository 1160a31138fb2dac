#pragma once

#include "base/cache_room.hpp"
#include "frameclerk/film_record.hpp"

// Moving and dropping the frames of whole films. An archive is a folder that is laid out as a cache is.

namespace oscar {

struct Moved {
    Tally frames;
    std::uint64_t shared = 0;   ///< Pictures that stay for another film.
    std::uint64_t missing = 0;  ///< Pictures that were not there, or damaged.
};

/// They leave the cache once their copies are on the disk, unless another film there needs them.
Moved archive_film(const std::string& cache, const FilmRecord& film, const std::string& archive);
/// The archive stays as it is.
Moved restore_film(const std::string& cache, const FilmRecord& film, const std::string& archive);
/// With all that no other film needs.
Tally drop_film(const std::string& cache, const FilmRecord& film);

}  // namespace oscar
