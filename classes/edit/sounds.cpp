#include "classes/common/media.hpp"
#include "classes/common/media_services.hpp"
#include "classes/cues/core/cue.hpp"
#include "classes/scene/playback.hpp"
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
        file.set(name);
    }

    void play() {
        SlotBase::forbid_in_binding("play a sound");
        soundtrack().sounds.push_back(event(director().schedule().time()));
        soundtrack().sounds.back().is_one_shot = true;
    }
    void on_made() override {
        Cue::on_made();
        director().release(*this);  // it may be waiting for a contact that never comes
    }

    Slot<FileName> file;
    Slot<double> pitch{880};
    Slot<double> from;
    Slot<double> gain{1};
    Slot<double> fade_in;
    Slot<double> fade_out;
    Slot<bool> loop;

private:
    SoundEvent event(double time) const {
        return {file().path, pitch(),    time,  length() / effective_rate(), from(), gain(),
                fade_in(),   fade_out(), loop()};
    }

    void on_begin() override {
        index_ = soundtrack().sounds.size();
        soundtrack().sounds.push_back(event(began_at()));
    }
    void on_end() override {
        if (!index_) return;  // it was ended by its own start actions
        SoundEvent& playing = soundtrack().sounds.at(std::exchange(index_, {}).value());
        playing.length = std::min(playing.length, director().schedule().time() - playing.time);
    }

    std::optional<std::size_t> index_;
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
    ClassBuilder<Sound>(
        director, "CUE",
        "A sound track, among the cues of an editor or a scene; or a sound that a script sets off.")
        .slot("file", &Sound::file, &Sound::file, &Sound::set_file,
              "Any that FFmpeg reads. Unless set, it is a short knock.")
        .slot("pitch", &Sound::pitch, "Of that knock.", {"hertz", Limits{20, 20000}})
        .slot("from", &Sound::from, "Where in the file it starts.", seconds)
        .slot("gain", &Sound::gain, "Multiplies its amplitude.", {.limits = not_negative})
        .slot("fade_in", &Sound::fade_in, "From silence.", seconds)
        .slot("fade_out", &Sound::fade_out, "To silence, at its end or the film's.", seconds)
        .slot("loop", &Sound::loop, "Whether it starts again until its time is over.")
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
