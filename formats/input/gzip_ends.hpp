#pragma once

#include "base/file.hpp"
#include "formats/input/bytes.hpp"

// What libarchive leaves undone at the end of gzip data.

namespace oscar {

/// Whether the first `used` bytes of `packed` state the checksums that `unpacked` has. libarchive passes
/// over them, and a changed bit would then be a wrong number.
bool gzip_sums_agree(Bytes& packed, std::uint64_t used, const File& unpacked);

/// Of gzip data that is cut short, what follows the `given` bytes: libarchive gives whole blocks of 64 kB
/// only. Empty where so much has been given that the rest is not worth the time.
std::string gzip_remainder(Bytes& packed, std::uint64_t given);

}  // namespace oscar
