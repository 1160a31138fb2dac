#pragma once

// What has come through a stream may never come again, so the first Ctrl-C ends the streams and not the run.

namespace oscar {

/// While one lives, that holds from when a stream is opened.
class StreamEnding {
public:
    StreamEnding();
    StreamEnding(const StreamEnding&) = delete;
    StreamEnding& operator=(const StreamEnding&) = delete;
    ~StreamEnding();
};

void note_open_stream();
/// False where Ctrl-C has another use, as at the prompt.
bool can_end_streams();
/// Whether Ctrl-C has asked for the film so far.
bool are_streams_ended();

}  // namespace oscar
