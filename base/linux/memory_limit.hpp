#pragma once

// How much memory this process may use.

#include <cstdint>
#include <string>

namespace oscar::inline base {

/// The machine's memory, or the least limit of the process's cgroups, as Slurm and containers set them.
/// `root` is where `proc` and `sys` are.
std::uint64_t memory_limit(const std::string& root = "/");

}  // namespace oscar::inline base
