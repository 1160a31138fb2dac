#pragma once

// Maps files into memory. A solver may cut a file short while it is mapped, which would end the process with
// SIGBUS. Here what is gone reads as zeros instead, and the change is found by the file's stamp or hash.

#include <cstdint>
#include <memory>
#include <string_view>

namespace oscar::inline base {

/// Gives null if the file cannot be mapped, or too many are.
std::shared_ptr<const char> map_file(int descriptor, std::uint64_t offset, std::uint64_t length);

/// Lets go of the pages of some mapped bytes that have been read, so that a long file does not add up in
/// memory. They can still be read. It does nothing to other bytes.
void release_mapped(std::string_view bytes);

}  // namespace oscar::inline base
