#pragma once

#include "stage/data/geometry.hpp"

namespace oscar {

/// A choice of particles, as in `protein and not (name H* or within 5 of resname LIG)`. docs/particles.md has
/// the words.
struct Selection {
    enum class Kind : std::uint8_t {
        either,  ///< Of its parts.
        both,
        negation,  ///< Of its one part.
        within,    ///< `number` of its one part.
        same,      ///< `field` as its one part.
        keyword,   ///< `field` is the word.
        compare,   ///< `field`, `sign`, `number`.
        match,     ///< `field` has one of `words`, or lies in one of `ranges`.
    };

    Kind kind = Kind::keyword;
    std::string field;
    std::string sign;
    double number = 0;
    std::vector<std::string> words;
    std::vector<Range> ranges;
    std::vector<Selection> parts;

    /// The error has no place, but shows where in the text it is.
    static Selection parse(const std::string& text);

    /// The fields that the text names, which must exist; and those that its keywords use, if they do.
    void list_fields(std::vector<std::string>& named, std::vector<std::string>& implied) const;
    /// They ascend.
    std::vector<std::uint32_t> places_in(const ParticleSet& atoms) const;
};

const std::vector<std::string>& selection_keywords();

}  // namespace oscar
