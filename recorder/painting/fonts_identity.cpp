#include <cairo.h>
#include <fontconfig/fontconfig.h>
#include <pango/pango.h>

#include <set>

#include "base/archive.hpp"
#include "base/file.hpp"
#include "base/late_library.hpp"
#include "recorder/overlay_painter.hpp"

namespace oscar::recorder {

Digest fonts_identity() {
    // Any font may stand in for a letter that the chosen one lacks.
    std::set<std::string> files;
    const auto add = [&](const FcChar8* path) { files.insert(reinterpret_cast<const char*>(path)); };
    const FcFontSet* fonts = FcConfigGetFonts(nullptr, FcSetSystem);
    for (int i = 0; fonts != nullptr && i < fonts->nfont; ++i) {
        FcChar8* path = nullptr;
        if (FcPatternGetString(fonts->fonts[i], FC_FILE, 0, &path) == FcResultMatch) add(path);
    }
    if (FcStrList* settings = FcConfigGetConfigFiles(nullptr)) {
        while (const FcChar8* path = FcStrListNext(settings)) add(path);
        FcStrListDone(settings);
    }
    ArchiveWriter facts;
    facts(pango_version(), cairo_version(), FcGetVersion(),
          std::string(pango_language_to_string(pango_language_get_default())));
    for (const std::string& path : files) facts(stamp_of(path));
    return hash_bytes(facts.bytes);
}
OSCAR_LATE_EXPORT(fonts_identity);

}  // namespace oscar::recorder
