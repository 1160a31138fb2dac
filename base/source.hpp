#pragma once

// Script sources, spans within them, and the file, line and column that diagnostics show.

#include <cstdint>
#include <memory>
#include <string>

namespace oscar::inline base {

/// A position in a file, as it is shown to the user. Whatever is unknown is empty or 0.
struct Location {
    std::string file;
    std::uint64_t line = 0;
    int column = 0;  ///< In characters, from 1.
    int width = 0;   ///< How many characters the caret underlines.
    std::string excerpt;

    bool known() const { return !file.empty(); }
    /// `file:line:column`, as far as it is known.
    std::string label() const;
};

/// A range of bytes in a source.
struct Span {
    std::uint32_t begin = 0;
    std::uint32_t end = 0;
};

struct Source;

/// A piece of a script. It is cheap to keep: lines and columns are counted only when it is shown.
struct SourceSpan {
    std::shared_ptr<const Source> source;
    Span bytes;

    Location locate() const;
    /// The text that it covers.
    std::string spelling() const;
    /// Resolves `path` against the folder of the script that holds this span.
    std::string resolve(const std::string& path) const;
    /// The id of the console that sent this source or its parent; 0 for the script's own code.
    std::uint64_t client() const;
};

struct Source {
    std::string name;
    std::string text;
    SourceSpan literal;  ///< For an action string: the string literal that it came from.
    SourceSpan
        included_from;  ///< For an included file, the directive; for text that a script computed, its use.
    bool is_computed = false;
    std::uint64_t first_line = 1;  ///< What is typed at the prompt is numbered on from the lines before.
    std::uint64_t client = 0;      ///< The console that sent it, if any; see `SourceSpan::client`.
};

}  // namespace oscar::inline base
