#include "stage/film_file.hpp"

#include <algorithm>
#include <filesystem>
#include <map>

#include "base/error.hpp"
#include "base/text.hpp"

namespace oscar::inline stage {

std::string FilmFile::extension() const {
    const std::string name = std::filesystem::path(path).filename();
    return lower_case(name.substr(std::min(name.rfind('.'), name.size())));
}

Codec FilmFile::codec() const {
    using enum Codec;
    // The first codec of each format is its default.
    static const std::map<std::string, std::vector<Codec>> formats{
        {".mp4", {h264, h265}}, {".mov", {prores, h264, h265}},
        {".webm", {vp9}},       {".mkv", {ffv1, h264, h265, vp9}},
        {".gif", {gif}},        {".png", {png}}};
    const auto format = formats.find(extension());
    if (format == formats.end())
        throw Error("cannot tell from `" + path + "` which format to write",
                    recorder_span.source ? Error::Kind::plain : Error::Kind::usage)
            .at(recorder_span)
            .hint(
                "end the name in .mp4, .webm, .mov, .mkv or .gif, or write numbered pictures with a name "
                "such as frames/%05d.png; for the scene itself, `-o` also takes .glb, .pov, .rib and .svg");
    const auto name = [](Codec one) { return names_of(one)[static_cast<std::size_t>(one)]; };
    const Codec chosen = chosen_codec.value_or(format->second[0]);
    if (std::ranges::count(format->second, chosen) == 0) {
        std::vector<std::string> names(format->second.size());
        std::ranges::transform(format->second, names.begin(), name);
        throw Error("a " + extension() + " file cannot hold " + name(chosen))
            .at(recorder_span)
            .hint("it can hold " + joined(names));
    }
    if ((quality || megabytes) && chosen > vp9)
        throw Error(name(chosen) + " takes neither a `quality=` nor `megabytes=`")
            .at(recorder_span)
            .hint("`width=` and `every=` make it smaller");
    if (quality && megabytes)
        throw Error("a recorder takes a `quality=` or `megabytes=`, but not both").at(recorder_span);
    return chosen;
}

}  // namespace oscar::inline stage
