#pragma once

// Parses the text of a selection, and finds the particles that it chooses.
//
// A comparison may be a formula, as in `hypot(x, y) < 5`. Only the script's parser can read that, so the
// caller compiles it, and gives the particles a field with its result, named by its text.

#include <functional>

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
        formula,   ///< A comparison that can only be read as a formula.
    };

    Kind kind = Kind::keyword;
    std::string field;
    std::string sign;
    double number = 0;
    std::vector<std::string> words;
    std::vector<Range> ranges;
    std::vector<Selection> parts;
    /// A comparison's text. In `a-b > 0` it is a formula only if there is no field `a-b`.
    std::string formula;

    /// The error has no place, but shows where in the text it is.
    static Selection parse(const std::string& text);

    /// The fields that the text names, which must exist, with its formulas among them; and those that its
    /// keywords use, if they do. `is_formula` decides for a word that may be either.
    void list_fields(std::vector<std::string>& named, std::vector<std::string>& implied,
                     const std::function<bool(const std::string&)>& is_formula) const;
    /// They ascend.
    std::vector<std::uint32_t> places_in(const ParticleSet& atoms) const;
};

const std::vector<std::string>& selection_keywords();
/// Ids, indices and coordinates, which all particles have, and which are more precise than fields.
bool is_intrinsic_field(const std::string& name);

}  // namespace oscar
