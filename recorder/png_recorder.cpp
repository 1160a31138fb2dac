#include <fmt/core.h>
#include <zlib.h>

#include <deque>
#include <filesystem>

#include "base/atomic_file.hpp"
#include "base/name_pattern.hpp"
#include "base/png_encoder.hpp"
#include "base/written_files.hpp"
#include "recorder/recorder.hpp"

namespace oscar::recorder {
namespace {

/// An iTXt chunk, which libpng's simplified interface cannot write.
std::string text_chunk(const std::string& keyword, const std::string& text) {
    const auto word = [](std::uint64_t number) {
        return std::string{static_cast<char>(number >> 24U), static_cast<char>(number >> 16U),
                           static_cast<char>(number >> 8U), static_cast<char>(number)};
    };
    const std::string body = "iTXt" + keyword + std::string(5, '\0') + text;
    return word(body.size() - 4) + body +
           word(crc32_z(0, reinterpret_cast<const Bytef*>(body.data()), body.size()));
}

NumberedFiles pictures_for(const Recording& recording) {
    if (recording.frames > 1 && !NamePattern(recording.file.path).is_numbered()) {
        throw Error(fmt::format("the film has {} frames, and `{}` names one picture", recording.frames,
                                recording.file.path),
                    Error::Kind::usage)
            .hint("number them, as in -o frames/%05d.png, or take one with `oscar still`");
    }
    return {recording.file.path, static_cast<std::size_t>(recording.frames), "the film"};
}

class PngRecorder final : public Recorder {
public:
    explicit PngRecorder(const Recording& recording)
        : recording_(recording), names_(pictures_for(recording)) {
        files_.emplace_back(names_.name(0));
    }

    void record(const Image& frame) override {
        if (recorded_ > 0) files_.emplace_back(names_.name(recorded_));
        files_.back().write(encode_png(frame, recording_));
        ++recorded_;
    }

    void finish() override {
        for (AtomicFile& file : files_) names_.publish(file);
        if (!recording_.is_still) names_.remove_stale();
    }

private:
    Recording recording_;
    NumberedFiles names_;
    std::deque<AtomicFile> files_;
    std::size_t recorded_ = 0;
};

}  // namespace

std::string encode_png(const Image& image, const Recording& recording) {
    constexpr std::size_t end_of_header = 33;
    return png_of(image.pixels, image.size.width, recording.is_transparent)
        .insert(end_of_header, text_chunk("Title", recording.title) + text_chunk("Software", program_name()));
}

std::unique_ptr<Recorder> open_png_recorder(const Recording& recording) {
    return std::make_unique<PngRecorder>(recording);
}

}  // namespace oscar::recorder
