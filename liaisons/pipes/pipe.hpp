#pragma once

// Reads standard input and named pipes as data streams.

#include "formats/input/byte_source.hpp"

namespace oscar::liaisons {

/// Whether the path names standard input: `-`, or `/dev/stdin`.
bool is_standard_input(const std::string& path);
/// Whether the path names standard input or a named pipe.
bool is_pipe(const std::string& path);

/// Starts to empty the pipe into a spool, so that its writer never waits for the drawing.
formats::ByteSourcePtr open_pipe(const std::string& path);

}  // namespace oscar::liaisons
