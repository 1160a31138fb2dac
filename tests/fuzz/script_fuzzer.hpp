#pragma once

#include <cstddef>
#include <cstdint>

/// Formats, runs and checks any bytes as a script, under --safe and a budget of steps. Whatever is no
/// ordinary error ends the process.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size);
