#pragma once

// Collects the settings, bindings and final statements that a saved script needs to restore one object.

#include "director/saving/speller.hpp"

namespace oscar {

struct ObjectRecord {
    struct Setting {
        std::string text;  ///< A selector and its argument.
        std::vector<Object*> needs;
    };

    std::vector<Setting> settings;      ///< In the order in which they are to be sent.
    std::vector<std::string> bindings;  ///< Whole statements, as are `final_statements`.
    std::vector<std::string> last_words;
};

/// The objects that the record refers to are appended to `value_writer.mentioned`.
ObjectRecord record_of(Object& object, Speller& speller, const std::string& folder);

}  // namespace oscar
