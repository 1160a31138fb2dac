#include "recorder/mixer.hpp"

#include <algorithm>
#include <numbers>

#include "base/late_library.hpp"
#include "recorder/media.hpp"

namespace oscar::recorder {
namespace {

constexpr std::int64_t stereo_sample_bytes = 2 * sizeof(float);

std::int64_t samples_in(double seconds) {
    return std::llround(std::clamp(seconds, -1e9, 1e9) * sample_rate);
}

/// The sound of an event with no file: two decaying partials, like struck wood. `pitch` is in hertz.
float knock(double pitch, double time) {
    const double phase = 2 * std::numbers::pi * pitch * time;
    return static_cast<float>(0.45 * std::sin(phase) * std::exp(-35 * time) +
                              0.15 * std::sin(2.76 * phase) * std::exp(-90 * time));
}

}  // namespace

Mixer::Mixer(const std::vector<SoundEvent>& sounds, double film_length) {
    for (const SoundEvent& sound : sounds) {
        if (!sound.path.empty() && !files_.contains(sound.path))
            OSCAR_LATE("video", decode_sound)(sound.path,
                                              files_.emplace(sound.path, File::scratch()).first->second);
        const File* file = sound.path.empty() ? nullptr : &files_.at(sound.path);
        Voice voice{sound,
                    file,
                    samples_in(sound.time),
                    samples_in(std::min(sound.length, film_length - sound.time)),
                    samples_in(sound.file_offset),
                    file != nullptr ? static_cast<std::int64_t>(file->size()) / stereo_sample_bytes
                                    : sample_rate / 4};
        if (!sound.loops) voice.count = std::min(voice.count, voice.source_length - voice.skipped);
        if (voice.count > 0 && voice.source_length > 0) voices_.push_back(voice);
    }
}

std::vector<float> Mixer::samples_of(const Voice& voice, std::int64_t from, std::int64_t count) {
    std::vector<float> samples(2 * count);
    for (std::int64_t done = 0; done < count;) {
        const std::int64_t at = (voice.skipped + from + done) % voice.source_length;
        const std::int64_t length = std::min(count - done, voice.source_length - at);
        if (voice.samples != nullptr)
            voice.samples->read(at * stereo_sample_bytes, length * stereo_sample_bytes)
                .copy(reinterpret_cast<char*>(&samples[2 * done]), length * stereo_sample_bytes);
        for (std::int64_t i = 0; i < length && voice.samples == nullptr; ++i)
            samples[2 * (done + i)] = samples[2 * (done + i) + 1] =
                knock(voice.sound.pitch, static_cast<double>(at + i) / sample_rate);
        done += length;
    }
    return samples;
}

std::vector<float> Mixer::mix(std::int64_t first, std::int64_t count) const {
    std::vector<float> sum(2 * count);
    for (const Voice& voice : voices_) {
        const std::int64_t begin = std::max(first, voice.first);
        const std::int64_t end = std::min(first + count, voice.first + voice.count);
        if (begin >= end) continue;
        const std::vector<float> samples = samples_of(voice, begin - voice.first, end - begin);
        const auto ramp = [](std::int64_t done, double seconds) {
            return seconds > 0 ? std::min(static_cast<double>(done) / sample_rate / seconds, 1.0) : 1;
        };
        for (std::int64_t i = begin; i < end; ++i) {
            const double gain = voice.sound.gain * ramp(i - voice.first, voice.sound.fade_in) *
                                ramp(voice.first + voice.count - i, voice.sound.fade_out);
            for (const int channel : {0, 1})
                sum[2 * (i - first) + channel] +=
                    static_cast<float>(gain * samples[2 * (i - begin) + channel]);
        }
    }
    for (float& sample : sum) sample = std::isnan(sample) ? 0 : std::clamp(sample, -1.0F, 1.0F);
    return sum;
}

}  // namespace oscar::recorder
