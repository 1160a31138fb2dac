#include <fmt/core.h>

#include <algorithm>

#include "base/archive.hpp"
#include "base/file.hpp"
#include "base/text.hpp"
#include "classes/edit/recorder_class.hpp"
#include "recorder/cut.hpp"
#include "recorder/mixer.hpp"
#include "stage/film_settings.hpp"
#include "tests/support/class_trial.hpp"

// A change to any slot of any class changes what is made, or gets a message. After it, a cached film
// equals a cold one. The slots come from the class declarations.

namespace oscar::test {
namespace {

class EverySlot : public ClassTrial {
protected:
    static bool fits(Director& director, const SlotInfo& slot, const std::string& text) {
        try {
            const Value value = director.send(&director.make(*director.find_class("PARSER")),
                                              "evaluate:", director.heap.text(text));
            if (slot.limits) slot.limits->check(value, slot.name);
            slot.normalise(director.heap, value);
            return true;
        } catch (const Error&) {
            return false;
        }
    }

    static std::vector<std::string> values_for(Director& director, const SlotInfo& slot) {
        std::vector<std::string> values;
        for (std::size_t at = 0; slot.type.find("one of") != std::string::npos &&
                                 (at = slot.type.find('"', at)) != std::string::npos;) {
            const std::size_t end = slot.type.find('"', at + 1) + 1;
            values.push_back(slot.type.substr(at, end - at));
            at = end;
        }
        for (const char* value : {"true", "false", "0.3", "2", "40", "(0.9, 0.2, 0.4)", "(0.2, 0.7)",
                                  "(0.8, 0.6, 0, 0)", "'y'", "'magma'", "'card.png'", "[SPHERE new!]"})
            values.emplace_back(value);
        std::erase_if(values, [&](const std::string& text) { return !fits(director, slot, text); });
        values.resize(std::min<std::size_t>(values.size(), 5));
        return values;
    }
};

TEST_F(EverySlot, ChangesACachedFilmAsItDoesAColdOne) {
    QuietRun declarations;
    std::map<const SlotInfo*, int> tries;
    constexpr int most_tries = 4;
    int changed_the_picture = 0;
    for (const Class* type : declarations.director().classes()) {
        if (type->traits.make == nullptr || is_other_renderer(*type)) continue;
        const std::optional<std::string> plain = film_of(script_for(*type, ""), "cache");
        EXPECT_TRUE(plain) << type->name() << " needs a setting in which it makes a film: " << last_error;
        for (const SlotInfo* slot : type->slots()) {
            // A growing file is the same data, after a wait.
            if (!plain || !slot->is_listed || slot->name == "growing_file" || ++tries[slot] > most_tries)
                continue;
            int accepted = 0;
            for (const std::string& value : values_for(declarations.director(), *slot)) {
                const std::string script = script_for(*type, fmt::format("it {}= {};", slot->name, value));
                const std::optional<std::string> cold = film_of(script, "");
                if (cold && cold != plain) {
                    EXPECT_TRUE(film_of(script, "cache") == cold) << script;
                    tries[slot] = most_tries;
                    ++changed_the_picture;
                    break;
                }
                if (cold && ++accepted == 2) break;
            }
        }
    }
    RecordProperty("slots", changed_the_picture);
    EXPECT_GT(changed_the_picture, 200);
}

/// A line of slot_trials.txt.
struct SlotTrial {
    std::string class_name;
    std::vector<std::string> slots;
    std::string value;
    std::string before;
    std::string after;
    bool is_exempt = false;
};

std::vector<SlotTrial> slot_trials() {
    const std::string text = read_file(source_path("tests/film/slot_trials.txt"));
    std::vector<SlotTrial> all;
    for (std::string_view rest = text; !rest.empty();) {
        std::string_view line = trimmed(take_line(rest));
        if (line.empty() || line.starts_with('#')) continue;
        const auto take_column = [&] {
            const std::string_view column = line.substr(0, line.find(" ¦"));
            line.remove_prefix(std::min(line.size(), column.size() + std::string_view(" ¦").size()));
            return std::string(trimmed(column));
        };
        const std::string head = take_column();
        const std::vector<std::string_view> words = split_words(head);
        SlotTrial trial{std::string(words.at(0)),
                        {words.begin() + 1, words.end()},
                        take_column(),
                        take_column(),
                        take_column()};
        trial.is_exempt = trial.value.starts_with("exempt: ");
        if (trial.is_exempt) trial.value.clear();
        all.push_back(std::move(trial));
    }
    return all;
}

/// All that comes of a script.
class Made {
public:
    Made(const std::string& script, FilmOverrides overrides) : quiet("", std::move(overrides)) {
        try {
            quiet.run.execute(
                engine::Statement::script(std::make_shared<Source>(Source{"test.osc", script})));
            cut.emplace(quiet.run.results(), quiet.notices);
            list_results();
        } catch (const Error& failure) {
            error = failure.report();
        }
    }

    QuietRun quiet;
    std::optional<recorder::Cut> cut;
    std::string error;
    std::string answers;  ///< All but the pictures.
    std::string shots;    ///< If these are the same, so are the pictures.
    std::optional<std::string> pixels;

private:
    void list_results() {
        const double seconds = static_cast<double>(cut->frames()) / cut->fps();
        if (seconds > 4) throw Error("this film is too long for a trial");
        ArchiveWriter said;
        said(quiet.printed.str(), cut->frames(), cut->fps(), cut->size());
        if (!cut->soundtrack().sounds.empty())
            said(recorder::Mixer(cut->soundtrack().sounds, seconds).mix(0, 9000));
        for (const Subtitle& one : cut->soundtrack().subtitles) said(one.times, one.text, one.is_burnt);
        const FilmResults& results = quiet.run.results();
        for (const FilmFile& file :
             results.edits.empty()
                 ? classes::FilmRecorder::files_of(quiet.director().kept<classes::FilmRecorder>())
                 : results.edits.back().files)
            said(file.path, file.chosen_codec, file.quality, file.megabytes, file.width, file.frame_stride);
        answers = said.bytes;

        ArchiveWriter shown;
        for (std::int64_t frame = 0; frame < cut->frames(); ++frame) {
            const Composition picture = cut->frame(static_cast<double>(frame));
            shown(picture);
            for (const Layer& layer : picture.layers) {
                for (const Pane& pane : layer.panes) shown(pane.shot);
            }
        }
        for (const Reel& reel : results.reels) {
            for (const auto& chart : reel.timeline.charts) shown(*chart);
        }
        shots = shown.bytes;
    }
};

class SlotsOf : public EverySlot, public testing::WithParamInterface<std::string> {
public:
    /// Other renderers get the ray tracer's shot, and say what they leave out of it.
    static std::vector<std::string> classes() {
        std::vector<std::string> names = classes_to_try();
        QuietRun run;
        std::erase_if(names, [&](const std::string& name) {
            return is_other_renderer(*run.director().find_class(name));
        });
        return names;
    }

protected:
    SlotsOf() {
        for (const SlotInfo* slot : type.slots())
            usual_values_[slot] = values_for(declarations.director(), *slot);
    }

    void SetUp() override {
        EverySlot::SetUp();
        ASSERT_EQ(
            shell("sh '" + source_path("tests/film/slot_trials.sh") + "' '" + source_path("") + "'").status,
            0);
    }

    /// The nearest class's line for it, with what the lines for whole classes put before it.
    SlotTrial trial_for(const SlotInfo& slot) const {
        std::optional<SlotTrial> found;
        std::string common;
        for (const Class* above = &type; above != nullptr; above = above->parent()) {
            for (const SlotTrial& line : lines_) {
                if (line.class_name != above->name()) continue;
                if (line.slots.empty()) common.insert(0, line.before);
                if (!found && std::ranges::count(line.slots, slot.name) > 0) found = line;
            }
        }
        SlotTrial trial = found.value_or(SlotTrial());
        trial.before.insert(0, common);
        return trial;
    }

    /// Whether some value acts, or is said not to.
    bool is_heeded(const SlotInfo& slot, const SlotTrial& trial) {
        const bool is_size = slot.name == "size" && (type.name() == "RAYTRACER" || type.name() == "EDITOR");
        const FilmOverrides small{.size = is_size ? std::nullopt : std::optional(Size{48, 36}),
                                  .fps = slot.name == "fps" ? std::nullopt : std::optional(10.0)};
        last_error.clear();
        for (const std::string& value :
             trial.value.empty() ? usual_values_.at(&slot) : std::vector{trial.value}) {
            // An object that is made for the trial is made in both, so that the others keep their numbers.
            const bool is_object = value.find(" new") != std::string::npos;
            const std::string start = trial.before + (is_object ? "let given = " + value + ";" : "");
            const std::string plain_script = script_for(type, start) + trial.after;
            Made& plain = plain_for(plain_script, small);
            const std::string script = script_for(type, fmt::format("{} it {}= {};", start, slot.name,
                                                                    is_object ? "given" : value)) +
                                       trial.after;
            Made changed(script, small);
            last_error = plain.error + changed.error;
            if (!last_error.empty()) continue;
            const bool is_called_idle =
                changed.quiet.messages.find("`" + slot.name + "=` has no effect") != std::string::npos;
            const bool acts =
                differ(plain, changed, is_size || (do_shots_tell(slot) && !is_called_idle), script);
            EXPECT_FALSE(acts && is_called_idle) << "this warning is false: " << changed.quiet.messages;
            if (acts || messages_in(changed) > messages_in(plain)) return true;
        }
        return false;
    }

    QuietRun declarations;
    const Class& type = *declarations.director().find_class(GetParam());

private:
    static std::size_t messages_in(const Made& made) {
        std::size_t count = 0;
        for (std::string_view rest = made.quiet.messages; !rest.empty();)
            count += take_line(rest).starts_with(' ') ? 0 : 1;
        return count;
    }

    /// A painter or a renderer may yet ignore what is in a shot. But what cues and data inherit is drawn the
    /// same way for each, so the pixels are compared once, for the class that declares it.
    bool do_shots_tell(const SlotInfo& slot) const {
        const Director& director = type.director();
        const auto is_it = [&](const SlotInfo& own) { return &own == &slot; };
        return (type.derives_from(*director.find_class("CUE")) ||
                type.derives_from(*director.find_class("LIAISON"))) &&
               type.name() != "FIELD" && type.name() != "CREDITS" &&
               std::ranges::none_of(type.own_slots(), is_it);
    }

    static bool differ(Made& plain, Made& changed, bool by_shots, const std::string& script) {
        if (plain.answers != changed.answers) return true;
        if (plain.shots == changed.shots || by_shots) return plain.shots != changed.shots;
        try {
            for (Made* made : {&plain, &changed}) {
                if (!made->pixels) made->pixels = pixels_of(made->quiet, made->cut.value(), "");
            }
        } catch (const Error& error) {
            ADD_FAILURE() << script << '\n' << error.report();
        }
        return plain.pixels != changed.pixels;
    }

    /// Only the last is kept, since sessions must end in the reverse of the order in which they began.
    Made& plain_for(const std::string& script, const FilmOverrides& wanted) {
        const auto key = std::tuple(script, wanted.size, wanted.fps);
        if (std::exchange(plain_key_, key) != key) plain_.emplace(script, wanted);
        return plain_.value();
    }

    const std::vector<SlotTrial> lines_ = slot_trials();
    std::tuple<std::string, std::optional<Size>, std::optional<double>> plain_key_;
    std::optional<Made> plain_;
    std::map<const SlotInfo*, std::vector<std::string>> usual_values_;
};

TEST_P(SlotsOf, EachHasAnEffectOrAWarning) {
    for (const SlotInfo* slot : type.slots()) {
        if (!slot->is_listed || (slot->name == "delegate" && type.parent() != nullptr)) continue;
        const SlotTrial trial = trial_for(*slot);
        const bool is_heard = is_heeded(*slot, trial);
        EXPECT_TRUE(is_heard || trial.is_exempt)
            << type.name() << " ignores `" << slot->name << "=`. " << last_error;
        EXPECT_FALSE(is_heard && trial.is_exempt)
            << type.name() << " needs no exemption for `" << slot->name << "=`";
    }
}

INSTANTIATE_TEST_SUITE_P(Classes, SlotsOf, testing::ValuesIn(SlotsOf::classes()),
                         [](const auto& one) { return one.param; });

TEST(SlotTrials, NameOnlySlotsThatExist) {
    QuietRun declarations;
    for (const SlotTrial& line : slot_trials()) {
        const Class* type = declarations.director().find_class(line.class_name);
        ASSERT_NE(type, nullptr) << line.class_name;
        for (const std::string& name : line.slots)
            EXPECT_GT(std::ranges::count(type->slots(), name, &SlotInfo::name), 0)
                << line.class_name << ' ' << name;
    }
}

}  // namespace
}  // namespace oscar::test
