#pragma once

#include "director/saving/speller.hpp"

namespace oscar {

/// All that a saved script says of one object.
struct ObjectRecord {
    struct Setting {
        std::string text;  ///< A selector and its argument.
        std::vector<Object*> needs;
    };

    std::vector<Setting> settings;      ///< In the order in which they are to be sent.
    std::vector<std::string> bindings;  ///< Whole statements, like the next.
    std::vector<std::string> last_words;
};

/// The objects that it mentions are left in the speller.
ObjectRecord record_of(Object& object, Speller& speller, const std::string& folder);

}  // namespace oscar
