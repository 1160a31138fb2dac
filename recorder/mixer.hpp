#pragma once

// Mixes a film's sound events into one stereo track.

#include <map>

#include "base/file.hpp"
#include "stage/soundtrack.hpp"

namespace oscar::recorder {

class Mixer {
public:
    /// Decodes every file up front, so that a damaged one cannot stop a film halfway.
    Mixer(const std::vector<SoundEvent>& sounds, double film_length);

    /// Returns `count` interleaved stereo samples, starting at sample `first`.
    std::vector<float> mix(std::int64_t first, std::int64_t count) const;

private:
    struct Voice {
        SoundEvent sound;
        const File* samples;  ///< Null for a synthesised knock.
        std::int64_t first;   ///< The sample of the film at which the sound starts.
        std::int64_t count;
        std::int64_t skipped;  ///< Samples skipped at the start of the file.
        std::int64_t source_length;
    };

    static std::vector<float> samples_of(const Voice& voice, std::int64_t from, std::int64_t count);

    std::map<std::string, File> files_;
    std::vector<Voice> voices_;
};

}  // namespace oscar::recorder
