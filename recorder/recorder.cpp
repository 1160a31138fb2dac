#include "recorder/recorder.hpp"

#include "base/late_library.hpp"
#include "base/text.hpp"
#include "recorder/mp4_recorder.hpp"
#include "recorder/png_recorder.hpp"

namespace oscar {

void check_output_name(const std::string& path) {
    if (lower_case(path).ends_with(".mp4") || lower_case(path).ends_with(".png")) return;
    throw Error("cannot tell from `" + path + "` which format to write", Error::Kind::usage)
        .hint("end the name in .mp4, or write numbered pictures with a name such as frames/%05d.png");
}

std::unique_ptr<Recorder> open_recorder(const Recording& recording, Notices& notices) {
    check_output_name(recording.path);
    return lower_case(recording.path).ends_with(".png")
               ? open_png_recorder(recording)
               : OSCAR_LATE("video", open_mp4_recorder)(recording, notices);
}

}  // namespace oscar
