#pragma once

// Parses OpenFOAM dictionaries, expanding their macros and includes.

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "formats/fields/foam/foam_list.hpp"

namespace oscar::formats {

struct FoamDictionary;

/// A keyword with its words, or with a dictionary.
struct FoamEntry {
    std::string key;  ///< A pattern keeps its quotes.
    std::vector<std::string> words;
    std::shared_ptr<const FoamList<double>> list;  ///< What follows `List<scalar>` and its kin.
    std::shared_ptr<const FoamDictionary> dictionary;
};

struct FoamDictionary {
    std::vector<FoamEntry> entries;
    std::map<std::string, std::size_t> index_by_key;
    std::size_t depth = 0;  ///< How deeply dictionaries are nested inside this one.

    const FoamEntry* find(const std::string& key) const;
    /// The first word of the entry `key`, unquoted, or an empty string.
    std::string word(const std::string& key) const;
};

/// Thrown for what only OpenFOAM can evaluate, such as `#codeStream`.
struct FoamUnevaluable {
    std::string word;
};

/// The file that an `#include` in `including` names. Empty if there is none.
using FoamIncludes = std::function<std::string(const std::string& including, const std::string& name)>;

/// Reads entries up to the token `end` (if empty, to the end of the file). A list that repeats one item may
/// be at most `max_repeat` long.
FoamDictionary read_foam_dictionary(FoamTokenizer& text, std::string_view end, const FoamIncludes& includes,
                                    std::size_t max_repeat);

}  // namespace oscar::formats
