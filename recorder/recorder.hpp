#pragma once

#include <memory>
#include <string>

#include "base/notices.hpp"
#include "stage/image.hpp"

namespace oscar {

/// Writes a film. Nothing appears at the destination before `finish`, and a recorder that is destroyed
/// before then leaves no trace.
class Recorder {
public:
    virtual ~Recorder() = default;

    /// Frames come in order, one at a time, though not always from the same thread.
    virtual void record(const Image& frame) = 0;
    virtual void finish() = 0;
};

struct Recording {
    std::string path;
    Size size;
    double fps = 24;
    std::int64_t frames = 1;
    int threads = 1;
};

/// A usage error unless the name's ending is that of a format which can be written.
void check_output_name(const std::string& path);
/// Fails at once if the destination cannot be written.
std::unique_ptr<Recorder> open_recorder(const Recording& recording, Notices& notices);

}  // namespace oscar
