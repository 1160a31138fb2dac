#include "app/studio/inspector.hpp"

#include <fmt/format.h>

#include "app/common/completion.hpp"
#include "app/studio/editing/object_ids.hpp"
#include "app/studio/editing/script_rewriter.hpp"
#include "classes/common/conversions.hpp"
#include "classes/controls/controls.hpp"
#include "classes/controls/keymap.hpp"
#include "classes/materials/material.hpp"
#include "director/class.hpp"
#include "director/director.hpp"
#include "director/dispatch.hpp"
#include "director/operators.hpp"
#include "parser/lexical.hpp"

namespace oscar::app {

namespace {

constexpr std::size_t max_value_length = 400;

bool is_color_name(const Value& value) {
    try {
        return value.is(Type::text) && Convert<Color>::from(value);
    } catch (const Error&) {
        return false;
    }
}

std::string as_hex(const Color& color) {
    const glm::ivec3 bytes = glm::round(glm::clamp(color.rgb, 0.0, 1.0) * 255.0);
    return fmt::format("#{:02x}{:02x}{:02x}", bytes.r, bytes.g, bytes.b);
}

/// The control that suits a value, whatever its slot. The `text` field is for typing an expression instead.
Json control_for(const Value& value, bool is_color) {
    const auto* list = value.as<List>();
    const bool is_short = list == nullptr || list->traits.total < 100;
    const std::optional<std::string> literal = is_short ? to_literal(value) : std::nullopt;
    const std::string text = literal.value_or(is_short ? to_text(value) : describe(value));
    Json control{{"kind", "expression"},
                 {"text", fmt::format("{:.{}}", text, max_value_length)},
                 {"can_type", literal && text.size() <= max_value_length}};
    const auto is = [&](const char* kind, Json shown) {
        control.update({{"kind", kind}, {"value", std::move(shown)}});
    };
    const auto numbers =
        list != nullptr && is_short ? Convert<std::vector<double>>::from(value) : std::nullopt;
    if (is_color && ((numbers && numbers->size() == 3) || is_color_name(value))) {
        is("color", as_hex(from_value<Color>(value, "a colour")));
    } else if (is_color && (value.is_nil() || list != nullptr)) {
        const classes::Gradient gradient =
            value.is_nil() ? classes::Gradient()
                           : Convert<classes::Gradient>::from(value).value_or(classes::Gradient());
        is("color", as_hex(gradient.stops.empty() ? Color{Vec3(0.5)} : gradient.stops[0]));
    } else if (value.is_number()) {
        is("number", value.number());
    } else if (value.is(Type::boolean)) {
        is("flag", value.truth());
    } else if (value.is(Type::text) && text.size() <= max_value_length &&
               text.find("\\n") == std::string::npos) {
        is("text", to_text(value));
    } else if (numbers && numbers->size() >= 2 && numbers->size() <= 4) {
        is("vector", *numbers);
    } else if (const auto* object = value.as<Object>(); object != nullptr && object->serial() != 0) {
        control["link"] = id_of(*object);
        control["text"] = label_of(*object);
    }
    return control;
}

void offer_choices(Json& control, Object& object, const SlotInfo& slot, const Value& value) {
    std::vector<std::string> choices = words_for(slot);
    std::string selected = value.is(Type::text) ? to_text(value) : "";

    if (slot.type.starts_with(Convert<classes::Palette>::type()) && !value.is(Type::list))
        choices = color_map_names();
    auto* material = dynamic_cast<classes::SurfaceMaterial*>(value.as<Object>());
    if (material != nullptr && material->is_script_made) return;
    if (material != nullptr) selected = to_text(to_value(object.director().heap, material->preset()));
    if (const SlotInfo* listed = slot.name == "value" ? slot_named(object, "choices") : nullptr)
        choices = Convert<std::vector<std::string>>::from(listed->read(object))
                      .value_or(std::vector<std::string>());
    if (choices.empty()) return;
    control.erase("link");
    control.update({{"kind", "choice"}, {"choices", choices}, {"value", selected}});
}

Json control_for(const SlotAddress& address) {
    Object& object = *address.object;
    const SlotInfo& slot = *address.slot;
    Json control{{"kind", "expression"}, {"can_type", false}};
    try {
        const bool is_part = address.component != whole_slot;
        const Value value = address.read();
        control = control_for(
            value, !is_part && (slot.blend == Blend::color || slot.type.starts_with(Convert<Color>::type())));
        if (is_part) control["component"] = address.component;
        offer_choices(control, object, slot, value);
        if (slot.limits) control["limits"] = {slot.limits->low, slot.limits->high, slot.limits->is_open};
        const SlotInfo* own_range = slot.name == "value" ? slot_named(object, "range") : nullptr;
        if (const auto range = own_range != nullptr && !own_range->read(object).is_nil()
                                   ? Convert<Range>::from(own_range->read(object))
                                   : std::nullopt)
            control["range"] = {range->low, range->high};
        const bool has_keys = keys_of(object, slot) != nullptr;
        control.update({{"has_keys", has_keys},
                        {"driver", has_keys ? "" : driver_of(object, slot)},
                        {"is_set", slot.storage(object).is_set()}});
    } catch (const Error& error) {
        if (error.kind >= Error::Kind::interrupted) throw;
        control["text"] = error.message;
    }
    control.update({{"id", id_of(object)},
                    {"slot", slot.name},
                    {"label", slot.name},
                    {"unit", slot.unit},
                    {"help", slot.help + " Takes " + slot.type + "."},
                    {"is_whole", slot.type.starts_with(Convert<int>::type())}});
    return control;
}

Json control_for(const Global& variable, const ScriptEditor& script) {
    const parser::Node* literal = script.literal_of(variable.name);
    const Value& value = variable.value();
    Json control =
        control_for(value, is_color_name(value) ||
                               (variable.name.find("colo") != std::string::npos && value.is(Type::list)));
    const parser::Node* statement = script.statement_of(variable.made_at);
    const bool is_given = Director::current().options.definitions.contains(variable.name);
    const bool is_whole = literal != nullptr && value.is_number() &&
                          script.spelling(*literal).find_first_of(".eE") == std::string::npos &&
                          std::abs(value.number()) > 2;
    control.update({{"id", variables_id},
                    {"slot", variable.name},
                    {"label", variable.name},
                    {"is_set", true},
                    {"is_whole", is_whole},
                    {"help", statement != nullptr && statement->kind == parser::Syntax::let
                                 ? parser::comment_on(*variable.made_at.source, *statement)
                                 : ""},
                    {"driver", is_given ? "-D" : (literal == nullptr ? "the script" : "")}});
    return control;
}

Json control_at(const LocatedText& path, const ScriptEditor& script) {
    Director& director = Director::current();
    const std::size_t dot = path.text.find('.');
    const Global& global = director.globals[path.text.substr(0, dot)];
    if (!global.is_known()) throw global.unknown();
    auto* object = global.value().as<Object>();
    if (object == nullptr && dot == std::string::npos) return control_for(global, script);
    if (object == nullptr) throw Error("`" + global.name + "` is no object");
    const Message message =
        dot == std::string::npos
            ? Message{object->type().traits.main_slot}
            : Message::from_path(director.symbols, path.text.substr(dot + 1), Suffix::query);
    if (!message.indices.empty())
        throw Error("a control cannot take an index")
            .hint("control a SCALAR or a VECTOR, and bind the element to that");
    return control_for(find_slot(*object, message));
}

Json row_of(const classes::Controls& panel, std::size_t index, const ScriptEditor& script) {
    const classes::Controls::Row& row = panel.rows[index];
    Json control{
        {"kind", row.action.is_empty() ? "heading" : "button"}, {"id", id_of(panel)}, {"row", index}};
    try {
        if (!row.path.text.empty()) control = control_at(row.path, script);
    } catch (const Error& error) {
        if (error.kind >= Error::Kind::interrupted) throw;
        control = {{"kind", "fault"},
                   {"text", row.path.span.locate().label() + ": " + error.message +
                                (error.hints.empty() ? "" : "; " + error.hints[0])}};
    }
    control["label"] = row.label;
    if (row.range)
        control.update(
            {{"range", {row.range->low, row.range->high}},
             {"is_whole", control.value("is_whole", false) &&
                              (control["id"] != variables_id ||
                               (glm::fract(row.range->low) == 0 && row.range->high - row.range->low > 3))}});
    return control;
}

}  // namespace

Json inspect(const std::string& id, const ScriptEditor& script) {
    Director& director = Director::current();
    Json controls = Json::array();
    if (id == variables_id) {
        for (const auto& global : director.globals.all()) {
            if (global->kind == Global::Kind::variable) controls.push_back(control_for(*global, script));
        }
        return {{"id", id},
                {"label", "Variables"},
                {"class", "let"},
                {"help", "The script's top-level variables."},
                {"controls", controls}};
    }
    Object* object = object_with_id(id);
    if (object == nullptr) return nullptr;
    for (const SlotInfo* slot : object->type().slots()) {
        const bool is_hidden =
            (!slot->is_listed || slot->name == "delegate") && !slot->storage(*object).is_set();
        if (slot == slot_named(*object, slot->name) && !is_hidden)
            controls.push_back(control_for({object, slot}));
    }
    if (!object->is_script_made && name_in_script(*object).empty() && object->type().name() != "WORLD") {
        for (Json& control : controls) control["is_fixed"] = true;
    }
    const Location made = object->made_at().locate();
    return {{"id", id},
            {"label", label_of(*object)},
            {"class", object->type().name()},
            {"help", controls.empty() || !controls[0].contains("is_fixed")
                         ? object->type().help
                         : "A part of another object. To change it here, give it a name with `let`."},
            {"line", script.path_to(object->made_at()).empty() ? 0 : made.line},
            {"controls", controls}};
}

Json script_controls(const ScriptEditor& script) {
    Json panels = Json::array();
    for (const classes::Controls* panel : Director::current().kept<classes::Controls>()) {
        Json rows = Json::array();
        for (std::size_t i = 0; i < panel->rows.size(); ++i) rows.push_back(row_of(*panel, i, script));
        panels.push_back(
            {{"title", panel->title().empty() ? label_of(*panel) : panel->title()}, {"controls", rows}});
    }
    Json keymaps = Json::array();
    for (const classes::Keymap* keymap : Director::current().kept<classes::Keymap>()) {
        Json keys = Json::array();
        for (const classes::Keymap::Key& key : keymap->keys)
            keys.push_back({{"name", key.name}, {"message", key.message}});
        keymaps.push_back({{"mode", keymap->mode()},
                           {"shortcut", keymap->shortcut()},
                           {"keys", keys},
                           {"has_click", !keymap->click().is_nil()},
                           {"has_drag", !keymap->drag().is_nil()}});
    }
    return {{"panels", panels}, {"keymaps", keymaps}};
}

}  // namespace oscar::app
