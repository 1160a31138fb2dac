#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "formats/fields/foam/foam_text.hpp"

namespace oscar {

struct FoamDictionary;

/// A keyword with its words, or with a dictionary.
struct FoamEntry {
    std::string key;  ///< A pattern keeps its quotes.
    std::vector<std::string> words;
    std::shared_ptr<const std::vector<double>> list;  ///< What follows `List<scalar>` and its kin.
    std::shared_ptr<const FoamDictionary> dictionary;
};

struct FoamDictionary {
    std::vector<FoamEntry> entries;
    std::map<std::string, std::size_t> places;
    std::size_t depth = 0;  ///< Of the dictionaries inside it.

    const FoamEntry* find(const std::string& key) const;
    /// That entry's first, or nothing.
    std::string word(const std::string& key) const;
};

/// Thrown for what only OpenFOAM can work out, such as `#codeStream`.
struct FoamFormula {
    std::string word;
};

/// Thrown for a whole list that is for another mesh.
struct FoamMisfit {
    Error error;
};

/// The file that an `#include` in `including` names. Empty if there is none.
using FoamIncludes = std::function<std::string(const std::string& including, const std::string& name)>;

/// The entries up to `end`, or to the file's end, with macros and includes put in. No list that repeats one
/// item may be longer than `most`.
FoamDictionary read_foam_dictionary(FoamText& text, std::string_view end, const FoamIncludes& includes,
                                    std::size_t most);

/// `count` items of `width` numbers, from a uniform or a nonuniform entry.
std::vector<double> foam_values(const FoamEntry& entry, std::size_t width, std::size_t count);

}  // namespace oscar
