#include <fmt/core.h>

#include "base/notices.hpp"
#include "classes/common/media.hpp"
#include "classes/common/media_services.hpp"
#include "classes/cues/core/cue.hpp"
#include "classes/scene/playback.hpp"
#include "classes/scene/scene.hpp"
#include "director/native/class_builder.hpp"
#include "director/native/idle_rules.hpp"

namespace oscar::classes {
namespace {

/// A cue that adds to the soundtrack of the scene or the editor that it runs in.
class TrackCue : public Cue {
protected:
    Soundtrack& soundtrack() const {
        Soundtrack* running = director().service<Playback>().soundtrack;
        if (running == nullptr || !director().schedule().is_running())
            throw Error(description() + " works only while a scene or an editor runs");
        return *running;
    }
    /// The scene's time at which the cue began, which may lie between two ticks.
    double began_at() const { return director().schedule().time() - elapsed() / effective_rate(); }
};

class Sound final : public TrackCue {
public:
    static constexpr const char* class_name = "SOUND";

    void set_file(const FileName& name) {
        if (!probe_media(director(), name).has_sound) throw Error("`" + name.typed + "` holds no sound");
        file_seconds_ = director().service<const MediaServices>().sound_duration(name.path);
        file.set(name);
    }

    void play() {
        SlotBase::forbid_in_binding("play a sound");
        soundtrack().sounds.push_back(event(director().schedule().time()));
        soundtrack().sounds.back().is_one_shot = true;
        if (file.is_set()) keep_scene_going();
    }
    void on_made() override {
        Cue::on_made();
        tail_ = nullptr;
        awaited_in_run_ = 0;
        director().release(*this);  // it may be waiting for a contact that never comes
    }
    void trace(Tracer& tracer) const override {
        Cue::trace(tracer);
        tracer.mark(tail_);
    }

    bool is_sound() const override { return true; }
    bool is_waited_for(double start_time, double pictures_end) const override {
        // Without `music=`, a sound that starts under the pictures and goes on long after is taken for music.
        constexpr double max_wait = 15;
        if (is_music()) return false;
        const double overhang = start_time + length() / effective_rate() - pictures_end;
        return music() == false || !file.is_set() || has_reached(start_time, pictures_end) ||
               overhang <= std::max(max_wait, pictures_end / 4);
    }
    bool keeps_scene_going() const override {
        if (!Cue::keeps_scene_going()) return false;
        const Schedule& schedule = director().schedule();
        if (duration() || awaited_in_run_ == schedule.run_number()) return true;
        // Scripts may have kept the pictures going for longer than the scene has planned.
        const Scene* scene = Scene::running(director());
        const double pictures_end = std::max(schedule.time(), scene != nullptr ? scene->planned_end() : 0);
        if (!is_waited_for(start() / rate(), pictures_end)) return false;
        awaited_in_run_ = schedule.run_number();
        return true;
    }
    bool is_paced_by_data() const override { return !duration(); }

    Slot<FileName> file;
    Slot<double> pitch{880};
    Slot<double> from;
    Slot<double> gain{1};
    Slot<double> fade_in;
    Slot<double> fade_out;
    Slot<bool> loop;
    Slot<std::optional<bool>> music;

private:
    double natural_length() const override {
        constexpr double knock_seconds = 0.25;
        const double seconds = file().path.empty() ? knock_seconds : file_seconds_;
        return loop() ? infinity : std::max(seconds - from(), 0.0) * effective_rate();
    }

    /// Whether the script shows that it is meant to be cut. Nobody fades out words, but to avoid a click.
    bool is_music() const {
        constexpr double min_fade = 0.5;
        return music().value_or(loop() || fade_out() >= min_fade);
    }

    SoundEvent event(double time) const {
        // The mixer knows to the sample where a file ends.
        const double seconds = duration().value_or(infinity) / effective_rate();
        return {file().path, pitch(), time, seconds, from(), gain(), fade_in(), fade_out(), loop()};
    }

    /// A sound that is set off has no turns of its own, so a plain cue stands in for it.
    void keep_scene_going() {
        const Scene* scene = Scene::running(director());
        const double now = director().schedule().time();
        const double seconds = length() / effective_rate();
        if (scene == nullptr || scene->duration() || !std::isfinite(seconds) ||
            !is_waited_for(now, now + 2 * time_tolerance))
            return;
        if (tail_ == nullptr) tail_ = &director().make<Cue>();
        director().send(tail_, "duration=", seconds);
        director().send(tail_, "start!");
    }

    void on_begin() override {
        index_ = soundtrack().sounds.size();
        soundtrack().sounds.push_back(event(began_at()));
    }
    void on_end() override {
        if (!index_) return;  // it was ended by its own start actions
        SoundEvent& playing = soundtrack().sounds.at(std::exchange(index_, {}).value());
        if (is_due_to_end() && !duration()) return;
        playing.length = std::min(playing.length, director().schedule().time() - playing.time);
        if (is_closing()) tell_of_cut(playing);
    }

    void tell_of_cut(const SoundEvent& played) const {
        constexpr double unheard = 0.1;
        const double lost = natural_length() / effective_rate() - played.length;
        if (is_music() || duration() || !file.is_set() || !(lost > unheard) || !std::isfinite(lost)) return;
        director().notices.note(
            Diagnostic(fmt::format("the last {:.3g} s of {} are cut off, since {} ends first", lost,
                                   description(), director().schedule().scene()->description()))
                .at(made_at().locate())
                .hint("`music= true` says that this is meant. With `music= false`, a film with no "
                      "`duration=` waits for it"));
    }

    double file_seconds_ = 0;
    std::optional<std::size_t> index_;
    Cue* tail_ = nullptr;
    mutable std::uint64_t awaited_in_run_ = 0;
};

class SubtitleCue final : public TrackCue {
public:
    static constexpr const char* class_name = "SUBTITLE";

    void set_file(const FileName& name) {
        listed_ = director().service<const MediaServices>().read_subtitles(name.path);
        file.set(name);
    }

    Slot<std::string> text;
    Slot<FileName> file;
    Slot<std::optional<bool>> burn;

private:
    double natural_length() const override { return file.is_set() ? infinity : 3; }

    void on_begin() override {
        first_ = soundtrack().subtitles.size();
        const std::vector<Subtitle> typed{{{0, length()}, text()}};
        for (const Subtitle& own : file.is_set() ? listed_ : typed) {
            if (own.times.low < length())
                soundtrack().subtitles.push_back(
                    {{began_at() + own.times.low / effective_rate(),
                      began_at() + std::min(own.times.high, length()) / effective_rate()},
                     own.text,
                     burn()});
        }
        count_ = soundtrack().subtitles.size() - first_;
    }
    void on_end() override {
        // Subtitles not yet reached get a length of 0 instead of being erased, to keep other cues' indices.
        for (std::size_t left = std::exchange(count_, 0); left > 0; --left) {
            Range& times = soundtrack().subtitles.at(first_ + left - 1).times;
            times.high = std::clamp(director().schedule().time(), times.low, std::max(times.low, times.high));
        }
    }

    std::size_t first_ = 0;
    std::size_t count_ = 0;
    std::vector<Subtitle> listed_;
};

}  // namespace

void declare_sounds(Director& director) {
    const SlotOptions seconds{"seconds", not_negative};
    ClassBuilder<Sound>(director, "CUE",
                        "A sound track, among the cues of an editor or a scene; or a sound that a script "
                        "sets off. It lasts as long as its file.")
        .slot("file", &Sound::file, &Sound::file, &Sound::set_file,
              "Any that FFmpeg reads. Unless set, it is a short knock.")
        .slot("pitch", &Sound::pitch, "Of that knock.", {"hertz", Limits{20, 20000}})
        .slot("from", &Sound::from, "Where in the file it starts.", seconds)
        .slot("gain", &Sound::gain, "Multiplies its amplitude.", {.limits = not_negative})
        .slot("fade_in", &Sound::fade_in, "From silence.", seconds)
        .slot("fade_out", &Sound::fade_out, "To silence, at its end or the film's.", seconds)
        .slot("loop", &Sound::loop, "Whether it starts again until its time is over.")
        .slot("music", &Sound::music,
              "Whether the film may end before it does. With nil, if it loops, fades out, or is far longer "
              "than the pictures.")
        .method("play!", &Sound::play, "Sets it off now, as often as it is sent.");
    ClassBuilder<SubtitleCue>(director, "CUE", "A subtitle, by default for 3 s, or all those of a file.")
        .slot("text", &SubtitleCue::text, "What it says.")
        .slot("file", &SubtitleCue::file, &SubtitleCue::file, &SubtitleCue::set_file,
              "In place of that: an .srt, timed from this cue's start.")
        .slot("burn", &SubtitleCue::burn,
              "Whether it is drawn into the picture, or is a track. With nil, a track if every file can hold "
              "one.");
    const auto has_times = [](Sound& sound) { return sound.duration() || sound.start() != 0; };
    IdleRules<Sound>(director)
        .used_by_others("nothing plays it",
                        "list it in the `cues=` of a scene or an editor, or send it `play!`")
        .only_if(
            {"pitch"}, [](Sound& sound) { return !sound.file.is_set(); }, "a file keeps its own pitch")
        .only_if({"rate"}, has_times, "a sound keeps its own speed");
    IdleRules<SubtitleCue>(director).only_if(
        {"text"}, [](SubtitleCue& one) { return !one.file.is_set(); }, "its `file=` takes the place of that");
}

}  // namespace oscar::classes
