#pragma once

// What classes need of media files and fonts. The libraries that know these lie above classes/, so the engine
// implements this interface and provides it as a service of the director.

#include <string>
#include <vector>

#include "stage/film_file.hpp"
#include "stage/overlay.hpp"
#include "stage/soundtrack.hpp"

namespace oscar::classes {

class MediaServices {
public:
    virtual ~MediaServices() = default;

    /// Throws if the file cannot be read.
    virtual MediaInfo probe(const std::string& path) const = 0;
    /// In seconds. The file must hold a sound.
    virtual double sound_duration(const std::string& path) const = 0;
    virtual std::vector<Subtitle> read_subtitles(const std::string& path) const = 0;
    /// Throws if no font of that family is installed.
    virtual void check_font(const std::string& family) const = 0;
    virtual std::vector<std::vector<Vec2>> letter_outlines(const TextOutlineRequest& order) const = 0;
};

}  // namespace oscar::classes
