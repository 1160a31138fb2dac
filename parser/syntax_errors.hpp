#pragma once

// Turns parse failures into errors with hints, and finds where parsing can resume.

#include <string_view>

#include "base/error.hpp"

namespace oscar::parser {

/// Where and why the grammar failed. Positions are byte offsets in the source's text.
struct ParseFailure {
    std::string_view expected;  ///< "a value", "`;`"
    std::size_t at;
    std::size_t last_token_end;
    std::size_t statement_begin;
    std::size_t construct_begin;  ///< Of the innermost list, body or the like that is still open.
};

/// Words the error, with a hint at what was most likely meant.
Error make_syntax_error(const std::shared_ptr<const Source>& source, const ParseFailure& failure);

/// Where the next statement probably starts. The end of the text, if what follows cannot be trusted.
std::size_t recovery_offset(std::string_view text, const ParseFailure& failure);

}  // namespace oscar::parser
