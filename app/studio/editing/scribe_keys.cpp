#include <fmt/format.h>
#include <algorithm>

#include "app/studio/editing/scribe.hpp"
#include "base/numbers.hpp"
#include "base/text.hpp"
#include "classes/cues/animation.hpp"
#include "classes/scene/scene.hpp"
#include "director/objects/class.hpp"

namespace oscar {

namespace {

/// Rounded down, since a key that is late does not yet hold at its frame.
std::string spell_time(double seconds) {
    return format_number(std::floor(seconds * 1e4 + 1e-5) / 1e4);
}

}  // namespace

Cue* keys_of(Object& object, const SlotInfo& slot) {
    Director& director = object.director();
    const Class& keyframes = *director.find_class("KEYFRAMES");
    Animation* found = nullptr;
    for (Object* cue : director.schedule().enrolled()) {
        auto* keys =
            cue->type().builds_on(keyframes) && !cue->is_deleted() ? static_cast<Animation*>(cue) : nullptr;
        if (keys == nullptr || keys->target().get() != std::vector{&object}) continue;
        const std::string& name = keys->slot().text;
        if (slot_named(object, name.empty() ? director.symbols.name(object.type().traits.main_slot) : name) !=
            &slot)
            continue;
        // Of several, the last that has begun.
        if (has_reached(director.schedule().time() * keys->rate(), keys->start())) found = keys;
    }
    return found;
}

void Scribe::add_to_keys(Cue& keys, const std::string& value) {
    const std::vector<MessageRun> runs = runs_to(keys);
    if (runs.empty())
        throw Error("the keys of " + keys.description() + " are not written in this script")
            .at(keys.made_at());
    if (slot_named(keys, "ease")->home(keys).is_set() || keys.duration())
        remarks.push_back(keys.description() +
                          " has an `ease` or a `duration`, so the key may fall at another time");
    const double elapsed = director_.schedule().time() * keys.rate() - keys.start();
    const std::string key = fmt::format("key: ({}, {})", spell_time(elapsed), value);
    remarks.push_back(fmt::format("this is a key of {} at {} s", keys.description(), spell_time(elapsed)));
    const double same = 0.25 * keys.rate() / director_.schedule().ticks_per_second();
    for (const MessageRun& run : runs) {
        for (const Node* message : run.messages("key", ':')) {
            const Node& pair = (*message)[1];
            if (pair.kind != Syntax::list || pair.children.size() != 2 || pair[0].kind != Syntax::number)
                continue;
            const double time = parse_number(pair[0].text).value();
            if (std::abs(time - elapsed) < same) return replace_value(pair[1], value);
            if (time > elapsed) return editor_.add_message(run, key, message);
        }
    }
    editor_.add_message(runs.back(), key);
}

void Scribe::list_in_scene(const std::string& cue) {
    Scene& scene = *Scene::running();
    const std::vector<MessageRun> runs = runs_to(scene);

    for (auto run = runs.rbegin(); run != runs.rend(); ++run) {
        if (const auto lists = run->messages("cues", '='); !lists.empty())
            return editor_.add_item((*lists.back())[1], cue);
    }
    const std::string others = scene.cues.is_set() && !scene.name().empty() ? scene.name() + ".cues, " : "";
    add_setting(scene,
                others.empty() && cue.find(',') == std::string::npos ? "cues= " + cue
                                                                     : "cues= (" + others + cue + ")",
                false);
}

void Scribe::set_key(Object& object, const SlotInfo& slot, const std::string& value) {
    if (Scene::running() == nullptr) throw Error("a key needs a scene");
    if (Cue* keys = keys_of(object, slot)) return add_to_keys(*keys, value);
    if (const std::string driver = driver_of(object, slot); !driver.empty())
        throw Error(fmt::format("`{}` of {} is set by {}, which keys would fight", slot.name,
                                object.description(), driver))
            .at(object.made_at());
    if (object.name().empty())
        throw Error("keys need a name for their target")
            .at(object.made_at())
            .hint("make it with `new: name`");
    const std::string& name = new_cues_.emplace_back(free_name(object.name() + "_" + slot.name));
    const Node* scene = editor_.statement_of(Scene::running()->made_at());
    editor_.add_statement(
        scene != nullptr ? scene : start_,
        fmt::format(R"(KEYFRAMES new: {} target= {} slot= "{}" interpolation= "smooth"{}    key: ({}, {});)",
                    name, object.name(), slot.name, editor_.new_line(),
                    spell_time(director_.schedule().time()), value));
}

std::string Scribe::finish() {
    if (new_cues_.empty()) return editor_.result();
    list_in_scene(joined(std::exchange(new_cues_, {})));
    Scene& scene = *Scene::running();
    const auto follows_scene = [](Object* one) {
        return dynamic_cast<Cue*>(one) != nullptr && static_cast<Cue*>(one)->lasts_as_long_as_scene();
    };
    // Or the scene would now end at the last key.
    if (!scene.duration() && std::ranges::any_of(scene.cues().get(), follows_scene))
        add_setting(scene, "duration= " + format_number(scene_length_), false);
    return editor_.result();
}

}  // namespace oscar
