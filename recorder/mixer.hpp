#pragma once

#include <map>

#include "base/file.hpp"
#include "stage/soundtrack.hpp"

namespace oscar {

/// Adds a film's sounds up.
class Mixer {
public:
    /// It decodes every file at once, so that a damaged one stops no film halfway.
    Mixer(const std::vector<SoundEvent>& sounds, double film_length);

    /// Pairs for left and right, from the pair numbered `first`.
    std::vector<float> mix(std::int64_t first, std::int64_t count) const;

private:
    struct Voice {
        SoundEvent sound;
        const File* samples;  ///< Null for a knock.
        std::int64_t first;   ///< In the film.
        std::int64_t count;
        std::int64_t skipped;  ///< In the file.
        std::int64_t available;
    };

    static std::vector<float> samples_of(const Voice& voice, std::int64_t from, std::int64_t count);

    std::map<std::string, File> files_;
    std::vector<Voice> voices_;
};

}  // namespace oscar
