#pragma once

// The last block of a CIF text, as gemmi parses it. Clang cannot compile gemmi's document as C++20, so this
// header and its source keep to C++17.

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace oscar::formats {

class CifBlock {
public:
    explicit CifBlock(std::string_view text);

    /// The unquoted values of these tags. A tag that starts with `?` is optional. Absent or unknown values
    /// are "".
    std::vector<std::vector<std::string>> rows(const std::string& prefix,
                                               const std::vector<std::string>& tags) const;

    std::string failure;  ///< The parser's error message, or "" on success.
    std::uint64_t failed_line = 0;

private:
    struct Document;
    std::shared_ptr<Document> document_;
};

}  // namespace oscar::formats
