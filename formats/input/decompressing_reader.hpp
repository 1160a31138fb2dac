#pragma once

// Reads a compressed file or a zip archive sequentially, through libarchive.

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace oscar::formats {

class DecompressingReader {
public:
    /// Supplies the next chunk of compressed input, or an empty string at its end.
    using Fetch = std::function<std::string()>;

    virtual ~DecompressingReader() = default;

    /// Advances to the next member and returns its name. A compressed file has one member.
    virtual std::optional<std::string> next_member() = 0;
    /// The next chunk of the current member, valid until the next call. Empty at the member's end.
    virtual std::string_view read() = 0;
    /// How many bytes of compressed input have been consumed.
    virtual std::uint64_t bytes_consumed() const = 0;

    std::string failure;           ///< libarchive's error message; empty if all is well.
    bool has_input_ended = false;  ///< Whether the compressed input has run out.
};

/// Defined in the lazily loaded library `archive`: call it through OSCAR_LATE.
std::unique_ptr<DecompressingReader> open_packed(DecompressingReader::Fetch fetch, bool is_zip);

}  // namespace oscar::formats
