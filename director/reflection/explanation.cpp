#include "director/reflection/explanation.hpp"

#include <fmt/core.h>

#include <unordered_map>

#include "base/text.hpp"
#include "director/causes.hpp"
#include "director/director.hpp"
#include "director/references.hpp"
#include "director/slots/binding_engine.hpp"

namespace oscar::inline director {

namespace {

constexpr int max_level = 6;
constexpr int max_lines = 30;

std::string at(const SourceSpan& span) {
    const Location where = span.locate();
    return where.known() ? fmt::format(" ({}:{})", where.file, where.line) : "";
}

std::string describe_rule(const Rule& rule) {
    const std::string path = element_spelling(rule);
    std::string words = path.empty() ? "" : "in " + path.substr(path[0] == '.' ? 1 : 0) + " ";
    if (const auto* block = rule.keep_alive.as<Block>()) {
        const SourceSpan expression{block->code->source, block->code->text};
        words += fmt::format("{} `{:.80}`{}", rule.corrects ? "corrected by" : "bound to",
                             expression.spelling(), at(expression));
        if (!block->code->name_for_self.empty())
            words += fmt::format(", with {} for `{}`", describe(block->self), block->code->name_for_self);
        return rule.owner.is_nil() ? words : words + " of " + describe(rule.owner);
    }
    std::vector<std::string> sources;
    for_each_inside(rule.keep_alive, [&](const Value& source) { sources.push_back(describe(source)); });
    return words + "given by " + joined(sources, " and ");
}

class Explainer {
public:
    explicit Explainer(Director& director) : director_(director) {}

    std::string explain(const SlotAddress& address) {
        add(address, 0);
        return lines_ > max_lines ? text_ + fmt::format("\n... and {} more", lines_ - max_lines) : text_;
    }

private:
    void add_line(int level, const std::string& line) {
        if (++lines_ <= max_lines)
            text_ += (level > 0 ? "\n" : "") + std::string(2 * std::size_t(level), ' ') + line;
    }

    std::string last_write(const SlotBase& storage) const {
        if (!storage.is_set()) return "its default";
        const Causes::Record& record = director_.causes()[storage.cause()];
        if (!record.originator.empty()) return "set by " + record.originator + at(record.span);
        if (!record.span.source) return "left by a rule that has ended";
        return fmt::format("set by `{}`{}", record.message.spelling(director_.symbols), at(record.span));
    }

    void add(const SlotAddress& address, int level) {
        const Value value = address.slot->read(*address.object);
        const SlotBase& storage = address.slot->storage(*address.object);
        std::vector<const Binding*> bindings;
        if (storage.dependency_node() != nullptr) {
            explained_.insert(storage.dependency_node());
            for (const auto& binding : storage.dependency_node()->bindings) {
                if (binding->rule.covers(address.component, address.inner)) bindings.push_back(binding.get());
            }
        }
        const int written = director_.causes()[storage.cause()].message.component();
        const bool is_other_part =
            written != whole_slot && address.component != whole_slot && written != address.component;
        const bool is_by_rule = !bindings.empty() && (is_other_part || storage.cause() == by_binding ||
                                                      storage.cause() == by_correction);
        std::vector<std::string> reasons;
        reasons.reserve(bindings.size());
        for (const Binding* binding : bindings) reasons.push_back(describe_rule(binding->rule));
        const std::string rules = joined(reasons, ", ");
        add_line(
            level,
            fmt::format(
                "`{}` of {} is {:.80}: {}", address.slot->name, address.object->description(), to_text(value),
                is_by_rule ? rules : last_write(storage) + (rules.empty() ? "" : ", though " + rules)));
        if (!is_by_rule || level == max_level) return;
        for (const Binding* binding : bindings) {
            for (const DependencyNode* input : binding->inputs) add_input(input, level + 1);
        }
    }

    /// An input that scripts cannot see gets no line.
    void add_input(const DependencyNode* input, int level) {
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
        for (Object* object : director_.live_objects(*director_.find_class(Object::class_name))) {
            for (const SlotInfo* slot : object->type().slots()) {
                if (!slot->trace && slot->script_index < 0) continue;
                const SlotBase& storage = slot->storage(*object);
                // A query such as `world_position?` reads many slots that nothing has ever touched.
                const bool is_of_interest =
                    storage.is_set() ||
                    object->type().traits.main_slot == director_.symbols.intern(slot->name) ||
                    slot->name == "position";
                if (storage.dependency_node() != nullptr && is_of_interest)
                    slots_.try_emplace(storage.dependency_node(), SlotAddress{object, slot});
            }
        }
        for (const auto& global : director_.globals.all()) {
            if (global->kind == Global::Kind::variable)
                variables_.try_emplace(global->value.dependency_node(), global);
        }
    }

    Director& director_;
    std::unordered_map<const DependencyNode*, SlotAddress> slots_;
    std::unordered_map<const DependencyNode*, const Global*> variables_;
    std::unordered_set<const DependencyNode*> explained_;
    std::string text_;
    int lines_ = 0;
};

}  // namespace

std::string explain(const SlotAddress& address) {
    SlotBase::forbid_in_binding("ask why");
    return Explainer(address.object->director()).explain(address);
}

}  // namespace oscar::inline director
