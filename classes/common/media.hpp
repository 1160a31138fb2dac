#pragma once

#include "base/file_check.hpp"
#include "director/convert.hpp"
#include "director/director.hpp"
#include "stage/production.hpp"

namespace oscar {

// Files are looked at as soon as they are named, so that a missing one stops no film halfway.

inline MediaInfo probe_media(Director& director, const FileName& name) {
    return read_as_media(name.path, [&] { return director.service<Production>().services.probe(name.path); });
}

inline Size size_of_picture(Director& director, const FileName& name) {
    const std::optional<Size> size = probe_media(director, name).size;
    if (!size) throw Error("`" + name.typed + "` holds no picture");
    return *size;
}

}  // namespace oscar
