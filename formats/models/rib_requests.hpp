#pragma once

// Parses an ASCII RenderMan RIB file into requests and their arguments, without interpreting them.

#include <memory>
#include <span>

#include "formats/models/model_data.hpp"
#include "formats/text/text_cursor.hpp"

namespace oscar::formats {

/// One request of a RenderMan RIB file.
struct RibRequest {
    /// An array, a string, or numbers that stand together without brackets.
    struct Argument {
        std::vector<double> numbers;
        std::vector<std::string> words;
        bool is_bare = false;
    };

    std::string_view name;
    std::vector<Argument> arguments;

    /// The numbers before the first string, however they are bracketed. Throws if there are under
    /// `min_count`.
    std::vector<double> numbers(std::size_t min_count) const;
    /// An argument's numbers, or its first string. Empty if the argument is missing or of the other type.
    const std::vector<double>& array(std::size_t index) const;
    std::string word(std::size_t index) const;
    /// The value after the name of a parameter, which may have a declaration in front. Null if there is none.
    const Argument* parameter(std::string_view wanted) const;
};

class RibFile {
public:
    explicit RibFile(ModelFile file);
    RibFile(const RibFile&) = delete;
    RibFile& operator=(const RibFile&) = delete;

    Error error(const std::string& message, const RibRequest& at) const {
        return words_.error(message, at.name);
    }
    Diagnostic warning(const std::string& message, const RibRequest& at) const {
        return Diagnostic(message).at(words_.locate(at.name));
    }

    const ModelFile source;  ///< Its bytes are the decoded text.
    std::vector<RibRequest> requests;

private:
    RibRequest::Argument argument();

    TextCursor words_;
};

}  // namespace oscar::formats
