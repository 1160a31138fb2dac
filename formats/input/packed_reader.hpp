#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace oscar {

/// Reads a compressed file or a zip archive from front to back, by libarchive.
class PackedReader {
public:
    /// Gives the next of the packed bytes, and none at their end.
    using Fetch = std::function<std::string()>;

    virtual ~PackedReader() = default;

    /// Goes on to the next member, and gives its name. A compressed file has one.
    virtual std::optional<std::string> next_member() = 0;
    /// More of that member, valid until the next call. Empty at its end.
    virtual std::string_view read() = 0;
    /// How many of the packed bytes it has used.
    virtual std::uint64_t used() const = 0;

    std::string failure;       ///< Why it has ended early, if it has.
    bool has_met_end = false;  ///< Of the packed bytes.
};

/// In the late library `archive`.
std::unique_ptr<PackedReader> open_packed(PackedReader::Fetch fetch, bool is_zip);

}  // namespace oscar
