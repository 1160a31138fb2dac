#include "frameclerk/reasons.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/text.hpp"

namespace oscar::frameclerk {

namespace {

std::string changes_between(const FilmRecord& film, const ShotFingerprint& now, const FilmRecord& before,
                            const ShotFingerprint& then) {
    constexpr std::array<const char*, ShotFingerprint::aspect_count> descriptions{
        "the build of OSCAR or its renderer",
        "the size or the renderer's settings",
        "the camera",
        "the lights",
        "the background or the fog",
        "which actors are shown",
        "poses",
        "shapes or data",
        "colours or materials",
        "motion blur"};
    const auto differs = [&](std::size_t aspect) {
        return now.aspects.at(aspect) != then.aspects.at(aspect);
    };
    std::vector<std::string> changed;
    for (std::size_t aspect = 0; aspect < descriptions.size(); ++aspect) {
        // Where actors come or go, all else about them differs too.
        if (differs(aspect) && (aspect <= ShotFingerprint::cast || aspect == ShotFingerprint::blur ||
                                !differs(ShotFingerprint::cast)))
            changed.emplace_back(descriptions.at(aspect));
    }
    std::vector<std::string> actors;
    for (std::size_t i = 0; i < film.names.size(); ++i) {
        const auto old =
            static_cast<std::size_t>(std::ranges::find(before.names, film.names[i]) - before.names.begin());
        if (old < before.names.size()
                ? then.actors.at(old) != now.actors.at(i)
                : before.names.size() < ShotFingerprint::max_named_actors && now.actors.at(i) != 0)
            actors.push_back("`" + film.names[i] + "`");
    }
    return "a change in " + (changed.empty() ? "what the renderer receives" : joined(changed, ", and in ")) +
           (actors.empty() ? "" : " (" + joined(actors) + ")");
}

std::string format_exact_point(const Vec3& point) {
    return fmt::format("({}, {}, {})", point.x, point.y, point.z);
}

}  // namespace

std::string reasons_for_drawing(const FilmRecord& film, const std::optional<FilmRecord>& before,
                                const std::vector<std::size_t>& drawn) {
    if (drawn.empty()) return "no frame was drawn: the cache had them all\n";
    std::set<Digest> old_keys;
    for (std::size_t i = 0; before && i < before->pictures.size(); ++i)
        old_keys.insert(before->pictures[i].key);
    const auto reason_for = [&](std::size_t index) -> std::string {
        const FilmRecord::Picture picture = film.pictures[index];
        if (!before) return "the cache knows no earlier run of this script";
        if (old_keys.contains(picture.key))
            return before->is_recorded ? "they were pruned from the cache, or damaged"
                                       : "the last run did not get to them";
        const std::size_t old =
            before->first_picture_of(picture.frame) + index - film.first_picture_of(picture.frame);
        if (old >= before->first_picture_of(picture.frame + 1))
            return "the last run had no such picture there";
        return (film.fps != before->fps ? "another frame rate, with " : "") +
               changes_between(film, picture.fingerprint, *before, before->pictures[old].fingerprint);
    };
    std::string text;
    for (std::size_t i = 0; i < drawn.size();) {
        const std::string reason = reason_for(drawn[i]);
        const std::int64_t first = film.pictures[drawn[i]].frame;
        std::int64_t last = first;
        for (++i;
             i < drawn.size() && film.pictures[drawn[i]].frame <= last + 1 && reason_for(drawn[i]) == reason;
             ++i)
            last = film.pictures[drawn[i]].frame;
        const auto time = [&](std::int64_t frame) { return static_cast<double>(frame) / film.fps; };
        text += first == last ? fmt::format("frame {} ({:.2f} s): {}\n", first, time(first), reason)
                              : fmt::format("frames {} to {} ({:.2f} to {:.2f} s): {}\n", first, last,
                                            time(first), time(last), reason);
    }
    return text;
}

std::optional<Diagnostic> advice_on_growth(const FilmRecord& film, const FilmRecord& before) {
    const FilmRecord::AutoFit& now = film.auto_fit;
    const FilmRecord::AutoFit& then = before.auto_fit;
    if (film.script_hash != before.script_hash || then.steps == 0 || now.steps <= then.steps)
        return std::nullopt;
    Diagnostic advice(
        fmt::format("the data has grown from {} steps to {}, and what is chosen from it has changed, so the "
                    "old frames are drawn again",
                    then.steps, now.steps));
    if (now.position != then.position || now.focal_point != then.focal_point)
        advice.hints.push_back(
            fmt::format("to keep the framing, give a CAMERA `position= {} focal_point= {}`, and no `frame:`",
                        format_exact_point(then.position), format_exact_point(then.focal_point)));
    for (std::size_t i = 0; i < std::min(now.colors.size(), then.colors.size()); ++i) {
        const auto& [actor, range] = then.colors[i];
        if (now.colors[i].range != range)
            advice.hints.push_back(
                fmt::format("to keep the colours{}, give the modeler `color_range= ({}, {})`",
                            actor.empty() ? "" : " of `" + actor + "`", range.low, range.high));
    }
    return advice.hints.empty() ? std::nullopt : std::optional(std::move(advice));
}

}  // namespace oscar::frameclerk
