#include <fmt/format.h>

#include <algorithm>

#include "app/studio/editing/object_ids.hpp"
#include "app/studio/editing/script_rewriter.hpp"
#include "base/numbers.hpp"
#include "base/text.hpp"
#include "classes/cues/animation.hpp"
#include "classes/scene/scene.hpp"
#include "director/class.hpp"
#include "parser/lexical.hpp"

namespace oscar::app {

namespace {

/// Rounded down, since a key that is late does not yet hold at its frame.
std::string time_literal(double seconds) {
    return format_number(std::floor(seconds * 1e4 + 1e-5) / 1e4);
}

/// Shortens long numbers, since an interpolated value has digits that nobody chose.
std::string with_rounded_numbers(std::string_view literal) {
    constexpr std::size_t long_number = 10;
    std::string shorter;
    while (!literal.empty()) {
        const std::size_t digits = std::min(literal.find_first_not_of("0123456789."), literal.size());
        const std::string_view token =
            digits > 0 ? literal.substr(0, digits)
                       : literal.substr(
                             0, std::max(parser::gap_length(literal), parser::first_token(literal).size()));
        const std::optional<double> number = digits >= long_number ? parse_number(token) : std::nullopt;
        shorter += number && *number < 1000 ? fmt::format("{:.5g}", *number) : std::string(token);
        literal.remove_prefix(token.size());
    }
    return shorter;
}

}  // namespace

classes::Cue* keys_of(Object& object, const SlotInfo& slot) {
    Director& director = object.director();
    const Class& keyframes = *director.find_class("KEYFRAMES");
    classes::Animation* found = nullptr;
    for (Object* cue : director.schedule().enrolled()) {
        auto* keys = cue->type().derives_from(keyframes) && !cue->is_deleted()
                         ? static_cast<classes::Animation*>(cue)
                         : nullptr;
        if (keys == nullptr || classes::Scene::running() == nullptr ||
            keys->target().get() != std::vector{&object})
            continue;
        const std::string& name = keys->slot().text;
        if (slot_named(object, name.empty() ? director.symbols.name(object.type().traits.main_slot) : name) !=
            &slot)
            continue;
        // If several animate the slot, take the last that has begun.
        if (has_reached(director.schedule().time() * keys->rate(), keys->start())) found = keys;
    }
    return found;
}

std::vector<ScriptRewriter::WrittenKey> ScriptRewriter::written_keys(classes::Cue& keys) const {
    const double tick = keys.rate() / director_.schedule().ticks_per_second();
    const double elapsed = director_.schedule().time() * keys.rate() - keys.start();
    // A key at the scene's very end has no frame, so the last one stands for it.
    const double frame = keys.rate() / classes::Scene::running()->frames_per_second();
    const bool is_last = has_reached(elapsed + keys.start() + frame, scene_length_ * keys.rate());
    std::vector<WrittenKey> written;
    for (const MessageRun& run : runs_to(keys)) {
        for (const parser::Node* message : run.messages("key", ':')) {
            const parser::Node& pair = (*message)[1];
            if (pair.kind != parser::Syntax::list || pair.children.size() != 2 ||
                pair[0].kind != parser::Syntax::number)
                continue;
            const double time = parse_number(pair[0].text).value();
            written.push_back(
                {run, message, time,
                 time >= elapsed - tick / 2 && time < elapsed + (is_last ? 1.01 * frame : tick / 2)});
        }
    }
    return written;
}

void ScriptRewriter::shift_key(classes::Cue& keys, std::optional<double> seconds) {
    const std::vector<WrittenKey> written =
        classes::Scene::running() != nullptr ? written_keys(keys) : std::vector<WrittenKey>();
    const auto key = std::ranges::find(written, true, &WrittenKey::is_present);
    if (key == written.end())
        throw Error("the script works this key out, so it must be changed in an editor").at(keys.made_at());
    if (!seconds && keys.recorded_calls().size() == 1)
        throw Error("this is the only key of " + keys.description()).hint("remove the cue in an editor");
    if (!seconds) return editor_.remove_messages(key->run, {key->message});
    const double time = std::max(key->time + *seconds * keys.rate(), 0.0);
    if (std::ranges::any_of(written, [&](const WrittenKey& other) {
            return !other.is_present && std::abs(other.time - time) < 1e-3;
        }))
        throw Error("there is a key at that time already");
    editor_.replace((*key->message)[1][0], format_number(std::round(time * 1e4) / 1e4));
}

void ScriptRewriter::add_to_keys(classes::Cue& keys, const std::string& value,
                                 const std::string& present_value) {
    const std::vector<MessageRun> runs = runs_to(keys);
    if (runs.empty())
        throw Error("the keys of " + keys.description() + " are not written in this script")
            .at(keys.made_at());
    if (slot_named(keys, "ease")->storage(keys).is_set() || keys.duration())
        remarks.push_back(keys.description() +
                          " has an `ease` or a `duration`, so the key may fall at another time");
    const double elapsed = director_.schedule().time() * keys.rate() - keys.start();
    const std::string key = fmt::format("key: ({}, {})", time_literal(elapsed), with_rounded_numbers(value));
    const std::vector<WrittenKey> written = written_keys(keys);
    const auto present = std::ranges::find(written, true, &WrittenKey::is_present);
    remarks.push_back(fmt::format("this is a key of {} at {} s", keys.description(),
                                  time_literal(present != written.end() ? present->time : elapsed)));
    if (present != written.end()) return replace_value((*present->message)[1][1], value, present_value);
    const auto later =
        std::ranges::find_if(written, [&](const WrittenKey& one) { return one.time > elapsed; });
    if (later != written.end()) {
        editor_.add_message(later->run, key, later->message);
    } else {
        editor_.add_message(runs.back(), key);
    }
}

void ScriptRewriter::list_in_scene(const std::string& cue) {
    classes::Scene& scene = *classes::Scene::running();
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

void ScriptRewriter::set_key(Object& object, const SlotInfo& slot, const std::string& value) {
    if (classes::Scene::running() == nullptr) throw Error("a key needs a scene");
    if (classes::Cue* keys = keys_of(object, slot)) return add_to_keys(*keys, value);
    if (const std::string driver = driver_of(object, slot); !driver.empty())
        throw Error(fmt::format("`{}` of {} is set by {}, which keys would fight", slot.name,
                                object.description(), driver))
            .at(object.made_at());
    const std::string target = name_in_script(object);
    if (target.empty())
        throw Error("keys need a name for their target")
            .at(object.made_at())
            .hint("make it with `new: name`");
    const std::string& name = new_cues_.emplace_back(free_name(target + "_" + slot.name));
    const parser::Node* scene = editor_.statement_of(classes::Scene::running()->made_at());
    editor_.add_statement(
        scene != nullptr ? scene : start_,
        fmt::format(R"(KEYFRAMES new: {} target= {} slot= "{}" interpolation= "smooth"{}    key: ({}, {});)",
                    name, target, slot.name, editor_.new_line(), time_literal(director_.schedule().time()),
                    value));
}

std::string ScriptRewriter::finish() {
    if (new_cues_.empty()) return editor_.result();
    list_in_scene(joined(std::exchange(new_cues_, {})));
    classes::Scene& scene = *classes::Scene::running();
    const auto follows_scene = [](Object* one) {
        return dynamic_cast<classes::Cue*>(one) != nullptr &&
               static_cast<classes::Cue*>(one)->lasts_as_long_as_scene();
    };
    // Fix the duration, or the scene would now end at the last key.
    if (!scene.duration() && std::ranges::any_of(scene.cues().get(), follows_scene))
        add_setting(scene, "duration= " + format_number(scene_length_), false);
    return editor_.result();
}

}  // namespace oscar::app
