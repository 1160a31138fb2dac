#pragma once

// Says what each frame of a film shows. A cut refers to its reels and its edit, which must outlive it.

#include <span>

#include "base/notices.hpp"
#include "stage/composition.hpp"
#include "stage/film_results.hpp"

namespace oscar::recorder {

class Cut {
public:
    /// The film that an editor made. With no edit, it plays the reels in order at the first reel's rate and
    /// size.
    Cut(std::span<const Reel> reels, const Edit* edit, Notices& notices);
    /// Plays the chosen reels in order, with no sound. Each is given as its first moment.
    Cut(std::span<const Reel> reels, std::vector<Pane::SceneMoment> chosen);
    /// Uses the last editor's edit, if there is one. The results must hold a film.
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

    /// The scene and time shown by the frame's topmost layer that has a scene; main layers win over insets.
    std::optional<Pane::SceneMoment> moment(std::int64_t number) const;
    /// All the scenes and times that a frame shows.
    std::vector<Pane::SceneMoment> moments(double number) const;
    /// The other times of its scene that such a moment needs for motion blur.
    std::vector<double> shutter_times(const Pane::SceneMoment& moment) const;
    /// `number` may be fractional if there is no edit.
    Composition frame(double number) const { return frame(number, size_); }
    Composition frame(double number, Size size) const;

    /// Whether every output file has a subtitle track. If not, subtitles are burnt in by default.
    bool has_subtitle_track = false;

private:
    Composition layout_at(double number) const;
    /// One for each renderer that draws the moment, from the bottom up.
    std::vector<Shot> sharp_shots(const Pane::SceneMoment& moment) const;
    /// Gives the panes of the scene's render layers, which are to follow this one.
    std::vector<Pane> fill_pane(Pane& pane, Size film) const;
    void fit_to_pane(Shot& shot, const Area& area, Size film) const;

    std::span<const Reel> reels_;
    const Edit* edit_;
    Size size_;
    double fps_;
    bool is_transparent_ = false;
    Soundtrack soundtrack_;
    std::vector<Pane::SceneMoment> chosen_;      ///< The reels that are shown, where there is no edit.
    std::vector<std::int64_t> first_frames_{0};  ///< Each reel's first frame, then the total.
};

}  // namespace oscar::recorder
