#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace oscar {

/// The last block of a CIF text, as gemmi parses it. Clang cannot compile gemmi's document as C++20, so this
/// and its source keep to C++17.
class CifBlock {
public:
    explicit CifBlock(const std::string& text);

    /// Without their quotes. A tag with `?` in front may be absent. What is absent or unknown is empty.
    std::vector<std::vector<std::string>> rows(const std::string& prefix,
                                               const std::vector<std::string>& tags) const;

    std::string failure;  ///< Empty if it could be parsed.
    std::uint64_t failed_line = 0;

private:
    struct Document;
    std::shared_ptr<Document> document_;
};

}  // namespace oscar
