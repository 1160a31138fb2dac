#pragma once

// The entry point of the script fuzzer.

#include <cstddef>
#include <cstdint>

/// Formats, runs and checks any bytes as a script, under --safe and a step budget. Any failure other than an
/// Error ends the process.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size);
