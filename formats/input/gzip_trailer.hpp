#pragma once

// What libarchive leaves undone at the end of gzip data: verifying checksums, and recovering a truncated
// tail.

#include "base/file.hpp"
#include "formats/input/byte_source.hpp"

namespace oscar::formats {

/// Whether the CRCs in the first `used` bytes of `compressed` match `decompressed`. libarchive ignores them,
/// so a flipped bit would otherwise become a wrong number.
bool gzip_checksums_match(ByteSource& compressed, std::uint64_t used, const File& decompressed);

/// Recovers what follows the first `delivered` bytes of truncated gzip data, since libarchive delivers only
/// whole blocks of 64 kB. Empty beyond 8 MB, where the tail is not worth the time.
std::string gzip_remainder(ByteSource& compressed, std::uint64_t delivered);

}  // namespace oscar::formats
