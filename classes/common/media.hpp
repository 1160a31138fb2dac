#pragma once

// Helpers that probe picture, video and sound files through MediaServices.

#include "base/file_check.hpp"
#include "classes/common/media_services.hpp"
#include "director/convert.hpp"
#include "director/director.hpp"

namespace oscar::classes {

// Files are probed as soon as they are named, so that a missing one does not stop a film halfway.

inline MediaInfo probe_media(Director& director, const FileName& name) {
    return read_as_media(name.path, [&] { return director.service<const MediaServices>().probe(name.path); });
}

/// The result has a size.
inline MediaInfo probe_picture(Director& director, const FileName& name) {
    MediaInfo info = probe_media(director, name);
    if (!info.size) throw Error("`" + name.typed + "` holds no picture");
    return info;
}

inline Size size_of_picture(Director& director, const FileName& name) {
    return probe_picture(director, name).size.value();
}

}  // namespace oscar::classes
