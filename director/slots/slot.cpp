#include "director/slots/slot.hpp"

#include <algorithm>
#include <utility>

#include "base/error.hpp"
#include "director/slots/input_recorder.hpp"

namespace oscar::inline director {

namespace {

/// Ends the bindings that match, and gives their rules.
std::vector<Rule> end_bindings(DependencyNode& node, const std::function<bool(const Rule&)>& matches) {
    std::vector<Rule> rules;
    for (std::size_t i = node.bindings.size(); i-- > 0;) {
        Binding& binding = *node.bindings[i];
        if (!matches(binding.rule)) continue;
        rules.insert(rules.begin(), binding.rule);
        node.engine.end(binding);
    }
    return rules;
}

void tell_recorder_of_write(const SlotBase& slot) {
    if (SlotBase::are_reads_noted() && !SlotBase::binding_is_running())
        active_execution->recorder->saw_write(slot);
}

void forbid_in_expression(const char* action) {
    if (!SlotBase::binding_is_running() || active_execution->bindings->is_storing()) return;
    throw Error(std::string("a binding may not ") + action)
        .hint("the expression after `~` is worked out whenever the slot is read; use an action for effects");
}

}  // namespace

bool Rule::covers(int other, std::span<const int> other_inner) const {
    if (other == whole_slot || component == whole_slot) return true;
    const std::size_t shared = std::min(inner.size(), other_inner.size());
    return component == other &&
           std::ranges::equal(std::span(inner).first(shared), other_inner.first(shared));
}

bool Rule::holds(int other, std::span<const int> other_inner) const {
    return other != whole_slot && covers(other, other_inner) &&
           (component == whole_slot || inner.size() < other_inner.size());
}

SlotBase::SlotBase() = default;
SlotBase::~SlotBase() = default;

SlotBase::SlotBase(const SlotBase& original) {
    try {
        original.observe();
    } catch (const Error& error) {
        // It has no value yet, so a Copier gives the copy its binding instead.
        if (error.kind != Error::Kind::unknown_name || binding_is_running()) throw;
    }
    cause_ = original.cause_;
    is_set_ = original.is_set_;
}

BindingEngine& SlotBase::engine() const {
    BindingEngine* const active = active_execution->bindings;
    OSCAR_ASSERT(active != nullptr && (!node_ || &node_->engine == active),
                 "a slot is used only while its own director is active");
    if (!node_) node_ = std::make_unique<DependencyNode>(*active);
    return node_->engine;
}

void SlotBase::observe_slow_path() const {
    BindingEngine& bindings = engine();
    if (bindings.is_storing_into(*node_)) return;
    bindings.refresh(*node_);
    // What a recorder's own work wrote is no input, but a binding there may follow slots that are.
    if (binding_is_running() ||
        (are_reads_noted() && (!active_execution->recorder->has_written(*this) || is_bound())))
        node_->note_read();
}

void SlotBase::forbid_in_binding(const char* action) {
    forbid_in_expression(action);
    Trial::forbid(action);
}

void SlotBase::before_write() const {
    forbid_in_expression("set a slot");
    // Older changes land first, so that they do not overwrite this one later.
    if (node_ && !engine().is_storing_into(*node_)) node_->engine.refresh(*node_);
    note_change();
    tell_recorder_of_write(*this);
}

void SlotBase::after_change() const {
    BindingEngine& bindings = node_->engine;
    Trial::keep(node_->changed_at);
    node_->changed_at = bindings.next_stamp();
    if (bindings.is_storing_into(*node_) || (node_->dependants.empty() && node_->bindings.empty())) return;
    const auto [slot, component] = bindings.component_write;
    bindings.propagate(*node_, slot == this ? component : whole_slot, true);
}

void SlotBase::bind(Rule rule) {
    forbid_in_binding("bind a slot");
    note_change();
    if (node_ && !rule.corrects) displace_rules(rule.component, rule.inner, rule.owner);
    tell_recorder_of_write(*this);
    add_binding(std::move(rule));
}

void SlotBase::add_binding(Rule rule) {
    BindingEngine& bindings = engine();
    const int component = rule.component;
    Binding& binding = *node_->bindings.emplace_back(std::make_unique<Binding>());
    const std::uint64_t serial = bindings.next_stamp();
    binding.rule = std::move(rule);
    binding.target = node_.get();
    binding.serial = serial;
    try {
        bindings.refresh(binding);
    } catch (const Error& error) {
        if (error.kind != Error::Kind::unknown_name) {
            const auto own =
                std::ranges::find(node_->bindings, serial, [](const auto& one) { return one->serial; });
            if (own != node_->bindings.end()) bindings.end(**own);
            throw;
        }
        BindingEngine::mark_dependants(*node_, component);
        is_set_ = true;
        return;
    }
    bindings.propagate(*node_, component, false);
}

void SlotBase::displace_rules(int component, std::span<const int> inner, const Value& owner) {
    const auto is_in_the_way = [&](const Rule& rule) {
        return !rule.corrects && rule.covers(component, inner);
    };
    std::vector<Rule> rules;
    const std::function<void(Rule&)> split_down = [&](Rule& rule) {
        if (!rule.split || !rule.holds(component, inner)) return rules.push_back(std::move(rule));
        for (Rule& part : rule.split()) {
            part.owner = rule.owner;
            split_down(part);
        }
    };
    for (Rule& rule : end_bindings(*node_, is_in_the_way)) split_down(rule);
    if (owner.is_nil()) std::erase_if(node_->displaced, is_in_the_way);
    for (Rule& rule : rules) {
        if (!is_in_the_way(rule)) {
            add_binding(std::move(rule));
        } else if (!owner.is_nil() && rule.owner != owner) {
            node_->displaced.push_back(std::move(rule));
        }
    }
}

void SlotBase::unbind(int component, std::span<const int> inner) {
    forbid_in_expression("unbind a slot");
    if (!node_) return;
    engine().refresh(*node_);
    end_bindings(*node_, [&](const Rule& rule) { return rule.corrects && rule.covers(component, inner); });
    displace_rules(component, inner, {});
}

void SlotBase::release(const Value& owner) {
    forbid_in_expression("unbind a slot");
    if (!node_) return;
    note_change();
    try {
        engine().refresh(*node_);
    } catch (const Error& error) {
        // A rule that no longer works is one good reason to end it.
        if (error.kind >= Error::Kind::interrupted) throw;
    }
    const auto is_owned = [&](const Rule& rule) { return rule.owner == owner; };
    std::erase_if(node_->displaced, is_owned);
    end_bindings(*node_, is_owned);
    std::vector<Rule>& waiting = node_->displaced;
    for (std::size_t i = waiting.size(); i-- > 0;) {
        if (i >= waiting.size() || is_bound(waiting[i].component, waiting[i].inner)) continue;
        Rule rule = std::move(waiting[i]);
        waiting.erase(waiting.begin() + static_cast<std::ptrdiff_t>(i));
        add_binding(std::move(rule));
    }
}

void SlotBase::drop_rules() {
    if (!node_) return;
    node_->displaced.clear();
    end_bindings(*node_, [](const Rule&) { return true; });
}

bool SlotBase::is_bound(int component, std::span<const int> inner) const {
    return node_ && std::ranges::any_of(node_->bindings, [&](const auto& binding) {
               return !binding->rule.corrects && binding->rule.covers(component, inner);
           });
}

std::vector<Rule> SlotBase::rules_of_scripts() const {
    if (!node_) return {};
    std::vector<Rule> rules = node_->displaced;
    for (const auto& binding : node_->bindings) rules.push_back(binding->rule);
    std::erase_if(rules,
                  [](const Rule& rule) { return !rule.keep_alive.is(Type::block) || !rule.owner.is_nil(); });
    return rules;
}

void SlotBase::trace_rules(Tracer& tracer) const {
    const auto keep = [&](const Rule& rule) {
        tracer.mark(rule.keep_alive);
        tracer.mark(rule.owner);
    };
    for (const auto& binding : node_->bindings) keep(binding->rule);
    for (const Rule& rule : node_->displaced) keep(rule);
}

SlotBase::ComponentWrite::ComponentWrite(const SlotBase* slot, int component) {
    active_execution->bindings->component_write = {slot, component};
}

SlotBase::ComponentWrite::~ComponentWrite() {
    active_execution->bindings->component_write = {};
}

}  // namespace oscar::inline director
