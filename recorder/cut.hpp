#pragma once

// Says what each frame of a film shows. A cut refers to its reels and its edit, which must outlive it.

#include <span>

#include "base/notices.hpp"
#include "stage/composition.hpp"
#include "stage/film_results.hpp"

namespace oscar {

class Cut {
public:
    /// An editor's film. With no edit, the reels one after another, at the first one's rate and size.
    Cut(std::span<const Reel> reels, const Edit* edit, Notices& notices);
    /// Some of the reels, one after another, with no sound.
    Cut(std::span<const Reel> reels, std::vector<std::size_t> chosen);
    /// The last editor's, if there was one. The results must hold a film.
    Cut(const FilmResults& results, Notices& notices)
        : Cut(results.reels, results.edits.empty() ? nullptr : &results.edits.back(), notices) {}

    Size size() const { return size_; }
    double fps() const { return fps_; }
    std::int64_t frames() const { return first_frames_.back(); }
    double duration() const { return static_cast<double>(frames()) / fps_; }
    /// Whether a time lies between the film's start and its end, both included.
    bool contains(double seconds) const;
    bool is_transparent() const { return is_transparent_; }
    const Soundtrack& soundtrack() const { return soundtrack_; }
    /// The frames at which another scene, clip or title begins.
    std::vector<std::int64_t> cuts() const;

    /// What the first shot of the frame's top layer is of, if it has any.
    std::optional<Pane::SceneMoment> moment(std::int64_t number) const;
    /// With no editor, the number need not be whole.
    Composition frame(double number) const { return frame(number, size_); }
    Composition frame(double number, Size size) const;

    /// Whether every file has a track for those subtitles that are not told where to go.
    bool has_subtitle_track = false;

private:
    Composition unfilled(double number) const;
    void fill(Pane& pane, Size film) const;

    std::span<const Reel> reels_;
    const Edit* edit_;
    Size size_;
    double fps_;
    bool is_transparent_ = false;
    Soundtrack soundtrack_;
    std::vector<std::size_t> chosen_;            ///< The reels that are shown, where there is no edit.
    std::vector<std::int64_t> first_frames_{0};  ///< Of each reel, and last the total.
};

}  // namespace oscar
