#include "director/slot_access.hpp"

#include <fmt/core.h>

#include "director/causes.hpp"
#include "director/client_code.hpp"
#include "director/convert.hpp"
#include "director/director.hpp"
#include "director/dispatch.hpp"
#include "director/interpreter.hpp"
#include "director/operators.hpp"
#include "director/parts.hpp"
#include "director/schedule.hpp"
#include "director/slots/input_watch.hpp"

namespace oscar::inline director {
namespace {

SlotAddress address_at(Object& object, const SlotInfo& slot, const std::vector<int>& indices) {
    return {&object, &slot, indices[0], {indices.begin() + 1, indices.end()}};
}

/// The indices that the rest of a path gives. Nothing if it has a name, or an index that is no whole number.
std::optional<std::vector<int>> indices_in(const Message& message) {
    std::vector<int> indices;
    auto given = message.indices.begin();
    for (const Symbol step : message.rest) {
        const std::optional<int> index =
            step == symbol::element ? Convert<int>::from(*given++) : Message::component_named(step);
        if (!index) return std::nullopt;
        indices.push_back(*index);
    }
    return indices;
}

/// Whether `= x` is a message to the value, as for a SCALAR, or for a list of them.
bool takes_main_setter(const Value& value) {
    if (const auto* list = value.as<List>())
        return !list->items.empty() && takes_main_setter(resolved(list->items[0]));
    const auto* object = value.as<Object>();
    return object != nullptr && !object->is_deleted() && understands(*object, {.suffix = Suffix::set});
}

/// Whether the indices lead through lists to a mere value. Those that count from the end are made positive.
bool lead_to_element(Value value, std::span<int> indices) {
    for (int& index : indices) {
        const auto* list = value.as<List>();
        if (list == nullptr) return false;
        index = static_cast<int>(checked_index(list->items.size(), index));
        value = resolved(list->items[index]);
    }
    return !takes_main_setter(value);
}

bool is_point(const Value& value) {
    const auto* list = plain_value(value).as<List>();
    return list != nullptr && !list->items.empty() && plain_value(list->items[0]).is_number();
}

/// What a binding's expression gives now, or nil.
Value sample_of(Block& expression, Object& object) {
    Value sample;
    try {
        InputWatch().run([&] {
            sample = object.director().interpreter().call(
                expression, expression.self.is_nil() ? Value(&object) : expression.self, {});
        });
    } catch (const Error& error) {
        if (error.kind >= Error::Kind::interrupted) throw;  // the binding itself will tell of any other
    }
    return sample;
}

/// In rows of points, a single index counts the points row by row, if it is a point that is set.
void count_through_rows(Object& object, const SlotInfo& slot, const Message& message, const Value& given,
                        std::vector<int>& indices) {
    const std::size_t rows = slot.items->count(object);
    if (rows == 0 || message.indices.size() != 1 || indices.size() > 2 || !changes_slot(message.suffix))
        return;
    const auto* first_row = slot.items->read(object, 0).as<List>();
    if (first_row == nullptr || first_row->items.empty() || !is_point(first_row->items[0])) return;
    const auto* expression = message.suffix == Suffix::bind ? given.as<Block>() : nullptr;
    if (indices.size() == 1 &&
        !is_point(expression != nullptr ? sample_of(*given.as<Block>(), object) : given))
        return;
    const std::size_t columns = first_row->items.size();
    const std::size_t point = checked_index(rows * columns, indices[0]);
    indices[0] = static_cast<int>(point % columns);
    indices.insert(indices.begin(), static_cast<int>(point / columns));
}

void write_slot(const SlotAddress& address, const Value& value) {
    const SlotInfo& slot = *address.slot;
    Object& object = *address.object;
    if (slot.limits) slot.limits->check(value, "`" + slot.name + "=`");
    if (slot.has_setter) SlotBase::note_change();  // it may fail half-way
    if (address.component == whole_slot) return slot.write(object, value);
    Heap& heap = object.director().heap;
    const Value item = address.inner.empty()
                           ? value
                           : with_element_at(heap, SlotAddress{&object, &slot, address.component}.read(),
                                             address.inner, value);
    const Value whole = slot.items ? Value() : with_element(heap, slot.read(object), address.component, item);
    const std::size_t index = slot.items ? checked_index(slot.items->count(object), address.component) : 0;
    const SlotBase::ComponentWrite scope(&slot.storage(object), address.component);
    slot.items ? slot.items->write(object, index, plain_value(item)) : slot.write(object, whole);
}

/// What an address gets of an expression that was bound so many steps further out.
Value share_of(const SlotAddress& address, const Value& value, int steps) {
    if (steps == 0) return value;
    const std::vector<int> indices = indices_of(address.component, address.inner);
    const bool is_whole = steps == std::ssize(indices);
    return element_at(is_whole ? address.slot->normalise(address.object->director().heap, value) : value,
                      std::span(indices).last(steps));
}

std::vector<Rule> split_rule(const SlotAddress& address, Block& expression, int steps) {
    std::vector<Rule> parts(items_of(address.read(), "a component").size());
    std::vector<int> indices = indices_of(address.component, address.inner);
    indices.push_back(0);
    for (Rule& part : parts) {
        part = rule_for(address_at(*address.object, *address.slot, indices), expression, steps + 1);
        ++indices.back();
    }
    return parts;
}

void bind_slot(const SlotAddress& address, Block& expression) {
    Director& director = address.object->director();
    SlotBase& storage = address.slot->storage(*address.object);
    expression.maker = director.part_builder().current_owner();
    Rule rule = rule_for(address, expression);
    if (director.on_rule) director.on_rule(*address.object, storage, rule);
    storage.bind(std::move(rule));
}

}  // namespace

std::vector<int> indices_of(int component, std::span<const int> inner) {
    if (component == whole_slot) return {};
    std::vector<int> indices{component};
    indices.insert(indices.end(), inner.begin(), inner.end());
    return indices;
}

Value element_at(Value list, std::span<const int> indices) {
    for (const int index : indices) list = element(list, static_cast<double>(index));
    return list;
}

Value with_element_at(Heap& heap, const Value& list, std::span<const int> indices, const Value& replacement) {
    if (indices.empty()) return replacement;
    return with_element(
        heap, list, indices[0],
        with_element_at(heap, element_at(list, indices.first(1)), indices.subspan(1), replacement));
}

Value SlotAddress::read() const {
    if (component == whole_slot) return slot->read(*object);
    return element_at(slot->items
                          ? slot->items->read(*object, checked_index(slot->items->count(*object), component))
                          : element(slot->read(*object), static_cast<double>(component)),
                      inner);
}

std::optional<std::vector<int>> find_element(const Value& list, const Message& message) {
    std::optional<std::vector<int>> indices = indices_in(message);
    return indices && lead_to_element(list, *indices) ? indices : std::nullopt;
}

std::optional<SlotAddress> find_element(Object& object, const SlotInfo& slot, const Message& message,
                                        const Value& given) {
    // Most paths go on by a name, and then the slot need not be read here.
    std::optional<std::vector<int>> indices = indices_in(message);
    if (!indices) return std::nullopt;
    if (slot.items) {
        count_through_rows(object, slot, message, given, *indices);
        int& first = indices->front();
        first = static_cast<int>(checked_index(slot.items->count(object), first));
        if (!lead_to_element(slot.items->read(object, first), std::span(*indices).subspan(1)))
            return std::nullopt;
    } else if (!lead_to_element(slot.read(object), *indices)) {
        return std::nullopt;
    }
    return address_at(object, slot, *indices);
}

std::string element_spelling(const Rule& rule) {
    if (rule.component == whole_slot) return "";
    if (rule.component < 3 && rule.inner.empty()) return {'.', "xyz"[rule.component]};
    return subscripts(indices_of(rule.component, rule.inner));
}

std::string subscripts(std::span<const int> indices) {
    std::string text;
    for (const int index : indices) text += fmt::format("[{}]", index);
    return text;
}

void add_object_context(Error& error, const Object& object) {
    if (object.director().schedule().is_running() && !error.location.known() &&
        error.kind == Error::Kind::plain)
        error.add_context("in a message to " + object.description());
}

Rule rule_for(const SlotAddress& address, Block& expression, int split_steps) {
    Object* object = address.object;
    const auto located = [block = &expression, object, slot = address.slot](auto work) {
        try {
            return work();
        } catch (Error& error) {
            const Location where = SourceSpan{block->code->source, block->code->spans.back()}.locate();
            error.locate_if_unknown(where);
            error.add_context(fmt::format("in the binding of `{}` of {}", slot->name, object->description()));
            throw;
        }
    };
    const Value self = expression.self.is_nil() ? object : expression.self;
    return {
        .compute =
            [=, block = &expression] {
                return located([&] { return object->director().interpreter().call(*block, self, {}); });
            },
        .store =
            [=, code = expression.code](const Value& value) {
                if (code->is_disabled) return;
                try {
                    located([&] { write_slot(address, share_of(address, value, split_steps)); });
                } catch (const Error& error) {
                    if (object->director().interpreter().client() != 0 ||
                        !report_to_client(object->director(), SourceSpan{code->source}.client(), error))
                        throw;
                    code->is_disabled = true;
                }
            },
        .keep_alive = &expression,
        .slot = address.slot->name,
        .component = address.component,
        .inner = address.inner,
        .split = [=, block = &expression] { return split_rule(address, *block, split_steps); },
        .split_steps = split_steps,
        .eager = address.slot->has_setter && !address.slot->is_lazy,
    };
}

Value use_slot(const SlotAddress& address, Suffix suffix, const Value& argument) {
    Director& director = address.object->director();
    IdleWatch& idle = director.causes().idle_watch;
    if (changes_slot(suffix)) {
        idle.saw_write(*address.object, *address.slot, argument);
    } else {
        idle.saw_use(*address.object, address.slot);
    }
    if (suffix == Suffix::query) return address.read();
    if (suffix == Suffix::index) return element(address.read(), argument);
    if (suffix == Suffix::bind) {
        bind_slot(address, *argument.as<Block>());
        return address.object;
    }
    if (address.slot->storage(*address.object).is_bound(address.component, address.inner))
        director.schedule().saw_write_to_bound_slot(*address.object, address.slot->name);
    try {
        write_slot(address, suffix == Suffix::set
                                ? argument
                                : arithmetic(director.heap, sign_of(suffix), address.read(), argument));
    } catch (Error& error) {
        add_object_context(error, *address.object);
        throw;
    }
    return address.object;
}

}  // namespace oscar::inline director
