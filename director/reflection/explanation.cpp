#include "director/reflection/explanation.hpp"

#include <fmt/core.h>

#include <unordered_map>

#include "base/text.hpp"
#include "director/causes.hpp"
#include "director/director.hpp"
#include "director/references.hpp"
#include "director/slots/binding_engine.hpp"

namespace oscar {

namespace {

constexpr int deepest_level = 6;
constexpr int most_lines = 30;

std::string at(const Place& place) {
    const Location where = place.locate();
    return where.known() ? fmt::format(" ({}:{})", where.file, where.line) : "";
}

std::string in_words(const Rule& rule) {
    std::string words =
        rule.component == whole_slot ? "" : fmt::format("in {} ", "xyz?"[std::min(rule.component, 3)]);
    if (const auto* block = rule.keep_alive.as<Block>()) {
        const Place expression{block->code->source, block->code->text};
        words += fmt::format("{} `{:.80}`{}", rule.corrects ? "corrected by" : "bound to",
                             expression.spelling(), at(expression));
        return rule.owner.is_nil() ? words : words + " of " + describe(rule.owner);
    }
    std::vector<std::string> givers;
    for_each_inside(rule.keep_alive, [&](const Value& giver) { givers.push_back(describe(giver)); });
    return words + "given by " + joined(givers, " and ");
}

class Explainer {
public:
    explicit Explainer(Director& director) : director_(director) {}

    std::string explain(const SlotAddress& address) {
        add(address, 0);
        return lines_ > most_lines ? text_ + fmt::format("\n... and {} more", lines_ - most_lines) : text_;
    }

private:
    void add_line(int level, const std::string& line) {
        if (++lines_ <= most_lines)
            text_ += (level > 0 ? "\n" : "") + std::string(2 * std::size_t(level), ' ') + line;
    }

    std::string last_write(const Tracked& home) const {
        if (!home.is_set()) return "its default";
        const Causes::Record& record = director_.causes()[home.cause()];
        if (!record.doer.empty()) return "set by " + record.doer + at(record.place);
        if (!record.place.source) return "left by a rule that has ended";
        return fmt::format("set by `{}`{}", record.message.spelling(director_.symbols), at(record.place));
    }

    void add(const SlotAddress& address, int level) {
        const Value value = address.slot->read(*address.object);
        const Tracked& home = address.slot->home(*address.object);
        std::vector<const Binding*> bindings;
        if (home.watch() != nullptr) {
            explained_.insert(home.watch());
            for (const auto& binding : home.watch()->bindings) {
                if (binding->rule.covers(address.component)) bindings.push_back(binding.get());
            }
        }
        const int written = director_.causes()[home.cause()].message.component();
        const bool is_other_part =
            written != whole_slot && address.component != whole_slot && written != address.component;
        const bool is_by_rule = !bindings.empty() && (is_other_part || home.cause() == by_binding ||
                                                      home.cause() == by_correction);
        std::vector<std::string> reasons;
        reasons.reserve(bindings.size());
        for (const Binding* binding : bindings) reasons.push_back(in_words(binding->rule));
        const std::string rules = joined(reasons, ", ");
        add_line(
            level,
            fmt::format("`{}` of {} is {:.80}: {}", address.slot->name, address.object->description(),
                        to_text(value),
                        is_by_rule ? rules : last_write(home) + (rules.empty() ? "" : ", though " + rules)));
        if (!is_by_rule || level == deepest_level) return;
        for (const Binding* binding : bindings) {
            for (const Watch* input : binding->inputs) add_input(input, level + 1);
        }
    }

    /// An input that scripts cannot see gets no line.
    void add_input(const Watch* input, int level) {
        if (slots_.empty()) index_slots();
        if (explained_.contains(input)) return;
        if (const auto slot = slots_.find(input); slot != slots_.end()) return add(slot->second, level);
        const auto variable = variables_.find(input);
        if (variable == variables_.end()) return;
        explained_.insert(input);
        add_line(level, fmt::format("the variable `{}` is {:.80}", variable->second->name,
                                    to_text(variable->second->value())));
    }

    void index_slots() {
        for (Object* object : director_.living(*director_.find_class(Object::class_name))) {
            for (const SlotInfo* slot : object->type().slots()) {
                if (!slot->trace && slot->script_index < 0) continue;
                const Tracked& home = slot->home(*object);
                // A query such as `world_position?` reads many slots that nothing has ever touched.
                const bool is_of_interest =
                    home.is_set() ||
                    object->type().traits.main_slot == director_.symbols.intern(slot->name) ||
                    slot->name == "position";
                if (home.watch() != nullptr && is_of_interest)
                    slots_.try_emplace(home.watch(), SlotAddress{object, slot});
            }
        }
        for (const auto& global : director_.globals.all()) {
            if (global->kind == Global::Kind::variable)
                variables_.try_emplace(global->value.watch(), global.get());
        }
    }

    Director& director_;
    std::unordered_map<const Watch*, SlotAddress> slots_;
    std::unordered_map<const Watch*, const Global*> variables_;
    std::unordered_set<const Watch*> explained_;
    std::string text_;
    int lines_ = 0;
};

}  // namespace

std::string explain(const SlotAddress& address) {
    Tracked::forbid_in_binding("ask why");
    return Explainer(address.object->director()).explain(address);
}

}  // namespace oscar
