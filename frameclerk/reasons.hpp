#pragma once

// Explains cache misses, by comparing a film's record with that of its previous run.

#include "base/error.hpp"
#include "frameclerk/film_record.hpp"

namespace oscar::frameclerk {

/// A line for each run of frames that were drawn for one reason. `drawn` holds indexes into the film's
/// pictures.
std::string reasons_for_drawing(const FilmRecord& film, const std::optional<FilmRecord>& before,
                                const std::vector<std::size_t>& drawn);

/// Advice on pinning the framing and colour ranges, if they changed only because the data has grown.
std::optional<Diagnostic> advice_on_growth(const FilmRecord& film, const FilmRecord& before);

}  // namespace oscar::frameclerk
