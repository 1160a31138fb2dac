#pragma once

// Collects the settings, bindings and final statements that a saved script needs to restore one object.

#include "director/saving/value_writer.hpp"

namespace oscar::inline director {

struct ObjectRecord {
    struct Setting {
        std::string text;  ///< A selector and its argument.
        std::vector<Object*> dependencies;
    };

    std::vector<Setting> settings;      ///< In the order in which they are to be sent.
    std::vector<std::string> bindings;  ///< Whole statements, as are `final_statements`.
    std::vector<std::string> final_statements;
};

/// The objects that the record refers to are appended to `value_writer.mentioned`.
ObjectRecord record_of(Object& object, ValueWriter& value_writer, const std::string& folder);

}  // namespace oscar::inline director
