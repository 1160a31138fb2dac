#pragma once

#include "base/error.hpp"
#include "frameclerk/film_record.hpp"

namespace oscar {

/// A line for each run of frames that were drawn for one reason. `drawn` holds places among the film's
/// pictures.
std::string reasons_for_drawing(const FilmRecord& film, const std::optional<FilmRecord>& before,
                                const std::vector<std::size_t>& drawn);

/// If the same script now frames or colours its data otherwise, because that has grown: how to keep it as it
/// was.
std::optional<Diagnostic> advice_on_growth(const FilmRecord& film, const FilmRecord& before);

}  // namespace oscar
