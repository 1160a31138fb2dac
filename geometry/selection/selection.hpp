#pragma once

// Parses the text of a selection, and finds the particles that it chooses.
//
// A comparison may be a formula, as in `hypot(x, y) < 5`. Only the script's parser can read that, so the
// caller compiles it, and gives the particles a field with its result, named by its text.

#include <functional>

#include "stage/data/geometry.hpp"

namespace oscar::geometry {

/// A choice of particles, as in `protein and not (name H* or within 5 of resname LIG)`. docs/particles.md has
/// the words.
struct Selection {
    enum class Kind : std::uint8_t {
        disjunction,  ///< Any of its parts.
        conjunction,
        negation,  ///< Of its one part.
        within,    ///< Within the distance `number` of its one part.
        same,      ///< Has the same `field` as a particle of its one part.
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

    /// Throws an error that has no source span, but whose hints point into the text.
    static Selection parse(const std::string& text);

    /// Adds to `named` the fields and formulas that the text names, which must exist, and to `implied` the
    /// optional fields that its keywords use. `is_formula` decides for a word that may be a field or a
    /// formula.
    void list_fields(std::vector<std::string>& named, std::vector<std::string>& implied,
                     const std::function<bool(const std::string&)>& is_formula) const;
    /// The indices of the selected particles, in ascending order.
    std::vector<std::uint32_t> indices_in(const ParticleSet& atoms) const;
};

const std::vector<std::string>& selection_keywords();
/// True for ids, indices and coordinates, which all particles have, and which are more precise than fields.
bool is_intrinsic_field(const std::string& name);

}  // namespace oscar::geometry
