#pragma once

// What libarchive leaves undone at the end of gzip data: verifying checksums, and recovering a truncated
// tail.

#include "base/file.hpp"
#include "formats/input/bytes.hpp"

namespace oscar {

/// Whether the CRCs in the first `used` bytes of `compressed` match `decompressed`. libarchive ignores them,
/// so a flipped bit would otherwise become a wrong number.
bool gzip_sums_agree(Bytes& packed, std::uint64_t used, const File& unpacked);

/// Recovers what follows the first `delivered` bytes of truncated gzip data, since libarchive delivers only
/// whole blocks of 64 kB. Empty beyond 8 MB, where the tail is not worth the time.
std::string gzip_remainder(Bytes& packed, std::uint64_t given);

}  // namespace oscar
